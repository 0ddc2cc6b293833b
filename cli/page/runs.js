// The choice of a run, and its clock.

import { byId, duration, fill, placeName } from "./dom.js";

/** @import { Run, Step } from "./model.js" */

const runChoice = /** @type {HTMLSelectElement} */ (byId("runs"));

/**
 * @param {Run[]} runs
 * @param {(step: number) => void} go
 */
export function listRuns(runs, go) {
  const options = runs.map((run) => new Option(runName(run), String(run.steps[0].index)));
  fill(runChoice, options).hidden = runs.length < 2;
  runChoice.addEventListener("change", () => go(Number(runChoice.value)));
}

/** @param {Step} step */
export function showRun({ run, time }) {
  runChoice.value = String(run.steps[0].index);
  byId("clock").textContent = `at ${duration(time)}${run.simulated ? " of virtual time" : ""}`;
}

/**
 * A run is named for the first functions that its jobs ran, or else for where it began.
 * @param {Run} run
 */
function runName({ id, jobs, steps, simulated }) {
  const root = jobs.get(0);
  if (!root) return "outside unawait’s runtime";
  const functions = [...new Set([...jobs.values()].flatMap((job) => job.first?.name ?? []))];
  const name = functions.slice(0, 3).join(", ") || placeName(root);
  const length = duration(steps[steps.length - 1].time);
  return `${id}. ${name}: ${length}${simulated ? ", simulated" : ""}`;
}
