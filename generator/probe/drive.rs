//! Polls a future as the plan says, and inspects it wherever it stops.

use crate::trace::{INSPECTING, Planned, RUN, log};
use std::any::Any;
use std::fmt::Debug;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

/// What the driver asks of a future whose type it does not know.
enum Request {
    Inspect,
    Poll,
    Drop,
}

/// Polls `future` as the plan says, and drops it. Before each poll, `inspect` may print its frames.
///
/// Each case compiles its own copy of this function and of all that it calls with `F`. A pointer
/// needs far fewer such calls than a pinned box, and compiling is most of the tester's time.
pub fn drive<F: Future<Output: Debug>, View>(future: F, inspect: fn(&F) -> View) {
    let mut storage = MaybeUninit::new(future);
    let future = storage.as_mut_ptr();
    // SAFETY: `follow_plan` asks for one drop, and for nothing after it. It catches each panic, so
    // the future is dropped where it was pinned, before `storage` ends.
    follow_plan(&mut |request| unsafe {
        match request {
            Request::Inspect => drop(inspect(&*future)),
            Request::Poll => return report(Pin::new_unchecked(&mut *future).poll(&mut context())),
            Request::Drop => future.drop_in_place(),
        }
        Poll::Pending
    });
}

fn follow_plan(future: &mut dyn FnMut(Request) -> Poll<()>) {
    let plan = RUN.with_borrow_mut(|run| {
        run.first_event = run.events.len();
        run.plan
    });
    catch(&mut || {
        for _ in 0..plan.polls {
            // A run that is cancelled or panics stops nowhere new.
            if plan.is_whole() {
                INSPECTING.set(true);
                _ = future(Request::Inspect);
                INSPECTING.set(false);
            }
            RUN.with_borrow_mut(|run| run.polls += 1);
            if future(Request::Poll).is_ready() {
                break;
            }
        }
    });
    RUN.with_borrow_mut(|run| run.cancelled_at = run.events.len());
    log(format_args!("dropping the coroutine"));
    catch(&mut || _ = future(Request::Drop));
    log(format_args!("dropped the coroutine"));
}

fn context() -> Context<'static> {
    Context::from_waker(Waker::noop())
}

/// Logs how a poll ended, and drops the result if there is one.
fn report<T: Debug>(poll: Poll<T>) -> Poll<()> {
    match poll {
        Poll::Pending => log(format_args!("suspended")),
        Poll::Ready(ref value) => {
            let text = format!("{value:?}");
            log(format_args!("returned {text}"));
        }
    }
    poll.map(drop)
}

/// Runs `action`, and logs its panic if it has one.
pub fn catch(action: &mut dyn FnMut()) {
    match panic::catch_unwind(AssertUnwindSafe(action)) {
        Ok(()) => {}
        Err(payload) if payload.is::<Planned>() => log(format_args!("caught the panic")),
        Err(payload) => log(format_args!("caught {:?}", message(&*payload))),
    }
}

/// What a panic says.
pub fn message(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let literal = payload.downcast_ref::<&str>().copied();
    formatted.or(literal).unwrap_or_default()
}

/// AddressSanitizer calls this before it prints a report.
#[unsafe(no_mangle)]
extern "C" fn __asan_on_error() {
    if INSPECTING.get() {
        eprintln!("during inspection");
    }
}
