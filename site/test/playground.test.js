// Drives the built playground.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { gzipSync } from "node:zlib";

import axe from "axe-core";

import { read, ROOT } from "../book/repository.js";
import { click, clickWord, close, openPlayground, page, paste, PHONE, press } from "./tab.js";
import { HOME, problems, PROJECTOR, replaced, settled, SITE, text, texts, visit } from "./tab.js";

after(close);
afterEach(() => {
  replaced.clear();
  assert.deepEqual(problems, []);
});

const code = `async fn pay(price: u32) -> u32 {
    let timer = Timer::start();
    let tax: u32 = price / 5;
    charge(price).await;
    tax
}`;
const source = () => text("#source .cm-line");
const machine = () => text("#machine .cm-line");
const sentence = () => text("#sentence");
const choose = (/** @type {string} */ view) => click(`#views [value=${view}]`);

test("the machine follows the typing", async () => {
  await openPlayground({ code: "" });
  assert.match(await sentence(), /no async fn/);
  await page.type("#source .cm-content", "async fn f() { knock().await; }");
  await settled();
  assert.match(await machine(), /Knock/);
  assert.match(await sentence(), /f can stop at 1 await/);
});

test("each view shows the function", async () => {
  await openPlayground({ code });
  assert.match(await machine(), /Real code shows[^]*Charge =>/);
  await choose("expansion");
  assert.match(await machine(), /Label::Charge/);
  await choose("awaits");
  assert.match(await text("#machine .ansi-green"), /keeps tax +live/);
  assert.deepEqual(await texts("#machine .pointed-at"), ["await"]);
  await choose("graph");
  assert.match(await text("#graph text"), /destructor: timer$/m);
  await choose("passes");
  const seen = new Set();
  for (const pass of await texts("#passes option")) {
    await page.select("#passes", pass);
    await settled();
    seen.add(await machine());
  }
  assert.equal(seen.size, 5);
});

test("an await or a variable lights its twin, from either side", async () => {
  await openPlayground({ code: `// 😀 counts twice in JavaScript\n${code}` });
  await clickWord("#source", "await");
  assert.match(await text("#machine .twin-arm"), /^ *Charge =>[^]*Suspended/);
  assert.match(await sentence(), /Charge.*timer and tax/);
  await clickWord("#source", "tax");
  assert.deepEqual(await texts("#source .twin"), ["tax", "tax"]);
  assert.deepEqual(new Set(await texts("#machine .twin")), new Set(["tax"]));
  await clickWord("#machine", "Charge");
  assert.deepEqual(await texts("#source .twin"), ["await"]);
  await choose("graph");
  await clickWord("#graph", "Charge");
  assert.deepEqual(await texts("#graph .twin + text, #source .twin"), ["await", "Charge"]);
  await clickWord("#source", "timer");
  assert.deepEqual(await texts("#graph .twin + text"), ["Charge"]);
});

test("a shadowed variable, a temporary and the machine's own words are explained", async () => {
  const body = "let x = 2 * x;\nfor _ in 0..3 { nap().await }\nx";
  await openPlayground({ code: `async fn f(x: u32) -> u32 {\n${body} }` });
  await clickWord("#machine", "x_2");
  assert.deepEqual(await texts("#source .twin"), ["x", "x"]);
  assert.match(await sentence(), /x is in the frame, since it crosses Nap/);
  await clickWord("#source", "x");
  assert.deepEqual(new Set(await texts("#machine .twin")), new Set(["x"]));
  assert.match(await sentence(), /until the first poll/);
  await clickWord("#machine", "iterator");
  assert.match(await sentence(), /iterator has no name in the source/);
  await clickWord("#machine", "Suspended");
  assert.match(await sentence(), /Poll::Pending/);
});

test("the cursor chooses among several functions", async () => {
  await openPlayground({ code: `async fn idle() {}\n${code}\nasync fn last() { nap().await }` });
  assert.match(await machine(), /Charge/);
  await clickWord("#source", "nap");
  assert.match(await machine(), /Nap/);
  await page.select("#functions", "idle");
  await settled();
  assert.match(await sentence(), /idle has no await/);
});

test("the switches act, and a link brings everything back", async () => {
  const cached = "async fn f(m: &M) { if let Some(_) = *m.lock() {} else { g().await } } // é&+%#";
  await openPlayground({ code: cached, view: "awaits" });
  assert.doesNotMatch(await machine(), /lock guard/);
  await page.select("#edition", "2021");
  await settled();
  assert.match(await machine(), /lock guard/);

  await paste(`${code} // é&+%#`);
  assert.match(await machine(), /keeps timer/);
  await click("#release-dead");
  assert.doesNotMatch(await machine(), /keeps timer/);

  await click("#share");
  const before = [await source(), await machine()];
  await visit(`playground/${new URL(page.url()).hash}`);
  await settled();
  assert.deepEqual([await source(), await machine()], before);
  assert.deepEqual(await texts("#edition :checked, label:has(#release-dead:checked) code"), [
    "release_dead",
    "2021",
  ]);
});

test("a link that makes no sense gets the defaults", async () => {
  await visit("playground/#view=%zz&edition=1&function=99&pass=-1");
  await settled();
  assert.match(await machine(), /FetchName/);
});

test("half-typed code keeps the last good view, and is marked at its place", async () => {
  await openPlayground({ code });
  const before = await machine();
  await paste(code.replace("price / 5", "price / )"));
  assert.equal(await machine(), before);
  assert.match(await sentence(), /^Line 3: /);
  assert.deepEqual(await texts("#source .cm-lintRange-error"), [")"]);
  assert.ok(await page.$("#stale:not([hidden])"));
  await choose("awaits");
  assert.match(await machine(), /price \/ 5/);
  await page.focus("#source .cm-content");
  await press("Control", "z");
  assert.ok(await page.$("#stale[hidden]"));
  assert.deepEqual(await texts("#source .cm-lintRange-error"), []);
});

test("input past the limits gets a message", async () => {
  await openPlayground({ code });
  await paste(`async fn f() { ${"(".repeat(500)} g().await ${")".repeat(500)} }`);
  assert.match(await sentence(), /levels deep/);
  await paste("// padding\n".repeat(10_000) + code);
  assert.match(await sentence(), /limit of 100 kB/);
  await paste(`async fn f() { ${"g(".repeat(40)} x ${").await".repeat(40)} }`);
  assert.match(await sentence(), /40 awaits/);
});

test("a crash loses no text, and the next question gets a new module", async () => {
  // A panic in WebAssembly is a trap. This worker has one at the label `Crash`, and never recovers.
  const trap = `const decode = TextDecoder.prototype.decode;
    TextDecoder.prototype.decode = function (bytes) {
      const text = decode.call(this, bytes);
      if (self.broken ||= text.includes("Crash")) throw new WebAssembly.RuntimeError("unreachable");
      return text;
    };`;
  const worker = readFileSync(join(SITE, "playground/worker.js"), "utf8");
  replaced.set("/playground/worker.js", Buffer.from(trap + worker));
  await openPlayground({ code });
  const fatal = code.replace("charge", "crash");
  await paste(fatal);
  assert.match(await sentence(), /gave up.*unreachable/);
  assert.equal(await source(), fatal);
  assert.match(await machine(), /Charge/);
  await paste(code.replace("charge", "refund"));
  assert.match(await machine(), /Refund/);
});

test("a module that does not load is reported, and tried again", async () => {
  replaced.set("/playground/transform.wasm", null);
  await openPlayground({ code });
  assert.match(await sentence(), /could not be loaded.*404/);
  problems.length = 0;
  replaced.clear();
  await choose("awaits");
  assert.match(await machine(), /keeps tax/);
});

test("any other file that does not load is reported", async () => {
  for (const file of ["main.js", "style.css", "worker.js"]) {
    replaced.clear();
    replaced.set(`/playground/${file}`, null);
    await visit("playground/");
    await page.waitForSelector(`::-p-text(${file})`, { visible: true });
    assert.match(await text("#failure, #sentence"), /could not be loaded/);
  }
  problems.length = 0;
});

test("an async block is listed, and its warning is shown", async () => {
  const spawning = (/** @type {string} */ keyword) => `${keyword} main() {
    tokio::spawn(async move { let guard = state.lock().unwrap(); fetch().await; });\n}`;
  for (const keyword of ["fn", "async fn"]) {
    await openPlayground({ code: spawning(keyword), view: "awaits" });
    assert.match(await sentence(), /^main::\{async block\} can stop at 1 await/);
    assert.match(await machine(), /guard. looks like a lock guard/);
  }
  assert.deepEqual(await texts("#functions option"), ["main", "main::{async block} at line 2"]);
  await page.select("#functions", "main");
  await settled();
  assert.match(await machine(), /guard. looks like a lock guard/);
});

test("statements need no function around them", async () => {
  await openPlayground({ code: "let n: u32 = one().await;\ntwo(n).await;", view: "walk" });
  for (const key of /** @type {const} */ (["1", "1", "1", "1", "2"])) await press(key);
  assert.match(await text("#memory"), /main at Two/);
  assert.equal(await text("#source .twin-arm"), "two(n).await;");
});

test("a refused function leaves the others to choose, and a chosen one comes into sight", async () => {
  const refused = "#[suspend(nonsense)]\nasync fn bad() { nap().await }";
  const method = "impl Shop {\n    async fn open(&self) { unlock().await }\n}";
  await openPlayground({ code: `${refused}${"\n".repeat(200)}${method}` });
  assert.ok(await page.$("#sentence.error"));
  await page.select("#functions", "Shop::open");
  await settled();
  assert.match(await sentence(), /^Shop::open can stop/);
  assert.match(await machine(), /^\/\/ Shop::open,/);
  await page.waitForSelector("#source ::-p-text(unlock)");
  await clickWord("#source", "await");
  assert.match(await text("#machine .twin-arm"), /Unlock =>/);
});

test("the editor closes brackets, and one that is left open is blamed", async () => {
  await openPlayground({ code: "" });
  await page.type("#source .cm-content", "async fn f(x: &'a u8) { g([");
  await settled();
  assert.equal(await source(), "async fn f(x: &'a u8) { g([])}");
  await paste(code.replace("start()", "start("));
  assert.match(await sentence(), /^Line 2: this \( is never closed/);
});

test("neither a reload, nor an example, nor Back loses the reader's text", async () => {
  await openPlayground({ code });
  await page.evaluate(() => localStorage.clear());
  await page.type("#source .cm-content", "/* mine */");
  await page.reload();
  await settled();
  const mine = `/* mine */${code}`;
  assert.equal(await source(), mine);

  await page.select("#examples", (await texts("#given option"))[1]);
  await page.goBack();
  await page.waitForSelector("#source ::-p-text(mine)");
  await page.goForward();
  await page.waitForSelector("#source ::-p-text(goes back to a label)");
  await page.type("#source .cm-content", "/* a second */");
  await openPlayground();
  assert.deepEqual(await texts("#own option"), ["Yours: sum, 13 lines", "Yours: pay, 6 lines"]);
  await page.select("#examples", "Yours: pay, 6 lines");
  assert.equal(await source(), mine);
});

test("the reader's program is offered as a file, with the command that traces it", async () => {
  await openPlayground({ code });
  await click("#run");
  assert.equal(await text("#command"), "cargo unawait trace program.rs");
  assert.ok(await page.$("#needs-main:not([hidden])"));
  const file = await page.browser().newPage();
  await file.goto(HOME);
  const url = await page.$eval("#download", (link) => link.getAttribute("href"));
  assert.equal(await file.evaluate(async (url) => (await fetch(url ?? "")).text(), url), code);
  await file.close();
});

test("the links of release 0.1.0 open as they did", async () => {
  // That release's link.js wrote them.
  for (const { link, code, shows } of JSON.parse(read("site/test/links-0.1.0.json"))) {
    await visit(`playground/#${link}`);
    await settled();
    assert.equal(await source(), code);
    const shown = await text("#machine .cm-line, #graph text");
    assert.ok(shown.includes(shows), shown);
    await click("#share");
    assert.equal(new URL(page.url()).hash, `#${link}`);
  }
});

test("the reader's text stays text", async () => {
  const markup = "<img src=x></text><a>";
  await openPlayground({ code: `async fn f() { g("${markup}").await }`, view: "graph" });
  assert.ok((await text("#graph text")).includes(markup));
  await paste(`#[suspend("${markup}")] async fn f() {}`);
  assert.deepEqual(await texts("img[src=x], main a, #sentence a"), []);
});

test("every example makes a machine, and an undo brings the old text back", async () => {
  await openPlayground({ code });
  const titles = await texts("#given option");
  assert.equal(titles.length, 12);
  for (const title of titles) {
    await page.select("#examples", title);
    await settled();
    assert.ok((await source()).startsWith(`// ${title.replace(/^\d+\. /, "")}`));
    assert.match(await sentence(), /can stop at/, title);
    await page.focus("#source .cm-content");
    await press("Control", "z");
    assert.equal(await source(), code);
  }
});

test("the keyboard alone reaches an await, and another view", async () => {
  await openPlayground({ code: "async fn f() { nap().await\n}" });
  for (let tabs = 0; !(await page.$("#source .cm-focused, #source :focus")); tabs++) {
    assert.ok(tabs < 20, "Tab never reaches the editor");
    await press("Tab");
  }
  await press("End");
  assert.match(await text("#machine .twin-arm"), /Nap =>/);
  await press("Tab");
  await press("ArrowRight");
  await press("ArrowRight");
  assert.match(await machine(), /Label::Nap/);
  await press("Tab");
  assert.ok(await page.$("#machine :focus"));
});

for (const [name, size] of Object.entries({ projector: PROJECTOR, phone: PHONE })) {
  test(`on a ${name}, the warnings and the graph fit across`, async () => {
    for (const file of ["10_edition.rs", "12_select.rs"]) {
      const code = read(`site/playground/examples/${file}`);
      await openPlayground({ code, view: "awaits", edition: "2021" }, size);
      await page.$eval("#machine .cm-scroller", (it) => it.scrollTo(0, it.scrollHeight));
      await page.waitForSelector("#machine ::-p-text(warning)");
      const wide = await page.$$eval(
        "#machine .cm-line",
        (lines) =>
          lines.filter((it) => it.scrollWidth > (it.closest("section")?.clientWidth ?? 0)).length,
      );
      assert.equal(wide, 0);
      await choose("graph");
      assert.ok(await page.$eval("#graph", (it) => it.scrollWidth <= it.clientWidth));
    }
  });

  test(`on a ${name}, both themes fit and pass axe`, async () => {
    await openPlayground(undefined, size);
    await page.evaluate(axe.source);
    const backgrounds = new Set();
    for (const view of ["short", "walk"]) {
      await choose(view);
      await clickWord("#source", "id");
      const report = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run()"));
      assert.deepEqual(
        report.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
      );
      assert.ok(await page.$eval("html", (it) => it.scrollWidth <= it.clientWidth));
      backgrounds.add(await page.$eval("body", (it) => getComputedStyle(it).backgroundColor));
      await click("#theme");
    }
    assert.equal(backgrounds.size, 2);
  });
}

test("on a phone, a view that is chosen comes into sight", async () => {
  await openPlayground({ code: read("site/playground/examples/12_select.rs") }, PHONE);
  await choose("awaits");
  const top = await page.$eval("#machine", (it) => it.getBoundingClientRect().top);
  assert.ok(top < 0.75 * PHONE.height, `at ${top}`);
});

test("an arm is lit whatever the labels' enum is called", async () => {
  await openPlayground({ code: "async fn f() { unknown!(); nap().await }", view: "expansion" });
  await clickWord("#source", "await");
  await page.waitForSelector("#machine .twin-arm ::-p-text(Nap)");
});

test("the first load is under 1.5 MB compressed", (context) => {
  const folder = join(SITE, "playground");
  const sizes = readdirSync(folder).map(
    (file) => gzipSync(readFileSync(join(folder, file))).length,
  );
  const bytes = sizes.reduce((sum, size) => sum + size);
  context.diagnostic(`${bytes} bytes`);
  assert.ok(bytes < 1_500_000);
});

test(
  "the manual's picture",
  { skip: !process.env.UPDATE_DOCS && "UPDATE_DOCS=1 renews it" },
  async () => {
    await openPlayground(undefined, { width: 1366, height: 660 });
    await page.select("#examples", (await texts("#given option"))[1]);
    await settled();
    await choose("walk");
    for (const key of /** @type {const} */ (["1", "1", "1", "1", "1", "1", "2"])) await press(key);
    assert.match(await text("#machine .twin-arm"), /Fetch =>/);
    await page.screenshot({ path: `${ROOT}/docs/playground.png` });
  },
);
