import { request } from "./api.js";
import { field, form, h } from "./dom.js";
import { applyPreferences, say } from "./words.js";

applyPreferences();

const isLink = location.pathname.endsWith("/sign-in");
const token = h("input", {
  type: "password",
  autocomplete: "current-password",
  required: true,
  autofocus: true,
});
/** @type {string | null} */
let code = null;

function enter() {
  if (isLink) location.replace("/console/");
  else location.reload();
}

async function signIn() {
  const credential = code ? { code } : { token: token.value };
  code = null;
  await request("POST", "sign-in", credential);
  enter();
}

const entrance = form(
  "stack",
  signIn,
  field(say("Owner’s token", "所有者令牌"), token),
  h("button", "primary", say("Sign in", "登录")),
);

async function tryWithoutTyping() {
  code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) history.replaceState(null, "", location.pathname);
  // A link from another site arrives without the cookie, though there is one.
  const isSignedIn = await request("GET", "api/home").catch(() => false);
  if (isSignedIn && !code) location.replace(`/console/?${Date.now()}${location.hash}`);
  else if (isSignedIn) enter();
  else if (code) entrance.dispatchEvent(new SubmitEvent("submit", { cancelable: true }));
}

document.body.append(
  h(
    "main",
    "entrance",
    h("img", { src: "/console/icon.svg", alt: "", width: 48, height: 48 }),
    h("h1", "", "Ingrain"),
    h("p", "muted", say("Correct it once.", "纠正一次就够。")),
    h("div", "card", entrance),
    h(
      "p",
      "muted small",
      h("code", "", "ingrain token"),
      say(" prints the token, and ", " 显示令牌，"),
      h("code", "", "ingrain console"),
      say(" a link that signs you in.", " 给出直接登录的链接。"),
    ),
  ),
);
addEventListener("hashchange", tryWithoutTyping);
await tryWithoutTyping();
