// Shows a call's input, and the text and files of a message or a result.

import { el, icon } from "./dom.js";
import { fieldsOf, reveal } from "./json.js";

/** @import {Content, Part} from "./transcript.js" */

const pictures = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** Shows all of an input, however long. @param {string} json */
export function inputView(json) {
  const fields = fieldsOf(json);
  if (!fields) return el("pre", "input", reveal(json));
  if (fields.length === 0) return el("p", "input hint", "No input");
  return el("dl", "input", ...fields.map(({ name, value, isText }) => el("div", {}, el("dt", {}, name), el("dd", isText ? "" : "code", value))));
}

/** @param {Content} content */
export const textOf = (content) => (typeof content === "string" ? content : content.map((part) => part.text ?? "").join(""));

/** @param {Content} content */
export function filesView(content) {
  const files = typeof content === "string" ? [] : content.filter((part) => part.source);
  return files.length > 0 && el("div", "files", ...files.map(fileView));
}

/** Any file but a picture can only be saved, so that the browser never runs what is in it. @param {Part} part */
function fileView({ source, metadata }) {
  const name = metadata?.filename ?? "file";
  if (!source?.value) return el("span", "file", icon("file"), name);
  if (pictures.includes(source.mimeType)) return el("img", { src: `data:${source.mimeType};base64,${source.value}`, alt: name });
  return el("a", { className: "file", href: `data:application/octet-stream;base64,${source.value}`, download: name }, icon("file"), name);
}
