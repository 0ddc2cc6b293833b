// The sentences about how a run or the program ended.

import { aboutWaiters, cycleAt } from "./deadlock.js";
import { code, duration, listed, placeName, say } from "./dom.js";
import { named } from "./model.js";

/** @import { Model, Step } from "./model.js" */

/**
 * @param {Model} model
 * @param {Step} step The last one.
 * @param {string} message How the process ended.
 */
export function aboutEnd(model, step, message) {
  const { trouble } = model;
  const ended = `the program ${message}`;
  if (trouble?.event.kind === "stuck") return aboutStuck(model, trouble, trouble.event.message);
  if (trouble) {
    const shown = trouble !== step && `; shown here is step ${trouble.index + 1}`;
    return say`${aboutFailure(trouble)}, and ${ended}${shown}`;
  }
  const cycle = !step.isAfterCut && cycleAt(step).length > 0 && aboutWaiters(model, step);
  const { actor, frame, thread, held, blocker, index, alsoHeld = [] } = step;
  if (!held) return say`${ended}${cycle && say`, with a ${cycle}`}`;
  const others = alsoHeld.map(
    (job) => say`${named(job)} thread ${code(job.activity.at(index).thread ?? "")}`,
  );
  const line = frame?.view.at(index).line;
  const where = blocker
    ? ` at ${placeName(blocker)}`
    : frame && say`, somewhere in ${code(frame.name)} after line ${String(line)}`;
  const who = actor ? named(actor) : "a call";
  const first = say`${who} had blocked thread ${code(thread.name)} for ${duration(held)}${where}`;
  return say`${ended}: ${listed([first, ...others], ", and ")}${cycle && say`; there is also a ${cycle}`}`;
}

/**
 * Who waits where for whose mutex, or else the runtime's own diagnosis.
 * @param {Model} model
 * @param {Step} step
 * @param {string} diagnosis
 */
export function aboutStuck(model, step, diagnosis) {
  const waiters = diagnosis.startsWith("deadlock") && aboutWaiters(model, step);
  return waiters || say`the run is stuck: ${diagnosis.split("\n")[0]}`;
}

/** @param {Step} step */
function aboutFailure({ panic, actor, job, thread, isAfterCut }) {
  const culprit = actor ?? job;
  const outside = isAfterCut
    ? "after the trace was cut, something"
    : say`thread ${code(thread.name)}`;
  const who = culprit ? named(culprit) : outside;
  return panic
    ? say`${who} panicked at ${placeName(panic)} with “${panic.message}”`
    : say`${who} failed with “${job?.failure?.message}”`;
}
