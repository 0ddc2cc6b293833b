//! The one hook through which a chain of frames is observed, and the safe view that it gives.
//!
//! Frames do not know who observes them. The top of the crate implements [`Observe`] for [`Hook`].

use std::cell::Cell;
use std::marker::PhantomData;
use std::task::Waker;

use super::node::{Link, State};
use super::table::{Reading, Table};
use super::value::Values;
use super::view::FrameView;

/// Calls its [`Observe`] methods on a thread that has it open. On any other, a poll pays one load.
pub(crate) struct Hook;

thread_local! {
    /// Two for each [`Hook::open`], and one until [`Hook::close_by_default`].
    static OPENED: Cell<u32> = const { Cell::new(1) };
}

impl Hook {
    #[inline]
    pub fn is_open() -> bool {
        // `LocalKey::get` is sometimes left as a call.
        OPENED.try_with(Cell::get).is_ok_and(|opened| opened != 0)
    }

    #[inline]
    pub fn open() {
        OPENED.replace(OPENED.get() + 2);
    }

    #[inline]
    pub fn close() {
        OPENED.replace(OPENED.get() - 2);
    }

    /// It starts open, so that an observer can find out at a thread's first poll that it is not wanted.
    pub fn close_by_default() {
        OPENED.set(OPENED.get() & !1);
    }
}

pub(crate) trait Observe {
    /// A coroutine is polled. It is pending, and runs nothing, unless this [resumes](Polled::resume) it.
    fn polled(poll: Polled<'_>);
    /// The chain with this [address](Chain::address) was dropped before its end.
    fn cancelled(address: usize);
    /// The numbers of the runtime and of the job whose turn this thread is in.
    fn running_job() -> Option<(u64, u64)>;
}

/// A poll in which no frame has resumed yet.
pub(crate) struct Polled<'poll> {
    chain: Chain<'poll>,
    waker: &'poll Waker,
    resume: &'poll mut Resume<'poll>,
}

type Resume<'poll> = dyn FnMut(Option<&mut dyn Follower>) + 'poll;

impl<'poll> Polled<'poll> {
    /// # Safety
    /// For `'poll`, only `resume` runs or frees the frames under `root`.
    pub(super) unsafe fn new(
        root: Link,
        waker: &'poll Waker,
        resume: &'poll mut Resume<'poll>,
    ) -> Self {
        // SAFETY: the methods below lend the chain out before `resume` and after it, never across it.
        let chain = unsafe { Chain::new(root) };
        Self {
            chain,
            waker,
            resume,
        }
    }

    pub fn chain(&self) -> Chain<'_> {
        self.chain
    }

    pub fn waker(&self) -> &Waker {
        self.waker
    }

    /// Runs the chain until it has to wait or has returned, and gives what is left of it.
    pub fn resume(self, follower: Option<&mut dyn Follower>) -> Chain<'poll> {
        (self.resume)(follower);
        self.chain
    }
}

/// Sees each call and each return of one poll, at the moments when no frame runs.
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
    /// For `'still`, no frame under `root` runs or is freed, and none but the root holds a result.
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

    /// Describes the frames, outermost first.
    pub fn view(self, values: Values) -> Vec<FrameView> {
        outermost_first(self.frames().map(|it| it.view(values)).collect(), false)
    }
}

/// Turns the views of a chain round. If it `is_cut`, the outermost of them has more callers.
pub(super) fn outermost_first(mut views: Vec<FrameView>, is_cut: bool) -> Vec<FrameView> {
    views.reverse();
    for (depth, view) in views.iter_mut().enumerate() {
        (view.depth, view.follows_gap) = (depth, is_cut && depth == 0);
    }
    views
}

impl Frame<'_> {
    /// Tells it from every other frame that exists.
    pub fn address(self) -> usize {
        self.0.pointer().addr()
    }

    pub fn view(self, values: Values) -> FrameView {
        let (table, mut reading) = (self.table(), Reading::default());
        // SAFETY: the table is this frame's own.
        unsafe { self.read(&table, values, &mut reading) };
        table.view(&mut reading.found.iter(), &reading.copies)
    }

    /// Its function and its label, as numbers.
    pub(super) fn place(self) -> (usize, u32) {
        // SAFETY: the frame is not freed while its chain stands still.
        unsafe { self.0.place() }
    }

    pub(super) fn table(self) -> Table {
        // SAFETY: the frame is not freed while its chain stands still.
        let mut table = Table::new(self.address(), unsafe { self.0.size() });
        self.describe(&mut table);
        table
    }

    /// # Safety
    /// `table` is that of a frame with the same [`place`](Self::place).
    pub(super) unsafe fn read(self, table: &Table, values: Values, reading: &mut Reading) {
        // SAFETY: the frame holds its variables, and does not run.
        unsafe { table.read(self.0.pointer(), values, reading) }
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
