// What the page says of the words that every machine has, and no source.

/** @import { Twin } from "./engine.js" */

const LABEL = "The label says which arm runs next. It is how a poll knows where to go on.";
const FRAME = "The frame holds what has to outlive a poll, since a poll's own locals do not.";
const WAIT = "This part of the frame holds the future that is being awaited.";

const SENTENCES = {
  Label: LABEL,
  label: LABEL,
  Frame: FRAME,
  frame: FRAME,
  Wait: WAIT,
  wait: WAIT,
  Slot: "A `Slot` is a field of the frame that may be empty, like an `Option`.",
  Done: "`Done` holds a call's result. It is the machine's `Poll::Ready`.",
  Suspended: "`Suspended` is the machine's `Poll::Pending`. The next poll runs this arm again.",
  resume: "`resume` polls the awaited future, which is `Done` or has to wait.",
  continuation: "The `continuation` tells the awaited future whom to resume when it can go on.",
};

/** @type {Twin[]} */
export const GLOSSARY = Object.entries(SENTENCES).map(([word, sentence]) => ({
  word,
  sentence,
  label: false,
  places: [],
}));
