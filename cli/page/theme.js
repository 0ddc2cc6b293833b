// Light or dark: the system's choice, until the reader makes one.

const THEME_KEY = "unawait-theme";

export function restoreTheme() {
  const theme = withStorage((storage) => storage.getItem(THEME_KEY));
  if (theme) document.documentElement.dataset.theme = theme;
}

export function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = (dataset.theme = isDark ? "light" : "dark");
  withStorage((storage) => storage.setItem(THEME_KEY, theme));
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
