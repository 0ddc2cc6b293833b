//! The future behind every kind of scope.

use std::mem::needs_drop;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use crate::job::{Failure, JobRef, OpenScope, Parked, Policy, Values, Wait, current};
use crate::support::{has_only_borrowed, only_borrows};

pin_project! {
    /// Polls a body with a node of its own in the job tree as the parent of all that it spawns.
    pub(super) struct Scoped<F: Future, K> {
        #[pin]
        body: Option<F>,
        output: Option<F::Output>,
        kind: K,
        name: &'static str,
        location: &'static Location<'static>,
        stopped: bool,
        node: Option<OpenScope>,
    }

    impl<F: Future, K> PinnedDrop for Scoped<F, K> {
        // The destructors of a cancelled body still see the scope's context values.
        fn drop(this: Pin<&mut Self>) {
            let mut this = this.project();
            if let Some(node) = &this.node {
                node.stop(|| current::enter(node.job(), || this.body.set(None)));
            }
        }
    }
}

/// What sets one kind of scope apart, for a body that gives a `T`.
pub(super) trait Kind<T> {
    type Output;
    const POLICY: Policy = Policy::Catch;
    /// Whether a panic of the body is a failure of the scope, or just unwinds.
    const CATCHES_BODY: bool = false;
    /// Whether its output says that all its jobs have ended, so a `timeout` may not hurry it.
    const WAITS_FOR_ALL: bool = false;

    fn values(&mut self) -> Values {
        Values::default()
    }

    /// Called at each poll, and again when the last child has ended. True if it ran the user's code.
    fn hear_failures(&mut self, _scope: &JobRef) -> bool {
        false
    }

    /// Called at each poll. True to cancel whatever is still running.
    fn must_stop(&mut self, _cx: &mut Context<'_>) -> bool {
        false
    }

    /// Called after that at each poll while the body is kept for the result of `awaited`.
    fn overrun(&mut self, _scope: &JobRef, _awaited: &JobRef, _cx: &mut Context<'_>) {}

    fn conclude(&mut self, ending: Ending<T>) -> Self::Output;
}

/// How a scope ended. There is no output if its body was stopped.
pub(super) struct Ending<T> {
    pub output: Option<T>,
    pub failures: Vec<Failure>,
}

impl<T> Ending<T> {
    pub fn rethrow(self) -> Option<T> {
        match Failure::first_of(self.failures) {
            Some(failure) => failure.rethrow(),
            None => self.output,
        }
    }
}

impl<F: Future, K> Scoped<F, K> {
    #[track_caller]
    pub fn new(name: &'static str, kind: K, body: F) -> Self {
        Self {
            body: Some(body),
            output: None,
            kind,
            name,
            location: Location::caller(),
            stopped: false,
            node: None,
        }
    }
}

impl<F: Future, K: Kind<F::Output>> Future for Scoped<F, K> {
    type Output = K::Output;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<K::Output> {
        let mut this = self.project();
        let node = &*this.node.get_or_insert_with(|| {
            assert!(this.body.is_some(), "`{}` polled after its end", this.name);
            current::count_call();
            let parent = current::job_for(this.name, this.location);
            let values = this.kind.values();
            let node = OpenScope::under(&parent, this.name, this.location, K::POLICY, &values);
            node.job().family().waits_for_all = K::WAITS_FOR_ALL;
            node
        });
        let scope = node.job();
        current::with_job(|poller| poller.take_over(scope));
        let owner = Parked::inside(cx.waker(), scope.scheduler());
        let previous = scope.family().owner.replace(owner);
        drop(previous);
        let has_failed = || K::POLICY == Policy::Catch && !scope.family().failures.is_empty();
        this.kind.hear_failures(scope);
        let must_stop = this.kind.must_stop(cx);

        // We ask before the poll, so that the poll finds each result that has come by now. A body
        // without a destructor, such as `&mut work`, loses nothing when it is dropped.
        let may_lose = must_stop && needs_drop::<F>() && this.body.is_some();
        let busy = may_lose.then(|| node.pause());
        only_borrows::<()>(std::ptr::null());

        // `scope` takes a panic of the body, or of its destructors, as one more failure.
        let guarded = |step: &mut dyn FnMut()| {
            if !K::CATCHES_BODY {
                current::enter(scope, step);
            } else if let Err(panic) =
                catch_unwind(AssertUnwindSafe(|| current::enter(scope, step)))
            {
                scope.fail(Failure::panicked(scope.identity(), panic));
            }
        };
        // A `()` would only say that the work is done, which it is not if its jobs are cut short.
        let gives_value = size_of::<F::Output>() > 0;
        if !has_failed() {
            guarded(&mut || {
                let polled = this.body.as_mut().as_pin_mut().map(|body| body.poll(cx));
                if let Some(Poll::Ready(output)) = polled {
                    *this.output = Some(output);
                    this.body.set(None);
                    // Past the limit, its jobs stay paused until they are cancelled.
                    _ = must_stop || scope.release_open_scopes();
                    scope.family().has_result = gives_value && !K::WAITS_FOR_ALL;
                }
            });
        }
        if let Some(busy) = busy
            && let Some(body) = this.body.as_ref().as_pin_ref()
            && !has_only_borrowed(&*body)
            && !has_failed()
            && let Some(awaited) = node.await_any(busy, cx.waker())
        {
            this.kind.overrun(scope, &awaited, cx);
            return current::suspend(Wait::Job);
        }
        let in_time = || this.body.is_none() && scope.close();
        if !*this.stopped && (has_failed() || must_stop && !in_time()) {
            *this.stopped = true;
            node.stop(|| guarded(&mut || this.body.set(None)));
            if has_failed() || !gives_value && scope.family().is_cut_short {
                *this.output = None;
            }
        }

        if this.body.is_some() {
            return Poll::Pending;
        }
        loop {
            let all_gone = scope.close();
            // Cancelled with the root, the children did not do their work.
            if !all_gone || scope.state.load().is_cancelled() && !*this.stopped {
                return current::suspend(Wait::Children);
            }
            // A supervisor's handler may start another job.
            if !this.kind.hear_failures(scope) {
                break;
            }
        }
        let failures = this.node.take().map_or_else(Vec::new, OpenScope::finish);
        let output = this.output.take();
        Poll::Ready(this.kind.conclude(Ending { output, failures }))
    }
}
