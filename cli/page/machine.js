// Which view of a machine is shown, and which of its lines a step is at.

/** @import { Lines, Machine, TracedFunction } from "./format.js" */

/** `return Done(sum)`, `return Ok(Done(()))`, `return returns.done(result)`, or a `?`. */
const EXIT = /\b(return|break) (\w+[(.])?[Dd]one\(|[\w)]\?/;

/**
 * The text to show, and which parts of it if not all.
 * @param {TracedFunction} traced
 * @param {boolean} isReal Whether the reader has asked for the real expansion.
 * @returns {[Machine, Lines[]?]}
 */
export function viewOf(traced, isReal) {
  if (isReal) return [traced];
  return traced.short ? [traced.short] : [traced, essence(traced)];
}

/**
 * For a trace that has no short view: only the expansion's labels, its frame and its `match`.
 * @param {Machine} expansion
 * @returns {Lines[] | undefined}
 */
function essence({ machine, arms }) {
  const bounds = Object.values(arms).flat();
  if (bounds.length === 0) return undefined;
  const lines = machine.split("\n");
  const declarations = lines.flatMap((text, at) => {
    if (!/^ {4}(enum Label|struct Frame).*[{<]$/.test(text)) return [];
    return [/** @type {Lines} */ ([at + 1, lines.indexOf("    }", at) + 1])];
  });
  return [...declarations, [Math.min(...bounds) - 1, Math.max(...bounds) + 1]];
}

/**
 * The line of the machine to light, and the arm around it.
 * @param {Machine} view
 * @param {string} label
 * @param {string | undefined} state
 * @param {string | undefined} statement The line of the source that is running, if that is known.
 * @returns {[number, Lines | undefined]}
 */
export function placeIn({ machine, arms }, label, state, statement) {
  if (!Object.hasOwn(arms, label)) return [1, undefined];
  const lines = machine.split("\n");
  const rowsIn = (/** @type {Lines} */ arm) =>
    lines.slice(arm[0] - 1, arm[1]).map((text, at) => ({ text, line: arm[0] + at, arm }));
  const own = rowsIn(arms[label]);
  const all = Object.values(arms).flatMap(rowsIn);

  if (statement !== undefined && state === "returned") {
    const exits = own.filter(
      ({ text }) => EXIT.test(text) || /\breturn (?!.*Suspended)/.test(text),
    );
    const twin = mostAlike(statement, [...exits, ...own]) ?? (exits.length === 1 && exits[0]);
    // `Ok(0) => return` is most like the head of its arm, which may drop values before it returns.
    const exit = twin && /\breturn\b/.test(statement) && exits.find((it) => it.line >= twin.line);
    if (twin) return [(exit || twin).line, twin.arm];
  } else if (statement !== undefined) {
    const twin = mostAlike(statement, [...own, ...all]);
    if (twin) return [twin.line, twin.arm];
  } else if (state === "returned") {
    // This trace does not say which way out it was, so one is lit only if there is no other.
    const exits = all.filter(({ text }) => EXIT.test(text));
    if (exits.length === 1) return [exits[0].line, exits[0].arm];
    return [Math.max(...Object.values(arms).flat()) + 1, undefined];
  }
  const wanted = { suspended: /\bSuspended\b/, calling: /\.resume\(/ }[state ?? ""];
  return [own.find(({ text }) => wanted?.test(text))?.line ?? arms[label][0], arms[label]];
}

/**
 * The first row that has the most of a statement's words, if it has half of them. The machine keeps
 * the user's statements nearly as they are written.
 * @template {{text: string}} Row
 * @param {string} statement
 * @param {Row[]} rows
 */
function mostAlike(statement, rows) {
  const words = (/** @type {string} */ text) => new Set(text.match(/\w+|[-+*/%]/g));
  const wanted = words(statement);
  const scores = rows.map(({ text }) => [...words(text)].filter((it) => wanted.has(it)).length);
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  return best > 0 && 2 * best >= wanted.size ? rows[scores.indexOf(best)] : undefined;
}
