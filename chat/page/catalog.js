// The conversations that the page knows of, which it keeps up to date by asking what has changed.

import { explain, get } from "./api.js";
import { find, setText } from "./dom.js";

/** @import {Usage} from "./format.js" */
/** @typedef {{id: string, name: string, input: string, reason?: string}} Pending */
/** @typedef {{id: string, user: string, title: string, state: string, records: number, updated: string, total?: Usage, pending?: Pending[]}} Run */
/** @typedef {{agent: string, user: string, can_approve: boolean, can_supervise: boolean}} Viewer */
/** @typedef {Viewer & {runs: Run[], next?: string, now: string}} Page */

// In milliseconds.
const pause = { shown: 2000, hidden: 20_000 };
const overlap = 5000; // a record is stored a little after its time

/** @type {Viewer} */
export const viewer = { agent: "", user: "", can_approve: false, can_supervise: false };

/** @type {Map<string, Run>} */
export const runs = new Map();

/** The calls that were decided here, which a list that is on its way may still have. @type {Set<string>} */
const decided = new Set();

const changes = new EventTarget();
const announce = () => changes.dispatchEvent(new Event("change"));

/** Calls listener now, and after each change until the signal. @param {() => void} listener @param {AbortSignal} [signal] */
export function watch(listener, signal) {
  changes.addEventListener("change", listener, { signal });
  listener();
}

export const newestFirst = () => [...runs.values()].sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated));

/** @param {Run} run */
export const titleOf = (run) => run.title || "Untitled";

/** @param {string} run @param {string} call */
const keyOf = (run, call) => JSON.stringify([run, call]);

/** Returns the calls that the viewer may decide, the oldest first. */
export function waitingCalls() {
  const calls = newestFirst().reverse().flatMap((run) => (run.pending ?? []).map((call) => ({ id: keyOf(run.id, call.id), run, call })));
  return calls.filter(({ id }) => !decided.has(id));
}

/** @param {string} run @param {string} call */
export function noteDecided(run, call) {
  decided.add(keyOf(run, call));
  announce();
}

/** Takes in one page of a list. @param {string} query @param {string} [cursor] */
export async function load(query, cursor = "") {
  /** @type {Page} */
  const page = await get(`api/runs?${query}&cursor=${encodeURIComponent(cursor)}`);
  const news = page.runs.filter((run) => {
    const known = runs.get(run.id);
    return !known || (run.records >= known.records && JSON.stringify(run) !== JSON.stringify(known));
  });
  for (const run of news) runs.set(run.id, run);
  const isFirst = viewer.user === "";
  Object.assign(viewer, { agent: page.agent, user: page.user, can_approve: page.can_approve, can_supervise: page.can_supervise });
  if (isFirst || news.length > 0) announce();
  return page;
}

/** Takes in a whole list, and returns the server's time at its start. @param {string} query */
async function loadAll(query) {
  const first = await load(query);
  for (let { next } = first; next; ) ({ next } = await load(query, next));
  return first.now;
}

/**
 * Takes in the first page of a list, and another whenever the button is pressed.
 * @param {string} query
 * @param {HTMLElement} more
 */
export function loadByPage(query, more) {
  /** @type {string | undefined} */
  let cursor;
  async function turn() {
    try {
      cursor = (await load(query, cursor)).next;
      more.hidden = !cursor;
    } catch (error) {
      more.hidden = false;
      setText(find("#trouble"), explain(error));
    }
  }
  more.onclick = turn;
  return turn();
}

let wake = () => {};

/** Asks for changes without the usual pause. */
export const refresh = () => wake();

/** Asks for changes for as long as the page is open. @param {() => void} onReady is called once the viewer and all that waits are known */
export async function keepCurrent(onReady) {
  document.addEventListener("visibilitychange", refresh);
  let query = "state=waiting&state=running";
  for (let isReady = false; ; ) {
    const woken = new Promise((resolve) => (wake = () => resolve(undefined)));
    const now = await loadAll(query).catch((error) => setText(find("#trouble"), explain(error)));
    if (now) {
      setText(find("#trouble"), "");
      query = `since=${new Date(Date.parse(now) - overlap).toISOString()}`;
      if (!isReady) onReady();
      isReady = true;
    }
    const timer = setTimeout(wake, document.hidden ? pause.hidden : pause.shown);
    await woken;
    clearTimeout(timer);
  }
}
