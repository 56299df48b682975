// The pieces that pages are made of.

/** @import { Page } from "./shapes.js" */
/** @import { Children } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
import { fill, h, messageOf, withCode } from "./dom.js";
import { icon } from "./icons.js";
import { dateAndTime, nameOf, relativeTime, say } from "./words.js";

const TOAST_MILLISECONDS = 8000;

export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {Children[]} children */
export function toast(...children) {
  const element = h("div", "toast", ...children);
  toasts.append(element);
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
  element.addEventListener("click", () => element.remove());
}

/**
 * Ignores presses while its work runs, and tells of a failure.
 * @param {Children} label
 * @param {() => unknown} work
 * @param {string} [className]
 */
export function button(label, work, className) {
  const element = h("button", { type: "button", class: className }, label);
  element.addEventListener("click", async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toast(icon("warning"), messageOf(error));
    }
    element.ariaBusy = null;
  });
  return element;
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} work
 */
export function iconButton(name, label, work) {
  return Object.assign(button(icon(name), work, "quiet square"), { title: label, ariaLabel: label });
}

/**
 * @param {string} title
 * @param {Children} purpose
 * @param {Children[]} actions
 */
export function heading(title, purpose, ...actions) {
  const words = h("div", "", h("h1", { tabindex: -1 }, title), h("p", "muted", purpose));
  return h("header", "heading", words, h("div", "row", ...actions));
}

/**
 * @param {string} href
 * @param {string} label
 */
export function backLink(href, label) {
  return h("a", { class: "back", href }, icon("back"), label);
}

/**
 * @param {string} title
 * @param {Children[]} children
 */
export function section(title, ...children) {
  return h("section", "section", h("h2", "", title), ...children);
}

/**
 * @param {IconName} name
 * @param {string} title
 * @param {string} advice What to do about it.
 * @param {Children[]} actions
 */
export function empty(name, title, advice, ...actions) {
  return h("div", "empty", icon(name), h("h2", "", title), h("p", "muted", withCode(advice)), ...actions);
}

/**
 * @param {Children} text
 * @param {string} [tone] `good`, `warn`, `bad` or `info`.
 */
export function badge(text, tone = "") {
  return h("span", `badge ${tone}`, text);
}

/** @typedef {Record<string, [english: string, chinese: string, tone: string]>} Standings */

/**
 * @param {Standings} standings
 * @param {string} value
 */
export function standing(standings, value) {
  return badge(nameOf(standings, value), standings[value]?.[2]);
}

/**
 * @param {string} tone
 * @param {Children[]} children
 */
export function callout(tone, ...children) {
  const isTrouble = tone === "warn" || tone === "bad";
  const content = children.map((child) => (typeof child === "string" ? withCode(child) : child));
  return h("div", `callout ${tone}`, icon(isTrouble ? "warning" : "spark"), h("div", "grow", ...content));
}

/** @param {string} at */
export function when(at) {
  return h("time", { datetime: at, title: dateAndTime(at) }, relativeTime(at));
}

/** @param {Children[]} items Small facts, set apart by dots. */
export function meta(...items) {
  const shown = items.filter(Boolean).map((item) => h("span", "", item));
  return h("div", "meta", shown);
}

/** @param {[string, Children][]} entries Those without a value are left out. */
export function definitions(entries) {
  const known = entries.filter(([, value]) => value);
  const rows = known.flatMap(([term, value]) => [h("dt", "", term), h("dd", "", value)]);
  return h("dl", "definitions", rows);
}

/**
 * @param {number} share From 0 to 1.
 * @param {string} [tone]
 */
export function meter(share, tone = "") {
  const bar = h("span");
  bar.style.width = `${Math.max(0, Math.min(1, share)) * 100}%`;
  return h("span", `meter ${tone}`, bar);
}

/**
 * A disclosure whose content is made when it is first opened.
 * @param {string} className
 * @param {Children} summary
 * @param {() => Children | Promise<Children>} content
 */
export function disclosure(className, summary, content) {
  const body = h("div", "disclosed");
  const element = h("details", className, h("summary", "", summary), body);
  const open = async () => fill(body, await content());
  element.addEventListener("toggle", () => open().catch((error) => fill(body, messageOf(error))), {
    once: true,
  });
  return element;
}

/**
 * A list that fetches its older entries on request.
 * @template T
 * @param {Page<T>} first
 * @param {(before: number) => Promise<Page<T>>} fetchOlder
 * @param {(item: T) => Node} draw
 */
export function pagedList(first, fetchOlder, draw) {
  const list = h("div", "list", first.items.map(draw));
  let older = first.older;
  const more = button(say("Show older", "显示更早的"), async () => {
    const page = await fetchOlder(older ?? 0);
    list.append(...page.items.map(draw));
    older = page.older;
    more.hidden = older === null;
  });
  more.hidden = older === null;
  return h("div", "paged", list, more);
}

/**
 * One of a few, as a row of buttons.
 * @template T
 * @param {[T, string][]} choices
 * @param {T} chosen
 * @param {(value: T) => void} choose Called at once with the first choice too.
 */
export function segmented(choices, chosen, choose) {
  const buttons = choices.map(([value, label]) => button(label, () => pick(value)));
  /** @param {T} picked */
  function pick(picked) {
    for (const [index, each] of buttons.entries()) each.ariaPressed = String(choices[index]?.[0] === picked);
    choose(picked);
  }
  pick(chosen);
  return h("div", "segmented", buttons);
}

/** @param {string} text JSON, unless a model wrote it badly or it was cut. */
export function prettyJson(text) {
  try {
    return JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return text;
  }
}
