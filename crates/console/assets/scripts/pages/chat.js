/** @import { View } from "../place.js" */
import { Thread } from "../chat/thread.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { button, when } from "../parts.js";
import { hrefOf } from "../place.js";
import { say } from "../words.js";

/** @param {View} view */
export default async function chat(view) {
  const { api } = view;
  const title = h("h1", { class: "grow clipped", tabindex: -1 });
  const recent = h("nav", { class: "conversations", "aria-label": say("Conversations", "对话列表") });

  /** @param {string} current */
  async function list(current) {
    const conversations = await api.get("conversations");
    const links = conversations.map(({ id, opening, last_turn_at }) =>
      h(
        "a",
        { href: hrefOf(api.agent, "chat", id), "aria-current": id === current && "page" },
        h("span", "clipped", opening),
        when(last_turn_at),
      ),
    );
    const none = h(
      "p",
      "muted small",
      say("Your conversations will be listed here.", "你的对话会列在这里。"),
    );
    fill(recent, h("h2", "", say("Recent", "最近")), links.length ? links : none);
    fill(title, conversations.find(({ id }) => id === current)?.opening ?? api.agent);
  }

  const thread = new Thread(view, list);
  await Promise.all([thread.load(), list(view.item)]);
  const showRecent = button(
    say("Recent", "最近"),
    () => showRecent.setAttribute("aria-expanded", String(recent.classList.toggle("open"))),
    "quiet narrow-only",
  );
  const anew = h(
    "a",
    { class: "button", href: hrefOf(api.agent, "chat") },
    icon("plus"),
    say("New chat", "新对话"),
  );
  return h(
    "div",
    "chat",
    h("header", "row", title, showRecent, anew),
    h("div", "thread", thread.parts),
    recent,
  );
}
