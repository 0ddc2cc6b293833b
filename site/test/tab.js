// Serves the built site under a sub-path, and works it in Chromium as a reader does.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";

import puppeteer from "puppeteer-core";
import sirv from "sirv";

import { ROOT } from "../book/repository.js";
import { fragment } from "../playground/link.js";

/** @import { AddressInfo } from "node:net" */
/** @import { KeyInput } from "puppeteer-core" */
/** @import { Settings } from "../playground/link.js" */

export const SITE = process.env.SITE ?? join(ROOT, "target/site");
export const PROJECTOR = { width: 1280, height: 720 };
export const PHONE = { width: 360, height: 640 };
const SUB_PATH = "/some/course";

/**
 * What the server sends in place of a file, by its path in the site. `null` is "not found".
 * @type {Map<string, Uint8Array | null>}
 */
export const replaced = new Map();

const files = sirv(SITE, { dev: true, dotfiles: true });
const server = createServer((request, response) => {
  const path = request.url?.startsWith(SUB_PATH) ? request.url.slice(SUB_PATH.length) : undefined;
  const body = path === undefined ? null : replaced.get(path);
  if (body === undefined) files(Object.assign(request, { url: path }), response);
  else response.writeHead(body ? 200 : 404).end(body);
}).listen(0, "127.0.0.1");
await once(server, "listening");
export const HOME = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}${SUB_PATH}/`;

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((it) => join(folder, it)),
  )
  .find(existsSync);
assert.ok(executablePath, "no Chromium is on PATH");
const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
const args = ["--disable-gpu", "--disable-quic", "--disable-component-update", ...sandbox];
// A busy machine is no failure, and a test that passes never waits this long.
const timeout = 180_000;
const browser = await puppeteer.launch({ executablePath, args, timeout });
export const page = await browser.newPage();
page.setDefaultTimeout(timeout);
await page.setCacheEnabled(false);

/**
 * Errors, and requests that failed or left the site, since the last `visit`.
 * @type {string[]}
 */
export const problems = [];
page.on("pageerror", (error) => problems.push(String(error)));
page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
page.on("request", (request) => {
  const isOurs = [HOME, "data:", "about:"].some((start) => request.url().startsWith(start));
  if (!isOurs) problems.push(request.url());
});

export async function close() {
  await browser.close();
  server.close();
}

/** @param {string} path in the site */
export async function visit(path, size = PROJECTOR) {
  // Or else an address that differs only in its fragment would not load the page anew.
  await page.goto("about:blank");
  problems.length = 0;
  await page.setViewport(size);
  await page.goto(HOME + path);
}

/** @param {Partial<Settings> & { code: string }} [settings] */
export async function openPlayground(settings, size = PROJECTOR) {
  await visit(`playground/${settings ? `#${fragment(settings)}` : ""}`, size);
  await settled();
}

/** Waits until the playground has answered all that it was asked. */
export async function settled() {
  await page.waitForSelector('body[aria-busy="false"]');
}

/**
 * @param {KeyInput[]} keys pressed together
 */
export async function press(...keys) {
  for (const key of keys) await page.keyboard.down(key);
  for (const key of keys.reverse()) await page.keyboard.up(key);
  await settled();
}

/** @param {string} text replaces the source, as a paste would */
export async function paste(text) {
  await page.focus("#source .cm-content");
  await press("Control", "a");
  await page.$eval(
    "#source .cm-content",
    (editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
    },
    text,
  );
  await settled();
}

/** @param {string} selector */
export async function click(selector) {
  await page.click(selector);
  await settled();
}

/**
 * Clicks the first place in a panel that shows `word`.
 * @param {string} panel
 * @param {string} word
 */
export async function clickWord(panel, word) {
  const middle = (/** @type {Element} */ root, /** @type {string} */ word) => {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode());) {
      const at = node.textContent?.search(new RegExp(`\\b${word}\\b`)) ?? -1;
      if (at < 0 || node.parentElement?.matches(".tok-comment")) continue;
      const range = new Range();
      range.setStart(node, at);
      range.setEnd(node, at + word.length);
      const { x, y, width, height } = range.getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2 };
    }
    throw new Error(`no ${word} is shown`);
  };
  const { x, y } = await page.$eval(panel, middle, word);
  await page.mouse.click(x, y);
  await settled();
}

/** @param {string} selector */
export function texts(selector) {
  return page.$$eval(selector, (all) => all.map((it) => it.textContent ?? ""));
}

/** @param {string} selector */
export async function text(selector) {
  return (await texts(selector)).join("\n");
}
