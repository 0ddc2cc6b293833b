// Hands mdBook the repository's own Markdown, with what a website adds: links that stay within the
// site, a picture for each graph, ways from each sample to its walk and its run, and questions.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, posix } from "node:path";

import { fromMarkdown } from "mdast-util-from-markdown";
import { visit } from "unist-util-visit";

import { fragment } from "../playground/link.js";
import { ARCHIVE, pageOfFile } from "./files.js";
import { Questions } from "./questions.js";
import { escaped, read, relative, ROOT, write } from "./repository.js";
import { pageOfRun } from "./runs.js";

/** @import { Code, Link, Node } from "mdast" */
/** @import { Runs } from "./runs.js" */

const SUMMARY = read("site/book/SUMMARY.md");
const PAGES = [...SUMMARY.matchAll(/\]\((.+\.md)\)/g)]
  .map((match) => match[1])
  .filter((page) => page !== "examples/index.md");

/** A sample with none of these runs no future, so its trace would be empty. */
const POLLS = /\b(simulate|block_on|Stepper|course::check)\b/;

const PLAYGROUND = { "Open the playground": "playground/index.html" };
const DOWNLOAD = { "Download the repository": ARCHIVE };

/**
 * The buttons under a page's title, with their places in the site.
 * @type {Record<string, Record<string, string>>}
 */
const WAYS_ON = {
  "README.md": {
    ...PLAYGROUND,
    "Start the course": "course/index.html",
    Practise: "docs/practice.html",
    "Step through a run": "examples/index.html",
    "Teach with it": "docs/teaching.html",
    ...DOWNLOAD,
  },
  "course/README.md": { "Read lesson 1": "course/exercises/01_machine/index.html", ...DOWNLOAD },
  "docs/playground.md": PLAYGROUND,
  "docs/teaching.md": DOWNLOAD,
};

/**
 * Writes every page into `stage`. Gives the other files and folders that the pages link to.
 * @param {string} stage
 * @param {string} command the path of `cargo-unawait`
 * @param {Runs} runs
 * @param {WebAssembly.Instance} compiler
 */
export async function stagePages(stage, command, runs, compiler) {
  for (const file of readdirSync(join(ROOT, "docs"))) {
    if (file.endsWith(".md") && !PAGES.includes(`docs/${file}`)) {
      throw new Error(`docs/${file} is not in site/book/SUMMARY.md`);
    }
  }
  write(join(stage, "SUMMARY.md"), SUMMARY.replaceAll("README.md", "index.md"));
  const pages = PAGES.map((path) => new Page(path, stage, command, runs));
  await runs.record();
  return pages.flatMap((page) => page.stage(compiler));
}

class Page {
  /** @type {{ from: number, to: number, text: string }[]} */
  #edits = [];
  /** @type {string[]} */
  #linked = [];
  /** The last `rust` block so far, which a marker calls `sample.rs`. */
  #sample = "";
  /**
   * The name of the run of each sample that is a whole program.
   * @type {Map<Code, string>}
   */
  #programs = new Map();

  /**
   * @param {string} path
   * @param {string} folder
   * @param {string} command
   * @param {Runs} runs is told of the page's programs
   */
  constructor(path, folder, command, runs) {
    this.path = path;
    this.folder = folder;
    this.command = command;
    this.runs = runs;
    this.text = read(path);
    this.tree = fromMarkdown(this.text);
    const chapter = path.match(/^course\/exercises\/(.+)\//)?.[1];
    const origin = {
      name: (chapter ?? posix.basename(path, ".md")).toLowerCase(),
      title: this.text.split("\n")[0].replace(/^# |`/g, ""),
      page: staged(path).replace(/\.md$/, ".html"),
    };
    visit(this.tree, "code", (node) => {
      if (node.lang !== "rust" || !POLLS.test(node.value)) return;
      const name = `${origin.name}_${this.#programs.size + 1}`;
      runs.add(name, compiled(node), { ...origin, page: `${origin.page}#${name}` });
      this.#programs.set(node, name);
    });
    this.questions = chapter && new Questions(chapter, origin, runs);
  }

  /** @param {WebAssembly.Instance} compiler */
  stage(compiler) {
    visit(this.tree, (node) => {
      if (node.type === "code" && node.lang === "console") this.#example(node);
      if (node.type === "code" && node.lang === "text") this.#output(node);
      if (node.type === "link") this.#link(node);
      if (node.type === "image") this.#copy(node.url);
      if (node.type === "code" && node.lang === "mermaid") this.#graph(node);
      if (node.type === "code" && /^(rust|rs$)/.test(node.lang ?? "")) this.#code(node);
    });
    let text = this.text;
    for (const edit of this.#edits.sort((a, b) => b.from - a.from)) {
      text = text.slice(0, edit.from) + edit.text + text.slice(edit.to);
    }
    if (this.questions) {
      const json = JSON.stringify(this.questions.answered(compiler));
      text += `\n## Questions\n\n${this.#quiz(` data-questions="${escaped(json)}"`)}`;
    }
    if (this.path === "docs/practice.md")
      text = text.replace("\n## ", () => `\n${this.#quiz("")}\n## `);
    write(join(this.folder, staged(this.path)), this.#withWaysOn(text));
    return this.#linked;
  }

  /** @param {string} attributes */
  #quiz(attributes) {
    const script = relative(this.path, "playground/quiz.js");
    const absent = "The questions have not loaded. They need JavaScript, and the file quiz.js.";
    return `<div id="quiz"${attributes}>${absent}</div>\n<script type="module" src="${script}"></script>\n`;
  }

  /** @param {string} text */
  #withWaysOn(text) {
    if (this.path.startsWith("course/exercises/")) {
      const exercises = this.#button(
        "This chapter's exercises",
        this.#file(posix.dirname(this.path)),
      );
      const practice = this.#button("More practice", relative(this.path, "docs/practice.html"));
      return `${text}\n${exercises} ${practice}\n`;
    }
    const ways = Object.entries(WAYS_ON[this.path] ?? {});
    const buttons = ways.map(([words, to]) => this.#button(words, relative(this.path, to)));
    return text.replace("\n", `\n\n${buttons.join(" ")}\n`);
  }

  /** @param {Link} node */
  #link(node) {
    if (/^([a-z]+:|#)/.test(node.url)) return;
    const [file, anchor] = node.url.split("#");
    const target = this.#resolved(file);
    const page = target === "examples" ? "examples/index.md" : target;
    const isPage = page !== target || PAGES.includes(page);
    const url = isPage ? relative(this.path, staged(page)) : this.#file(target);
    const { to } = extent(node);
    const from = this.text.lastIndexOf("](", to) + "](".length;
    this.#edits.push({ from, to: to - 1, text: isPage && anchor ? `${url}#${anchor}` : url });
  }

  /** @param {Code} node */
  #code(node) {
    const code = compiled(node);
    if (node.lang !== "rs") this.#sample = code;
    const name = this.#programs.get(node);
    const links = name
      ? [this.#button("Step through this", relative(this.path, pageOfRun(name)))]
      : [];
    if (/\basync fn\b/.test(code) && !this.#marker(node)?.startsWith("cargo unawait expand")) {
      const link = (/** @type {string} */ view) =>
        `${this.#playground()}#${fragment({ code, view })}`;
      if (code.includes(".await")) links.push(this.#button("Walk it yourself", link("walk")));
      links.push(this.#button("Open in the playground", link("short")));
    }
    this.#putUnder(node, links, name);
  }

  /**
   * On a phone, output wraps unless it is set in columns, as a timeline is.
   * @param {Code} node
   */
  #output(node) {
    const from = extent(node).from + "```text".length;
    if (!node.value.includes("  ")) this.#edits.push({ from, to: from, text: ",may-wrap" });
  }

  /**
   * Under the output of a program of examples/ goes the way to its run.
   * @param {Code} node
   */
  #example(node) {
    const name = this.#marker(node)?.match(/^cargo run .*--example (\w+)/)?.[1];
    const url = relative(this.path, `examples/${name}.html`);
    if (name) this.#putUnder(node, [this.#button("Step through this", url)]);
  }

  /**
   * @param {Code} node
   * @param {string[]} links
   * @param {string} [id]
   */
  #putUnder(node, links, id) {
    const { to } = extent(node);
    const text = `\n\n<p class="under-sample"${id ? ` id="${id}"` : ""}>${links.join(" ")}</p>\n`;
    if (links.length > 0) this.#edits.push({ from: to, to, text });
  }

  /**
   * The command that wrote a Mermaid block draws the same graph as SVG, which needs no script.
   * @param {Code} node
   */
  #graph(node) {
    const [, , subcommand, ...words] = this.#marker(node)?.split(" ") ?? [];
    if (subcommand !== "graph") throw new Error(`${this.path} has a graph that no command wrote`);
    const sample = join(this.folder, "sample.rs");
    write(sample, this.#sample);
    const input = words.map((word) => (word === "sample.rs" ? sample : word));
    const svg = execFileSync(this.command, ["graph", ...input, "--format=svg"], { cwd: ROOT });
    rmSync(sample);
    const picture = this.path.replace(/\.md$/, `-${node.position?.start.line}.svg`);
    write(join(this.folder, picture), svg);
    const text = `\n![The states of ${words.at(-1)}](${posix.basename(picture)})`;
    this.#edits.push({ ...extent(node), text });
  }

  /**
   * The command in the `<!-- output: … -->` just above a block.
   * @param {Code} node
   */
  #marker(node) {
    return this.text.slice(0, extent(node).from).match(/<!-- output: (.*) -->\s*$/)?.[1];
  }

  /** @param {string} url */
  #copy(url) {
    const path = this.#resolved(url);
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    copyFileSync(join(ROOT, path), join(this.folder, path));
  }

  /** @param {string} path */
  #file(path) {
    this.#linked.push(path);
    return relative(this.path, pageOfFile(path));
  }

  /** @param {string} url */
  #resolved(url) {
    return posix.join(posix.dirname(this.path), url).replace(/\/$/, "");
  }

  #playground() {
    return relative(this.path, "playground/index.html");
  }

  /**
   * @param {string} words
   * @param {string} url
   */
  #button(words, url) {
    return `<a class="way-on" href="${url.replaceAll("&", "&amp;")}">${words}</a>`;
  }
}

/**
 * A folder's README is its front page.
 * @param {string} page
 */
function staged(page) {
  return page.replace(/README\.md$/, "index.md");
}

/**
 * As in rustdoc, a line that begins with `# ` is compiled and not shown.
 * @param {Code} node
 */
function compiled(node) {
  return `${node.value.replace(/^#( |$)/gm, "")}\n`;
}

/** @param {Node} node */
function extent({ position }) {
  return { from: position?.start.offset ?? 0, to: position?.end.offset ?? 0 };
}
