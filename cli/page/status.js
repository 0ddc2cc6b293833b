// What a job is doing at a step, in words.

import { code, duration, element, say } from "./dom.js";
import { LATE, nameOf, named } from "./model.js";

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
  const { state, thread, wait, timer, lock } = job.activity.at(index);
  if (timer && index <= timer.died && time - timer.deadline >= LATE) {
    return ["ready", `is ${duration(time - timer.deadline)} overdue`];
  }
  const holder = lock?.at(index);
  /** @type {Record<string, string>} */
  const words = {
    absent: "not spawned yet",
    running: `runs on thread ${thread}`,
    blocked: `blocks thread ${thread}`,
    suspended: !holder
      ? `waits for ${wait}`
      : `waits for ${holder === job ? "its own" : `${nameOf(holder)}’s`} mutex`,
    elsewhere: "is outside any #[suspend] function",
    finished: job.scope ? "closed" : "finished",
  };
  return [state, words[state] ?? state];
}

/**
 * "a mutex that job bob holds", or else the runtime's words for what a suspended job waits for.
 * @param {Job} job
 * @param {number} step
 */
export function awaitedBy(job, step) {
  const { wait, lock } = job.activity.at(step);
  const holder = lock?.at(step);
  if (!holder) return wait;
  return holder === job ? `${wait} that it holds itself` : say`${wait} that ${named(holder)} holds`;
}
