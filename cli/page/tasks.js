// Another executor tells nothing of its tasks, so each outermost frame stands for one.

import { newJob, occupy } from "./model.js";

/** @import { Frame, Step } from "./model.js" */

/**
 * The task that runs `frame`, which is new if the frame has had none.
 * @param {Frame} frame
 * @param {Step} step
 */
export function taskOf(frame, step) {
  const known = [frame.job.latest, frame.caller?.job.latest];
  const task = known.find((job) => job?.foreign && job.died === Infinity);
  if (task) return task;
  const id = step.run.jobs.size + 1;
  const [name, { line }] = [`${frame.name} #${id}`, frame.view.latest];
  const made = newJob({ id, name, scope: false, dispatcher: "", file: frame.file, line }, step);
  return Object.assign(made, { foreign: true, started: step.index });
}

/**
 * Says what the task and its thread do, now that `frame` has changed its state.
 * @param {Frame} frame
 * @param {Step} step
 */
export function followTask(frame, step) {
  const [task, state] = [frame.job.latest, frame.state.latest];
  if (!task?.foreign) return;
  step.job = task;
  if (state === "running") {
    step.actor = task;
    occupy(step, "running", task);
  } else if (state === "suspended" && !frame.poller) {
    task.activity.set(step.index, { state, wait: "its waker to be called" });
    step.thread.activity.set(step.index, { state: "idle" });
  } else if (state !== "suspended" && !frame.caller) {
    const how = state === "returned" ? "finished" : step.panic ? "failed" : "cancelled";
    task.activity.set(step.index, { state: how });
    task.died = step.index;
    if (step.actor === task) step.thread.activity.set(step.index, { state: "idle" });
  }
}

/**
 * Ends the task that `frame` stood for, as something else polls it from `index` on.
 * @param {Frame} frame
 * @param {number} index
 */
export function handOver(frame, index) {
  const task = frame.job.latest;
  if (!task?.foreign || frame.caller) return;
  task.activity.set(index, { state: "finished" });
  task.died = index - 1;
}
