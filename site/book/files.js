// The repository's files on the site, so that no link leaves it: a plain page for each file or folder
// that the book links to, and one archive of them all.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

import { fragment } from "../playground/link.js";
import { escaped, read, relative, ROOT, write } from "./repository.js";

const STYLE = `
  :root { color-scheme: light dark; font: 1rem / 1.5 system-ui, sans-serif; }
  body { max-width: 62rem; margin: auto; padding: 1rem; }
  h1 { font: 700 1.25rem ui-monospace, monospace; overflow-wrap: anywhere; }
  nav a { margin-right: 1rem; }
  pre { overflow-x: auto; font-size: 0.95rem; }`;

export const ARCHIVE = "unawait.zip";

/**
 * It holds the last commit, and so no exam's answers that may lie in the checkout.
 * @param {string} site
 */
export function writeArchive(site) {
  const output = `--output=${join(site, ARCHIVE)}`;
  execFileSync("git", ["archive", "--prefix=unawait/", output, "HEAD"], { cwd: ROOT });
}

/** @param {string} path from the repository's root */
export function pageOfFile(path) {
  return `files/${path}.html`;
}

/**
 * Writes the page of each path, and of all that is in it.
 * @param {string[]} paths
 * @param {string} site
 */
export function writeFiles(paths, site) {
  for (const path of new Set(paths)) {
    // The check of links then names each page that links to it.
    if (!existsSync(join(ROOT, path))) continue;
    const page = pageOfFile(path);
    const link = (/** @type {string} */ words, /** @type {string} */ to, hash = "") =>
      `<a href="${escaped(relative(page, to) + hash)}">${escaped(words)}</a>`;
    let [ways, body] = [link("unawait", "index.html"), ""];
    if (statSync(join(ROOT, path)).isDirectory()) {
      const names = readdirSync(join(ROOT, path)).filter(isShown).sort();
      const items = names.map((name) => `<li>${link(name, pageOfFile(`${path}/${name}`))}</li>`);
      body = `<ul>${items.join("")}</ul>`;
      writeFiles(
        names.map((name) => `${path}/${name}`),
        site,
      );
    } else {
      const code = read(path);
      if (path.endsWith(".rs") && /^[^/]*\basync fn\b/m.test(code)) {
        ways += link("Open in the playground", "playground/index.html", `#${fragment({ code })}`);
      }
      body = `<pre tabindex="0">${escaped(code)}</pre>`;
    }
    if (path.startsWith("course/exercises/")) {
      const start = link("set up the course", "course/index.html", "#start");
      body = `<p>The exercises are checked on your own computer, so ${start} first.</p>${body}`;
    }
    write(
      join(site, page),
      `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escaped(path)}</title>
<style>${STYLE}</style>
<main><nav>${ways}</nav><h1>${escaped(path)}</h1>${body}</main>
</html>`,
    );
  }
}

/** @param {string} name */
function isShown(name) {
  return !name.startsWith(".") && !["README.md", "target", "node_modules"].includes(name);
}
