// The ready queue and the timers: the first few of each, and all of one on request.

import { button, byId, duration, element, fill, say } from "./dom.js";
import { LATE, badge, readyAt } from "./model.js";
import { Rows } from "./rows.js";

/** @import { Step } from "./model.js" */

const MAX_QUEUED = 2;

const queueRows = new Rows("queue-rows");
/** The list that was opened last. */
let openedQueue = "";

/** @param {Step} step */
export function showQueues(step) {
  const { run, index, time } = step;
  // Another executor tells nothing of either, and nothing is recorded after a cut.
  const isKnown = run.id !== 0 && !step.isAfterCut;
  showQueue(
    "ready",
    isKnown ? readyAt(run, index) : [],
    isKnown ? "empty" : "unknown",
    (job) => say`${badge(job)}${job.dispatcher !== "main" && ` on ${job.dispatcher}`}`,
  );
  const timers = run.timers.filter((timer) => timer.born <= index && index < timer.died);
  timers.sort((a, b) => a.deadline - b.deadline);
  showQueue("timers", timers, isKnown ? "none" : "unknown", ({ job, deadline }) => {
    const late = time - deadline >= LATE;
    const when = late
      ? element("b", "late", `${duration(time - deadline)} overdue`)
      : `in ${duration(Math.max(0, deadline - time))}`;
    return say`${job && badge(job)} ${when}`;
  });
}

/**
 * @template T
 * @param {string} id
 * @param {T[]} items
 * @param {string} none
 * @param {(item: T) => Node} draw
 */
function showQueue(id, items, none, draw) {
  const showAll = () => {
    const title = byId(id).previousElementSibling?.textContent;
    fill(byId("queue-title"), [`${title}: ${items.length.toLocaleString("en")}`]);
    queueRows.show(items.length, (at) => element("div", "item", draw(items[at])), -1);
  };
  const open = () => {
    openedQueue = id;
    byId("queue").showPopover();
    showAll();
  };
  const more = items.length - MAX_QUEUED;
  fill(byId(id), [
    ...items.slice(0, MAX_QUEUED).map((item) => element("span", "item", draw(item))),
    more > 0 && button("", open, `and ${more.toLocaleString("en")} more`),
    items.length === 0 && element("span", "remark", none),
  ]);
  if (openedQueue === id && byId("queue").matches(":popover-open")) showAll();
}
