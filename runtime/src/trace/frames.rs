//! What happens along a chain of frames, as records.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::jobs::current_job;
use super::record::{Quoted, Record};
use super::{Recorder, recorder};
use crate::frames::hook::{Chain, Follower, Frame};
use crate::frames::value::Values;
use crate::frames::view::{FrameView, VariableView, without_paths};
use crate::job::current;
use crate::support::lock;

/// How many of the innermost frames are read again at each event. A callee may have changed a
/// `Cell` in any of its callers, but reading them all would make deep recursion quadratic.
const REREAD: usize = 8;

thread_local! {
    /// The frame whose code this thread is running.
    static RUNNING: Cell<Option<u64>> = const { Cell::new(None) };
}

/// What records one poll of `chain`, if a trace is wanted.
pub(crate) fn follow(chain: Chain<'_>) -> Option<Box<dyn Follower>> {
    let recorder = recorder().filter(|recorder| recorder.is_recording())?;
    Some(Box::new(Followed {
        recorder,
        frames: recorder.parked.take(chain.address()),
        poller: RUNNING.get(),
    }))
}

/// Records that the chain which was at `address` has been dropped.
pub(crate) fn cancelled(address: usize) {
    if let Some(recorder) = recorder() {
        record_drop(recorder, &recorder.parked.take(address));
    }
}

/// The frames of each suspended chain, by the address of its root.
#[derive(Default)]
pub(super) struct Parked(Mutex<HashMap<usize, Vec<Known>>>);

impl Parked {
    fn take(&self, address: usize) -> Vec<Known> {
        lock(&self.0).remove(&address).unwrap_or_default()
    }
}

/// A frame as the trace last showed it.
struct Known {
    id: u64,
    address: usize,
    view: FrameView,
}

/// One poll of a chain. If it still has frames when it is dropped, a panic has unwound them.
struct Followed {
    recorder: &'static Recorder,
    /// Outermost first.
    frames: Vec<Known>,
    /// The frame that polls this chain through some other future, such as a scope.
    poller: Option<u64>,
}

impl Follower for Followed {
    fn resuming(&mut self, chain: Chain<'_>) -> bool {
        let last = self.frames.last().map(|last| last.address);
        let new = chain
            .frames()
            .take_while(|frame| Some(frame.address()) != last);
        match &new.collect::<Vec<_>>()[..] {
            [] => self.record_state("enter", chain),
            new => self.call(chain, new),
        }
        RUNNING.set(self.frames.last().map(|last| last.id));
        self.recorder.is_recording()
    }

    fn returned(&mut self) {
        if let Some(known) = self.frames.pop() {
            write(self.recorder, Record::of("return").plain("frame", known.id));
        }
    }

    /// Also keeps the frames for the next poll.
    fn waiting(&mut self, chain: Chain<'_>) {
        self.record_state("save", chain);
        let frames = std::mem::take(&mut self.frames);
        lock(&self.recorder.parked.0).insert(chain.address(), frames);
    }
}

impl Followed {
    /// Records the `new` frames, given innermost first.
    fn call(&mut self, chain: Chain<'_>, new: &[Frame<'_>]) {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut views = self.reread(chain, new.len());
        // A callee that was polled on its own before it was awaited is in the trace already.
        let before = new
            .last()
            .map(|root| self.recorder.parked.take(root.address()));
        let mut ids = before.into_iter().flatten().map(|known| known.id);
        for &frame in new.iter().rev() {
            let id = ids.next().unwrap_or_else(|| NEXT_ID.fetch_add(1, Relaxed));
            let view = frame.view(Values::Short);
            views.push(record_view(id, &view));
            let caller = self.frames.last().map(|caller| caller.id);
            let record = Record::of("call")
                .plain("frame", id)
                .maybe("caller", caller.or(self.poller))
                .plain("linked", caller.is_some())
                .text("function", view.function())
                .text("file", view.file())
                .plain("size", view.size())
                .list("views", views.drain(..));
            write(self.recorder, record);
            let address = frame.address();
            self.frames.push(Known { id, address, view });
        }
    }

    fn record_state(&mut self, kind: &str, chain: Chain<'_>) {
        let views = self.reread(chain, 0);
        // A coroutine that is polled after its end has no frames.
        if let Some(innermost) = self.frames.last() {
            let record = Record::of(kind).plain("frame", innermost.id);
            write(self.recorder, record.list("views", views));
        }
    }

    /// The known frames that have changed. The innermost `unknown` ones of the chain are skipped.
    fn reread(&mut self, chain: Chain<'_>, unknown: usize) -> Vec<Record> {
        let frames = chain.frames().skip(unknown);
        let mut changed = Vec::new();
        for (frame, known) in frames.zip(self.frames.iter_mut().rev()).take(REREAD) {
            let view = frame.view(Values::Short);
            if view != known.view {
                changed.push(record_view(known.id, &view));
                known.view = view;
            }
        }
        changed
    }
}

impl Drop for Followed {
    fn drop(&mut self) {
        RUNNING.set(self.poller);
        record_drop(self.recorder, &self.frames);
    }
}

fn record_drop(recorder: &Recorder, frames: &[Known]) {
    if !frames.is_empty() {
        let record = Record::of("drop")
            .list("frames", frames.iter().rev().map(|known| known.id))
            .plain("panicked", std::thread::panicking());
        write(recorder, record);
    }
}

fn record_view(id: u64, view: &FrameView) -> Record {
    let variable = |variable: &VariableView| {
        Record::default()
            .text("name", variable.name())
            .text("type", &without_paths(variable.type_name()))
            .plain("size", variable.size())
            .text("reason", &variable.reason().to_string())
            .maybe("value", variable.value().map(Quoted))
    };
    Record::default()
        .plain("frame", id)
        .text("label", view.label())
        .plain("line", view.line())
        .list("variables", view.variables().iter().map(variable))
}

fn write(recorder: &Recorder, record: Record) {
    let scheduler = current::thread().map(|thread| thread.scheduler);
    recorder.write(scheduler.as_deref(), record.maybe("job", current_job()));
}
