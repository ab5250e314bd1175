// Shows places in the report.

import { find, on, showTab } from "./dom.js";

/** Gives a class to the report's elements that match a selector, and to no others. @type {(name: string, selector: string) => Element | undefined} */
function markOnly(name, selector) {
  for (const mark of document.querySelectorAll(`#report .${name}`)) mark.classList.remove(name);
  const marks = document.querySelectorAll(`#report ${selector}`);
  for (const mark of marks) mark.classList.add(name);
  return marks[0];
}

/** The key of the place that was last shown. */
let shownPlace = "";

/** The indexes of the first and the last passage that are shaded. */
let shaded = { from: 0, to: -1 };

/** Marks the open finding's places and the shaded passages, and returns the place that was last shown. */
export function highlight() {
  for (const passage of document.querySelectorAll("#report .picked")) passage.classList.remove("picked");
  for (let i = shaded.from; i <= shaded.to; i++) document.getElementById(`passage-${i}`)?.classList.add("picked");
  markOnly("current", `[data-findings~="${find("#findings > [open]")?.dataset.number}"]`);
  return markOnly("here", `[data-places~="${shownPlace}"]`);
}

/** Shades a run of passages or, by default, none. @type {(from?: number, to?: number) => void} */
export function shade(from = -1, to = from) {
  shaded = { from, to };
  highlight();
}

/** Scrolls the report to an element, unless it is well in view. @param {Element | null | undefined} found */
export function scrollTo(found) {
  const mark = found?.querySelector("rect:not(.whole)") ?? found?.querySelector("circle") ?? found?.closest(".paper figure") ?? found;
  const pane = find("#report")?.getBoundingClientRect();
  if (!mark || !pane) return;
  const { top, bottom, left, right } = mark.getBoundingClientRect();
  const margin = pane.height / 8;
  const inView = top >= pane.top + margin && bottom <= pane.bottom - margin && left >= pane.left && right <= pane.right;
  if (!inView) mark.scrollIntoView({ block: "center" });
}

/** Shows the place that a button names. @param {HTMLElement | null} button */
export function reveal(button) {
  shownPlace = button?.dataset.show ?? "";
  scrollTo(highlight() ?? find(`#passage-${button?.dataset.passage}`));
}

/** @type {(finding: Element) => HTMLElement[]} */
export const placesOf = (finding) => [...finding.querySelectorAll("[data-show]")].filter((button) => button instanceof HTMLElement);

/** Shows the next of a finding's places. @param {Element} finding */
export function nextPlace(finding) {
  const places = placesOf(finding);
  places[(places.findLastIndex((button) => button.dataset.show === shownPlace) + 1) % places.length]?.click();
}

on("click", "[data-show]", (button) => {
  showTab("report");
  reveal(button);
});

on("click", ".gap a", (link) => {
  const gap = link.closest(".gap");
  shade(Number(gap?.getAttribute("data-from")), Number(gap?.getAttribute("data-to")));
  showTab("report");
});
