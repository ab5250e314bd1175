// The view of one of the user's conversations.

import { newID, stop } from "./api.js";
import { refresh, runs, titleOf, viewer, watch } from "./catalog.js";
import { composer } from "./composer.js";
import { button, eachFrame, el, setText } from "./dom.js";
import { entriesIn, interruptsIn } from "./entries.js";
import { cost } from "./format.js";
import { Thread } from "./thread.js";

/** @import {Entry} from "./transcript.js" */

// A note on a sub-agent's job changes no list, so the stream is opened again this often.
const waitingPause = 15_000;

/**
 * @param {HTMLElement} main
 * @param {AbortSignal} signal
 * @param {string} id is "" for a new conversation, which gets its address with its first message
 */
export function showChat(main, signal, id) {
  const redraw = eachFrame(() => {
    keepUp();
    draw();
  });
  const thread = new Thread(id || newID(), signal, redraw);
  const title = el("h1");
  const timeline = el("a", { href: `#/runs/${encodeURIComponent(thread.id)}` });
  const welcome = el("div", "empty", el("h2", {}, "How can I help?"), "A reply goes on if you leave, and is here when you come back.");
  const log = el("div", { className: "entries", role: "log", ariaLabel: "Conversation" });
  const steps = el("div", "entries");
  const status = el("p", { id: "status", role: "status" });
  const retry = button("", () => thread.follow(), "Try again");
  const column = el("div", "column", welcome, log, steps, el("div", "actions", status, retry));
  const scroller = el("div", "scroller", column);
  const box = composer(() => id, { send, stop: stopRun });
  const showEntries = entriesIn(log, thread);
  const showSteps = interruptsIn(steps, thread);
  const toEnd = keepAtEnd(scroller, column, signal);

  /** @type {Thread["send"]} */
  async function send(content) {
    if (id === "") {
      id = thread.id;
      history.replaceState(null, "", `#/chat/${id}`);
    }
    toEnd();
    await thread.send(content);
    refresh();
  }

  async function stopRun() {
    await thread.sent();
    await stop(thread.id);
    if (!thread.isFollowing) thread.follow();
    refresh();
  }

  function draw() {
    const { transcript, outbox, ending, isFollowing } = thread;
    const run = runs.get(thread.id);
    const isBusy = thread.isSending() || thread.isWorking || (isFollowing && run?.state === "running");
    /** @type {Entry[]} */
    const entries = [...transcript.entries, ...outbox.map((message) => ({ ...message, kind: /** @type {const} */ ("user"), isQueued: true }))];
    showEntries(entries);
    showSteps(ending.interrupts.filter(({ toolCallId }) => !toolCallId));
    setText(title, run ? titleOf(run) : "New chat");
    setText(timeline, run?.total ? `Timeline · ${cost(run.total)}` : "");
    timeline.hidden = !viewer.can_supervise || !run;
    welcome.hidden = entries.length > 0 || isFollowing || Boolean(ending.problem);
    log.ariaBusy = String(isBusy);
    const [tone, words] = statusOf(thread, isBusy);
    status.className = tone;
    setText(status, words);
    retry.hidden = tone !== "problem" || !["unavailable", "internal", undefined].includes(ending.code);
    const isSetAside = Boolean(ending.problem) && run?.state === "running";
    box.stopButton.hidden = !isBusy && !isSetAside && ending.state !== "waiting";
  }

  // Someone else may add to a conversation at rest: a supervisor, a job, or another tab.
  let noticed = 0; // records
  let wasFollowing = false;
  function keepUp() {
    const records = runs.get(thread.id)?.records ?? 0;
    const { position = Infinity } = thread.ending;
    if (wasFollowing && !thread.isFollowing && records !== position) refresh();
    if (!thread.isFollowing && records > Math.max(noticed, position)) {
      noticed = records;
      thread.follow();
    }
    wasFollowing = thread.isFollowing;
  }

  watch(redraw, signal);
  const timer = setInterval(() => {
    if (thread.ending.waiting.length > 0 && !thread.isFollowing && !document.hidden) thread.follow();
  }, waitingPause);
  signal.addEventListener("abort", () => clearInterval(timer));
  addEventListener("beforeunload", (event) => {
    if (thread.isSending()) event.preventDefault();
  }, { signal });

  if (id !== "") thread.follow();
  main.append(el("header", {}, title, timeline), scroller, box.node);
  draw();
  if (!matchMedia("(pointer: coarse)").matches) box.text.focus(); // a phone's keyboard would cover the chat
}

/** @param {Thread} thread @param {boolean} isBusy @returns {[tone: string, words: string]} */
function statusOf({ trouble, ending }, isBusy) {
  if (trouble) return ["state waiting", "Reconnecting…"];
  if (isBusy) return ["state running", "Working…"];
  if (ending.problem) return ["problem", ending.problem];
  if (ending.isCancelled) return ["state", "Stopped"];
  if (ending.waiting.some((call) => call.for === "approval")) return ["state waiting", "Someone has to approve this. You can leave, or go on writing."];
  return ["", ""];
}

/**
 * Keeps the end of the column in view as it grows, unless the reader has scrolled back or
 * is opening something. It returns the function that goes to the end again.
 * @param {HTMLElement} scroller
 * @param {HTMLElement} column
 * @param {AbortSignal} signal
 */
function keepAtEnd(scroller, column, signal) {
  const slack = 40; // pixels
  let isAtEnd = true;
  let top = 0;
  function toEnd() {
    isAtEnd = true;
    scroller.scrollTop = scroller.scrollHeight;
  }
  scroller.onscroll = () => {
    const isNear = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < slack;
    isAtEnd = isNear || (isAtEnd && scroller.scrollTop >= top);
    top = scroller.scrollTop;
  };
  scroller.onclick = ({ target }) => {
    if (target instanceof Element && target.closest("summary") && scroller.scrollTop > 0) isAtEnd = false;
  };
  const observer = new ResizeObserver(() => isAtEnd && toEnd());
  observer.observe(column);
  observer.observe(scroller);
  signal.addEventListener("abort", () => observer.disconnect());
  return toEnd;
}
