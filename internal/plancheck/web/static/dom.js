// What every module needs of the page.

const mentionMilliseconds = 10_000;

/** The address of the review that the page shows, if it shows one. */
export const reviewPath = document.body.dataset.review;

/** @type {(selector: string, root?: ParentNode) => HTMLElement | null} */
export const find = (selector, root = document) => root.querySelector(selector);

/** Handles an event on or inside any element that matches a selector. @type {(type: string, selector: string, handle: (element: HTMLElement, event: Event) => void) => void} */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element ? event.target.closest(selector) : null;
    if (element) handle(/** @type {HTMLElement} */ (element), event);
  });
}

/** @type {(id: string, text: string) => void} */
export function say(id, text) {
  const region = document.getElementById(id);
  if (region && region.textContent !== text) region.textContent = text;
}

/** Shows news for a while, where an error would stay. @param {string} text */
export function mention(text) {
  say("toast", text);
  setTimeout(() => find("#toast")?.textContent === text && say("toast", ""), mentionMilliseconds);
}

on("click", "#toast", () => say("toast", ""));

/** @type {(name: string) => void} */
export function showTab(name) {
  const tab = find(`#tab-${name}`);
  if (tab?.checkVisibility()) tab.click(); // a wide screen always shows the report
}

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/** @type {(form: ParentNode, name: string) => Field | null} */
export const fieldOf = (form, name) => form.querySelector(`[name="${name}"]`);

/** Sets the fields that a form has. @type {(form: ParentNode, values: Record<string, string | boolean | undefined>) => void} */
export function fill(form, values) {
  for (const [name, value] of Object.entries(values)) {
    const field = fieldOf(form, name);
    if (field instanceof HTMLInputElement && typeof value === "boolean") field.checked = value;
    else if (field) field.value = String(value ?? "");
  }
}
