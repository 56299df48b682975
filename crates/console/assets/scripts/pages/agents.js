/** @import { Agent, Anchor, Reads } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { botsSection } from "../bots.js";
import { ask } from "../dialog.js";
import { field, h } from "../dom.js";
import { editFile, historyOf } from "../files.js";
import { icon } from "../icons.js";
import { badge, button, callout, definitions, heading, meta, section } from "../parts.js";
import { hrefOf } from "../place.js";
import { counted, say } from "../words.js";

/** @param {View} view */
function create({ api }) {
  const name = h("input", { required: true });
  const model = h("input", { placeholder: say("The default of config.toml", "config.toml 中的默认模型") });
  const add = async () => {
    const created = await api.post("agents", { name: name.value.trim(), model: model.value.trim() || null });
    location.assign(hrefOf(created, "agents"));
  };
  const wording = { title: say("New agent", "新智能体"), verb: say("Create", "创建") };
  ask(
    wording,
    add,
    field(say("Name", "名字"), name),
    field(say("Model, as provider/model", "模型（提供方/模型）"), model),
  );
}

/**
 * @param {string} chosen
 * @param {Agent} agent
 */
function agentCard(chosen, { name, model, rules, problem }) {
  return h(
    "a",
    { class: "card agent", href: hrefOf(name, "agents"), "aria-current": name === chosen && "true" },
    h("span", { class: "avatar", "aria-hidden": "true" }, [...name][0]),
    h("div", "grow", h("h3", "clipped", name), meta(model, counted(rules, "rule", "条规则"))),
    problem && badge(say("Broken", "有问题"), "bad"),
  );
}

/**
 * @param {View} view
 * @param {Reads["agents"]} all
 */
function particulars({ api, refresh }, all) {
  const { model, problem, constraints = [] } = all.agents.find(({ name }) => name === api.agent) ?? {};
  /** @type {(name: string, on: boolean) => HTMLElement} */
  const part = (name, on) => badge([icon(on ? "check" : "close"), name], on ? "good" : "");
  const parts = [
    part(say("Learning", "学习"), all.learning),
    part(say("Memory", "记忆"), all.memory),
    part(say("Confidence", "把握度"), all.confidence),
  ];
  const limits = constraints.map(({ text, enforced }) =>
    h(
      "p",
      "",
      text,
      " ",
      enforced
        ? badge(say("enforced by code", "由代码强制执行"), "good")
        : badge(say("by the prompt alone", "仅靠提示词")),
    ),
  );
  const background = [
    all.paused ? badge(say("Paused", "已暂停"), "warn") : badge(say("Running", "运行中"), "good"),
    button(
      all.paused ? say("Resume", "继续") : say("Pause", "暂停"),
      () => api.post("pause", { paused: !all.paused }).then(refresh),
      "chip",
    ),
  ];
  return h(
    "div",
    "card stack",
    problem && callout("bad", problem),
    definitions([
      [say("Model", "模型"), model],
      [say("Switches", "开关"), h("div", "row", parts)],
      [say("Background work", "后台工作"), h("div", "row", background)],
      [say("Constraints", "约束"), limits.length > 0 && limits],
    ]),
  );
}

/**
 * An anchor may hold any JSON.
 * @param {unknown} value
 * @returns {string}
 */
function inWords(value) {
  if (Array.isArray(value)) return value.map(inWords).join("\n");
  if (value === null || typeof value !== "object") return String(value ?? "");
  return "text" in value ? inWords(value.text) : JSON.stringify(value);
}

/** @param {unknown} value A list gets a line for each item, which is whole under the pointer. */
function anchored(value) {
  if (!Array.isArray(value)) return h("p", "written", inWords(value));
  return value.map(inWords).map((text) => h("p", { class: "clipped", title: text }, text));
}

/** @param {Anchor | null} anchor */
function anchors(anchor) {
  if (!anchor) return null;
  /** @type {(name: string, layer: Record<string, unknown>) => HTMLElement} */
  const card = (name, layer) => {
    const entries = Object.entries(layer).filter(([, value]) => inWords(value));
    const rows = entries.map(([key, value]) => h("div", "", meta(key.replaceAll("_", " ")), anchored(value)));
    return h(
      "div",
      "card stack small",
      h("h3", "", name),
      entries.length ? rows : h("p", "muted", say("Nothing yet.", "暂无内容。")),
    );
  };
  const layers = [
    card(say("Who it is (L3)", "它是谁（L3）"), anchor.L3),
    card(say("What it is doing (L2)", "它在做什么（L2）"), anchor.L2),
    card(say("Just now (L1)", "此时此刻（L1）"), anchor.L1),
  ];
  return section(say("Anchors", "锚点"), h("div", "tiles", layers));
}

/** @param {View} view */
export default async function agents(view) {
  const { api } = view;
  const [all, bots, history] = await Promise.all([
    api.get("agents"),
    botsSection(view),
    historyOf(view, "SOUL.md"),
  ]);
  const edit = button([icon("edit"), say("Edit", "编辑")], () => editFile(view, all.soul.path));
  return h(
    "div",
    "page",
    heading(
      say("Agents", "智能体"),
      say("Each has its own model, rules and memory.", "每个智能体都有自己的模型、规则和记忆。"),
      button([icon("plus"), say("New agent", "新智能体")], () => create(view), "primary"),
    ),
    h(
      "div",
      "agents",
      all.agents.map((agent) => agentCard(api.agent, agent)),
    ),
    section(
      api.agent,
      particulars(view, all),
      h(
        "div",
        "card stack",
        h("div", "row", h("h3", "grow", all.soul.path), edit),
        h("pre", { tabindex: 0 }, all.soul.text),
      ),
    ),
    anchors(all.anchor),
    bots,
    history,
  );
}
