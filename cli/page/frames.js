// Each job's chain of frames as linked boxes, with what changed in this step.

import { around, button, byId, code, counted, element, fill, remark, reveal, say } from "./dom.js";
import { badge } from "./model.js";
import { statusOf } from "./status.js";

/** @import { Variable } from "./format.js" */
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

/** What each reason means, and what stands in for a missing value. @type {Record<string, string[]>} */
const REASONS = {
  live: ["It is read again.", "not printable"],
  borrowed: ["Something that is kept may point into it.", "lent out"],
  destructor: [
    "It is never read again, but is dropped only when its scope ends.",
    "kept for its drop",
  ],
};

/**
 * @param {Map<Job | undefined, Frame[]>} chains
 * @param {Outlook} outlook
 */
export function showFrames(chains, outlook) {
  const { job, choose } = outlook;
  const pane = byId("frames");
  const hadFocus = pane.contains(document.activeElement);
  const owners = [...new Set([...chains.keys(), job])].sort((a, b) => (a?.id ?? 0) - (b?.id ?? 0));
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
    frames.length === 0 && remark(whyEmpty(job, step.index)),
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
    : "No #[suspend] function runs in this job, so it has no frames.";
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
function drawFrame(frame, { step: { index: step }, isEnd, frame: focus }, choose) {
  const [now, before] = [frame.view.at(step), frame.view.at(step - 1)];
  // A panic unwinds one chain at a time, so it reaches the frames that polled this one later.
  const state = isEnd && frame.state.latest === "unwound" ? "unwound" : frame.state.at(step);
  // A running frame cannot be read, so after the step that resumed it, this is only its past.
  const isStale = state === "running" && frame.state.since(step) < step;
  const word = isStale ? "running, last seen as" : state === "calling" ? "suspended" : state;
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
  // Shadowing gives several variables one name, so each old one is matched only once.
  const gone = [...before.variables];
  const kept = now.variables.map((variable) => {
    const at = gone.findIndex((old) => old.name === variable.name && old.type === variable.type);
    const [old] = at < 0 ? [] : gone.splice(at, 1);
    const differs =
      old?.value !== undefined && variable.value !== undefined && old.value !== variable.value;
    return drawVariable(
      variable,
      !old ? "added" : differs ? "changed" : "",
      differs ? old.value : undefined,
    );
  });
  const rows = [...kept, ...gone.map((variable) => drawVariable(variable, "removed", undefined))];
  const box = element("article", `frame is-${state}`, heading, label, ...rows);
  box.classList.toggle("focus", frame === focus);
  return box;
}

/**
 * @param {Variable} variable
 * @param {string} change
 * @param {string | undefined} was
 */
function drawVariable({ name, type, size, reason, value }, change, was) {
  const [meaning, standIn] = Object.hasOwn(REASONS, reason) ? REASONS[reason] : ["", ""];
  const shown = value === undefined ? element("i", "", standIn) : clipped(value, 70);
  const shortType = clipped(type.replace(/\w+(::\{\{closure\}\})+/g, "{closure}"), 32);
  const row = element(
    "summary",
    `field ${change}`,
    element("span", "name", name),
    element(
      "span",
      "value",
      was !== undefined && say`${element("del", "", clipped(was, 30))} → `,
      shown,
    ),
    element("span", "about", `${shortType} · ${size} B · ${reason}`),
  );
  return element(
    "details",
    "",
    row,
    remark(say`${code(`${name}: ${type}`)}, ${counted(size, "byte")}. ${meaning}`),
    remark(value === undefined ? "It has no Debug, or is not safe to read here." : code(value)),
  );
}

/**
 * @param {string} text
 * @param {number} limit
 */
function clipped(text, limit) {
  const characters = [...text];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : text;
}
