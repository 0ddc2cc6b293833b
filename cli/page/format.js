// The types of a stored trace, as `src/trace/format.rs` writes it.

/**
 * @typedef {object} Trace
 * @property {number} version
 * @property {string} program
 * @property {Record<string, string>} files
 * @property {TracedFunction[]} functions
 * @property {{name: string, file: string, line: number, why: string}[]} [plain]
 * @property {TraceEvent[]} events
 */

/** @typedef {[first: number, last: number]} Lines */

/**
 * @typedef {{machine: string, arms: Record<string, Lines>}} Machine
 * @typedef {Machine & {name: string, file: string, lines: Lines, short?: Machine,
 *   reasons?: Record<string, Reasons>, block?: string}} TracedFunction
 * @typedef {[name: string, why: string][]} Reasons
 */

/**
 * @typedef {{name: string, type: string, size: number, reason: string, value?: string,
 *   hidden?: string}} Variable
 * @typedef {{type: string, size: number, borrows: number[]}} Awaited
 * @typedef {{frame: number, label: string, line: number, variables: Variable[],
 *   awaited?: Awaited}} View
 */
/** @typedef {{file: string, line: number, message: string}} Panic */

/**
 * @typedef {{kind: "spawn", parent?: number, name?: string, scope: boolean, dispatcher: string,
 *   file: string, line: number}} Spawn
 * @typedef {{kind: "call", frame: number, caller?: number, linked: boolean, function: string,
 *   file: string, size: number, watched?: string, views: View[]}} Call
 */

/**
 * @typedef {{job?: number, task?: number, run: number, time: number, thread: string,
 *   namesake?: number, locks?: {lock: number, holder?: number}[], printed?: string,
 *   panic?: Panic} & (
 *   | Spawn
 *   | Call
 *   | {kind: "start", simulated: boolean}
 *   | {kind: "wake" | "resume" | "cancel" | "finish"}
 *   | {kind: "suspend", wait: string, lock?: number}
 *   | {kind: "fail" | "stuck", message: string}
 *   | {kind: "enter", frame: number, views: View[], reached?: boolean, gave?: string,
 *       branch?: number}
 *   | {kind: "save", frame: number, views: View[]}
 *   | {kind: "return", frame: number, value?: string, line?: number}
 *   | {kind: "drop", frames: number[], panicked: boolean}
 *   | {kind: "timer_set", timer: number, deadline: number}
 *   | {kind: "timer_fire" | "timer_cancel", timer: number}
 *   | {kind: "thread_start" | "thread_end" | "unblock" | "cut"}
 *   | {kind: "block", duration: number, file: string, line: number}
 *   | {kind: "end", success: boolean, message: string, silence?: number, hung?: string}
 * )} TraceEvent
 */

export {};
