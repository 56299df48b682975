/** @import { Children } from "./dom.js" */
/** @import { View } from "./place.js" */
import { Api, Refused } from "./api.js";
import { fill, h, messageOf } from "./dom.js";
import { button, empty } from "./parts.js";
import { currentPlace } from "./place.js";
import { drawShell, main, PAGE_NAMES, showWaiting } from "./shell.js";
import { applyPreferences, say } from "./words.js";

const DEFAULT_AGENT = "main";
const POLL_MILLISECONDS = 10_000;
const server = new Api(DEFAULT_AGENT);
let latestDrawing = 0;

/** Once the session has ended, this address serves the sign-in. */
function readHome() {
  return server.get("home").catch((error) => {
    if (error instanceof Refused && error.status === 401) location.reload();
    throw error;
  });
}

/** @param {unknown} error */
function failure(error) {
  const again = button(say("Try again", "重试"), () => draw(false));
  return h(
    "div",
    "page",
    empty("warning", say("This page cannot be shown", "无法显示此页"), messageOf(error), again),
  );
}

/** @param {boolean} isArrival Whether the owner has come from elsewhere, so that the page starts at its top. */
async function draw(isArrival) {
  const drawing = ++latestDrawing;
  const place = currentPlace();
  const page = PAGE_NAMES.find((name) => name === place.page) ?? "chat";
  const refresh = () => draw(false);
  /** @type {Children} */
  let content;
  main.ariaBusy = "true";
  try {
    /** @type {Promise<{ default: (view: View) => Promise<Children> }>} */
    const module = import(`./pages/${page}.js`);
    const [home, { default: drawPage }] = await Promise.all([readHome(), module]);
    if (drawing !== latestDrawing) return;
    const agent =
      place.agent || (home.agents.find((name) => name === localStorage.getItem("agent")) ?? DEFAULT_AGENT);
    localStorage.setItem("agent", agent);
    applyPreferences(home.language);
    drawShell(home, agent, page, refresh);
    content = await drawPage({ api: new Api(agent), home, item: place.item, refresh });
  } catch (error) {
    content = failure(error);
  }
  if (drawing !== latestDrawing) return;
  const top = isArrival ? 0 : main.scrollTop;
  fill(main, content).scrollTop = top;
  main.ariaBusy = null;
  // A phone's keyboard would cover the page.
  const typing = matchMedia("(pointer: fine)").matches && main.querySelector(".composer textarea");
  const start = typing || main.querySelector("h1");
  if (start instanceof HTMLElement) start.focus({ preventScroll: true });
}

async function poll() {
  const home = !document.hidden && (await server.get("home").catch(() => null));
  if (home) showWaiting(home.waiting);
}

if (location.search) history.replaceState(null, "", location.pathname + location.hash);
applyPreferences();
addEventListener("hashchange", () => draw(true));
setInterval(poll, POLL_MILLISECONDS);
draw(true);
