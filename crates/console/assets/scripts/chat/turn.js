// One exchange: the words, the tools, what it taught, and the ways to answer it.

/** @import { Assessment, Exchange, Notice, Operation, Rendered, ToolUse } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { fill, h } from "../dom.js";
import { ORIGINS, undoButton, wordReason } from "../files.js";
import { icon } from "../icons.js";
import { badge, button, callout, disclosure, iconButton, prettyJson, toast } from "../parts.js";
import { hrefOf } from "../place.js";
import { counted, nameOf, percent, say } from "../words.js";
import { correctionForm } from "./correction.js";
import { explanation } from "./explanation.js";

/** @param {string} text */
export function askBubble(text) {
  return h("div", "ask", text);
}

/** @param {ToolUse} tool Still running while `failed` is unknown. */
export function toolRow(tool) {
  const state = tool.failed === undefined ? h("span", "spinner") : icon(tool.failed ? "close" : "check");
  const summary = [h("b", "", tool.name), h("span", "grow clipped", tool.arguments), state];
  const texts = [prettyJson(tool.arguments), tool.result].filter(Boolean);
  return disclosure(tool.failed ? "tool failed" : "tool", summary, () =>
    texts.map((text) => h("pre", "", text)),
  );
}

/** @param {Notice[]} notices */
export function noticeRows(notices) {
  // A receipt that can be undone, a doubt and a waiting call are drawn from the record, with their buttons.
  // The record does not say what a receipt replaced.
  return notices.flatMap(({ kind, text }) => {
    const unrecorded = text.endsWith("/undo")
      ? text.match(/[(（]((?:Replaces|取代).*)[)）] \/undo$/)?.[1]
      : text;
    return kind !== "approval" && kind !== "confidence" && unrecorded
      ? [callout(kind === "warning" ? "warn" : "info", unrecorded)]
      : [];
  });
}

/** @param {string} html From the server's renderer, which lets no markup of the model's through. */
function prose(html) {
  const element = h("div", "prose");
  element.innerHTML = html;
  for (const link of element.querySelectorAll("a")) {
    if (link.getAttribute("href"))
      Object.assign(link, { target: "_blank", rel: "noreferrer", title: link.href });
    else link.removeAttribute("href");
    if (!link.textContent) link.textContent = link.href;
  }
  return element;
}

/**
 * @param {View} view
 * @param {Operation} change
 * @param {Exchange} exchange
 */
function receipt(view, change, { facts }) {
  const rule = change.paths.map((path) => path.match(/^rules\/.*\/(.+)\.md$/)?.[1]).find(Boolean);
  const href = hrefOf(view.api.agent, rule ? "rules" : "memory", rule);
  const actions = change.taken_back
    ? badge(say("Undone", "已撤销"))
    : [
        h(
          "a",
          { href, class: "button quiet" },
          rule ? say("See the rule", "查看规则") : say("See memory", "查看记忆"),
        ),
        undoButton(view, change.id),
      ];
  // The history keeps no words of a fact, so that it can be forgotten.
  const reason = !rule && facts.length ? `Remembered: ${facts.join(" ")}` : change.reason;
  const className = change.taken_back ? "receipt undone" : "receipt";
  return h("div", className, icon("spark"), h("span", "grow", wordReason(reason)), h("div", "row", actions));
}

/** @param {Assessment | null | undefined} assessment */
function doubt(assessment) {
  if (!assessment?.flag) return null;
  const { suggestion, correction } = assessment;
  const lines = [suggestion, correction && say(`Possibly: ${correction}`, `可能是：${correction}`)]
    .filter(Boolean)
    .map((text) => h("p", "", text));
  return callout("warn", h("b", "", assessment.flag), lines);
}

/** @param {Exchange} exchange */
function ending({ record }) {
  if (record.outcome === "cancelled") return h("p", "muted small", say("Stopped.", "已停止。"));
  return record.cause ? callout(record.outcome === "failed" ? "bad" : "warn", record.cause) : null;
}

/** @param {Exchange} exchange */
function grounds({ record }) {
  const { rules, memories = [], failed_checks = [], confidence } = record;
  const chance = confidence?.confidence;
  return [
    rules.length > 0 && badge(counted(rules.length, "rule", "条规则"), "good"),
    failed_checks.some(({ repaired }) => repaired) && badge(say("repaired", "已修复"), "info"),
    failed_checks.some(({ repaired }) => !repaired) && badge(say("rule broken", "违反规则"), "bad"),
    memories.length > 0 && badge(counted(memories.length, "memory", "条记忆"), "info"),
    typeof chance === "number" &&
      badge(say(`${percent(chance)} sure`, `把握 ${percent(chance)}`), confidence?.flag ? "warn" : ""),
    say("Why", "依据"),
  ];
}

/**
 * @param {View} view
 * @param {Exchange} exchange
 */
function ratings(view, exchange) {
  const up = iconButton("up", say("Good reply", "回答得好"), () => rate("up"));
  const down = iconButton("down", say("Bad reply", "回答得不好"), () => rate("down"));
  /** @param {string | null} rating */
  function show(rating) {
    up.ariaPressed = String(rating === "up");
    down.ariaPressed = String(rating === "down");
  }
  /** @param {string} rating */
  async function rate(rating) {
    await view.api.post("feedback", { turn: exchange.turn, rating });
    show(rating);
  }
  show(exchange.rating);
  return [up, down];
}

/**
 * @param {View} view
 * @param {Rendered} rendered
 * @param {(words: string) => Promise<void>} correct
 */
export function exchangeView(view, { html, exchange }, correct) {
  const panel = h("div", "panel");
  const { speaker } = exchange.record;
  // A call that waits for the owner is recorded as failed until it is answered.
  const isWaiting = exchange.record.outcome === "waiting";
  const tools = exchange.tools.map((tool, index, all) =>
    isWaiting && all.slice(index).every(({ failed }) => failed) ? { ...tool, failed: undefined } : tool,
  );
  /** @type {(label: import("../dom.js").Children, content: () => Node | Promise<Node>) => HTMLElement} */
  const opener = (label, content) => {
    const element = button(label, toggle, "quiet");
    element.ariaExpanded = "false";
    async function toggle() {
      const wasOpen = element.ariaExpanded === "true";
      for (const each of actions.querySelectorAll("[aria-expanded]")) each.ariaExpanded = "false";
      element.ariaExpanded = String(!wasOpen);
      fill(panel, !wasOpen && (await content()));
      panel.querySelector("input")?.focus();
      panel.scrollIntoView({ block: "nearest" });
    }
    return element;
  };
  const copy = async () => {
    await navigator.clipboard.writeText(exchange.reply);
    toast(icon("check"), say("Copied.", "已复制。"));
  };
  const actions = h(
    "div",
    "actions",
    opener([icon("edit"), say("Correct it", "纠正")], () => correctionForm(correct)),
    ratings(view, exchange),
    isSecureContext && iconButton("copy", say("Copy", "复制"), copy),
    h("span", "grow"),
    opener(grounds(exchange), () => explanation(view, exchange)),
  );
  return h(
    "article",
    { class: "exchange", "data-turn": exchange.turn },
    speaker && h("div", "row end", badge(nameOf(ORIGINS, speaker))),
    exchange.ask && askBubble(exchange.ask),
    tools.map(toolRow),
    exchange.reply && prose(html),
    doubt(exchange.record.confidence),
    ending(exchange),
    exchange.changes.map((change) => receipt(view, change, exchange)),
    exchange.reply && actions,
    panel,
  );
}
