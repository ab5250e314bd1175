// The box in which a message is written.

import { explain } from "./api.js";
import { button, el, fill, icon, setText } from "./dom.js";

/** @import {Content, Part} from "./transcript.js" */

const largestFile = 32 << 20; // bytes; the model takes no larger request

/** What has been written and not sent, by conversation. @type {Map<string, {text: string, files: Part[]}>} */
const drafts = new Map();

/**
 * @param {() => string} key names the draft
 * @param {{send: (content: Content) => Promise<void>, stop: () => Promise<void>}} actions
 */
export function composer(key, actions) {
  const text = el("textarea", { id: "message", rows: 1, dir: "auto", placeholder: "Write a message", ariaLabel: "Message" });
  const picker = el("input", { type: "file", multiple: true, hidden: true });
  const attach = el("button", { type: "button", className: "quiet square", ariaLabel: "Attach files", title: "Attach an image, a PDF or text" }, icon("clip"));
  const stopButton = el("button", { type: "button", id: "stop", hidden: true }, icon("stop"), "Stop");
  const sendButton = el("button", { id: "send", className: "primary square", ariaLabel: "Send" }, icon("send"));
  const chips = el("div", "files");
  const problem = el("p", { className: "problem", role: "alert" });
  const node = el("form", "composer", problem, el("div", "box", chips, attach, text, stopButton, sendButton, picker));

  /** @type {Part[]} */
  let files = [];

  /** @param {string} words @param {Part[]} parts */
  function set(words, parts) {
    if (text.value !== words) text.value = words;
    if (files !== parts) fill(chips, ...parts.map(chip));
    files = parts;
    drafts.set(key(), { text: words, files });
  }

  /** @param {Part} file */
  function chip(file) {
    const name = file.metadata?.filename;
    const remove = button("quiet square", () => {
      set(text.value, files.filter((other) => other !== file));
      text.focus();
    }, icon("cross"));
    remove.ariaLabel = `Remove ${name}`;
    return el("span", "file", icon("file"), name, remove);
  }

  /** @param {FileList | null | undefined} chosen */
  async function add(chosen) {
    setText(problem, "");
    for (const file of Array.from(chosen ?? [])) {
      try {
        const part = await partOf(file);
        set(text.value, [...files, part]);
      } catch (error) {
        setText(problem, `${file.name} cannot be attached: ${/** @type {Error} */ (error).message}`);
      }
    }
  }

  async function send() {
    const [words, parts] = [text.value.trim(), files];
    if (words === "" && parts.length === 0) return;
    setText(problem, "");
    set("", []);
    try {
      await actions.send(words === "" ? parts : [...parts, { type: "text", text: words }]);
    } catch (error) {
      set(`${words}\n${text.value}`.trim(), [...parts, ...files]); // nothing that was written is lost
      setText(problem, explain(error));
    }
  }

  node.onsubmit = (event) => {
    event.preventDefault();
    send();
  };
  text.oninput = () => set(text.value, files);
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  };
  text.onpaste = ({ clipboardData }) => {
    if (!clipboardData?.types.includes("text/plain")) add(clipboardData?.files); // a spreadsheet copies a picture with its text
  };
  node.ondragover = (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  };
  node.ondrop = (event) => {
    if (event.dataTransfer?.files.length) event.preventDefault();
    add(event.dataTransfer?.files);
  };
  attach.onclick = () => picker.click();
  picker.onchange = () => {
    add(picker.files);
    picker.value = "";
    text.focus();
  };
  stopButton.onclick = () => {
    setText(problem, "");
    text.focus();
    actions.stop().catch((error) => setText(problem, explain(error)));
  };

  const draft = drafts.get(key());
  set(draft?.text ?? "", draft?.files ?? []);
  return { node, text, stopButton };
}

/** @param {File} file @returns {Promise<Part>} */
async function partOf(file) {
  if (file.size > largestFile) throw new Error("it is larger than 32 MB.");
  if (file.size === 0) throw new Error("it is empty.");
  const reader = new FileReader();
  reader.readAsDataURL(file);
  await new Promise((resolve) => (reader.onloadend = resolve));
  if (reader.error) throw reader.error;
  const url = String(reader.result);
  return {
    type: file.type.startsWith("image/") ? "image" : "document",
    source: { type: "data", value: url.slice(url.lastIndexOf(",") + 1), mimeType: file.type },
    metadata: { filename: file.name },
  };
}
