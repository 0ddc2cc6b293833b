// What the two editors share: Rust's colours, wrapped lines, and marks that are set from outside.

import { syntaxHighlighting } from "@codemirror/language";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** @import { Range, StateEffectType } from "@codemirror/state" */

export const colours = syntaxHighlighting(classHighlighter);

const INDENT = Decoration.mark({ class: "indent-of-line" });

/** A chain such as `a.b().await` has no space, and is to wrap at a bracket, not within a word. */
const BREAKS = new MatchDecorator({
  regexp: /\)(?=\.\w)|\((?=[&\w]{8})/g,
  decoration: Decoration.mark({ class: "may-break" }),
});
const breaks = ViewPlugin.define(
  (view) => ({
    marks: BREAKS.createDeco(view),
    update(update) {
      this.marks = BREAKS.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);

/** A long line wraps, and goes on under its own indentation. style.css does the drawing. */
export const wrapping = [
  EditorView.lineWrapping,
  breaks,
  EditorView.decorations.compute(["doc"], ({ doc }) => {
    const marks = [];
    for (let number = 1; number <= doc.lines; number++) {
      const { from, text } = doc.line(number);
      const depth = text.search(/[^ ]/);
      if (depth <= 0) continue;
      const line = Decoration.line({ attributes: { style: `--depth: ${depth}ch` } });
      marks.push(line.range(from), INDENT.range(from, from + depth));
    }
    return Decoration.set(marks, true);
  }),
];

export const TWIN = Decoration.mark({ class: "twin" });
export const ARM = Decoration.line({ class: "twin-arm" });

/** @type {StateEffectType<Range<Decoration>[]>} */
export const setTwins = StateEffect.define();

/** The marks of the last `setTwins`. An edit takes them away. */
export const twins = StateField.define({
  create: () => Decoration.none,
  update(marks, transaction) {
    const effect = transaction.effects.find((each) => each.is(setTwins));
    if (effect) return Decoration.set(effect.value, true);
    return transaction.docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * Scrolls an editor, and never the page around it, until a position shows.
 * @param {EditorView} editor
 * @param {number} position
 * @param {boolean} atTop whether it is to be in the first line, even if it shows already
 */
export function reveal(editor, position, atTop = false) {
  const { scrollDOM } = editor;
  const scroll = () => {
    const { top, bottom } = editor.lineBlockAt(Math.min(position, editor.state.doc.length));
    const isHidden =
      top < scrollDOM.scrollTop || bottom > scrollDOM.scrollTop + 0.8 * scrollDOM.clientHeight;
    if (atTop) scrollDOM.scrollTop = top;
    else if (isHidden) scrollDOM.scrollTop = top - scrollDOM.clientHeight / 4;
  };
  scroll();
  // The height of a wrapped line is only an estimate until the line has been drawn.
  requestAnimationFrame(() => requestAnimationFrame(scroll));
}
