// Reads the repository's files, and writes the site's.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** @param {string} path from the repository's root */
export function read(path) {
  return readFileSync(join(ROOT, path), "utf8").replaceAll("\r\n", "\n");
}

/**
 * @param {string} path
 * @param {string | Buffer} content
 */
export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/**
 * A link from one file of the site to another. It is relative, so the site works under any path.
 * @param {string} from
 * @param {string} to
 */
export function relative(from, to) {
  return posix.relative(posix.dirname(from), to);
}

/** @param {string} text */
export function escaped(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
}

/**
 * A short name that changes when the text does.
 * @param {string} text
 */
export function digest(text) {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
