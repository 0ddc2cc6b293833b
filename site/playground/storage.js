// What stays in the browser. Where storage is full or forbidden, it lasts as long as the page.

export class Store {
  #storage;
  #prefix;
  /**
   * What the browser has not taken.
   * @type {Map<string, string>}
   */
  #unsaved = new Map();

  /**
   * @param {"localStorage" | "sessionStorage"} storage
   * @param {string} name
   */
  constructor(storage, name) {
    this.#storage = storage;
    this.#prefix = `unawait-${name}-`;
  }

  /** Each key, with its value. */
  all() {
    /** @type {[string, string][]} */
    let entries = [];
    try {
      entries = Object.entries(window[this.#storage]);
    } catch {
      // A page in a sandboxed frame has no storage.
    }
    const ours = entries.filter(([key]) => key.startsWith(this.#prefix));
    const saved = ours.map(([key, value]) => [key.slice(this.#prefix.length), value]);
    return new Map([.../** @type {[string, string][]} */ (saved), ...this.#unsaved]);
  }

  /**
   * @param {string} key
   * @param {string} value nothing, to remove the key
   */
  set(key, value) {
    this.#unsaved.delete(key);
    try {
      if (value) window[this.#storage].setItem(this.#prefix + key, value);
      else window[this.#storage].removeItem(this.#prefix + key);
    } catch {
      if (value) this.#unsaved.set(key, value);
    }
  }
}
