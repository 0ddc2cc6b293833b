// The book's questions, which mark themselves: those of a lesson, and the practice page's.

import { allowBreaks, make, prose } from "./dom.js";
import { practice } from "./engine.js";
import { fragment } from "./link.js";
import { Store } from "./storage.js";

/**
 * views/src/quiz/mod.rs says what each part is. One about a program's output has a `trace`.
 * @typedef {object} Question
 * @property {string} code
 * @property {string} prompt
 * @property {string[]} options
 * @property {boolean} ordered
 * @property {number[]} answer
 * @property {string[]} reasons
 * @property {string} [absence]
 * @property {number[]} [walk]
 * @property {number[]} [stops]
 * @property {string} [trace]
 */

/** For a lesson's question, its key holds the right answer once that has been given. */
const progress = new Store("localStorage", "progress");
/** The last answer that was checked, by the question's key. The reader comes back to it from the walk. */
const attempts = new Store("sessionStorage", "attempt");

/**
 * Why an answer is wrong, or nothing if it is right. `at` is the position of each reason.
 * @param {Question} question
 * @param {number[]} given
 */
function faults({ options, ordered, answer, reasons, absence }, given) {
  if (!ordered) {
    const all = reasons.map((reason, at) => ({ at, reason }));
    return all.filter(({ at }) => answer.includes(at) !== given.includes(at));
  }
  const at = [...answer, undefined].findIndex((option, at) => option !== given[at]);
  if (at < 0) return [];
  if (at === given.length) return [{ at, reason: `There is more. ${reasons[at]}` }];
  const why = (!answer.includes(given[at]) && absence) || reasons[at];
  return [{ at, reason: `Number ${at + 1} is not ${options[given[at]]}. ${why}` }];
}

/** @param {string} code */
function listing(code) {
  const lines = code
    .trimEnd()
    .split("\n")
    .flatMap((line, at) => {
      const text = make("code", { className: "language-rust" }, line.trimStart());
      // A long line wraps under its own indentation.
      text.style.setProperty("--depth", String(Math.max(0, line.search(/\S/))));
      // mdBook's own colours.
      Reflect.get(window, "hljs")?.highlightBlock(text);
      allowBreaks(text);
      return [make("span", {}, String(at + 1)), text];
    });
  return make("pre", { tabIndex: -1 }, ...lines);
}

/**
 * The controls for an answer that is a set. They keep `given` up to date.
 * @param {string[]} options
 * @param {number[]} given
 * @param {() => void} changed
 */
function ticks(options, given, changed) {
  const boxes = options.map((_, at) =>
    make("input", { type: "checkbox", checked: given.includes(at) }),
  );
  const onchange = () => {
    given.splice(0, Infinity, ...[...boxes.keys()].filter((at) => boxes[at].checked));
    changed();
  };
  const labels = boxes.map((box, at) => make("label", {}, box, " ", prose(options[at])));
  return [
    make("p", {}, "Tick all that apply, or none."),
    make("p", { className: "options", onchange }, ...labels),
  ];
}

/**
 * The same for a sequence.
 * @param {string[]} options
 * @param {number[]} given
 * @param {() => void} changed
 */
function sequence(options, given, changed) {
  const list = make("ol", { ariaLive: "polite" });
  const draw = () => list.replaceChildren(...given.map((at) => make("li", {}, prose(options[at]))));
  const button = (/** @type {string} */ words, /** @type {() => unknown} */ edit) =>
    make(
      "button",
      { type: "button", onclick: () => [edit, draw, changed].forEach((it) => it()) },
      prose(words),
    );
  draw();
  return [
    make("p", {}, "Press your answers in order. Each may come once, more often, or not at all."),
    make(
      "p",
      { className: "options" },
      ...options.map((it, at) => button(it, () => given.push(at))),
    ),
    list,
    Object.assign(
      button("Take back", () => given.pop()),
      { className: "take-back" },
    ),
  ];
}

/**
 * @param {Question & { key: string }} question
 * @param {string} title
 * @param {(isRight: boolean) => void} marked
 * @param {boolean} isSolved
 */
function form(question, title, marked, isSolved) {
  const attempt = attempts.all().get(question.key);
  /** @type {number[]} */
  const given = isSolved ? [...question.answer] : JSON.parse(attempt ?? "[]");
  const verdict = make("div", { role: "status" });
  const unmark = () => {
    verdict.className = "";
    verdict.replaceChildren();
  };
  const mark = () => {
    const reasons = faults(question, given);
    const { code, trace } = question;
    const walk = question.walk?.slice(0, question.stops?.[reasons[0]?.at]);
    const href =
      trace ??
      new URL(`index.html#${fragment({ code, view: "walk", walk })}`, import.meta.url).href;
    const link = make("a", { href }, trace ? "Step through the run" : "See it in the walk");
    verdict.className = reasons.length > 0 ? "verdict wrong" : "verdict right";
    verdict.replaceChildren(
      make("strong", {}, reasons.length > 0 ? "Not quite. " : "Right. "),
      ...reasons.map(({ reason }) => make("p", {}, prose(reason))),
      link,
    );
    return reasons.length === 0;
  };
  if (isSolved || attempt) mark();
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempts.set(question.key, JSON.stringify(given));
    marked(mark());
  };
  return make(
    "form",
    // After Back, the browser would tick boxes of its own accord.
    { className: "question", ariaLabel: title, autocomplete: "off", onsubmit },
    make("p", {}, make("strong", {}, `${title}. `), prose(question.prompt)),
    listing(question.code),
    ...(question.ordered ? sequence : ticks)(question.options, given, unmark),
    make("button", { className: "check" }, "Check"),
    verdict,
  );
}

/** @param {HTMLElement} parent */
function showLesson(parent) {
  document.querySelectorAll("code.language-rust, code.language-rs, td code").forEach(allowBreaks);
  /** @type {(Question & { key: string })[]} */
  const questions = JSON.parse(parent.dataset.questions ?? "");
  const score = make("p", { className: "score" });
  const count = () => {
    const solved = questions.filter(({ key }) => progress.all().has(key));
    score.textContent = `You have ${solved.length} of ${questions.length} right. This browser remembers that.`;
  };
  const forms = questions.map((question, at) => {
    const marked = (/** @type {boolean} */ isRight) => {
      if (isRight) progress.set(question.key, "right");
      count();
    };
    return form(question, `Question ${at + 1}`, marked, progress.all().has(question.key));
  });
  parent.replaceChildren(...forms, score);
  count();
}

/** @param {HTMLElement} parent */
async function showPractice(parent) {
  const stored = (/** @type {string} */ key) => Number(progress.all().get(key)) || 0;
  const increase = (/** @type {string} */ key) => progress.set(key, String(stored(key) + 1));
  // Two readers get different functions, and a reload gives the same one again.
  if (!stored("number")) progress.set("number", String(1 + Math.floor(Math.random() * 1e9)));
  const number = stored("number");
  const answer = await practice(number);
  if ("problem" in answer) return parent.replaceChildren(answer.problem.message);
  const score = make("p", { className: "score" });
  const count = () =>
    (score.textContent = `Right at the first try: ${stored("right")} of ${stored("tried")}.`);
  const marked = (/** @type {boolean} */ isRight) => {
    if (stored("marked") === number) return;
    progress.set("marked", String(number));
    increase("tried");
    if (isRight) increase("right");
    count();
  };
  const next = make("button", { className: "another" }, "Another function");
  next.onclick = async () => {
    next.onclick = null;
    increase("number");
    await showPractice(parent);
    parent.querySelector("pre")?.focus();
  };
  const question = { ...answer.question, key: String(number) };
  parent.replaceChildren(form(question, "Question", marked, false), next, score);
  count();
}

const parent = document.getElementById("quiz");
if (parent?.dataset.questions) showLesson(parent);
else if (parent) await showPractice(parent);
