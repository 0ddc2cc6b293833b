//! The future behind every kind of scope.

use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use crate::job::{Failure, JobRef, OpenScope, Parked, Policy, Values, Wait, current};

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

    fn values(&mut self) -> Values {
        Values::default()
    }

    /// Called at each poll, and once more when the last child has ended.
    fn hear_failures(&mut self, _scope: &JobRef) {}

    /// Called at each poll. True to cancel whatever is still running.
    fn must_stop(&mut self, _cx: &mut Context<'_>) -> bool {
        false
    }

    fn conclude(&mut self, ending: Ending<T>) -> Self::Output;
}

/// How a scope ended. There is no output if it was stopped.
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
            OpenScope::under(&parent, this.name, this.location, K::POLICY, &values)
        });
        let scope = node.job();
        let owner = Parked::inside(cx.waker(), scope.scheduler());
        let mut family = scope.family();
        let (previous, is_cut_off) = (family.owner.replace(owner), family.is_cut_off);
        drop(family);
        drop(previous);
        let has_failed = || K::POLICY == Policy::Catch && !scope.family().failures.is_empty();
        this.kind.hear_failures(scope);
        assert!(
            !is_cut_off || !scope.state.load().is_cancelled() || *this.stopped || has_failed(),
            "the `{}` at {} cannot go on: it began inside a scope that has failed since, which \
             cancelled its jobs",
            this.name,
            this.location,
        );
        let must_stop = this.kind.must_stop(cx);

        // `scope` takes a panic of the body, or of its destructors, as one more failure.
        let guarded = |step: &mut dyn FnMut()| {
            if !K::CATCHES_BODY {
                current::enter(scope, step);
            } else if let Err(panic) =
                catch_unwind(AssertUnwindSafe(|| current::enter(scope, step)))
            {
                scope.fail(Failure::panicked(scope, panic));
            }
        };
        if !has_failed() {
            guarded(&mut || {
                let polled = this.body.as_mut().as_pin_mut().map(|body| body.poll(cx));
                if let Some(Poll::Ready(output)) = polled {
                    *this.output = Some(output);
                    this.body.set(None);
                    node.release_open_scopes();
                }
            });
        }
        let in_time = || this.body.is_none() && scope.close();
        if !*this.stopped && (has_failed() || must_stop && !in_time()) {
            *this.stopped = true;
            node.stop(|| guarded(&mut || this.body.set(None)));
            *this.output = None;
        }

        if this.body.is_some() {
            return Poll::Pending;
        }
        let all_gone = scope.close();
        // Cancelled from above, the children did not do their work, and the caller is about to go too.
        if !all_gone || scope.state.load().is_cancelled() && !*this.stopped {
            return current::suspend(Wait::Children);
        }
        this.kind.hear_failures(scope);
        let failures = this.node.take().map_or_else(Vec::new, OpenScope::finish);
        let output = this.output.take();
        Poll::Ready(this.kind.conclude(Ending { output, failures }))
    }
}
