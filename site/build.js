// Builds the whole site. `.ci/site` installs the tools, compiles the Rust, and then runs:
//
//     node build.js OUTPUT COMMAND MODULE
//
// COMMAND is the path of `cargo-unawait`, and MODULE that of the playground's WebAssembly.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

import { buildSync } from "esbuild";

import { examplesPage } from "./book/examples.js";
import { writeArchive, writeFiles } from "./book/files.js";
import { stagePages } from "./book/pages.js";
import { read, ROOT, write } from "./book/repository.js";
import { Runs } from "./book/runs.js";

const [output, command, module] = process.argv.slice(2);
await buildBook();
buildPlayground();

async function buildBook() {
  const stage = mkdtempSync(join(tmpdir(), "unawait-book-"));
  try {
    const { instance } = await WebAssembly.instantiate(readFileSync(module));
    const runs = new Runs(command, join(stage, "src"), join(dirname(output), "site-programs"));
    const linked = await stagePages(join(stage, "src"), command, runs, instance);
    write(join(stage, "src/examples/index.md"), examplesPage());
    for (const file of ["book.toml", "book.css"]) {
      copyFileSync(join(ROOT, "site/book", file), join(stage, file));
    }
    execFileSync("mdbook", ["build", stage, "--dest-dir", output], { stdio: "inherit" });
    writeFiles([...linked, "examples"], output);
    writeArchive(output);
  } finally {
    rmSync(stage, { recursive: true });
  }
}

function buildPlayground() {
  const [from, to] = [join(ROOT, "site/playground"), join(output, "playground")];
  // An example's first line is a comment that holds its title.
  const files = readdirSync(join(from, "examples")).sort();
  const codes = files.map((file) => read(`site/playground/examples/${file}`));
  const examples = codes.map((code) => ({ title: code.split("\n")[0].slice("// ".length), code }));
  buildSync({
    entryPoints: ["main.js", "worker.js", "quiz.js", "style.css"].map((file) => join(from, file)),
    outdir: to,
    bundle: true,
    minify: true,
    format: "esm",
    define: { "process.env.EXAMPLES": JSON.stringify(JSON.stringify(examples)) },
  });
  copyFileSync(module, join(to, "transform.wasm"));

  const page = read("site/playground/index.html");
  const script = page.match(/<script>([^]*?)<\/script>/)?.[1] ?? "";
  const hash = createHash("sha256").update(script).digest("base64");
  write(join(to, "index.html"), page.replace("OF-THE-INLINE-SCRIPT", hash));
}
