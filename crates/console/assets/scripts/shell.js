// What surrounds every page: the agent, the way to other pages, and this browser's preferences.

/** @import { Home } from "./shapes.js" */
import { request } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { button, iconButton, toasts } from "./parts.js";
import { hrefOf } from "./place.js";
import { applyPreferences, nameOf, say } from "./words.js";

/** @satisfies {Record<string, [string, string]>} */
export const PAGES = {
  chat: ["Chat", "对话"],
  inbox: ["Inbox", "收件箱"],
  rules: ["Rules", "规则"],
  progress: ["Progress", "进展"],
  memory: ["Memory", "记忆"],
  drive: ["Drive", "驱动"],
  agents: ["Agents", "智能体"],
  journal: ["Journal", "日志"],
};
/** @typedef {keyof typeof PAGES} PageName */

export const PAGE_NAMES = /** @type {PageName[]} */ (Object.keys(PAGES));
const TABS_ON_A_PHONE = 4;

export const main = h("main", { tabindex: -1 });
const skip = button("", () => main.focus(), "skip");
const sidebar = h("aside", "sidebar");
const tabs = h("nav", "tabs");
document.body.append(skip, sidebar, main, tabs, toasts);

/** @param {boolean} open */
function showMenu(open) {
  sidebar.classList.toggle("open", open);
  tabs.querySelector("button")?.setAttribute("aria-expanded", String(open));
}

/** @param {number} waiting */
export function showWaiting(waiting) {
  for (const count of document.querySelectorAll(".waiting")) fill(count, waiting > 0 && String(waiting));
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem("theme") ?? system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", next);
}

/**
 * @param {Home} home
 * @param {() => Promise<void>} refresh
 */
function preferences(home, refresh) {
  const switchLanguage = () => {
    localStorage.setItem("language", say("zh", "en"));
    return refresh();
  };
  return h(
    "div",
    "preferences",
    button(say("中文", "English"), switchLanguage, "quiet"),
    iconButton("theme", say("Light or dark", "浅色或深色"), () => {
      switchTheme();
      applyPreferences(home.language);
    }),
    iconButton("leave", say("Sign out", "退出登录"), async () => {
      await request("DELETE", "sign-in");
      location.reload();
    }),
  );
}

/**
 * @param {Home} home
 * @param {string} agent
 * @param {PageName} page
 * @param {() => Promise<void>} refresh
 */
export function drawShell(home, agent, page, refresh) {
  /** @param {PageName} name */
  const link = (name) =>
    h(
      "a",
      { href: hrefOf(agent, name), "aria-current": name === page && "page" },
      icon(name),
      h("span", "", nameOf(PAGES, name)),
      name === "inbox" && h("span", "waiting"),
    );
  const options = home.agents.map((name) => h("option", { value: name, selected: name === agent }, name));
  const chooser = h("select", { "aria-label": say("Agent", "智能体") }, options);
  chooser.addEventListener("change", () => location.assign(hrefOf(chooser.value, page)));
  fill(skip, say("Skip to the page", "跳到正文"));
  fill(
    sidebar,
    h("div", "brand", h("img", { src: "/console/icon.svg", alt: "", width: 26, height: 26 }), "Ingrain"),
    chooser,
    h("nav", { "aria-label": say("Pages", "页面") }, PAGE_NAMES.map(link)),
    preferences(home, refresh),
  );
  const more = button([icon("more"), say("More", "更多")], () => showMenu(!sidebar.matches(".open")));
  fill(tabs, PAGE_NAMES.slice(0, TABS_ON_A_PHONE).map(link), more);
  showMenu(false);
  showWaiting(home.waiting);
  document.title = `${nameOf(PAGES, page)} · ${agent} · Ingrain`;
}

for (const element of [sidebar, tabs]) {
  element.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")) showMenu(false);
  });
}
