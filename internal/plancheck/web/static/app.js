// The server renders everything. This script puts what it sends in place, ties
// findings to their passages, and adds keys.

const pollMilliseconds = 500;
const mentionMilliseconds = 10_000;
const reviewPath = document.body.dataset.review;

/** @type {(selector: string, root?: ParentNode) => HTMLElement | null} */
const find = (selector, root = document) => root.querySelector(selector);

/** @type {() => HTMLDetailsElement[]} */
const findings = () => [...(find("#findings")?.children ?? [])].filter((card) => card instanceof HTMLDetailsElement);

/** @type {() => HTMLDetailsElement | undefined} */
const current = () => findings().find((finding) => finding.open);

/** @type {(id: string, text: string) => void} */
function say(id, text) {
  const region = document.getElementById(id);
  if (region && region.textContent !== text) region.textContent = text;
}

/** Shows news for a while, where an error would stay. @param {string} text */
function mention(text) {
  say("toast", text);
  setTimeout(() => find("#toast")?.textContent === text && say("toast", ""), mentionMilliseconds);
}

/** @type {(name: string) => void} */
function showTab(name) {
  const tab = find(`#tab-${name}`);
  if (tab?.checkVisibility()) tab.click(); // a wide screen always shows the report
}

/** Gives a class to the report's elements that match a selector, and to no others. @type {(name: string, selector: string) => Element | undefined} */
function markOnly(name, selector) {
  for (const mark of document.querySelectorAll(`#report .${name}`)) mark.classList.remove(name);
  const marks = document.querySelectorAll(`#report ${selector}`);
  for (const mark of marks) mark.classList.add(name);
  return marks[0];
}

/** The key of the place that was last shown. */
let shownPlace = "";

/** Marks the open finding's places, and returns the place that was last shown. */
function highlight() {
  markOnly("current", `[data-findings~="${current()?.dataset.number}"]`);
  return markOnly("here", `[data-places~="${shownPlace}"]`);
}

/** Scrolls the report to the place that a button names, unless it is well in view. @param {HTMLElement | null} button */
function reveal(button) {
  shownPlace = button?.dataset.show ?? "";
  const found = highlight() ?? find(`#passage-${button?.dataset.passage}`);
  const mark = found?.querySelector("circle") ?? found?.closest(".paper figure") ?? found;
  const pane = find("#report")?.getBoundingClientRect();
  if (!mark || !pane) return;
  const { top, bottom } = mark.getBoundingClientRect();
  const margin = pane.height / 8;
  if (top < pane.top + margin || bottom > pane.bottom - margin) mark.scrollIntoView({ block: "center" });
}

/** @type {(finding: Element) => HTMLElement[]} */
const placesOf = (finding) => [...finding.querySelectorAll("[data-show]")].filter((button) => button instanceof HTMLElement);

/** Builds the inside of a finding's card, which the server sends in a noscript element. @param {Element} card */
function unpack(card) {
  const packed = find(":scope > noscript", card);
  if (packed) packed.outerHTML = packed.textContent ?? "";
}

/** Opens a finding at the one of its places that has one of some keys, or else at its first. @type {(finding: HTMLDetailsElement | undefined, keys?: string[]) => void} */
function select(finding, keys = []) {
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

/** Puts an element in place of another, as open and as focused. @type {(old: Element, fresh: Element) => void} */
function replace(old, fresh) {
  fresh.toggleAttribute("open", old.hasAttribute("open"));
  if (old.isEqualNode(fresh)) return;
  const focused = old.contains(document.activeElement);
  old.replaceWith(fresh);
  if (focused) find("summary, button", fresh)?.focus({ preventScroll: true });
}

/** Adds or renews a finding's card. Unless it has just been decided, an edit that is being typed stays. @type {(fresh: HTMLElement, decided: boolean) => void} */
function putCard(fresh, decided) {
  const old = document.getElementById(fresh.id);
  const number = Number(fresh.dataset.number);
  if (!old) {
    find("#findings")?.insertBefore(fresh, findings().find((card) => Number(card.dataset.number) > number) ?? null);
    return;
  }
  if (!decided && old.dataset.revision === fresh.dataset.revision) return;
  const edit = decided ? null : find(".edit[open]", old);
  const typing = edit && find(":focus", edit);
  if (edit || old === current()) unpack(fresh);
  if (!decided && old === current()) mention(`The model has amended finding ${number}.`);
  replace(old, fresh);
  if (edit) find(".edit", fresh)?.replaceWith(edit);
  typing?.focus({ preventScroll: true });
}

function removeWithdrawn() {
  const standing = new Set(find("#progress")?.dataset.standing?.split(" "));
  for (const card of findings().filter((finding) => !standing.has(finding.dataset.number ?? ""))) {
    if (card.open) mention(`The model has withdrawn finding ${card.dataset.number}.`);
    card.remove();
  }
}

/** Puts each element in place of the one with its id. @type {(html: string, decided: string | undefined) => void} */
function apply(html, decided) {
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
}

let queue = Promise.resolve(true);

/**
 * Asks for elements and applies them. Requests take turns, so that an old answer
 * cannot replace a newer one.
 * @param {string} path
 * @param {URLSearchParams} [body] makes it a POST
 * @returns {Promise<boolean>} whether it succeeded
 */
function request(path, body) {
  queue = queue.then(async () => {
    const url = new URL(path, location.href);
    url.searchParams.set("view", new URLSearchParams(location.search).get("view") ?? "");
    url.searchParams.set("held", find("#progress")?.dataset.held ?? "");
    url.searchParams.set("stamp", find("#progress")?.dataset.stamp ?? "");
    const headers = { "Plancheck-Fragment": "1" };
    try {
      const response = await fetch(url, body ? { method: "POST", headers, body } : { headers });
      const text = await response.text();
      if (!response.ok) say("toast", text);
      else if (response.redirected) location.assign(response.url);
      else if (text) apply(text, /\/findings\/(\d+)$/.exec(path)?.[1]);
      return response.ok;
    } catch {
      say("toast", body ? "The server cannot be reached, so that was not saved." : "The server cannot be reached.");
      return false;
    }
  });
  return queue;
}

/** Follows a running review, through a restart of the server too. @param {boolean} failed */
async function poll(failed) {
  if (!document.hidden && find("#progress")?.dataset.status === "running") {
    const ok = await request(`${reviewPath}/changes`);
    if (ok && failed) say("toast", "");
    failed = !ok;
  }
  setTimeout(poll, pollMilliseconds, failed);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const { live, busy, confirm: question } = form.dataset;
  if (question && !confirm(question)) {
    event.preventDefault();
  } else if (busy) {
    form.inert = true;
    say("toast", busy);
  } else if (live !== undefined) {
    event.preventDefault();
    say("toast", "");
    const fields = new URLSearchParams([...new FormData(form, event.submitter)].map(([name, value]) => [name, String(value)]));
    const path = form.getAttribute("action") ?? ""; // form.action is the field of that name
    void (form.method === "post" ? request(path, fields) : request(`${path}?${fields}`));
  }
});

document.addEventListener("reset", ({ target }) => {
  const edit = target instanceof Element ? target.closest(".edit") : null;
  edit?.removeAttribute("open");
  edit?.querySelector("summary")?.focus();
});

/** Selects a fact's value among the reviewer's, and first adds its line if there is none. @param {DOMStringMap} data */
function correctFact({ fact = "", value = "" }) {
  const given = find("#given");
  if (!(given instanceof HTMLTextAreaElement)) return;
  const start = `${fact} = `;
  const lines = given.value.split("\n").filter((line) => line.trim());
  const line = lines.find((other) => other.startsWith(start)) ?? start + value;
  given.value = [...lines.filter((other) => other !== line), line].join("\n");
  say("toast", "");
  given.focus();
  given.setSelectionRange(given.value.length - line.length + start.length, given.value.length);
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof Element)) return;
  const card = target.closest(".finding > summary")?.parentElement;
  const mark = target.closest("[data-findings]");
  const numbers = mark?.getAttribute("data-findings")?.split(" ");
  if (card instanceof HTMLDetailsElement) {
    event.preventDefault();
    card.open = !card.open;
    if (card.open) select(card);
    else reveal(null);
  } else if (numbers) { // of findings that quote the same words, take each in turn
    const next = numbers[(numbers.indexOf(current()?.dataset.number ?? "") + 1) % numbers.length];
    select(findings().find((finding) => finding.dataset.number === next), mark?.getAttribute("data-places")?.split(" "));
  } else if (target instanceof HTMLElement && target.dataset.show) {
    showTab("report");
    reveal(target);
  } else if (target instanceof HTMLElement && target.dataset.fact) {
    correctFact(target.dataset);
  } else if (target.matches(".edit > summary")) {
    event.preventDefault();
    const edit = target.parentElement ?? target;
    edit.toggleAttribute("open", true);
    edit.scrollIntoView({ block: "nearest" });
    find("textarea", edit)?.focus();
  } else if (event.detail > 1 && target.closest("[data-live] button")) {
    event.preventDefault(); // a double click would press the button that has taken its place
  } else if (target.closest(".gap")) {
    showTab("report");
  } else if (target.closest("#exports a")) {
    find("#exports")?.hidePopover();
  }
});

/** Opens the next or the previous finding that the filter shows. @param {1 | -1} step */
function move(step) {
  showTab("findings");
  const all = step > 0 ? findings() : findings().toReversed();
  select(all.slice(all.findIndex((finding) => finding.open) + 1).find((finding) => finding.checkVisibility()));
}

/** Shows the next of a finding's places. @param {Element} finding */
function nextPlace(finding) {
  const places = placesOf(finding);
  places[(places.findLastIndex((button) => button.dataset.show === shownPlace) + 1) % places.length]?.click();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!(target instanceof Element) || event.isComposing) return;
  const edit = target.closest(".edit form");
  if (edit && key === "Escape") find("[type=reset]", edit)?.click();
  if (edit && key === "Enter" && (event.ctrlKey || event.metaKey)) find("[value=edit]", edit)?.click();
  if (edit || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) return;

  const finding = current();
  const button = finding && /^[a-z]$/.test(key) ? find(`[aria-keyshortcuts=${key}]`, finding) : null;
  if (key === "j" || key === "k") {
    move(key === "j" ? 1 : -1);
  } else if (key === "n" && finding) {
    nextPlace(finding);
  } else if (key === "/" && find("#query")) {
    showTab("search");
    find("#query")?.focus();
  } else if ((key === "ArrowLeft" || key === "ArrowRight") && find(".leaf")) {
    find(`.leaf [rel=${key === "ArrowLeft" ? "prev" : "next"}]`)?.click();
  } else if (button?.checkVisibility()) {
    button.click();
  } else {
    return;
  }
  event.preventDefault();
});

/** @type {(files: File[], limits: DOMStringMap) => string} */
function whyRefused(files, { max, most }) {
  if (files.length > Number(most)) return `A submission has at most ${most} files.`;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  return size > Number(max) ? `This report is too large: the limit is ${Number(max) >> 20} MB in all.` : "";
}

/** Lets a report be dropped anywhere on the page. @param {HTMLInputElement} input */
function acceptDrops(input) {
  const chosen = () => {
    const files = [...(input.files ?? [])];
    say("file-name", files.map((file) => file.name).join("\n") || "Drop a report here, or choose one");
    say("start", files.length > 1 ? `Review these ${files.length} files as one submission` : "Start the review");
    input.setCustomValidity(whyRefused(files, input.dataset));
  };
  input.addEventListener("change", chosen);
  addEventListener("pageshow", () => { // also on coming back to a form that was sent
    for (const form of document.forms) form.inert = false;
    say("toast", "");
    chosen();
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dragging");
    const files = event.dataTransfer?.files;
    if (files?.length) input.files = files;
    chosen();
  });
}

const fileInput = find("#file");
if (fileInput instanceof HTMLInputElement) acceptDrops(fileInput);
if (reviewPath) {
  const followLink = () => select(findings().find((finding) => `#${finding.id}` === location.hash));
  addEventListener("hashchange", followLink);
  followLink();
  void poll(false);
}
