// Programs without the attribute, each round and result, and tasks on tokio.

import assert from "node:assert/strict";

import { check } from "./browsers.js";
import { example, lone, recorded, stored } from "./pages.js";

check(
  "a plain program shows each round, and what it returns",
  () => lone("scores"),
  async (at) => {
    for (const [score, total] of [
      [10, "0 → 10"],
      [20, "10 → 30"],
      [30, "30 → 60"],
    ]) {
      await at.find(new RegExp(`^get_score returns ${score} to play`));
      assert.equal(await at.text("#source .lit"), "round * 10");
      await at.find(new RegExp(`^play takes the result ${score},`));
      assert.equal(await at.text(".passing"), `await gave${score}`);
      await at.press("ArrowRight");
      assert.match(await at.text("#source .lit"), /^for round in/);
      assert.ok((await at.texts(".changed .value")).includes(String(total)));
    }
    await at.find(/^play returns 60/);
    assert.deepEqual(await at.texts("#source .lit, .passing"), ["total", "returns60"]);
    assert.doesNotMatch(await at.text("#source"), /suspend\(/);
  },
);

check(
  "a return lights the way out that was taken",
  () => recorded("exits"),
  async (at) => {
    await at.find(/^reciprocal comes to label Ready.* ready at once and gives "7"/);
    for (const [value, line] of /** @type {const} */ ([
      [/returns Ok\(100\)/, /700 \/ number/],
      [/returns Err\(ParseIntError/, /parse\(\)\?/],
      [/returns Err\("zero"\)/, /return .*"zero"/],
    ])) {
      await at.find(value);
      assert.match(await at.text("#source .lit"), line);
      for (const view of ["short", "real"]) {
        assert.match(await at.text("#machine .lit"), line, view);
        await at.press("w");
      }
    }
  },
);

check(
  "a value that is older than its step says so",
  () => recorded("countdown"),
  async (at) => {
    await at.find(/countdown has to wait/);
    assert.equal(await at.count(".age"), 0);
    await at.find(/countdown is resumed/);
    const step = await at.step();
    await at.find(/divide by zero/);
    assert.match(await at.text(".is-old"), new RegExp(`as at step ${step}; it has run since.*d5`));
    assert.equal(await at.count(".awaited"), 0);
  },
);

check(
  "a variable's reason is that of explain",
  () => example("retention"),
  async (at) => {
    await at.find(/sum_of_table has to wait/);
    await at.page.click(".focus summary");
    assert.match(await at.text(".focus details[open]"), /^table.*Why it is here: .*line 67/);
  },
);

check(
  "between two calls the page stays with the last",
  () => recorded("breakfast"),
  async (at) => {
    await at.find(/toast returns/);
    await at.find(/cook has finished/);
    assert.match(await at.text("#machine-title"), /toast/);
    assert.match(await at.text("#source .stretch"), /fn toast/);
  },
);

check(
  "two tasks on tokio are two tasks",
  () => lone("two_tasks"),
  async (at) => {
    const steps = await at.walk("next", await at.steps());
    const names = new Set(
      steps
        .join("")
        .match(/[\w ]+ #\d+/g)
        ?.map((it) => it.split("#")[1]),
    );
    assert.deepEqual([...names].sort(), ["1", "2", "3"]);
    for (const step of steps) assert.doesNotMatch(step, /cancelled|undefined|does not describe/);
    await at.press("Home");
    await at.find(/^async_block comes to label For/);
    assert.equal(await at.text("#source .lit"), "for i in 0..3 {");
    // `idle` is the younger of the two under `select!`.
    await at.find(/resumes next/);
    assert.match(await at.text(".job:last-child"), /runs on thread main in next$/);
    await at.assertInView(".job:last-child .where code");
    assert.deepEqual(await at.texts("#ready, #timers"), ["unknown", "unknown"]);
    await at.find(/#3 returns Pending/);
    assert.match(await at.text(".job:last-child"), /waits for .* in next and idle$/);
  },
);

check(
  "a watched task has a turn for each poll",
  () => lone("watched"),
  async (at) => {
    const steps = await at.walk("next", await at.steps());
    // The first poll, and one after each of its two sleeps.
    assert.equal(steps.filter((step) => step.includes("polls task session")).length, 3);
    await at.press("Home");
    await at.find(/polls task session/);
    assert.equal(await at.count(".of-job.current i.running"), 3);
  },
);

check(
  "a select! lights the branch that wins, with its value",
  () => lone("two_tasks"),
  async (at) => {
    await at.find(/he branch in line \d+ of async_block wins with Some\(1\)/);
    assert.match(await at.text("#source .lit"), /^m = next/);
    assert.equal(await at.text(".passing"), "await gaveSome(1)");
  },
);

check(
  "a task's name is cut, but not its number",
  () => lone("two_tasks"),
  async (at) => {
    await at.open(await lone("two_tasks"), { width: 920, height: 720 });
    await at.find(/polls task async block #3/);
    const name = ".job:last-child .badge span";
    assert.ok(await at.page.$eval(name, (it) => it.scrollWidth > it.clientWidth));
    await at.assertInView(`${name} + span`);
  },
);

check(
  "tasks fail and are aborted, and a refused function is named",
  () => lone("mishaps"),
  async (at) => {
    await at.find(/^Task divide #3 fails with “attempt to divide by zero”/);
    await at.find(/^Task waiting #2 is dropped before its end/);
    assert.equal(await at.text("#notices"), "1 function left plain");
    await at.page.click(".notice");
    await at.assertInView("#plain p");
    assert.match(
      await at.text("#plain"),
      /^refused at mishaps.rs:\d+ stays plain.*cannot evaluate/,
    );
  },
);

check(
  "each of two blocks in one line has its own machine",
  () => lone("mishaps"),
  async (at) => {
    await at.find(/starts async_block,/);
    assert.match(await at.text("#machine"), /divide\(1\)/);
    await at.find(/starts async_block_2,/);
    assert.match(await at.text("#machine"), /divide\(2\)/);
  },
);

check(
  "a stored trace of tokio has its tasks",
  () => stored("version-1-tokio"),
  async (at) => {
    await at.find(/fetch starts/);
    await at.press("ArrowRight");
    await at.find(/fetch starts/);
    assert.deepEqual(await at.texts(".job .badge"), ["session", "fetch #2"]);
    await at.press("ArrowRight");
    await at.find(/fetch starts/);
    assert.deepEqual(await at.texts(".job .badge"), ["session", "fetch #2"]);
    assert.match(await at.text(".current"), /^fetch #2.*page3.*another chain.*page4/);
    await at.find(/fetch returns/);
    assert.match(await at.text(".job"), /^sessionis outside any #\[suspend\] function/);
    await at.find(/fetch starts/);
    assert.match(await at.text(".current"), /^session.*page2/);

    const lanes = await at.texts(".of-thread .lane-name");
    assert.deepEqual(lanes, ["thread tokio-runtime-worker", "thread tokio-runtime-worker #2"]);
    const overflows = (/** @type {Element[]} */ all) =>
      all.some((it) => it.scrollWidth > it.clientWidth);
    assert.ok(!(await at.page.$$eval(".of-thread .lane-name", overflows)));
  },
);
