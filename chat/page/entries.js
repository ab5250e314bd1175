// Shows the entries of a chat: messages, thinking, and calls with their sub-agents.

import { filesView, inputView, textOf } from "./content.js";
import { decisionForm } from "./decision.js";
import { el, fill, icon, listIn, setText } from "./dom.js";
import { indent } from "./json.js";
import { questionForm } from "./question.js";

/** @import {Row} from "./dom.js" */
/** @import {Question} from "./question.js" */
/** @import {Interrupt, Thread} from "./thread.js" */
/** @import {Call, Entry, Said, Written} from "./transcript.js" */

/**
 * Returns the function that shows entries in parent.
 * @param {HTMLElement} parent
 * @param {Thread} thread
 * @returns {(entries: Entry[]) => void}
 */
export function entriesIn(parent, thread) {
  /** @type {(item: {id: string, entry: Entry}) => Row<{entry: any}>} */
  const newRow = ({ entry }) => {
    const row = rowFor(entry, thread);
    return { node: row.node, update: (item) => row.update(item.entry) };
  };
  const show = listIn(parent, newRow);
  return (entries) => show(entries.map((entry) => ({ id: `${entry.kind} ${entry.id}`, entry }))); // a client chooses its messages' ids
}

/** @param {Entry} entry @param {Thread} thread @returns {Row<any>} */
function rowFor(entry, thread) {
  switch (entry.kind) {
    case "user":
      return saidRow(entry);
    case "assistant":
      return replyRow();
    case "reasoning":
      return thinkingRow();
    case "call":
      return callRow(entry, thread);
  }
}

/** @param {Said} said @returns {Row<Said>} */
function saidRow({ content }) {
  const text = textOf(content);
  const node = el("div", "said", el("span", "unseen", "You: "), filesView(content), text !== "" && el("p", { dir: "auto" }, text));
  return { node, update: ({ isQueued = false }) => node.classList.toggle("queued", isQueued) };
}

/** @returns {Row<Written>} */
function replyRow() {
  const node = el("p", { className: "reply", dir: "auto" });
  return { node, update: ({ text }) => setText(node, text) };
}

/** @returns {Row<Written>} */
function thinkingRow() {
  const glimpse = el("span", { className: "glimpse", ariaHidden: "true" });
  const whole = el("p", { dir: "auto" });
  return {
    node: el("details", "thinking", el("summary", {}, icon("open"), "Thinking", glimpse), whole),
    update({ text }) {
      setText(glimpse, text.slice(0, 200));
      setText(whole, text);
    },
  };
}

/** @param {Call} first @param {Thread} thread @returns {Row<Call>} */
function callRow(first, thread) {
  const status = el("span");
  const note = el("span", "glimpse");
  const body = el("div", "body");
  const details = el("details", {}, el("summary", {}, icon("open"), el("code", {}, first.name), note, status), body);
  const [inner, asked, questioned] = [el("div", "entries"), el("div"), el("div")];
  const node = el("div", "call", details, inner, asked, questioned);
  const showInner = entriesIn(inner, thread);
  const showAsked = interruptsIn(asked, thread);
  const showQuestions = questionsIn(questioned, first.id, thread);
  let call = first;

  /** @type {unknown[]} */
  let drawn = [];
  function drawBody() { // only for a reader, as a result can be long
    const { input, result } = call;
    if (!details.open || (drawn[0] === input && drawn[1] === Boolean(result))) return;
    drawn = [input, Boolean(result)];
    fill(body, el("h3", {}, "Input"), inputView(input));
    if (result) body.append(el("h3", {}, "Result"), el("pre", { className: "result", tabIndex: 0 }, indent(textOf(result.content))), filesView(result.content) || "");
  }
  details.ontoggle = drawBody;

  return {
    node,
    update(now) {
      call = now;
      const interrupts = call.result ? [] : thread.ending.interrupts.filter(({ toolCallId }) => toolCallId === call.id);
      const question = call.result ? undefined : thread.ending.waiting.find(({ toolCallId }) => toolCallId === call.id)?.question;
      const [tone, words] = interrupts.length > 0 ? ["waiting", "Needs your approval"] : statusOf(call, thread);
      status.className = `state ${tone}`;
      setText(status, words);
      setText(note, question ? "" : noteOf(call));
      node.classList.toggle("asks", interrupts.length > 0 || Boolean(question));
      drawBody();
      showInner(call.entries);
      showAsked(interrupts);
      showQuestions(question ? [question] : []);
    },
  };
}

/** @param {Call} call @param {Thread} thread @returns {[tone: string, words: string]} */
function statusOf({ id, result }, { ending, isFollowing }) {
  if (result?.failed) return ["failed", textOf(result.content).startsWith("The call was denied") ? "Denied" : "Failed"];
  if (result) return ["done", "Done"];
  const waitsFor = ending.waiting.find(({ toolCallId }) => toolCallId === id)?.for;
  if (waitsFor === "approval") return ["waiting", "Waits for approval"];
  if (waitsFor === "answer") return ["waiting", "Needs your answer"];
  if (waitsFor === "result") return ["running", "In progress"];
  return isFollowing ? ["running", "Running"] : ["", "Waiting"];
}

/** @param {Call} call */
function noteOf({ result, progress = "" }) {
  if (!result) return progress;
  return result.failed ? textOf(result.content) : "";
}

/**
 * Returns the function that shows a form in parent for each question of a call.
 * @param {HTMLElement} parent
 * @param {string} call
 * @param {Thread} thread
 * @returns {(questions: Question[]) => void}
 */
function questionsIn(parent, call, thread) {
  return listIn(parent, (/** @type {Question} */ question) => {
    const node = questionForm(thread.id, call, question, () => {
      if (node.contains(document.activeElement)) document.getElementById("message")?.focus();
      thread.ending.waiting = thread.ending.waiting.filter((other) => other.toolCallId !== call || other.question?.id !== question.id);
      thread.follow();
    });
    return { node, update() {} };
  });
}

/**
 * Returns the function that shows a form in parent for each interrupt.
 * @param {HTMLElement} parent
 * @param {Thread} thread
 * @returns {(interrupts: Interrupt[]) => void}
 */
export function interruptsIn(parent, thread) {
  return listIn(parent, (/** @type {Interrupt} */ { id, message, metadata }) => {
    const { name, input } = thread.transcript.calls.get(id) ?? { name: metadata?.step ?? "", input: JSON.stringify(metadata?.input ?? {}) };
    const { node } = decisionForm(thread.id, { id, name, input, reason: message }, () => {
      if (node.contains(document.activeElement)) document.getElementById("message")?.focus();
      thread.ending.interrupts = thread.ending.interrupts.filter((other) => other.id !== id);
      thread.follow();
    });
    if (!metadata) return { node, update() {} };
    return { node: el("div", "call asks", el("p", "step", `This ${name} needs your approval`), node), update() {} };
  });
}
