//! The one hook through which a chain of frames is observed, and the safe view that it gives.
//!
//! Frames do not know who observes them. The top of the crate implements [`Observe`] for [`Hook`].

use std::marker::PhantomData;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::node::{Link, State};
use super::table::Table;
use super::value::Values;
use super::view::FrameView;

/// Calls its [`Observe`] methods while anybody has it open. Otherwise a poll pays one load for it.
pub(crate) struct Hook;

/// It starts open, so that an observer can find out at the first poll whether it is wanted.
static OPENED: AtomicUsize = AtomicUsize::new(1);

impl Hook {
    #[inline]
    pub fn is_open() -> bool {
        OPENED.load(Relaxed) != 0
    }

    pub fn open() {
        OPENED.fetch_add(1, Relaxed);
    }

    pub fn close() {
        OPENED.fetch_sub(1, Relaxed);
    }
}

pub(crate) trait Observe {
    /// A coroutine is polled, and none of its frames has resumed yet.
    fn polled(chain: Chain<'_>) -> Interest;
    /// The chain with this [address](Chain::address) was dropped before its end.
    fn cancelled(address: usize);
}

/// What becomes of a poll that is observed.
pub(crate) enum Interest {
    /// It runs as usual.
    None,
    /// It is pending, and runs nothing.
    Hold,
    /// It makes no direct calls, so the follower sees every call and every return.
    Follow(Box<dyn Follower>),
}

/// Sees one poll, at the moments when no frame runs. It is dropped when the poll ends or unwinds.
pub(crate) trait Follower {
    /// The innermost frame runs next. False to see no more of this poll.
    fn resuming(&mut self, chain: Chain<'_>) -> bool;
    /// The innermost frame has returned.
    fn returned(&mut self);
    /// The innermost frame has to wait, which ends the poll.
    fn waiting(&mut self, chain: Chain<'_>);
}

/// A chain that stands still, and so can be read.
#[derive(Clone, Copy)]
pub(crate) struct Chain<'still>(Frame<'still>);

/// A frame of a [`Chain`] that holds its variables.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'still>(Link, PhantomData<&'still ()>);

impl<'still> Chain<'still> {
    /// # Safety
    /// For `'still`, no frame under `root` runs or is freed, and none holds a result.
    pub(super) unsafe fn new(root: Link) -> Self {
        Self(Frame(root, PhantomData))
    }

    /// That of its root, which tells it from every other chain that exists.
    pub fn address(self) -> usize {
        self.0.address()
    }

    /// The outermost frame, unless the chain has ended.
    pub fn root(self) -> Option<Frame<'still>> {
        // SAFETY: the root is not freed while the chain stands still.
        let state = unsafe { self.0.0.header() }.state.get();
        matches!(state, State::Unstarted | State::Started).then_some(self.0)
    }

    /// The frames, innermost first. There are none once the chain has ended.
    pub fn frames(self) -> impl Iterator<Item = Frame<'still>> {
        let caller = move |frame: &Frame<'still>| (frame.0 != self.0.0).then(|| frame.next());
        std::iter::successors(self.root().map(Frame::next), caller)
    }

    /// Describes each frame, outermost first.
    pub fn view(self, values: Values) -> Vec<FrameView> {
        let mut frames = Vec::from_iter(self.frames().map(|frame| frame.view(values)));
        frames.reverse();
        frames
    }
}

impl Frame<'_> {
    /// Tells it from every other frame that exists.
    pub fn address(self) -> usize {
        // SAFETY: the frame is not freed while its chain stands still.
        std::ptr::from_ref(unsafe { self.0.header() }).addr()
    }

    /// How many bytes it takes on the heap.
    fn size(self) -> usize {
        // SAFETY: the frame is not freed while its chain stands still.
        unsafe { self.0.size() }
    }

    pub fn view(self, values: Values) -> FrameView {
        let mut table = Table::for_viewing(self.size(), values);
        self.describe(&mut table);
        table.into_view()
    }

    pub fn describe(self, table: &mut Table) {
        // SAFETY: each frame of a chain that has not ended holds its variables, and none runs.
        unsafe { self.0.describe(table) }
    }

    /// From the root, the innermost frame. From any other, its caller.
    fn next(self) -> Self {
        // SAFETY: the frame is not freed while its chain stands still.
        Self(unsafe { self.0.header() }.next.get(), PhantomData)
    }
}
