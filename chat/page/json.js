// Lays JSON out for reading. It works on the text, since parsing would round a large
// number and drop a repeated key.

const token = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+/g;
const deepestIndent = 20;

// These show as nothing, or change the order of the characters around them.
const unseen = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Writes each character that cannot be seen as its escape. @param {string} text */
export function reveal(text) {
  /** @param {string} unit */
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(unseen, (character) => character.split("").map(escape).join(""));
}

/** Returns no tokens unless the text is a JSON object or array. @param {string} text @returns {string[]} */
function tokensOf(text) {
  try {
    return JSON.parse(text) instanceof Object ? (text.match(token) ?? []) : [];
  } catch {
    return [];
  }
}

/** @param {string | undefined} word */
const opens = (word) => word === "{" || word === "[";

/** @param {string | undefined} word */
const closes = (word) => word === "}" || word === "]";

/** @param {string[]} words */
function layOut(words) {
  let text = "";
  let depth = 0;
  for (const [i, word] of words.entries()) {
    const last = words[i - 1];
    if (closes(word)) depth--;
    if (last === "," || opens(last) !== closes(word)) text += "\n" + "  ".repeat(Math.min(depth, deepestIndent));
    if (last === ":") text += " ";
    text += word.startsWith('"') ? reveal(JSON.stringify(JSON.parse(word))) : word;
    if (opens(word)) depth++;
  }
  return text;
}

/** Indents a JSON object or array, and returns any other text as it is. @param {string} text */
export const indent = (text) => layOut(tokensOf(text)) || text;

/**
 * Returns the fields of a JSON object, or undefined for any other text. A string that is not
 * blank loses its quotes.
 * @param {string} text
 */
export function fieldsOf(text) {
  const words = tokensOf(text);
  if (words[0] !== "{") return undefined;
  const fields = [];
  let start = 1;
  let depth = 0;
  for (const [i, word] of words.entries()) {
    if (depth === 1 && i > start && (word === "," || closes(word))) {
      const [name, , ...value] = words.slice(start, i);
      const string = value[0].startsWith('"') ? JSON.parse(value[0]) : "";
      const isText = string.trim() !== "";
      fields.push({ name: reveal(JSON.parse(name)), value: isText ? reveal(string) : layOut(value), isText });
      start = i + 1;
    }
    if (opens(word)) depth++;
    if (closes(word)) depth--;
  }
  return fields;
}
