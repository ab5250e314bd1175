// Starts the correction of a fact.

import { find, on, say } from "./dom.js";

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

on("click", "[data-fact]", (button) => correctFact(button.dataset));
