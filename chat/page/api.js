// Requests to the handler, wherever it is mounted.

const root = new URL("..", import.meta.url);

/** A Refusal is an answer with an error's status. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} init */
async function request(path, init) {
  const response = await fetch(new URL(path, root), init);
  if (response.ok) return response;
  const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain"); // a proxy sends a page
  const sentence = isOurs ? (await response.text()).trim() : "";
  throw new Refusal(response.status, sentence || `The server answered with the status ${response.status}.`);
}

/** @param {string} path @returns {Promise<any>} */
export async function get(path) {
  const response = await request(path, { signal: AbortSignal.timeout(60_000) });
  return response.json();
}

/** @param {string} path @param {string} json @param {AbortSignal} [signal] */
export const post = (path, json, signal) => request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: json, signal });

/** Cancels a conversation's run. @param {string} id */
export const stop = (id) => post(`api/chat/${encodeURIComponent(id)}/stop`, "{}");

/** Reports whether the same request may well succeed in a moment. @param {unknown} error */
export const isPassing = (error) => !(error instanceof Refusal) || [502, 503, 504].includes(error.status);

/** @param {unknown} error */
export function explain(error) {
  if (!(error instanceof Refusal)) return "The server cannot be reached.";
  return error.status === 401 ? "You are signed out. Sign in from another tab to keep what you have typed here." : error.message;
}

/** Waits longer after each failure in a row, and not as long as other clients do. @param {number} failures */
export function backOff(failures) {
  const longest = Math.min(250 * 2 ** failures, 5000);
  return new Promise((resolve) => setTimeout(resolve, longest * (0.5 + Math.random() / 2)));
}

/** Returns a random id. crypto.randomUUID would need HTTPS. */
export const newID = () => Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * Yields the handler's server-sent events, which have a line each. It throws if the
 * connection is cut, or lacks even the comments that keep it alive.
 * @param {Response} response
 * @returns {AsyncGenerator<any>}
 */
export async function* eventsOf(response) {
  const longestSilence = 50_000;
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  const hangUp = () => reader.cancel().catch(() => {}); // it fails if the connection has
  let unfinished = "";
  try {
    for (;;) {
      const timer = setTimeout(hangUp, longestSilence);
      const { done, value } = await reader.read().finally(() => clearTimeout(timer));
      if (done) throw new Error("the stream was cut");
      const lines = value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length));
      }
    }
  } finally {
    hangUp();
  }
}
