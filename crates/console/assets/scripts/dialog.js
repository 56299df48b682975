/** @import { Children } from "./dom.js" */
import { form, h } from "./dom.js";
import { button } from "./parts.js";
import { say } from "./words.js";

/**
 * Stays open, with what was typed, until `submit` succeeds.
 * @param {{ title: string, verb: string, danger?: boolean, wide?: boolean }} wording
 * @param {() => Promise<unknown>} submit
 * @param {Children[]} children
 */
export function ask({ title, verb, danger, wide }, submit, ...children) {
  const dialog = h("dialog", { class: wide && "wide", "aria-label": title });
  const cancel = button(say("Cancel", "取消"), () => dialog.close());
  const actions = h("div", "row end", cancel, h("button", danger ? "danger" : "primary", verb));
  const finish = () => submit().then(() => dialog.close());
  const content = form("stack", finish, h("h2", "", title), ...children, actions);
  content.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) content.requestSubmit();
  });
  dialog.addEventListener("close", () => dialog.remove());
  dialog.append(content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
