// The things in a run, each with its history, and what can be asked about them at a step.

import { element, say } from "./dom.js";
import { History } from "./history.js";

/** @import { Panic, TraceEvent, TracedFunction, View } from "./format.js" */

/** A wait of this many microseconds past its time is worth a mention. */
export const LATE = 50_000;

/**
 * @typedef {object} Model
 * @property {Step[]} steps
 * @property {Run[]} runs
 * @property {Frame[]} frames Oldest first.
 * @property {string} output
 * @property {Step} [trouble] Where a program that failed went wrong.
 */

/**
 * One thing that happened, made of one event or of a few that belong together.
 * @typedef {object} Step
 * @property {number} index
 * @property {TraceEvent} event The one that says what kind of step it is.
 * @property {Run} run
 * @property {Thread} thread
 * @property {number} time
 * @property {[start: number, end: number]} printed Its part of the output.
 * @property {Job} [job] The job or scope that it is about.
 * @property {Frame} [frame] The frame that it is about, or else the one that is running.
 * @property {Frame} [outer] The outermost frame that was resumed to get to that frame.
 * @property {Job} [actor] The job whose turn it is.
 * @property {Job} [finished] The job that the thread had just finished.
 * @property {Timer} [timer] The timer that was set or fired.
 * @property {{file: string, line: number}} [blocker] The `block_for` that holds the thread.
 * @property {number} [held] How long the job had kept its thread since the step before.
 * @property {Job[]} [alsoHeld] If the program is stopped here, the other jobs that keep a thread.
 * @property {string} [gave] The output of the await that has ended.
 * @property {number} [branch] If that is a `select!`, the line of the branch that has won.
 * @property {boolean} [isAfterCut] Nothing is known of what ran since the step before.
 * @property {Panic} [panic] The panic that began since the step before.
 * @property {number} [others] How many more jobs were cancelled at once.
 */

/**
 * One `block_on` or `simulate`, or all that happened outside them.
 * @typedef {object} Run
 * @property {number} id
 * @property {boolean} simulated
 * @property {Step[]} steps
 * @property {Map<number, Job>} jobs
 * @property {Map<string, Thread>} threads
 * @property {Timer[]} timers
 * @property {Map<number, Lock>} locks
 */

/**
 * @typedef {"absent" | "idle" | "ready" | "running" | "blocked" | "suspended" | "open" | "finished"
 *   | "cancelled" | "failed" | "elsewhere"} State
 * @typedef {{state: State, job?: Job, thread?: string, wait?: string, timer?: Timer,
 *   lock?: Lock}} Activity
 *   Of the timers that a suspended job has set, `timer` is the first that is due.
 * @typedef {History<Job | undefined>} Lock Who holds a mutex.
 * @typedef {{name: string, activity: History<Activity>}} Thread
 * @typedef {{born: number, died: number}} Life The steps at which it came and went.
 * @typedef {Life & {job?: Job, deadline: number, delay: number}} Timer
 */

/**
 * A task of another executor whose turns were not recorded has `roots`, the outermost frames of its
 * chains. One that is polled from inside another has that `below` it. `recent` is the frame that it
 * was last seen in. A `failure` counts from its panic, if it had one.
 * @typedef {Life & {id: number, name?: string, scope: boolean, parent?: Job, depth: number,
 *   dispatcher: string, file: string, line: number, activity: History<Activity>, cancelled: number,
 *   started: number, dropped: number, timers: Set<Timer>, first?: Frame, roots?: Set<Frame>,
 *   below?: Job, recent: History<Frame | undefined>, functions: Set<string>,
 *   panicked?: Step, failure?: {step: Step, message: string}}} Job
 */

/**
 * `linked` says that `caller` awaits it directly. `poller` is the nearest frame above that does not.
 * A frame cannot be read while it runs, so `runsSince` has the step of its `view` if it has run on.
 * `awaitEnded` is the last step at which an await gave its output.
 * @typedef {Life & {name: string, file: string, size: number, caller?: Frame, linked: boolean,
 *   poller?: Frame, job: History<Job | undefined>, view: History<View>, traced?: TracedFunction,
 *   runsSince: History<number>, awaitEnded: History<number>,
 *   result?: {value?: string, line?: number},
 *   state: History<"running" | "calling" | "suspended" | "returned" | "dropped" | "unwound">}} Frame
 */

/**
 * Adds a job to the step's run.
 * @param {Pick<Job, "id" | "name" | "scope" | "parent" | "dispatcher" | "file" | "line">} identity
 * @param {Step} step
 */
export function newJob(identity, { run, index }) {
  const { id, parent, scope } = identity;
  /** @type {Job} */
  const job = {
    ...identity,
    depth: parent ? parent.depth + 1 : 0,
    activity: new History(/** @type {Activity} */ ({ state: "absent" })),
    timers: new Set(),
    recent: new History(/** @type {Frame | undefined} */ (undefined)),
    functions: new Set(),
    born: index,
    started: Infinity,
    cancelled: parent && parent.cancelled <= index ? index : Infinity,
    dropped: Infinity,
    died: Infinity,
  };
  job.activity.set(index, { state: scope ? "open" : "ready" });
  run.jobs.set(id, job);
  return job;
}

/**
 * Gives the step's thread to `job`.
 * @param {Step} step
 * @param {"running" | "blocked" | "idle"} state
 * @param {Job | undefined} job
 */
export function occupy({ index, thread }, state, job) {
  thread.activity.set(index, { state, job });
  job?.activity.set(index, { state, job, thread: thread.name });
}

/**
 * Whether it is another executor's.
 * @param {Job} job
 */
export const isTask = (job) => job.dispatcher === "other";

/**
 * How long a suspended job's timer has been due, if that is worth a mention.
 * @param {Job} job
 * @param {Step} step
 */
export function overdueBy(job, { index, time }) {
  const { timer } = job.activity.at(index);
  return timer && index <= timer.died && time - timer.deadline >= LATE ? time - timer.deadline : 0;
}

/**
 * The innermost function around a line.
 * @param {TracedFunction[]} functions
 * @param {{file: string, line: number}} place
 */
export function functionAt(functions, { file, line }) {
  return functions.findLast((it) => it.file === file && it.lines[0] <= line && line <= it.lines[1]);
}

/**
 * What ends in a step is still shown in it.
 * @param {Life} thing
 * @param {number} step
 */
export const isThere = (thing, step) => thing.born <= step && step <= thing.died;

/**
 * The frames of each job in the step's run, callers first. Those outside any job are under
 * `undefined`.
 * @param {Model} model
 * @param {Step} step
 */
export function chainsAt(model, { index, run }) {
  /** @type {Map<Job | undefined, Frame[]>} */
  const chains = new Map();
  for (const frame of model.frames) {
    if (!isThere(frame, index)) continue;
    const job = frame.job.at(index);
    if (job && run.jobs.get(job.id) !== job) continue;
    const chain = chains.get(job);
    if (chain) chain.push(frame);
    else chains.set(job, [frame]);
  }
  return chains;
}

/**
 * The jobs and scopes, each parent before its children.
 * @param {Run} run
 * @param {number} step
 */
export function treeAt(run, step) {
  /** @type {Map<Job | undefined, Job[]>} */
  const children = new Map();
  for (const job of run.jobs.values()) {
    if (!isThere(job, step)) continue;
    const siblings = children.get(job.parent);
    if (siblings) siblings.push(job);
    else children.set(job.parent, [job]);
  }
  const tree = [];
  const pending = (children.get(undefined) ?? []).reverse();
  for (let job = pending.pop(); job; job = pending.pop()) {
    tree.push(job);
    for (const child of (children.get(job) ?? []).reverse()) pending.push(child);
  }
  return tree;
}

/**
 * The jobs that wait for a turn, the longest waiting first.
 * @param {Run} run
 * @param {number} step
 */
export function readyAt(run, step) {
  return [...run.jobs.values()]
    .filter((job) => job.activity.at(step).state === "ready")
    .sort((a, b) => a.activity.since(step) - b.activity.since(step));
}

/**
 * The job in whose turns a scope's body runs.
 * @param {Job | undefined} job
 */
export function hostOf(job) {
  while (job?.scope && job.parent) job = job.parent;
  return job;
}

/**
 * Whether the step is about `job`, or happens in its turn.
 * @param {Step} step
 * @param {Job | undefined} job
 */
export const concerns = (step, job) =>
  hostOf(step.job) === job || (step.actor !== undefined && step.actor === job);

/** @param {Job} job */
export const nameOf = (job) => job.name ?? `job ${job.id}`;

/**
 * The root job has a colour to itself.
 * @param {Job} job
 */
export const colourOf = (job) => `colour-${job.id && 1 + ((job.id - 1) % 5)}`;

/**
 * A job's name in its colour, the same in every panel.
 * @param {Job} job
 */
export function badge(job) {
  if (job.scope) return element("span", "badge scope", job.name);
  // A long name is cut, but not the number that tells a task from its namesakes.
  const parts = nameOf(job).split(/(?= #\d+$)/);
  const name = parts.length > 1 ? parts.map((part) => element("span", "", part)) : parts;
  return element("span", `badge ${colourOf(job)}`, ...name);
}

/**
 * A job as a sentence names it.
 * @param {Job} job
 */
export function named(job) {
  if (job.scope) return say`the ${badge(job)}`;
  return say`${isTask(job) ? "task " : job.name !== undefined && "job "}${badge(job)}`;
}
