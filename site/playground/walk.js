// Draws one moment of a walk, and hears the reader's choice. views/src/walk/moment.rs has the types.

import { element, scrollPastHeader } from "./controls.js";
import { make, prose } from "./dom.js";

/** @typedef {"same" | "new" | "gone"} Change */
/** @typedef {{ name: string, line: number, why: string, change: Change }} Value */
/** @typedef {{ function: string, locals: Value[], change: Change }} Call */
/** @typedef {{ text: string, borrows: string[], mayBorrow: string[], given: string[] }} Awaited */
/** @typedef {{ function: string, label: string, fields: Value[], awaited: Awaited | null, change: Change }} Frame */
/**
 * @typedef {object} Moment
 * @property {number} taken
 * @property {number} polls
 * @property {number} line
 * @property {string} label
 * @property {Call[]} stack
 * @property {Frame[]} frames
 * @property {string[]} drops
 * @property {({ kind: keyof WORDS, way?: undefined } | { kind: "way", way: string })[]} choices
 */

const WORDS = { poll: "Poll", next: "Next", ready: "Ready", notYet: "Not yet", cancel: "Cancel" };
/**
 * Whose part the reader plays, by the first of the choices.
 * @type {Record<string, string>}
 */
const ROLES = {
  poll: "You are the scheduler.",
  next: "The poll is running.",
  ready: "Is that future ready?",
  way: "No values here, so choose.",
};

export class Walk {
  #panel = element("walk", HTMLElement);
  #ways = element("ways", HTMLElement);
  #back = element("undo-choice", HTMLElement);
  #restart = element("restart", HTMLElement);
  /** @type {number[]} */
  #choices = [];
  #listener;

  /** @param {(choices: number[]) => void} listener hears of the walk that the reader wants */
  constructor(listener) {
    this.#listener = listener;
    this.#back.onclick = () => listener(this.#choices.slice(0, -1));
    this.#restart.onclick = () => listener([]);
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, target } = event;
    // An editor and a list need all their keys, and the views need their arrows.
    const owners = /^\d$/.test(key) ? ".cm-editor, select" : ".cm-editor, select, input";
    const isTaken = target instanceof Element && target.closest(owners);
    if (this.#panel.hidden || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
    const way = this.#ways.children[key === "ArrowRight" ? 0 : Number(key) - 1];
    const button = { ArrowLeft: this.#back, Home: this.#restart }[key] ?? way;
    if (!(button instanceof HTMLElement)) return;
    event.preventDefault();
    button.click();
  }

  /**
   * @param {Moment | undefined} moment
   * @param {number[]} choices those that were asked for, of which some may not have been on offer
   */
  show(moment, choices) {
    const wasHidden = this.#panel.hidden;
    this.#panel.hidden = !moment;
    if (!moment) return;
    this.#choices = choices.slice(0, moment.taken);
    const hadFocus = this.#ways.contains(document.activeElement);
    const buttons = moment.choices.map((choice, at) => {
      const onclick = () => this.#listener([...this.#choices, at]);
      const words = choice.kind === "way" ? choice.way : WORDS[choice.kind];
      return make("button", { onclick }, make("kbd", {}, String(at + 1)), prose(words));
    });
    this.#ways.replaceChildren(...buttons);
    element("role", HTMLElement).textContent =
      ROLES[moment.choices[0]?.kind] ?? "The walk is over.";
    this.#back.ariaDisabled = this.#restart.ariaDisabled = String(moment.taken === 0);
    if (hadFocus) (buttons[0] ?? this.#back).focus({ preventScroll: true });

    const drops = moment.drops.map((drop) => make("li", {}, prose(drop)));
    const dropped = [make("h3", {}, "Dropped, in this order"), make("ol", {}, ...drops)];
    const memory = element("memory", HTMLElement);
    memory.replaceChildren(
      ...(drops.length > 0 ? [make("div", { className: "dropped" }, ...dropped)] : []),
      column(
        "The stack",
        "lasts for one poll",
        moment.stack.map(call),
        "Empty: no poll is running.",
      ),
      column(
        moment.frames.length > 1 ? "The chain of frames" : "The frame",
        "outlasts a poll",
        moment.frames.map(frame),
        "",
      ),
    );
    // The drops are at the top, and the innermost frame is at the bottom.
    memory.scrollTop = drops.length > 0 ? 0 : memory.scrollHeight;
    if (hadFocus || (wasHidden && moment.taken > 0)) scrollPastHeader();
  }
}

/**
 * @param {string} title
 * @param {string} remark
 * @param {HTMLElement[]} records
 * @param {string} nothing
 */
function column(title, remark, records, nothing) {
  const heading = make("h3", {}, `${title} `, make("small", {}, remark));
  const content = records.length > 0 ? records : [make("p", { className: "nothing" }, nothing)];
  return make("div", {}, heading, ...content);
}

/** @param {Call} call */
function call({ function: name, locals, change }) {
  const title = make("p", {}, make("code", {}, name), fate(change, "thrown away"));
  return make("div", { className: `record is-${change}` }, title, ...locals.map(value));
}

/** @param {Frame} frame */
function frame({ function: name, label, fields, awaited, change }) {
  const title = make(
    "p",
    {},
    make("code", {}, name),
    " at ",
    make("code", {}, label),
    fate(change, "freed"),
  );
  const rows = fields.map(value);
  if (awaited && change !== "gone") {
    const verbs = {
      borrows: awaited.borrows,
      "may borrow": awaited.mayBorrow,
      owns: awaited.given,
    };
    const holds = Object.entries(verbs)
      .filter(([, names]) => names.length > 0)
      .map(([verb, names]) => `; it ${verb} \`${names.join("`, `")}\``)
      .join("");
    rows.push(
      make(
        "p",
        {},
        make("code", {}, awaited.text),
        " ",
        make("small", {}, prose(`the awaited future${holds}`)),
      ),
    );
  }
  return make("div", { className: `record is-${change}` }, title, ...rows);
}

/** @param {Value} value */
function value({ name, line, why, change }) {
  const about =
    change === "gone"
      ? fate(change, why || "gone")
      : make("small", {}, prose(` from line ${line}; ${why}`));
  return make("p", { className: `is-${change}` }, make("code", {}, name), about);
}

/**
 * @param {Change} change
 * @param {string} words
 */
function fate(change, words) {
  return change === "gone" ? make("small", { className: "fate" }, ` ${words}`) : "";
}
