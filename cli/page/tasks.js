// The tasks of another executor, where they are known only by their frames.

import { newJob, occupy } from "./model.js";

/** @import { TraceEvent } from "./format.js" */
/** @import { Frame, Job, Step } from "./model.js" */

/**
 * The task that runs `frame`. In a trace that names no tasks, each outermost frame stands for one.
 * @param {Frame} frame
 * @param {TraceEvent} event
 * @param {Step} step
 */
export function taskOf(frame, event, step) {
  const { jobs } = step.run;
  const task =
    event.task === undefined
      ? [frame.job.latest, frame.caller?.job.latest].find((it) => it?.roots && it.died === Infinity)
      : jobs.get(event.task);
  if (task && task.died !== Infinity) {
    // It had only seemed to end, between two calls of `async { first().await; second().await }`.
    task.activity.set(task.activity.since(step.index), { state: "elsewhere" });
    task.died = Infinity;
  }
  if (task) return task;
  const id = event.task ?? jobs.size + 1;
  const name = (event.kind === "call" && event.watched) || `${frame.name} #${id}`;
  const { line } = frame.view.latest;
  const made = newJob(
    { id, name, scope: false, dispatcher: "other", file: frame.file, line },
    step,
  );
  return Object.assign(made, { roots: new Set(), started: step.index });
}

/**
 * Says what the task and its thread do, now that `frame` has changed its state.
 * @param {Frame} frame
 * @param {Step} step
 */
export function followTask(frame, step) {
  const [task, state] = [frame.job.latest, frame.state.latest];
  if (!task?.roots) return;
  step.job = task;
  if (state === "running") {
    if (!frame.caller) task.roots.add(frame);
    step.actor = task;
    occupy(step, "running", task);
  } else if (state === "suspended" && !frame.poller) {
    suspend(task, step.index);
    step.thread.activity.set(step.index, { state: "idle" });
  } else if (state !== "suspended" && !frame.caller) {
    const how = state === "returned" ? "finished" : step.panic ? "failed" : "cancelled";
    if (leave(task, frame, how, step.index)) task.died = step.index;
    if (step.actor === task) step.thread.activity.set(step.index, { state: "idle" });
  }
}

/**
 * Takes `frame` from its task, as something else polls it from `index` on.
 * @param {Frame} frame
 * @param {number} index
 */
export function handOver(frame, index) {
  const task = frame.job.latest;
  if (task?.roots && !frame.caller && leave(task, frame, "finished", index)) task.died = index - 1;
}

/**
 * Whether the task has ended with this chain. In a `join!` it has others.
 * @param {Job} task
 * @param {Frame} root
 * @param {"finished" | "failed" | "cancelled"} state
 * @param {number} index
 */
function leave(task, root, state, index) {
  task.roots?.delete(root);
  // After a panic its other chains are only dropped.
  const hasFailed = state === "failed" || task.activity.latest.state === "failed";
  const hasEnded = !task.roots?.size;
  if (hasEnded || hasFailed) task.activity.set(index, { state: hasFailed ? "failed" : state });
  else suspend(task, index);
  return hasEnded;
}

/**
 * @param {Job} task
 * @param {number} index
 */
function suspend(task, index) {
  task.activity.set(index, { state: "suspended", wait: "its waker to be called" });
}
