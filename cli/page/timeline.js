// A lane for each thread and for the nearby jobs, across one run.

import { Axis } from "./axis.js";
import { around, byId, code, counted, element, fill, remark, reveal } from "./dom.js";
import { badge, concerns, isThere, overdueBy } from "./model.js";

/** @import { Job, Run, Step } from "./model.js" */

const MAX_THREADS = 8;
const MAX_JOB_LANES = 5;

/** @type {Map<Run, Axis>} */
const axes = new Map();

/**
 * @param {Step} step
 * @param {Job | undefined} focus
 * @param {(step: number, job?: Job) => void} go
 */
export function showTimeline(step, focus, go) {
  const { run, index } = step;
  const axis = axes.get(run) ?? new Axis(run);
  axes.set(run, axis);

  /**
   * A click goes to the last of the lane's own steps before the pointer, or else to its first.
   * One on an amber bar goes to a step at which the job waits for its thread.
   * @param {HTMLElement} name
   * @param {HTMLElement} track
   * @param {(step: Step) => boolean} owns
   * @param {Job} [job]
   */
  const lane = (name, track, owns, job) => {
    const drawn = element("div", "lane", element("span", "lane-name", name), track);
    drawn.addEventListener("click", ({ clientX, target }) => {
      const { left, width } = track.getBoundingClientRect();
      const place = (100 * (clientX - left)) / width;
      const isPast = (/** @type {Step} */ other) => axis.place(other.index) <= place;
      const isAmber = target instanceof Element && target.matches("i.ready");
      const onward = run.steps.slice(Math.max(0, run.steps.findLastIndex(isPast)));
      const starving = job && isAmber ? onward.find((other) => starves(job, other)) : undefined;
      const own = run.steps.filter(owns);
      go((starving ?? own.findLast(isPast) ?? own[0]).index, job);
    });
    return drawn;
  };
  const scale = lane(element("span", ""), axis.scale, () => true);
  scale.classList.add("of-time");
  const threads = around([...run.threads.values()], step.thread, MAX_THREADS);
  const threadLanes = threads.shown.map((thread) => {
    // A long name is cut, but not the numbers that tell it from the others.
    const end = thread.name.search(/(-\d+)?( #\d+)?$/);
    const parts = [thread.name.slice(0, end), thread.name.slice(end)];
    const name = element("span", "thread", "thread ", ...parts.map(code));
    const drawn = lane(name, axis.track(thread.activity), (other) => other.thread === thread);
    drawn.classList.add("of-thread");
    return drawn;
  });
  const { jobs, hidden } = jobsToShow(run, index, focus);
  const jobLanes = jobs.map((job) => {
    const drawn = lane(badge(job), axis.track(job.activity), (other) => concerns(other, job), job);
    drawn.classList.add("of-job");
    drawn.classList.toggle("current", job === focus);
    return drawn;
  });
  const overlay = element("div", "overlay", element("div", "future"));
  overlay.style.setProperty("--now", `${axis.place(index)}%`);
  const moreThreads = threads.before + threads.after;
  const lanes = element(
    "div",
    "lanes",
    scale,
    ...threadLanes,
    moreThreads > 0 && remark(`and ${counted(moreThreads, "more thread")}`),
    ...jobLanes,
    hidden > 0 && remark(`and ${counted(hidden, "more job")}`),
    overlay,
  );
  const pane = fill(byId("timeline"), [lanes]);
  axis.thinScale(pane.getBoundingClientRect().left + pane.clientWidth);
  // The scale sticks to the top and the current job to the bottom, so each may hide a neighbour.
  const own = threadLanes[threads.shown.indexOf(step.thread)];
  reveal(pane, own.previousElementSibling, own.nextElementSibling);
}

/**
 * @param {Job} job
 * @param {Step} step
 */
const starves = (job, step) =>
  job.activity.at(step.index).state === "ready" || overdueBy(job, step) > 0;

/**
 * The jobs that exist now, and if there is room those that are nearest in time.
 * @param {Run} run
 * @param {number} step
 * @param {Job | undefined} focus
 */
function jobsToShow(run, step, focus) {
  const all = [...run.jobs.values()].filter((job) => !job.scope);
  const jobs = around(
    all.filter((job) => isThere(job, step)),
    focus,
    MAX_JOB_LANES,
  ).shown;
  if (jobs.length < MAX_JOB_LANES) {
    const distance = (/** @type {Job} */ job) => Math.max(job.born - step, step - job.died);
    const others = all
      .filter((job) => !isThere(job, step))
      .sort((a, b) => distance(a) - distance(b));
    jobs.push(...others.slice(0, MAX_JOB_LANES - jobs.length));
  }
  return { jobs: jobs.sort((a, b) => a.id - b.id), hidden: all.length - jobs.length };
}
