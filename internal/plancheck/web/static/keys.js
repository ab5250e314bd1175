// The keyboard.

import { startComment } from "./comment.js";
import { find, say, showTab } from "./dom.js";
import { current, move, numbered } from "./findings.js";
import { pending } from "./forms.js";
import { nextPlace } from "./marks.js";
import { zoom } from "./view.js";

/** Presses a finding's button, once any decision on it that is under way has been answered. @type {(finding: HTMLElement, key: string) => void} */
function press(finding, key) {
  const waiting = pending(finding);
  if (waiting) {
    void waiting.then(() => press(numbered(finding.dataset.number) ?? finding, key));
    return;
  }
  const button = find(`[aria-keyshortcuts=${key}]`, finding);
  if (button?.checkVisibility()) button.click();
}

/** Does what a key means outside a field, and returns whether it means anything. @param {string} key */
function obey(key) {
  const finding = current();
  if (key === "j" || key === "k") {
    move(key === "j" ? 1 : -1);
  } else if (key === "n" && finding) {
    nextPlace(finding);
  } else if (/^[aedu]$/.test(key) && finding) {
    press(finding, key);
  } else if (key === "c" && find("#comment")) {
    startComment();
  } else if (/^[-+=]$/.test(key) && find("#report .sheet")) {
    zoom(key === "-" ? -1 : 1);
  } else if (key === "/" && find("#query")) {
    showTab("search");
    find("#query")?.focus();
  } else if ((key === "ArrowLeft" || key === "ArrowRight") && find(".leaf")) {
    find(`.leaf [rel=${key === "ArrowLeft" ? "prev" : "next"}]`)?.click();
  } else {
    return false;
  }
  return true;
}

/** @type {(target: HTMLElement, event: Event) => void} */
function escape(target, event) {
  const edit = target.closest(".edit form");
  if (edit) {
    find("[type=reset]", edit)?.click();
  } else if (target.id === "query") {
    event.preventDefault(); // or the browser would empty the box
    target.blur();
    find("#tab-search")?.focus();
  } else {
    say("toast", "");
  }
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!(target instanceof HTMLElement) || event.isComposing) return;
  const edit = target.closest(".edit form");
  const inField = target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  const modified = event.ctrlKey || event.metaKey;
  if (key === "Escape") escape(target, event);
  else if (edit && key === "Enter" && modified) find(".save .primary", edit)?.click();
  else if (!edit && !inField && !modified && !event.altKey && obey(key)) event.preventDefault();
});
