// What went into a reply, and what had no room.

/** @import { Exchange, TurnRecord } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { h } from "../dom.js";
import { badge, definitions, meta, meter } from "../parts.js";
import { hrefOf } from "../place.js";
import { counted, dateAndTime, nameOf, number, percent, say } from "../words.js";

/** @type {Record<string, [string, string]>} */
const SECTIONS = {
  identity: ["Identity", "身份"],
  tools: ["Tools", "工具"],
  message: ["Message", "消息"],
  rules: ["Rules", "规则"],
  examples: ["Examples", "示例"],
  task: ["Task", "任务"],
  profile: ["Profile", "档案"],
  lessons: ["Lessons", "教训"],
  memories: ["Memories", "记忆"],
  history: ["History", "历史"],
};

/** @param {TurnRecord["context"]} context */
function contextTable({ sections }) {
  const most = Math.max(1, ...sections.map(({ tokens }) => tokens));
  const rows = sections.flatMap(({ section, tokens, left_out }) => [
    h("span", "", nameOf(SECTIONS, section)),
    meter(tokens / most),
    h(
      "span",
      "muted",
      number(tokens),
      !!left_out && say(`; no room for ${left_out}`, `；${left_out} 项放不下`),
    ),
  ]);
  return rows.length > 0 && h("div", "context", rows);
}

/**
 * @param {View} view
 * @param {Exchange} exchange
 */
export async function explanation({ api }, { record, rules, at }) {
  const texts = new Map(rules);
  const ruleRows = record.rules.map((id) => {
    const failed = (record.failed_checks ?? []).filter(({ rule }) => rule === id);
    const marks = failed.map(({ check, repaired }) =>
      badge(
        `${repaired ? say("repaired", "已修复") : say("broken", "被违反")}: ${check}`,
        repaired ? "info" : "bad",
      ),
    );
    const link =
      id === "SOUL.md"
        ? h("a", { href: hrefOf(api.agent, "agents") }, id)
        : texts.has(id) && h("a", { href: hrefOf(api.agent, "rules", id) }, texts.get(id));
    return h("p", "", link || say(`${id} (removed since)`, `${id}（已删除）`), " ", marks);
  });
  const memories = await Promise.all((record.memories ?? []).map((id) => api.get("memory", { id })));
  const memoryRows = memories.map((memory) =>
    h("p", "", memory?.text ?? say("(no longer kept)", "（已不再保留）")),
  );
  const { confidence: chance = null, calibrated = false, suggestion = "" } = record.confidence ?? {};
  const basis = calibrated ? say(", calibrated", "，已校准") : say(", not yet calibrated", "，尚未校准");
  const none = h("span", "muted", say("None", "无"));
  return h(
    "div",
    "card stack small",
    definitions([
      [say("Rules", "规则"), ruleRows.length ? ruleRows : none],
      [say("Memories", "记忆"), memoryRows.length ? memoryRows : none.cloneNode(true)],
      [say("Confidence", "把握"), chance === null ? suggestion : percent(chance) + basis],
      [say("Tokens in the prompt", "提示词 token"), contextTable(record.context)],
    ]),
    meta(
      record.model,
      counted(record.usage.input + record.usage.output, "token", "个 token"),
      `${number(record.millis / 1000)} ${say("s", "秒")}`,
      dateAndTime(at),
    ),
  );
}
