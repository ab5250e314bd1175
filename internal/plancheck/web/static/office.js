// This script is for what surrounds a review: forms that keep what was put in them,
// a list that stays current, and signing in.

const followMilliseconds = 3000;
const headers = { "Plancheck-Fragment": "1" };

/** @param {string} text */
function toast(text) {
  const region = document.getElementById("toast");
  if (region) region.textContent = text;
}

/** Puts an element in place of the one with its id, and returns it, unless they are alike. @param {string} html */
function put(html) {
  const holder = document.createElement("div");
  holder.innerHTML = html;
  const fresh = holder.firstElementChild;
  const old = fresh && document.getElementById(fresh.id);
  if (!(fresh instanceof HTMLElement) || !old || old.isEqualNode(fresh)) return undefined;
  old.replaceWith(fresh);
  return fresh;
}

/** Shows why a form was refused or, with no text, that it was not. @type {(form: HTMLFormElement, text: string) => void} */
function showRefusal(form, text) {
  const alert = form.querySelector(".refusal");
  if (!(alert instanceof HTMLElement) || !alert.lastElementChild) return;
  alert.lastElementChild.textContent = text;
  alert.hidden = !text;
  if (text) alert.scrollIntoView({ block: "nearest" });
}

/** Sends a form without leaving the page, so that a refusal loses no file. @type {(form: HTMLFormElement, submitter: HTMLElement | null) => Promise<void>} */
async function send(form, submitter) {
  const body = new FormData(form, submitter);
  showRefusal(form, "");
  form.inert = true;
  toast(form.dataset.stay ?? "");
  try {
    const response = await fetch(form.action, { method: "POST", headers, body });
    const made = response.headers.get("Location");
    if (made) return location.assign(made);
    const text = await response.text();
    if (response.ok) {
      const fresh = put(text);
      (fresh?.querySelector("summary") ?? fresh)?.focus();
    } else {
      const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain"); // and not a proxy's page
      showRefusal(form, isOurs ? text : `The server answered with error ${response.status}.`);
    }
  } catch {
    showRefusal(form, "The server cannot be reached, or a file has changed since it was chosen.");
  }
  form.inert = false;
  toast("");
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.dataset.stay === undefined) return;
  event.preventDefault();
  void send(form, event.submitter);
});

document.querySelector("#add-code [type=file]")?.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  const megabytes = (target.files?.[0]?.size ?? 0) / 2 ** 20;
  target.setCustomValidity(megabytes > Number(target.dataset.max) ? `The limit is ${target.dataset.max} MB: import the code in parts.` : "");
});

/** Closes the visitor's menu at Escape, or at a click elsewhere. @param {Event} event */
function closeMenu(event) {
  const menu = document.getElementById("visitor");
  const isInside = event.target instanceof Node && menu?.contains(event.target);
  if (event instanceof KeyboardEvent ? event.key === "Escape" : !isInside) menu?.removeAttribute("open");
}
document.addEventListener("click", closeMenu);
document.addEventListener("keydown", closeMenu);

/** Takes a step again and again, while the tab is shown. @param {() => Promise<void>} step */
function repeat(step) {
  setTimeout(async () => {
    if (!document.hidden) await step();
    repeat(step);
  }, followMilliseconds);
}

const staleNotice = "This list may be out of date: the server cannot be reached, or you are signed out.";

/** Renews the list of projects, and keeps the focus on the link or the button that has it. */
async function followProjects() {
  const response = await fetch(document.getElementById("projects")?.dataset.follow ?? "/", { headers }).catch(() => undefined);
  const html = response?.ok ? await response.text().catch(() => "") : "";
  if (!html) return toast(staleNotice);
  if (document.getElementById("toast")?.textContent === staleNotice) toast("");

  /** @type {(control: Element) => string | null | undefined} */
  const targetOf = (control) => control.getAttribute("href") ?? control.closest("form")?.getAttribute("action");
  const focused = document.querySelector("#projects :focus");
  const controls = [...(put(html)?.querySelectorAll("a, button") ?? [])].filter((control) => control instanceof HTMLElement);
  if (focused) controls.find((control) => targetOf(control) === targetOf(focused))?.focus({ preventScroll: true });
}

/** Goes on to the link once another tab has signed in. @param {HTMLFormElement} form */
async function followSignIn(form) {
  const response = await fetch("/sign-in", { headers, redirect: "manual" }).catch(() => undefined);
  if (response?.type === "opaqueredirect") form.submit();
}

if (document.getElementById("projects")) repeat(followProjects);
const signIn = document.getElementById("sign-in");
if (signIn instanceof HTMLFormElement) {
  signIn.action += location.hash; // which a redirect keeps, and the server never sees
  repeat(() => followSignIn(signIn));
}
