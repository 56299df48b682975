// Strings become text nodes here, so nothing that is shown can turn into markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Child | Child[]} Children */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/** @param {Children[]} children */
function present(children) {
  return children.flat().filter((child) => child instanceof Node || typeof child === "string");
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Children[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes | string} attributes A string is the class.
 * @param {Children[]} children
 */
function build(element, attributes, children) {
  const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  return fill(element, ...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} [attributes]
 * @param {Children[]} children
 */
export function h(tag, attributes = "", ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} [attributes]
 * @param {Children[]} children
 */
export function svg(tag, attributes = "", ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} text With `code`, and perhaps fenced blocks, among its words. */
export function withCode(text) {
  return text.split(/(```\w*\n[^`]*```|`[^`\n]+`)/).map((part, index) => {
    return index % 2 ? h("code", "", part.replace(/^```\w*\n|^`|\n?`+$/g, "")) : part;
  });
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * A form that shows its own failure, keeps what was typed, and is not sent twice.
 * @param {string} className
 * @param {() => Promise<unknown>} submit
 * @param {Children[]} children
 */
export function form(className, submit, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const element = h("form", className, ...children, problem);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(problem);
    await submit().catch((error) => fill(problem, withCode(messageOf(error))));
    element.ariaBusy = null;
  });
  return element;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", "field", h("span", "", label), control);
}
