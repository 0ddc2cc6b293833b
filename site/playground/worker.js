// Hands the page's questions to the WebAssembly module, and passes its answers back.

import { answer } from "./module.js";

/** @type {WebAssembly.Instance | undefined} */
let running;

self.onmessage = async ({ data: { module, question } }) => {
  try {
    running ??= await WebAssembly.instantiate(/** @type {WebAssembly.Module} */ (module));
    self.postMessage(answer(running, question));
  } catch (error) {
    self.postMessage({ crash: String(error) });
  }
};
