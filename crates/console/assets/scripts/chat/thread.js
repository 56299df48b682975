// One conversation: its turns as recorded, and the one that is running.

/** @import { Ending, Reads, Rendered } from "../shapes.js" */
/** @import { View } from "../place.js" */
import { approvalCard } from "../approval.js";
import { fill, h, messageOf } from "../dom.js";
import { button, callout, empty } from "../parts.js";
import { hrefOf } from "../place.js";
import { showWaiting } from "../shell.js";
import { say } from "../words.js";
import { composerView } from "./composer.js";
import { draftView } from "./draft.js";
import { askBubble, exchangeView, noticeRows } from "./turn.js";

const POLL_MILLISECONDS = 1500;

export class Thread {
  #view;
  #conversation;
  #onRecorded;
  #composer;
  #turns = h("div", "turns");
  /** Commands' answers, notices and the running turn: what the record does not hold. */
  #passing = h("div", { class: "turns", "aria-live": "polite" });
  #scroller = h("div", "scroller", h("div", "column", this.#turns, this.#passing));
  /** Oldest first. @type {Rendered[]} */
  #items = [];
  /** @type {number | null} */
  #older = null;
  #isRunning = false;

  /**
   * @param {View} view
   * @param {(conversation: string) => Promise<void>} onRecorded
   */
  constructor(view, onRecorded) {
    this.#view = view;
    this.#conversation = view.item;
    this.#onRecorded = onRecorded;
    this.#composer = composerView(view.api.agent, view.home.commands, {
      send: (text) => this.#send(text),
      stop: () => view.api.post("stop", { id: this.#conversation }),
    });
    const elsewhere = say(
      "This conversation took place in another channel.",
      "此对话来自其他渠道，只能查看。",
    );
    const foot = this.#isOurs() ? this.#composer.element : h("p", "muted small centered", elsewhere);
    this.parts = [this.#scroller, h("div", "column foot", foot)];
  }

  #isOurs() {
    return !this.#conversation || this.#conversation.startsWith("console");
  }

  /** @param {number | null} [before] */
  #read(before) {
    return this.#view.api.get("transcript", { id: this.#conversation, before });
  }

  async load() {
    this.#show(await this.#read());
  }

  /** @param {Reads["transcript"]} page */
  #show({ items, older, waiting, busy }) {
    [this.#items, this.#older] = [items.toReversed(), older];
    const cards = waiting.map((approval) =>
      approvalCard(approval, (decision) => this.#run("decide", { id: approval.id, decision }, "")),
    );
    const isElsewhere = busy && !this.#isRunning;
    const nothingYet = !items.length && !this.#passing.hasChildNodes() && !busy;
    fill(
      this.#turns,
      nothingYet && this.#welcome(),
      this.#exchanges(),
      cards,
      isElsewhere && draftView("").element,
    );
    this.#composer.setBusy(busy);
    if (isElsewhere) setTimeout(() => this.#turns.isConnected && this.load(), POLL_MILLISECONDS);
  }

  #welcome() {
    const advice = say(
      "Ask anything. When a reply is not how you want it, say so once: it becomes a rule that you can read, test and undo.",
      "随便问点什么。回答不合心意时说一次就好：它会变成一条规则，可查看、可检验、可撤销。",
    );
    return empty("spark", say("Correct it once", "纠正一次就够"), advice);
  }

  #exchanges() {
    /** @param {Rendered} item */
    const draw = (item) => exchangeView(this.#view, item, (words) => this.#correct(item, words));
    const pager = () => {
      const more = button(say("Show earlier", "显示更早的"), async () => {
        const page = await this.#read(this.#older);
        this.#older = page.older;
        more.replaceWith(...pager(), ...page.items.toReversed().map(draw));
      });
      return /** @type {HTMLElement[]} */ (this.#older === null ? [] : [more]);
    };
    return [...pager(), ...this.#items.map(draw)];
  }

  /**
   * The latest reply is answered again under the new rule. An earlier one only teaches.
   * @param {Rendered} item
   * @param {string} words
   */
  async #correct(item, words) {
    if (item === this.#items.at(-1) && this.#isOurs() && !this.#isRunning)
      return this.#send(`/correct ${words}`);
    const notices = await this.#view.api.post("feedback", { turn: item.exchange.turn, text: words });
    const article = () => this.#turns.querySelector(`[data-turn="${CSS.escape(item.exchange.turn)}"]`);
    await this.load();
    if (article()) article()?.append(...noticeRows(notices));
    else this.#passing.append(...notices.map(({ text }) => callout("info", text)));
  }

  /** @param {string} text */
  #send(text) {
    return this.#run("send", { conversation: this.#conversation || null, text }, text);
  }

  /**
   * @param {"send" | "decide"} route
   * @param {object} body
   * @param {string} ask
   */
  async #run(route, body, ask) {
    const draft = draftView(ask.replace(/^\/correct /, ""));
    this.#isRunning = true;
    this.#composer.setBusy(true);
    this.#turns.querySelector(".empty")?.remove();
    for (const panel of this.#turns.querySelectorAll(".panel")) fill(panel);
    fill(this.#passing, draft.element);
    this.#scroller.scrollTop = 0;
    /** @type {Ending | Error} */
    const ending = await this.#view.api
      .turn(route, body, (event) =>
        event.type === "started" ? this.#begin(route, event.conversation) : draft.show(event),
      )
      .catch((error) => new Error(messageOf(error)));
    const page = await this.#read().catch(() => null);
    this.#isRunning = false;
    this.#composer.setBusy(false);
    if (ending instanceof Error) {
      this.#composer.restore(ask);
      const isRecorded = page?.items[0]?.exchange.record.cause === ending.message;
      fill(this.#passing, !isRecorded && callout("bad", ending.message));
    } else {
      const isRecorded = page?.items.some(({ exchange }) => exchange.turn === ending.turn);
      const said =
        !isRecorded && h("article", "exchange", ask && askBubble(ask), h("pre", "said", ending.text));
      fill(this.#passing, said, noticeRows(ending.notices));
    }
    if (!page) return;
    this.#show(page);
    await this.#onRecorded(this.#conversation);
    showWaiting((await this.#view.api.get("home")).waiting);
  }

  /**
   * @param {string} route
   * @param {string} conversation
   */
  #begin(route, conversation) {
    if (route !== "send" || this.#conversation) return;
    this.#conversation = conversation;
    if (this.#turns.isConnected)
      history.pushState(null, "", hrefOf(this.#view.api.agent, "chat", conversation));
  }
}
