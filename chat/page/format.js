// Words for states, times and costs.

/**
 * @typedef {object} Usage
 * @property {number} [turns]
 * @property {number} [input_tokens]
 * @property {number} [output_tokens]
 * @property {number} [cache_read_tokens]
 * @property {number} [cache_write_tokens]
 * @property {number} [dollars]
 * @property {boolean} [unpriced]
 */

/** @param {string} word */
export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** @param {number} n @param {string} noun */
export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Counts what the model has read, from the cache or not. @param {Usage} usage */
export const tokensIn = (usage) => (usage.input_tokens ?? 0) + (usage.cache_read_tokens ?? 0) + (usage.cache_write_tokens ?? 0);

/** @param {Usage} usage */
export function cost({ dollars = 0, unpriced }) {
  const amount = `$${dollars.toFixed(dollars > 0 && dollars < 1 ? 4 : 2)}`;
  if (!unpriced) return amount;
  return dollars > 0 ? `at least ${amount}` : "no price";
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = milliseconds / 1000;
  if (milliseconds < 1) return "<1 ms";
  if (seconds < 1) return `${Math.round(milliseconds)} ms`;
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

const minute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const second = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** @param {string} time */
export const dateAndTime = (time) => minute.format(new Date(time));

/** @param {string} time */
export const timeOfDay = (time) => second.format(new Date(time));
