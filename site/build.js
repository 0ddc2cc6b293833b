// Builds the whole site. `.ci/site` installs the tools, compiles the Rust, and then runs:
//
//     node build.js OUTPUT COMMAND MODULE
//
// COMMAND is the path of `cargo-unawait`, and MODULE that of the playground's WebAssembly.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { buildSync } from "esbuild";

import { examplesPage, recordTraces } from "./book/examples.js";
import { writeArchive, writeFiles } from "./book/files.js";
import { stagePages } from "./book/pages.js";
import { ROOT, write } from "./book/repository.js";

const [output, command, module] = process.argv.slice(2);
buildBook();
buildPlayground();

function buildBook() {
  const stage = mkdtempSync(join(tmpdir(), "unawait-book-"));
  try {
    const linked = stagePages(join(stage, "src"), command);
    write(join(stage, "src/examples/index.md"), examplesPage());
    for (const file of ["book.toml", "book.css"]) {
      copyFileSync(join(ROOT, "site/book", file), join(stage, file));
    }
    execFileSync("mdbook", ["build", stage, "--dest-dir", output], { stdio: "inherit" });
    writeFiles([...linked, "examples"], output);
    writeArchive(output);
    recordTraces(command, output);
  } finally {
    rmSync(stage, { recursive: true });
  }
}

function buildPlayground() {
  const [from, to] = [join(ROOT, "site/playground"), join(output, "playground")];
  buildSync({
    entryPoints: ["main.js", "worker.js", "style.css"].map((file) => join(from, file)),
    outdir: to,
    bundle: true,
    minify: true,
    format: "esm",
  });
  copyFileSync(join(from, "index.html"), join(to, "index.html"));
  copyFileSync(module, join(to, "transform.wasm"));

  // An example's first line is a comment that holds its title.
  const files = readdirSync(join(from, "examples")).sort();
  const codes = files.map((file) => readFileSync(join(from, "examples", file), "utf8"));
  const examples = codes.map((code) => ({ title: code.split("\n")[0].slice("// ".length), code }));
  write(join(to, "examples.json"), JSON.stringify(examples));
}
