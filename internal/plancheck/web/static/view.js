// Switches a PDF between its pages and its text, and zooms the pages.

import { find, on, say } from "./dom.js";
import { request } from "./live.js";
import { highlight, scrollTo } from "./marks.js";

const zooms = [1, 1.5, 2, 3, 4];
let zoomed = 0;

/** Goes a step in or out, about the middle of what is in view. @param {number} step */
export function zoom(step) {
  const pane = find("#report");
  const first = pane && find(".sheet", pane);
  if (!pane || !first) return;
  const { left, top } = pane.getBoundingClientRect();
  const [x, y] = [left + pane.clientWidth / 2, top + pane.clientHeight / 2];
  const sheet = [...pane.querySelectorAll(".sheet")].findLast((page) => page.getBoundingClientRect().top <= y) ?? first;
  const before = sheet.getBoundingClientRect();

  zoomed = Math.min(Math.max(zoomed + step, 0), zooms.length - 1);
  pane.style.setProperty("--zoom", String(zooms[zoomed]));
  say("zoom", `${100 * zooms[zoomed]}%`);

  const after = sheet.getBoundingClientRect();
  const scale = after.width / before.width;
  pane.scrollBy(after.left + (x - before.left) * scale - x, after.top + (y - before.top) * scale - y);
}

on("click", "[data-zoom]", (button) => zoom(Number(button.dataset.zoom)));

// Only the report is replaced, so the open finding and what is being typed stay.
on("click", "a[data-view]", async (link, event) => {
  if (event instanceof MouseEvent && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
  event.preventDefault();
  const url = new URL(link.getAttribute("href") ?? "", location.href);
  const { failure } = await request(`${url.pathname}?view=${link.dataset.view}`);
  say("toast", failure ?? "");
  if (failure) return;
  history.replaceState(null, "", url.pathname + url.search + location.hash);
  if (url.hash) find(url.hash)?.scrollIntoView();
  else scrollTo(highlight() ?? find("#report .picked"));
});
