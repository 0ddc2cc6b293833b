// The source and the machine, side by side, with the current line lit in both.

import { byId, code, fill, placeName, say } from "./dom.js";
import { Listing } from "./listing.js";
import { placeIn, viewOf } from "./machine.js";
import { functionAt } from "./model.js";

/** @import { Trace } from "./format.js" */
/** @import { Frame, Job, Step } from "./model.js" */

const sourceListing = new Listing("source");
const machineListing = new Listing("machine");

/**
 * @param {Trace} trace
 * @param {Step} step
 * @param {Job | undefined} job The job that is looked at.
 * @param {Frame | undefined} frame Its frame that is looked at.
 * @param {boolean} isChosen Whether the reader chose that frame.
 */
export function showCode(trace, step, job, frame, isChosen) {
  const { event, index } = step;
  const isElsewhere = (isChosen && frame !== step.frame) || job !== (step.actor ?? step.job ?? job);
  // What happens in a call is that the caller reaches an await.
  if (!isChosen && event.kind === "call" && frame === step.frame && frame?.linked)
    frame = frame.caller;
  // Between a job's frames, show the function that it is about to start, or has left.
  frame ??= job?.recent.at(index) ?? job?.first;
  const view = frame?.view.at(Math.max(index, frame.born));
  const traced = frame?.traced;
  const state = frame?.state.at(index);

  let place = frame && view ? { file: frame.file, line: view.line } : job;
  const exit = state === "returned" ? frame?.result?.line : undefined;
  if (traced && state === "returned") place = { file: traced.file, line: exit ?? traced.lines[1] };
  const exact = isElsewhere ? undefined : exactPlace(trace, step);
  place = exact ?? place;

  const source =
    place && Object.hasOwn(trace.files, place.file) ? trace.files[place.file] : undefined;
  fill(byId("source-title"), [place && placeName(place)]);
  // In `spawn(async move {` the line is also the first of a block.
  const isInside = place && traced && functionAt([traced], place);
  if (place && source !== undefined) {
    sourceListing.show(source, place.line, (isInside ?? functionAt(trace.functions, place))?.lines);
  } else {
    sourceListing.explain(place ? "The trace does not hold this file." : "No job is running.");
  }

  fill(byId("machine-title"), [traced && say`of ${code(traced.name)}`]);
  if (traced && view) {
    // The machine has a branch's line where it begins the `select!`, which is past by now.
    const line = exact ? !step.branch && isInside && exact.line : exit;
    const statement = line ? source?.split("\n")[line - 1] : undefined;
    const [shown, parts] = viewOf(traced, byId("whole").ariaPressed === "true");
    machineListing.show(shown.machine, ...placeIn(shown, view.label, state, statement), parts);
  } else {
    machineListing.explain(
      frame ? "The trace does not hold this machine." : "No #[suspend] function runs here.",
    );
  }
}

/**
 * The very line of a spawn, a blocking call, a panic or the branch that wins a `select!`. Other
 * steps are known only by their label.
 * @param {Trace} trace
 * @param {Step} step
 */
function exactPlace(trace, { event, panic, blocker, branch, frame }) {
  if (panic && Object.hasOwn(trace.files, panic.file)) return panic;
  if (branch && frame) return { file: frame.file, line: branch };
  return event.kind === "spawn" ? event : blocker;
}
