// Works a page as a reader does, and reads what it shows.

import assert from "node:assert/strict";

/** @import { KeyInput, Page, Viewport } from "puppeteer-core" */

export const PROJECTOR = { width: 1280, height: 720 };
export const PHONE = { width: 360, height: 640 };

/** A browser's tab. */
export class Visit {
  /** @type {string[]} */
  #problems = [];

  /**
   * @param {Page} page
   * @param {string} browser
   */
  constructor(page, browser) {
    this.page = page;
    this.browser = browser;
    page.on("pageerror", (error) => this.#problems.push(String(error)));
    page.on("console", (message) => this.#problems.push(message.text()));
    page.on("dialog", (dialog) => {
      this.#problems.push("a dialog opened");
      void dialog.dismiss();
    });
    page.on("request", (request) => {
      // Firefox draws the marker of a `details` from a font of its own.
      const isBuiltIn = request.url().startsWith("data:font/");
      if (!request.isNavigationRequest() && !isBuiltIn) this.#problems.push(request.url());
    });
  }

  /**
   * @param {string} address
   * @param {Viewport} size
   */
  async open(address, size) {
    // Or else an address that differs only in its step would not load the page anew.
    await this.page.goto("about:blank");
    this.#problems = [];
    if (size !== this.page.viewport()) await this.page.setViewport(size);
    await this.page.goto(address);
  }

  /** There has been no error, no dialog and no request for anything else. */
  assertQuiet() {
    assert.deepEqual(this.#problems, []);
  }

  /** @param {KeyInput} key */
  press(key) {
    return this.page.keyboard.press(key);
  }

  /** @param {KeyInput} key */
  async pressWithShift(key) {
    await this.page.keyboard.down("Shift");
    await this.press(key);
    await this.page.keyboard.up("Shift");
  }

  /** @param {number} step */
  slideTo(step) {
    const slide = (/** @type {HTMLInputElement} */ slider, /** @type {number} */ to) => {
      slider.valueAsNumber = to;
      slider.dispatchEvent(new Event("input"));
    };
    return this.page.$eval("input#slider", slide, step);
  }

  /** @param {string} selector */
  texts(selector) {
    return this.page.evaluate(
      (wanted) => [...document.querySelectorAll(wanted)].map((it) => it.textContent ?? ""),
      selector,
    );
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  /** @param {string} selector */
  count(selector) {
    return this.page.evaluate((wanted) => document.querySelectorAll(wanted).length, selector);
  }

  /**
   * The element is what shows at the middle of its own first line.
   * @param {string} selector
   */
  async assertInView(selector) {
    const isInView = await this.page.$eval(selector, (element) => {
      const boxes = [...element.getClientRects()];
      const { x, y, width, height } = boxes.find((box) => box.width > 0) ?? boxes[0];
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    });
    assert.ok(isInView, `${selector} is out of view`);
  }

  /**
   * @param {string} selector
   * @param {string} property
   */
  style(selector, property) {
    const read = (/** @type {Element} */ it, /** @type {string} */ name) =>
      getComputedStyle(it).getPropertyValue(name);
    return this.page.$eval(selector, read, property);
  }

  async step() {
    return Number((await this.text("#position")).split(" ")[1]);
  }

  async steps() {
    return Number((await this.text("#position")).split(" ")[3]);
  }

  /**
   * Steps on until the sentence matches.
   * @param {RegExp} pattern
   */
  async find(pattern) {
    const isFound = await this.page.evaluate((source) => {
      const wanted = new RegExp(source);
      const text = (/** @type {string} */ id) => document.getElementById(id)?.textContent ?? "";
      for (let before = ""; before !== text("position"); document.getElementById("next")?.click()) {
        if (wanted.test(text("sentence"))) return true;
        before = text("position");
      }
      return false;
    }, pattern.source);
    assert.ok(isFound, `no step says ${pattern}`);
  }

  /**
   * What every panel shows at each of `count` steps, pressing a button in between.
   * @param {string} button
   * @param {number} count
   */
  walk(button, count) {
    const panels = {
      source: "#source .lit",
      machine: "#machine .lit",
      frames: "#frames :is(.owner, h3, .field, .link)",
      jobs: ".job",
      ready: "#ready .item",
      timers: "#timers .item",
      clock: "#clock",
      output: "#output:not(:empty)",
    };
    return this.page.evaluate(
      ({ button, count, panels }) => {
        const marks = Object.entries({ added: "+ ", changed: "~ ", removed: "- " });
        const words = (/** @type {Element} */ it) => {
          const mark = marks.find(([name]) => it.classList.contains(name))?.[1] ?? "";
          const isRow = it.matches("h3, .field, .job");
          const cells = isRow ? [...it.children] : [it];
          return (
            mark +
            cells
              .map((cell) => cell.textContent)
              .join(" ")
              .replace(/\s+/g, " ")
              .trim()
          );
        };
        const read = (/** @type {string} */ selector) =>
          [...document.querySelectorAll(selector)].map(words);
        return Array.from({ length: count }, () => {
          const lines = Object.entries(panels).flatMap(([name, selector]) =>
            read(selector).map((text, at) => `  ${(at === 0 ? name : "").padEnd(8)} ${text}\n`),
          );
          const shown = `${read("#position")}: ${read("#sentence")}\n${lines.join("")}`;
          document.getElementById(button)?.click();
          return shown;
        });
      },
      { button, count, panels },
    );
  }
}
