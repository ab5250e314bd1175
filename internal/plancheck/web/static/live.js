// Talks to the server, and follows what the model and other reviewers do.

import { apply } from "./changes.js";
import { find, on, reviewPath, say } from "./dom.js";

const runningMilliseconds = 500;
const idleMilliseconds = 2000;

/**
 * @typedef {object} Answer
 * @property {string} [failure] in words, if the request failed
 * @property {boolean} [stale] it failed because the finding has changed
 * @property {HTMLDetailsElement} [card] of the finding that it decided or added
 */

/** Says whether the open tab is that of what is not checked, and its list has been left out. */
const lacksGaps = () => Boolean(find("#tab-gaps:checked") && find("#gaps .absent"));

/** @type {(path: string, body?: URLSearchParams) => Promise<Answer>} */
async function ask(path, body) {
  const url = new URL(path, location.href);
  if (!url.searchParams.has("view")) url.searchParams.set("view", find("#views")?.dataset.view ?? "");
  url.searchParams.set("held", find("#held")?.dataset.held ?? "");
  url.searchParams.set("stamp", find("#held")?.dataset.stamp ?? "");
  url.searchParams.set("last_card", find("#rest")?.dataset.lastCard ?? "");
  if (find("#tab-gaps:checked")) url.searchParams.set("tab", "gaps");
  if (lacksGaps()) url.searchParams.delete("stamp");
  const headers = { "Plancheck-Fragment": "1" };
  try {
    const response = await fetch(url, body ? { method: "POST", headers, body } : { headers });
    const text = await response.text();
    if (!response.ok) return { failure: text.trim() || `The server answered ${response.status}.`, stale: response.status === 409 };
    if (response.redirected) location.assign(response.url);
    else if (text) return { card: apply(text, response.headers.get("Plancheck-Finding")) };
    return {};
  } catch {
    return { failure: body ? "The server cannot be reached, so that was not saved." : "The server cannot be reached." };
  }
}

/** @type {Promise<Answer>} */
let queue = Promise.resolve({});

/**
 * Asks for elements and applies them. Requests take turns, so that an old answer
 * cannot replace a newer one.
 * @param {string} path
 * @param {URLSearchParams} [body] makes it a POST
 */
export function request(path, body) {
  queue = queue.then(() => ask(path, body));
  return queue;
}

export const refresh = () => request(`${reviewPath}/changes`);

on("change", "#tab-gaps", () => lacksGaps() && void refresh());

/** Follows the review for as long as the page is open, through a restart of the server too. @param {string} [failed] why the last try did */
export async function poll(failed) {
  if (!document.hidden) {
    const { failure } = await refresh();
    if (failure !== failed && (failure || find("#toast")?.textContent === failed)) say("toast", failure ?? "");
    failed = failure;
  }
  wait(failed, idleMilliseconds);
}

/** Polls again after a time, or sooner if the review runs. @type {(failed: string | undefined, left: number) => void} */
function wait(failed, left) {
  setTimeout(() => {
    if (left <= runningMilliseconds || find("#progress")?.dataset.status === "running") void poll(failed);
    else wait(failed, left - runningMilliseconds);
  }, runningMilliseconds);
}
