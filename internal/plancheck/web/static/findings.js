// Opens the findings' cards, and moves among them.

import { find, on, showTab } from "./dom.js";
import { placesOf, reveal } from "./marks.js";

/** @type {() => HTMLDetailsElement[]} */
export const findings = () => [...(find("#findings")?.children ?? [])].filter((card) => card instanceof HTMLDetailsElement);

/** @type {() => HTMLDetailsElement | undefined} */
export const current = () => findings().find((finding) => finding.open);

/** @type {(number: string | null | undefined) => HTMLDetailsElement | undefined} */
export const numbered = (number) => findings().find((finding) => finding.dataset.number === number);

/** Builds the inside of a finding's card, which the server sends in a noscript element. @param {Element} card */
export function unpack(card) {
  const packed = find(":scope > noscript", card);
  if (packed) packed.outerHTML = packed.textContent ?? "";
}

/** Opens a finding at the one of its places that has one of some keys, or else at its first. @type {(finding: HTMLDetailsElement | undefined, keys?: string[]) => void} */
export function select(finding, keys = []) {
  if (!finding) return;
  unpack(finding);
  showTab("findings");
  if (!finding.checkVisibility()) find("[name=filter][value=all]")?.click();
  finding.open = true;
  find("summary", finding)?.focus({ preventScroll: true });
  finding.scrollIntoView({ block: "nearest" });
  const places = placesOf(finding);
  reveal(places.find((button) => keys.includes(button.dataset.show ?? "")) ?? places[0] ?? null);

  for (const section of finding.querySelectorAll(".section")) {
    const quote = find("mark", section);
    if (quote) section.scrollTop += quote.getBoundingClientRect().top - section.getBoundingClientRect().top - section.clientHeight / 2;
  }
  history.replaceState(null, "", `#${finding.id}`);
}

/** @param {HTMLDetailsElement} finding */
function close(finding) {
  finding.open = false;
  reveal(null);
}

export const followLink = () => select(findings().find((finding) => `#${finding.id}` === location.hash));

/** Opens the next or the previous finding that the filter shows. @param {1 | -1} step */
export function move(step) {
  showTab("findings");
  const all = step > 0 ? findings() : findings().toReversed();
  select(all.slice(all.findIndex((finding) => finding.open) + 1).find((finding) => finding.checkVisibility()));
}

on("click", ".finding > summary", (summary, event) => {
  event.preventDefault();
  const card = numbered(summary.parentElement?.dataset.number);
  if (card?.open) close(card);
  else select(card);
});

// Of findings that quote the same words, each is opened in turn.
on("click", "[data-findings]", (mark) => {
  if (mark.matches("mark") && getSelection()?.isCollapsed === false) return; // its words are being selected
  const numbers = mark.dataset.findings?.split(" ") ?? [];
  const next = numbers[(numbers.indexOf(current()?.dataset.number ?? "") + 1) % numbers.length];
  select(numbered(next), mark.dataset.places?.split(" "));
});

// No filter hides the open finding, so that a decision on it can be undone.
on("change", "[name=filter]:not([value=all])", (filter) => {
  const finding = current();
  if (finding && !finding.classList.contains(filter.getAttribute("value") ?? "")) close(finding);
});

on("click", "#exports a", () => find("#exports")?.hidePopover());
