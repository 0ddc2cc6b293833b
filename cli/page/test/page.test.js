// Drives pages that `cargo unawait trace` really wrote, in real browsers.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { describe } from "node:test";
import { fileURLToPath } from "node:url";

import { check } from "./browsers.js";
import { example, recorded, stored } from "./pages.js";
import { PROJECTOR } from "./visit.js";

/** @import { KeyInput } from "puppeteer-core" */

describe("the stored version-1 trace", () => {
  check("shows at each step what the snapshot says, forwards and backwards", stored, async (at) => {
    const count = await at.steps();
    const forwards = await at.walk("next", count);
    const snapshot = new URL("version-1.txt", import.meta.url);
    if (process.env.INSTA_UPDATE === "always") writeFileSync(snapshot, forwards.join("\n"));
    assert.equal(forwards.join("\n"), readFileSync(snapshot, "utf8").replaceAll("\r\n", "\n"));
    assert.deepEqual((await at.walk("back", count)).reverse(), forwards);
  });

  check("steps by keys, the slider and the timeline", stored, async (at) => {
    const count = await at.steps();
    for (const [key, step] of Object.entries({
      ArrowLeft: 1,
      ArrowRight: 2,
      PageDown: 3,
      End: count,
      PageUp: count - 1,
      Home: 1,
    })) {
      await at.press(/** @type {KeyInput} */ (key));
      assert.equal(await at.step(), step, key);
    }
    await at.slideTo(9);
    await at.page.focus("#slider");
    await at.press("ArrowRight");
    assert.equal(await at.step(), 10);
    await at.page.click(".scale", { offset: { x: 1, y: 5 } });
    assert.equal(await at.step(), 1);

    await at.find(/main is suspended/);
    await at.pressWithShift("ArrowRight");
    assert.match(await at.text("#sentence"), /wakes job main/);
  });

  check(
    "opens at the step that a link names, and keeps the link up to date",
    async () => `${await stored()}#step=7`,
    async (at) => {
      assert.equal(await at.step(), 7);
      await at.page.click("#next");
      await at.page.waitForFunction(() => location.hash === "#step=8");
      const count = await at.steps();
      for (const [link, step] of [
        ["step=3", 3],
        ["step=99999", count],
        ["nonsense", 1],
      ]) {
        await at.page.evaluate((hash) => (location.hash = hash), String(link));
        const isAt = (/** @type {string} */ words) => document.body.innerText.includes(words);
        await at.page.waitForFunction(isAt, {}, `step ${step} of`);
      }
    },
  );

  check("shows another job's frames by keyboard alone", stored, async (at) => {
    await at.find(/hog blocks/);
    assert.deepEqual(await at.texts(".current h3 code"), ["hog"]);
    for (let tabs = 0; (await at.count(".job:focus")) === 0; tabs++) {
      assert.ok(tabs < 40, "Tab never reaches the jobs");
      await at.press("Tab");
    }
    await at.press("Enter");
    assert.deepEqual(await at.texts(".current h3 code"), ["report", "load"]);
    assert.match(await at.text(".job:focus"), /main/);
  });

  check("has no short view, so its expansion is shown without the plumbing", stored, async (at) => {
    const [essence, lit] = [await at.text("#machine"), await at.text("#machine .lit")];
    assert.match(essence, /^enum Label \{.*⋯struct Frame.*⋯match .*\}$/);
    assert.doesNotMatch(essence, /unsafe/);
    await at.press("w");
    assert.match(await at.text("#machine"), /fn report.*unsafe/);
    assert.equal((await at.text("#machine .lit")).trim(), lit.trim());
  });

  check("draws blocking unlike suspending", stored, async (at) => {
    const blocked = await at.style(".of-thread .blocked", "background-image");
    assert.notEqual(blocked, await at.style(".of-job .suspended", "background-image"));
    assert.notEqual(blocked, await at.style(".of-thread .running", "background-image"));
  });
});

describe("a fresh recording", () => {
  for (const [view, prefix] of [
    ["the short view", ""],
    ["the real expansion", "Label::"],
  ]) {
    check(
      `lights the await in the source, and its arm in ${view}`,
      () => recorded("report"),
      async (at) => {
        const assertLit = async (/** @type {string} */ label, /** @type {RegExp} */ line) => {
          assert.equal(await at.text("#machine .stretch > :first-child"), `${prefix}${label} => {`);
          assert.match(await at.text("#machine .lit"), line);
          await at.assertInView("#machine .lit");
        };
        if (prefix) await at.page.click("#whole");
        await at.find(/spawns job hog/);
        assert.match(await at.text("#source .lit"), /spawn\(hog/);
        await assertLit("Start", /spawn\(hog/);
        await at.find(/calls load/);
        await assertLit("Load", /load\.resume\(/);
        await at.find(/load sets a timer/);
        assert.match(await at.text("#source .lit"), /delay\(2 \* SECOND\)\.await/);
        await assertLit("Delay", /Suspended/);
        await at.find(/hog blocks/);
        assert.match(await at.text("#source .lit"), /block_for\(3/);
        await assertLit("Start", /block_for\(3/);
        await at.find(/load returns/);
        await assertLit("Delay", /return Done\(/);
      },
    );
  }

  check(
    "shows the short view until the real expansion is asked for",
    () => recorded("report"),
    async (at) => {
      const short = await at.text("#machine");
      assert.match(short, /^\/\/ report, simplified.*enum Label.*struct Frame.*loop \{ match/);
      assert.doesNotMatch(short, /unsafe/);
      await at.press("w");
      assert.match(await at.text("#machine"), /fn report.*unsafe/);
      await at.press("w");
      assert.equal(await at.text("#machine"), short);
    },
  );

  check(
    "shows a list as it grows, a `&mut self`, a result, and why a value is hidden",
    () => recorded("values"),
    async (at) => {
      await at.find(/bump has to wait/);
      assert.match(await at.text(".current"), /counterit may be borrowed mutably/);
      assert.match(await at.text(".focus"), /selfCounter \{ count: 0 \} → Counter \{ count: 5 \}/);
      await at.find(/tally has to wait/);
      assert.match(await at.text(".focus"), /a5u32.*list\[\] → \[5\]/);
      await at.press("ArrowRight");
      await at.find(/tally has to wait/);
      assert.deepEqual(await at.texts(".focus summary.changed .value"), [
        "[5] → [5, 6]",
        "1..2 → 2..2",
      ]);
    },
  );

  check(
    "shows the awaited future's bytes, and an arrow to each variable that it borrows",
    () => recorded("values"),
    async (at) => {
      await at.find(/tally sets a timer/);
      assert.match(await at.text(".focus .awaited"), /^awaitsupload::\{…\}16,\d{3} B$/);
      assert.deepEqual(await at.texts(".focus .row:has(.arrow.head) .name"), ["list", "title"]);
      await at.page.click(".focus .awaited");
      assert.match(await at.text(".focus details[open]"), /borrows list and title.*pinned/);
    },
  );

  check(
    "has a lane for each thread",
    () => recorded("threads"),
    async (at) => {
      await at.find(/Thread worker-1 takes job 2/);
      const lanes = await at.texts(".of-thread .lane-name");
      assert.deepEqual(lanes, ["thread main", "thread worker-1", "thread timer-1"]);
    },
  );

  check(
    "has a lane for a thread without a name, under its number",
    () => recorded("nameless"),
    async (at) => assert.match(await at.text(".of-thread .lane-name"), /^thread #\d+$/m),
  );

  check(
    "tells a real blocking call by its length, and names who waited",
    () => recorded("sleep"),
    async (at) => {
      await at.find(
        /^After blocking thread main for .* while job patient stood ready, sleep returns/,
      );
      assert.ok((await at.count(".of-thread .blocked")) > 0);
    },
  );

  check(
    "groups another executor's frames by task",
    () => recorded("tasks"),
    async (at) => {
      await at.find(/starts answer/);
      await at.press("ArrowRight");
      await at.find(/starts answer/);
      const [first, second] = await at.texts(".chain");
      assert.match(first, /^serve #1.*answer.*client1/);
      assert.match(second, /^serve #2.*answer.*client2/);
      assert.match(await at.text("#jobs"), /#1waits for its waker.*#2runs on thread main/);
      await at.press("End");
      assert.equal(await at.text("#no-jobs"), "No jobs.");
    },
  );

  check(
    "shows a program that ran no coroutine",
    () => recorded("none"),
    async (at) => {
      assert.equal(await at.text("#sentence"), "The program ended normally.");
      assert.equal(await at.text("#output"), "no scene\n");
    },
  );

  check(
    "keeps markup in the source, a name, a value and the output as text",
    () => recorded("markup"),
    async (at) => {
      const markup = "</script><!--<script><img src=x onerror=alert(1)> /* trace */ \\";
      await at.find(/markup has to wait/);
      for (const panel of ["#source", "#machine", "#frames", "#jobs"]) {
        assert.ok((await at.text(panel)).includes(markup.slice(0, -2)), panel);
      }
      await at.press("End");
      assert.equal(await at.text("#output"), `${markup} größe\u2028\n`);
      assert.equal(await at.count("img, script"), 2);
    },
  );

  for (const [scene, shape] of [
    ["long", "thousands of jobs"],
    ["deep", "one deep chain"],
  ]) {
    check(
      `of ${shape} is cut at 100,000 events, says so, and draws little`,
      () => recorded(scene),
      async (at) => {
        assert.equal(await at.text("#notices"), "Cut after 100,000 events");
        for (const step of [20_000, 50_000]) {
          await at.slideTo(step);
          assert.equal(await at.step(), step);
          const elements = await at.count("*");
          assert.ok(elements < 10_000, `${elements} elements`);
        }
        await at.page.click(".notice");
        assert.match(await at.text("#sentence"), /The trace is cut here/);
      },
    );
  }
});

describe("the examples", () => {
  for (const name of ["greet", "ticker", "structured"]) {
    check(
      `each step of ${name} has a sentence, and a lit line in both listings`,
      () => example(name),
      async (at) => {
        const steps = await at.walk("next", await at.steps());
        assert.match(steps.at(-1) ?? "", /The program ended normally/);
        for (const step of steps) {
          assert.doesNotMatch(step, /undefined|NaN|\[object|does not describe/);
          if (step.includes(" label ")) assert.match(step, /\n {2}source .*\n {2}machine /);
        }
      },
    );
  }

  check(
    "a job whose timer is due while its thread is held is overdue",
    () => example("ticker"),
    async (at) => {
      await at.find(/blocking call on thread main ends/);
      assert.match(await at.text("#jobs"), /tickeris .* overdue/);
      // On a virtual clock, so that the lengths are known: due after 2 s of the 3 s of blocking.
      await at.open(await stored(), PROJECTOR);
      const [blocked, overdue] = await Promise.all(
        [".of-thread .blocked", ".of-job .overdue"].map(async (bar) =>
          (await at.page.$(bar))?.boundingBox(),
        ),
      );
      assert.ok(blocked && overdue);
      assert.ok(
        blocked.x + blocked.width / 2 < overdue.x && overdue.x < blocked.x + 0.75 * blocked.width,
      );
    },
  );

  check(
    "a job that takes over a started coroutine has run its function",
    () => example("retention"),
    async (at) => {
      await at.find(/sum_after returns/);
      await at.press("ArrowRight");
      assert.match(await at.text(".current"), /No frames now/);
      assert.match(await at.text("#machine-title"), /sum_after/);
    },
  );

  check(
    "the manual's picture is of a step at which ticker suspends",
    () => example("ticker"),
    async (at) => {
      await at.find(/compare takes the result/);
      await at.find(/ticker sets a timer/);
      assert.match(await at.text(".current .label"), /→ Delay/);
      assert.match(await at.text("#output"), /longest silence/);
      const path = fileURLToPath(new URL("../../../docs/trace.png", import.meta.url));
      if (process.env.UPDATE_DOCS && at.browser === "Chromium") {
        writeFileSync(path, await at.page.screenshot());
      }
    },
  );
});
