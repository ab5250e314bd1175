// Builds the page from nodes. Nothing here parses markup, so a string is always text.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties or only a class
 * @param {Child[]} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** Returns an element of index.html. @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** Returns one of the symbols in index.html. @param {string} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#${name}-icon`);
  return svg;
}

/** @param {string} className @param {() => unknown} onclick @param {Child[]} children */
export const button = (className, onclick, ...children) => el("button", { type: "button", className, onclick }, ...children);

/** Only adds to a text that has grown, which keeps what the reader has selected. @param {Element} element @param {string} text */
export function setText(element, text) {
  const node = element.firstChild;
  if (!(node instanceof Text) || !text.startsWith(node.data)) element.textContent = text;
  else if (text.length > node.length) node.appendData(text.slice(node.length));
}

/**
 * A Row shows one item of a list, and is told of each new state of it.
 * @template Item
 * @typedef {{node: HTMLElement, update: (item: Item) => void}} Row
 */

/**
 * Returns the function that shows a list in parent. An item keeps its row for as long as it
 * keeps its id, and with it the focus and whatever has been opened or typed there.
 * @template {{id: string}} Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => Row<Item>} newRow
 * @returns {(items: Item[]) => void}
 */
export function listIn(parent, newRow) {
  /** @type {Map<string, Row<Item>>} */
  const rows = new Map();
  return (items) => {
    const byID = new Map(items.map((item) => [item.id, item]));
    for (const [id, row] of rows) {
      if (byID.has(id)) continue;
      row.node.remove();
      rows.delete(id);
    }
    let next = parent.firstChild;
    for (const [id, item] of byID) {
      const row = rows.get(id) ?? newRow(item);
      rows.set(id, row);
      row.update(item);
      if (row.node === next) next = next.nextSibling;
      else parent.insertBefore(row.node, next);
    }
  };
}

/** Returns a function that has draw called before the next frame, once. @param {() => void} draw */
export function eachFrame(draw) {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      draw();
    });
  };
}
