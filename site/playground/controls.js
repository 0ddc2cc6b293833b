// The page's switches, its lists and its sentence.

import { prose } from "./dom.js";

/** @import { Among } from "./engine.js" */
/** @import { Settings } from "./link.js" */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

export const functions = element("functions", HTMLSelectElement);
export const passes = element("passes", HTMLSelectElement);
export const edition = element("edition", HTMLSelectElement);
export const releaseDead = element("release-dead", HTMLInputElement);
export const views = [...element("views", HTMLElement).querySelectorAll("input")];

/** @param {Settings} settings */
export function showSettings(settings) {
  edition.value = settings.edition;
  releaseDead.checked = settings.releaseDead;
  for (const view of views) view.checked = view.value === settings.view;
}

/** @param {Among} among */
export function showFunctions(among) {
  const names = among.functions.map((each) => each.name);
  fill(functions, names, among.function);
}

/**
 * @param {HTMLSelectElement} list
 * @param {string[]} names
 * @param {number} chosen
 */
export function fill(list, names, chosen) {
  list.replaceChildren(...names.map((name) => new Option(name)));
  list.selectedIndex = chosen;
  list.hidden = names.length < 2;
}

/**
 * Shows a sentence, with what stands in `backticks` as code.
 * @param {string} text
 * @param {boolean} isError
 */
export function say(text, isError = false) {
  const line = prose(text);
  const sentence = element("sentence", HTMLElement);
  sentence.classList.toggle("error", isError);
  // A screen reader speaks each change.
  if (sentence.textContent !== line.textContent) sentence.replaceChildren(line);
}

/** On a phone the whole page scrolls, and its header can make way for the view. */
export function scrollPastHeader() {
  const header = document.querySelector("header")?.getBoundingClientRect();
  if (header && header.bottom > 0) scrollBy(0, header.bottom);
}
