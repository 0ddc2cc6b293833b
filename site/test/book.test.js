// Drives the built book. `.ci/site` checks its links apart from this.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";

import { close, openPlayground, page, problems, settled, SITE, text, texts, visit } from "./tab.js";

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
    (file) => file.endsWith(".html") && !/^(files|examples)/.test(file),
  );
  const html = pages.map((file) => readFileSync(join(SITE, file), "utf8")).join("");
  const hashes = new Set(html.match(/(?<=playground\/index\.html)#[^"]+/g));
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
