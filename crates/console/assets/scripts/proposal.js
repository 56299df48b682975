// A change that the agent wants, with its evidence.

/** @import { Debate, Pair, Proposal, Step, Trial } from "./shapes.js" */
/** @import { Api } from "./api.js" */
/** @import { Standings } from "./parts.js" */
import { ask } from "./dialog.js";
import { field, h, withCode } from "./dom.js";
import { diffView } from "./files.js";
import { icon } from "./icons.js";
import { badge, button, callout, definitions, disclosure, meta, standing, toast, when } from "./parts.js";
import { hrefOf } from "./place.js";
import { counted, nameOf, say } from "./words.js";

const PAIRS_SHOWN = 2;
const FOUNDATION = 3;

/** @type {Standings} */
const STAGES = {
  proposed: ["Proposed", "已提出", ""],
  tried: ["Tried", "已试验", ""],
  debated: ["Debated", "已评议", ""],
  waiting: ["Waiting for you", "等待你决定", "warn"],
  on_probation: ["On probation", "观察中", "info"],
  verified: ["Kept and verified", "已保留并验证", "good"],
  unproven: ["Kept, unproven", "已保留，但未证实", ""],
  reverted: ["Reverted", "已回退", "bad"],
  dropped: ["Dropped", "已放弃", ""],
  rejected: ["Rejected", "已拒绝", ""],
  stale: ["Stale", "已过时", ""],
  revised: ["Revised", "已修订", ""],
};
/** @type {Standings} */
const VERDICTS = {
  better: ["Better", "更好", "good"],
  worse: ["Worse", "更差", "bad"],
  not_enough_evidence: ["Not enough evidence", "证据不足", ""],
  pass: ["Pass", "通过", "good"],
  revise: ["Revise", "需修改", "warn"],
  reject: ["Reject", "否决", "bad"],
  unreadable: ["Unreadable", "无法解读", ""],
};
/** @type {Record<string, [string, string]>} */
const ROLES = {
  target: ["a past request", "过去的请求"],
  generated: ["written for the trial", "为试验而生成"],
  near_miss: ["must stay as it was", "不应受影响"],
  regression: ["must still succeed", "必须仍然成功"],
  optimiser: ["Optimiser", "优化者"],
  conservative: ["Conservative", "保守者"],
  advocate: ["Your advocate", "用户代言人"],
};

/**
 * One side of a comparison.
 * @param {string} label
 * @param {string} reply
 * @param {boolean | undefined} succeeded
 */
export function side(label, reply, succeeded) {
  const isScored = succeeded !== undefined;
  const mark = isScored && [
    icon(succeeded ? "check" : "close"),
    h("span", "unseen", succeeded ? say("good", "成功") : say("bad", "失败")),
  ];
  const tone = isScored ? (succeeded ? "good" : "bad") : "";
  return h("div", `side ${tone}`, h("div", "label", mark, label), h("p", "written", withCode(reply)));
}

/** @param {Trial["tally"]} tally */
function scoreOf({ wins, losses }) {
  return say(`${wins} won, ${losses} lost`, `${wins} 胜 ${losses} 负`);
}

/** @param {Pair} pair */
function pairView(pair) {
  return h(
    "div",
    "pair",
    h(
      "div",
      "request",
      h("span", "written", pair.ask),
      " ",
      h("span", "muted small", nameOf(ROLES, pair.role)),
    ),
    side(say("Without", "不用此改动"), pair.without, pair.succeeded?.[0]),
    side(say("With the change", "使用此改动"), pair.with, pair.succeeded?.[1]),
  );
}

/**
 * @param {string} title
 * @param {Trial} trial
 */
function trialView(title, { model, pairs, tally, verdict }) {
  /** @param {Pair} pair */
  const tells = (pair) => Number(pair.succeeded?.[0] !== pair.succeeded?.[1]);
  const sorted = pairs.toSorted((a, b) => tells(b) - tells(a));
  const rest = sorted.slice(PAIRS_SHOWN);
  return h(
    "section",
    "stack",
    h(
      "div",
      "row",
      h("h4", "", title),
      standing(VERDICTS, verdict),
      meta(scoreOf(tally), counted(pairs.length, "pair", "对"), model),
    ),
    sorted.slice(0, PAIRS_SHOWN).map(pairView),
    rest.length > 0 &&
      disclosure("more", say(`${rest.length} more`, `其余 ${rest.length} 对`), () => rest.map(pairView)),
  );
}

/** @param {Debate} debate */
function debateView({ opinions, ruling, reason, dissent }) {
  const advisers = opinions.map(({ adviser, opening, answer }) =>
    h(
      "div",
      "side",
      h("div", "label", nameOf(ROLES, adviser)),
      h("p", "", opening),
      answer !== opening && h("p", "muted", answer),
    ),
  );
  return h(
    "section",
    "stack",
    h("div", "row", h("h4", "", say("Council", "评议会")), standing(VERDICTS, ruling ?? "unreadable")),
    h("div", "advisers", advisers),
    definitions([
      [say("Ruling", "裁定"), reason],
      [say("Dissent", "异议"), dissent],
    ]),
  );
}

/** @param {[string, Step]} taken */
function stepView([at, step]) {
  switch (step.step) {
    case "tried":
      return trialView(say("Trial", "试验"), step.trial);
    case "replayed":
      return trialView(say("Replayed after a fall", "指标下降后的重放"), step.trial);
    case "debated":
      return debateView(step.debate);
    case "discussed":
      return definitions([
        [say("You", "你"), step.words],
        [say("Answer", "答复"), step.answer],
      ]);
    case "applied":
      return meta(say("Applied", "已应用"), when(at));
    case "ended":
      return callout("info", step.report);
    default:
      return null;
  }
}

/**
 * @param {Api} api
 * @param {Proposal} proposal
 * @param {() => Promise<void>} refresh
 */
function decisions(api, { id, stage, level, fingerprint, diff }, refresh) {
  /** @type {(verb: string, words?: string) => Promise<void>} */
  const answer = async (verb, words) => {
    const answered = await api.post("proposal", { id, verb, words: words || null });
    if (verb !== "discuss")
      toast(icon("check"), `${nameOf(STAGES, answered.stage)}${say(": ", "：")}${answered.summary}`);
    await refresh();
  };
  /** @type {(verb: string, title: string, label: string, required?: boolean) => HTMLElement} */
  const withWords = (verb, title, label, required) =>
    button(title, () => {
      const words = h("textarea", { rows: 3, required });
      ask({ title, verb: title }, () => answer(verb, words.value), field(label, words));
    });
  const why = say("Why? The agent learns from it. (Optional)", "原因？智能体会从中学习。（可不填）");
  if (["on_probation", "verified", "unproven"].includes(stage))
    return withWords("reject", say("Revert", "回退"), why);
  if (stage !== "waiting") return null;
  const verb = say("Approve", "批准");
  const warning = say(
    "This changes the agent’s foundations. Exactly this diff will be applied.",
    "此改动涉及智能体的根本设定。将原样应用以下差异。",
  );
  const confirm = () =>
    ask(
      { title: verb, verb, wide: true },
      () => answer("approve", fingerprint),
      h("p", "", warning),
      diffView(diff),
    );
  return [
    button([icon("check"), verb], level < FOUNDATION ? () => answer("approve") : confirm, "primary"),
    withWords(
      "discuss",
      say("Discuss", "讨论"),
      say("Ask about it, or ask for a change", "提问，或要求修改"),
      true,
    ),
    withWords("reject", say("Reject", "拒绝"), why),
  ];
}

/**
 * @param {Api} api
 * @param {Proposal} proposal
 * @param {() => Promise<void>} refresh
 */
export function proposalCard(api, proposal, refresh) {
  const { stage, level } = proposal;
  return h(
    "article",
    `card proposal ${stage === "waiting" ? "attention" : ""}`,
    h(
      "header",
      "heading",
      h(
        "div",
        "stack",
        h(
          "div",
          "row",
          standing(STAGES, stage),
          badge(say(`Level ${level}`, `${level} 级`)),
          meta(api.agent, when(proposal.at)),
        ),
        h("h3", "", proposal.summary),
      ),
      h("div", "row", decisions(api, proposal, refresh)),
    ),
    definitions([
      [say("Problem", "问题"), proposal.problem],
      [say("Expected", "预期效果"), proposal.expected_effect],
    ]),
    diffView(proposal.diff),
    proposal.steps.map(stepView),
  );
}

/**
 * @param {string} agent
 * @param {Proposal} proposal
 */
export function proposalRow(agent, { id, summary, stage, at, steps }) {
  const trial = steps.map(([, step]) => step.step === "tried" && step.trial).find(Boolean);
  const words = h("div", "grow", h("div", "", summary), meta(when(at), trial && scoreOf(trial.tally)));
  return h("a", { class: "item", href: hrefOf(agent, "inbox", id) }, words, standing(STAGES, stage));
}
