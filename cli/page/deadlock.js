// Who waits for whose mutex.

import { counted, listed, say } from "./dom.js";
import { chainsAt, hostOf, named } from "./model.js";
import { awaitedBy } from "./status.js";

/** @import { Job, Model, Step } from "./model.js" */

/** More waiting jobs than this are only counted. */
const MAX_WAITERS = 5;

/**
 * The jobs of a cycle, each waiting for a mutex that the next holds. One that has a timer too, as
 * under `timeout`, will go on by itself.
 * @param {Step} step
 */
export function cycleAt({ run, index }) {
  const awaited = (/** @type {Job} */ job) => {
    const { lock, timer } = job.activity.at(index);
    return timer ? undefined : hostOf(lock?.at(index));
  };
  /** For each job, the one whose search came to it first. @type {Map<Job, Job>} */
  const reachedFrom = new Map();
  for (const start of run.jobs.values()) {
    const path = [];
    /** @type {Job | undefined} */
    let job = start;
    for (; job && !reachedFrom.has(job); job = awaited(job)) {
      reachedFrom.set(job, start);
      path.push(job);
    }
    if (job && reachedFrom.get(job) === start) return path.slice(path.indexOf(job));
  }
  return [];
}

/**
 * The cycle, if there is one, or else every job that waits for a mutex.
 * @param {Model} model
 * @param {Step} step
 */
export function aboutWaiters(model, step) {
  const { index, run } = step;
  const all = [...run.jobs.values()].filter((job) => job.activity.at(index).wait === "a mutex");
  if (all.length === 0) return undefined;
  const [cycle, chains] = [cycleAt(step), chainsAt(model, step)];
  const waiters = (cycle.length > 0 ? cycle : all).slice(0, MAX_WAITERS).map((job) => {
    const line = chains.get(job)?.at(-1)?.view.at(index).line;
    const where = line !== undefined && ` at line ${line}`;
    return say`${named(job)} waits${where} for ${awaitedBy(job, index)}`;
  });
  const more = all.length - waiters.length;
  const others =
    more > 0 && `; ${counted(more, "more job")} ${more > 1 ? "wait" : "waits"} for a mutex too`;
  return say`deadlock: ${listed(waiters, ", and ")}${others}`;
}
