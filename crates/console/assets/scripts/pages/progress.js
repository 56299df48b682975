/** @import { Day, Reliability } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { barChart, calibrationPlot, lineChart } from "../charts.js";
import { addDays, daysBetween, periods, total } from "../days.js";
import { fill, h, messageOf, withCode } from "../dom.js";
import { empty, heading, segmented } from "../parts.js";
import { hrefOf } from "../place.js";
import { selfModel } from "../predictions.js";
import { counted, number, percent, say } from "../words.js";

const FEWEST_TURNS = 20;
const NOTABLE_CHANGE = 0.01;

/**
 * `of` gives the sum that is shared out among the turns that `among` counts.
 * @typedef {{ name: string, of: (sum: Day) => number, among: (sum: Day) => number, format: (value: number) => string, better: number, top?: number }} Measure
 */

/** @type {() => Measure[]} */
const measures = () => [
  {
    name: say("Corrections for each 100 turns", "每 100 轮的纠正次数"),
    of: (sum) => 100 * sum.corrected,
    among: (sum) => sum.turns,
    format: number,
    better: -1,
  },
  {
    name: say("Success rate", "成功率"),
    of: (sum) => sum.succeeded,
    among: (sum) => sum.succeeded + sum.failed,
    format: percent,
    better: 1,
    top: 1,
  },
  {
    name: say("Tokens for each turn", "每轮 token 数"),
    of: (sum) => sum.tokens,
    among: (sum) => sum.turns,
    format: number,
    better: -1,
  },
];

/**
 * @param {Measure} measure
 * @param {Day} now
 * @param {Day} before
 */
function tile({ name, of, among, format, better }, now, before) {
  const isComparable = among(now) > 0 && among(before) >= FEWEST_TURNS;
  const [value, earlier] = [of(now) / among(now), of(before) / among(before)];
  const hasMoved =
    isComparable && Math.abs(value - earlier) > NOTABLE_CHANGE * earlier && format(value) !== format(earlier);
  const tone = hasMoved ? (Math.sign(value - earlier) === better ? "good" : "bad") : "muted";
  const arrow = hasMoved ? (value > earlier ? "↑ " : "↓ ") : "";
  const change = isComparable
    ? arrow +
      say(
        `${hasMoved ? "from " : ""}${format(earlier)} in the period before`,
        `上一时段为 ${format(earlier)}`,
      )
    : say("Too few earlier turns to compare", "此前的对话太少，无法比较");
  return h(
    "div",
    "card tile",
    h("h3", "", name),
    h("b", "", among(now) ? format(value) : "–"),
    h("p", `small ${tone}`, change),
  );
}

/**
 * @param {[string, Day][]} days
 * @param {string} today
 * @param {number} span
 */
function overTime(days, today, span) {
  /** @param {string} last */
  const upTo = (last) => total(periods(days, last, span).flatMap(({ entries }) => entries));
  const [now, before] = [upTo(today), upTo(addDays(today, -span))];
  const sums = periods(days, today, span).map((period) => {
    const sum = total(period.entries);
    return { ...period, sum, mark: sum.changed.join(", ") };
  });
  const lines = measures().map((measure) => {
    const values = sums.map(({ sum }) => (measure.among(sum) ? measure.of(sum) / measure.among(sum) : null));
    return h("div", "card", lineChart(measure.name, sums, values, measure));
  });
  const turns = { name: say("Turns", "轮数"), tone: "good", values: sums.map(({ sum }) => sum.turns) };
  const note = say(
    "A turn fails if you correct it, rate it down or expected another answer, or it breaks a rule or ends unfinished. Otherwise it succeeds once you rate it up or carry on; until then it is left out. Only your own turns count.",
    "被你纠正或点踩、与期望答案不符、违反规则或没有完成的一轮算失败。其余的在你点赞或接着聊之后算成功，在此之前不计入。只统计你自己的对话。",
  );
  lines[0]?.append(h("div", "legend", h("span", "marked", say("A rule changed", "规则有变动"))));
  const bars = barChart(
    say("Turns", "对话轮数"),
    sums.map(({ tick, label }) => ({ tick, label })),
    [turns],
  );
  return [
    h(
      "div",
      "tiles",
      measures().map((measure) => tile(measure, now, before)),
    ),
    h("div", "charts", lines, h("div", "card", bars)),
    h("p", "muted small", note),
  ];
}

/** @param {Reliability} reliability */
function calibration({ model, outcomes, error, bins }) {
  const title = h("h3", "", say("Does it know when it is right?", "它知道自己什么时候是对的吗？"));
  if (error === null) {
    const advice = say(
      "The calibration plot appears once answers with a confidence have been judged. Rate its factual answers, or run `ingrain eval confidence --calibrate`.",
      "带把握度的回答有了对错之后，这里会出现校准图。请给它的事实性回答打分，或运行 `ingrain eval confidence --calibrate`。",
    );
    return h("div", "card stack", title, h("p", "muted", withCode(advice)));
  }
  const reading = say(
    "Across: how sure it said it was. Up: how often it was right. Dots on the dashed line are honest; those below it are overconfident.",
    "横轴是它自称的把握，纵轴是实际答对的比例。落在虚线上说明估计准确，在虚线下方说明过于自信。",
  );
  const basis = `${say("calibration error", "校准误差")} · ${counted(outcomes, "answer", "个回答")} · ${model}`;
  const words = h(
    "div",
    "stack",
    title,
    h("p", "muted", reading),
    h("div", "tile", h("b", "", percent(error)), h("p", "muted small", basis)),
  );
  return h("div", "card calibration", words, h("figure", "chart", calibrationPlot(bins)));
}

/** @param {View} view */
export default async function progress({ api, home }) {
  const reliability = api
    .get("calibration")
    .then(calibration, (error) => h("p", "problem", messageOf(error)));
  const [isCounting, days, ...selfKnowledge] = await Promise.all([
    api.get("counting"),
    api.get("progress"),
    reliability,
    api.get("predictions").then(selfModel),
  ]);
  const title = say("Progress", "进展");
  const purpose = isCounting
    ? say(
        "The history is still being counted, so the latest days are missing. Come back in a minute.",
        "历史记录仍在统计中，最近几天的数据尚未计入。请稍后再来。",
      )
    : say("Whether it needs correcting less as time goes on.", "随着时间推移，它是否越来越不需要纠正。");
  const first = days.find(([, day]) => day.turns > 0)?.[0];
  if (!first) {
    const advice = say(
      "Chat for a while. From the first turn, this page charts how often you correct it.",
      "先聊一会儿。从第一轮对话起，这里就会画出你纠正它的频率。",
    );
    const toChat = h("a", { class: "button", href: hrefOf(api.agent, "chat") }, say("Go to chat", "去对话"));
    return h(
      "div",
      "page",
      heading(title, purpose),
      empty("progress", say("Nothing to measure yet", "还没有可衡量的数据"), advice, toChat),
      selfKnowledge,
    );
  }
  const charts = h("div", "stack");
  /** @type {[number, string][]} */
  const spans = [
    [7, say("Week", "一周")],
    [30, say("Month", "一个月")],
    [91, say("Quarter", "三个月")],
    [364, say("Year", "一年")],
  ];
  const age = daysBetween(first, home.today);
  const chooser = segmented(spans, age < 7 ? 7 : age < 91 ? 30 : 91, (span) =>
    fill(charts, overTime(days, home.today, span)),
  );
  return h("div", "page", heading(title, purpose, chooser), charts, selfKnowledge);
}
