// What the agent expected, against what happened.

/** @import { Reads, TopicRecord } from "./shapes.js" */
/** @import { Standings } from "./parts.js" */
import { h } from "./dom.js";
import { meta, meter, section, standing, when } from "./parts.js";
import { percent, say } from "./words.js";

const TOPICS_SHOWN = 8;
const NOTABLE_OVERCONFIDENCE = 0.1;

/** @type {Standings} */
const STATUSES = {
  open: ["Open", "待验证", ""],
  right: ["Right", "正确", "good"],
  wrong: ["Wrong", "错误", "bad"],
  void: ["Never tested", "未经检验", ""],
};

/** @param {TopicRecord} record */
function topicRow({ topic, verified, right, overconfidence }) {
  const excess =
    overconfidence !== null && overconfidence >= NOTABLE_OVERCONFIDENCE && percent(overconfidence);
  return h(
    "div",
    "item",
    h("div", "grow", topic, excess && meta(say(`overconfident by ${excess}`, `自信程度高出 ${excess}`))),
    h(
      "div",
      "record",
      meter(right / verified),
      say(`right in ${right} of ${verified}`, `${verified} 次中对了 ${right} 次`),
    ),
  );
}

/** @param {Reads["predictions"]["latest"][number]} prediction */
function predictionRow({ at, topic, context, predicted, confidence, status, verification }) {
  const actual = verification?.actual;
  const was = typeof actual === "string" ? actual : JSON.stringify(actual);
  const miss = status === "wrong" ? say(` (it was ${was})`, `（实际为 ${was}）`) : "";
  const about = meta(
    topic !== context && topic,
    confidence !== null && say(`${percent(confidence)} sure`, `把握 ${percent(confidence)}`),
    when(at),
  );
  const words = h("div", "grow", h("div", "clamped", `${context} → ${predicted}${miss}`), about);
  return h("div", "item", words, standing(STATUSES, status));
}

/** @param {Reads["predictions"]} predictions */
export function selfModel({ record, latest }) {
  const topics = record.topics.filter(({ verified }) => verified > 0).slice(0, TOPICS_SHOWN);
  const rows = latest.map(predictionRow);
  return (
    rows.length > 0 &&
    section(
      say("Its own predictions", "它自己的预测"),
      topics.length > 0 && h("div", "list", topics.map(topicRow)),
      h("div", "list", rows),
    )
  );
}
