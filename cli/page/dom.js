// Building elements and words. A string always becomes a text node, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  return fill(made, children);
}

/**
 * Replaces the children of `parent`.
 * @template {Element | DocumentFragment} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
  return parent;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * A template tag for a phrase with elements in it.
 * @param {TemplateStringsArray} texts
 * @param {Child[]} parts
 */
export function say(texts, ...parts) {
  const children = texts.flatMap((text, index) => [text, parts[index]]);
  return fill(document.createDocumentFragment(), children);
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} text */
export const code = (text) => element("code", "", text);

/** @param {Child} text */
export const remark = (text) => element("p", "remark", text);

/**
 * "1 job", "2 jobs".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * "a, b and c".
 * @param {Child[]} items
 * @param {string} and What stands before the last one.
 */
export function listed(items, and = " and ") {
  const joint = (/** @type {number} */ at) => at > 0 && (at < items.length - 1 ? ", " : and);
  const children = items.flatMap((item, at) => [joint(at), item]);
  return fill(document.createDocumentFragment(), children);
}

/**
 * "src/main.rs:7", without the folders further up.
 * @param {{file: string, line: number}} place
 */
export const placeName = ({ file, line }) => `${file.split(/[/\\]/).slice(-2).join("/")}:${line}`;

const YEAR = 365.25 * 24 * 3600e6;

/** @param {number} microseconds */
export function duration(microseconds) {
  if (microseconds >= YEAR) return counted(Number((microseconds / YEAR).toPrecision(3)), "year");
  const rounded = Number(microseconds.toPrecision(3));
  if (rounded === 0) return "0 s";
  if (rounded < 1e3) return `${rounded} µs`;
  return rounded < 1e6 ? `${rounded / 1e3} ms` : `${rounded / 1e6} s`;
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function clipped(text, limit) {
  const characters = [...text];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : text;
}

/**
 * At most `limit` neighbours from `items`, among them `focus` if it is there.
 * @template T
 * @param {T[]} items
 * @param {T | undefined} focus
 * @param {number} limit
 */
export function around(items, focus, limit) {
  const index = focus === undefined ? 0 : Math.max(0, items.indexOf(focus));
  const start = Math.max(0, Math.min(index - (index % limit), items.length - limit));
  const shown = items.slice(start, start + limit);
  return { shown, before: start, after: items.length - start - shown.length };
}

/**
 * Scrolls `pane`, and nothing around it, if the stretch from `first` to `last` is not all in view.
 * @param {HTMLElement} pane
 * @param {Element | null | undefined} first
 * @param {Element | null | undefined} last
 * @param {number} covered How much of the top of the pane something that sticks there hides.
 */
export function reveal(pane, first, last = first, covered = 0) {
  if (!first || !last) return;
  const view = pane.getBoundingClientRect();
  const room = view.height - covered;
  const top = first.getBoundingClientRect().top - view.top - covered;
  const bottom = last.getBoundingClientRect().bottom - view.top - covered;
  if (top >= 0 && bottom <= room) return;
  pane.scrollTop += top - Math.max(0, (room - (bottom - top)) / 2);
}
