// `explain` lays its report out for a terminal. This makes it one that wraps at the page's width.

import { Decoration } from "@codemirror/view";

/** @typedef {{ from: number, to: number, style: string }} Mark */
/** @typedef {{ text: string, marks: Mark[] }} Line */

/** @type {Record<string, string>} */
const ANSI = { 1: "bold", 2: "faint", 32: "green", 33: "yellow", 35: "magenta", 36: "cyan" };

/**
 * Each row and each paragraph becomes one line. A `^^^^^` could not stay under words that wrap, so
 * those words are underlined.
 * @param {string} report
 */
export function forPage(report) {
  /** @type {Line[]} */
  const lines = [];
  /** @type {Line | undefined} */
  let source;
  // How far the row before is indented, and how many lines of a note there have been.
  let [rowDepth, noteLines] = [Infinity, 0];
  for (const line of report.split("\n").map(withoutEscapes)) {
    const [margin, carets] = line.text.match(/^ +\| +(\^+ ?)?/) ?? [];
    const isNote = /^\w+: /.test(line.text) || (noteLines > 0 && line.text !== "");
    noteLines = isNote ? noteLines + 1 : 0;
    if (margin && carets) {
      // A column counts characters, of which JavaScript counts some twice.
      const at = (/** @type {number} */ column) =>
        [...(source?.text ?? "")].slice(0, column).join("").length;
      const [from, to] = [margin.indexOf("^"), margin.trimEnd().length].map(at);
      source?.marks.push({ from, to, style: "pointed-at" });
      lines.push(joined({ text: "    ", marks: [] }, line, margin.length));
      rowDepth = Infinity;
    } else if (noteLines > 2 || (margin && margin.length > rowDepth)) {
      lines.push(joined(lines.pop() ?? line, line, line.text.search(/[^ |]/)));
    } else {
      lines.push(margin ? joined({ text: "      ", marks: [] }, line, margin.length) : line);
      rowDepth = margin?.length ?? Infinity;
      if (/^ *\d+ \|/.test(line.text)) source = line;
    }
  }
  const whole = lines.reduce((before, line) => joined(before, line, 0, "\n"));
  const marks = whole.marks
    .filter(({ from, to }) => from < to)
    .map(({ from, to, style }) => Decoration.mark({ class: style }).range(from, to));
  return { text: whole.text, marks: Decoration.set(marks, true) };
}

/**
 * @param {Line} first
 * @param {Line} second
 * @param {number} start how much of the second to leave out
 * @returns {Line}
 */
function joined(first, second, start, gap = " ") {
  const head = first.text + gap;
  const moved = (/** @type {number} */ at) => head.length + Math.max(0, at - start);
  const marks = second.marks.map((it) => ({ ...it, from: moved(it.from), to: moved(it.to) }));
  return { text: head + second.text.slice(start), marks: [...first.marks, ...marks] };
}

/**
 * Turns `ESC[32m … ESC[0m` into a mark on the text in between.
 * @param {string} line
 * @returns {Line}
 */
function withoutEscapes(line) {
  const [head, ...pieces] = line.split("\x1b[");
  const marks = [];
  let [text, style] = [head, ""];
  for (const piece of pieces) {
    const end = piece.indexOf("m");
    const [name, words] = [ANSI[piece.slice(0, end)], piece.slice(end + 1)];
    style = name ? `${style} ansi-${name}` : "";
    if (style) marks.push({ from: text.length, to: text.length + words.length, style });
    text += words;
  }
  return { text, marks };
}
