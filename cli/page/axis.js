// Where the steps of a run lie along the timeline, with its scale and its bars.

import { duration, element } from "./dom.js";
import { LATE, colourOf } from "./model.js";

/** @import { History } from "./history.js" */
/** @import { Activity, Run, Step, Timer } from "./model.js" */

/** The share of the width that goes to the steps, so that a turn which takes no time still shows. */
const STEP_SHARE = 0.3;
/** Bars narrower than this, in percent, are drawn as one. */
const GRAIN = 0.2;

/** Where each step of a run lies, in percent, and the lanes drawn so far. */
export class Axis {
  /** The position of each step in the run, by its index. @type {Map<number, number>} */
  #positions = new Map();
  #steps;
  #length;
  #share;
  /** @type {Map<History<Activity>, HTMLElement>} */
  #tracks = new Map();
  scale = element("div", "track scale");

  /** @param {Run} run */
  constructor({ steps }) {
    this.#steps = steps;
    this.#length = steps[steps.length - 1].time - steps[0].time;
    // In a run this short, the times are mostly those of the recording itself.
    this.#share = this.#length < 20_000 ? 1 : STEP_SHARE;
    steps.forEach((step, at) => this.#positions.set(step.index, at));
    this.#drawScale(steps, this.#share < 1 ? this.#length / 50 : 0);
  }

  /**
   * Names the time at both ends of the longest waits, and then wherever there is room.
   * @param {Step[]} steps
   * @param {number} moment Times that differ by no more than this are named once.
   */
  #drawScale(steps, moment) {
    const wait = (/** @type {number} */ at) => steps[at].time - steps[at - 1].time;
    const long = [...steps.keys()].filter((at) => at > 0 && moment > 0 && wait(at) > 5 * moment);
    const ends = long.flatMap((at) => [steps[at - 1], steps[at]]);
    /** @type {{place: number, time: number}[]} */
    const ticks = [];
    for (const step of [steps[0], ...ends, ...steps]) {
      const [place, time] = [this.place(step.index), step === steps[0] ? 0 : step.time];
      const isNear = (/** @type {{place: number, time: number}} */ tick) =>
        Math.abs(tick.place - place) < 10 || Math.abs(tick.time - time) <= moment;
      if (ticks.some(isNear)) continue;
      ticks.push({ place, time });
      const label = element("span", "tick", duration(time));
      label.style.left = `${place}%`;
      this.scale.append(label);
    }
  }

  /**
   * Hides each label that would touch an earlier one, or pass `edge`, at the scale's present width.
   * @param {number} edge
   */
  thinScale(edge) {
    /** @type {DOMRect[]} */
    const kept = [];
    const labels = [...this.scale.children];
    labels.forEach((label) => label.classList.remove("crowded"));
    const boxes = labels.map((label) => label.getBoundingClientRect());
    boxes.forEach((box, at) => {
      const touches = kept.some((other) => box.left < other.right && other.left < box.right);
      if (touches || box.right > edge) labels[at].classList.add("crowded");
      else kept.push(box);
    });
  }

  /** @param {number} step */
  place(step) {
    const at = this.#positions.get(step);
    return at === undefined ? 100 : this.#placeAfter(at, this.#steps[at].time);
  }

  /**
   * @param {number} at The position of the last step before `time`.
   * @param {number} time
   */
  #placeAfter(at, time) {
    const inTime = this.#share < 1 ? (time - this.#steps[0].time) / this.#length : 0;
    const inSteps = at / Math.max(1, this.#steps.length - 1);
    return 100 * (this.#share * inSteps + (1 - this.#share) * inTime);
  }

  /**
   * Where a job that is suspended between two steps becomes overdue, if it does.
   * @param {Timer} timer
   * @param {number} first
   * @param {number} last
   */
  #placeOverdue({ deadline, died }, first, last) {
    const steps = this.#steps;
    const end = this.#positions.get(Math.min(last, died)) ?? steps.length - 1;
    if (steps[end].time - deadline < LATE) return undefined;
    let at = this.#positions.get(first) ?? 0;
    while (at < end && steps[at + 1].time < deadline) at++;
    return this.#placeAfter(at, Math.max(deadline, steps[at].time));
  }

  /** @param {History<Activity>} history */
  track(history) {
    const track = this.#tracks.get(history) ?? this.#draw(history);
    this.#tracks.set(history, track);
    return track;
  }

  /** @param {History<Activity>} history */
  #draw({ steps, values }) {
    const track = element("div", "track");
    /** How far each kind of bar has been drawn. @type {Map<string, number>} */
    const drawn = new Map();
    /** @type {(kind: string, from: number, to: number, colour?: string) => void} */
    const addBar = (kind, from, to, colour = "") => {
      if (to <= (drawn.get(kind) ?? -1)) return;
      const width = Math.max(to - from, GRAIN);
      drawn.set(kind, from + width);
      const bar = element("i", `${kind} ${colour}`);
      bar.style.left = `${Math.min(from, 100 - width)}%`;
      bar.style.width = `${width}%`;
      track.append(bar);
    };
    values.forEach(({ state, job, timer }, at) => {
      if (!["idle", "running", "blocked", "ready", "suspended"].includes(state)) return;
      const [first, last = Infinity] = [steps[at], steps[at + 1]];
      const overdue = timer && this.#placeOverdue(timer, first, last);
      addBar(state, this.place(first), overdue ?? this.place(last), job && colourOf(job));
      if (overdue !== undefined) addBar("ready overdue", overdue, this.place(last));
    });
    return track;
  }
}
