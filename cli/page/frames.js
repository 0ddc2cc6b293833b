// Each job's chain of frames as linked boxes, with what changed in this step.

import { around, button, byId, code, counted, element, fill, remark, reveal, say } from "./dom.js";
import { drawFields, drawPassing } from "./fields.js";
import { badge } from "./model.js";
import { statusOf } from "./status.js";

/** @import { Frame, Job, Step } from "./model.js" */

/**
 * @typedef {object} Outlook What the panel shows, and how the reader asks for something else.
 * @property {Step} step
 * @property {boolean} isEnd Whether that step stands in for the end of a program that failed.
 * @property {Job} [job] The job that is looked at.
 * @property {Frame} [frame] Its frame that is looked at.
 * @property {(job?: Job, frame?: Frame) => void} choose
 */

const MAX_CHAINS = 6;
const MAX_FRAMES = 40;

/**
 * @param {Map<Job | undefined, Frame[]>} chains
 * @param {Outlook} outlook
 */
export function showFrames(chains, outlook) {
  const { job, choose } = outlook;
  const pane = byId("frames");
  const hadFocus = pane.contains(document.activeElement);
  const current = job || chains.size === 0 ? [job] : [];
  const owners = [...new Set([...chains.keys(), ...current])].sort(
    (a, b) => (a?.id ?? 0) - (b?.id ?? 0),
  );
  const { shown, before, after } = around(owners, job, MAX_CHAINS);
  fill(pane, [
    drawMore(before, "job", "above", () => choose(owners[before - 1])),
    ...shown.map((owner) => drawChain(chains.get(owner) ?? [], owner, outlook)),
    drawMore(after, "job", "below", () => choose(owners.at(-after))),
  ]);
  const focus = pane.querySelector(".focus");
  if (hadFocus) (focus?.querySelector("button") ?? pane).focus({ preventScroll: true });
  reveal(pane, focus ?? pane.querySelector(".current"));
  // With its owner and its callers, if they fit.
  const chain = pane.querySelector(".current");
  if (chain && chain.clientHeight <= pane.clientHeight) reveal(pane, chain);
  // But above all what has changed, which in a tall frame is far from its heading.
  const fresh = (focus ?? chain)?.querySelectorAll("summary:is(.passing, .changed)") ?? [];
  const added = focus?.querySelectorAll("summary.added:not(.awaited)") ?? [];
  const rows = [...(fresh.length > 0 ? fresh : added)];
  reveal(pane, rows.at(0), rows.at(-1));
}

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} side
 * @param {() => void} action
 */
function drawMore(count, noun, side, action) {
  return count > 0 && button("more", action, `${counted(count, noun)} ${side}`);
}

/**
 * @param {Frame[]} frames
 * @param {Job | undefined} job
 * @param {Outlook} outlook
 */
function drawChain(frames, job, outlook) {
  const { step, choose } = outlook;
  const isCurrent = job === outlook.job;
  const { shown, before, after } = isCurrent
    ? around(frames, outlook.frame, MAX_FRAMES)
    : around(frames, frames.at(-1), MAX_FRAMES / 4);
  // Here the name and the status are whole, which the list of jobs may have had to cut.
  const status = isCurrent && job ? statusOf(job, [], step) : [];
  return element(
    "div",
    isCurrent ? "chain current" : "chain",
    job && element("div", "owner", badge(job), " ", ...status),
    drawMore(before, "frame", "above", () => choose(job, frames[before - 1])),
    ...shown.flatMap((frame, at) => [
      drawLink(frame, shown[at - 1]),
      drawFrame(frame, outlook, () => choose(job, frame)),
    ]),
    drawMore(after, "frame", "below", () => choose(job, frames.at(-after))),
    frames.length === 0 && remark(step.isAfterCut ? "Not recorded." : whyEmpty(job, step.index)),
  );
}

/**
 * @param {Job | undefined} job
 * @param {number} step
 */
function whyEmpty(job, step) {
  if (!job) return "No frames.";
  if (step <= job.started) return "The job has not started. Its first frame is shown when it does.";
  return job.first
    ? "No frames now."
    : "No #[suspend] function runs in this job, so it has no frames. cargo unawait trace --all adds the attribute to every async fn.";
}

/**
 * @param {Frame} frame
 * @param {Frame | undefined} above
 */
function drawLink({ caller, linked }, above) {
  if (!above) return undefined;
  if (!caller) return element("div", "link apart", "another chain");
  const who = caller !== above && say`${code(caller.name)} `;
  return linked
    ? element("div", "link", who, "awaits")
    : element("div", "link polled", who, "polls it as a plain future");
}

/**
 * @param {Frame} frame
 * @param {Outlook} outlook
 * @param {() => void} choose
 */
function drawFrame(frame, { step: scene, isEnd, frame: focus }, choose) {
  const step = scene.index;
  const [now, before] = [frame.view.at(step), frame.view.at(step - 1)];
  // A panic unwinds one chain at a time, so it reaches the frames that polled this one later.
  const state = isEnd && frame.state.latest === "unwound" ? "unwound" : frame.state.at(step);
  const word = state === "calling" ? "suspended" : state;
  const seen = frame.runsSince.at(step);
  const age =
    seen < step &&
    element("div", "field age", element("span", "", `as at step ${seen + 1}; it has run since`));
  const gave = frame === scene.frame && scene.gave;
  const result = state === "returned" && frame.result?.value;
  // An await that has given its output has no future any more.
  const hasFuture = !result && frame.awaitEnded.at(step) < seen;
  const moved = before.label !== now.label;
  const labelChange = !moved ? "" : before.label ? "changed" : "added";
  const heading = element(
    "h3",
    "",
    button("", choose, code(frame.name)),
    element("span", "state", word),
    element("span", "size", counted(frame.size, "byte")),
  );
  const label = element(
    "div",
    `field label ${labelChange}`,
    element("span", "name", "label"),
    element(
      "span",
      "value",
      moved && before.label && say`${element("del", "", before.label)} → `,
      element("b", "", now.label),
    ),
    element("span", "about", `line ${now.line}`),
  );
  const reasons = new Map(Object.entries(frame.traced?.reasons ?? {})).get(now.label) ?? [];
  const box = element(
    "article",
    `frame is-${state}`,
    heading,
    result && drawPassing("returns", result),
    gave && drawPassing("await gave", gave),
    age,
    label,
    ...drawFields(hasFuture ? now : { ...now, awaited: undefined }, before, reasons),
  );
  box.classList.toggle("is-old", Boolean(age));
  box.classList.toggle("focus", frame === focus);
  return box;
}
