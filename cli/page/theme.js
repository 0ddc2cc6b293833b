// Light or dark: the system's choice, until the reader makes one.

/** mdBook's own key and names, so that a trace on the website looks as its book does. */
const THEME_KEY = "mdbook-theme";

export function restoreTheme() {
  const name = withStorage((storage) => storage.getItem(THEME_KEY));
  if (name) document.documentElement.dataset.theme = /^(light|rust)$/.test(name) ? "light" : "dark";
}

export function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, isDark ? "light" : "navy"));
}

/**
 * A page in a sandboxed frame, as a course's site may show it, has no storage.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
