// One rule: where it came from, and what it has done since.

/** @import { Day, RuleDetail } from "../shapes.js" */
/** @import { View } from "../place.js" */
/** @import { Standings } from "../parts.js" */
import { Refused } from "../api.js";
import { barChart } from "../charts.js";
import { addDays, daysBetween, periods, total } from "../days.js";
import { h } from "../dom.js";
import { editFile, historyOf, undoButton } from "../files.js";
import { icon } from "../icons.js";
import {
  backLink,
  badge,
  button,
  definitions,
  empty,
  heading,
  section,
  standing,
  toast,
  when,
} from "../parts.js";
import { hrefOf } from "../place.js";
import { proposalRow, side } from "../proposal.js";
import { number, say } from "../words.js";

const DAYS_COMPARED = 14;

/** In the order of the lifecycle. @type {Standings} */
export const STATUSES = {
  pending_verification: ["On probation", "观察中", "warn"],
  active: ["Active", "生效中", "info"],
  verified: ["Verified", "已验证", "good"],
  internalized: ["Internalized", "已内化", "good"],
  cooldown: ["Cooling down", "冷却中", "warn"],
  disabled: ["Disabled", "已停用", "bad"],
  archived: ["Archived", "已归档", ""],
};

/**
 * @param {View} view
 * @param {RuleDetail} rule
 */
function actions(view, { id, path, status }) {
  const { api } = view;
  const isOff = ["cooldown", "disabled", "archived"].includes(status);
  const toggle = () =>
    api.post("rule/status", { id, status: isOff ? "active" : "disabled" }).then(view.refresh);
  const share = async () => {
    const given = (await api.post("rule/share", { id })).join(", ");
    toast(
      given
        ? say(`Shared with ${given}.`, `已分享给 ${given}。`)
        : say("No other agent lacks it.", "其他智能体都已有这条规则。"),
    );
  };
  const remove = async () => {
    const change = await api.post("rule/remove", { id });
    toast(say("Removed.", "已删除。"), undoButton(view, change.id));
    location.assign(hrefOf(api.agent, "rules"));
  };
  return [
    button([icon("edit"), say("Edit", "编辑")], () => editFile(view, path)),
    button(isOff ? say("Enable", "启用") : say("Disable", "停用"), toggle),
    view.home.agents.length > 1 && button(say("Share", "分享"), share),
    button(say("Remove", "删除"), remove),
  ];
}

/**
 * @param {View} view
 * @param {RuleDetail} rule
 */
function story({ api }, rule) {
  const { said, conversation, example, checks } = rule;
  const link =
    conversation &&
    h("a", { href: hrefOf(api.agent, "chat", conversation) }, say("See the conversation", "查看对话"));
  const pair =
    example &&
    h(
      "div",
      "pair",
      h("div", "request written", example.ask),
      example.rejected && side(say("Before", "纠正前"), example.rejected, false),
      side(say("With the rule", "遵守规则时"), example.reply, true),
    );
  const last = rule.gene.last_triggered;
  return h(
    "div",
    "card stack",
    definitions([
      [say("You said", "你说过"), said && [h("q", "", said), " ", link]],
      [say("Applies", "适用"), rule.when ?? say("Always", "始终")],
      [say("Only in", "仅限"), rule.context],
      [say("Unless", "例外"), rule.unless],
      [say("Checks", "检查"), checks.length > 0 && checks.map((check) => h("p", "", h("code", "", check)))],
      [say("Added", "添加于"), when(rule.gene.created)],
      [say("Last used", "最近用到"), last && when(last)],
    ]),
    pair,
  );
}

/**
 * @param {View} view
 * @param {RuleDetail} rule
 * @param {[string, Day][]} days
 */
function effect({ home }, { id, firings }, days) {
  if (!firings.length) {
    return h(
      "p",
      "muted",
      say(
        "No turn has needed it yet. Its record starts with the first.",
        "还没有对话用到它。用到之后，这里会有记录。",
      ),
    );
  }
  const born = days.find(([, day]) => day.changed?.includes(id))?.[0] ?? firings[0]?.[0] ?? home.today;
  const buckets = periods(
    firings,
    home.today,
    Math.min(364, Math.max(14, daysBetween(born, home.today) + 1)),
  );
  const kinds = [
    { name: say("Followed", "遵守"), tone: "good" },
    { name: say("Repaired by code", "由代码修复"), tone: "info" },
    { name: say("Broken", "违反"), tone: "bad" },
    { name: say("You repeated it", "被你重申"), tone: "warn" },
  ];
  const series = kinds.map((kind, index) => ({
    ...kind,
    values: buckets.map(({ entries }) => entries.reduce((sum, counts) => sum + (counts[index] ?? 0), 0)),
  }));
  const [before, after] = [-DAYS_COMPARED, 1].map((offset) => {
    const first = addDays(born, offset);
    const near = days.filter(([date]) => date >= first && date < addDays(first, DAYS_COMPARED));
    const { turns, corrected } = total(near.map(([, day]) => day));
    return turns ? number((100 * corrected) / turns) : null;
  });
  const comparison = say(
    `Corrections for each 100 turns, of any kind: ${before} in the two weeks before this rule, and ${after} in the two after.`,
    `每 100 轮的纠正次数（不限于这条规则）：添加前两周为 ${before}，添加后两周为 ${after}。`,
  );
  const chart = barChart(say("Turns that it applied to", "它适用的对话轮数"), buckets, series);
  return h("div", "card stack", chart, before && after && h("p", "muted small", comparison));
}

/** @param {View} view */
export async function rulePage(view) {
  const { api, item } = view;
  const back = backLink(hrefOf(api.agent, "rules"), say("Rules", "规则"));
  const found = api.get("rule", { id: item }).catch((error) => {
    if (error instanceof Refused && error.status === 404) return null;
    throw error;
  });
  const [rule, days] = await Promise.all([found, api.get("progress")]);
  const history = await historyOf(view, rule?.path ?? `rules/experience/${item}.md`);
  if (!rule) {
    const advice = say(
      "It was removed or undone, or its file is broken. Its history can bring it back.",
      "它已被删除或撤销，或者文件有误。可以从历史中恢复。",
    );
    return h(
      "div",
      "page",
      back,
      empty("rules", say("This rule is gone", "这条规则已不在"), advice),
      history,
    );
  }
  const marks = [
    standing(STATUSES, rule.status),
    rule.tier === "constitution" && badge(say("Constitution", "宪章")),
    rule.gene.is_habit && badge(say("A habit that its checks hold", "已成习惯，仅靠检查维持"), "good"),
    rule.gene.is_retirement_candidate && badge(say("A candidate for retirement", "退役候选"), "warn"),
    h("code", "", rule.id),
  ];
  const proposals = rule.proposals.map((proposal) => proposalRow(api.agent, proposal));
  return h(
    "div",
    "page one-rule",
    back,
    heading(rule.text || rule.id, h("span", "row", marks), actions(view, rule)),
    story(view, rule),
    section(say("Effect", "效果"), effect(view, rule, days)),
    proposals.length > 0 && section(say("Trials", "试验"), h("div", "list", proposals)),
    history,
  );
}
