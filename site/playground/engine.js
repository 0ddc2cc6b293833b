// Asks the compiler, which runs in a worker, so that nothing it does can freeze or break the editor.
// site/wasm/src/answer.rs defines what comes back.

/** @import { Settings } from "./link.js" */

/** @typedef {{ from: number, to: number }} Range in UTF-16 units, as JavaScript counts */
/** @typedef {{ word: string, label: boolean, places: Range[], sentence: string }} Twin */
/** @typedef {{ message: string, place?: Range }} Problem */
/**
 * @typedef {object} Shown
 * @property {{ name: string, place: Range }[]} functions
 * @property {number} function
 * @property {string} sentence
 * @property {string} text
 * @property {string[]} passes
 * @property {number} pass
 * @property {Twin[]} twins
 */
/** @typedef {{ shown: Shown } | { problem: Problem }} Answer */

const PATIENCE_SECONDS = 10;

/** @type {WebAssembly.Module | undefined} */
let module;
/** @type {Worker | undefined} */
let worker;

/**
 * The answer for these settings. It never rejects. Ask again only once it has come.
 * @param {Settings} settings
 * @returns {Promise<Answer>}
 */
export async function ask(settings) {
  try {
    module ??= await load();
  } catch (error) {
    return { problem: { message: `The compiler could not be loaded (${error}).` } };
  }
  try {
    return await askWorker((worker ??= new Worker("worker.js")), settings);
  } catch (error) {
    // After a crash, the module's memory is not to be trusted. The next question gets a new one.
    worker?.terminate();
    worker = undefined;
    return {
      problem: { message: `The compiler gave up on this code (${error}). Your text is kept.` },
    };
  }
}

async function load() {
  const response = await fetch("transform.wasm");
  if (!response.ok) throw new Error(`status ${response.status}`);
  // `compileStreaming` would fail on a host that does not know the file's media type.
  return WebAssembly.compile(await response.arrayBuffer());
}

/**
 * @param {Worker} worker
 * @param {Settings} settings
 * @returns {Promise<Answer>}
 */
function askWorker(worker, settings) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const timer = setTimeout(reject, 1000 * PATIENCE_SECONDS, `no answer in ${PATIENCE_SECONDS} s`);
  worker.onmessage = ({ data }) => ("crash" in data ? reject(data.crash) : resolve(data));
  worker.onerror = (event) => reject(event.message ?? "its worker did not start");
  worker.postMessage({ module, settings });
  return promise.finally(() => clearTimeout(timer));
}
