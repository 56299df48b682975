// An agent's versioned files: editing them, and reading and undoing their history.

/** @import { Operation, Page } from "./shapes.js" */
/** @import { View } from "./place.js" */
import { ask } from "./dialog.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { badge, button, disclosure, meta, pagedList, section, toast, when } from "./parts.js";
import { nameOf, say } from "./words.js";

/** @type {Record<string, [string, string]>} */
export const ORIGINS = {
  owner: ["you", "你"],
  agent: ["the agent", "智能体"],
  guest: ["a guest", "访客"],
  outside: ["outside", "外部"],
};

/** The history words its reasons in English: how each begins, and that in Chinese. */
const REASONS = Object.entries({
  "Added: ": "已添加：",
  "Learned: ": "已学会：",
  "Remembered: ": "已记住：",
  "Strengthened: ": "已加强：",
  "Edited in the folder": "在文件夹中编辑",
  "Edited rule ": "编辑规则 ",
  "First seen in the folder": "首次在文件夹中发现",
  "Remember a fact": "记住一条事实",
  "Removed rule ": "删除规则 ",
  "Revert operation ": "回退操作 ",
  "Take notes": "记笔记",
  "Undo operation ": "撤销操作 ",
});

/** @param {string} reason */
export function wordReason(reason) {
  const [english, chinese] = REASONS.find(([opening]) => reason.startsWith(opening)) ?? ["", ""];
  return say(english, chinese) + reason.slice(english.length);
}

/** @param {string} unified */
export function diffView(unified) {
  const lines = unified.trimEnd().split("\n");
  /** @param {number} at */
  const isHeader = (at) => lines[at]?.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ");
  const rows = lines.map((line, at) => {
    if (isHeader(at)) {
      const path = line === "--- /dev/null" ? (lines[at + 1] ?? "") : line;
      return h("div", "path", path.slice(4).replace(/^[ab]\//, ""));
    }
    if (isHeader(at - 1) || line.startsWith("\\")) return null;
    if (line.startsWith("@@")) return !isHeader(at - 2) && h("div", "gap", "⋯");
    return h(line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "div", "", line.slice(1));
  });
  return h("div", "diff", rows);
}

/**
 * @param {View} view
 * @param {number} id
 */
export function undoButton(view, id) {
  const undo = async () => {
    await view.api.post("undo", { id });
    toast(icon("check"), say("Undone.", "已撤销。"));
    await view.refresh();
  };
  return button([icon("undo"), say("Undo", "撤销")], undo, "quiet");
}

/**
 * @param {View} view
 * @param {string} path
 * @param {string} [wanted] The words to select.
 */
export async function editFile(view, path, wanted = "") {
  const file = await view.api.get("file", { path });
  const text = h("textarea", { class: "editor", "aria-label": path, spellcheck: "false" }, file.text);
  const save = async () => {
    const change = await view.api.post("file", { ...file, text: text.value });
    if (change.paths.length) toast(icon("check"), say("Saved.", "已保存。"), undoButton(view, change.id));
    await view.refresh();
  };
  const dialog = ask({ title: path, verb: say("Save", "保存"), wide: true }, save, text);
  const opened = text.value;
  dialog.addEventListener("cancel", (event) => {
    if (text.value !== opened) event.preventDefault();
  });
  const start = opened.indexOf(wanted);
  text.blur();
  if (start >= 0) text.setSelectionRange(start, start + wanted.length);
  text.focus();
}

/**
 * @param {View} view
 * @param {string} path What the files' paths start with.
 */
export async function historyOf(view, path) {
  /** @type {(before?: number) => Promise<Page<Operation>>} */
  const page = (before) => view.api.get("changes", { path, before });
  /** @param {Operation} change */
  const row = (change) => {
    const about = meta(
      `#${change.id}`,
      when(change.at),
      nameOf(ORIGINS, change.author),
      change.paths.slice(0, 3).join(", "),
    );
    const summary = h("div", "grow", h("div", "", wordReason(change.reason)), about);
    const diff = async () => diffView(await view.api.get("diff", { id: change.id }));
    // Taking that one back would delete every file that the agent began with.
    const isBeginning = change.reason.startsWith("First seen");
    const undo = change.taken_back
      ? badge(say("Undone", "已撤销"))
      : !isBeginning && undoButton(view, change.id);
    return h("div", "item change", disclosure("grow", summary, diff), undo);
  };
  const first = await page();
  return first.items.length > 0 && section(say("History", "历史"), pagedList(first, page, row));
}
