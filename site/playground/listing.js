// A view that is text. It is an editor that cannot be changed, so it has a cursor for the keyboard.

import { standardKeymap } from "@codemirror/commands";
import { rust } from "@codemirror/lang-rust";
import { Compartment, EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";

import { ARM, colours, reveal, setTwins, TWIN, twins, wrapping } from "./marks.js";

/** @import { Twin } from "./engine.js" */

const UNWRAPPED = Decoration.line({ class: "unwrapped" });

/** @type {Record<string, string>} */
const ANSI = { 1: "bold", 2: "faint", 32: "green", 33: "yellow", 35: "magenta", 36: "cyan" };

export class Listing {
  #editor;
  #style = new Compartment();
  #rust = [rust(), colours, wrapping, EditorView.editorAttributes.of({ class: "rust" })];

  /**
   * @param {HTMLElement} parent
   * @param {(word: string) => void} chosen hears of the word that the cursor is put on
   */
  constructor(parent, chosen) {
    const listen = EditorView.updateListener.of(({ state, selectionSet, docChanged }) => {
      if (!selectionSet || docChanged) return;
      const word = state.wordAt(state.selection.main.head);
      chosen(word ? state.sliceDoc(word.from, word.to) : "");
    });
    this.#editor = new EditorView({
      parent,
      extensions: [
        [
          EditorState.readOnly.of(true),
          keymap.of(standardKeymap),
          this.#style.of([]),
          twins,
          listen,
        ],
        // On a phone, a tap should not bring up the keyboard.
        EditorView.contentAttributes.of({
          "aria-label": "The machine",
          inputmode: "none",
          tabindex: "0",
        }),
      ],
    });
  }

  /**
   * @param {string} text Rust, or text with a terminal's colours
   * @param {boolean} isAnother whether it is no mere update of what is shown
   */
  show(text, isAnother) {
    const isReport = text.includes("\x1b[");
    const { plain, marks } = withoutEscapes(isReport ? reflowed(text) : text);
    // A line of source does not wrap, since the `^^^^^` has to stay under its words.
    const quoted = isReport ? [...plain.matchAll(/^ *\d* \|/gm)] : [];
    marks.push(...quoted.map(({ index }) => UNWRAPPED.range(index)));
    const style = isReport
      ? [wrapping, EditorView.decorations.of(Decoration.set(marks, true))]
      : this.#rust;
    const { scrollDOM, state } = this.#editor;
    this.#editor.dispatch({
      changes: difference(state.doc.toString(), plain),
      effects: this.#style.reconfigure(style),
    });
    if (isAnother) scrollDOM.scrollTo(0, 0);
  }

  /**
   * @param {Twin | undefined} twin
   * @param {boolean} mayScroll
   */
  light(twin, mayScroll) {
    const { doc } = this.#editor.state;
    const words = [...doc.toString().matchAll(/[\p{XID_Continue}]+/gu)];
    const found = words.filter((word) => word[0] === twin?.word);
    const marks = found.map((word) => TWIN.range(word.index, word.index + word[0].length));
    const arm = twin?.label ? this.#arm(twin.word) : [];
    this.#editor.dispatch({ effects: setTwins.of([...marks, ...arm.map((at) => ARM.range(at))]) });
    const first = arm[0] ?? found[0]?.index;
    if (mayScroll && first !== undefined) reveal(this.#editor, first);
  }

  /**
   * Where each line of a label's arm starts: the line `Fetch => …`, and those indented under it.
   * @param {string} label
   */
  #arm(label) {
    const { doc } = this.#editor.state;
    const lines = Array.from({ length: doc.lines }, (_, index) => doc.line(index + 1));
    const heads = [`${label} =>`, `Label::${label} =>`];
    const first = lines.findIndex(({ text }) => heads.some((it) => text.trim().startsWith(it)));
    if (first < 0) return [];
    const depth = (/** @type {number} */ index) => lines[index].text.search(/\S/);
    let end = first + 1;
    while (end < lines.length && depth(end) > depth(first)) end++;
    if (end > first + 1 && lines[end]?.text.trim().startsWith("}")) end++;
    return lines.slice(first, end).map((line) => line.from);
  }
}

/**
 * The one change that makes `after` of `before`. The lines around it need no new colours or layout.
 * @param {string} before
 * @param {string} after
 */
function difference(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

/**
 * Turns `ESC[32m … ESC[0m` into a mark on the text in between.
 * @param {string} text
 */
function withoutEscapes(text) {
  const [head, ...pieces] = text.split("\x1b[");
  const marks = [];
  let [plain, classes] = [head, ""];
  for (const piece of pieces) {
    const end = piece.indexOf("m");
    const [style, words] = [ANSI[piece.slice(0, end)], piece.slice(end + 1)];
    classes = style ? `${classes} ansi-${style}` : "";
    if (classes && words) {
      marks.push(
        Decoration.mark({ class: classes }).range(plain.length, plain.length + words.length),
      );
    }
    plain += words;
  }
  return { plain, marks };
}

/**
 * A report is laid out for a terminal. This puts each of its paragraphs and rows on one line, for
 * the page to wrap at its own width.
 * @param {string} report
 */
function reflowed(report) {
  /** @type {string[]} */
  const lines = [];
  // How far the row before is indented, and how many lines of a note there have been.
  let [rowDepth, noteLines] = [Infinity, 0];
  for (const line of report.split("\n")) {
    const { plain } = withoutEscapes(line);
    const depth = plain.match(/^ +\| +(?=[^ ^])/)?.[0].length;
    noteLines = /^\w+: /.test(plain) || (noteLines > 0 && plain !== "") ? noteLines + 1 : 0;
    const words = line.replace(/^(?:[ |]|\p{Cc}\[\d*m)*/u, (margin) => margin.replace(/[ |]/g, ""));
    if (noteLines > 2) lines[lines.length - 1] += ` ${words}`;
    else if (depth && depth > rowDepth) lines[lines.length - 1] += ` ${words}`;
    else {
      lines.push(depth ? `      ${words}` : line);
      rowDepth = depth ?? Infinity;
    }
  }
  return lines.join("\n");
}
