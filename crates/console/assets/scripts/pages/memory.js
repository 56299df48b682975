/** @import { Recalled } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { ask } from "../dialog.js";
import { field, form, h } from "../dom.js";
import { editFile, historyOf, ORIGINS } from "../files.js";
import { icon } from "../icons.js";
import {
  badge,
  button,
  disclosure,
  empty,
  heading,
  meta,
  pagedList,
  section,
  toast,
  when,
} from "../parts.js";
import { hrefOf } from "../place.js";
import { counted, nameOf, say } from "../words.js";

/** @type {Record<string, [string, string]>} */
const KINDS = {
  fact: ["Fact", "事实"],
  note: ["Note", "笔记"],
  message: ["Message", "消息"],
  summary: ["Summary", "摘要"],
  document: ["Document", "文档"],
};

/**
 * @param {View} view
 * @param {Recalled} memory
 */
async function forget({ api, refresh }, { id }) {
  const { count, items } = await api.post("memory/survey", { id });
  const erase = async () => {
    const left = (await api.post("memory/forget", { id })).still_quoted_in.join(", ");
    toast(
      icon("check"),
      say("Forgotten.", "已遗忘。"),
      left && say(` It is still quoted in ${left}.`, `${left} 中仍有引用。`),
    );
    await refresh();
  };
  const warning = say(
    `This erases ${counted(count, "item", "")} from memory, the journal and the files’ history. It cannot be undone.`,
    `将从记忆、日志和文件历史中抹去 ${count} 项内容，且无法撤销。`,
  );
  const doomed = items.map(({ kind, text }) =>
    h("div", "item", badge(nameOf(KINDS, kind)), h("span", "grow clamped", text)),
  );
  const wording = { title: say("Forget for good?", "永久遗忘？"), verb: say("Forget", "遗忘"), danger: true };
  ask(wording, erase, h("p", "", warning), h("div", "list", doomed));
}

/**
 * @param {View} view
 * @param {Recalled} memory
 */
function memoryRow(view, memory) {
  const { kind, text, at, origin, source, superseded, shared_by } = memory;
  const isFiled = source.startsWith("memory/");
  const href =
    (kind === "message" || kind === "summary") && hrefOf(shared_by ?? view.api.agent, "chat", source);
  const about = meta(
    nameOf(KINDS, kind),
    at && when(at),
    say(`from ${nameOf(ORIGINS, origin)}`, `来自${nameOf(ORIGINS, origin)}`),
    href ? h("a", { href }, say("see the conversation", "查看对话")) : source,
    superseded && say("no longer true", "已不再成立"),
    shared_by && say(`shared by ${shared_by}`, `由 ${shared_by} 共享`),
  );
  const actions = !shared_by && [
    isFiled && button(say("Edit", "编辑"), () => editFile(view, source, text), "quiet"),
    button(say("Forget", "遗忘"), () => forget(view, memory), "quiet"),
  ];
  return h(
    "div",
    "item",
    h("div", "grow", h(superseded ? "s" : "div", "clamped", text), about),
    h("div", "row", actions),
  );
}

/** @param {View} view */
function remember({ api, refresh }) {
  const text = h("textarea", {
    rows: 3,
    required: true,
    placeholder: say("I am allergic to peanuts.", "我对花生过敏。"),
  });
  const add = () => api.post("facts", { text: text.value }).then(refresh);
  ask(
    { title: say("New fact", "新事实"), verb: say("Remember", "记住") },
    add,
    field(say("In a whole sentence", "请写完整的句子"), text),
  );
}

/** @param {View} view */
async function found(view) {
  const results = await view.api.get("memory/search", { text: view.item });
  const advice = say("Try other words, or ask it as a question.", "换个说法试试，或者写成一个问题。");
  if (!results.length) return empty("search", say("Nothing found", "没有找到"), advice);
  return section(
    say("Best matches", "最相关的结果"),
    h(
      "div",
      "list",
      results.map((memory) => memoryRow(view, memory)),
    ),
  );
}

/** @param {View} view */
async function known(view) {
  const { api } = view;
  const [facts, files, history] = await Promise.all([
    api.get("facts"),
    api.get("memory/files"),
    historyOf(view, "memory/"),
  ]);
  const advice = say(
    "Tell it something about yourself in chat, such as “Remember that I live in Oslo”. Past conversations can be searched above.",
    "在对话中告诉它一些关于你的事，比如“记住：我住在杭州”。过去的对话可以在上面搜索。",
  );
  const rows = pagedList(
    facts,
    (before) => api.get("facts", { before }),
    (fact) => memoryRow(view, fact),
  );
  const openers = () =>
    h(
      "div",
      "row",
      files.map((path) => button(path.slice("memory/".length), () => editFile(view, path), "chip")),
    );
  return [
    facts.items.length
      ? section(say("What it knows", "它知道的事"), rows)
      : empty("memory", say("No facts yet", "还没有记住任何事实"), advice),
    files.length > 0 &&
      disclosure("more", say(`Edit the files (${files.length})`, `编辑记忆文件（${files.length}）`), openers),
    history,
  ];
}

/** @param {View} view */
export default async function memory(view) {
  const label = say("Search facts, notes, conversations and documents", "搜索事实、笔记、对话和文档");
  const words = h("input", {
    type: "search",
    class: "grow",
    value: view.item,
    placeholder: label,
    "aria-label": label,
  });
  const search = async () => location.assign(hrefOf(view.api.agent, "memory", words.value.trim()));
  return h(
    "div",
    "page",
    heading(
      say("Memory", "记忆"),
      say(
        "What it remembers is yours to read, change and erase.",
        "它记得的一切，你都可以查看、修改和抹去。",
      ),
      button([icon("plus"), say("New fact", "新事实")], () => remember(view), "primary"),
    ),
    form("row", search, words, h("button", "", icon("search"), say("Search", "搜索"))),
    await (view.item ? found(view) : known(view)),
  );
}
