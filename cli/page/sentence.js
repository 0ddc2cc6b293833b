// One plain sentence for each step.

import { clipped, code, counted, duration, say } from "./dom.js";
import { aboutEnd, aboutStuck } from "./ending.js";
import { LATE, badge, isTask, named, readyAt } from "./model.js";
import { awaitedBy } from "./status.js";

/** @import { Frame, Job, Model, Step } from "./model.js" */

/**
 * @param {Model} model
 * @param {Step} step
 */
export function sentence(model, step) {
  const news = aboutRun(model, step) ?? aboutFrame(step) ?? aboutTask(step) ?? aboutJob(step);
  const held =
    step.held &&
    step.event.kind !== "end" &&
    say`after blocking thread ${code(step.thread.name)} for ${duration(step.held)}${starved(step, step.index - 1)}, `;
  const whole = say`${held || ""}${news}.`;
  whole.normalize();
  // Only our own words get a capital, never the user's names.
  const first = whole.firstChild;
  if (first instanceof Text) first.data = first.data.charAt(0).toUpperCase() + first.data.slice(1);
  return whole;
}

/**
 * @param {Model} model
 * @param {Step} step
 */
function aboutRun(model, step) {
  const { event, actor, timer, job } = step;
  const thread = code(step.thread.name);
  switch (event.kind) {
    case "thread_start":
      return say`thread ${thread} starts`;
    case "thread_end":
      return say`thread ${thread} has no more work, and ends`;
    case "block":
      return actor
        ? say`${named(actor)} blocks thread ${thread} for ${duration(event.duration)} without suspending${starved(step, step.index) || ", so no other job can run there"}`
        : say`thread ${thread} blocks for ${duration(event.duration)}, outside any job, so the other threads go on`;
    case "unblock":
      return say`the blocking call on thread ${thread} ends${actor && say`, and ${named(actor)} goes on`}${actor && overdue(step)}`;
    case "timer_set":
      return say`${job ? named(job) : "a future"} sets a timer for ${duration(timer?.delay ?? 0)}`;
    case "timer_cancel":
      return say`a timer${job && say` of ${named(job)}`} is dropped before it fires`;
    case "timer_fire": {
      const late = timer ? step.time - timer.deadline : 0;
      const when = late >= LATE && ` ${duration(late)} late`;
      const woken = job?.activity.since(step.index) === step.index;
      return say`a timer fires${when}${woken && say` and wakes ${named(job)}, which joins the ready queue`}`;
    }
    case "stuck":
      return aboutStuck(model, step, event.message);
    case "cut":
      return say`the trace is cut here, at its limit of events, though the program went on`;
    case "end":
      return aboutEnd(model, step, event.message);
    default:
      return undefined;
  }
}

/** @param {Step} step */
function aboutFrame(step) {
  const { event, frame, index, timer } = step;
  if (!frame) return undefined;
  const name = code(frame.name);
  const label = code(frame.view.at(index).label);
  const caller = frame.caller;
  switch (event.kind) {
    case "call":
      if (!caller) return say`${name} starts: its frame holds ${contents(frame, index)}`;
      return frame.linked
        ? say`${code(caller.name)} saves ${contents(caller, index)}, and calls ${name}, whose frame joins the chain`
        : say`${code(caller.name)} polls a future, and so starts ${name}, whose frame holds ${contents(frame, index)}`;
    case "enter":
      return aboutEntry(step, frame, event);
    case "save": {
      const waiting = timer ? `sets a timer for ${duration(timer.delay)}` : "has to wait";
      return say`${name} ${waiting}: it saves ${contents(frame, index)}, and returns ${code("Suspended")}`;
    }
    case "return":
      return say`${name} returns${event.value && event.value !== "()" && say` ${quoted(event.value)}`}${caller && frame.linked && say` to ${code(caller.name)}`}, and its frame is freed`;
    case "drop": {
      const more = event.frames.length - 1;
      const callers =
        more > 0 && `, then ${more === 1 ? "its caller's" : `those of its ${more} callers`}`;
      if (!event.panicked) {
        return say`${name} is never resumed: its frame is dropped at label ${label}${callers}`;
      }
      return step.panic
        ? say`${name} panics with “${step.panic.message}”, and its frame is dropped${callers}`
        : say`a panic unwinds the frame of ${name}${callers}`;
    }
    default:
      return undefined;
  }
}

/** @param {string} value */
const quoted = (value) => code(clipped(value, 40));

/**
 * @param {Step} step
 * @param {Frame} frame
 * @param {{reached?: boolean, gave?: string}} event
 */
function aboutEntry({ index, outer, gave, branch }, frame, event) {
  const view = frame.view.at(index);
  const [name, label] = [code(frame.name), code(view.label)];
  const output = gave !== undefined && quoted(gave);
  const winner = branch && `the branch in line ${branch}`;
  const outcome = winner ? say`wins${gave !== "()" && say` with ${output}`}` : say`gives ${output}`;
  if (event.gave !== undefined) {
    return say`${winner || say`the await at label ${label}`} of ${name} ${outcome}`;
  }
  const source = winner || "the await";
  if (event.reached) {
    const atOnce = output && say`, where ${source} is ready at once and ${outcome}`;
    return say`${name} comes to label ${label}, in line ${String(view.line)}${atOnce}`;
  }
  const gives = output && say`, and ${source} ${outcome}`;
  if (outer) {
    return say`${code(outer.name)} is resumed and polls its future, which resumes ${name} at label ${label}${gives}`;
  }
  if (frame.state.at(index - 1) === "calling") {
    return say`${name} takes the result${output && say` ${output}`}, and goes on from label ${label}`;
  }
  return say`${name} is resumed${frame.linked && " directly, without its callers"}: its ${code("match")} jumps to label ${label}${gives}`;
}

/**
 * Another executor's queue is not seen, and nor is what wakes its tasks.
 * @param {Step} step
 */
function aboutTask({ event, job, actor, index, thread }) {
  if (!job || !isTask(job)) return undefined;
  const name = named(job);
  switch (event.kind) {
    case "spawn":
      return say`${actor ? named(actor) : say`thread ${code(thread.name)}`} hands ${name} to its executor`;
    case "resume":
      return say`thread ${code(thread.name)} polls ${name}${job.started === index && " for the first time"}`;
    case "suspend":
      return say`${name} returns ${code("Pending")}, and is polled again when its waker is called`;
    case "cancel":
      return say`${name} is dropped before its end, which cancels it`;
    case "fail":
      return say`${name} fails with “${job.failure?.message}”`;
    default:
      return say`${name} has ${job.activity.at(index).state === "finished" ? "finished" : "ended"}`;
  }
}

/** @param {Step} step */
function aboutJob(step) {
  const { event, job, index } = step;
  if (!job) return say`something happens that this trace does not describe`;
  const name = named(job);
  const thread = code(step.thread.name);
  switch (event.kind) {
    case "spawn":
      return aboutSpawn(step, job);
    case "wake":
      return say`${name} ${whyWoken(step, job)}, and joins the ready queue`;
    case "resume": {
      const waited = step.time - timeReady(step, job);
      const late = waited >= LATE && `, where it waited ${duration(waited)},`;
      const what =
        job.dropped === index
          ? "drops what it was doing, as it is cancelled"
          : job.started === index
            ? "starts it"
            : "resumes it";
      return say`thread ${thread} takes ${name} from the ready queue${late} and ${what}`;
    }
    case "suspend":
      return say`${name} is suspended, waiting for ${awaitedBy(job, index)}, so thread ${thread} is free for other jobs`;
    case "cancel": {
      const others = step.others && `, and with it ${counted(step.others, "other")}`;
      const by = step.actor && step.actor !== job && say` in a turn of ${named(step.actor)}`;
      return say`${name} is cancelled${by}${others || ""}`;
    }
    case "fail":
      return say`${name} fails with “${event.message}”${job.parent && ", and the failure goes up the tree"}`;
    default: {
      if (job.scope) return say`${name} closes: every job in it has ended`;
      const { state } = job.activity.at(index);
      const how =
        state === "finished"
          ? "has finished"
          : state === "failed"
            ? "has ended in failure"
            : "has ended by cancellation";
      return say`${name} ${how}${job.parent ? ", and leaves the job tree" : ", so the run is over"}`;
    }
  }
}

/**
 * @param {Step} step
 * @param {Job} job
 */
function aboutSpawn({ actor, run }, job) {
  if (!job.parent) {
    const clock = run.simulated ? "on a virtual clock " : "";
    return say`a runtime starts ${clock}with one job, ${badge(job)}, in its ready queue`;
  }
  const parent = named(actor ?? job.parent);
  if (job.scope) return say`${parent} opens the ${badge(job)}, which owns every job spawned in it`;
  const queue =
    job.dispatcher === "main"
      ? "the ready queue"
      : say`the queue of the ${code(job.dispatcher)} dispatcher`;
  return say`${parent} spawns ${named(job)}, which does not run yet but joins ${queue}`;
}

/**
 * @param {Step} step
 * @param {Job} job
 */
function whyWoken({ index, actor, finished, thread }, job) {
  if (job.cancelled <= index && index < job.dropped) return "is woken to be dropped";
  if (job.activity.at(index - 1).wait === "its next turn")
    return "only yielded, so it is ready at once";
  if (actor) return say`is woken by ${named(actor)}`;
  if (finished) return say`is woken because ${named(finished)} has ended`;
  return say`is woken from thread ${code(thread.name)}`;
}

/**
 * When a job that is resumed in `step` joined the queue.
 * @param {Step} step
 * @param {Job} job
 */
function timeReady({ run, index, time }, job) {
  const since = job.activity.since(index - 1);
  return run.steps.find((step) => step.index === since)?.time ?? time;
}

/**
 * "`a`, `b` and the label `Save`".
 * @param {Frame} frame
 * @param {number} index
 */
function contents(frame, index) {
  const { label, variables } = frame.view.at(index);
  const names = variables.map((variable) => code(variable.name));
  const last = names.length > 4 ? counted(names.splice(3).length, "more variable") : names.pop();
  const list = names.reduce((text, name) => say`${text}${name}, `, say``);
  return say`${list}${last}${last ? " and " : "only "}the label ${code(label)}`;
}

/**
 * The jobs that cannot run because the step's thread is held.
 * @param {Step} step
 * @param {number} index
 */
function starved({ run, actor }, index) {
  if (actor?.dispatcher !== "main") return "";
  const ready = readyAt(run, index).filter((job) => job.dispatcher === "main");
  if (ready.length === 0) return "";
  return say` while ${ready.length === 1 ? named(ready[0]) : counted(ready.length, "job")} stood ready`;
}

/** @param {Step} step */
function overdue({ run, index, time }) {
  const late = run.timers.filter(
    (timer) => timer.born <= index && index < timer.died && timer.deadline < time,
  );
  return late.length > 0 && `, with ${counted(late.length, "timer")} overdue`;
}
