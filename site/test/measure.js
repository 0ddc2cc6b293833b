// `npm run measure`: the time from a key press to the redrawn view, for a function of 50 lines.

import { click, clickWord, close, openPlayground, page } from "./tab.js";

const PRESSES = 20;

const step = (/** @type {number} */ n) => `    let text${n}: String = fetch(id + ${n}).await?;
    for word in text${n}.split(' ') {
        if word.len() > total {
            total += store(word).await;
        }
    }
`;
const steps = [1, 2, 3, 4, 5, 6, 7, 8].map(step).join("");
const code = `async fn long(id: u32, mut total: usize) -> Result<usize, Error> {\n${steps}Ok(total) }`;

await openPlayground({ code });
for (const view of ["short", "walk", "expansion", "awaits", "graph", "passes"]) {
  await click(`#views [value=${view}]`);
  await clickWord("#source", "store");
  /** @type {number[]} */
  const times = [];
  for (let press = 0; press < PRESSES; press++) {
    const timer = await page.evaluateHandle(timeNextUpdate);
    await page.keyboard.press(press % 2 === 0 ? "x" : "Backspace");
    times.push(await timer.evaluate(({ time }) => time));
  }
  times.sort((a, b) => a - b);
  const [median, slowest] = [PRESSES >> 1, PRESSES - 1].map((at) => times[at].toFixed(0));
  console.log(`${view}: median ${median} ms, slowest ${slowest} ms`);
}
await close();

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
