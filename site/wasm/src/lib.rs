//! The playground's compiler: a question comes in as JSON, and one of the command's views goes out.
//!
//! A WebAssembly function takes and gives only numbers. So `site/playground/worker.js` writes its
//! question into a buffer in this module's memory, and reads the answer from there.

mod answer;
mod reading;
mod twins;

use std::cell::RefCell;

pub use answer::answer;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for a question of `length` bytes.
#[unsafe(no_mangle)]
pub extern "C" fn resize_buffer(length: usize) {
    BUFFER.set(vec![0; length]);
}

/// Where the buffer is, until it next changes.
#[unsafe(no_mangle)]
pub extern "C" fn buffer_start() -> *mut u8 {
    BUFFER.with_borrow_mut(Vec::as_mut_ptr)
}

/// How many bytes it holds.
#[unsafe(no_mangle)]
pub extern "C" fn buffer_length() -> usize {
    BUFFER.with_borrow(Vec::len)
}

/// Replaces the question in the buffer with its answer.
#[unsafe(no_mangle)]
pub extern "C" fn answer_buffer() {
    let question = BUFFER.take();
    BUFFER.set(answer(&String::from_utf8_lossy(&question)).into_bytes());
    // proc-macro2 would keep every text that it has parsed, which is one for each key press.
    proc_macro2::extra::invalidate_current_thread_spans();
}
