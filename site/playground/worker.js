// Passes a question to the WebAssembly module as JSON, and passes its answer back.

/**
 * What site/wasm/src/lib.rs exports.
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => void} resize_buffer
 * @property {() => number} buffer_start
 * @property {() => number} buffer_length
 * @property {() => void} answer_buffer
 */

/** @type {Exports | undefined} */
let running;

self.onmessage = async ({ data: { module, settings } }) => {
  try {
    const compiled = /** @type {WebAssembly.Module} */ (module);
    running ??= /** @type {Exports} */ ((await WebAssembly.instantiate(compiled)).exports);
    self.postMessage(answer(running, settings));
  } catch (error) {
    self.postMessage({ crash: String(error) });
  }
};

/**
 * @param {Exports} wasm
 * @param {import("./link.js").Settings} settings
 */
function answer(wasm, settings) {
  // The memory moves when it grows, so it is looked up each time.
  const buffer = () =>
    new Uint8Array(wasm.memory.buffer, wasm.buffer_start(), wasm.buffer_length());
  const code = settings.code.toWellFormed();
  const json = JSON.stringify({ ...settings, code, edition: Number(settings.edition) });
  const question = new TextEncoder().encode(json);
  wasm.resize_buffer(question.length);
  buffer().set(question);
  wasm.answer_buffer();
  return JSON.parse(new TextDecoder().decode(buffer()));
}
