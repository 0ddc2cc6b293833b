// What the reader should know of the whole trace: a cut, a failure, functions without frames.

import { button, byId, code, counted, element, fill, placeName, say } from "./dom.js";

/** @import { Trace } from "./format.js" */
/** @import { Model, Step } from "./model.js" */

/**
 * @param {Trace} trace
 * @param {Model} model
 * @param {(step: number) => void} go
 */
export function showNotices({ events, plain = [] }, { steps, trouble }, go) {
  const notice = (/** @type {string} */ text, /** @type {Step | undefined} */ step) =>
    step && button("notice", () => go(step.index), text);
  const last = steps[steps.length - 1];
  const failed = last.event.kind === "end" && !last.event.success;
  const kept = events.findIndex(({ kind }) => kind === "cut");
  const word = trouble?.event.kind === "stuck" ? "Stuck" : "Failed";
  const list = byId("plain");
  fill(byId("notices"), [
    notice(
      `Cut after ${kept.toLocaleString("en")} events`,
      steps.find(({ event }) => event.kind === "cut"),
    ),
    trouble
      ? notice(`${word} at step ${trouble.index + 1}`, trouble)
      : failed && notice("Did not end normally", last),
    plain.length > 0 &&
      button("notice", () => list.showPopover(), `${counted(plain.length, "function")} left plain`),
  ]);
  const reasons = plain.map(
    (it) => say`${code(it.name)} at ${placeName(it)} stays plain, and has no frame: ${it.why}`,
  );
  fill(
    list,
    reasons.map((reason) => element("p", "", reason)),
  );
}
