import { form, h } from "../dom.js";
import { button } from "../parts.js";
import { say } from "../words.js";

/** @type {() => [label: string, words: string][]} */
const usualCorrections = () => [
  [say("Too long", "太长了"), say("Keep your replies short.", "回答要简短。")],
  [say("No lists", "不要列表"), say("Do not use bullet points.", "不要使用列表。")],
  [
    say("No preamble", "不要铺垫"),
    say("Start with the answer, with no preamble.", "直接给出答案，不要铺垫。"),
  ],
  [say("No emoji", "不要表情"), say("Never use emoji.", "不要使用表情符号。")],
];

/** @param {(words: string) => Promise<void>} correct */
export function correctionForm(correct) {
  const label = say("What should it do from now on?", "以后应该怎么做？");
  const words = h("input", { class: "grow", required: true, placeholder: label, "aria-label": label });
  const shortcuts = usualCorrections().map(([name, text]) =>
    Object.assign(
      button(name, () => correct(text), "chip"),
      { title: text },
    ),
  );
  return form(
    "card stack",
    () => correct(words.value),
    h("div", "row", words, h("button", "primary", say("Teach", "教给它"))),
    h("div", "row", shortcuts),
  );
}
