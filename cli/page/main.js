// The controls, and which step is on show.

import { showCode } from "./code.js";
import { cycleAt } from "./deadlock.js";
import { byId, element, fill } from "./dom.js";
import { showFrames } from "./frames.js";
import { listedJobs, search, showJobs } from "./jobs.js";
import { chainsAt, concerns, hostOf, treeAt } from "./model.js";
import { showNotices } from "./notices.js";
import { showOutput } from "./output.js";
import { replay } from "./replay.js";
import { listRuns, showRun } from "./runs.js";
import { sentence } from "./sentence.js";
import { restoreTheme, switchTheme } from "./theme.js";
import { showTimeline } from "./timeline.js";

/** @import { Trace } from "./format.js" */
/** @import { Frame, Job, Step } from "./model.js" */

/** @type {Trace} */
const trace = JSON.parse(byId("trace").textContent ?? "");
const model = replay(trace);
const { steps } = model;
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
let current = 0;
let linkTimer = 0;
/** What the reader looks at, in place of what the step is about. @type {{job?: Job, frame?: Frame}} */
let chosen = {};

/** The step that the panels show. At the end of a program that failed, it is where it did. */
const currentScene = () => (current === steps.length - 1 && model.trouble) || steps[current];
const currentJob = () => chosen.job ?? usualJob(currentScene());

function show() {
  const [step, scene, job] = [steps[current], currentScene(), currentJob()];
  const chains = chainsAt(model, scene);
  const chain = chains.get(job) ?? [];
  const frame = [chosen.frame, scene.frame].find((it) => it && chain.includes(it)) ?? chain.at(-1);

  fill(byId("sentence"), [element("span", "", sentence(model, step))]);
  showCode(trace, scene, job, frame, chosen.frame !== undefined);
  showFrames(chains, { step: scene, isEnd: scene !== step, job, frame, choose });
  showJobs(scene, chains, job, choose);
  showRun(step);
  showTimeline(step, job, go);
  showOutput(model.output, step, scene.panic ? scene : step);
}

/**
 * The job whose code the step belongs to. A step without one stays with the job before it.
 * @param {Step} step
 */
function usualJob(step) {
  const { event, job, actor, run, index } = step;
  if (step.isAfterCut) return undefined;
  const isLast = event.kind === "stuck" || (event.kind === "end" && !event.success);
  const [deadlocked] = isLast && !step.held ? cycleAt(step) : [];
  if (deadlocked) return deadlocked;
  if (event.kind === "spawn" && actor) return actor;
  // A server that is stopped while all its jobs wait is shown where the oldest does.
  if (event.kind === "end" && event.silence !== undefined) return actor ?? treeAt(run, index).at(0);
  if (event.kind === "end" && !event.success) return actor;
  return hostOf(
    job ?? actor ?? run.steps.findLast((other) => other.index < index && other.job)?.job,
  );
}

/**
 * Looks at a job, from the nearest step at which it exists.
 * @param {Job} [job]
 * @param {Frame} [frame]
 */
function choose(job, frame) {
  const { index } = currentScene();
  const nearest = job ? Math.max(job.born, Math.min(index, job.died)) : index;
  go(nearest === index ? current : nearest, job, frame);
}

/**
 * @param {number} index
 * @param {Job} [job]
 * @param {Frame} [frame]
 */
function go(index, job, frame) {
  current = Math.max(0, Math.min(index, steps.length - 1));
  chosen = { job, frame };
  slider.value = String(current + 1);
  byId("position").textContent = `step ${current + 1} of ${steps.length}`;
  show();
  updateLink();
}

const isRealView = () => byId("whole").ariaPressed === "true";

function updateLink() {
  const job = chosen.job ? `&job=${chosen.job.id}` : "";
  const link = `#step=${current + 1}${job}${isRealView() ? "&view=real" : ""}`;
  // Browsers limit how often a page may change its address.
  clearTimeout(linkTimer);
  linkTimer = setTimeout(() => history.replaceState(null, "", link), 150);
}

/** @param {string} address By now `updateLink` may have replaced it in `location`. */
function followLink(address) {
  const link = new URLSearchParams(new URL(address).hash.slice(1));
  const number = (/** @type {string} */ key) => parseInt(link.get(key) ?? "");
  byId("whole").ariaPressed = String(link.get("view") === "real");
  const index = (number("step") || 1) - 1;
  go(index, steps[index]?.run.jobs.get(number("job")));
}

/**
 * Goes to the nearest step of the job that is looked at.
 * @param {1 | -1} direction
 */
function followJob(direction) {
  const job = currentJob();
  for (let index = current + direction; steps[index]; index += direction) {
    if (concerns(steps[index], job)) {
      go(index, job);
      return;
    }
  }
}

function switchExpansion() {
  byId("whole").ariaPressed = String(!isRealView());
  show();
  updateLink();
}

/** Leaves the search for the first job that it has found, so that the keys step again. */
function chooseFound() {
  const [found] = listedJobs(currentScene());
  if (!found) return;
  choose(hostOf(found));
  search.blur();
}

function endSearch() {
  search.value = "";
  search.blur();
  show();
}

/** Page Up and Page Down are what a presenter's remote sends. @type {Record<string, () => void>} */
const KEYS = {
  ArrowRight: () => go(current + 1),
  ArrowLeft: () => go(current - 1),
  PageDown: () => go(current + 1),
  PageUp: () => go(current - 1),
  "Shift+ArrowRight": () => followJob(1),
  "Shift+ArrowLeft": () => followJob(-1),
  Home: () => go(0),
  End: () => go(Infinity),
  t: switchTheme,
  w: switchExpansion,
  "/": () => search.focus(),
};

/** The keys that do not type while the search has the focus. @type {Record<string, () => void>} */
const SEARCH_KEYS = { Enter: chooseFound, Escape: endSearch };

document.addEventListener("keydown", (event) => {
  // A character is known by itself, as some keyboards need Shift for `/`.
  const name = event.shiftKey && event.key.length > 1 ? `Shift+${event.key}` : event.key;
  const action = (event.target === search ? SEARCH_KEYS : KEYS)[name];
  // Escape also closes a popover, which the browser does.
  if (name === "Escape" && !action && search.value) endSearch();
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
const buttons = {
  first: KEYS.Home,
  back: KEYS.ArrowLeft,
  next: KEYS.ArrowRight,
  last: KEYS.End,
  earlier: KEYS["Shift+ArrowLeft"],
  later: KEYS["Shift+ArrowRight"],
  theme: switchTheme,
  whole: switchExpansion,
};
for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
slider.addEventListener("input", () => go(Number(slider.value) - 1));
search.addEventListener("input", show);
search.addEventListener("focus", () => search.select());
window.addEventListener("hashchange", ({ newURL }) => followLink(newURL));
window.addEventListener("resize", show);

document.title = `${trace.program}: unawait trace`;
byId("program").textContent = trace.program;
slider.max = String(steps.length);
restoreTheme();
listRuns(model.runs, go);
showNotices(trace, model, go);
followLink(location.href);
