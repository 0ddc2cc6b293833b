// The playground. Each change alters `settings`, and `update` makes the page agree with them.

import { restoreTheme, switchTheme } from "../../cli/page/theme.js";
import * as controls from "./controls.js";
import { element, say } from "./controls.js";
import { ask } from "./engine.js";
import { GLOSSARY } from "./glossary.js";
import { Graph } from "./graph.js";
import { fragment, settingsOf } from "./link.js";
import { Listing } from "./listing.js";
import { Source } from "./source.js";

/** @import { Problem, Range, Shown, Twin } from "./engine.js" */
/** @import { Settings } from "./link.js" */

restoreTheme();
/** @type {{ title: string, code: string }[]} */
const examples = await (await fetch("examples.json")).json();

let settings = settingsOf(location.hash, examples[0].code);
/**
 * The last code that made a machine, and what is shown of it.
 * @type {{ settings: Settings, shown: Shown } | undefined}
 */
let good;
/**
 * Why the code in the editor makes none.
 * @type {Problem | undefined}
 */
let problem;
let isUpdating = false;
/** The reader's last edit may have put the cursor into another function. */
let hasTyped = false;
let linkTimer = 0;

const [textPanel, graphPanel] = [element("machine", HTMLElement), element("graph", HTMLElement)];
const listing = new Listing(textPanel, chooseWord);
const graph = new Graph(graphPanel, chooseWord);
const source = new Source(element("source", HTMLElement), settings.code, {
  edited(byHand) {
    hasTyped = byHand;
    if (byHand) change({ code: source.code });
  },
  moved: followCursor,
});

/** @param {Partial<Settings>} changes */
function change(changes) {
  settings = { ...settings, ...changes };
  if (source.code !== settings.code) source.code = settings.code;
  controls.showSettings(settings);
  controls.examples.selectedIndex = 1 + examples.findIndex(({ code }) => code === settings.code);
  // Browsers limit how often the address may change.
  clearTimeout(linkTimer);
  linkTimer = window.setTimeout(saveLink, 300);
  void update();
}

function saveLink() {
  history.replaceState(null, "", `#${fragment(settings)}`);
}

/** Asks until the answer is for the newest settings. What is typed meanwhile makes one question. */
async function update() {
  if (isUpdating) return;
  isUpdating = true;
  document.body.ariaBusy = "true";
  for (let asked; asked !== settings;) {
    asked = settings;
    const answer = await ask(asked);
    if ("shown" in answer) {
      show(asked, answer.shown);
    } else if (good && viewOf(good.settings) !== viewOf(asked)) {
      // While the code is half typed, the switches still act on the last good code.
      const older = { ...asked, code: good.settings.code };
      const fallback = await ask(older);
      if ("shown" in fallback) show(older, fallback.shown);
    }
    problem = "problem" in answer ? answer.problem : undefined;
  }
  isUpdating = false;
  document.body.ariaBusy = "false";
  source.mark(problem);
  element("stale", HTMLElement).hidden = !problem || !good;
  light(undefined);
  if (hasTyped) followCursor(false);
  hasTyped = false;
}

/** @param {Settings} settings */
function viewOf(settings) {
  return fragment({ ...settings, code: "" });
}

/**
 * @param {Settings} asked
 * @param {Shown} shown
 */
function show(asked, shown) {
  const isAnother =
    good?.settings.view !== asked.view ||
    good.shown.pass !== shown.pass ||
    good.shown.functions[good.shown.function].name !== shown.functions[shown.function].name;
  good = { settings: asked, shown };
  const isGraph = asked.view === "graph";
  [textPanel.hidden, graphPanel.hidden] = [isGraph, !isGraph];
  if (isGraph) graph.show(shown.text);
  else listing.show(shown.text, isAnother);
  controls.showChoices(shown);
}

/** What is shown, if it is of the very text in the editor, so that its places hold. */
function current() {
  return !problem && good?.settings.code === source.code ? good.shown : undefined;
}

/** Shows the function that the cursor is in, and lights what the cursor is on. */
function followCursor(mayScroll = true) {
  const shown = current();
  if (!shown) return;
  const isAtCursor = (/** @type {Range} */ { from, to }) =>
    from <= source.cursor && source.cursor <= to;
  const inside = shown.functions.findLastIndex((each) => isAtCursor(each.place));
  if (inside >= 0 && inside !== shown.function) {
    hasTyped = true;
    change({ function: inside });
  } else {
    light(
      shown.twins.findLast((twin) => twin.places.some(isAtCursor)),
      mayScroll,
    );
  }
}

/** @param {string} word a word of the machine */
function chooseWord(word) {
  const twin = [...(current()?.twins ?? []), ...GLOSSARY].find((each) => each.word === word);
  light(twin);
  if (twin?.places[0]) source.reveal(twin.places[0].from);
}

/** @param {Twin | undefined} twin */
function light(twin, mayScroll = false) {
  source.light(twin);
  listing.light(twin, mayScroll);
  graph.light(twin);
  if (!problem) return say(twin?.sentence ?? good?.shown.sentence ?? "");
  const line = problem.place ? `Line ${source.lineAt(problem.place.from)}: ` : "";
  say(line + problem.message, true);
}

async function share() {
  saveLink();
  try {
    await navigator.clipboard.writeText(location.href);
    say("The link is copied. It holds your code and these settings.");
  } catch {
    say("Copy the link from the address bar. It holds your code and these settings.");
  }
}

/** @param {Settings} loaded other code, of which the last good view would say nothing */
function load(loaded) {
  [good, hasTyped] = [undefined, false];
  listing.show("", true);
  graphPanel.replaceChildren();
  change(loaded);
}

controls.examples.append(...examples.map(({ title }, at) => new Option(`${at + 1}. ${title}`)));
controls.examples.onchange = () => {
  const { code } = examples[controls.examples.selectedIndex - 1];
  load({ ...settingsOf("", code), view: settings.view, pass: settings.pass });
};
controls.functions.onchange = () => {
  const chosen = controls.functions.selectedIndex;
  source.reveal(current()?.functions[chosen].place.from ?? 0);
  change({ function: chosen });
};
controls.passes.onchange = () => change({ pass: controls.passes.selectedIndex });
controls.edition.onchange = () => change({ edition: controls.edition.value });
controls.releaseDead.onchange = () => change({ releaseDead: controls.releaseDead.checked });
for (const view of controls.views) view.onchange = () => change({ view: view.value });
element("share", HTMLElement).onclick = share;
element("theme", HTMLElement).onclick = switchTheme;
window.onhashchange = () => load(settingsOf(location.hash, examples[0].code));
change({});
