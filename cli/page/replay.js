// Goes through the events once, groups them into steps, and writes every history.

import { History } from "./history.js";
import { functionAt, hostOf, isTask, newJob, occupy } from "./model.js";
import { followTask, handOver, taskOf } from "./tasks.js";
import { findTrouble } from "./trouble.js";

/** @import { Call, Trace, TraceEvent, TracedFunction, View } from "./format.js" */
/** @import { Activity, Frame, Job, Lock, Model, Run, Step, Thread, Timer } from "./model.js" */

/** On the real clock, a job that keeps its thread this many microseconds is shown as blocking. */
const BLOCKING = 100_000;

/** @param {Trace} trace */
export function replay({ events, functions }) {
  const player = new Player(functions);
  for (const event of events) player.play(event);
  const { model } = player;
  model.trouble = findTrouble(model.steps[model.steps.length - 1]);
  return model;
}

/**
 * Whether `event` only completes the step of `last`, the event before it on the same thread.
 * @param {TraceEvent} last
 * @param {TraceEvent} event
 */
function continues(last, event) {
  switch (last.kind) {
    case "start":
      return event.kind === "spawn";
    case "spawn":
      return event.kind === "wake" && event.job === last.job;
    case "timer_fire":
      return event.kind === "wake";
    case "timer_set":
      return event.kind === "save" || event.kind === "suspend";
    case "timer_cancel":
      return event.kind === "drop";
    case "enter":
      if (last.gave !== undefined) return false;
      if (event.kind !== "enter") {
        return Boolean(last.reached) && ["call", "timer_set", "save"].includes(event.kind);
      }
      return event.gave !== undefined || !(last.reached || event.reached);
    case "save":
    case "cancel":
      return event.kind === last.kind;
    default:
      return false;
  }
}

/**
 * Whether the step that `event` joins keeps its subject. Of several frames that suspend together,
 * the first and innermost is the one that has to wait.
 * @param {Step} step
 * @param {TraceEvent} event
 */
function isAfterthought(step, event) {
  if (event.kind === "enter") return event.gave !== undefined;
  return event.kind === "wake" || event.kind === step.event.kind;
}

/** What the replay remembers of a thread. @typedef {{frame?: Frame, last?: Step, blocker?: Step["blocker"]}} Cursor */

class Player {
  /** @type {Model} */
  model = { steps: [], runs: [], frames: [], output: "" };
  /** @type {Map<number, Run>} */
  runs = new Map();
  /** @type {Map<number, Frame>} */
  frames = new Map();
  /** The timers that are set, by run and number. @type {Map<string, Timer>} */
  timers = new Map();
  /** @type {Map<Thread, Cursor>} */
  cursors = new Map();
  /** @type {TraceEvent | undefined} */
  last;

  /** @param {TracedFunction[]} functions */
  constructor(functions) {
    this.functions = functions;
  }

  /** @param {TraceEvent} event */
  play(event) {
    const isAfterCut = this.last?.kind === "cut";
    if (isAfterCut) this.forgetAll();
    const run = this.runOf(event);
    const isStop = event.kind === "end" && event.silence !== undefined && !event.hung;
    const [longestHeld, ...alsoHeld] = isStop ? this.held(run) : [];
    const thread = longestHeld ?? this.threadOf(event, run);
    const cursor = this.cursors.get(thread) ?? {};
    this.cursors.set(thread, cursor);

    let step = this.model.steps.at(-1);
    const joined = step?.thread === thread && this.last && continues(this.last, event);
    if (!step || !joined) step = this.beginStep(event, run, thread, cursor);
    else if (!isAfterthought(step, event)) step.event = event;
    this.model.output += event.printed ?? "";
    step.printed[1] = this.model.output.length;
    step.panic ??= event.panic;
    if (step.panic && step.actor) step.actor.panicked = step;

    step.isAfterCut = isAfterCut;
    if (isStop) step.alsoHeld = alsoHeld.flatMap((other) => this.blockIfSilent(other, event) ?? []);

    const subject = run.jobs.get(event.job ?? event.task ?? -1);
    const job = subject?.roots ? undefined : subject;
    step.job ??= job;
    if (event.kind === "block") cursor.blocker = event;
    step.blocker = cursor.blocker;
    if (event.kind === "unblock") cursor.blocker = undefined;
    for (const { lock, holder } of event.locks ?? []) {
      lockOf(run, lock).set(step.index, holder === undefined ? undefined : run.jobs.get(holder));
    }
    this.applyToJobs(event, step, job);
    this.applyToTimers(event, step, job);
    this.applyToFrames(event, step, job, cursor);
    [this.last, cursor.last] = [event, step];
  }

  /** @param {TraceEvent} event */
  runOf({ run: id }) {
    let run = this.runs.get(id);
    if (!run) {
      const [jobs, threads, locks] = [new Map(), new Map(), new Map()];
      run = { id, simulated: false, steps: [], jobs, threads, locks, timers: [] };
      this.runs.set(id, run);
      this.model.runs.push(run);
    }
    return run;
  }

  /**
   * @param {TraceEvent} event
   * @param {Run} run
   */
  threadOf({ thread: shared, namesake }, run) {
    // A thread without a name is recorded as `ThreadId(5)`, whose number a lane would cut off.
    const name = namesake ? `${shared} #${namesake}` : shared.replace(/^ThreadId\((\d+)\)$/, "#$1");
    let thread = run.threads.get(name);
    if (!thread) {
      thread = { name, activity: new History(/** @type {Activity} */ ({ state: "absent" })) };
      thread.activity.set(this.model.steps.length, { state: "idle" });
      run.threads.set(name, thread);
    }
    return thread;
  }

  /**
   * Of the threads that are in a turn, the one that has been silent longest comes first.
   * @param {Run} run
   */
  held({ threads }) {
    const heard = (/** @type {Thread} */ thread) => this.cursors.get(thread)?.last?.index ?? 0;
    const held = [...threads.values()].filter((thread) => thread.activity.latest.job);
    return held.sort((a, b) => heard(a) - heard(b));
  }

  /**
   * Shows that a thread has been blocked since its last step, and gives its job, if it has been.
   * @param {Thread} thread
   * @param {TraceEvent} stop
   */
  blockIfSilent(thread, stop) {
    const [last, { job }] = [this.cursors.get(thread)?.last, thread.activity.latest];
    if (!last || stop.time - last.time < BLOCKING) return undefined;
    occupy(last, "blocked", job);
    return job;
  }

  /** After a cut the program goes on unseen, so nothing is where it was. */
  forgetAll() {
    const cut = this.model.steps.length - 1;
    for (const { jobs, timers, threads } of this.model.runs) {
      for (const job of jobs.values()) job.died = Math.min(job.died, cut);
      for (const timer of timers) timer.died = Math.min(timer.died, cut + 1);
      for (const thread of threads.values()) thread.activity.set(cut + 1, { state: "absent" });
    }
    for (const frame of this.model.frames) frame.died = Math.min(frame.died, cut);
    this.cursors.clear();
  }

  /**
   * @param {TraceEvent} event
   * @param {Run} run
   * @param {Thread} thread
   * @param {Cursor} cursor
   */
  beginStep(event, run, thread, { frame, last }) {
    const [index, start] = [this.model.steps.length, this.model.output.length];
    const { state, job: actor } = thread.activity.latest;
    const time = event.time;
    /** @type {Step} */
    const step = { index, event, run, thread, time, printed: [start, start], frame, actor };
    if (last?.event.kind === "finish") step.finished = last.job;
    // Nothing announces a real blocking call, so it shows only afterwards, as a long silence.
    const stop = event.kind === "end" ? event.silence : undefined;
    const silence = Math.max(time - (last?.time ?? time), stop ?? 0);
    const isHeld = state === "running" || (state === "blocked" && stop !== undefined);
    // To print a backtrace takes that long too, and is no fault of the job's. Nor is our own call.
    const isExcused =
      event.kind === "end" && stop !== undefined
        ? event.hung
        : event.printed?.includes("stack backtrace:");
    if (last && isHeld && silence >= BLOCKING && !isExcused) {
      step.held = silence;
      occupy(last, "blocked", actor);
      if (stop === undefined) occupy(step, "running", actor);
    }
    this.model.steps.push(step);
    run.steps.push(step);
    return step;
  }

  /**
   * @param {TraceEvent} event
   * @param {Step} step
   * @param {Job | undefined} job
   */
  applyToJobs(event, step, job) {
    const { index, thread, actor } = step;
    switch (event.kind) {
      case "start":
        step.run.simulated = event.simulated;
        break;
      case "spawn": {
        const { job: id = event.task ?? 0, name, scope, dispatcher, file, line } = event;
        const parent = event.parent === undefined ? undefined : step.run.jobs.get(event.parent);
        step.job = newJob({ id, name, scope, parent, dispatcher, file, line }, step);
        break;
      }
      case "wake":
        job?.activity.set(index, { state: "ready" });
        break;
      case "resume":
        if (job) job.started = Math.min(job.started, index);
        if (job && job.cancelled < index) job.dropped = Math.min(job.dropped, index);
        if (job && isTask(job)) job.below = actor;
        occupy(step, "running", job);
        break;
      case "suspend": {
        const { wait } = event;
        const lock = event.lock === undefined ? undefined : lockOf(step.run, event.lock);
        job?.activity.set(index, { state: "suspended", wait, lock, timer: nextTimer(job) });
        endTurn(job, step);
        break;
      }
      case "cancel":
        if (job) job.cancelled = index;
        if (job !== step.job) step.others = (step.others ?? 0) + 1;
        break;
      case "fail":
        if (job) failJob(job, event.message, step);
        break;
      case "finish":
        if (job) finishJob(job, index);
        if (job === actor) endTurn(job, step);
        break;
      case "block":
        step.job = actor;
        occupy(step, "blocked", actor);
        break;
      case "unblock":
        step.job = actor;
        occupy(step, actor ? "running" : "idle", actor);
        break;
      case "thread_end":
        thread.activity.set(index, { state: "absent" });
        break;
      default:
    }
  }

  /**
   * @param {TraceEvent} event
   * @param {Step} step
   * @param {Job | undefined} job
   */
  applyToTimers(event, step, job) {
    if (!("timer" in event)) return;
    const key = `${event.run} ${event.timer}`;
    const earlier = this.timers.get(key);
    if (earlier) earlier.died = Math.min(earlier.died, step.index);
    earlier?.job?.timers.delete(earlier);
    if (event.kind === "timer_set") {
      const [deadline, delay] = [event.deadline, Math.max(0, event.deadline - event.time)];
      step.timer = { born: step.index, died: Infinity, job, deadline, delay };
      this.timers.set(key, step.timer);
      step.run.timers.push(step.timer);
      job?.timers.add(step.timer);
    } else if (earlier) {
      step.timer = earlier;
      step.job = earlier.job;
    }
  }

  /**
   * @param {TraceEvent} event
   * @param {Step} step
   * @param {Job | undefined} job
   * @param {Cursor} cursor
   */
  applyToFrames(event, step, job, cursor) {
    const { index } = step;
    if (event.kind === "call") this.addFrame(event, index, job);
    for (const view of "views" in event ? event.views : []) {
      this.frames.get(view.frame)?.view.set(index, view);
    }
    const ids = event.kind === "drop" ? event.frames : "frame" in event ? [event.frame] : [];
    const frames = ids.flatMap((id) => this.frames.get(id) ?? []);
    const [frame] = frames;
    if (!frame) return;
    if (step.event === event) {
      if (event.kind === "enter" && cursor.last === step) step.outer ??= step.frame;
      step.frame = frame;
    }
    if (event.kind === "enter") [step.gave, step.branch] = [event.gave, event.branch];
    if (event.kind === "return") frame.result = event;

    if (event.kind === "call" || event.kind === "enter") {
      frame.state.set(index, "running");
      ("gave" in event ? frame.awaitEnded : frame.runsSince).set(index, index);
      cursor.frame = frame;
      adopt(frame, step.run.id === 0 ? taskOf(frame, event, step) : job, index);
    } else if (event.kind === "save") {
      frame.state.set(index, "suspended");
      frame.runsSince.set(index, Infinity);
      cursor.frame = frame.poller;
    } else {
      const fate = event.kind !== "drop" ? "returned" : event.panicked ? "unwound" : "dropped";
      for (const gone of frames) {
        gone.state.set(index, fate);
        gone.died = index;
      }
      if (cursor.frame === frame) cursor.frame = frames[frames.length - 1].caller;
    }
    frame.job.latest?.recent.set(index, frame);
    frame.job.latest?.functions.add(frame.name);
    if (step.run.id === 0) followTask(frames[frames.length - 1], step);
  }

  /**
   * @param {Call} call
   * @param {number} index
   * @param {Job | undefined} job
   */
  addFrame(call, index, job) {
    const before = this.frames.get(call.frame);
    if (before) {
      before.died = index - 1;
      handOver(before, index);
    }
    // Blocks may begin in the line of their function, or of each other.
    const block = /^async_block(_\d+)?$/.exec(call.function)?.[0];
    /** @type {View} */
    const unseen = { frame: call.frame, label: "", line: 0, variables: [] };
    /** @type {Frame} */
    const frame = {
      born: index,
      died: Infinity,
      name: call.function,
      file: call.file,
      size: call.size,
      caller: call.caller === undefined ? undefined : this.frames.get(call.caller),
      linked: call.linked,
      job: new History(job),
      view: new History(unseen),
      traced: functionAt(
        this.functions.filter((it) => it.block === block),
        { file: call.file, line: call.views.at(-1)?.line ?? 0 },
      ),
      runsSince: new History(Infinity),
      awaitEnded: new History(-1),
      state: new History(/** @type {Frame["state"]["latest"]} */ ("suspended")),
    };
    if (call.linked) {
      frame.caller?.state.set(index, "calling");
      frame.caller?.runsSince.set(index, Infinity);
    }
    frame.poller = call.linked ? frame.caller?.poller : frame.caller;
    if (job) job.first ??= frame;
    this.frames.set(call.frame, frame);
    this.model.frames.push(frame);
  }
}

/**
 * A suspended chain may have been handed to another job.
 * @param {Frame | undefined} frame
 * @param {Job | undefined} job
 * @param {number} index
 */
function adopt(frame, job, index) {
  let outermost;
  for (; frame && frame.job.latest !== job; frame = frame.linked ? frame.caller : undefined) {
    handOver(frame, index);
    frame.job.set(index, job);
    outermost = frame;
  }
  if (job) job.first ??= outermost;
}

/**
 * @param {Job | undefined} job
 * @param {Step} step
 */
function endTurn(job, { thread, index }) {
  thread.activity.set(index, { state: job?.below ? "running" : "idle", job: job?.below });
}

/**
 * @param {Run} run
 * @param {number} number
 */
function lockOf({ locks }, number) {
  /** @type {Lock} */
  const lock = locks.get(number) ?? new History(/** @type {Job | undefined} */ (undefined));
  locks.set(number, lock);
  return lock;
}

/** @param {Job} job */
function nextTimer({ timers }) {
  return [...timers].sort((a, b) => a.deadline - b.deadline).at(0);
}

/**
 * @param {Job} job
 * @param {string} text
 * @param {Step} step
 */
function failJob(job, text, step) {
  const panicked = hostOf(job)?.panicked;
  // The recorder sees only that another executor's task unwinds.
  const [message] = ((isTask(job) && panicked?.panic?.message) || text).split("\n");
  job.failure ??= { message, step: panicked?.panic?.message === message ? panicked : step };
}

/**
 * @param {Job} job
 * @param {number} index
 */
function finishJob(job, index) {
  const unfailed = job.cancelled === Infinity ? "finished" : "cancelled";
  job.activity.set(index, { state: job.failure ? "failed" : unfailed });
  job.died = index;
}
