// A list of any length, of which only the rows in view are drawn.

import { byId, element, fill } from "./dom.js";

/** This many rows are drawn beyond each edge, so that Tab finds the next. */
const SPARE_ROWS = 10;

/** Each row is as high as a line of the pane. */
export class Rows {
  #count = 0;
  /** The first row that is drawn. */
  #first = 0;
  /** @type {(index: number) => HTMLElement} */
  #draw = () => element("div", "");
  #sheet = element("div", "");

  /** @param {string} id */
  constructor(id) {
    this.pane = fill(byId(id), [this.#sheet]);
    this.pane.addEventListener("scroll", () => {
      if (this.#firstWanted() !== this.#first) this.#paint(this.#focused());
    });
  }

  /**
   * @param {number} count
   * @param {(index: number) => HTMLElement} draw
   * @param {number} current The row to bring into view, or -1. It takes the focus from any other.
   */
  show(count, draw, current) {
    const { pane } = this;
    const height = this.#rowHeight();
    [this.#count, this.#draw] = [count, draw];
    this.#sheet.style.paddingTop = "0";
    this.#sheet.style.height = `${count * height}px`;
    const top = current * height - pane.scrollTop;
    if (current >= 0 && (top < 0 || top + height > pane.clientHeight)) {
      pane.scrollTop += top - (pane.clientHeight - height) / 2;
    }
    this.#paint(this.#focused() < 0 ? -1 : current);
  }

  /** @param {number} focus The row that gets the keyboard's focus, or -1. */
  #paint(focus) {
    const height = this.#rowHeight();
    const first = (this.#first = this.#firstWanted());
    const room = Math.ceil(this.pane.clientHeight / height) + 2 * SPARE_ROWS;
    const length = Math.min(room, this.#count - first);
    const rows = Array.from({ length }, (_, at) => this.#draw(first + at));
    fill(this.#sheet, rows).style.paddingTop = `${first * height}px`;
    rows[focus - first]?.focus({ preventScroll: true });
  }

  #focused() {
    const at = [...this.#sheet.children].findIndex((row) => row === document.activeElement);
    return at < 0 ? -1 : this.#first + at;
  }

  #firstWanted() {
    return Math.max(0, Math.floor(this.pane.scrollTop / this.#rowHeight()) - SPARE_ROWS);
  }

  #rowHeight() {
    return parseFloat(getComputedStyle(this.pane).lineHeight);
  }
}
