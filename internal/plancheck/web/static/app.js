// The server renders everything. This script puts what it sends in place, ties
// findings to their passages, and adds keys.

const pollMilliseconds = 500;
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

/** @type {(name: string) => void} */
function showTab(name) {
  const tab = find(`#tab-${name}`);
  if (tab?.checkVisibility()) tab.click(); // a wide screen always shows the report
}

/** Marks the open finding's passage, and returns it. @returns {Element | null} */
function highlight() {
  const { number, passage } = current()?.dataset ?? {};
  for (const mark of document.querySelectorAll("#report .current")) mark.classList.remove("current");
  const marks = document.querySelectorAll(`#report [data-findings~="${number}"]`);
  for (const mark of marks) mark.classList.add("current");
  return marks[0]?.querySelector("circle") ?? marks[0] ?? find(`#passage-${passage}`);
}

/** Scrolls the report to the open finding's passage, unless it is well in view. */
function reveal() {
  const mark = highlight();
  const pane = find("#report")?.getBoundingClientRect();
  if (!mark || !pane) return;
  const { top, bottom } = mark.getBoundingClientRect();
  const margin = pane.height / 8;
  if (top < pane.top + margin || bottom > pane.bottom - margin) mark.scrollIntoView({ block: "center" });
}

/** Builds the inside of a finding's card, which the server sends in a noscript element. @param {Element} card */
function unpack(card) {
  const packed = find(":scope > noscript", card);
  if (packed) packed.outerHTML = packed.textContent ?? "";
}

/** @type {(finding: HTMLDetailsElement | undefined) => void} */
function select(finding) {
  if (!finding) return;
  unpack(finding);
  showTab("findings");
  if (!finding.checkVisibility()) find("[name=filter][value=all]")?.click();
  finding.open = true;
  find("summary", finding)?.focus({ preventScroll: true });
  finding.scrollIntoView({ block: "nearest" });
  reveal();

  const section = find(".section", finding);
  const quote = find(".section mark", finding);
  if (section && quote) {
    section.scrollTop += quote.getBoundingClientRect().top - section.getBoundingClientRect().top - section.clientHeight / 2;
  }
  history.replaceState(null, "", `#${finding.id}`);
}

/** Puts each element in place of the one with its id. @param {string} html */
function apply(html) {
  const holder = document.createElement("div");
  holder.innerHTML = html;
  for (const fresh of Array.from(holder.children)) {
    const old = document.getElementById(fresh.id);
    if (old?.hasAttribute("open")) unpack(fresh);
    if (!old) {
      find("#findings")?.append(fresh);
    } else if (!old.isEqualNode(fresh)) {
      const focused = old.contains(document.activeElement);
      fresh.toggleAttribute("open", old.hasAttribute("open"));
      old.replaceWith(fresh);
      if (focused) find("summary, button", fresh)?.focus({ preventScroll: true });
    }
  }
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
    url.searchParams.set("after", findings().at(-1)?.dataset.number ?? "0");
    url.searchParams.set("stamp", find("#progress")?.dataset.stamp ?? "");
    const headers = { "Plancheck-Fragment": "1" };
    try {
      const response = await fetch(url, body ? { method: "POST", headers, body } : { headers });
      const text = await response.text();
      if (!response.ok) say("toast", text);
      else if (text) apply(text);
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

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof Element)) return;
  const card = target.closest(".finding > summary")?.parentElement;
  const numbers = target.closest("[data-findings]")?.getAttribute("data-findings")?.split(" ");
  if (card instanceof HTMLDetailsElement) {
    event.preventDefault();
    card.open = !card.open;
    if (card.open) select(card);
    else highlight();
  } else if (numbers) { // of findings that quote the same words, take each in turn
    const next = numbers[(numbers.indexOf(current()?.dataset.number ?? "") + 1) % numbers.length];
    select(findings().find((finding) => finding.dataset.number === next));
  } else if (target.closest("[data-show]")) {
    showTab("report");
    reveal();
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

/** Lets a report be dropped anywhere on the page. @param {HTMLInputElement} input */
function acceptDrops(input) {
  const chosen = () => {
    const file = input.files?.[0];
    say("file-name", file?.name ?? "Drop a report here, or choose one");
    const max = Number(input.dataset.max);
    input.setCustomValidity(file && file.size > max ? `This report is too large: the limit is ${max >> 20} MB.` : "");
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
    say("toast", files?.length === 1 ? "" : "Drop one report at a time.");
    if (files?.length === 1) input.files = files;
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
