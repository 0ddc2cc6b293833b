// Where a program that failed went wrong.

/** @import { Step } from "./model.js" */

/**
 * The last run's deadlock, the failure that ended it, or a panic outside its jobs.
 * @param {Step} end The last step.
 */
export function findTrouble(end) {
  const { event, run, panic } = end;
  if (event.kind !== "end" || event.success) return undefined;
  const stuck = run.steps.find((step) => step.event.kind === "stuck");
  if (stuck) return stuck;
  if (event.silence !== undefined) return undefined;
  if (run.id === 0) return run.steps.findLast((step) => step.panic);
  // A failure that reaches the root cancels it. Any other was handled.
  if (run.jobs.get(0)?.cancelled === Infinity) return panic && end;
  // `block_on` reports a child's failure with a panic of its own, which repeats the message.
  const failures = run.steps
    .flatMap(({ event, job }) => (event.kind === "fail" && job?.failure) || [])
    .filter(({ message }) => panic?.message.includes(message) ?? true);
  const fatal = failures.at(-1);
  // `with_context` hands its job's panic to the caller, which fails with it and has no line.
  const origin = failures.findLast(({ message, step }) => step.panic && message === fatal?.message);
  return (origin ?? fatal)?.step ?? (panic && end);
}
