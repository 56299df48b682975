/** @import { Need, Reads } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { sparkline } from "../charts.js";
import { h, messageOf } from "../dom.js";
import { editFile } from "../files.js";
import { gateSection, NEEDS } from "../gate.js";
import { icon } from "../icons.js";
import { intentionsSection } from "../intentions.js";
import { badge, button, callout, heading, iconButton, meta, meter, section, toast, when } from "../parts.js";
import { nameOf, number, say } from "../words.js";

const [FLOOR, DEPRIVED, LOW, CEILING] = [0.5, 1, 1.75, 3];

/**
 * @param {View} view
 * @param {[string, Need]} need
 * @param {Reads["drive"]["history"]} history
 */
function needRow({ api, refresh }, [need, { satisfaction, tension, probability, starving, about }], history) {
  const name = nameOf(NEEDS, need);
  const tone = satisfaction <= DEPRIVED ? "bad" : satisfaction < LOW ? "warn" : "good";
  const points = history.flatMap(({ at, needs }) =>
    needs[need] === undefined ? [] : [{ x: Date.parse(at), y: (needs[need] - FLOOR) / (CEILING - FLOOR) }],
  );
  const satisfy = () => api.post("drive/satisfy", { need }).then(refresh);
  const figures = say(
    `tension ${number(tension)} · acts ${probability}%`,
    `张力 ${number(tension)} · 行动概率 ${probability}%`,
  );
  return h(
    "div",
    `item need ${tone}`,
    h("div", "grow", h("b", "", name), " ", starving && badge(say("Starving", "长期未满足")), meta(about)),
    sparkline(say(`${name} over the last week`, `${name}：最近一周`), points),
    h(
      "div",
      "record",
      h("b", "", `${number(satisfaction)} / ${CEILING}`),
      meter(satisfaction / CEILING, tone),
      figures,
    ),
    iconButton("check", say(`Mark ${name} satisfied`, `将“${name}”标为已满足`), satisfy),
  );
}

/**
 * @param {View} view
 * @param {Reads["drive"]} drive
 */
function needsAndGate(view, { status, gate, history }) {
  const needs = Object.entries(status.needs).sort(
    ([, a], [, b]) => b.tension - a.tension || b.importance - a.importance,
  );
  const off = say(
    `The drive is off, so it starts nothing by itself. To turn it on, set \`drive = "heartbeat"\` under \`[agents.${view.api.agent}]\` in config.toml.`,
    `驱动已关闭，它不会主动做任何事。如需开启，请在 config.toml 的 \`[agents.${view.api.agent}]\` 下设置 \`drive = "heartbeat"\`。`,
  );
  const standing = meta(
    say(`Tier: ${status.tier}`, `级别：${status.tier}`),
    status.last_cycle && [say("last cycle ", "上次循环："), when(status.last_cycle)],
    status.resting_until && [say("resting; resumes ", "休息中，恢复时间："), when(status.resting_until)],
  );
  return [
    gateSection(view, gate),
    section(
      say("Needs", "需求"),
      status.tier === "off" ? callout("info", off) : standing,
      h(
        "div",
        "list",
        needs.map((need) => needRow(view, need, history)),
      ),
    ),
  ];
}

/** @param {View} view */
export default async function drive(view) {
  const { api, refresh } = view;
  // The owner's tasks run whatever is wrong with needs.toml.
  const needs = api.get("drive").then(
    (found) => needsAndGate(view, found),
    (error) => callout("bad", messageOf(error)),
  );
  const cycle = async () => {
    const { gate, actions } = await api.post("drive/cycle");
    if (gate === "blocked")
      toast(icon("warning"), say("Settle what is at the gate first.", "请先处理关卡中的行动。"));
    else if (!actions.length) toast(icon("check"), say("Nothing needs doing.", "目前没有要做的事。"));
    await refresh();
  };
  return h(
    "div",
    "page",
    heading(
      say("Drive", "驱动"),
      say(
        "What it will do next, and why. Only evidence satisfies a need.",
        "它接下来要做什么，以及为什么。只有证据才能满足需求。",
      ),
      button([icon("edit"), "needs.toml"], () => editFile(view, "needs.toml")),
      button([icon("spark"), say("Run a cycle", "运行一次循环")], cycle),
    ),
    await intentionsSection(view),
    await needs,
  );
}
