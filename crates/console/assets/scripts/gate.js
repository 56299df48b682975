// Actions that the needs have chosen, which wait for evidence.

/** @import { Pending, Reads } from "./shapes.js" */
/** @import { Standings } from "./parts.js" */
/** @import { View } from "./place.js" */
import { ask } from "./dialog.js";
import { field, h } from "./dom.js";
import { icon } from "./icons.js";
import { badge, button, disclosure, meta, section, standing, toast, when } from "./parts.js";
import { hrefOf } from "./place.js";
import { nameOf, percent, say } from "./words.js";

/** The presets' needs. An owner's own are shown as named. @type {Record<string, [string, string]>} */
export const NEEDS = {
  security: ["Security", "安全"],
  integrity: ["Integrity", "言行一致"],
  coherence: ["Coherence", "条理"],
  closure: ["Closure", "收尾"],
  autonomy: ["Autonomy", "自主"],
  connection: ["Connection", "联系"],
  competence: ["Competence", "胜任"],
  understanding: ["Understanding", "理解"],
  recognition: ["Recognition", "认可"],
  expression: ["Expression", "表达"],
};

/** @type {Standings} */
const STATES = {
  clear: ["Clear", "畅通", "good"],
  blocked: ["Blocked", "受阻", "warn"],
  ready: ["waits for evidence", "等待证据", ""],
  running: ["running", "进行中", "info"],
  unapproved: ["waits for your approval", "等待你批准", "warn"],
  waiting: ["waits for your approval", "等待你批准", "warn"],
  completed: ["Completed", "已完成", "good"],
  failed: ["Failed", "已失败", "bad"],
  deferred: ["Deferred", "已推迟", ""],
  abandoned: ["Abandoned", "已放弃", ""],
  unverified: ["Unverified", "未经验证", "warn"],
};

/**
 * @param {View} view
 * @param {Pending} pending
 */
function pendingRow({ api, refresh }, { id, title, need, stage, starving, expires_at, self_report }) {
  /** @type {(outcome: string, reason?: string) => Promise<void>} */
  const resolve = (outcome, reason) =>
    api.post("drive/resolve", { id, resolution: { outcome, reason } }).then(refresh);
  const verb = say("Defer", "推迟");
  const defer = () => {
    const reason = h("input", { required: true });
    ask({ title, verb }, () => resolve("deferred", reason.value), field(say("Why?", "原因？"), reason));
  };
  const run = async () => {
    for (const { outcome, detail } of await api.post("drive/run", { id })) {
      const ending = [nameOf(STATES, outcome ?? "unverified"), detail].filter(Boolean).join(say(": ", "："));
      toast(icon(outcome === "completed" ? "check" : "warning"), ending);
    }
    await refresh();
  };
  const state = nameOf(STATES, stage);
  const about = meta(
    nameOf(NEEDS, need),
    stage === "unapproved" || stage === "waiting"
      ? h("a", { href: hrefOf(api.agent, "inbox") }, state)
      : state,
    [say("expires ", "到期："), when(expires_at)],
    self_report && say(`its own word: ${self_report}`, `自述：${self_report}`),
  );
  const actions = [
    stage === "ready" && button(say("Do it now", "立即执行"), run, "chip"),
    !starving && button(verb, defer, "quiet"),
    button(say("Abandon", "放弃"), () => resolve("abandoned"), "quiet"),
  ];
  return h("div", "item", h("div", "grow", h("div", "", title), about), h("div", "row", actions));
}

/**
 * @param {View} view
 * @param {Reads["drive"]["gate"]} report
 */
export function gateSection(view, { gate, pending, execution_rate: rate, recent }) {
  const summary =
    gate === "blocked"
      ? say("No new action is chosen until these are settled.", "这些行动了结之前，不会再选择新的行动。")
      : say("No action waits for evidence.", "没有等待证据的行动。");
  const done = rate !== null && badge(say(`${percent(rate)} carried out`, `完成率 ${percent(rate)}`));
  const settled = () =>
    recent.map(({ title, need, detail, outcome }) =>
      h(
        "div",
        "item",
        h("div", "grow", h("div", "", title), meta(nameOf(NEEDS, need), detail)),
        standing(STATES, outcome ?? "unverified"),
      ),
    );
  return section(
    say("Gate", "关卡"),
    h(
      "div",
      "list",
      h("div", "item", standing(STATES, gate), h("span", "grow muted", summary), done),
      pending.map((each) => pendingRow(view, each)),
    ),
    recent.length > 0 &&
      disclosure("more", say("Lately settled", "最近了结的"), () => h("div", "list", settled())),
  );
}
