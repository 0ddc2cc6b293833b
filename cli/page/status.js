// What a job is doing at a step, in words.

import { code, duration, element, listed, say } from "./dom.js";
import { LATE } from "./model.js";

/** @import { Frame, Job, Step } from "./model.js" */

/**
 * @param {Job} job
 * @param {Frame[]} chain
 * @param {Step} step
 */
export function statusOf(job, chain, step) {
  const { index } = step;
  const { failure } = job;
  if (failure && failure.step.index <= index) {
    return [element("span", "state is-failed", `failed: ${failure.message}`)];
  }
  const [kind, words] = doing(job, step);
  const isDoomed = job.cancelled <= index && index < job.died;
  const innermost = chain.at(-1);
  const line = kind === "suspended" && innermost && `, line ${innermost.view.at(index).line}`;
  return [
    isDoomed && element("span", "state is-cancelled", "cancelled "),
    element("span", `state is-${kind}`, words),
    innermost && element("span", "where", " in ", code(innermost.name), line),
  ];
}

/**
 * A class and a phrase.
 * @param {Job} job
 * @param {Step} step
 */
function doing(job, { index, time }) {
  const { state, thread, wait, timer } = job.activity.at(index);
  if (timer && index <= timer.died && time - timer.deadline >= LATE) {
    return ["ready", `is ${duration(time - timer.deadline)} overdue`];
  }
  /** @type {Record<string, string>} */
  const words = {
    absent: "not spawned yet",
    running: `runs on thread ${thread}`,
    blocked: `blocks thread ${thread}`,
    suspended: `waits for ${wait}`,
    finished: job.scope ? "closed" : "finished",
  };
  return [state, words[state] ?? state];
}

/**
 * " while it holds `first`", if the frames of the chain hold any guard of a mutex.
 * @param {Frame[]} chain
 * @param {number} step
 */
export function holding(chain, step) {
  const variables = chain.flatMap((frame) => frame.view.at(step).variables);
  const guards = variables.filter(({ type }) => type.startsWith("MutexGuard<"));
  return guards.length > 0 && say` while it holds ${listed(guards.map(({ name }) => code(name)))}`;
}
