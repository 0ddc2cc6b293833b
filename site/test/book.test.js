// Drives the built book. `.ci/site` checks its links apart from this.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";

import axe from "axe-core";

import { close, openPlayground, page, PHONE, problems, PROJECTOR, replaced } from "./tab.js";
import { settled, SITE, text, texts, visit } from "./tab.js";

after(close);
afterEach(() => assert.deepEqual(problems, []));

/** @param {string} words */
async function follow(words) {
  await Promise.all([page.waitForNavigation(), page.click(`main a::-p-text(${words})`)]);
}

test("the front page leads to the playground, and that to its help", async () => {
  await visit("");
  await follow("Open the playground");
  await settled();
  assert.match(await text("#machine"), /FetchName/);
  await Promise.all([page.waitForNavigation(), page.click("a::-p-text(Help)")]);
  assert.equal(await text("main h1"), "The playground");
});

test("a student gets from the front page to a lesson's exercise", async () => {
  await visit("");
  for (const words of ["Start the course", "A function that can wait", "s exercises", "machine2"]) {
    await follow(words);
  }
  assert.match(await text("pre"), /TODO/);
  assert.match(await text("main p"), /set up the course/);
  await follow("Open in the playground");
  await settled();
  assert.match(await text("#sentence"), /checkout can stop at 5 awaits/);
});

test("a student with only the link can download the exercises", async () => {
  await visit("course/");
  const url = await page.$eval("main a::-p-text(Download)", (link) => link.getAttribute("href"));
  const archive = await (await fetch(new URL(url ?? "", page.url()))).text();
  assert.ok(archive.includes("unawait/course/exercises/01_machine/machine1_lazy.rs"));
});

test("every sample of the book opens in the playground", async () => {
  const pages = readdirSync(SITE, { recursive: true, encoding: "utf8" }).filter(
    (file) => file.endsWith(".html") && !/^(files|examples|runs)/.test(file),
  );
  const html = pages.map((file) => readFileSync(join(SITE, file), "utf8")).join("");
  const found = html.match(/(?<=playground\/index\.html)#[^"]+/g) ?? [];
  // A sample's walk compiles all that its other link does.
  const links = found.map((hash) => hash.replace(/^#code/, "#view=walk&amp;code"));
  const hashes = new Set(links.map((hash) => hash.replaceAll("&amp;", "&")));
  assert.ok(hashes.size > 20);
  await openPlayground({ code: "" });
  for (const hash of hashes) {
    await page.evaluate(async (hash) => {
      location.hash = hash;
      await new Promise((changed) => addEventListener("hashchange", changed, { once: true }));
    }, hash);
    await settled();
    assert.deepEqual(await texts("#sentence.error"), [], decodeURIComponent(hash));
  }
});

test("the search finds a lesson", async () => {
  await visit("");
  await page.keyboard.press("/");
  await page.waitForSelector("#mdbook-searchbar", { visible: true });
  await page.type("#mdbook-searchbar", "sentinel");
  await page.waitForSelector("#mdbook-searchresults a::-p-text(Continuations)");
  assert.match(await text("#mdbook-searchresults"), /sentinel/);
});

test("a graph is a picture", async () => {
  await visit("docs/command.html");
  const width = await page.$eval("img[alt^='The states of']", (image) => image.naturalWidth);
  assert.ok(width > 100);
});

test("every example has a trace to step through", async () => {
  await visit("examples/");
  const names = await texts("main h2");
  assert.ok(names.includes("ticker"));
  for (const name of names) {
    await visit(`examples/${name}.html`);
    await page.keyboard.press("ArrowRight");
    assert.match(await text("#position"), /^step 2 of/, name);
  }
});

const LESSONS = readdirSync(join(SITE, "course/exercises")).map((it) => `course/exercises/${it}/`);

test("a lesson's program leads to its run, which shares a script and leads back", async () => {
  await visit(LESSONS[0]);
  await follow("Step through this");
  await page.keyboard.press("End");
  assert.match(await text("#output-panel"), /the body runs/);
  await Promise.all([page.waitForNavigation(), page.click("a.back")]);
  assert.match(page.url(), /01_machine\/index.html#01_machine_1$/);
  const runs = readdirSync(join(SITE, "runs"));
  for (const lesson of LESSONS)
    assert.ok(
      runs.some((it) => it.startsWith(lesson.split("/")[2]) && !it.includes("question")),
      lesson,
    );
  assert.equal(runs.filter((file) => file.endsWith(".js")).length, 1);
  assert.ok(runs.length > 30);

  replaced.set(`/runs/${runs.find((file) => file.endsWith(".js"))}`, null);
  await visit("runs/01_machine_1.html");
  assert.match(await text("body"), /^A file of this page could not be loaded/);
  replaced.clear();
  problems.length = 0;
});

/**
 * Presses or ticks options of a question, and gives the verdict.
 * @param {number} number
 * @param {string[]} options
 */
async function answer(number, ...options) {
  const form = `form.question:nth-of-type(${number})`;
  await page.waitForSelector(form);
  for (const option of options) await page.click(`${form} .options ::-p-text(${option})`);
  await page.click(`${form} .check`);
  return text(`${form} .verdict`);
}

for (const [name, size] of Object.entries({ laptop: PROJECTOR, phone: PHONE })) {
  test(`on a ${name}, questions mark themselves, and lead to the walk`, async () => {
    await visit(LESSONS[0], size);
    await page.evaluate(() => [localStorage, sessionStorage].forEach((it) => it.clear()));
    await page.reload();
    assert.match(await answer(1, "ordered", "tea"), /^Not quite. Number 2 is not tea. A call/);
    await page.click(".take-back");
    assert.match(await answer(1, "cake"), /^Not quite. There is more/);
    assert.match(await answer(1, "tea"), /^Right/);
    await page.reload();
    await page.waitForSelector(".score ::-p-text(1 of 3)");
    assert.match(await answer(2, "Start", "SendWelcome"), /^Not quite. Number 2/);
    await Promise.all([page.waitForNavigation(), page.click(".wrong a")]);
    await settled();
    assert.match(await text("#sentence"), /^Poll 2 reads the label/);

    await visit(LESSONS[2], size);
    assert.match(await answer(3, "the awaited", "asking"), /not asking. It has no value there/);
    await page.click(".question:nth-of-type(3) .take-back");
    assert.match(await answer(3, "paying", "whole"), /^Right/);
    const verdict = await answer(1, "grams", "postage", "name");
    assert.match(verdict, /^Not quite. grams is not kept.*_watch is in the frame \(destructor\)/);
    await page.evaluate(axe.source);
    const report = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run('#quiz')"));
    assert.deepEqual(
      report.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
    );
    await follow("See it in the walk");
    await settled();
    assert.match(await text("#memory"), /thrown away.*ship at PrintLine.*postage.*_watch.*name/);

    // Back from the walk, the answer is there to be mended.
    await page.goBack();
    await page.waitForSelector(".wrong");
    assert.match(await answer(1, "grams", "_watch"), /^Right/);
  });
}

test("every lesson has questions, and every table fits a phone", async () => {
  const manual = readdirSync(join(SITE, "docs")).filter((file) => file.endsWith(".html"));
  await visit("", PHONE);
  const wide = [];
  for (const path of ["", "course/", ...LESSONS, ...manual.map((file) => `docs/${file}`)]) {
    const html = readFileSync(join(SITE, path, path.endsWith(".html") ? "" : "index.html"), "utf8");
    assert.equal(html.includes("data-questions"), LESSONS.includes(path));
    // To load each page would take far longer than to put its tables into this one.
    const overflows = await page.$eval(
      "main",
      (main, html) => {
        const tables = new DOMParser()
          .parseFromString(html, "text/html")
          .querySelectorAll(".table-wrapper");
        main.replaceChildren(...tables);
        // As mdBook's script does.
        for (const code of main.querySelectorAll("code")) code.classList.add("hljs");
        return [...tables].some((it) => it.scrollWidth > it.clientWidth + 1);
      },
      html,
    );
    if (overflows) wide.push(path);
  }
  assert.deepEqual(wide, []);
});

test("on a phone, lessons 1 and 3 hide no output and cut no word of a table", async () => {
  for (const lesson of [LESSONS[0], LESSONS[2]]) {
    await visit(lesson, PHONE);
    const hidden = await page.$$eval("main pre > code, main td code", (all) =>
      all.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.textContent),
    );
    assert.deepEqual(hidden, []);
    const cut = await page.$$eval("main td code", (all) =>
      all
        .filter((it) => /^\w+$/.test(it.textContent ?? "") && it.clientHeight > 25)
        .map((it) => it.textContent),
    );
    assert.deepEqual(cut, []);
  }
});

test("the practice page makes one function after another, and keeps the score", async () => {
  await visit("docs/practice.html");
  assert.match(await answer(1), /^(Right|Not quite)/);
  const first = await text(".question pre");
  await page.click(".another");
  await page.waitForSelector(".question:not(:has(.verdict))");
  const second = await text(".question pre");
  assert.notEqual(second, first);
  await page.reload();
  await page.waitForSelector(".score ::-p-text(of 1.)");
  assert.equal(await text(".question pre"), second);
});

test("the book and the playground share a theme", async () => {
  await openPlayground();
  for (let switches = 0; switches < 2; switches++) {
    await page.click("#theme");
    const theme = await page.$eval("html", (it) => it.dataset.theme);
    await visit("");
    assert.equal(await page.$eval("html", (it) => it.classList.contains("navy")), theme === "dark");
    await openPlayground();
  }
});
