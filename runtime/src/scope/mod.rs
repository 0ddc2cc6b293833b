//! Scopes: stretches of a coroutine that end only when every job started in them has.

mod scoped;

use std::error::Error;
use std::fmt;
use std::io::Write;
use std::pin::Pin;
use std::task::Context;
use std::time::Duration;

use scoped::{Ending, Kind, Scoped};

use crate::job::{Failure, JobRef, Policy, Values, current};
use crate::support::SUSPICIOUS;
use crate::time::{Delay, delay};

/// Runs `body`, then waits for every job spawned in it.
///
/// The first failure, in the body or in a child, cancels all the others and is returned once they
/// are gone. The body runs in the caller's job, so it may borrow the caller's variables.
///
/// ```
/// use std::time::Duration;
/// use unawait::{delay, scope, simulate, spawn, try_spawn};
///
/// let result = simulate(scope(async {
///     spawn(delay(Duration::from_secs(3600)));
///     try_spawn(async { "twelve".parse::<u32>() });
/// }));
/// assert_eq!(result.unwrap_err().message(), "invalid digit found in string");
/// ```
#[track_caller]
pub fn scope<F: Future>(body: F) -> impl Future<Output = Result<F::Output, Failure>> {
    Scoped::new("scope", Catching, body)
}

/// A [`scope`] whose children fail alone. Each failure goes to `on_failure`, whether or not the
/// job is also awaited, and a job that it starts is supervised too. A panic in the body or in
/// `on_failure` is the caller's own, and the failures that were still to be handled go up with it.
///
/// ```
/// use unawait::{block_on, spawn, supervisor, try_spawn};
///
/// let mut failures = Vec::new();
/// let body = async {
///     try_spawn(async { Err::<(), _>("no luck") });
///     spawn(async { 7 }).await.unwrap()
/// };
/// assert_eq!(block_on(supervisor(body, |failure| failures.push(failure))), 7);
/// assert_eq!(failures[0].message(), "no luck");
/// ```
#[track_caller]
pub fn supervisor<F: Future>(
    body: F,
    on_failure: impl FnMut(Failure),
) -> impl Future<Output = F::Output> {
    Scoped::new("supervisor", Supervising(on_failure), body)
}

/// Runs `body` and waits for the jobs spawned in it, but cancels them all after `limit`.
///
/// If the body awaits a job of its own that is in a step, as in a [`with_context`](crate::with_context),
/// it waits for that step, and gives the body what it returns. So the step must not wait for a destructor
/// in the body. If it does, make `work = Box::pin(scope(body))`, await `timeout(limit, &mut work)`, which
/// waits for no step, and drop `work`.
///
/// A value that has been returned is given even if jobs have to be cancelled. Only a `()`, or another
/// value of no size, is then [`TimedOut`].
///
/// A child's failure goes on to the caller, as if the caller had panicked. A future that the body
/// only borrows, as in `timeout(limit, &mut work)`, keeps its own scopes and can be awaited again.
#[track_caller]
pub fn timeout<F: Future>(
    limit: Duration,
    body: F,
) -> impl Future<Output = Result<F::Output, TimedOut>> {
    let kind = Limited {
        limit,
        timer: delay(limit),
        warning: Some(delay(SUSPICIOUS)),
    };
    Scoped::new("timeout", kind, body)
}

/// Runs `body`, and waits for the jobs spawned in it, with `value` as the context value of its
/// type. See [`current_value`](crate::current_value).
///
/// A child's failure goes on to the caller, as if the caller had panicked.
#[track_caller]
pub fn with_value<V, F>(value: V, body: F) -> impl Future<Output = F::Output>
where
    V: Send + Sync + 'static,
    F: Future,
{
    transparent("with_value", Values::of(value), body)
}

/// A scope that gives its body's output, and hands a failure to its caller.
#[track_caller]
pub(crate) fn transparent<F: Future>(
    name: &'static str,
    values: Values,
    body: F,
) -> impl Future<Output = F::Output> {
    Scoped::new(name, Transparent(values), body)
}

/// The error of a [`timeout`] that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimedOut(Duration);

impl fmt::Display for TimedOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "timed out after {:?}", self.0)
    }
}

impl Error for TimedOut {}

struct Catching;

impl<T> Kind<T> for Catching {
    type Output = Result<T, Failure>;
    const CATCHES_BODY: bool = true;
    const WAITS_FOR_ALL: bool = true;

    fn conclude(&mut self, ending: Ending<T>) -> Self::Output {
        Failure::first_of(ending.failures).map_or_else(|| Ok(ending.output.expect(ENDED)), Err)
    }
}

struct Supervising<H>(H);

impl<T, H: FnMut(Failure)> Kind<T> for Supervising<H> {
    type Output = T;
    const POLICY: Policy = Policy::Supervise;
    const WAITS_FOR_ALL: bool = true;

    fn hear_failures(&mut self, scope: &JobRef) -> bool {
        let failures = std::mem::take(&mut scope.family().failures);
        let any = !failures.is_empty();
        // If the handler panics, the rest go back, and up from there when the scope is dropped.
        let mut waiting = scopeguard::guard(failures.into_iter(), |rest| {
            scope.family().failures.splice(..0, rest);
        });
        current::enter(scope, || waiting.by_ref().for_each(&mut self.0));
        any
    }

    fn conclude(&mut self, ending: Ending<T>) -> T {
        ending.output.expect(ENDED)
    }
}

struct Limited {
    limit: Duration,
    timer: Delay,
    /// It starts once the limit has run out, if there is a step to wait for.
    warning: Option<Delay>,
}

impl<T> Kind<T> for Limited {
    type Output = Result<T, TimedOut>;

    fn must_stop(&mut self, cx: &mut Context<'_>) -> bool {
        Pin::new(&mut self.timer).poll(cx).is_ready()
    }

    /// Nothing tells a slow step from `while !stop.load(Relaxed) { … }`, where a destructor in the body
    /// sets `stop`. To give up would lose the first one's value, so this only tells the user.
    fn overrun(&mut self, scope: &JobRef, awaited: &JobRef, cx: &mut Context<'_>) {
        let is_due = |warning: &mut Delay| Pin::new(warning).poll(cx).is_ready();
        // A simulation needs no warning: it ends such a loop as an endless run.
        if !scope.scheduler().main.is_simulated() && self.warning.take_if(is_due).is_some() {
            let (timeout, job) = (scope.identity(), awaited.identity());
            _ = writeln!(
                std::io::stderr(),
                "unawait: {timeout} ran out {SUSPICIOUS:?} ago, and still waits for the result of \
                 {job}. If that waits for something in the body to be dropped, write \
                 `work = Box::pin(scope(body))`, await `timeout(limit, &mut work)` and drop `work`"
            );
        }
    }

    fn conclude(&mut self, ending: Ending<T>) -> Self::Output {
        (self.timer, self.warning) = (delay(Duration::ZERO), None);
        ending.rethrow().ok_or(TimedOut(self.limit))
    }
}

struct Transparent(Values);

impl<T> Kind<T> for Transparent {
    type Output = T;

    fn values(&mut self) -> Values {
        std::mem::take(&mut self.0)
    }

    fn conclude(&mut self, ending: Ending<T>) -> T {
        ending.rethrow().expect(ENDED)
    }
}

const ENDED: &str = "a scope that nothing stopped has its body's output";
