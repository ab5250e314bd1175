// Shows the view that the address names, such as #/chat/ID.

import { keepCurrent } from "./catalog.js";
import { showChat } from "./chat.js";
import { find } from "./dom.js";
import { showInbox } from "./inbox.js";
import { drawMenu, startMenu } from "./menu.js";
import { showRuns } from "./runs.js";
import { showTimeline } from "./timeline.js";

const main = find("main");
let leaving = new AbortController();

function showView() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [, view, encoded = ""] = location.hash.split("/");
  const name = new URLSearchParams(`name=${encoded}`).get("name") ?? ""; // unlike decodeURIComponent, it never throws
  main.replaceChildren();
  main.focus();
  drawMenu();
  if (view === "inbox") showInbox(main, signal);
  else if (view === "runs" && name) showTimeline(main, signal, name);
  else if (view === "runs" || view === "state") showRuns(main, signal, name);
  else showChat(main, signal, name);
}

find("#skip").onclick = () => main.focus();
keepCurrent(() => {
  startMenu();
  addEventListener("hashchange", showView);
  showView();
});
