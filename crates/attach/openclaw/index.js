// Passes OpenClaw's turns to `ingrain hook`, which knows the agent, the cached rules and the queue.
import { execFile } from "node:child_process";

/**
 * @typedef {object} Run
 * @property {string} [runId]
 * @property {string} [sessionKey]
 * @property {string} [workspaceDir]
 * @property {string} [modelId]
 * @property {string} [trigger]
 * @property {string} [channel]
 * @property {string} [messageProvider]
 * @property {string} [senderId]
 * @property {{kind: string}} [inputProvenance]
 *
 * @typedef {{role?: string, content?: string | {type: string, text?: string}[]}} Message
 *
 * @typedef {object} Events
 * @property {{content: string, senderId?: string}} message_received
 * @property {{prompt: string, currentUserMessage?: string}} before_prompt_build
 * @property {{toolName: string, params: object}} before_tool_call
 * @property {{toolName: string, params: object, result?: unknown, error?: string}} after_tool_call
 * @property {{lastAssistantMessage?: string, stopHookActive: boolean}} before_agent_finalize
 * @property {{messages: Message[], success: boolean}} agent_end
 * @property {{content: string}} message_sending
 *
 * @typedef {object} Api
 * @property {{command: [string, ...string[]]}} pluginConfig
 * @property {{warn(message: string): void}} logger
 * @property {<K extends keyof Events>(
 *   name: K, handler: (event: Events[K], run: Run) => unknown, options?: {timeoutMs: number}) => void} on
 *
 * @typedef {object} Answer
 * @property {{additionalContext?: string, permissionDecisionReason?: string}} [hookSpecificOutput]
 * @property {string} [reason]
 * @property {string} [content]
 * @property {string} [systemMessage]
 *
 * @typedef {object} Turn
 * @property {Run} run
 * @property {string} prompt
 * @property {string | undefined} sender
 * @property {string} context
 * @property {string} receipts Not yet shown.
 * @property {string} [reply] The final answer, until it is sent.
 * @property {"answering" | "repairing" | "recorded"} stage
 */

// OpenClaw blocks a call whose hook times out, so it must wait longer than we do.
const OUR_TIMEOUT_MS = 20_000;
const PATIENT = { timeoutMs: 25_000 };
const SESSIONS_KEPT = 500;
const MESSAGES_KEPT = 8;
// Only the gateway's operator can write through these.
const OPERATORS_CHANNELS = ["", "webchat"];

/** @typedef {{turns: Map<string, Turn>, received: Map<string, Events["message_received"][]>}} Sessions */

// OpenClaw loads one copy of this module for its chats and another for its runs.
const shared = /** @type {typeof globalThis & {ingrainSessions?: Sessions}} */ (globalThis);
shared.ingrainSessions ??= { turns: new Map(), received: new Map() };
const { turns, received } = shared.ingrainSessions;

/**
 * @template T
 * @param {Map<string, T>} sessions
 * @param {Run} run
 * @param {T} value
 */
function keep(sessions, run, value) {
  sessions.delete(keyOf(run));
  sessions.set(keyOf(run), value);
  for (const oldest of [...sessions.keys()].slice(0, -SESSIONS_KEPT)) sessions.delete(oldest);
}

/** @param {Run} run */
function keyOf(run) {
  return run.sessionKey ?? "";
}

/** @param {Run} run */
function chatOf(run) {
  const channel = run.channel ?? run.messageProvider ?? "";
  return OPERATORS_CHANNELS.includes(channel) ? undefined : channel;
}

/**
 * The sender's own words. A chat's prompt also quotes other people, so alone it is a guest's.
 * @param {Events["before_prompt_build"]} event
 * @param {Run} run
 * @returns {{prompt: string, sender: string | undefined}}
 */
function speech(event, run) {
  const prompt = event.currentUserMessage ?? event.prompt;
  const origin = run.inputProvenance?.kind ?? "external_user";
  if (origin === "inter_session" || keyOf(run).includes(":subagent:")) return { prompt, sender: "subagent" };
  if (origin !== "external_user" || run.trigger !== "user") return { prompt, sender: "schedule" };
  if (!chatOf(run)) return { prompt, sender: undefined };
  const theirs = (received.get(keyOf(run)) ?? []).filter((message) => message.senderId === run.senderId);
  const own =
    event.currentUserMessage ?? theirs.filter(({ content }) => prompt.includes(content)).pop()?.content;
  return own && run.senderId
    ? { prompt: own, sender: `${chatOf(run)}:${run.senderId}` }
    : { prompt, sender: "guest" };
}

/** @param {Message[]} messages */
function lastReply(messages) {
  const last = messages[messages.length - 1];
  const content = last?.role === "assistant" ? (last.content ?? "") : "";
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
}

/**
 * Never fails: without an answer, OpenClaw goes on as it would without us.
 * @param {Api} api
 * @param {string} name
 * @param {Run} run
 * @param {object} fields
 * @returns {Promise<Answer>}
 */
async function hook(api, name, run, fields) {
  const [program, ...words] = api.pluginConfig.command;
  const { workspaceDir, modelId } = turns.get(keyOf(run))?.run ?? run;
  const overheard = /:(group|channel):/.test(keyOf(run));
  const scene = { session_id: keyOf(run), cwd: workspaceDir, model: modelId, overheard };
  const payload = { hook_event_name: name, ...scene, ...fields };
  try {
    /** @type {string} */
    const output = await new Promise((resolve, reject) => {
      const child = execFile(program, words, { timeout: OUR_TIMEOUT_MS }, (error, printed) =>
        error ? reject(error) : resolve(printed),
      );
      child.stdin?.on("error", reject).end(JSON.stringify(payload));
    });
    return JSON.parse(output || "{}");
  } catch (error) {
    api.logger.warn(`ingrain: ${error}`);
    return {};
  }
}

/** @param {Api} api */
function register(api) {
  api.on("message_received", ({ content, senderId }, run) => {
    const earlier = received.get(keyOf(run)) ?? [];
    keep(received, run, [...earlier, { content, senderId: senderId ?? run.senderId }].slice(-MESSAGES_KEPT));
  });

  api.on(
    "before_prompt_build",
    async (event, run) => {
      let turn = turns.get(keyOf(run));
      // A retry or a repair builds the prompt of the same run again.
      if (!turn || !run.runId || turn.run.runId !== run.runId) {
        const said = speech(event, run);
        turn = { run, ...said, context: "", receipts: "", stage: "answering" };
        keep(turns, run, turn);
        const answer = await hook(api, "UserPromptSubmit", run, said);
        turn.context = answer.hookSpecificOutput?.additionalContext ?? "";
        turn.receipts = answer.systemMessage ?? "";
      }
      // Outside a chat no hook can change the reply, so the model passes the receipt on.
      const receipt =
        turn.receipts && !chatOf(run) ? `\nEnd your reply with this, word for word:\n${turn.receipts}` : "";
      return turn.context || receipt ? { prependContext: turn.context + receipt } : undefined;
    },
    PATIENT,
  );

  api.on(
    "before_tool_call",
    async ({ toolName, params }, run) => {
      const answer = await hook(api, "PreToolUse", run, { tool_name: toolName, tool_input: params });
      const blockReason = answer.hookSpecificOutput?.permissionDecisionReason;
      return blockReason ? { block: true, blockReason } : undefined;
    },
    PATIENT,
  );

  api.on("after_tool_call", async ({ toolName, params, result, error }, run) => {
    // A call that we refused is on record already.
    if (error?.startsWith("Not run: ")) return;
    const fields = { tool_name: toolName, tool_input: params, tool_response: result, error };
    await hook(api, error ? "PostToolUseFailure" : "PostToolUse", run, fields);
  });

  api.on(
    "before_agent_finalize",
    async ({ lastAssistantMessage, stopHookActive }, run) => {
      const turn = turns.get(keyOf(run));
      if (!turn) return undefined;
      turn.reply = lastAssistantMessage;
      const { reason } = await stop(turn, stopHookActive);
      return reason ? { action: "revise", reason } : undefined;
    },
    PATIENT,
  );

  api.on("agent_end", async ({ messages, success }, run) => {
    const turn = turns.get(keyOf(run));
    // A failed attempt may be followed by another; if not, the next prompt records it as interrupted.
    if (!turn || !success || turn.stage === "recorded") return;
    const reply = lastReply(messages);
    if (turn.stage === "repairing" && reply === turn.reply) return;
    turn.reply = reply;
    await stop(turn, true);
  });

  api.on(
    "message_sending",
    async ({ content }, run) => {
      const turn = turns.get(keyOf(run));
      // Progress lines and the later parts of a long reply pass as they are.
      if (!turn?.reply || !content.trim() || !turn.reply.includes(content.trim())) return undefined;
      const { prompt, sender, receipts, reply } = turn;
      turn.reply = undefined;
      const isWhole = content.trim() === reply.trim();
      const fields = { prompt, sender, last_assistant_message: content };
      const reviewed = isWhole ? await hook(api, "MessageSending", run, fields) : {};
      return { content: [reviewed.content ?? content, receipts].filter(Boolean).join("\n\n") };
    },
    PATIENT,
  );

  /**
   * @param {Turn} turn
   * @param {boolean} isFinal
   */
  async function stop(turn, isFinal) {
    // A receipt may quote what its rule forbids.
    const reply = turn.receipts ? turn.reply?.replace(turn.receipts, "") : turn.reply;
    const answer = await hook(api, "Stop", turn.run, {
      last_assistant_message: reply,
      stop_hook_active: isFinal,
    });
    turn.stage = answer.reason ? "repairing" : "recorded";
    return answer;
  }
}

export default { id: "ingrain", name: "Ingrain", register };
