//! Scopes: stretches of a coroutine that end only when every job started in them has.

mod scoped;

use std::error::Error;
use std::fmt;
use std::pin::Pin;
use std::task::Context;
use std::time::Duration;

use scoped::{Ending, Kind, Scoped};

use crate::job::{Failure, JobRef, Policy, Values, current};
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
/// job is also awaited, and a job that it starts is supervised too. A panic in the body or in `on_failure` is the caller's own, and the failures
/// that were still to be handled go up with it.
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
/// A value that the body has returned is given, even if jobs had to be cancelled. Only a `()`, or
/// another value of no size, is then [`TimedOut`]. If the body is a [`with_context`](crate::with_context),
/// the same holds for what its future has returned by the time that it has been cancelled.
///
/// A child's failure goes on to the caller, as if the caller had panicked. A future that the body
/// only borrows, as in `timeout(limit, &mut work)`, keeps its own scopes and can be awaited again.
#[track_caller]
pub fn timeout<F: Future>(
    limit: Duration,
    body: F,
) -> impl Future<Output = Result<F::Output, TimedOut>> {
    Scoped::new(
        "timeout",
        Limited {
            limit,
            timer: delay(limit),
            moments: None,
        },
        body,
    )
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
    Scoped::new("with_value", Transparent(Values::of(value)), body)
}

/// A scope whose body only starts one job, and gives that job's output.
#[track_caller]
pub(crate) fn relay<F: Future>(name: &'static str, body: F) -> impl Future<Output = F::Output> {
    Scoped::new(name, Relay, body)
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

    fn conclude(&mut self, ending: Ending<T>) -> Self::Output {
        Failure::first_of(ending.failures).map_or_else(|| Ok(ending.output.expect(ENDED)), Err)
    }
}

struct Supervising<H>(H);

impl<T, H: FnMut(Failure)> Kind<T> for Supervising<H> {
    type Output = T;
    const POLICY: Policy = Policy::Supervise;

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
    /// Once the limit has run out, how many moments it has waited since.
    moments: Option<u8>,
}

const MOMENT: Duration = Duration::from_millis(1);
/// It cannot wait for as long as a step takes: the step may wait for a destructor in the body.
const MOST_MOMENTS: u8 = 100;

impl<T> Kind<T> for Limited {
    type Output = Result<T, TimedOut>;

    fn must_stop(&mut self, cx: &mut Context<'_>) -> bool {
        if self.moments.is_none() && Pin::new(&mut self.timer).poll(cx).is_ready() {
            self.moments = Some(0);
        }
        self.moments.is_some()
    }

    fn has_patience(&mut self, cx: &mut Context<'_>) -> bool {
        let moments = self.moments.get_or_insert(0);
        while Pin::new(&mut self.timer).poll(cx).is_ready() {
            if *moments == MOST_MOMENTS {
                return false;
            }
            (*moments, self.timer) = (*moments + 1, delay(MOMENT));
        }
        true
    }

    fn conclude(&mut self, ending: Ending<T>) -> Self::Output {
        self.timer = delay(Duration::ZERO);
        ending.rethrow().ok_or(TimedOut(self.limit))
    }
}

struct Relay;

impl<T> Kind<T> for Relay {
    type Output = T;
    const IS_RELAY: bool = true;

    fn conclude(&mut self, ending: Ending<T>) -> T {
        ending.rethrow().expect(ENDED)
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
