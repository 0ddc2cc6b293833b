// The sentences about how a run or the program ended.

import { code, counted, duration, listed, placeName, say } from "./dom.js";
import { chainsAt, named } from "./model.js";
import { awaitedBy } from "./status.js";

/** @import { Model, Step } from "./model.js" */

/** More waiting jobs than this are only counted. */
const MAX_WAITERS = 3;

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
  const { actor, frame, thread, held, blocker, index } = step;
  if (!held) return ended;
  const line = frame?.view.at(index).line;
  const where = blocker
    ? ` at ${placeName(blocker)}`
    : frame && say`, somewhere in ${code(frame.name)} after line ${String(line)}`;
  const who = actor ? named(actor) : "a call";
  return say`${ended}: ${who} had blocked thread ${code(thread.name)} for ${duration(held)}${where}`;
}

/**
 * Who waits where for whose mutex, or else the runtime's own diagnosis.
 * @param {Model} model
 * @param {Step} step
 * @param {string} diagnosis
 */
export function aboutStuck(model, step, diagnosis) {
  const { index } = step;
  const chains = chainsAt(model, step);
  const waiters = [...step.run.jobs.values()].flatMap((job) => {
    if (job.activity.at(index).wait !== "a mutex") return [];
    const line = chains.get(job)?.at(-1)?.view.at(index).line;
    const where = line !== undefined && ` at line ${line}`;
    return [say`${named(job)} waits${where} for ${awaitedBy(job, index)}`];
  });
  if (waiters.length === 0 || !diagnosis.startsWith("deadlock")) {
    return say`the run is stuck: ${diagnosis.split("\n")[0]}`;
  }
  const more = waiters.splice(MAX_WAITERS).length;
  const others = more > 0 ? [`so for ${counted(more, "more job")}`] : [];
  return say`deadlock: ${listed([...waiters, ...others], ", and ")}`;
}

/** @param {Step} step */
function aboutFailure({ panic, actor, job, thread }) {
  const culprit = actor ?? job;
  const who = culprit ? named(culprit) : say`thread ${code(thread.name)}`;
  return panic
    ? say`${who} panicked at ${placeName(panic)} with “${panic.message}”`
    : say`${who} failed with “${job?.failure?.message}”`;
}
