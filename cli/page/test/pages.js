// Has the command write pages, and gives their addresses.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const scratch = mkdtempSync(join(tmpdir(), "unawait pages "));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/**
 * The address of the page that `cargo unawait trace` writes with these arguments.
 * @param {string} name
 * @param {string[]} rest
 */
function written(name, ...rest) {
  const page = join(scratch, `${name}.html`);
  const cwd = fileURLToPath(new URL("../../tests/trace", import.meta.url));
  const command = ["run", "--quiet", "--package=cargo-unawait", "--", "trace", "--output", page];
  // Where the command's own tests have built the dependencies of a single file.
  const target = process.env.CARGO_TARGET_DIR ?? join(cwd, "../../../target");
  const env = { ...process.env, CARGO_TARGET_DIR: target, RUST_BACKTRACE: "1" };
  if (!existsSync(page)) execFileSync("cargo", [...command, ...rest], { cwd, env, stdio: "pipe" });
  return pathToFileURL(page).href;
}

/** A trace that release 0.1.0 saved. */
export const stored = (name = "version-1") => written(name, "--from", `${name}.json`);

/**
 * @param {string} scene
 * @param {string[]} options
 */
export const recorded = (scene, ...options) =>
  written(scene, ...options, "--package=scenes", "--", scene);

/** @param {string} name */
export const example = (name) =>
  written(`example ${name}`, "--package=unawait-examples", "--example", name);

/** @param {string} name A file that needs no package. */
export const lone = (name) => written(name, `lone/${name}.rs`);
