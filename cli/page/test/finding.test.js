// Everything can be reached and read, in a large run and on a small screen.

import assert from "node:assert/strict";

import axe from "axe-core";

import { check } from "./browsers.js";
import { recorded, stored } from "./pages.js";
import { PHONE, PROJECTOR } from "./visit.js";

/** @import { Visit } from "./visit.js" */

const CURRENT_JOB = '.job[aria-pressed="true"]';
const guests = () => recorded("guests");

check("a job among 2,000 is found, and followed", guests, async (at) => {
  await at.press("/");
  // It has a `t`, which must not switch the theme.
  await at.page.keyboard.type("Guest 1234");
  assert.equal(await at.count("[data-theme]"), 0);
  assert.deepEqual(await at.texts(".job"), ["└guest 1234not spawned yet"]);
  await at.press("Enter");
  assert.match(await at.text("#sentence"), /spawns job guest 1234/);
  await at.pressWithShift("ArrowRight");
  assert.match(await at.text("#sentence"), /takes job guest 1234/);
  await at.page.click("#later");
  assert.match(await at.text(".current .frame"), /^load.*id1234/);
  await at.page.type("#search", "guest 12345");
  assert.equal(await at.text("#no-jobs"), "No job of this run matches.");
});

check("the list scrolls to the last job, and the current one is in view", guests, async (at) => {
  await at.slideTo(5000);
  for (const selector of [CURRENT_JOB, ".of-job.current", ".of-thread", ".focus h3"]) {
    await at.assertInView(selector);
  }
  await at.page.$eval("#jobs", (pane) => pane.scrollTo(0, pane.scrollHeight));
  await at.page.waitForFunction(() =>
    document.querySelector("#jobs")?.textContent?.includes("guest 2000"),
  );
  await at.page.click(".job:last-child");
  assert.equal(await at.text(".current .owner .badge"), "guest 2000");
  await at.assertInView(CURRENT_JOB);
  await at.pressWithShift("ArrowLeft");
  assert.match(await at.text("#sentence"), /spawns job guest 2000/);
});

check(
  "each run has a name and can be reached, and so can each of 30 frames",
  () => recorded("runs"),
  async (at) => {
    const names = await at.texts("#runs option");
    assert.deepEqual([names.length, names[19]], [21, "20. load: 2 s, simulated"]);
    await at.page.focus("#runs");
    await at.page.keyboard.type("21");
    await at.find(/depth has to wait/);
    assert.equal(await at.count(".frame"), 30);
    await at.assertInView(".frame:last-child h3");
    await at.page.click(".frame h3 button");
    assert.match(await at.text("#source .lit"), /Box::pin\(depth/);
    assert.equal(await at.count(".owner + .focus"), 1);
  },
);

check(
  "a chain too deep to draw is shown a part at a time",
  () => recorded("deep", "--max-events=200"),
  async (at) => {
    await at.slideTo(60);
    assert.match(await at.text(".chain .more"), /^\d+ frames above$/);
    await at.page.click(".chain .more");
    assert.equal(await at.count(".owner + .frame"), 1);
    assert.match(await at.text(".chain .more"), /^\d+ frames below$/);
  },
);

check(
  "a click on the timeline stays in its lane",
  () => recorded("threads"),
  async (at) => {
    const clickAtEnd = async (/** @type {string} */ name) => {
      const lanes = await at.page.$$(".lane");
      const lane = lanes[(await at.texts(".lane-name")).indexOf(name)];
      await lane.click({ offset: { x: ((await lane.boundingBox())?.width ?? 0) - 1, y: 8 } });
      return at.text("#sentence");
    };
    assert.match(await clickAtEnd("job 2"), /job 2 has finished/);
    assert.match(await clickAtEnd("thread timer-1"), /timer/);
    assert.match(await clickAtEnd("main"), /main has finished/);
  },
);

check(
  "what is cut short is whole a click away",
  () => recorded("wordy"),
  async (at) => {
    await at.find(/count_aloud starts/);
    const isCut = (/** @type {Element} */ it) => it.scrollWidth > it.clientWidth;
    assert.ok(await at.page.$eval(`${CURRENT_JOB} .badge`, isCut));
    assert.equal(await at.style(`${CURRENT_JOB} .badge`, "text-overflow"), "ellipsis");
    await at.assertInView(`${CURRENT_JOB} .state`);
    assert.ok(!(await at.page.$eval(".current .owner", isCut)));
    assert.match(await at.text(".current .owner"), /in full/);
    await at.page.click(".current summary");
    assert.match(await at.text(".current details[open] .remark"), /39, 40\]/);
    assert.equal(await at.count("[title]"), 0);
  },
);

check(
  "an arm's label stays in view above a line far down in it",
  () => recorded("wordy"),
  async (at) => {
    await at.find(/blocks thread/);
    assert.match(await at.text("#machine .lit"), /block_for/);
    assert.match(await at.text("#machine .stretch > :first-child"), /^Delay =>/);
    await at.assertInView("#machine .lit");
    await at.assertInView("#machine .stretch > :first-child");
  },
);

check("every panel and both lit lines are in view on a projector", stored, async (at) => {
  for (const size of [PROJECTOR, { width: 1024, height: 768 }]) {
    await at.open(await stored(), size);
    await at.find(/load sets a timer/);
    for (const selector of ["#sentence", "#source .lit", "#machine .lit", "#timers", "#legend"]) {
      await at.assertInView(selector);
    }
  }
});

for (const [name, address, sentence] of /** @type {const} */ ([
  ["a suspension", stored, /load sets a timer/],
  ["a failure", () => recorded("siblings"), /faulty has ended/],
])) {
  check(
    `at ${name} all text has 14 px and a contrast of 4.5, in both themes`,
    address,
    async (at) => {
      await at.find(sentence);
      const sizes = await at.page.$$eval("body *", (all) =>
        all.map((it) => parseFloat(getComputedStyle(it).fontSize)),
      );
      assert.equal(Math.min(...sizes), 14);
      await at.page.evaluate(axe.source);
      for (const theme of ["one", "the other"]) {
        assert.deepEqual(await faintTexts(at), [], theme);
        await at.press("t");
      }
      await at.page.evaluate(() => localStorage.clear());
    },
  );
}

check(
  "on a phone the buttons stay on screen",
  () => recorded("wordy"),
  async (at) => {
    for (const size of [PHONE, { width: PHONE.height, height: PHONE.width }]) {
      await at.open(await recorded("wordy"), size);
      await at.find(/spawns/);
      await at.page.$eval("#output", (pane) => pane.scrollIntoView());
      for (const id of ["#first", "#back", "#next", "#last", "#sentence"])
        await at.assertInView(id);
      assert.equal(await at.page.$eval("html", (it) => it.scrollWidth), size.width);
    }
  },
);

check(
  "the labels of the scale never overlap",
  () => recorded("tasks"),
  async (at) => {
    for (const size of [PROJECTOR, PHONE]) {
      await at.open(await recorded("tasks"), size);
      const edges = await at.page.$$eval(".tick:not(.crowded)", (labels) =>
        labels
          .map((it) => it.getBoundingClientRect())
          .sort((a, b) => a.x - b.x)
          .flatMap((box) => [box.left, box.right]),
      );
      assert.ok(edges.length >= 4);
      assert.deepEqual(
        edges,
        edges.toSorted((a, b) => a - b),
      );
    }
  },
);

check(
  "the theme is the system's until it is switched, and survives a reload",
  stored,
  async (at) => {
    const colour = () => at.style("body", "background-color");
    assert.equal(await at.style("html", "color-scheme"), "light dark");
    const before = await colour();
    await at.press("t");
    const after = await colour();
    assert.notEqual(after, before);
    await at.page.reload();
    assert.equal(await colour(), after);
    await at.page.evaluate(() => localStorage.clear());
  },
);

check("a click on an amber bar finds the job starving", stored, async (at) => {
  await at.page.click(".of-job .overdue");
  assert.match(await at.text(CURRENT_JOB), /^mainis 1 s overdue/);
  assert.doesNotMatch(await at.text("#sentence"), /is free/);
});

check(
  "the changed row is in view, with the part that changed",
  () => recorded("long-values"),
  async (at) => {
    await at.find(/has to wait/);
    await at.press("ArrowRight");
    await at.find(/has to wait/);
    assert.ok(await at.page.$eval("#frames", (it) => it.scrollHeight > it.clientHeight));
    await at.assertInView("summary.changed");
    assert.match(await at.text("summary.changed .value"), /^….*499\] → ….*499, 4242\]$/);
  },
);

check("the whole queue and all timers can be opened", guests, async (at) => {
  await at.slideTo(5000);
  for (const id of ["#ready", "#timers"]) {
    const count = 2 + Number((await at.text(`${id} button`)).replace(/\D/g, ""));
    await at.page.click(`${id} button`);
    assert.equal((await at.text("#queue-title")).replace(/\D/g, ""), String(count));
    await at.page.$eval("#queue-rows", (pane) => pane.scrollTo(0, pane.scrollHeight));
    const last = `guest ${id === "#ready" ? 2000 : count}`;
    const shows = (/** @type {string} */ name) =>
      document.querySelector("#queue-rows")?.textContent?.includes(name);
    await at.page.waitForFunction(shows, {}, last);
    await at.press("Escape");
    assert.equal(await at.count(":popover-open"), 0);
  }
});

check(
  "search finds any function, selects its old text, and ends on Escape",
  () => recorded("breakfast"),
  async (at) => {
    for (const name of ["boil", "toast"]) {
      await at.press("/");
      await at.page.keyboard.type(name);
      assert.deepEqual(await at.texts(".job .badge"), ["cook"]);
      await at.press("Enter");
    }
    await at.press("/");
    await at.press("Escape");
    assert.deepEqual(await at.texts(".job .badge"), ["main", "cook"]);
    assert.equal(await at.count("#search:focus"), 0);
  },
);

check("a link keeps the chosen job and the view", stored, async (at) => {
  await at.find(/hog blocks/);
  await at.page.click(".job");
  await at.press("w");
  await at.page.waitForFunction(() => location.hash.endsWith("&job=0&view=real"));
  await at.open(await at.page.evaluate(() => location.href), PROJECTOR);
  assert.match(await at.text("#sentence"), /hog blocks/);
  assert.equal(await at.text(".current .owner .badge"), "main");
  assert.match(await at.text("#machine"), /unsafe/);
});

check(
  "colour codes are left out of the output",
  () => recorded("colours"),
  async (at) => {
    assert.equal(await at.text("#output"), "red and plain\n");
  },
);

/** @param {Visit} at A page into which axe has been loaded. */
function faintTexts({ page }) {
  return page.evaluate(async () => {
    const { violations, passes } = await axe.run({ runOnly: "color-contrast" });
    if (passes.length === 0) return ["no text was checked"];
    return violations.flatMap(({ nodes }) => nodes.map((it) => `${it.html} ${it.failureSummary}`));
  });
}
