// Drives the playground's walk. site/wasm/tests/walk checks what it says against real runs.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";

import { click, close, openPlayground, page, PHONE, press, problems, settled } from "./tab.js";
import { text, texts, visit } from "./tab.js";

after(close);
afterEach(() => assert.deepEqual(problems, []));

const code = `async fn pay(price: u32) -> Result<u32, Error> {
    let timer = Timer::start();
    let tax: u32 = price / 5;
    let note: String = describe(tax)?;
    send(&note).await;
    Ok(price)
}
async fn send(text: &str) {
    let line = Line::open();
    write(text).await;
}`;

/** @param {string[]} ways */
async function go(...ways) {
  for (const way of ways) await click(`#ways ::-p-text(${way})`);
}

const place = async () => [await text("#source .twin-arm"), (await texts("#machine .twin-arm"))[0]];

test("the line, the arm, the stack and the frames move together", async () => {
  await openPlayground({ code, view: "walk" });
  await go("Poll", "Next", "Next", "Next", "Ok");
  assert.match(await text("#memory"), /The stack.*tax from line 3.*The frame.*note from line 4/);
  await go("Next", "Next", "Next");
  assert.deepEqual(await place(), ["    write(text).await;", "    Write => {"]);
  assert.match(
    await text("#memory"),
    /chain of frames.*pay at Send.*it borrows note.*send at Write/,
  );

  await go("Not yet");
  assert.deepEqual(await texts("#memory .record.is-gone"), ["pay thrown away", "send thrown away"]);
  await go("Poll");
  assert.match(await text("#sentence"), /goes straight to send/);
  await go("Cancel");
  assert.deepEqual(await texts("#memory li"), [
    "the awaited write(text)",
    "line, in send",
    "note, in pay",
    "timer, in pay",
  ]);
});

test("the keyboard steps on and back, and a link holds the walk", async () => {
  await openPlayground({ code, view: "walk" });
  for (let steps = 0; steps < 4; steps++) await press("ArrowRight");
  await press("2");
  assert.match(await text("#sentence"), /Err: line 4 returns from pay and drops timer/);
  await press("ArrowLeft");
  assert.deepEqual(await texts("#ways span"), ["Ok", "Err"]);
  await click("#share");
  const before = await text("#memory");
  await visit(`playground/${new URL(page.url()).hash}`);
  await settled();
  assert.equal(await text("#memory"), before);
  await press("Home");
  assert.match(await text("#sentence"), /has run none of its body/);
});

test("a walk that the code does not allow goes as far as it can", async () => {
  await openPlayground({ code, view: "walk", walk: [0, 7, 0, 0] });
  assert.match(await text("#sentence"), /^Poll 1/);
  await go("Next");
  assert.match(await text("#sentence"), /^Line 2/);
  await openPlayground({ code: "async fn f() { loop {} }", view: "walk", walk: [0, 0, 0] });
  assert.match(await text("#sentence"), /never returns/);
});

test("a phone shows the line, the buttons, the frame and the arm at once", async () => {
  await openPlayground({ code: code.split("async fn send")[0], view: "walk" }, PHONE);
  await go("Poll", "Next", "Next", "Next", "Ok", "Next");
  const tops = await page.$$eval("#ways button", (all) => all.map((it) => it.offsetTop));
  assert.deepEqual(tops, [tops[0], tops[0], tops[0]]);
  await page.waitForFunction(() => {
    const arm = document.querySelector("#machine .twin-arm");
    const box = arm?.getBoundingClientRect();
    return box && arm?.contains(document.elementFromPoint(box.x + 20, box.y + box.height / 2));
  });
  for (const selector of ["#sentence", "#source .twin-arm", "#ways", "#memory"]) {
    const box = await (await page.$(selector))?.boundingBox();
    assert.ok(box && box.y >= 0 && box.y + box.height <= PHONE.height, selector);
  }
});
