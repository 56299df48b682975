/** @import { Home } from "../shapes.js" */
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { button } from "../parts.js";
import { say } from "../words.js";

/** Words not yet sent, by agent, so that a look at another page loses none. @type {Map<string, string>} */
const unsent = new Map();

/**
 * @param {string} agent
 * @param {Home["commands"]} commands
 * @param {{ send: (text: string) => unknown, stop: () => unknown }} turn
 */
export function composerView(agent, commands, { send, stop }) {
  const label = say(`Message ${agent}`, `给 ${agent} 发消息`);
  const text = h("textarea", { rows: 1, placeholder: label, "aria-label": label });
  const hints = h("div", "commands");
  const sender = h("button", { class: "primary square", "aria-label": say("Send", "发送") }, icon("send"));
  const stopper = Object.assign(button(icon("stop"), stop, "square"), {
    ariaLabel: say("Stop", "停止"),
    hidden: true,
  });
  const element = h("form", "composer", hints, text, sender, stopper);

  /** @param {string} value */
  function write(value) {
    if (text.value !== value) text.value = value;
    unsent.set(agent, value);
    const begun = value.match(/^[/／](\w*)$/)?.[1]?.toLowerCase();
    const matching = commands.filter(({ name }) => begun !== undefined && name.startsWith(begun));
    const rows = matching.map(({ name, argument, help }) => {
      const choose = () => {
        write(`/${name} `);
        text.focus();
      };
      return button(
        [h("code", "", `/${name} ${argument}`), h("span", "muted", say(...help))],
        choose,
        "quiet",
      );
    });
    fill(hints, rows);
  }

  text.addEventListener("input", () => write(text.value));
  text.addEventListener("keydown", (event) => {
    // Enter also picks a candidate in a Chinese input method, which Safari marks by this code alone.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    element.requestSubmit();
  });
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const words = text.value.trim();
    if (!words || sender.hidden) return;
    write("");
    send(words);
  });
  write(unsent.get(agent) ?? "");

  return {
    element,
    /** @param {string} words Put back, unless the owner has typed on. */
    restore: (words) => write(text.value || words),
    /** @param {boolean} busy */
    setBusy(busy) {
      sender.hidden = busy;
      stopper.hidden = !busy;
    },
  };
}
