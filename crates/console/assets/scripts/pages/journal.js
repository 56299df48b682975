/** @import { Recorded } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { h } from "../dom.js";
import { ORIGINS } from "../files.js";
import { disclosure, empty, heading, meta, pagedList } from "../parts.js";
import { hrefOf } from "../place.js";
import { dateAndTime, nameOf, say } from "../words.js";

/** @param {Recorded} recorded */
function gist({ event, subject, kind }) {
  const fields = Object.entries(event ?? {}).filter(
    ([, value]) => typeof value !== "object" || Array.isArray(value),
  );
  const words = fields.find(
    ([name, value]) => ["text", "summary", "question", "error"].includes(name) && value,
  );
  const about = kind.startsWith("rule_") ? [subject] : [];
  const plain = fields.filter(([, value]) => String(value) && !String(value).includes("[object"));
  return words
    ? String(words[1])
    : [...about, ...plain.map(([name, value]) => `${name}: ${value}`)].join(" · ");
}

/**
 * @param {string} agent
 * @param {Recorded} recorded
 */
function eventRow(agent, recorded) {
  const { id, at, kind, origin, conversation, subject, event } = recorded;
  const summary = [
    h("time", { class: "muted small", datetime: at }, dateAndTime(at)),
    h("code", "", kind),
    h("span", "grow clipped", gist(recorded)),
  ];
  const link =
    conversation &&
    h("a", { href: hrefOf(agent, "chat", conversation) }, say("see the conversation", "查看对话"));
  return disclosure("event", summary, () => [
    meta(`#${id}`, nameOf(ORIGINS, origin), subject, link),
    h("pre", "", JSON.stringify(event, null, 2)),
  ]);
}

/** @param {View} view */
export default async function journal({ api, item }) {
  /** @param {number} [before] */
  const page = (before) => api.get("journal", { kind: item || null, before });
  const first = await page();
  const filter = h(
    "select",
    { "aria-label": say("Kind of event", "事件类型") },
    h("option", { value: "" }, say("Every kind", "所有类型")),
    first.kinds.map((kind) => h("option", { selected: kind === item }, kind)),
  );
  filter.addEventListener("change", () => location.assign(hrefOf(api.agent, "journal", filter.value)));
  const advice = say(
    "Send a message in chat, and each step of it is written here.",
    "在对话中发一条消息，它的每一步都会记在这里。",
  );
  return h(
    "div",
    "page",
    heading(
      say("Journal", "日志"),
      say("Everything that happened, failures too, newest first.", "发生过的一切，包括失败，最新的在前。"),
      filter,
    ),
    first.items.length
      ? pagedList(first, page, (recorded) => eventRow(api.agent, recorded))
      : empty("journal", say("Nothing has happened yet", "还没有任何记录"), advice),
  );
}
