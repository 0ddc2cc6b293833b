//! What this thread is doing now. `spawn` and `delay` find their runtime here.

use std::cell::Cell;
use std::panic::Location;
use std::sync::Arc;
use std::task::Poll;

use super::{JobRef, Scheduler, Values, Wait};
use crate::seat::Seat;
use crate::support::Local;

thread_local! {
    // The hot paths `replace` these cells, since `LocalKey::set` is left as a call.
    /// The job or scope whose code is running. It points into the call of [`enter`].
    static JOB: Cell<*const JobRef> = const { Cell::new(std::ptr::null()) };
    /// Why the running job is about to suspend.
    static WAIT: Cell<Wait> = const { Cell::new(Wait::Waker) };
    /// How often [`count_call`] may still be called. Only a simulation sets a limit.
    static CALLS_LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
    static THREAD: Local<Thread> = const { Local::new() };
}

/// A thread that belongs to a runtime.
#[derive(Clone)]
pub(crate) struct Thread {
    pub scheduler: Arc<Scheduler>,
    pub seat: Arc<dyn Seat>,
    /// The context of the closure that it runs, outside any job.
    pub values: Values,
}

/// Runs `code` with `job` as the current job.
#[inline(always)]
pub(crate) fn enter<R>(job: &JobRef, code: impl FnOnce() -> R) -> R {
    let _restore = scopeguard::guard(JOB.replace(job), |outer| _ = JOB.replace(outer));
    code()
}

/// Looks at the current job or scope, if there is one.
#[inline]
pub(crate) fn with_job<R>(look: impl FnOnce(&JobRef) -> R) -> Option<R> {
    // SAFETY: the pointer is set only while `enter`, further up this stack, borrows its target.
    unsafe { JOB.get().as_ref() }.map(look)
}

/// The current job, which the public function `call` cannot do without.
#[inline]
#[track_caller]
pub(crate) fn job(call: &str) -> JobRef {
    job_for(call, Location::caller())
}

#[inline]
#[track_caller]
pub(crate) fn job_for(call: &str, location: &Location<'_>) -> JobRef {
    match with_job(JobRef::clone) {
        Some(job) => job,
        None => panic!(
            "`{call}` at {location} is outside a runtime: no job is running on this thread. \
             Call it from a coroutine that `unawait::block_on` runs"
        ),
    }
}

pub(crate) fn is_cancelled() -> bool {
    with_job(|job| job.state.load().is_cancelled()).unwrap_or(false)
}

/// The context value of type `V`, given by the nearest [`with_value`](crate::with_value) or
/// [`JobBuilder::value`](crate::JobBuilder::value) above the caller.
///
/// The type is the key, so give each value a type of its own. A closure on another thread, started
/// by [`spawn_thread`](crate::spawn_thread) or a [`ThreadPool`](crate::ThreadPool), sees the values
/// of the job that started it.
///
/// ```
/// use unawait::{block_on, current_value, spawn, with_value};
///
/// #[derive(Clone, Debug, PartialEq)]
/// struct RequestId(u32);
///
/// let child = async { spawn(async { current_value() }).await.unwrap() };
/// assert_eq!(block_on(with_value(RequestId(7), child)), Some(RequestId(7)));
/// ```
pub fn current_value<V: Clone + 'static>() -> Option<V> {
    let of_job = with_job(|job| job.surroundings().values.clone());
    of_job.or_else(|| Some(thread()?.values))?.get().cloned()
}

/// `Pending`, with the reason that dumps and diagnoses will give.
#[inline]
pub(crate) fn suspend<T>(wait: Wait) -> Poll<T> {
    WAIT.replace(wait);
    Poll::Pending
}

#[inline]
pub(super) fn take_wait() -> Wait {
    WAIT.replace(Wait::Waker)
}

pub(crate) fn thread() -> Option<Thread> {
    Local::with(&THREAD, |thread| thread.clone())
}

/// Runs `code` with this thread as `thread`.
pub(crate) fn be<R>(thread: Thread, code: impl FnOnce() -> R) -> R {
    Local::lend(&THREAD, thread, code)
}

/// Counts a call that may return at once, such as a `recv` or `now`. A loop of them never ends its
/// turn, and a virtual clock stands still meanwhile, so no timeout would ever stop it.
#[inline]
pub(crate) fn count_call() {
    match CALLS_LEFT.get().checked_sub(1) {
        Some(left) => _ = CALLS_LEFT.replace(left),
        None => out_of_calls(),
    }
}

/// Allows this many more counted calls on this thread, and gives how many were left.
pub(crate) fn allow_calls(calls: u64) -> u64 {
    CALLS_LEFT.replace(calls)
}

#[cold]
fn out_of_calls() {
    let job = with_job(|job| job.host().identity().to_string());
    assert!(
        std::thread::panicking(),
        "endless run: {} keeps calling the runtime and never suspends, so the simulation cannot \
         move its clock or run anything else. Await a `delay` that is not zero in the loop, or \
         raise `Simulation::max_turns`",
        job.as_deref().unwrap_or("a thread"),
    );
}
