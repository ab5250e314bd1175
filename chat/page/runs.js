// The view that lists a supervisor's runs.

import { loadByPage, newestFirst, titleOf, watch } from "./catalog.js";
import { el, fill, listIn } from "./dom.js";
import { capital, cost, dateAndTime } from "./format.js";

/** @import {Run} from "./catalog.js" */
/** @import {Row} from "./dom.js" */

const states = ["running", "waiting", "done", "stopped"];

/** @param {HTMLElement} main @param {AbortSignal} signal @param {string} state is "" for all */
export function showRuns(main, signal, state) {
  const filters = ["", ...states].map((choice) =>
    el("a", { href: choice ? `#/state/${choice}` : "#/runs", ariaCurrent: String(choice === state) }, capital(choice || "all")));
  const headings = ["Conversation", "User", "State", "Updated", "Cost"].map((name) => el("th", { scope: "col" }, name));
  const body = el("tbody");
  const table = el("table", "card runs", el("thead", {}, el("tr", {}, ...headings)), body);
  const empty = el("div", { className: "empty", hidden: true }, el("h2", {}, state ? `No run is ${state}` : "No runs yet"));
  const more = el("button", { hidden: true }, "Show older");
  main.append(
    el("header", {}, el("h1", {}, "Runs"), el("nav", { className: "filters", ariaLabel: "State" }, ...filters)),
    el("div", "scroller", el("div", "column wide", empty, table, more)),
  );

  const show = listIn(body, runRow);
  let isLoaded = false;
  function draw() {
    const chosen = newestFirst().filter((run) => state === "" || run.state === state);
    show(chosen);
    table.hidden = chosen.length === 0;
    empty.hidden = chosen.length > 0 || !isLoaded;
  }
  watch(draw, signal);
  loadByPage(state && `state=${encodeURIComponent(state)}`, more).then(() => {
    isLoaded = true;
    draw();
  });
}

/** @param {Run} first @returns {Row<Run>} */
function runRow(first) {
  const link = el("a", { href: `#/runs/${encodeURIComponent(first.id)}`, dir: "auto" });
  const [state, updated, total] = [el("td"), el("td"), el("td")];
  /** @type {Run | undefined} */
  let drawn;
  return {
    node: el("tr", {}, el("td", {}, link), el("td", {}, first.user), state, updated, total),
    update(run) {
      if (run === drawn) return;
      drawn = run;
      fill(link, titleOf(run));
      fill(state, el("span", `state ${run.state}`, capital(run.state)));
      fill(updated, dateAndTime(run.updated));
      fill(total, cost(run.total ?? {}));
    },
  };
}
