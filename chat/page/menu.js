// The menu: a column on a wide screen, and a drawer on a narrow one.

import { loadByPage, newestFirst, titleOf, viewer, waitingCalls, watch } from "./catalog.js";
import { el, find, listIn, setText } from "./dom.js";
import { capital } from "./format.js";

/** @import {Run} from "./catalog.js" */
/** @import {Row} from "./dom.js" */

const menu = find("#menu");
const showChats = listIn(find("#chats"), chatRow);

export function startMenu() {
  menu.onclick = ({ target }) => {
    if (target instanceof Element && target.closest("a")) menu.togglePopover(false);
  };
  watch(drawMenu);
  loadByPage("mine", find("#older"));
}

export function drawMenu() {
  const agent = viewer.agent || "Chat";
  const waiting = waitingCalls().length;
  document.title = waiting > 0 ? `(${waiting}) ${agent}` : agent;
  for (const name of document.querySelectorAll(".agent")) setText(name, agent);
  setText(find("#user"), viewer.user);
  setText(find("#count"), String(waiting));
  setText(find("#waiting"), `${waiting} to approve`);
  find("#count").hidden = find("#waiting").hidden = waiting === 0;
  find("#to-inbox").hidden = !viewer.can_approve && !viewer.can_supervise;
  find("#to-runs").hidden = !viewer.can_supervise;
  showChats(newestFirst().filter((run) => run.user === viewer.user));

  const here = (location.hash || "#/").replace(/^#\/(runs|state)\/.*/, "#/runs");
  for (const link of menu.querySelectorAll("a")) link.ariaCurrent = link.hash === here ? "page" : null;
}

/** @param {Run} first @returns {Row<Run>} */
function chatRow(first) {
  const title = el("span", { dir: "auto" });
  const mark = el("span", { role: "img" });
  return {
    node: el("a", { href: `#/chat/${encodeURIComponent(first.id)}` }, title, mark),
    update(run) {
      setText(title, titleOf(run));
      mark.className = `state ${run.state}`;
      mark.ariaLabel = mark.title = capital(run.state);
      mark.hidden = run.state !== "running" && run.state !== "waiting";
    },
  };
}
