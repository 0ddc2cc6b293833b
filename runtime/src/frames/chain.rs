//! Calls, returns, cancellation and unwinding along a chain of frames.
//!
//! Each walks the chain in a loop, so its depth is bounded by the heap and not by the stack.

use std::pin::Pin;
use std::task::{Context, Poll};

use super::Coroutine;
use super::node::{Link, State};

/// How many callees may run directly on their callers' stack before the chain takes over.
const DIRECT_CALLS: u32 = 16;

/// What a frame is resumed with: whom to wake, and where the chain goes on.
pub struct Continuation<'poll, 'waker> {
    pub(crate) context: &'poll mut Context<'waker>,
    /// The frame that is running.
    frame: Link,
    /// What it means if that frame suspends now.
    pub(super) suspension: Step,
    direct_calls_left: u32,
}

/// How a resume ended.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// This frame, the resumed one or a callee of it, waits to be woken.
    Wait(Link),
    /// The suspension was only a call: this frame can run at once.
    Call(Link),
    /// The resumed frame holds its result.
    Return,
}

impl<'poll, 'waker> Continuation<'poll, 'waker> {
    #[inline]
    pub(super) fn new(frame: Link, context: &'poll mut Context<'waker>, calls: u32) -> Self {
        Continuation {
            context,
            frame,
            suspension: Step::Wait(frame),
            direct_calls_left: calls,
        }
    }
}

impl<T, Source> Future for Coroutine<T, Source> {
    type Output = T;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        // SAFETY: this coroutine owns the chain, whose root returns a `T`.
        unsafe { crate::inspect::poll(self.root, context).map(|()| self.root.take_result()) }
    }
}

impl<T, Source> Drop for Coroutine<T, Source> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this coroutine owns the chain, and is not used again.
        unsafe { destroy(self.root) }
    }
}

/// Resumes the innermost frame, and follows calls and returns until one has to wait.
///
/// # Safety
/// The caller owns the chain. After `Ready` it takes the root's result.
#[inline]
pub(crate) unsafe fn run(root: Link, context: &mut Context<'_>) -> Poll<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match resume_innermost(root, context) {
            Step::Wait(frame) => wait(root, frame),
            step => follow(root, context, step),
        }
    }
}

/// The rest of [`run`]. Most resumes end in the frame where they began, and never come here.
#[cold]
unsafe fn follow(root: Link, context: &mut Context<'_>, mut step: Step) -> Poll<()> {
    // SAFETY: every frame of the chain is owned by its caller, and so by the root.
    unsafe {
        let innermost = &root.header().next;
        loop {
            match step {
                Step::Wait(frame) => return wait(root, frame),
                Step::Call(callee) => innermost.set(callee),
                Step::Return if innermost.get() == root => return Poll::Ready(()),
                Step::Return => innermost.set(innermost.get().header().next.get()),
            }
            step = resume_innermost(root, context);
        }
    }
}

#[inline]
unsafe fn resume_innermost(root: Link, context: &mut Context<'_>) -> Step {
    let on_panic = Unwind(root);
    // SAFETY: the root is live, and so is every frame that it owns.
    let step = unsafe { root.header().next.get().resume(context, DIRECT_CALLS) };
    std::mem::forget(on_panic);
    step
}

#[inline]
unsafe fn wait(root: Link, innermost: Link) -> Poll<()> {
    // SAFETY: the root is live.
    unsafe { root.header() }.next.set(innermost);
    Poll::Pending
}

/// Runs `callee` on behalf of the current frame, and links the two if it does not return.
#[inline]
pub(crate) unsafe fn call<T>(callee: Link, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
    // SAFETY: the current frame owns `callee`, which returns a `T`.
    unsafe {
        let header = callee.header();
        let innermost = header.next.get();
        let step = match (header.state.get(), continuation.direct_calls_left) {
            (State::Unstarted, left @ 1..) => callee.resume(continuation.context, left - 1),
            (State::Returned, _) => Step::Return,
            _ => Step::Call(innermost),
        };
        if let Step::Return = step {
            return Poll::Ready(callee.take_result());
        }
        header.next.set(continuation.frame);
        continuation.suspension = step;
        Poll::Pending
    }
}

/// Cancels the chain if it has not ended, and frees its root.
///
/// # Safety
/// The caller owns the chain and does not use it again.
#[inline]
pub(crate) unsafe fn destroy(root: Link) {
    // SAFETY: the root is live, and is empty in any other state.
    unsafe {
        match root.header().state.get() {
            State::Unstarted | State::Started => cancel(root),
            _ => root.free(),
        }
    }
}

/// Out of line, so that each call of a coroutine does not carry this code.
#[inline(never)]
unsafe fn cancel(root: Link) {
    struct Free(Link);
    impl Drop for Free {
        fn drop(&mut self) {
            // SAFETY: the root is empty by now, even if a destructor panicked.
            unsafe { self.0.free() }
        }
    }
    let _free = Free(root);
    let _event = crate::trace::dropping(root);
    drop(Unwind(root));
}

/// Empties every frame of a chain when it is dropped, innermost first.
pub(crate) struct Unwind(pub Link);

impl Drop for Unwind {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it is made only by the owner of the chain.
        unsafe { unwind(self.0) }
    }
}

unsafe fn unwind(root: Link) {
    // SAFETY: a frame is freed only when its caller is emptied, which comes after it.
    unsafe {
        let innermost = &root.header().next;
        while innermost.get() != root {
            let frame = innermost.get();
            innermost.set(frame.header().next.get());
            let if_a_destructor_panics = Unwind(root);
            frame.abandon();
            std::mem::forget(if_a_destructor_panics);
        }
        root.abandon();
    }
}

/// The frames of a chain that has not ended, innermost first.
///
/// # Safety
/// The chain is not running, and outlives the iterator.
pub(crate) unsafe fn frames(root: Link) -> impl Iterator<Item = Link> {
    // SAFETY: the caller's promise.
    let header = |frame: Link| unsafe { frame.header() };
    let running = matches!(header(root).state.get(), State::Unstarted | State::Started);
    let innermost = running.then(|| header(root).next.get());
    std::iter::successors(innermost, move |&frame| {
        (frame != root).then(|| header(frame).next.get())
    })
}
