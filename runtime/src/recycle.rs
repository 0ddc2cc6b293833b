//! Each thread keeps some freed frames and jobs, so that most calls do not reach the allocator.
//!
//! The memory is the global allocator's, so a frame may be freed on any thread. Set
//! `UNAWAIT_RECYCLE=0` to free every frame at once, so that a memory checker sees each.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::LazyLock;

/// The alignment of what is kept, and so the step from one size to the next.
const STEP: usize = 8;
/// Frames of `STEP * CLASSES` bytes or more are not kept.
const CLASSES: usize = 64;
/// How many bytes a thread keeps, of all sizes together.
const BUDGET: usize = 256 * 1024;

static ENABLED: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("UNAWAIT_RECYCLE").is_none_or(|value| value != "0"));

thread_local! {
    // It has no destructor, so that using it needs no check. `OWNER` empties it.
    static CACHE: Cache = const {
        Cache { lists: [const { Cell::new(None) }; CLASSES], room: Cell::new(0) }
    };
    static OWNER: Owner = Owner::new();
}

struct Cache {
    /// For each size, the block that was freed last. Each holds the pointer to the one before.
    lists: [Cell<Option<NonNull<u8>>>; CLASSES],
    /// What is left of the budget. Zero while the thread has no [`Owner`].
    room: Cell<usize>,
}

/// Memory for something with a header, so that its size is not zero.
#[inline]
pub(crate) fn allocate(layout: Layout) -> NonNull<u8> {
    let recycled = class(layout).and_then(|class| with_cache(|cache| cache.pop(class)));
    recycled.unwrap_or_else(|| acquire(layout))
}

/// # Safety
/// `memory` came from [`allocate`] with this layout, and is not used again.
#[inline]
pub(crate) unsafe fn free(memory: NonNull<u8>, layout: Layout) {
    // SAFETY: the block is unused and has this layout, which is also the layout of its class.
    unsafe {
        let keep = |class| with_cache(|cache| cache.push(class, memory));
        if !class(layout).is_some_and(keep) {
            release(memory, layout);
        }
    }
}

/// Gives what this thread keeps back to the allocator.
pub(crate) fn flush() {
    with_cache(Cache::empty);
}

#[inline(never)]
fn acquire(layout: Layout) -> NonNull<u8> {
    assert!(layout.size() > 0);
    // SAFETY: the size is not zero.
    let memory = NonNull::new(unsafe { alloc::alloc(layout) });
    memory.unwrap_or_else(|| alloc::handle_alloc_error(layout))
}

/// # Safety
/// As for [`free`].
#[inline(never)]
unsafe fn release(memory: NonNull<u8>, layout: Layout) {
    // The first time on each thread, this makes room for the frames that follow.
    let _ = OWNER.try_with(|_| {});
    with_cache(|cache| {
        // Sizes that are no longer used must not hold the whole budget for ever.
        if *ENABLED && class(layout).is_some_and(|class| cache.lists[class].get().is_none()) {
            cache.empty();
        }
    });
    // SAFETY: `acquire` got the block from the global allocator with this layout.
    unsafe { alloc::dealloc(memory.as_ptr(), layout) }
}

/// `LocalKey::with` is often left as a call, which would double the cost of a recycled frame.
/// On a platform where the cache can be gone before its thread, it counts as empty and closed.
#[inline]
fn with_cache<R: Default>(look: impl FnOnce(&Cache) -> R) -> R {
    CACHE.try_with(look).unwrap_or_default()
}

/// The list for this layout. All layouts of one class are equal.
#[inline]
fn class(layout: Layout) -> Option<usize> {
    let class = layout.size() / STEP;
    (layout.align() == STEP && class < CLASSES).then_some(class)
}

impl Cache {
    #[inline]
    fn pop(&self, class: usize) -> Option<NonNull<u8>> {
        let memory = self.lists[class].get()?;
        // SAFETY: `push` wrote the next pointer there.
        self.lists[class].set(unsafe { memory.cast().read() });
        self.room.set(self.room.get() + class * STEP);
        Some(memory)
    }

    /// Keeps a block, unless the budget is used up.
    ///
    /// # Safety
    /// The block is unused, and was allocated with the layout of `class`.
    #[inline]
    unsafe fn push(&self, class: usize, memory: NonNull<u8>) -> bool {
        let Some(room) = self.room.get().checked_sub(class * STEP) else {
            return false;
        };
        self.room.set(room);
        // SAFETY: the memory is ours, and large and aligned enough for a pointer.
        unsafe { memory.cast().write(self.lists[class].replace(Some(memory))) };
        true
    }

    #[cold]
    fn empty(&self) {
        for class in (0..CLASSES).filter(|&class| self.lists[class].get().is_some()) {
            let layout = Layout::from_size_align(class * STEP, STEP);
            let layout = layout.expect("each class has a valid layout");
            while let Some(memory) = self.pop(class) {
                // SAFETY: everything in this list was allocated with that layout.
                unsafe { alloc::dealloc(memory.as_ptr(), layout) }
            }
        }
    }
}

/// Opens a thread's cache, and frees what it holds when the thread ends.
struct Owner;

impl Owner {
    fn new() -> Owner {
        if *ENABLED {
            with_cache(|cache| cache.room.set(BUDGET));
        }
        Owner
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        with_cache(|cache| {
            cache.empty();
            cache.room.set(0);
        });
    }
}
