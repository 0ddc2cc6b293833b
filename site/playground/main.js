// The playground. Each change alters `settings`, and `update` makes the page agree with them.

import { restoreTheme, switchTheme } from "../../cli/page/theme.js";
import * as address from "./address.js";
import * as controls from "./controls.js";
import { element, say } from "./controls.js";
import { ask } from "./engine.js";
import { GLOSSARY } from "./glossary.js";
import { Graph } from "./graph.js";
import { fragment, settingsOf } from "./link.js";
import { Listing } from "./listing.js";
import { offerRun } from "./run.js";
import { Source } from "./source.js";
import { EXAMPLES, keepEdit, leave, onChoice, showTexts } from "./texts.js";
import { Walk } from "./walk.js";

/** @import { Among, Problem, Range, Shown, Twin } from "./engine.js" */
/** @import { Settings } from "./link.js" */

restoreTheme();
let settings = address.read(EXAMPLES[0].code);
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
/**
 * The functions in the last code that was asked about, if that is Rust. One may be refused.
 * @type {Among & { code: string } | undefined}
 */
let among;
let isUpdating = false;
/** The reader's last edit may have put the cursor into another function. */
let hasTyped = false;
/** A link or a list has chosen a function, which is to come into sight. */
let mustScroll = true;

const [textPanel, graphPanel] = [element("machine", HTMLElement), element("graph", HTMLElement)];
const listing = new Listing(textPanel, chooseWord);
const graph = new Graph(graphPanel, chooseWord);
const walk = new Walk((walk) => change({ walk }));
const source = new Source(element("source", HTMLElement), settings.code, {
  edited(byHand) {
    hasTyped = byHand;
    if (!byHand) return;
    keepEdit(settings.code, source.code);
    change({ code: source.code });
  },
  moved: followCursor,
});

/** @param {Partial<Settings>} changes */
function change(changes) {
  settings = { ...settings, ...changes };
  if (source.code !== settings.code) source.code = settings.code;
  controls.showSettings(settings);
  showTexts(settings.code);
  address.writeSoon(settings);
  void update();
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
    } else if (answer.problem.functions && answer.problem.function !== good?.shown.function) {
      clear();
    } else if (good && viewOf(good.settings) !== viewOf(asked)) {
      // While the code is half typed, the switches still act on the last good code.
      const older = { ...asked, code: good.settings.code };
      const fallback = await ask(older);
      if ("shown" in fallback) show(older, fallback.shown);
    }
    problem = "problem" in answer ? answer.problem : undefined;
    const found = "shown" in answer ? answer.shown : answer.problem;
    among = found.functions && { code: asked.code, ...found };
  }
  if (among) controls.showFunctions(among);
  if (among && mustScroll && among.functions.length > 1) {
    source.scrollTo(among.functions[among.function].place.from);
  }
  mustScroll = false;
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
  walk.show(shown.moment, asked.walk);
  controls.fill(controls.passes, shown.passes, shown.pass);
}

/** What is shown, if it is of the very text in the editor, so that its places hold. */
function current() {
  return !problem && good?.settings.code === source.code ? good.shown : undefined;
}

/** Shows the function that the cursor is in, and lights what the cursor is on. */
function followCursor(mayScroll = true) {
  // A walk that is under way stays with its function.
  if (among?.code !== source.code || good?.shown.moment?.taken) return;
  const isAtCursor = (/** @type {Range} */ { from, to }) =>
    from <= source.cursor && source.cursor <= to;
  const places = among.functions.map((each) => each.place);
  const innermost = Math.max(...places.filter(isAtCursor).map(({ from }) => from));
  const inside = places.findIndex(({ from }) => from === innermost);
  if (inside >= 0 && inside !== among.function) {
    hasTyped = true;
    change({ function: inside, walk: [] });
  } else {
    light(
      current()?.twins.findLast((twin) => twin.places.some(isAtCursor)),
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
  const moment = good?.shown.moment;
  if (moment) {
    // In a walk, the marks show where the machine is.
    twin = undefined;
    if (current()) source.lightLine(moment.line);
    listing.light({ word: moment.label, label: true, places: [], sentence: "" }, true);
  } else {
    source.light(twin);
    listing.light(twin, mayScroll);
    graph.light(twin);
  }
  if (!problem) return say(twin?.sentence ?? good?.shown.sentence ?? "");
  const line = problem.place ? `Line ${source.lineAt(problem.place.from)}: ` : "";
  say(line + problem.message, true);
}

async function share() {
  address.write(settings);
  try {
    await navigator.clipboard.writeText(location.href);
    say("The link is copied. It holds your code and these settings.");
  } catch {
    say("Copy the link from the address bar. It holds your code and these settings.");
  }
}

/** Takes away the last good view, where that would say nothing of what is now asked for. */
function clear() {
  good = undefined;
  listing.show("", true);
  graphPanel.replaceChildren();
  walk.show(undefined, []);
}

/** @param {Settings} loaded */
function load(loaded) {
  [hasTyped, mustScroll] = [false, true];
  leave(settings.code);
  clear();
  change(loaded);
}

onChoice((code) => {
  const chosen = { ...settingsOf("", code), view: settings.view, pass: settings.pass };
  address.go(settings, chosen);
  load(chosen);
});
controls.functions.onchange = () => {
  mustScroll = true;
  change({ function: controls.functions.selectedIndex, walk: [] });
};
controls.passes.onchange = () => change({ pass: controls.passes.selectedIndex });
controls.edition.onchange = () => change({ edition: controls.edition.value });
controls.releaseDead.onchange = () => change({ releaseDead: controls.releaseDead.checked });
for (const view of controls.views) {
  view.onchange = () => {
    change({ view: view.value });
    controls.scrollPastHeader();
  };
}
element("share", HTMLElement).onclick = share;
element("run", HTMLElement).onclick = () => offerRun(source.code);
element("theme", HTMLElement).onclick = switchTheme;
// `hashchange` would come later, when the address may have been written over again.
window.onpopstate = () => load(settingsOf(location.hash, EXAMPLES[0].code));
change({});
