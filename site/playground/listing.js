// A view that is text. It is an editor that cannot be changed, so it has a cursor for the keyboard.

import { standardKeymap } from "@codemirror/commands";
import { rust } from "@codemirror/lang-rust";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";

import { ARM, colours, reveal, setTwins, TWIN, twins, wrapping } from "./marks.js";
import { forPage } from "./report.js";

/** @import { Twin } from "./engine.js" */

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
    const report = text.includes("\x1b[") ? forPage(text) : undefined;
    const style = report ? [wrapping, EditorView.decorations.of(report.marks)] : this.#rust;
    const { scrollDOM, state } = this.#editor;
    this.#editor.dispatch({
      changes: difference(state.doc.toString(), report?.text ?? text),
      effects: this.#style.get(state) === style ? [] : this.#style.reconfigure(style),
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
    const head = (/** @type {string} */ text) => text.match(/^ *(?:\S+::)?(\S+) =>/)?.[1];
    const first = lines.findIndex(({ text }) => head(text) === label);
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
