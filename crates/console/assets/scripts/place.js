// Where the owner is: #/AGENT/PAGE/ITEM.

/** @import { Home } from "./shapes.js" */
/** @import { Api } from "./api.js" */

/**
 * What each page is given.
 * @typedef {object} View
 * @property {Api} api
 * @property {Home} home
 * @property {string} item The conversation, rule or proposal that is open, or "".
 * @property {() => Promise<void>} refresh Draws the page again, in place.
 */

export function currentPlace() {
  try {
    const [agent = "", page = "", item = ""] = location.hash.slice(2).split("/").map(decodeURIComponent);
    return { agent, page, item };
  } catch {
    return { agent: "", page: "", item: "" };
  }
}

/**
 * @param {string} agent
 * @param {string} page
 * @param {string} [item]
 */
export function hrefOf(agent, page, item) {
  return `#/${[agent, page, item ?? ""].filter(Boolean).map(encodeURIComponent).join("/")}`;
}
