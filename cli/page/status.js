// What a job is doing at a step, in words.

import { code, duration, element, listed, say } from "./dom.js";
import { nameOf, named, overdueBy } from "./model.js";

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
  const innermost = whereabouts(chain, step);
  const [only] = innermost.length === 1 && kind === "suspended" ? innermost : [];
  const line = only && `, line ${only.view.at(index).line}`;
  const names = [...new Set(innermost.map((frame) => frame.name))].map(code);
  return [
    isDoomed && element("span", "state is-cancelled", "cancelled "),
    element("span", `state is-${kind}`, words),
    names.length > 0 && element("span", "where", " in ", listed(names), line),
  ];
}

/**
 * The frame that runs, or else each that waits for no other: under `select!` there are several.
 * @param {Frame[]} chain
 * @param {Step} step
 */
function whereabouts(chain, { frame, index }) {
  if (frame && chain.includes(frame)) return [frame];
  const running = chain.findLast((it) => it.state.at(index) === "running");
  if (running) return [running];
  const callers = new Set(chain.map((it) => it.caller));
  return chain.filter((it) => !callers.has(it));
}

/**
 * A class and a phrase.
 * @param {Job} job
 * @param {Step} step
 */
function doing(job, step) {
  const { index } = step;
  const { state, thread, wait, lock } = job.activity.at(index);
  const late = overdueBy(job, step);
  if (late) return ["ready", `is ${duration(late)} overdue`];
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
