// Keeps what is typed in an edit or a comment, through a renewed card and a reload.

import { fieldOf, fill, find, on, reviewPath } from "./dom.js";
import { numbered, unpack } from "./findings.js";

/** @typedef {Record<string, string | boolean>} Draft the fields that were changed, by name */

const storageKey = `drafts ${reviewPath}`;

/** @type {() => Record<string, Draft>} */
function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");
  } catch {
    return {};
  }
}

/** By the name of its form, which is a finding's number or "comment". */
const drafts = stored();

function store() {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(drafts));
  } catch {
    // Without storage, a draft lasts as long as the page.
  }
}

/** Sets some of a form's fields, as if they had been typed. @type {(form: HTMLElement, values: Draft) => void} */
export function draft(form, values) {
  fill(form, values);
  keep(form, values);
}

/** @type {(form: HTMLElement, values: Draft) => void} */
function keep(form, values) {
  const name = form.dataset.draft;
  if (!name) return;
  drafts[name] = { revision: fieldOf(form, "revision")?.value ?? "", ...drafts[name], ...values };
  store();
}

/** @param {HTMLElement} form */
export function dropDraft(form) {
  delete drafts[form.dataset.draft ?? ""];
  store();
}

/** Opens the form with a name, and puts its draft in it. @param {string} name */
export function restoreDraft(name) {
  const card = numbered(name);
  if (card) unpack(card);
  const form = find(`[data-draft="${name}"]`);
  if (!form) return;
  fill(form, drafts[name] ?? {});
  form.closest("details")?.toggleAttribute("open", true);
}

export const restoreDrafts = () => Object.keys(drafts).forEach(restoreDraft);

on("input", "[data-draft]", (form, { target }) => {
  const field = /** @type {HTMLInputElement} */ (target);
  if (field.name) keep(form, { [field.name]: field.type === "checkbox" ? field.checked : field.value });
});
