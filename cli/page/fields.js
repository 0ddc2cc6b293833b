// The rows of a frame: its variables, the future that it awaits, and the arrows between them.

import { clipped, code, counted, element, listed, remark, say } from "./dom.js";

/** @import { Awaited, Reasons, Variable, View } from "./format.js" */

/**
 * What each reason means, and what stands in for a missing value, if the trace says no more.
 * @type {Record<string, string[]>}
 */
const REASONS = {
  live: ["It is read again.", "not printable"],
  borrowed: ["It has been lent, so it stays where it is.", "lent out"],
  destructor: [
    "It is never read again, but is dropped only when its scope ends.",
    "kept for its drop",
  ],
};

/**
 * @param {View} now
 * @param {View} before
 * @param {Reasons} reasons Why each variable crosses the label of `now`.
 */
export function drawFields(now, before, reasons) {
  const unused = [...reasons];
  // Shadowing gives several variables one name, so each old one is matched only once.
  const gone = [...before.variables];
  const kept = now.variables.map((variable) => {
    const at = gone.findIndex((old) => old.name === variable.name && old.type === variable.type);
    const [old] = at < 0 ? [] : gone.splice(at, 1);
    const differs =
      old?.value !== undefined && variable.value !== undefined && old.value !== variable.value;
    const own = unused.findIndex(([name]) => name === variable.name);
    return drawVariable(
      variable,
      !old ? "added" : differs ? "changed" : "",
      differs ? old.value : undefined,
      own < 0 ? undefined : unused.splice(own, 1)[0][1],
    );
  });
  const { awaited } = now;
  if (awaited) {
    const borrowed = awaited.borrows.flatMap((at) => now.variables[at] ?? []);
    kept.push(drawAwaited(awaited, borrowed, before.label === now.label ? "" : "added"));
    if (borrowed.length > 0) drawArrows(kept, awaited.borrows);
  }
  return [...kept, ...gone.map((variable) => drawVariable(variable, "removed"))];
}

/**
 * Each row draws its own piece of a line that rises from the last row, so no layout is measured.
 * @param {HTMLElement[]} rows
 * @param {number[]} targets
 */
function drawArrows(rows, targets) {
  const [top, last] = [Math.min(...targets), rows.length - 1];
  rows.forEach((row, at) => {
    if (at > top) row.append(element("i", "arrow up"));
    if (at >= top && at < last) row.append(element("i", "arrow down"));
    if (at === last) row.append(element("i", "arrow across"));
    if (targets.includes(at)) row.append(element("i", "arrow across head"));
  });
}

/**
 * @param {Variable} variable
 * @param {string} change
 * @param {string} [was] Its value before, if that differs.
 * @param {string} [because] Why it is kept.
 */
function drawVariable({ name, type, size, reason, value, hidden }, change, was, because) {
  const [general, standIn] = Object.hasOwn(REASONS, reason) ? REASONS[reason] : ["", ""];
  const meaning = because ? `Why it is here: ${because}.` : general;
  const [old, fresh] = was && value ? fromDifference(was, value) : [was, value];
  const shown = fresh === undefined ? element("i", "", hidden ?? standIn) : clipped(fresh, 70);
  const why = `Its value is hidden: ${hidden ?? "it has no Debug, or is not safe to read here"}.`;
  return drawRow(
    change,
    [name, say`${old !== undefined && say`${element("del", "", clipped(old, 30))} → `}${shown}`],
    `${shortType(type)} · ${bytes(size)} · ${reason}`,
    say`${code(`${name}: ${type}`)}, ${counted(size, "byte")}. ${meaning}`,
    value === undefined ? why : code(value),
  );
}

/**
 * Both texts, without most of a long beginning that they share.
 * @param {string} one
 * @param {string} other
 */
function fromDifference(one, other) {
  // Of a long value the trace has both ends. What is added at its end shifts the last one.
  const [[head, tail], [otherHead, otherTail]] = [one, other].map((it) => it.split("…"));
  if (head === otherHead && tail && otherTail && tail !== otherTail) {
    const shift = tail.indexOf(otherTail.slice(0, 40));
    if (shift > 0) return fromDifference(tail.slice(shift), otherTail);
  }
  const [a, b] = [[...one], [...other]];
  const differsAt = a.findIndex((character, at) => character !== b[at]);
  const shared = differsAt < 0 ? a.length : differsAt;
  return shared < 25 ? [one, other] : [a, b].map((it) => `…${it.slice(shared - 15).join("")}`);
}

/**
 * A value that passes through the frame: an await's output, or the function's result.
 * @param {string} name
 * @param {string} value
 */
export function drawPassing(name, value) {
  return drawRow("passing", [name, clipped(value, 70)], "", code(value));
}

/**
 * @param {Awaited} awaited
 * @param {Variable[]} borrowed
 * @param {string} change
 */
function drawAwaited({ type, size }, borrowed, change) {
  const names = listed(borrowed.map(({ name }) => code(name)));
  const lesson =
    borrowed.length > 0 &&
    say`It borrows ${names}, so it may point into its own frame. If the frame moved, that pointer would dangle, which is why a future is pinned before it is polled.`;
  return drawRow(
    `awaited ${change}`,
    ["awaits", shortType(type)],
    bytes(size),
    say`The awaited future lies in the frame too: ${code(type)}, ${counted(size, "byte")}.`,
    lesson,
  );
}

/**
 * @param {string} className
 * @param {[name: string, value: Node | string]} field
 * @param {string} about
 * @param {(Node | string | false)[]} remarks What a click unfolds.
 */
function drawRow(className, [name, value], about, ...remarks) {
  const summary = element(
    "summary",
    `field ${className}`,
    element("span", "name", name),
    element("span", "value", value),
    element("span", "about", about),
  );
  return element("div", "row", element("details", "", summary, ...remarks.map(remark)));
}

/** @param {number} size */
const bytes = (size) => `${size.toLocaleString("en")} B`;

/**
 * rustc names a closure, an `async` block and a plain async fn's future alike: `upload::{{closure}}`.
 * @param {string} type
 */
const shortType = (type) => clipped(type.replace(/(::\{\{closure\}\})+/g, "::{…}"), 32);
