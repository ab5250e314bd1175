// Sends forms without leaving the page, and runs the form that edits a finding.

import { fieldOf, fill, find, on, say } from "./dom.js";
import { draft, dropDraft } from "./drafts.js";
import { numbered, select } from "./findings.js";
import { refresh, request } from "./live.js";

/** The forms that have been sent and not yet answered. @type {Map<HTMLElement, Promise<void>>} */
const sending = new Map();

/** Returns what a decision on a finding is waiting for, if anything. @type {(finding: Element) => Promise<void> | undefined} */
export const pending = (finding) => [...sending].find(([form]) => finding.contains(form))?.[1];

/** Shows a failure beside its form's button, or else over the page. @type {(form: HTMLElement, text: string) => void} */
function showFailure(form, text) {
  const beside = find(".failure", form);
  if (!beside) return say("toast", text);
  beside.textContent = text;
  if (text) beside.parentElement?.scrollIntoView({ block: "nearest" });
}

/** Shows what a finding has become, after which its edit can be saved again. @param {string | undefined} number */
async function catchUp(number) {
  await refresh();
  const card = numbered(number);
  const form = card && find(".edit[open] form", card);
  if (form) draft(form, { revision: card.dataset.revision ?? "" });
}

/** @type {(form: HTMLFormElement, submitter: HTMLElement | null) => Promise<void>} */
async function send(form, submitter) {
  say("toast", "");
  showFailure(form, "");
  const fields = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  const path = form.getAttribute("action") ?? ""; // form.action is the field of that name
  const { failure, stale, card } = await (form.method === "post" ? request(path, fields) : request(`${path}?${fields}`));
  const name = form.dataset.draft;
  if (failure) {
    if (stale) await catchUp(name);
    showFailure(find(`[data-draft="${name}"]`) ?? form, failure); // its card may have been renewed
    return;
  }
  if (name) dropDraft(form);
  if (name === "comment") {
    form.reset();
    select(card);
  }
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
    if (form.method === "post" && sending.has(form)) return;
    sending.set(form, send(form, event.submitter).finally(() => sending.delete(form)));
  }
});

// A double click would press the button that has taken the first one's place.
on("click", "[data-live] button", (_, event) => {
  if (event instanceof MouseEvent && event.detail > 1) event.preventDefault();
});

/** @param {Element} edit */
export function openEdit(edit) {
  edit.toggleAttribute("open", true);
  edit.scrollIntoView({ block: "nearest" });
  fieldOf(edit, "explanation")?.focus();
}

on("click", ".finding .edit > summary", (summary, event) => {
  event.preventDefault();
  openEdit(summary.parentElement ?? summary);
});

on("reset", ".edit form", (form) => {
  dropDraft(form);
  showFailure(form, "");
  // A reset leaves hidden fields as they are.
  fill(form, { revision: numbered(form.dataset.draft)?.dataset.revision, passage: "" });
  form.parentElement?.removeAttribute("open");
  form.parentElement?.querySelector("summary")?.focus();
});

// A comment from an earlier round is resolved if it complies, and only then.
on("change", ".edit form:has([name=outcome])", (form, { target }) => {
  const complies = fieldOf(form, "verdict")?.value === "complies";
  const resolved = fieldOf(form, "outcome")?.value === "resolved";
  if (complies === resolved) return;
  if (target === fieldOf(form, "outcome")) draft(form, { verdict: resolved ? "complies" : "does_not_comply" });
  else draft(form, { outcome: complies ? "resolved" : "still_open" });
});
