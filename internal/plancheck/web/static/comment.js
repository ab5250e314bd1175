// Starts a reviewer's own comment: on selected words, on a passage, or on nothing.

import { find, on, showTab } from "./dom.js";
import { draft } from "./drafts.js";
import { openEdit } from "./forms.js";
import { shade } from "./marks.js";

/** @typedef {{passage: number, quote: string}} Subject a passage's index, and any words from there on */

/** The passage that was clicked on a page's image. @type {Subject | undefined} */
let clicked;

/** @type {(node: Node) => Element | null} */
const elementAt = (node) => (node instanceof Element ? node : node.parentElement);

/** Returns the range that is selected, if it starts in the report's text. */
function selectedRange() {
  const selection = getSelection();
  const range = selection?.isCollapsed === false ? selection.getRangeAt(0) : undefined;
  return range && elementAt(range.startContainer)?.closest(".paper") ? range : undefined;
}

/** Widens a range to whole words, since a quotation may not cut one. @param {Range} range */
function widen(range) {
  const { startContainer: first, startOffset: start, endContainer: last, endOffset: end } = range;
  if (first instanceof Text && first.data[start]?.trim()) range.setStart(first, first.data.slice(0, start).search(/\S*$/));
  if (last instanceof Text && last.data[end - 1]?.trim()) range.setEnd(last, end + last.data.slice(end).search(/[.,;:]?(\s|$)/));
}

/** @type {() => Subject | undefined} */
function selectedWords() {
  const range = selectedRange();
  if (!range) return undefined;
  widen(range);
  const passage = [...document.querySelectorAll(".paper [id^=passage-]")].find((element) => range.intersectsNode(element));
  return passage && { passage: indexOf(passage), quote: String(getSelection()).trim() };
}

/** @type {(passage: Element) => number} */
const indexOf = (passage) => Number(passage.id.replace("passage-", ""));

const offer = () => find("#offer")?.toggleAttribute("hidden", !clicked && !selectedRange());

/** Opens the form. What is already typed in it stays. @param {Subject} [subject] */
export function startComment(subject = selectedWords() ?? clicked) {
  const form = find("#comment form");
  if (!form?.parentElement) return;
  if (subject) {
    draft(form, { passage: String(subject.passage + 1), report_quote: subject.quote });
    shade(subject.passage);
  }
  clicked = undefined;
  getSelection()?.removeAllRanges();
  offer();
  showTab("findings");
  openEdit(form.parentElement);
}

document.addEventListener("selectionchange", offer);

on("click", "#report", (_, { target }) => {
  const passage = target instanceof Element ? target.closest(".sheet .unchecked") : null;
  if (passage || clicked) shade(passage ? indexOf(passage) : undefined);
  clicked = passage ? { passage: indexOf(passage), quote: "" } : undefined;
  offer();
});

// Pressing a button would drop the selection.
on("mousedown", "#offer, #comment > summary", (_, event) => event.preventDefault());

on("click", "#offer, #comment > summary", (_, event) => {
  event.preventDefault();
  startComment();
});

on("click", "[data-comment]", (button) => {
  startComment({ passage: Number(button.dataset.comment), quote: button.parentElement?.querySelector("q")?.textContent ?? "" });
});

on("click", "#no-place", (button) => {
  draft(button.closest("form") ?? button, { passage: "", report_quote: "" });
  shade();
});

on("reset", "#comment form", () => shade());

on("change", "#standard", (choice) => {
  const standard = find("option:checked", choice)?.dataset;
  const form = choice.closest("form");
  if (!form || !standard?.verdict) return;
  const { verdict, severity = "", explanation = "", request: action = "", code = "", section = "", quote = "" } = standard;
  draft(form, { verdict, severity, explanation, action, code, section, section_quote: quote });
});
