//! Counts the blocks on the heap, so that a leak is pinned to the run that made it.
//!
//! A checker's own search for leaks would come at exit, and would also report those that rustc's
//! code has when a destructor panics.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static BLOCKS: Cell<isize> = const { Cell::new(0) };
}

/// How many more blocks this thread has allocated than freed.
pub fn blocks() -> isize {
    BLOCKS.get()
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BLOCKS.set(BLOCKS.get() + 1);
        // SAFETY: `GlobalAlloc` asks of our caller that `layout` has a size.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BLOCKS.set(BLOCKS.get() - 1);
        // SAFETY: `alloc` had the block from `System`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}
