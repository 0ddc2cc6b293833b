// Passes a question to the WebAssembly module as JSON, and reads its answer.

/**
 * What site/wasm/src/lib.rs exports.
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => void} resize_buffer
 * @property {() => number} buffer_start
 * @property {() => number} buffer_length
 * @property {() => void} answer_buffer
 */

/**
 * @param {WebAssembly.Instance} instance
 * @param {object} question
 */
export function answer(instance, question) {
  const wasm = /** @type {Exports} */ (instance.exports);
  // The memory moves when it grows, so it is looked up each time.
  const buffer = () =>
    new Uint8Array(wasm.memory.buffer, wasm.buffer_start(), wasm.buffer_length());
  const bytes = new TextEncoder().encode(JSON.stringify(question));
  wasm.resize_buffer(bytes.length);
  buffer().set(bytes);
  wasm.answer_buffer();
  return JSON.parse(new TextDecoder().decode(buffer()));
}
