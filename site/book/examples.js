// The programs of examples/: a page that lists them, and a recorded run of each.

import { readdirSync } from "node:fs";
import { basename, join } from "node:path";

import { pageOfFile } from "./files.js";
import { read, ROOT } from "./repository.js";

export const NAMES = readdirSync(join(ROOT, "examples"))
  .filter((file) => file.endsWith(".rs"))
  .map((file) => basename(file, ".rs"))
  .sort((a, b) => Number(b === "greet") - Number(a === "greet") || a.localeCompare(b));

/** The Markdown of the list. Each example is described by its own opening comment. */
export function examplesPage() {
  const sections = NAMES.map((name) => {
    const comment = read(`examples/${name}.rs`).match(/^(\/\/! .*\n)+/)?.[0] ?? "";
    return `## \`${name}\`

${comment.replace(/^\/\/! /gm, "")}
<a class="way-on" href="${name}.html">Step through it</a>
<a class="way-on" href="../${pageOfFile(`examples/${name}.rs`)}">Read it</a>
`;
  });
  return `# Runs to step through

Each program teaches one lesson, and was recorded when this site was built. The arrow keys step
forwards and backwards. [Traces](../docs/trace.md) explains the panels.

${sections.join("\n")}`;
}
