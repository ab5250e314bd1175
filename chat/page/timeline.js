// The view of a run's records and cost, for a supervisor.

import { explain, get, stop } from "./api.js";
import { refresh, runs, viewer, watch } from "./catalog.js";
import { inputView } from "./content.js";
import { button, el, fill, setText } from "./dom.js";
import { capital, cost, counted, dateAndTime, duration, timeOfDay, tokensIn } from "./format.js";
import { indent } from "./json.js";

/** @import {Usage} from "./format.js" */
/** @typedef {{id: string, name: string, input?: string, child?: string}} StepCall */

/**
 * @typedef {object} Step
 * @property {string} kind
 * @property {string} time
 * @property {number} [duration] in nanoseconds
 * @property {Usage} [usage]
 * @property {string} [model]
 * @property {string} [text]
 * @property {number} [files]
 * @property {StepCall[]} [calls]
 * @property {string} [by]
 * @property {string} [reason]
 * @property {boolean} [denied]
 * @property {boolean} [failed]
 * @property {boolean} [unsent]
 * @property {boolean} [posted]
 */

/** @typedef {{id: string, user: string, parent?: string, state: string, total: Usage, steps: Step[]}} Timeline */

// A sub-agent's records change no list, so a run that is not over is read again this often.
const unfinishedPause = 5000;

/** The heading and the tone of each kind of record. Any other kind is its own heading. @type {Record<string, [string, string?]>} */
const kinds = {
  opening: ["Started"],
  post: ["Message", "message"],
  user: ["Message", "message"],
  reply: ["Reply", "running"],
  gate: ["Rules tightened for"],
  approval: ["Approved", "done"],
  edit: ["Input edited for", "waiting"],
  start: ["Running"],
  progress: ["Progress of"],
  suspend: ["Waiting for", "waiting"],
  wake: ["Woke"],
  detach: ["Went on without"],
  arrival: ["The model got the result of"],
  result: ["Result of", "done"],
  hold: ["A hook held the", "waiting"],
  verdict: ["A hook allowed it"],
  cancel: ["Stopped", "failed"],
  rewind: ["The last exchange was left out"],
  strip: ["Earlier thinking was left out"],
  summary: ["The history was summarized"],
  tools: ["The tools changed"],
  upgrade: ["Upgraded"],
  fork: ["Copied from another run"],
};

/** @param {HTMLElement} main @param {AbortSignal} signal @param {string} id */
export function showTimeline(main, signal, id) {
  const title = el("h1", { dir: "auto" }, "Timeline");
  const link = el("a", { hidden: true });
  const problem = el("p", { className: "problem", role: "alert" });
  const stopButton = button("", () => stop(id).then(refresh, (error) => setText(problem, explain(error))), "Stop");
  const facts = el("dl", "facts");
  const list = el("ol", "timeline");
  stopButton.hidden = true;
  main.append(el("header", {}, title, link, stopButton), el("div", "scroller", el("div", "column", problem, facts, list)));

  let shown = 0; // steps
  let isOver = false;

  /** @param {Timeline} run */
  function draw(run) {
    if (run.steps.length < shown) return; // a later answer came first
    isOver = run.state === "done" || run.state === "stopped";
    const firstMessage = run.steps.find((step) => step.kind === "post" || step.kind === "user");
    setText(title, firstMessage?.text?.slice(0, 200) || "Timeline");
    setText(link, run.parent ? "Back to its caller" : "Open the chat");
    link.href = run.parent ? `#/runs/${encodeURIComponent(run.parent)}` : `#/chat/${encodeURIComponent(id)}`;
    link.hidden = !run.parent && run.user !== viewer.user;
    stopButton.hidden = isOver || Boolean(run.parent);
    fill(facts, ...factsOf(run).map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));
    for (; shown < run.steps.length; shown++) {
      if (!run.steps[shown].posted) list.append(stepView(run.steps[shown], run.steps[shown - 1])); // its post is shown
    }
  }

  async function read() {
    try {
      draw(await get(`api/runs/${encodeURIComponent(id)}`));
      setText(problem, "");
    } catch (error) {
      setText(problem, explain(error));
    }
  }

  let records = -1;
  watch(() => {
    const before = records;
    records = runs.get(id)?.records ?? 0;
    if (records !== before) read();
  }, signal);
  const timer = setInterval(() => {
    if (!isOver && !document.hidden) read();
  }, unfinishedPause);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** @param {Timeline} run @returns {[string, Node | string][]} */
function factsOf({ id, user, state, total, steps }) {
  const elapsed = Date.parse(steps[steps.length - 1].time) - Date.parse(steps[0].time);
  return [
    ["State", el("span", `state ${state}`, capital(state))],
    ["Cost", cost(total)],
    ["Tokens in", tokensIn(total).toLocaleString("en")],
    ["Tokens out", (total.output_tokens ?? 0).toLocaleString("en")],
    ["Replies", String(total.turns ?? 0)],
    ["Elapsed", duration(elapsed)],
    ["User", user],
    ["Id", el("code", {}, id)],
  ];
}

/** @param {Step} step @returns {[string, string?]} */
function headingOf({ kind, denied, failed, text }) {
  if (denied) return [kind === "verdict" ? "A hook denied it" : "Denied", "failed"];
  if (failed) return ["Result of", "failed"];
  if (kind === "progress" && !text) return ["Spent by"];
  return kinds[kind] ?? [capital(kind)];
}

/** @param {Step} step */
function notesOf(step) {
  const { usage } = step;
  return [
    step.by && `by ${step.by}`,
    step.unsent && "not sent to the model",
    step.files && counted(step.files, "file"),
    step.model,
    step.duration && duration(step.duration / 1e6),
    usage && counted(tokensIn(usage) + (usage.output_tokens ?? 0), "token"),
  ].filter(Boolean);
}

/** @param {Step} step @param {Step} [previous] */
function stepView(step, previous) {
  const { kind, time, text, reason, usage, calls = [] } = step;
  const [heading, tone = ""] = headingOf(step);
  const isNewDay = !previous || new Date(previous.time).toDateString() !== new Date(time).toDateString();
  const subject = kind !== "reply" && calls.length > 0 && el("code", {}, calls.map(({ name }) => name).join(", "));
  const notes = [isNewDay ? dateAndTime(time) : timeOfDay(time), ...notesOf(step)];
  const isOutput = kind === "result" && !step.failed;
  return el("li", tone,
    el("header", {}, el("b", {}, heading), subject, el("span", "hint", notes.join(" · ")), usage && el("span", "cost", cost(usage))),
    text && (isOutput ? el("pre", { className: "result", tabIndex: 0 }, indent(text)) : el("p", { dir: "auto" }, text)),
    reason && el("p", { dir: "auto" }, reason),
    ...calls.map(callView),
  );
}

/** @param {StepCall} call */
function callView({ name, input, child }) {
  if (!input) return false;
  const link = child && el("a", { href: `#/runs/${encodeURIComponent(child)}` }, "The sub-agent's timeline");
  return el("div", "card made", el("header", {}, el("code", {}, name), link), inputView(input));
}
