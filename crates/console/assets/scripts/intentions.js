// Tasks, reminders and follow-ups, and the questions that wait for the owner's words.

/** @import { Intention } from "./shapes.js" */
/** @import { Api } from "./api.js" */
/** @import { Standings } from "./parts.js" */
/** @import { View } from "./place.js" */
import { form, h } from "./dom.js";
import { badge, button, definitions, disclosure, meta, section, standing, when } from "./parts.js";
import { dateAndTime, nameOf, say } from "./words.js";

const CLOSED = ["done", "failed", "cancelled", "expired"];

/** @type {Standings} */
const STATUSES = {
  open: ["Open", "待办", "info"],
  running: ["Running", "进行中", "good"],
  waiting: ["Waiting for you", "等你回复", "warn"],
  paused: ["Paused", "已暂停", ""],
  done: ["Done", "已完成", "good"],
  failed: ["Failed", "已失败", "bad"],
  cancelled: ["Cancelled", "已取消", ""],
  expired: ["Expired", "已过期", ""],
};
/** @type {Record<string, [string, string]>} */
const NAMES = {
  task: ["Task", "任务"],
  reminder: ["Reminder", "提醒"],
  "follow-up": ["Follow-up", "跟进"],
  question: ["Question", "问题"],
  research: ["Research", "研究"],
  owner: ["from you", "来自你"],
  schedule: ["repeats", "重复"],
  need: ["from a need", "来自需求"],
  curiosity: ["out of curiosity", "出于好奇"],
  done: ["Done", "完成"],
  pause: ["Pause", "暂停"],
  enable: ["Enable", "启用"],
  cancel: ["Cancel", "取消"],
};

/**
 * @param {Api} api
 * @param {Intention} intention
 * @param {() => Promise<void>} refresh
 */
export function questionCard(api, { id, text, question, created_at, due_at }, refresh) {
  /** @param {string} words */
  const answer = (words) => api.post("intentions/answer", { id, words }).then(refresh);
  const label = say("Your answer", "你的答复");
  const words = h("input", { class: "grow", required: true, placeholder: label, "aria-label": label });
  const options = (question?.options ?? []).map(({ label, merit }, index) =>
    h(
      "div",
      "row",
      button(label, () => answer(String(index + 1))),
      h("span", "muted small", merit),
    ),
  );
  return form(
    "card stack attention",
    () => answer(words.value),
    h("div", "row", badge(nameOf(NAMES, "question"), "warn"), meta(api.agent, when(created_at))),
    h("h3", "written", question?.text ?? text),
    definitions([
      [say("Plan", "计划"), question?.plan],
      [say("Why", "原因"), question?.reason],
      [say("Needed", "需要"), question?.expected],
      [say("Deadline", "期限"), due_at && dateAndTime(due_at)],
      [say("Otherwise", "否则"), question?.fallback],
    ]),
    options,
    h("div", "row", words, h("button", "primary", say("Answer", "答复"))),
  );
}

/**
 * @param {View} view
 * @param {Intention} intention
 */
function intentionRow({ api, refresh }, { id, text, kind, source, status, alone, due_at, result }) {
  const isLive = !CLOSED.includes(status);
  const possible = [
    isLive && !alone && "done",
    status === "open" && "pause",
    (status === "paused" || status === "failed") && "enable",
    isLive && "cancel",
  ];
  const actions = possible.map(
    (action) =>
      action &&
      button(
        nameOf(NAMES, action),
        () => api.post("intentions/steer", { id, action }).then(refresh),
        "quiet",
      ),
  );
  const about = meta(
    nameOf(NAMES, kind),
    source !== kind && nameOf(NAMES, source),
    due_at && dateAndTime(due_at),
  );
  const words = h(
    "div",
    "grow",
    h("div", "clamped", text),
    about,
    result && h("p", "muted small clamped", result),
  );
  return h("div", "item", words, h("div", "row", actions, standing(STATUSES, status)));
}

/** @param {View} view */
export async function intentionsSection(view) {
  const { api, refresh } = view;
  const all = await api.get("intentions");
  /** @param {Intention[]} some */
  const list = (some) =>
    h(
      "div",
      "list",
      some.map((intention) => intentionRow(view, intention)),
    );
  const live = all.filter(({ status }) => !CLOSED.includes(status));
  const closed = all.filter(({ status }) => CLOSED.includes(status));
  const placeholder = say(
    "Remind me every weekday at 9 to check the backups",
    "每个工作日早上 9 点提醒我检查备份",
  );
  const text = h("input", {
    class: "grow",
    required: true,
    placeholder,
    "aria-label": say("New task", "新任务"),
  });
  const add = () => api.post("intentions", { text: text.value }).then(refresh);
  const advice = say(
    "Nothing is planned. Give it a task or a reminder, here or in chat.",
    "还没有任何计划。可以在这里或对话中给它任务或提醒。",
  );
  return section(
    say("Intentions", "意图"),
    form("row", add, text, h("button", "", say("Add", "添加"))),
    live.length ? list(live) : h("p", "muted", advice),
    closed.length > 0 && disclosure("more", say("Lately closed", "最近结束的"), () => list(closed)),
  );
}
