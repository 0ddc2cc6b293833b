// Finds Chromium and Firefox, and runs each test in both.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, describe, test } from "node:test";

import puppeteer from "puppeteer-core";

import { PROJECTOR, Visit } from "./visit.js";

/** @import { LaunchOptions } from "puppeteer-core" */

const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];

const browsers = await Promise.all([
  launch("Chromium", ["chromium", "chromium-browser", "google-chrome"], {
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", ...sandbox],
  }),
  launch("Firefox", ["firefox-esr", "firefox"], { browser: "firefox" }),
]);
after(() => Promise.all(browsers.map(({ browser }) => browser?.close())));

/**
 * @param {string} name
 * @param {string[]} commands
 * @param {LaunchOptions} options
 */
async function launch(name, commands, options) {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => commands.map((command) => join(folder, command)))
    .find(existsSync);
  if (!executablePath && process.env.UNAWAIT_REQUIRE_BROWSER) {
    throw new Error(`UNAWAIT_REQUIRE_BROWSER is set, but no ${name} is on PATH`);
  }
  if (!executablePath) return { name };
  const browser = await puppeteer.launch({ ...options, executablePath });
  // A new tab costs more than most tests, so they take turns in one.
  return { name, browser, at: new Visit(await browser.newPage(), name) };
}

/** Each test's way to its page, in order. @type {(() => Promise<string>)[]} */
const addresses = [];

/** Writes the pages ahead of their tests, so that no browser waits while a program sleeps. */
export async function writeAhead() {
  // A page that cannot be written fails its own test.
  for (const address of addresses) await address().catch(() => {});
}

/**
 * A test of one page, in both browsers at once.
 * @param {string} title
 * @param {() => Promise<string>} address
 * @param {(at: Visit) => Promise<void>} body
 */
export function check(title, address, body) {
  addresses.push(address);
  describe(title, { concurrency: true }, () => {
    for (const { name, at } of browsers) {
      test(name, { skip: !at && `no ${name} is on PATH` }, async () => {
        if (!at) return;
        await at.open(await address(), PROJECTOR);
        await body(at);
        at.assertQuiet();
      });
    }
  });
}
