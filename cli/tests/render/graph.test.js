// Has each format of `graph` drawn, and reads the text back out of the picture.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { instance } from "@viz-js/viz";
import { chromium } from "playwright-core";

/** Each means something to Mermaid, Markdown, HTML or Graphviz, and is the inside of a Rust string. */
const TEXTS = [
  String.raw`a\nb \\n \\l \\N \"`,
  "$$x$$",
  "fa:fa-car fab:fa-x",
  "direction LR",
  "direction  TB",
  "%%{init: {}}%% %% c",
  "<b>a</b> <br> <img>",
  "&amp; &#35; #35; #quot;",
  "**a** _b_ `c` ~~d~~",
  "__a__ a_b_ [a](b)",
  "style a:#f00;",
  "classDef a b:#f;",
  "a --> b | c; end",
  "a@{ b } :::c",
  "accTitle: a",
  "www.a.example a@b.example",
  "http://a.example",
  "ﬂ°amp¶ß ﬂ°°35¶ß",
  "a   b",
  "é 日本語 🦀",
];

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  )
  .find(existsSync);
assert.ok(executablePath, "no Chromium is on PATH");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
const page = await browser.newPage({ offline: true });
const graphviz = await instance();
const scratch = mkdtempSync(join(tmpdir(), "unawait-graph-"));
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** The versions of Mermaid differ in what they look for in a label. */
async function withMermaid(name) {
  const own = await browser.newPage({ offline: true });
  const script = new URL(`node_modules/${name}/dist/mermaid.min.js`, import.meta.url);
  await own.addScriptTag({ path: fileURLToPath(script) });
  return (text) => own.evaluate(async (it) => (await mermaid.render("g", it)).svg, text);
}

const DRAWERS = {
  mermaid: await withMermaid("mermaid"),
  "mermaid 11": await withMermaid("mermaid-11"),
  dot: (text) => graphviz.renderString(text, { format: "svg_inline" }),
  svg: (text) => text,
};

/** Draws the function `f`, and gives each row of text that the picture shows. */
async function rowsOf(source, format) {
  const file = join(scratch, "a.rs");
  writeFileSync(file, source);
  const command = ["run", "--quiet", "--package=cargo-unawait", "--", "graph", file, "f"];
  command.push("--format", format.split(" ")[0]);
  const text = execFileSync("cargo", command, { encoding: "utf8" });
  const rows = await page.evaluate(
    (svg) => {
      document.body.innerHTML = svg;
      const labels = [...document.querySelectorAll("text, foreignObject > div")];
      return labels.map((label) => label.textContent);
    },
    await DRAWERS[format](text),
  );
  return rows;
}

/** Those that no row has. A drawer may break a line at a space, or join the rows of one label. */
function lost(wanted, rows) {
  const bare = (text) => text.replace(/\s/g, "");
  const shown = rows.map(bare);
  return wanted.filter((text) => !shown.some((row) => row.includes(bare(text))));
}

for (const format of Object.keys(DRAWERS)) {
  test(`${format}: the source's text stays text, in a box and on an edge`, async () => {
    const arms = TEXTS.map((text) => `"${text}" => g("${text}").await,\n`);
    const rows = await rowsOf(`async fn f() { match x {\n${arms.join("")}} }`, format);
    const boxes = TEXTS.map((text, at) => `line ${at + 2}: g("${text}").await`);
    assert.deepEqual(lost(boxes, rows), [], rows.join("\n"));
    const edges = rows.filter((row) => row.startsWith('"'));
    const patterns = TEXTS.map((text) => `"${text}"`);
    assert.deepEqual(lost(patterns, edges), [], edges.join("\n"));
  });

  test(`${format}: a state that goes to itself shows that beside Suspended`, async () => {
    const rows = await rowsOf("async fn f() { loop { if g().await { break } } }", format);
    assert.deepEqual(lost(["Suspended", "true", "false"], rows), [], rows.join("\n"));
  });

  test(`${format}: a pattern that begins a row is no list, heading or rule`, async () => {
    const patterns = ["-1", "1..=9", "_a_", "1. | 2.", "&a", "[a, ..]", "_"];
    const arms = patterns.map((pattern) => `${pattern} => g().await,\n`);
    const rows = await rowsOf(`async fn f() { match x {\n${arms.join("")}} }`, format);
    const edges = rows.filter((row) => !row.includes("line"));
    assert.deepEqual(lost([...patterns, "Suspended"], edges), [], edges.join("\n"));
  });
}

test("svg: no text overlaps another, or leaves the picture", async () => {
  const source = `async fn f() { loop {
    let Some(job) = next().await? else { continue };
    match job { Job::Stop => return Ok(()), Job::Skip(n) if n > 0 => continue, _ => {} }
    if job.is_big() { split(&job).await? } else if job.is_last() { break } else { run(job).await }
  } finish().await }`;
  assert.ok((await rowsOf(source, "svg")).includes("or Some(job), Job::Stop"));
  const faults = await page.evaluate(() => {
    const whole = document.querySelector("svg").getBoundingClientRect();
    const texts = [...document.querySelectorAll("text")];
    const overlap = (a, b) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const isFaulty = (text) => {
      const box = text.getBoundingClientRect();
      const hits = (other) => other !== text && overlap(box, other.getBoundingClientRect());
      return box.left < whole.left || box.right > whole.right || texts.some(hits);
    };
    return texts.filter(isFaulty).map((text) => text.textContent);
  });
  assert.deepEqual(faults, []);
});
