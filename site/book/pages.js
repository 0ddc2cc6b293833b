// Hands mdBook the repository's own Markdown, with what a website adds: links that stay within the
// site, a picture for each graph, and a way from each sample to the playground.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, posix } from "node:path";

import { fromMarkdown } from "mdast-util-from-markdown";
import { visit } from "unist-util-visit";

import { fragment } from "../playground/link.js";
import { ARCHIVE, pageOfFile } from "./files.js";
import { read, relative, ROOT, write } from "./repository.js";

/** @import { Code, Link, Node } from "mdast" */

const SUMMARY = read("site/book/SUMMARY.md");
const PAGES = [...SUMMARY.matchAll(/\]\((.+\.md)\)/g)]
  .map((match) => match[1])
  .filter((page) => page !== "examples/index.md");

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
 */
export function stagePages(stage, command) {
  for (const file of readdirSync(join(ROOT, "docs"))) {
    if (file.endsWith(".md") && !PAGES.includes(`docs/${file}`)) {
      throw new Error(`docs/${file} is not in site/book/SUMMARY.md`);
    }
  }
  write(join(stage, "SUMMARY.md"), SUMMARY.replaceAll("README.md", "index.md"));
  return PAGES.flatMap((path) => new Page(path, stage, command).stage());
}

class Page {
  /** @type {{ from: number, to: number, text: string }[]} */
  #edits = [];
  /** @type {string[]} */
  #linked = [];
  /** The last `rust` block so far, which a marker calls `sample.rs`. */
  #sample = "";

  /**
   * @param {string} path
   * @param {string} folder
   * @param {string} command
   */
  constructor(path, folder, command) {
    this.path = path;
    this.folder = folder;
    this.command = command;
    this.text = read(path);
  }

  stage() {
    visit(fromMarkdown(this.text), (node) => {
      if (node.type === "link") this.#link(node);
      if (node.type === "image") this.#copy(node.url);
      if (node.type === "code" && node.lang === "mermaid") this.#graph(node);
      if (node.type === "code" && /^(rust|rs$)/.test(node.lang ?? "")) this.#code(node);
    });
    let text = this.text;
    for (const edit of this.#edits.sort((a, b) => b.from - a.from)) {
      text = text.slice(0, edit.from) + edit.text + text.slice(edit.to);
    }
    write(join(this.folder, staged(this.path)), this.#withWaysOn(text));
    return this.#linked;
  }

  /** @param {string} text */
  #withWaysOn(text) {
    if (this.path.startsWith("course/exercises/")) {
      return `${text}\n${this.#button("This chapter's exercises", this.#file(posix.dirname(this.path)))}\n`;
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
    // As in rustdoc, a line that begins with `# ` is compiled and not shown.
    const code = `${node.value.replace(/^#( |$)/gm, "")}\n`;
    if (node.lang !== "rs") this.#sample = code;
    if (!/\basync fn\b/.test(code) || this.#marker(node)?.startsWith("cargo unawait expand"))
      return;
    const { to } = extent(node);
    const link = this.#button(
      "Open in the playground",
      `${this.#playground()}#${fragment({ code })}`,
    );
    this.#edits.push({ from: to, to, text: `\n\n<p class="under-sample">${link}</p>\n` });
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

/** @param {Node} node */
function extent({ position }) {
  return { from: position?.start.offset ?? 0, to: position?.end.offset ?? 0 };
}
