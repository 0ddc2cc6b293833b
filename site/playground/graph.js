// The view that is a picture: the SVG of `cargo unawait graph`.

/** @import { Twin } from "./engine.js" */

/** The size of the picture's own letters, in pixels. They are scaled to the page's. */
const FONT = 13;

export class Graph {
  #parent;

  /**
   * @param {HTMLElement} parent
   * @param {(word: string) => void} chosen hears of the label whose box is clicked
   */
  constructor(parent, chosen) {
    this.#parent = parent;
    parent.addEventListener("click", ({ target }) => {
      const box = this.#boxes().find((parts) => parts.some((part) => part === target));
      chosen(box?.[1].textContent ?? "");
    });
  }

  /** @param {string} svg in which the compiler has escaped the reader's text */
  show(svg) {
    const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    const width = Number(picture.getAttribute("width")) / FONT;
    const height = Number(picture.getAttribute("height")) / FONT;
    // It always fits across. A tall one scrolls, once its letters would become too small.
    const style = `width: min(${width}rem, 100%); max-height: max(100%, ${0.7 * height}rem)`;
    picture.setAttribute("style", style);
    this.#parent.replaceChildren(picture);
  }

  /**
   * Lights a label's box, or each box that keeps a variable.
   * @param {Twin | undefined} twin
   */
  light(twin) {
    for (const [box, label, ...rows] of this.#boxes()) {
      // The first row quotes the source, and the others list variables: `passed in: id, total`.
      const kept = rows
        .slice(1)
        .flatMap((row) => row.textContent?.split(": ")[1]?.split(", ") ?? []);
      const words = twin?.label ? [label.textContent ?? ""] : kept;
      const isLit = words.some((word) => word === twin?.word);
      box.classList.toggle("twin", isLit);
    }
  }

  /** Each state's `rect`, followed by its `text`s. */
  #boxes() {
    return [...this.#parent.querySelectorAll("rect[stroke]")].map((box) => {
      const parts = [box];
      for (let at = box.nextElementSibling; at?.matches("text"); at = at.nextElementSibling) {
        parts.push(at);
      }
      return parts;
    });
  }
}
