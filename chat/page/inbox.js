// The view of the calls that wait for the viewer's decision.

import { titleOf, viewer, waitingCalls, watch } from "./catalog.js";
import { decisionForm } from "./decision.js";
import { el } from "./dom.js";
import { dateAndTime } from "./format.js";

/**
 * A card stays where it is once its call is settled, and new ones come last. So no other
 * call's button moves under the pointer.
 * @param {HTMLElement} main
 * @param {AbortSignal} signal
 */
export function showInbox(main, signal) {
  const empty = el("div", "empty", el("h2", {}, "Nothing waits for you"), "A call that needs your approval will appear here.");
  const cards = el("div", "entries");
  main.append(el("header", {}, el("h1", {}, "Inbox")), el("div", "scroller", el("div", "column", empty, cards)));

  /** @type {Map<string, () => void>} */
  const open = new Map();
  watch(() => {
    const waiting = new Map(waitingCalls().map((item) => [item.id, item]));
    for (const [id, close] of open) {
      if (waiting.has(id)) continue;
      close();
      open.delete(id);
    }
    for (const [id, { run, call }] of waiting) {
      if (open.has(id)) continue;
      const form = decisionForm(run.id, call);
      const href = `#/${viewer.can_supervise ? "runs" : "chat"}/${encodeURIComponent(run.id)}`;
      const heading = el("header", {}, el("h2", {}, el("code", {}, call.name)), el("span", "hint", dateAndTime(run.updated)));
      const origin = el("p", "origin", el("b", {}, run.user), el("a", { href, dir: "auto" }, titleOf(run)));
      cards.append(el("article", "card request", heading, origin, form.node));
      open.set(id, form.close);
    }
    empty.hidden = cards.childElementCount > 0;
  }, signal);
}
