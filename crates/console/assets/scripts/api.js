/** @import { Ending, Reads, TurnEvent, Writes } from "./shapes.js" */
import { say } from "./words.js";

/** @typedef {Record<string, string | number | null | undefined>} Query */

export class Refused extends Error {
  status = 0;
}

function unreachable() {
  return new Error(
    say(
      "The server does not answer. Is `ingrain serve` running?",
      "服务器没有响应。`ingrain serve` 在运行吗？",
    ),
  );
}

/**
 * @param {string} method
 * @param {string} path Below /console/.
 * @param {unknown} [body]
 */
export async function request(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`/console/${path}`, { method, headers, body: JSON.stringify(body) }).catch(
    () => {
      throw unreachable();
    },
  );
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  const message = refusal?.error?.message ?? `${response.status} ${response.statusText}`;
  throw Object.assign(new Refused(message), { status: response.status });
}

/** The routes, aimed at one agent. */
export class Api {
  /** @param {string} agent */
  constructor(agent) {
    this.agent = agent;
  }

  /**
   * @param {string} route
   * @param {Query} query
   */
  #path(route, query = {}) {
    const search = new URLSearchParams({ agent: this.agent });
    for (const [name, value] of Object.entries(query)) {
      if (value !== null && value !== undefined) search.set(name, String(value));
    }
    return `api/${route}?${search}`;
  }

  /**
   * @template {keyof Reads} R
   * @param {R} route
   * @param {Query} [query]
   * @returns {Promise<Reads[R]>}
   */
  async get(route, query) {
    return (await request("GET", this.#path(route, query))).json();
  }

  /**
   * @template {keyof Writes} W
   * @param {W} route
   * @param {object} [body]
   * @returns {Promise<Writes[W]>}
   */
  async post(route, body = {}) {
    return (await request("POST", this.#path(route), body)).json();
  }

  /**
   * Runs a turn, and hands on each of its events but the last.
   * @param {"send" | "decide"} route
   * @param {object} body
   * @param {(event: TurnEvent) => void} [watch]
   * @returns {Promise<Ending>}
   */
  async turn(route, body, watch) {
    const response = await request("POST", this.#path(route), body);
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (;;) {
      const chunk = await reader?.read().catch(() => null);
      if (!chunk || chunk.done) throw unreachable();
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        /** @type {TurnEvent} */
        const event = JSON.parse(line);
        if (event.type === "done") return event;
        if (event.type === "error") throw new Error(event.text);
        watch?.(event);
      }
    }
  }
}
