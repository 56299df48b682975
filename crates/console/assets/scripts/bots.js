/** @import { Bot } from "./shapes.js" */
/** @import { Standings } from "./parts.js" */
/** @import { View } from "./place.js" */
import { ask } from "./dialog.js";
import { field, h } from "./dom.js";
import { icon } from "./icons.js";
import { button, meta, section, standing, toast } from "./parts.js";
import { counted, say } from "./words.js";

/** @type {Standings} */
const STATES = {
  running: ["Running", "运行中", "good"],
  failing: ["Failing", "出错", "bad"],
  stopped: ["Stopped", "已停止", "warn"],
  disabled: ["Disabled", "已停用", ""],
};

/** @param {View} view */
function pair({ api, refresh }) {
  const code = h("input", { required: true, autocomplete: "off" });
  const label = say(
    "The code that the bot sent you. Whoever received it becomes an owner.",
    "机器人发给你的配对码。收到此码的人将成为所有者。",
  );
  const title = say("Pair", "配对");
  const admit = async () => {
    const { name, id } = (await api.post("bots/pair", { code: code.value })).person;
    toast(icon("check"), say(`${name} (${id}) is now an owner.`, `${name}（${id}）已成为所有者。`));
    await refresh();
  };
  ask({ title, verb: title }, admit, field(label, code));
}

/**
 * @param {View} view
 * @param {Bot} bot
 */
function botRow(view, { channel, name, agent, handle, state, problem, owners, waiting, unsent }) {
  const about = meta(
    `${channel}.${name}`,
    agent,
    counted(owners.length, "owner", "位所有者"),
    unsent > 0 && say(`${unsent} unsent`, `${unsent} 条待发送`),
    waiting.length > 0 && say(`${waiting.length} waiting to be paired`, `${waiting.length} 人等待配对`),
  );
  return h(
    "div",
    "item",
    h("div", "grow", h("b", "", handle ?? name), about, problem && h("p", "problem", problem)),
    waiting.length > 0 && button(say("Pair", "配对"), () => pair(view)),
    standing(STATES, state),
  );
}

/** @param {View} view */
export async function botsSection(view) {
  const rows = (await view.api.get("bots")).map((bot) => botRow(view, bot));
  const advice = say(
    "None yet. To reach an agent from your phone, add a [telegram.NAME] table to config.toml.",
    "还没有机器人。想在手机上联系智能体，请在 config.toml 中添加 [telegram.名称] 表。",
  );
  return section(say("Bots", "机器人"), rows.length ? h("div", "list", rows) : h("p", "muted", advice));
}
