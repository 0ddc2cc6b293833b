// `npm run measure`: the time from a key press to the redrawn view, for a function of 50 lines.
// Other work on the machine slows that, so this also gives the processor time of what a press waits
// for: the page's thread, and the module, which is run here for that.

import { readFileSync } from "node:fs";

import { answer } from "../playground/module.js";
import { click, clickWord, close, openPlayground, page, SITE } from "./tab.js";

const PRESSES = 20;
const VIEWS = ["short", "walk", "expansion", "awaits", "graph", "passes"];

const step = (/** @type {number} */ n) => `    let text${n}: String = fetch(id + ${n}).await?;
    for word in text${n}.split(' ') {
        if word.len() > total {
            total += store(word).await;
        }
    }
`;
const steps = [1, 2, 3, 4, 5, 6, 7, 8].map(step).join("");
const code = `async fn long(id: u32, mut total: usize) -> Result<usize, Error> {\n${steps}Ok(total) }`;

const { instance } = await WebAssembly.instantiate(
  readFileSync(`${SITE}/playground/transform.wasm`),
);
const session = await page.createCDPSession();
await session.send("Performance.enable");

await openPlayground({ code });
// The first round is not counted: both engines are still optimising the code.
for (const [round, view] of ["short", ...VIEWS].entries()) {
  await click(`#views [value=${view}]`);
  await clickWord("#source", "store");
  /** @type {number[]} */
  const times = [];
  const before = await pageTime();
  for (let press = 0; press < PRESSES; press++) {
    const timer = await page.evaluateHandle(timeNextUpdate);
    await page.keyboard.press(press % 2 === 0 ? "x" : "Backspace");
    times.push(await timer.evaluate(({ time }) => time));
  }
  const inPage = ((await pageTime()) - before) / PRESSES;
  const inModule = median(times.map(() => moduleTime(view)));
  if (round === 0) continue;
  const [clock, ...parts] = [median(times), inPage, inModule].map((it) => it.toFixed(0));
  console.log(`${view}: ${clock} ms by the clock, ${parts.join(" + ")} ms of processor time`);
}
await close();

/** @param {number[]} times */
function median(times) {
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}

async function pageTime() {
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * Number(metrics.find(({ name }) => name === "ThreadTime")?.value);
}

/** @param {string} view */
function moduleTime(view) {
  const before = process.cpuUsage();
  answer(instance, { code, edition: 2024, releaseDead: false, view, pass: 0 });
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** Runs in the page. */
function timeNextUpdate() {
  let start = 0;
  addEventListener("keydown", () => (start = performance.now()), { once: true, capture: true });
  /** @type {Promise<number>} */
  const time = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (document.body.ariaBusy === "true") return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - start));
    }).observe(document.body, { attributeFilter: ["aria-busy"] });
  });
  return { time };
}
