// The job tree, and the search through it.

import { button, byId, element, fill } from "./dom.js";
import { badge, hostOf, nameOf, treeAt } from "./model.js";
import { showQueues } from "./queues.js";
import { Rows } from "./rows.js";
import { statusOf } from "./status.js";

/** @import { Frame, Job, Step } from "./model.js" */

const jobRows = new Rows("jobs");
export const search = /** @type {HTMLInputElement} */ (byId("search"));

/**
 * The tree, or during a search each job of the run that has the words in its name or in a function that it runs.
 * @param {Step} step
 */
export function listedJobs({ run, index }) {
  const wanted = search.value.trim().toLowerCase();
  if (!wanted) return treeAt(run, index);
  const words = (/** @type {Job} */ job) => [nameOf(job), ...job.functions].join(" ");
  return [...run.jobs.values()].filter((job) => words(job).toLowerCase().includes(wanted));
}

/**
 * @param {Step} step
 * @param {Map<Job | undefined, Frame[]>} chains
 * @param {Job | undefined} focus
 * @param {(job: Job | undefined) => void} choose
 */
export function showJobs(step, chains, focus, choose) {
  // The queues come first, since their height decides how much room the rows have.
  showQueues(step);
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
  const empty = step.isAfterCut ? "Not recorded." : "No jobs.";
  const none = search.value.trim() ? "No job of this run matches." : empty;
  fill(byId("no-jobs"), [jobs.length === 0 && none]);
  jobRows.show(jobs.length, drawJob, focus ? jobs.indexOf(focus) : -1);
}
