// Keeps the page's address in step with its settings.

import { fragment, settingsOf } from "./link.js";
import { Store } from "./storage.js";

/** @import { Settings } from "./link.js" */

/** Browsers limit how often the address may change, so it lags. A reload finds the rest here. */
const lag = new Store("sessionStorage", "address");
let timer = 0;

/** @param {string} code the default code */
export function read(code) {
  const kept = lag.all();
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  // A reload may have taken the address just before it was last written.
  const isBehind =
    arrival?.type === "reload" ||
    (arrival?.type === "back_forward" && (kept.get("shown") ?? "") === location.hash);
  return settingsOf((isBehind && kept.get("meant")) || location.hash, code);
}

/** @param {Settings} settings */
export function writeSoon(settings) {
  lag.set("shown", location.hash);
  lag.set("meant", fragment(settings));
  clearTimeout(timer);
  if (location.hash !== `#${fragment(settings)}`) timer = window.setTimeout(write, 300, settings);
}

/** @param {Settings} settings */
export function write(settings) {
  clearTimeout(timer);
  history.replaceState(null, "", `#${fragment(settings)}`);
}

/**
 * Goes on to other settings, from which Back returns.
 * @param {Settings} from
 * @param {Settings} to
 */
export function go(from, to) {
  write(from);
  history.pushState(null, "", `#${fragment(to)}`);
}
