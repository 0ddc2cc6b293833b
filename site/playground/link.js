// The fragment of the page's address, which holds all that a link has to bring back.
// A browser does not send a fragment to the server.

/**
 * @typedef {object} Settings
 * @property {string} code
 * @property {string} edition
 * @property {boolean} releaseDead
 * @property {string} view
 * @property {number} pass
 * @property {number | undefined} function its position in the code; by default the first that waits
 * @property {number[]} walk the choices so far, each by its position among those on offer
 */

/** @type {Omit<Settings, "code">} */
const DEFAULTS = {
  edition: "2024",
  releaseDead: false,
  view: "short",
  pass: 0,
  function: undefined,
  walk: [],
};
const EDITIONS = ["2018", "2021", "2024"];
const VIEWS = ["short", "expansion", "awaits", "graph", "passes", "walk"];

/**
 * The fragment, without its `#`. What is at its default is left out.
 * @param {Partial<Settings> & { code: string }} given
 */
export function fragment(given) {
  const settings = { ...DEFAULTS, ...given };
  const parts = new URLSearchParams();
  if (settings.view !== DEFAULTS.view) parts.set("view", settings.view);
  if (settings.view === "passes") parts.set("pass", String(settings.pass));
  if (settings.view === "walk" && settings.walk.length > 0)
    parts.set("walk", settings.walk.join("."));
  if (settings.edition !== DEFAULTS.edition) parts.set("edition", settings.edition);
  if (settings.releaseDead) parts.set("release_dead", "on");
  if (settings.function !== undefined) parts.set("function", String(settings.function));
  parts.set("code", settings.code);
  return parts.toString();
}

/**
 * Reads a fragment. What is missing or makes no sense gets its default.
 * @param {string} hash
 * @param {string} code the default code
 * @returns {Settings}
 */
export function settingsOf(hash, code) {
  const parts = new URLSearchParams(hash.replace(/^#/, ""));
  const number = (/** @type {string} */ name) =>
    /^\d{1,6}$/.test(parts.get(name) ?? "") ? Number(parts.get(name)) : undefined;
  return {
    code: parts.get("code")?.replace(/\r\n?/g, "\n") ?? code,
    edition: EDITIONS.find((year) => year === parts.get("edition")) ?? DEFAULTS.edition,
    releaseDead: parts.has("release_dead"),
    view: VIEWS.find((view) => view === parts.get("view")) ?? DEFAULTS.view,
    pass: number("pass") ?? DEFAULTS.pass,
    function: number("function"),
    walk:
      parts
        .get("walk")
        ?.match(/\d{1,6}/g)
        ?.map(Number) ?? DEFAULTS.walk,
  };
}
