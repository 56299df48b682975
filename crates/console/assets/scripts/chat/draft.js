/** @import { TurnEvent } from "../shapes.js" */
import { fill, h } from "../dom.js";
import { disclosure } from "../parts.js";
import { say } from "../words.js";
import { askBubble, toolRow } from "./turn.js";

/**
 * A turn while it runs. Review may still replace its words, so they are plain text.
 * @param {string} ask
 */
export function draftView(ask) {
  const [thoughts, words] = [new Text(), new Text()];
  const thinking = disclosure("tool", say("Reasoning", "思考过程"), () => h("pre", "", thoughts));
  thinking.hidden = true;
  const tools = h("div", "tools");
  const activity = h("span", "", say("Thinking", "思考中"));
  const status = h("div", { class: "row muted small", role: "status" }, h("span", "spinner"), activity);
  /** @type {Map<string, Node>} */
  const calls = new Map();
  /** @param {TurnEvent} event */
  function show(event) {
    switch (event.type) {
      case "activity":
        fill(activity, event.text);
        break;
      case "draft":
        words.data = "";
        break;
      case "text":
        words.appendData(event.text);
        fill(activity, say("Writing", "回答中"));
        break;
      case "reasoning":
        thoughts.appendData(event.text);
        thinking.hidden = false;
        break;
      case "tool":
        calls.set(event.call.id, toolRow({ ...event.call, failed: event.failed }));
        fill(tools, [...calls.values()]);
        break;
    }
  }
  const element = h(
    "article",
    "exchange",
    ask && askBubble(ask),
    thinking,
    tools,
    h("div", "draft", words),
    status,
  );
  return { element, show };
}
