//! Calls, returns, cancellation and unwinding along a chain of frames.
//!
//! Each walks the chain in a loop, so its depth is bounded by the heap and not by the stack.

use std::pin::Pin;
use std::task::{Context, Poll};

use super::Coroutine;
use super::hook::{Chain, Follower, Hook, Observe, Polled};
use super::node::{Continuation, Link, State, Step};

/// How many callees may run directly on their callers' stack before the chain takes over.
const DIRECT_CALLS: u32 = 16;

impl<T, Source> Future for Coroutine<T, Source> {
    type Output = T;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        // SAFETY: this coroutine owns the chain, and after `Ready` its root holds a `T`.
        unsafe { run(self.root, context).map(|()| self.root.take_result()) }
    }
}

impl<T, Source> Drop for Coroutine<T, Source> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this coroutine owns the chain and is not used again. Between polls a root in
        // any state but these two is empty.
        unsafe {
            match self.root.header().state.get() {
                State::Unstarted | State::Started => cancel(self.root),
                _ => self.root.free(),
            }
        }
    }
}

impl<T, Source> Coroutine<T, Source> {
    /// The frames, to be read.
    pub(crate) fn chain(&self) -> Chain<'_> {
        // SAFETY: to poll or drop the coroutine takes `&mut self`, and a poll leaves no result.
        unsafe { Chain::new(self.root) }
    }
}

/// Resumes the innermost frame. Most polls end with that frame waiting again, and do no more.
///
/// # Safety
/// The caller owns the chain, which is not running. After `Ready` it takes the root's result.
#[inline]
unsafe fn run(root: Link, context: &mut Context<'_>) -> Poll<()> {
    // SAFETY: the chain is ours, so its root is live, and so is the frame that the root names.
    unsafe {
        if Hook::is_open() {
            return run_observed(root, context);
        }
        let innermost = root.header().next.get();
        match resume(root, innermost, context, DIRECT_CALLS) {
            Step::Wait(frame) if frame == innermost => Poll::Pending,
            step => follow(root, context, step, None),
        }
    }
}

/// # Safety
/// As for [`run`].
#[cold]
unsafe fn run_observed(root: Link, context: &mut Context<'_>) -> Poll<()> {
    let (waker, mut step) = (context.waker(), Poll::Pending);
    let mut resume = |follower: Option<&mut dyn Follower>| {
        // SAFETY: the chain is ours, and the frame that its root names is the one to run next.
        step = unsafe {
            follow(
                root,
                context,
                Step::Call(root.header().next.get()),
                follower,
            )
        };
    };
    // SAFETY: the chain is ours, and we touch it only in `resume`.
    Hook::polled(unsafe { Polled::new(root, waker, &mut resume) });
    step
}

/// Follows calls and returns from `step` on, until a frame has to wait or the root has returned.
///
/// # Safety
/// As for [`run`], and `step` is how the chain's last resume ended.
#[cold]
unsafe fn follow(
    root: Link,
    context: &mut Context<'_>,
    mut step: Step,
    mut follower: Option<&mut dyn Follower>,
) -> Poll<()> {
    // SAFETY: each frame is owned by its caller, and so by the root. The follower reads the chain
    // only between two resumes, and only once a frame that returned has been unlinked.
    unsafe {
        let innermost = &root.header().next;
        loop {
            match step {
                Step::Wait(frame) => {
                    innermost.set(frame);
                    if let Some(follower) = &mut follower {
                        follower.waiting(Chain::new(root));
                    }
                    return Poll::Pending;
                }
                Step::Call(callee) => innermost.set(callee),
                Step::Return => {
                    if let Some(follower) = &mut follower {
                        follower.returned();
                    }
                    if innermost.get() == root {
                        return Poll::Ready(());
                    }
                    innermost.set(innermost.get().header().next.get());
                }
            }
            follower.take_if(|follower| !follower.resuming(Chain::new(root)));
            let direct_calls = if follower.is_some() { 0 } else { DIRECT_CALLS };
            step = resume(root, innermost.get(), context, direct_calls);
        }
    }
}

/// Resumes one frame. If that panics, its callers are unwound too.
///
/// # Safety
/// The caller owns the chain of `root`, whose innermost frame is `frame`.
#[inline]
unsafe fn resume(root: Link, frame: Link, context: &mut Context<'_>, direct_calls: u32) -> Step {
    let on_panic = Unwind(root);
    // SAFETY: the frame is in a chain that we own, so it is live and nothing else runs it.
    let step = unsafe { frame.resume(context, direct_calls) };
    std::mem::forget(on_panic);
    step
}

/// Runs `callee` on behalf of the current frame, and links the two if it does not return.
///
/// # Safety
/// `callee` is the root of a chain that returns a `T`, and the running frame owns it.
#[inline]
pub(crate) unsafe fn call<T>(callee: Link, continuation: &mut Continuation<'_, '_>) -> Poll<T> {
    // SAFETY: the running frame keeps `callee` live, and the result is taken only after `Return`.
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
        continuation.suspension = Some(step);
        Poll::Pending
    }
}

/// Drops the frames of a chain that has not ended, and frees its root. It is out of line, so that
/// each call of a coroutine does not carry this code.
///
/// # Safety
/// The caller owns the chain and does not use it again.
#[inline(never)]
unsafe fn cancel(root: Link) {
    // SAFETY: the chain is ours, and stands still until its address has been read.
    let address = unsafe { Chain::new(root) }.address();
    scopeguard::defer! {
        if Hook::is_open() {
            Hook::cancelled(address);
        }
        // SAFETY: `Unwind` has emptied the root by now, even if a destructor panicked.
        unsafe { root.free() }
    }
    drop(Unwind(root));
}

/// Empties every frame of a chain when it is dropped, innermost first. Only the chain's owner makes
/// one, and no frame runs when it is dropped.
struct Unwind(Link);

impl Drop for Unwind {
    // Inlined, so that a guard which is forgotten never has to be stored.
    #[inline]
    fn drop(&mut self) {
        // SAFETY: whoever made this guard owns the chain, and its last resume has ended.
        unsafe { unwind(self.0) }
    }
}

/// # Safety
/// The caller owns the chain, which is not running.
unsafe fn unwind(root: Link) {
    // SAFETY: a frame is freed only when its caller is emptied, which comes after it is unlinked.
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
