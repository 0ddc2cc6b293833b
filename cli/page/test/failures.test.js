// The last step of a program that went wrong points at where it did.

import assert from "node:assert/strict";

import { check } from "./browsers.js";
import { recorded, stored } from "./pages.js";

/** @import { Visit } from "./visit.js" */

/**
 * Goes to the last step, and matches the text of each selector.
 * @param {Visit} at
 * @param {Record<string, RegExp>} expected
 */
async function assertEnd(at, expected) {
  await at.press("End");
  for (const [selector, text] of Object.entries(expected))
    assert.match(await at.text(selector), text);
}

for (const [origin, address] of Object.entries({
  "a fresh trace": () => recorded("panic"),
  "a trace of release 0.1.0": () => stored("version-1-panic"),
})) {
  check(`a panic in a coroutine, in ${origin}`, address, async (at) => {
    await assertEnd(at, {
      "#sentence": /^Job main panicked .* “attempt to divide by zero”.*exit code 101/,
      "#source .lit": /dividend \/ divisor/,
      "#machine .lit": /dividend.* \/ .*divisor/,
      "#frames": /quotient.*divisor0/,
    });
    await at.page.click(".notice");
    assert.match(await at.text("#sentence"), /^quotient panics/);
  });
}

check(
  "a panic in a plain helper in another file",
  () => recorded("helper"),
  (at) => assertEnd(at, { "#source-title": /^src.plain.rs:/, "#source .lit": /\/ marks.len\(\)/ }),
);

check(
  "a panic in main, after a run",
  () => recorded("unwrap"),
  (at) =>
    assertEnd(at, {
      "#sentence": /^Thread main panicked at src.failures.rs:\d+ with .*InvalidDigit/,
      "#source .lit": /block_on\(.*\)\.unwrap\(\)/,
      "#machine": /^No #\[suspend\] function runs here/,
    }),
);

check(
  "a panic under timeout and a plain async fn",
  () => recorded("impatient"),
  (at) =>
    assertEnd(at, {
      "#source .lit": /dividend \/ divisor/,
      ".frame h3 code": /^impatient\ndivide_by\nquotient$/,
      ".frame .state": /^unwound\nunwound\nunwound$/,
    }),
);

check(
  "a panic on a pool, which `with_context` hands to its caller",
  () => recorded("elsewhere"),
  (at) => assertEnd(at, { "#source .lit": /dividend \/ divisor/, ".focus": /quotient.*divisor0/ }),
);

for (const [scene, job, name] of [
  ["endless", "spinner", "spin"],
  ["std-mutex", "second", "add"],
]) {
  check(
    `a job that never gives its thread back: ${scene}`,
    () => recorded(scene, "--timeout=3"),
    async (at) => {
      await assertEnd(at, {
        "#sentence": new RegExp(`after 3 s .* job ${job} had blocked thread main .* in ${name} `),
        "#clock": /^at [1-9][\d.]* s$/,
        '.job[aria-pressed="true"]': new RegExp(`${job}blocks thread main`),
      });
      assert.ok((await at.count(".of-thread .blocked")) > 0);
    },
  );
}

check(
  "a call that blocks for the longest duration",
  () => recorded("forever", "--timeout=1"),
  async (at) => {
    await at.find(/blocks thread main for [\d,]+ years/);
    await assertEnd(at, { "#sentence": /job main had blocked/, "#source .lit": /Duration::MAX/ });
  },
);

check(
  "a program that is stopped while it waits shows where",
  () => recorded("idle", "--timeout=1"),
  (at) =>
    assertEnd(at, {
      "#sentence": /^The program was stopped after 1 s/,
      "#source .lit": /delay\(.*3600/,
      ".chain": /^main waits for a timer[^\n]*$/,
    }),
);

check(
  "a job that locks one mutex twice",
  () => recorded("deadlock"),
  (at) =>
    assertEnd(at, {
      "#notices": /^Stuck at step/,
      "#jobs": /main.*another job.*greedy.*its own mutex.*lock_twice/,
      "#sentence": /greedy waits at line \d+ for a mutex that it holds itself/,
      "#source .lit": /_second/,
      "#frames": /_first/,
    }),
);

check(
  "two jobs and two mutexes",
  () => recorded("dine"),
  async (at) => {
    await at.press("End");
    const sentence = await at.text("#sentence");
    const lines = sentence.match(
      /^Deadlock: job ada waits at line (\d+) for a mutex that job bob holds, and job bob waits at line (\d+) for a mutex that job ada holds\.$/,
    );
    assert.ok(lines, sentence);
    assert.match(await at.text(`#source [data-number="${lines[1]}"]`), /knife\.lock/);
    assert.match(await at.text(`#source [data-number="${lines[2]}"]`), /fork\.lock/);
    assert.match(await at.text("#jobs"), /adawaits for bob’s mutex.*bobwaits for ada’s mutex/);
  },
);

check(
  "a mutex that changes hands while a job waits for it",
  () => recorded("queue"),
  async (at) => {
    await at.find(/cy is suspended, waiting for a mutex that job ada holds/);
    await at.find(/bob is suspended, waiting for a timer/);
    assert.match(await at.text(".job:last-child"), /^└cywaits for bob’s mutex/);
  },
);

for (const scene of ["siblings", "refused"]) {
  check(
    `a job that fails is not cancelled like the others: ${scene}`,
    () => recorded(scene),
    async (at) => {
      await at.find(/faulty fails/);
      do {
        assert.match(await at.text(".job:last-child"), /^└faultyfailed: /);
        await at.press("ArrowRight");
      } while ((await at.count(".job")) === 3);
      assert.match(await at.text("#jobs"), /steadycancelled/);
      await assertEnd(at, { "#sentence": /^Job faulty (panicked|failed)/ });
    },
  );
}

check(
  "a backtrace neither blocks nor hides its message",
  () => recorded("siblings"),
  async (at) => {
    await assertEnd(at, { "#output mark": /divide by zero\nstack backtrace/ });
    assert.equal(await at.count("#output details[open]"), 0);
    await at.assertInView("#output mark");
    await at.page.click(".notice");
    assert.match(await at.text("#sentence"), /^quotient panics/);
  },
);

check(
  "a panic after the cut is blamed on no job",
  () => recorded("late-panic", "--max-events=30"),
  (at) =>
    assertEnd(at, {
      "#sentence":
        /^After the trace was cut, something panicked at src.main.rs:\d+ with “attempt to divide/,
      "#source .lit": /dividend \/ divisor/,
      "#no-jobs": /^Not recorded/,
      "#ready": /^unknown$/,
    }),
);

const CYCLE =
  "job ada waits at line \\d+ for a mutex that job bob holds, and job bob waits .* ada holds; 4 more jobs wait";

check(
  "a deadlock names its cycle, and not the readers behind it",
  () => recorded("readers"),
  (at) =>
    assertEnd(at, {
      "#sentence": new RegExp(`^Deadlock: ${CYCLE}`),
      ".current .owner .badge": /^ada$/,
    }),
);

check(
  "a cycle beside a heartbeat",
  () => recorded("heartbeat", "--timeout=1"),
  (at) => assertEnd(at, { "#sentence": new RegExp(`--timeout.*deadlock: ${CYCLE}`) }),
);

check(
  "two threads that wait for each other's std mutex",
  () => recorded("std-deadlock", "--timeout=1"),
  async (at) => {
    await assertEnd(at, {
      "#sentence":
        /job (ada|bob) had blocked thread worker-\d .*, and job (ada|bob) thread worker-\d/,
      "#jobs": /adablocks thread.*bobblocks thread/,
    });
    assert.equal(await at.count(".of-thread .blocked"), 2);
  },
);

check(
  "a Debug that hangs is the trace's fault",
  () => recorded("locking-debug"),
  async (at) => {
    await assertEnd(at, {
      "#sentence": /trace's own call of Debug on `account`.*--hide account` traces without it.$/,
    });
    assert.equal(await at.count(".of-thread .blocked"), 0);
  },
);

check(
  "a stored trace with mutexes",
  () => stored("version-1-locks"),
  (at) =>
    assertEnd(at, { "#sentence": /^Deadlock: job ada waits .* job bob holds, and job bob waits/ }),
);
