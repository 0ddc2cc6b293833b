// The editor in which the reader writes.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { rust } from "@codemirror/lang-rust";
import { indentOnInput, indentUnit } from "@codemirror/language";
import { diagnosticCount, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";

import { ARM, colours, reveal, setTwins, TWIN, twins, wrapping } from "./marks.js";

/** @import { Problem, Twin } from "./engine.js" */

// A `'` is not among them, since it may begin a lifetime.
const PAIRS = EditorState.languageData.of(() => [
  { closeBrackets: { brackets: ["(", "[", "{", '"'] } },
]);

export class Source {
  #editor;

  /**
   * @param {HTMLElement} parent
   * @param {string} code
   * @param {{ edited: (byHand: boolean) => void, moved: () => void }} listener
   */
  constructor(parent, code, listener) {
    const listen = EditorView.updateListener.of((update) => {
      const byHand = update.transactions.some((each) => !each.isUserEvent("load"));
      if (update.docChanged) listener.edited(byHand);
      else if (update.selectionSet) listener.moved();
    });
    this.#editor = new EditorView({
      parent,
      doc: code,
      extensions: [
        // Tab is not bound, so that it goes on to the next control.
        keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        [history(), lineNumbers(), indentOnInput(), indentUnit.of("    ")],
        [PAIRS, closeBrackets()],
        [rust(), colours, wrapping, twins, listen],
        EditorView.contentAttributes.of({ "aria-label": "Rust source", tabindex: "0" }),
      ],
    });
  }

  get code() {
    return this.#editor.state.doc.toString();
  }

  /** Replaces the whole text. An undo brings the old one back. */
  set code(code) {
    this.#editor.dispatch({
      changes: { from: 0, to: this.#editor.state.doc.length, insert: code },
      selection: { anchor: 0 },
      userEvent: "load",
    });
    reveal(this.#editor, 0);
  }

  get cursor() {
    return this.#editor.state.selection.main.head;
  }

  /** @param {number} position */
  lineAt(position) {
    return this.#editor.state.doc.lineAt(position).number;
  }

  /** @param {number} position */
  reveal(position) {
    reveal(this.#editor, position);
  }

  /** @param {number} position is to be in the first line in sight */
  scrollTo(position) {
    reveal(this.#editor, position, true);
  }

  /**
   * Marks a line, and shows it unless the reader is typing elsewhere.
   * @param {number} number
   */
  lightLine(number) {
    const { from } = this.#editor.state.doc.line(number);
    this.#editor.dispatch({ effects: setTwins.of([ARM.range(from)]) });
    if (!this.#editor.hasFocus) this.reveal(from);
  }

  /** @param {Problem | undefined} problem */
  mark(problem) {
    if (!problem && diagnosticCount(this.#editor.state) === 0) return;
    const severity = /** @type {const} */ ("error");
    const marks = [];
    if (problem?.place) {
      // The place of a bracket that is never closed has no width, and a mark needs some.
      const { from, to } = problem.place;
      const end = Math.max(to, Math.min(from + 1, this.#editor.state.doc.lineAt(from).to));
      marks.push({ from, to: end, message: problem.message, severity });
    }
    this.#editor.dispatch(setDiagnostics(this.#editor.state, marks));
  }

  /** @param {Twin | undefined} twin */
  light(twin) {
    const places = twin?.places.filter(({ from, to }) => from < to);
    const marks = places?.map(({ from, to }) => TWIN.range(from, to));
    this.#editor.dispatch({ effects: setTwins.of(marks ?? []) });
  }
}
