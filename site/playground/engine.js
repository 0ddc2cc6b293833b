// Asks the compiler, which runs in a worker, so that nothing it does can freeze or break the editor.
// site/wasm/src/answer.rs defines what comes back.

/** @import { Settings } from "./link.js" */

/** @typedef {{ from: number, to: number }} Range in UTF-16 units, as JavaScript counts */
/** @typedef {{ word: string, label: boolean, places: Range[], sentence: string }} Twin */
/** @typedef {{ functions: { name: string, place: Range }[], function: number }} Among */
/** @typedef {{ message: string, place?: Range } & (Among | { functions?: undefined })} Problem */
/**
 * @typedef {object} View
 * @property {string} sentence
 * @property {string} text
 * @property {string[]} passes
 * @property {number} pass
 * @property {Twin[]} twins
 * @property {import("./walk.js").Moment} [moment]
 */
/** @typedef {Among & View} Shown */

const PATIENCE_SECONDS = 10;

/** @type {WebAssembly.Module | undefined} */
let module;
/** @type {Worker | undefined} */
let worker;

/**
 * The answer for these settings. It never rejects. Ask again only once it has come.
 * @param {Settings} settings
 * @returns {Promise<{ shown: Shown } | { problem: Problem }>}
 */
export function ask(settings) {
  return send({
    ...settings,
    code: settings.code.toWellFormed(),
    edition: Number(settings.edition),
  });
}

/**
 * The practice question of this number, on the same terms.
 * @param {number} number
 * @returns {Promise<{ question: import("./quiz.js").Question } | { problem: Problem }>}
 */
export function practice(number) {
  return send({ practice: number });
}

/** @param {object} question */
async function send(question) {
  try {
    module ??= await load();
  } catch (error) {
    return { problem: { message: `The compiler could not be loaded (${error}).` } };
  }
  try {
    worker ??= new Worker(new URL("worker.js", import.meta.url));
    return await askWorker(worker, question);
  } catch (error) {
    // After a crash, the module's memory is not to be trusted. The next question gets a new one.
    worker?.terminate();
    worker = undefined;
    const cause = error ? `gave up on this code (${error})` : "could not be loaded (worker.js)";
    return { problem: { message: `The compiler ${cause}. Your text is kept.` } };
  }
}

async function load() {
  const response = await fetch(new URL("transform.wasm", import.meta.url));
  if (!response.ok) throw new Error(`transform.wasm has status ${response.status}`);
  // `compileStreaming` would fail on a host that does not know the file's media type.
  return WebAssembly.compile(await response.arrayBuffer());
}

/**
 * It rejects with the cause of a crash, or with nothing if the worker's script did not load.
 * @param {Worker} worker
 * @param {object} question
 */
function askWorker(worker, question) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const timer = setTimeout(reject, 1000 * PATIENCE_SECONDS, `no answer in ${PATIENCE_SECONDS} s`);
  worker.onmessage = ({ data }) => ("crash" in data ? reject(data.crash) : resolve(data));
  worker.onerror = (event) => reject(event.message);
  worker.postMessage({ module, question });
  return promise.finally(() => clearTimeout(timer));
}
