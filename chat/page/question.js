// The form in which a user answers what an MCP server asks during a call.

import { explain, post, Refusal } from "./api.js";
import { button, el, setText } from "./dom.js";
import { reveal } from "./json.js";

/** @typedef {{id: string, message: string, schema?: string, url?: string}} Question */

/**
 * A Field is the control for one property of the form's schema.
 * @typedef {object} Field
 * @property {HTMLElement} control
 * @property {() => string | undefined} read gives JSON, in which a number is as it was typed, or nothing for a blank
 */

/**
 * @param {string} run
 * @param {string} call
 * @param {Question} question
 * @param {() => void} onAnswered is also called if it turns out to have been answered elsewhere
 */
export function questionForm(run, call, question, onAnswered) {
  const { properties = {}, required = [] } = JSON.parse(question.schema ?? "{}");
  const fields = Object.entries(properties).map(([name, property]) => {
    const isRequired = required.includes(name) && property.default === undefined;
    const { control, read } = fieldFor(property);
    Object.assign(control, { name, required: isRequired });
    return { name, read, label: el("label", {}, captionOf(name, property, isRequired), control) };
  });
  const problem = el("p", { className: "problem", role: "alert" });
  const accept = el("button", "primary accept", question.url ? "I have finished there" : "Send");
  const actions = el("div", "actions", accept, button("decline", () => submit(false), "Decline"));
  const message = el("p", { dir: "auto" }, el("b", {}, "The tool's server asks: "), reveal(question.message));
  const node = el("form", { className: "decision question", ariaLabel: "Answer a question" }, message, linkTo(question.url), ...fields.map(({ label }) => label), problem, actions);
  let isBusy = false;

  function values() {
    const filled = fields.filter(({ read }) => read() !== undefined);
    return `{${filled.map(({ name, read }) => `${JSON.stringify(name)}:${read()}`).join(",")}}`;
  }

  /** @param {boolean} accepted */
  async function submit(accepted) {
    if (isBusy) return;
    isBusy = true;
    const head = JSON.stringify({ call, question: question.id, accepted }).slice(0, -1);
    try {
      await post(`api/runs/${encodeURIComponent(run)}/answers`, `${head},"values":${accepted ? values() : null}}`);
    } catch (error) {
      const isGone = error instanceof Refusal && [404, 409].includes(error.status);
      if (!isGone) return setText(problem, explain(error));
    } finally {
      isBusy = false;
    }
    onAnswered();
  }

  node.onsubmit = (event) => {
    event.preventDefault();
    submit(true);
  };
  return node;
}

/** Shows the whole address as the browser reads it, so that no host can pass for another. @param {string} [address] */
function linkTo(address) {
  const url = address ? URL.parse(address) : null;
  if (!url || !["http:", "https:"].includes(url.protocol)) return undefined;
  const link = el("a", { href: url.href, target: "_blank", rel: "noreferrer" }, url.href);
  return el("p", {}, "It wants you to visit a page of ", el("b", {}, url.host), ": ", link);
}

/** @param {string} name @param {any} property @param {boolean} isRequired */
function captionOf(name, { title, description, default: fallback }, isRequired) {
  let caption = String(title ?? name);
  if (fallback !== undefined) caption += ` (default ${JSON.stringify(fallback)})`;
  else if (!isRequired) caption += " (optional)";
  return reveal(description ? `${caption}: ${description}` : caption);
}

/** @param {any} property @returns {Field} */
function fieldFor(property) {
  const isList = property.type === "array";
  const options = optionsOf(isList ? (property.items ?? {}) : property);
  if (options.length > 0 && isList) {
    const control = el("select", { multiple: true, size: Math.min(options.length, 8) }, ...options);
    const chosen = () => Array.from(control.selectedOptions, ({ value }) => value);
    return { control, read: () => (chosen().length > 0 ? `[${chosen().join(",")}]` : undefined) };
  }
  if (options.length > 0) {
    const control = el("select", {}, el("option"), ...options);
    return { control, read: () => control.value || undefined };
  }
  const control = el("input", { type: "text", autocomplete: "off" });
  return { control, read: () => jsonOf(control.value.trim(), property.type) };
}

/** Returns an option for each value that a schema allows, with its JSON. @param {any} schema */
function optionsOf({ type, enum: values = [], enumNames = [], oneOf = [], anyOf = [] }) {
  /** @param {unknown} value @param {unknown} title */
  const option = (value, title) => el("option", { value: JSON.stringify(value) }, reveal(String(title ?? value)));
  if (type === "boolean") return [option(true, "Yes"), option(false, "No")];
  const titled = [...oneOf, ...anyOf].filter((choice) => choice.const !== undefined);
  return [...[...values].map((value, i) => option(value, enumNames[i])), ...titled.map((choice) => option(choice.const, choice.title))];
}

const jsonNumber = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/** What is not of its type goes as text, for the server to say why. @param {string} text @param {string} type */
function jsonOf(text, type) {
  if (text === "") return undefined;
  if (type === "array") return JSON.stringify(text.split(",").map((item) => item.trim()));
  const isNumber = ["integer", "number"].includes(type) && jsonNumber.test(text);
  return isNumber ? text : JSON.stringify(text);
}
