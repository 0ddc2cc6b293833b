// What the program has printed so far.

import { byId, element, fill } from "./dom.js";

/** @import { Step } from "./model.js" */

/** Only this many characters of the output are drawn, the last ones. */
const MAX_OUTPUT = 50_000;

const BACKTRACE = /^stack backtrace:\n((?: +\S.*\n)+(?:note: .*\n)?)/m;
/** What a terminal takes for a colour, a move of the cursor or a link. */
// eslint-disable-next-line no-control-regex
const ESCAPE = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|\(B)/g;

/**
 * @param {string} output
 * @param {Step} step
 * @param {Step} scene The step whose own part is marked.
 */
export function showOutput(output, { printed: [, end] }, { printed: [from, to] }) {
  const pane = byId("output");
  const first = Math.max(0, end - MAX_OUTPUT);
  const part = (/** @type {number} */ start, /** @type {number} */ stop) =>
    folded(output.slice(Math.max(first, start), stop).replace(ESCAPE, ""));
  const fresh = from < to && first < to && element("mark", "", ...part(from, to));
  fill(pane, [first > 0 && "…", ...part(0, from), fresh, ...part(to, end)]);
  pane.scrollTop = pane.scrollHeight;
  // Of a long message, such as a panic's, the beginning matters most.
  const top = fresh ? fresh.getBoundingClientRect().top : Infinity;
  pane.scrollTop += Math.min(0, top - pane.getBoundingClientRect().top);
}

/**
 * The text with each backtrace folded away.
 * @param {string} text
 */
function folded(text) {
  const fold = (/** @type {string} */ lines) =>
    element("details", "", element("summary", "", "stack backtrace"), lines);
  return text.split(BACKTRACE).map((piece, at) => (at % 2 ? fold(piece) : piece));
}
