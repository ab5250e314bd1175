// The form in which a person approves, edits or denies a call.

import { explain, post, Refusal } from "./api.js";
import { noteDecided, refresh } from "./catalog.js";
import { inputView } from "./content.js";
import { button, el, fill, setText } from "./dom.js";
import { indent } from "./json.js";

/** @import {Pending} from "./catalog.js" */

const gone = "This call no longer waits for a decision.";

/**
 * @param {string} run
 * @param {Pending} call
 * @param {() => void} [onDecided]
 * @returns {{node: HTMLElement, close: () => void}} close is for a call that was settled elsewhere
 */
export function decisionForm(run, call, onDecided) {
  const input = el("div", {}, inputView(call.input));
  const fields = el("div");
  const problem = el("p", { className: "problem", role: "alert" });
  const actions = el("div", "actions");
  const reason = call.reason && el("p", "reason", call.reason);
  const node = el("form", { className: "decision", tabIndex: -1, ariaLabel: `Decide on ${call.name}` }, reason, input, fields, problem, actions);
  let isBusy = false;
  let isClosed = false;
  let confirm = () => {};

  /** Takes the focus along, which would be lost with the button that has it. @param {Node[]} buttons @param {HTMLElement} [field] @param {string} [label] */
  function show(buttons, field, label) {
    const hadFocus = node.contains(document.activeElement);
    fill(fields, field && el("label", {}, label, field));
    fill(actions, ...buttons);
    setText(problem, "");
    input.hidden = field instanceof HTMLTextAreaElement;
    if (field || hadFocus) (field ?? node).focus();
  }

  function offer() {
    show([button("primary approve", () => submit(true), "Approve"), button("edit", edit, "Edit"), button("deny", deny, "Deny")]);
  }

  function edit() {
    const text = el("textarea", { className: "code", value: indent(call.input), spellcheck: false, rows: 6 });
    confirm = () => submit(true, { edited: text.value });
    show([el("button", "primary", "Approve as edited"), button("quiet", offer, "Cancel")], text, "The input, as JSON");
  }

  function deny() {
    const text = el("input", { type: "text" });
    confirm = () => submit(false, { reason: text.value });
    show([el("button", "danger", "Deny"), button("quiet", offer, "Cancel")], text, "A reason, if you like. The model and the user will see it");
  }

  /** @param {string} outcome @param {string} tone */
  function close(outcome, tone) {
    isClosed = true;
    show([el("p", { className: `outcome ${tone}`, role: "status" }, outcome)]);
  }

  /** @param {boolean} approved @param {{edited?: string, reason?: string}} details */
  async function submit(approved, { edited, reason } = {}) {
    if (isBusy) return;
    const fault = edited === undefined ? "" : faultIn(edited);
    setText(problem, fault);
    if (fault) return;
    isBusy = true;
    try {
      await post(`api/runs/${encodeURIComponent(run)}/decisions`, bodyOf({ call: call.id, approved, reason }, edited));
      if (edited) fill(input, inputView(edited));
      close(approved ? "Approved" : "Denied", approved ? "done" : "failed");
    } catch (error) {
      const isGone = error instanceof Refusal && [404, 409].includes(error.status);
      if (!isGone) return setText(problem, explain(error));
      close(gone, "");
    } finally {
      isBusy = false;
    }
    noteDecided(run, call.id);
    refresh();
    onDecided?.();
  }

  node.onsubmit = (event) => {
    event.preventDefault();
    confirm();
  };
  node.onkeydown = (event) => {
    if (event.key === "Escape" && !isClosed) offer();
  };
  offer();
  return {
    node,
    close() {
      if (!isBusy && !isClosed) close(gone, "");
    },
  };
}

/** @param {string} json */
function faultIn(json) {
  try {
    JSON.parse(json);
  } catch (error) {
    return `That is not JSON: ${/** @type {Error} */ (error).message}`;
  }
  return json.trimStart().startsWith("{") ? "" : "The input must be a JSON object, in braces.";
}

/** Sends an edited input as it was typed, since parsing would round a large number. @param {object} decision @param {string} [edited] */
function bodyOf(decision, edited) {
  const json = JSON.stringify(decision);
  return edited === undefined ? json : `${json.slice(0, -1)},"input":${edited}}`;
}
