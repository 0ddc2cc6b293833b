// The job tree, the ready queue and the timers.

import { button, byId, duration, element, fill, say } from "./dom.js";
import { LATE, badge, hostOf, nameOf, readyAt, treeAt } from "./model.js";
import { Rows } from "./rows.js";
import { statusOf } from "./status.js";

/** @import { Frame, Job, Step } from "./model.js" */

const MAX_QUEUED = 2;

const jobRows = new Rows("jobs");
export const search = /** @type {HTMLInputElement} */ (byId("search"));

/**
 * The tree, or during a search each job of the run that has the words in its name or function.
 * @param {Step} step
 */
export function listedJobs({ run, index }) {
  const wanted = search.value.trim().toLowerCase();
  if (!wanted) return treeAt(run, index);
  const words = (/** @type {Job} */ job) => `${nameOf(job)} ${job.first?.name ?? ""}`;
  return [...run.jobs.values()].filter((job) => words(job).toLowerCase().includes(wanted));
}

/**
 * @param {Step} step
 * @param {Map<Job | undefined, Frame[]>} chains
 * @param {Job | undefined} focus
 * @param {(job: Job | undefined) => void} choose
 */
export function showJobs(step, chains, focus, choose) {
  const { run, index, time } = step;
  showQueue(
    "ready",
    readyAt(run, index),
    "empty",
    (job) => say`${badge(job)}${job.dispatcher !== "main" && ` on ${job.dispatcher}`}`,
  );
  const timers = run.timers.filter((timer) => timer.born <= index && index < timer.died);
  timers.sort((a, b) => a.deadline - b.deadline);
  showQueue("timers", timers, "none", ({ job, deadline }) => {
    const late = time - deadline >= LATE;
    const when = late
      ? element("b", "late", `${duration(time - deadline)} overdue`)
      : `in ${duration(Math.max(0, deadline - time))}`;
    return say`${job && badge(job)} ${when}`;
  });

  // The queues come first, since their height decides how much room the rows have.
  const jobs = listedJobs(step);
  const drawJob = (/** @type {number} */ at) => {
    const job = jobs[at];
    const row = button(
      "job",
      () => choose(hostOf(job)),
      job.depth > 0 && element("span", "branch", "└"),
      badge(job),
      element("span", "status", ...statusOf(job, chains.get(job) ?? [], step)),
    );
    row.style.paddingLeft = `${0.4 + Math.min(Math.max(0, job.depth - 1), 8)}em`;
    row.ariaPressed = String(job === focus);
    return row;
  };
  const none = search.value.trim() ? "No job of this run matches." : "No jobs.";
  fill(byId("no-jobs"), [jobs.length === 0 && none]);
  jobRows.show(jobs.length, drawJob, focus ? jobs.indexOf(focus) : -1);
}

/**
 * @template T
 * @param {string} id
 * @param {T[]} items
 * @param {string} none
 * @param {(item: T) => Node} draw
 */
function showQueue(id, items, none, draw) {
  const more = items.length - MAX_QUEUED;
  fill(byId(id), [
    ...items.slice(0, MAX_QUEUED).map((item) => element("span", "item", draw(item))),
    more > 0 && element("span", "remark", `and ${more.toLocaleString("en")} more`),
    items.length === 0 && element("span", "remark", none),
  ]);
}
