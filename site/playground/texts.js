// The list of texts to choose from: the reader's own, which the browser keeps, and the examples.

import { element } from "./controls.js";
import { Store } from "./storage.js";

/** `site/build.js` fills this in. */
export const EXAMPLES = /** @type {{ title: string, code: string }[]} */ (
  JSON.parse(process.env.EXAMPLES ?? "")
);

/** By when each was begun. */
const own = new Store("localStorage", "text");
/**
 * The texts that another has replaced in the editor. An undo may bring one back.
 * @type {Set<string>}
 */
const replaced = new Set();
const list = element("examples", HTMLSelectElement);

element("given", HTMLElement).append(
  ...EXAMPLES.map(({ title }, at) => new Option(`${at + 1}. ${title}`)),
);

/**
 * Saves an edit. To change one of the reader's texts updates it, and to change any other begins one.
 * @param {string} before
 * @param {string} after
 */
export function keepEdit(before, after) {
  const texts = [...own.all()];
  const known = [...texts.map(([, code]) => code), ...EXAMPLES.map(({ code }) => code)];
  if (known.includes(after) || replaced.has(after)) return;
  const key = texts.find(([, code]) => code === before)?.[0];
  own.set(key ?? `${Date.now()}-${texts.length}`, after.trim() && after);
}

/** @param {string} code is about to be replaced by another text */
export function leave(code) {
  replaced.add(code);
}

/** @type {string[]} */
let listed = [];

/** @param {string} code the text in the editor */
export function showTexts(code) {
  const texts = [...own.all()].sort(([a], [b]) => b.localeCompare(a)).map(([, text]) => text);
  const group = element("own", HTMLElement);
  group.replaceChildren(...texts.map((text) => new Option(`Yours: ${titleOf(text)}`)));
  group.hidden = texts.length === 0;
  listed = [...texts, ...EXAMPLES.map((example) => example.code)];
  list.selectedIndex = 1 + listed.indexOf(code);
}

/** @param {(code: string) => void} listener */
export function onChoice(listener) {
  list.onchange = () => listener(listed[list.selectedIndex - 1]);
}

/** @param {string} code */
function titleOf(code) {
  const name = code.match(/\bfn\s+([\p{XID_Continue}]+)/u)?.[1] ?? code.trim().split("\n")[0];
  const lines = code.trim().split("\n").length;
  return `${name.slice(0, 30)}, ${lines} ${lines === 1 ? "line" : "lines"}`;
}
