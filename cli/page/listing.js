// A pane of highlighted code.

import { byId, element, fill, remark, reveal } from "./dom.js";

/** @import { Lines } from "./format.js" */

/** A longer text is drawn only this many lines at a time. */
const MAX_LINES = 600;

const TOKEN =
  /(\/\/.*)|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)')|(\.await\b|\bLabel::\w+|\bSuspended\b|\bDone\b)|\b(as|async|break|const|continue|else|enum|fn|for|if|impl|in|let|loop|match|mod|move|mut|pub|return|static|struct|trait|unsafe|use|where|while)\b/;
/** A class for each group of `TOKEN`, after one for the text between tokens. */
const TOKEN_CLASSES = ["", "comment", "string", "point", "keyword"];

/**
 * @param {string} text
 * @param {number} number
 */
function drawLine(text, number) {
  const rest = text.trimStart();
  const pieces = rest.split(TOKEN).flatMap((piece, at) => {
    const kind = TOKEN_CLASSES[at % TOKEN_CLASSES.length];
    if (!piece || kind) return [piece && element("span", kind, piece)];
    // A long line wraps before a dot or after a bracket, not inside a name.
    return piece.split(/(?=\.[a-z])|(?<=\()/).flatMap((part) => [element("wbr", ""), part]);
  });
  const indent = element("span", "indent");
  const spaces = text.slice(0, text.length - rest.length).replaceAll("\t", "    ").length;
  indent.style.width = `${spaces / 2}ch`;
  const line = element("div", "line", indent, fill(element("span", "text"), pieces));
  line.dataset.number = String(number);
  return line;
}

/**
 * The lines of each part without the margin that they share, and a gap between the parts.
 * @param {string[]} lines
 * @param {Lines[]} parts
 */
function rowsOf(lines, parts) {
  return parts.flatMap(([first, last], index) => {
    const margin = new RegExp(`^ {0,${Math.max(0, lines[first - 1]?.search(/\S/) ?? 0)}}`);
    const rows = lines
      .slice(first - 1, last)
      .map((text, at) => ({ number: first + at, text: text.replace(margin, "") }));
    return index === 0 ? rows : [{ number: 0, text: "" }, ...rows];
  });
}

/** It is redrawn only when its text or its stretch changes, so that it keeps still. */
export class Listing {
  /** What is drawn. */
  #key = "";

  /** @param {string} id */
  constructor(id) {
    this.pane = byId(id);
  }

  /**
   * @param {string} text
   * @param {number} lit
   * @param {Lines | undefined} near The function or the arm around the lit line.
   * @param {Lines[]} [parts] The parts of the text to show, if not all.
   */
  show(text, lit, near, parts) {
    const { pane } = this;
    const key = `${near}\n${parts}\n${text}`;
    const find = () => pane.querySelector(`[data-number="${lit}"]`);
    if (key !== this.#key || !find()) this.#draw(text, lit, near, parts);
    this.#key = key;
    pane.querySelector(".lit")?.classList.remove("lit");
    const line = find();
    line?.classList.add("lit");
    // An arm's label sticks to the top of the pane, where it must not hide the lit line.
    const head = pane.querySelector(".stretch > :first-child");
    if (line === head) reveal(pane, line?.parentElement);
    else reveal(pane, line, line?.nextElementSibling ?? line, head?.clientHeight);
  }

  /** @type {Listing["show"]} */
  #draw(text, lit, near, parts) {
    const lines = text.trimEnd().split("\n");
    const rows = rowsOf(lines, parts ?? [[1, lines.length]]);
    const middle = rows.findIndex((row) => row.number === lit);
    const first = Math.max(0, Math.min(middle - MAX_LINES / 2, rows.length - MAX_LINES));
    const stretch = element("div", "stretch");
    const drawn = rows.slice(first, first + MAX_LINES).map(({ text, number }) => {
      const line = number ? drawLine(text, number) : element("div", "gap", "⋯");
      if (!near || number < near[0] || near[1] < number) return line;
      stretch.append(line);
      return stretch.childElementCount === 1 && stretch;
    });
    fill(this.pane, drawn);
    if (stretch.isConnected) reveal(this.pane, stretch.previousElementSibling ?? stretch, stretch);
  }

  /** @param {string} why There is nothing to show. */
  explain(why) {
    this.#key = "";
    fill(this.pane, [remark(why)]);
  }
}
