// Puts the elements that the server sends in place of their namesakes.

import { fieldOf, find, mention, say } from "./dom.js";
import { restoreDraft } from "./drafts.js";
import { findings, numbered, unpack } from "./findings.js";
import { highlight } from "./marks.js";

/** Puts an element in place of another, as open, as scrolled and as focused. @type {(old: Element, fresh: Element) => void} */
function replace(old, fresh) {
  fresh.toggleAttribute("open", old.hasAttribute("open"));
  if (old.isEqualNode(fresh)) return;
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = old.scrollTop;
  old.replaceWith(fresh);
  fresh.scrollTop = scrolled;
  if (focused) (document.getElementById(focused.id) ?? find("summary, button", fresh))?.focus({ preventScroll: true });
}

/** Renews a card whose edit is open. What was typed goes into the new form, and the other fields follow the finding. @type {(old: Element, fresh: HTMLElement) => void} */
function replaceAroundEdit(old, fresh) {
  const typing = /** @type {HTMLTextAreaElement | null} */ (find(".edit [name]:focus", old));
  const failure = find(".failure", old);
  replace(old, fresh);
  restoreDraft(fresh.dataset.number ?? "");
  if (failure) find(".failure", fresh)?.replaceWith(failure);
  const field = typing && fieldOf(find(".edit", fresh) ?? fresh, typing.name);
  field?.focus({ preventScroll: true });
  if (typing && field instanceof HTMLTextAreaElement) field.setSelectionRange(typing.selectionStart, typing.selectionEnd);
}

/** Adds or renews a finding's card. @type {(fresh: HTMLElement, justDecided: boolean) => void} */
function putCard(fresh, justDecided) {
  const { number, revision, origin, news = "" } = fresh.dataset;
  const old = document.getElementById(fresh.id);
  if (!old) {
    let before = find("#findings")?.lastElementChild; // a new finding most often goes last
    while (before && Number(before.getAttribute("data-number")) > Number(number)) before = before.previousElementSibling;
    if (before) before.after(fresh);
    else find("#findings")?.prepend(fresh);
    return;
  }
  if (!justDecided && old.dataset.revision === revision) return;
  const isOpen = old.hasAttribute("open");
  if (isOpen) unpack(fresh);
  if (isOpen && !justDecided) mention(old.dataset.origin === origin ? news : `The model has amended finding ${number}.`);
  if (!justDecided && find(".edit[open]", old)) replaceAroundEdit(old, fresh);
  else replace(old, fresh);
}

/** Removes the cards of withdrawn findings. One that is being edited stays, so that its text can be copied. */
function removeWithdrawn() {
  const standing = new Set(find("#held")?.dataset.standing?.split(" "));
  for (const card of findings().filter((finding) => !standing.has(finding.dataset.number ?? ""))) {
    if (card.open) mention(`The model has withdrawn finding ${card.dataset.number}.`);
    if (!find(".edit[open]", card)) card.remove();
  }
}

/** Applies an answer, and returns the card of the finding that it decided or added. @type {(html: string, decided: string | null) => HTMLDetailsElement | undefined} */
export function apply(html, decided) {
  const holder = document.createElement("div");
  holder.innerHTML = html;
  for (const fresh of Array.from(holder.children)) {
    const old = document.getElementById(fresh.id);
    if (fresh instanceof HTMLElement && fresh.matches(".finding")) putCard(fresh, fresh.dataset.number === decided);
    else if (old) replace(old, fresh);
  }
  removeWithdrawn();
  highlight();
  say("announcement", find("#progress")?.dataset.announce ?? "");
  return numbered(decided);
}
