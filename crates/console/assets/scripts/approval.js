/** @import { Approval } from "./shapes.js" */
/** @import { Children } from "./dom.js" */
import { h } from "./dom.js";
import { badge, button, meta, prettyJson, when } from "./parts.js";
import { say } from "./words.js";

/**
 * A question that is answered with yes or no, such as a risky call.
 * @param {Approval} approval
 * @param {(decision: string) => Promise<unknown>} decide
 * @param {Children} [whereabouts]
 */
export function approvalCard(approval, decide, whereabouts) {
  const call = approval.detail?.calls?.[0];
  return h(
    "article",
    "card stack attention",
    h(
      "div",
      "row",
      badge(say("Waiting for you", "等待你决定"), "warn"),
      meta(approval.agent, when(approval.asked_at), whereabouts),
    ),
    h("h3", "written", approval.question),
    call && h("pre", { tabindex: 0 }, `${call.name} ${prettyJson(call.arguments)}`),
    h(
      "div",
      "row",
      button(
        call ? say("Allow once", "允许一次") : say("Allow", "允许"),
        () => decide("allow_once"),
        "primary",
      ),
      approval.grant && button(say("Always allow", "总是允许"), () => decide("allow_always")),
      button(say("Deny", "拒绝"), () => decide("deny")),
    ),
  );
}
