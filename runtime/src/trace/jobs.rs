//! What the scheduler does, as records.

use std::sync::Mutex;

use super::locks::Locks;
use super::record::{Quoted, Record};
use super::recorder::{Recorder, current_job};
use crate::job::{Event, Holder, JobRef, Observer, Scheduler};
use crate::support::lock;

/// Records the events of one runtime.
pub(super) struct Jobs {
    recorder: &'static Recorder,
    locks: Mutex<Locks>,
}

impl Jobs {
    pub fn new(recorder: &'static Recorder) -> Self {
        let locks = Mutex::default();
        Self { recorder, locks }
    }
}

impl Observer for Jobs {
    fn observe(&self, scheduler: &Scheduler, event: &Event<'_>) {
        if self.recorder.is_recording() {
            record(self.recorder, &mut lock(&self.locks), scheduler, event);
        }
    }
}

fn record(recorder: &Recorder, locks: &mut Locks, scheduler: &Scheduler, event: &Event<'_>) {
    let about = |kind, job: &JobRef| Record::of(kind).plain("job", job.id);
    let timer = |kind, timer: u64| Record::of(kind).plain("timer", timer);
    let record = match *event {
        Event::Spawned(job) => {
            if job.parent.is_none() {
                let simulated = scheduler.main.is_simulated();
                let start = Record::of("start").plain("simulated", simulated);
                recorder.write(Some(scheduler), start);
            }
            about("spawn", job)
                .maybe("parent", job.parent.as_ref().map(|parent| parent.id))
                .maybe("name", job.name().map(Quoted))
                .plain("scope", job.is_scope())
                .text("dispatcher", dispatcher_of(job))
                .text("file", job.location.file())
                .plain("line", job.location.line())
        }
        Event::Woken(job) => about("wake", job),
        Event::Resumed(turn) => about("resume", turn.job()),
        Event::Stepped(_) => return,
        Event::Suspended(job, wait) => about("suspend", job).text("wait", &wait.to_string()).maybe(
            "lock",
            Holder::of_awaited_lock(job).map(|it| locks.number(it)),
        ),
        Event::Cancelled(job) => about("cancel", job),
        Event::Failed(job, failure) => about("fail", job).text("message", failure.message()),
        Event::Finished(job) => about("finish", job),
        Event::TimerSet(number, deadline) => timer("timer_set", number)
            .maybe("job", current_job())
            .plain("deadline", deadline.as_micros()),
        Event::TimerFired(number) => timer("timer_fire", number),
        Event::TimerCancelled(number) => timer("timer_cancel", number),
        Event::ThreadStarted => Record::of("thread_start"),
        Event::ThreadEnded => Record::of("thread_end"),
        Event::Blocking(time, place) => Record::of("block")
            .plain("duration", time.as_micros())
            .text("file", place.file())
            .plain("line", place.line()),
        Event::Unblocked => Record::of("unblock"),
        Event::Stuck(diagnosis) => Record::of("stuck").text("message", diagnosis),
    };
    let record = match locks.changes(scheduler) {
        changes if changes.is_empty() => record,
        changes => record.list("locks", changes),
    };
    recorder.write(Some(scheduler), record);
    if let Event::Stuck(_) = event {
        recorder.end_run(scheduler.id);
    }
}

fn dispatcher_of(job: &JobRef) -> &'static str {
    match &job.surroundings().workers {
        None => "main",
        Some(workers) if workers.may_block() => "blocking",
        Some(_) => "pool",
    }
}
