// Takes the files of a submission.

import { find, say } from "./dom.js";

/** @type {(files: File[], limits: DOMStringMap) => string} */
function whyRefused(files, { max, most }) {
  if (files.length > Number(most)) return `A submission has at most ${most} files.`;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  return size > Number(max) ? `This report is too large: the limit is ${Number(max) >> 20} MB in all.` : "";
}

/** Lets a report be dropped anywhere on the page. @param {HTMLInputElement} input */
function acceptDrops(input) {
  const chosen = () => {
    const files = [...(input.files ?? [])];
    say("file-name", files.map((file) => file.name).join("\n") || "Drop a report here, or choose one");
    say("start", files.length > 1 ? `Review these ${files.length} files as one submission` : "Start the review");
    input.setCustomValidity(whyRefused(files, input.dataset));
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
    const { target, dataTransfer } = event;
    const receiver = target instanceof HTMLInputElement && target.type === "file" ? target : input; // such as the responses
    if (dataTransfer?.files.length) receiver.files = dataTransfer.files;
    chosen();
  });
}

const fileInput = find("#file");
if (fileInput instanceof HTMLInputElement) acceptDrops(fileInput);
