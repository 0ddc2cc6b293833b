//! The turns of another executor's task, which the command has wrapped in its copy of the program.

use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use super::record::Record;
use super::recorder::recording;
use super::running::{RUNNING, Running};
use crate::job::current;
use crate::support::lock;

/// Makes `future` one task of the trace, and each poll of it one turn. Only the command calls it.
#[track_caller]
pub fn traced_task<F: Future>(name: &'static str, future: F) -> TracedTask<F> {
    // Our own runtime reports its jobs itself.
    let recorder = recording().filter(|_| current::thread().is_none());
    let life = Life(recorder.map(|recorder| lock(&recorder.tasks).next()));
    let place = Location::caller();
    life.write(
        Record::of("spawn")
            .text("name", &format!("{name} #{}", life.0.unwrap_or(0)))
            .plain("scope", false)
            .text("dispatcher", "other")
            .text("file", place.file())
            .plain("line", place.line()),
    );
    TracedTask { future, life }
}

pin_project! {
    /// A future that is dropped before the end of its `life` is recorded.
    pub struct TracedTask<F> {
        #[pin]
        future: F,
        life: Life,
    }

    impl<F> PinnedDrop for TracedTask<F> {
        fn drop(this: Pin<&mut Self>) {
            this.life.write(Record::of("cancel"));
        }
    }
}

impl<F: Future> Future for TracedTask<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        if this.life.0.is_none() {
            return this.future.poll(context);
        }
        // A `LocalSet` polls its tasks from inside another.
        let outer = RUNNING.replace(Running::task(this.life.0));
        scopeguard::defer!(RUNNING.set(outer));
        this.life.write(Record::of("resume"));
        let unwinding = scopeguard::guard(this.life, |life| {
            life.write(Record::of("fail").text("message", "it panicked"));
            life.end();
        });
        let polled = this.future.poll(context);
        let life = scopeguard::ScopeGuard::into_inner(unwinding);
        match polled {
            Poll::Ready(_) => life.end(),
            Poll::Pending => {
                life.write(Record::of("suspend").text("wait", "its waker to be called"));
            }
        }
        polled
    }
}

/// The number of a task that is recorded and has not ended.
struct Life(Option<u64>);

impl Life {
    fn write(&self, record: Record) {
        if let (Some(task), Some(recorder)) = (self.0, recording()) {
            recorder.write(None, record.plain("task", task));
        }
    }

    fn end(&mut self) {
        self.write(Record::of("finish"));
        self.0 = None;
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        self.end();
    }
}
