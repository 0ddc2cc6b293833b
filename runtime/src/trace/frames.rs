//! What happens along a chain of frames, as records.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::parked::{KnownChain, KnownFrame};
use super::record::{Quoted, Record};
use super::recorder::{Recorder, recording};
use super::running::{RUNNING, Running};
use super::tasks::Task;
use super::values;
use crate::frames::hook::{Chain, Follower, Frame, Polled};
use crate::frames::value::Values;
use crate::frames::view::{FrameView, VariableView, without_paths};
use crate::inspect::{polled_task, task_name};
use crate::job::current;
use crate::support::lock;

/// How many of the innermost frames are read again at each event. A callee may have changed a
/// `Cell` in any of its callers, but reading them all would make deep recursion quadratic.
const REREAD: usize = 8;

/// Resumes the chain, and records that if a trace is wanted.
pub(crate) fn follow(poll: Polled<'_>) -> Chain<'_> {
    let Some(recorder) = recording() else {
        return poll.resume(None);
    };
    let KnownChain { frames, task } = lock(&recorder.parked).take(poll.chain().address());
    let poller = RUNNING.get();
    let task = match (poller.frame, poller.task) {
        _ if current::thread().is_some() => None,
        (None, None) => Some(lock(&recorder.tasks).of_chain(task, poll.waker())),
        (_, task) => task.map(Task::numbered),
    };
    let known = KnownChain { frames, task };
    poll.resume(Some(&mut Followed {
        recorder,
        known,
        poller,
    }))
}

/// Records that the chain which was at `address` has been dropped.
pub(crate) fn cancelled(address: usize) {
    if let Some(recorder) = recording() {
        let known = lock(&recorder.parked).take(address);
        let poller = RUNNING.get();
        drop(Followed {
            recorder,
            known,
            poller,
        });
    }
}

/// One poll of a chain. Any frames that it has when it is dropped were cancelled or unwound.
struct Followed {
    recorder: &'static Recorder,
    known: KnownChain,
    /// What polls this chain through some other future, such as a scope.
    poller: Running,
}

impl Follower for Followed {
    fn resuming(&mut self, chain: Chain<'_>) -> bool {
        let last = self.known.frames.last().map(|last| last.address);
        let new = chain
            .frames()
            .take_while(|frame| Some(frame.address()) != last);
        match &new.collect::<Vec<_>>()[..] {
            [] => {
                let reached = RUNNING.get().is_paused.then_some(true);
                self.record_state(Record::of("enter").maybe("reached", reached), chain);
            }
            new => self.call(chain, new),
        }
        RUNNING.set(Running {
            frame: self.known.frames.last().map(|last| last.id),
            ..Running::task(self.task())
        });
        self.recorder.is_recording()
    }

    fn returned(&mut self) {
        if let Some(known) = self.known.frames.pop() {
            let mut results = lock(&self.recorder.results);
            let result = results
                .extract_if(.., |(frame, _)| *frame == known.id)
                .last();
            drop(results);
            let record = Record::of("return")
                .plain("frame", known.id)
                .maybe("value", result.as_ref().map(|(_, text)| Quoted(text)))
                .maybe("line", RUNNING.get().exit);
            self.write(record);
        }
    }

    /// Also keeps the frames for the next poll.
    fn waiting(&mut self, chain: Chain<'_>) {
        self.record_state(Record::of("save"), chain);
        lock(&self.recorder.parked).put(chain.address(), std::mem::take(&mut self.known));
    }
}

impl Followed {
    /// Records the `new` frames, given innermost first.
    fn call(&mut self, chain: Chain<'_>, new: &[Frame<'_>]) {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut views = self.reread(chain, new.len());
        // A callee that was polled on its own before it was awaited is in the trace already.
        let root = new.last().map(|root| root.address());
        let before = root.map(|root| lock(&self.recorder.parked).forget(root));
        let mut ids = before.into_iter().flatten();
        for &frame in new.iter().rev() {
            let id = ids.next().unwrap_or_else(|| NEXT_ID.fetch_add(1, Relaxed));
            let view = frame.view(Values::By(values::print));
            views.push(record_view(id, &view));
            let linked = self.known.frames.last().map(|caller| caller.id);
            let caller = linked.or(self.poller.frame);
            let watched = polled_task().filter(|_| caller.is_none() && self.task().is_some());
            let record = Record::of("call")
                .plain("frame", id)
                .maybe("caller", caller)
                .plain("linked", linked.is_some())
                .text("function", view.function())
                .text("file", view.file())
                .plain("size", view.size())
                .maybe(
                    "watched",
                    watched.and_then(task_name).as_deref().map(Quoted),
                )
                .list("views", views.drain(..));
            self.write(record);
            let (address, shown) = (frame.address(), hash(&view));
            self.known.frames.push(KnownFrame { id, address, shown });
        }
    }

    fn record_state(&mut self, record: Record, chain: Chain<'_>) {
        let views = self.reread(chain, 0);
        // A coroutine that is polled after its end has no frames.
        if let Some(innermost) = self.known.frames.last() {
            let record = record.plain("frame", innermost.id);
            self.write(record.list("views", views));
        }
    }

    /// The known frames that have changed. The innermost `unknown` ones of the chain are skipped.
    fn reread(&mut self, chain: Chain<'_>, unknown: usize) -> Vec<Record> {
        let frames = chain.frames().skip(unknown);
        let mut changed = Vec::new();
        for (frame, known) in frames.zip(self.known.frames.iter_mut().rev()).take(REREAD) {
            let view = frame.view(Values::By(values::print));
            let shown = hash(&view);
            if std::mem::replace(&mut known.shown, shown) != shown {
                changed.push(record_view(known.id, &view));
            }
        }
        changed
    }

    fn task(&self) -> Option<u64> {
        self.known.task.as_ref().map(|task| task.number)
    }

    fn write(&self, record: Record) {
        self.recorder.write_here(self.task(), record);
    }
}

impl Drop for Followed {
    fn drop(&mut self) {
        RUNNING.set(self.poller);
        let frames = std::mem::take(&mut self.known.frames);
        if !frames.is_empty() {
            let record = Record::of("drop")
                .list("frames", frames.iter().rev().map(|known| known.id))
                .plain("panicked", std::thread::panicking());
            self.write(record);
        }
        lock(&self.recorder.parked).recycle(frames);
    }
}

fn hash(view: &FrameView) -> u64 {
    let mut hasher = DefaultHasher::new();
    view.hash(&mut hasher);
    hasher.finish()
}

fn record_view(id: u64, view: &FrameView) -> Record {
    let awaited = view.awaited().map(|(type_name, size)| {
        let variables = view.variables().iter().enumerate();
        let borrows = variables.filter(|(_, variable)| variable.is_borrowed_by_awaited);
        Record::default()
            .text("type", &without_paths(type_name))
            .plain("size", size)
            .list("borrows", borrows.map(|(index, _)| index))
    });
    Record::default()
        .plain("frame", id)
        .text("label", view.label())
        .plain("line", view.line())
        .list("variables", view.variables().iter().map(record_variable))
        .maybe("awaited", awaited)
}

fn record_variable(variable: &VariableView) -> Record {
    let record = Record::default()
        .text("name", variable.name())
        .text("type", &without_paths(variable.type_name()))
        .plain("size", variable.size())
        .text("reason", &variable.reason().to_string());
    match &variable.value {
        Ok(value) => record.text("value", value),
        Err(why) => record.text("hidden", &why.to_string()),
    }
}
