/** @import { Reads } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { Api } from "../api.js";
import { approvalCard } from "../approval.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { questionCard } from "../intentions.js";
import { backLink, button, empty, heading, pagedList, section, toast } from "../parts.js";
import { hrefOf } from "../place.js";
import { proposalCard, proposalRow } from "../proposal.js";
import { say } from "../words.js";

const CHARS_TOLD = 240;

/**
 * @param {View} view
 * @param {Reads["inbox"][number]} waiting
 */
function question({ refresh }, { approval, proposal }) {
  const api = new Api(approval.agent);
  if (proposal) return proposalCard(api, proposal, refresh);
  /** @param {string} decision */
  const decide = async (decision) => {
    const { text } = await api.turn("decide", { id: approval.id, decision }).finally(refresh);
    toast(icon("check"), text.slice(0, CHARS_TOLD) || say("Answered.", "已答复。"));
  };
  const href = approval.conversation && hrefOf(approval.agent, "chat", approval.conversation);
  return approvalCard(approval, decide, href && h("a", { href }, say("see the conversation", "查看对话")));
}

/** @param {View} view */
export default async function inbox(view) {
  const { api, item, refresh } = view;
  if (item) {
    const card = proposalCard(api, await api.get("proposal", { id: item }), refresh);
    const back = backLink(hrefOf(api.agent, "inbox"), say("Inbox", "收件箱"));
    return h("div", "page", back, heading(say("Proposal", "提议"), item), card);
  }
  const [approvals, questions, past] = await Promise.all([
    api.get("inbox"),
    api.get("questions"),
    api.get("proposals"),
  ]);
  const waiting = [
    ...approvals.map((each) => question(view, each)),
    ...questions.map(({ agent, intention }) => questionCard(new Api(agent), intention, refresh)),
  ];
  const reflect = async () => {
    const notices = await api.post("learn");
    const nothing = say("Nothing new to propose.", "暂时没有新的提议。");
    toast(icon("spark"), notices.map(({ text }) => text).join("\n") || nothing);
    await refresh();
  };
  const advice = say(
    "Risky actions wait here for your word, and so do the larger changes that an agent proposes for itself. Rate and correct its replies to give it something to learn from.",
    "有风险的操作，以及智能体对自己提出的较大改动，都会在这里等你决定。给它的回答打分或纠正，它才有可学的东西。",
  );
  return h(
    "div",
    "page",
    heading(
      say("Inbox", "收件箱"),
      say("What your agents will not do without you.", "没有你点头，智能体不会做的事。"),
      button([icon("spark"), say("Reflect now", "立即反思")], reflect),
    ),
    waiting.length ? waiting : empty("inbox", say("Nothing waits for you", "没有待处理的事项"), advice),
    past.items.length > 0 &&
      section(
        say(`Proposals of ${api.agent}`, `${api.agent} 的提议`),
        pagedList(
          past,
          (before) => api.get("proposals", { before }),
          (proposal) => proposalRow(api.agent, proposal),
        ),
      ),
  );
}
