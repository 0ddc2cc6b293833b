// Has the command write pages, and gives their addresses.

import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";

const scratch = mkdtempSync(join(tmpdir(), "unawait pages "));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const cwd = fileURLToPath(new URL("../../tests/trace", import.meta.url));
// Where the command's own tests have built the dependencies of a single file.
const target = process.env.CARGO_TARGET_DIR ?? join(cwd, "../../../target");
const env = { ...process.env, CARGO_TARGET_DIR: target, RUST_BACKTRACE: "1" };
execFileSync("cargo", ["build", "--quiet", "--package=cargo-unawait"], { cwd, env });
const command = join(target, "debug/cargo-unawait");

/** @type {Map<string, Promise<string>>} */
const addresses = new Map();

/**
 * The address of the page that `cargo unawait trace` writes with these arguments.
 * @param {string[]} options
 */
function written(...options) {
  const write = async (/** @type {string} */ page) => {
    await promisify(execFile)(command, ["trace", "--output", page, ...options], { cwd, env });
    return pathToFileURL(page).href;
  };
  const key = options.join(" ");
  const address = addresses.get(key) ?? write(join(scratch, `${addresses.size}.html`));
  addresses.set(key, address);
  return address;
}

/** A trace that release 0.1.0 saved. */
export const stored = (name = "version-1") => written("--from", `${name}.json`);

/**
 * @param {string} scene
 * @param {string[]} options
 */
export const recorded = (scene, ...options) => written(...options, "--package=scenes", "--", scene);

/** @param {string} name */
export const example = (name) => written("--package=unawait-examples", "--example", name);

/** @param {string} name A file that needs no package. */
export const lone = (name) => written(`lone/${name}.rs`);
