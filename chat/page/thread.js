// The connection to one conversation. A request with nothing new in it picks the stream up,
// and a message is recorded once however often it is sent, so both are simply tried again.

import { backOff, eventsOf, explain, isPassing, newID, post } from "./api.js";
import { Transcript } from "./transcript.js";

/** @import {Question} from "./question.js" */
/** @import {Content} from "./transcript.js" */
/** @typedef {{id: string, toolCallId?: string, message?: string, metadata?: {step: string, input: unknown}}} Interrupt */

/**
 * An Ending says how a conversation stood when its last stream ended.
 * @typedef {object} Ending
 * @property {Interrupt[]} interrupts the calls that the user may decide
 * @property {{toolCallId: string, for: string, question?: Question}[]} waiting those that wait for an answer, or for someone else
 * @property {string} [state]
 * @property {number} [position] how many records were shown
 * @property {boolean} [isCancelled]
 * @property {string} [problem]
 * @property {string} [code] of the problem, if it is the run's
 */

export class Thread {
  transcript = new Transcript();

  /** @type {Ending} */
  ending = { interrupts: [], waiting: [] };

  /** The messages that the stream has yet to show. @type {{id: string, content: Content, isRecorded: boolean}[]} */
  outbox = [];

  /** A stream is open, or is being opened again. */
  isFollowing = false;

  /** The stream has shown that the run is at work. It may only be loading the history. */
  isWorking = false;

  /** Why a request is being tried again, or "". */
  trouble = "";

  /** There is news that the open stream may end without. */
  #isStale = false;

  /** @type {Promise<unknown>} */
  #lastSend = Promise.resolve();

  #signal;
  #onChange;

  /** @param {string} id @param {AbortSignal} signal ends the stream, and not the run @param {() => void} onChange */
  constructor(id, signal, onChange) {
    this.id = id;
    this.#signal = signal;
    this.#onChange = onChange;
  }

  /** Resolves once the message is recorded, after those before it. It rejects if the message is refused. @param {Content} content */
  async send(content) {
    const message = { id: newID(), content, isRecorded: false };
    this.outbox.push(message);
    this.#onChange();
    const delivery = this.#lastSend.then(() => this.#persist(() => this.#post([{ id: message.id, role: "user", content }])));
    this.#lastSend = delivery.catch(() => {});
    try {
      const response = await delivery;
      message.isRecorded = true;
      this.follow(response);
    } catch (error) {
      this.outbox = this.outbox.filter((other) => other !== message);
      throw error;
    } finally {
      this.#onChange();
    }
  }

  isSending = () => this.outbox.some((message) => !message.isRecorded);

  /** Resolves once no message is on its way. */
  sent = () => this.#lastSend;

  /** Shows the conversation until it is at rest. @param {Response} [response] a stream that is open already */
  async follow(response) {
    this.#isStale = true;
    if (this.isFollowing || this.#signal.aborted) {
      response?.body?.cancel().catch(() => {}); // it fails if the connection has
      return;
    }
    this.isFollowing = true;
    this.isWorking = response !== undefined;
    try {
      while (this.#isStale) {
        await this.#persist(async () => {
          const opened = response;
          response = undefined;
          await this.#read(opened);
        }, this.#signal);
      }
    } catch (error) {
      this.ending = { interrupts: [], waiting: [], problem: explain(error) };
    }
    this.isFollowing = this.isWorking = false;
    this.#onChange();
  }

  /** @param {object[]} messages @param {AbortSignal} [signal] */
  #post(messages, signal) {
    return post("ag-ui", JSON.stringify({ threadId: this.id, runId: newID(), messages }), signal);
  }

  /** Tries until the server answers. @template T @param {() => Promise<T>} attempt @param {AbortSignal} [signal] */
  async #persist(attempt, signal) {
    for (let failures = 0; ; failures++) {
      try {
        const value = await attempt();
        this.trouble = "";
        return value;
      } catch (error) {
        if (this.trouble === "") failures = 0; // it had got through
        this.trouble = isPassing(error) ? explain(error) : "";
        if (!this.trouble || signal?.aborted) throw error;
      }
      this.#onChange();
      await backOff(failures);
    }
  }

  /** Reads one stream to its end. @param {Response} [opened] */
  async #read(opened) {
    this.#isStale = false;
    const recorded = this.outbox.filter((message) => message.isRecorded); // so the first snapshot has the last word on them
    for await (const event of eventsOf(opened ?? (await this.#post([], this.#signal)))) {
      this.#signal.throwIfAborted();
      this.trouble = "";
      this.transcript.take(event);
      switch (event.type) {
        case "RUN_STARTED":
          continue;
        case "MESSAGES_SNAPSHOT": {
          if (event.messages.every((/** @type {{id: string}} */ message) => message.id === "no-thinking")) continue; // it clears the way for the next
          const shown = new Set([...this.transcript.entries, ...recorded].map(({ id }) => id));
          this.outbox = this.outbox.filter(({ id }) => !shown.has(id));
          break;
        }
        case "RUN_FINISHED":
        case "RUN_ERROR":
          this.outbox = this.outbox.filter((message) => !recorded.includes(message));
          this.ending = endingOf(event);
          if (event.type === "RUN_ERROR") this.#isStale = false; // another stream would have the run tried again
          return;
        case "TEXT_MESSAGE_START":
        case "REASONING_START":
        case "TOOL_CALL_START":
          this.isWorking = true;
      }
      this.#onChange();
    }
  }
}

/** @param {any} event @returns {Ending} */
function endingOf({ outcome, result, message, code }) {
  const rest = result ?? (message ? {} : { position: 0 }); // or else the conversation has not begun
  return { waiting: [], ...rest, interrupts: outcome?.interrupts ?? [], isCancelled: outcome?.type === "cancelled", problem: message, code };
}
