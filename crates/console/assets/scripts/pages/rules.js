/** @import { Reads, Rule } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { ask } from "../dialog.js";
import { field, fill, h, svg, withCode } from "../dom.js";
import { editFile, historyOf } from "../files.js";
import { icon } from "../icons.js";
import { button, callout, empty, heading, meta, meter, standing } from "../parts.js";
import { hrefOf } from "../place.js";
import { counted, nameOf, percent, say } from "../words.js";
import { rulePage, STATUSES } from "./rule.js";

const RULES_SHOWN = 200;

/** @param {View} view */
function addRule({ api }) {
  const text = h("textarea", {
    rows: 3,
    required: true,
    placeholder: say("Use pnpm, never npm.", "用 pnpm，不要用 npm。"),
  });
  const when = h("input", { placeholder: say("Always", "始终") });
  const isFirm = h("input", { type: "checkbox" });
  const add = async () => {
    const tier = isFirm.checked ? "constitution" : "experience";
    const id = await api.post("rules", { text: text.value.trim(), when: when.value.trim() || null, tier });
    location.assign(hrefOf(api.agent, "rules", id));
  };
  ask(
    { title: say("New rule", "新规则"), verb: say("Add", "添加") },
    add,
    field(say("What should it do?", "它应该怎么做？"), text),
    field(say("When does it apply?", "什么时候适用？"), when),
    h(
      "label",
      "row",
      isFirm,
      say("Part of the constitution: only you can change it", "写入宪章：只有你能修改"),
    ),
  );
}

/**
 * @param {string} agent
 * @param {Rule} rule
 */
function ruleRow(agent, { id, text, tier, status, when, checks, gene }) {
  const judged = gene.successes + gene.failures;
  const about = meta(
    tier === "constitution" && h("b", "", say("Constitution", "宪章")),
    when ? say(`When ${when}`, `适用：${when}`) : say("Always", "始终适用"),
    checks.length > 0 && say("enforced by code", "由代码强制执行"),
  );
  const record = judged
    ? [
        meter(gene.successes / judged),
        say(`${percent(gene.successes / judged)} of `, `${percent(gene.successes / judged)}，共 `),
        counted(judged, "use", "次"),
      ]
    : say("Not needed yet", "还没有用到");
  return h(
    "a",
    { class: "item rule", href: hrefOf(agent, "rules", id) },
    h("div", "grow", h("div", "clamped", text || id), about),
    h("div", "record", record),
    standing(STATUSES, status),
  );
}

/** @param {Reads["rules"]["health"]} health */
function healthRing({ health_score: score, health_grade: grade }) {
  const circle = { cx: 40, cy: 40, r: 34, pathLength: 100 };
  const ring = svg(
    "svg",
    { class: `ring grade-${grade}`, viewBox: "0 0 80 80", role: "img", "aria-label": `${score} / 100` },
    svg("circle", circle),
    svg("circle", {
      ...circle,
      class: "filled",
      "stroke-dasharray": `${score} 100`,
      transform: "rotate(-90 40 40)",
    }),
    svg("text", { x: 40, y: 47.5 }, String(score)),
  );
  const words = h(
    "div",
    "",
    h("h3", "", say("Health", "健康度")),
    h("p", "muted small", say(`Grade ${grade}`, `等级 ${grade}`)),
  );
  return h("div", "row health", ring, words);
}

/**
 * The rules, under the stages of their lifecycle, each of which is a filter.
 * @param {View} view
 * @param {Reads["rules"]} all
 */
function catalogue({ api }, { rules, health }) {
  const label = say("Filter the rules", "筛选规则");
  const search = h("input", { type: "search", placeholder: label, "aria-label": label });
  const list = h("div", "list");
  let chosen = "";
  const stages = Object.keys(STATUSES).map((status) => {
    const count = rules.filter((rule) => rule.status === status).length;
    const pick = () => {
      chosen = chosen === status ? "" : status;
      draw();
    };
    const content = [h("b", "", String(count)), nameOf(STATUSES, status)];
    return Object.assign(button(content, pick, `stage ${STATUSES[status]?.[2]}`), {
      value: status,
      disabled: !count,
    });
  });
  function draw() {
    for (const stage of stages) stage.ariaPressed = String(stage.value === chosen);
    const words = search.value.trim().toLowerCase();
    const matching = rules.filter(
      ({ id, text, when, status }) =>
        (!chosen || status === chosen) && `${id} ${text} ${when ?? ""}`.toLowerCase().includes(words),
    );
    const unshown = matching.length - RULES_SHOWN;
    fill(
      list,
      matching.slice(0, RULES_SHOWN).map((rule) => ruleRow(api.agent, rule)),
      unshown > 0 &&
        h("p", "item muted", say(`Filter to see the other ${unshown}.`, `还有 ${unshown} 条，请筛选查看。`)),
      !matching.length && h("p", "item muted", say("No rule matches.", "没有符合的规则。")),
    );
  }
  search.addEventListener("input", draw);
  draw();
  const concerns = [...health.details.questions, ...health.details.warnings].map((text) =>
    h("p", "", withCode(text)),
  );
  return [
    h("div", "card lifecycle", healthRing(health), h("div", "stages", stages)),
    concerns.length > 0 && callout("warn", h("div", "concerns", concerns)),
    h("div", "stack", search, list),
  ];
}

/** @param {View} view */
export default async function rules(view) {
  if (view.item) return rulePage(view);
  const [all, history] = await Promise.all([view.api.get("rules"), historyOf(view, "rules/")]);
  const problems = all.problems.map(({ file, text }) => {
    const path = file?.match(/rules\/.*\.md$/)?.[0];
    return callout(
      "bad",
      h("p", "", text),
      path && button(say("Fix it", "去修正"), () => editFile(view, path)),
    );
  });
  const advice = say(
    "Correct a reply in chat, such as “No, use pnpm, never npm”, and the rule appears here. Or write one yourself.",
    "在对话中纠正一次，比如“不对，用 pnpm，不要用 npm”，规则就会出现在这里。也可以自己写一条。",
  );
  const toChat = h(
    "a",
    { class: "button", href: hrefOf(view.api.agent, "chat") },
    say("Go to chat", "去对话"),
  );
  return h(
    "div",
    "page",
    heading(
      say("Rules", "规则"),
      say("What it has learned, and whether that holds.", "它学到了什么，是否做到了。"),
      button([icon("plus"), say("New rule", "新规则")], () => addRule(view), "primary"),
    ),
    problems,
    all.rules.length
      ? catalogue(view, all)
      : empty("rules", say("No rules yet", "还没有规则"), advice, toChat),
    history,
  );
}
