//! Polls a future as the plan says, and inspects it wherever it stops.

use crate::trace::{INSPECTING, Planned, RUN, log};
use std::any::Any;
use std::fmt::Debug;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

/// Polls `future` as the plan says, and drops it.
pub fn drive<T: Debug>(future: Pin<Box<dyn Future<Output = T> + '_>>) {
    let polls = RUN.with_borrow_mut(|run| {
        run.first_event = run.events.len();
        run.plan.polls
    });
    let mut future = Some(future);
    catch(&mut || {
        let Some(future) = &mut future else { return };
        for _ in 0..polls {
            match future.as_mut().poll(&mut next_poll()) {
                Poll::Pending => log(format_args!("suspended")),
                Poll::Ready(value) => return returned(&value),
            }
        }
    });
    cancel(&mut || future = None);
}

fn next_poll() -> Context<'static> {
    RUN.with_borrow_mut(|run| run.polls += 1);
    Context::from_waker(Waker::noop())
}

fn returned(value: &dyn Debug) {
    let text = format!("{value:?}");
    log(format_args!("returned {text}"));
}

fn cancel(drop_future: &mut dyn FnMut()) {
    RUN.with_borrow_mut(|run| run.cancelled_at = run.events.len());
    log(format_args!("dropping the coroutine"));
    catch(drop_future);
    log(format_args!("dropped the coroutine"));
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

/// A coroutine whose frames are printed before each poll: at its start and at every suspension.
pub struct Inspected<F>(pub F, pub fn(&F) -> String);

impl<F: Future + Unpin> Future for Inspected<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let Inspected(coroutine, snapshot) = Pin::into_inner(self);
        if begin_inspection() {
            end_inspection(snapshot(coroutine));
        }
        Pin::new(coroutine).poll(context)
    }
}

/// A run that is cancelled or panics stops nowhere new, so only whole runs are inspected.
fn begin_inspection() -> bool {
    INSPECTING.set(RUN.with_borrow(|run| run.plan.is_whole()));
    INSPECTING.get()
}

fn end_inspection(snapshot: String) {
    black_box(snapshot);
    INSPECTING.set(false);
}

/// AddressSanitizer calls this before it prints a report.
#[unsafe(no_mangle)]
extern "C" fn __asan_on_error() {
    if INSPECTING.get() {
        eprintln!("during inspection");
    }
}
