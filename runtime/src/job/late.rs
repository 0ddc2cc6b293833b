//! What a `timeout` does between its limit and the drop of its body.
//!
//! In `timeout(limit, async { with_context(&pool, take_message()).await })`, the job may be taking
//! the message just as the limit runs out. To drop the body then would lose it. So the scope is first
//! only *late*: its jobs are [paused](super::paused), and it waits while a result is on its way up.
//! It would have to wait for that job anyway: a step cannot be interrupted, and a scope ends only after
//! its jobs.
//!
//! The wait ends, since a paused job steps only on the news that another has ended, and what is born
//! in such a step brings no news. So each of a fixed number of jobs can cause one more step.

use std::mem::take;
use std::task::Waker;

use super::{JobId, JobRef, OpenScope, Parked};

impl OpenScope {
    /// Makes the scope late. Gives the jobs and scopes in it from which a result may still come.
    pub fn pause(&self) -> Vec<JobRef> {
        let scope = self.job();
        // The body gets one poll at the limit, and what it starts in that is not yet late.
        let first_late = *scope.family().first_late.get_or_insert(JobId(u64::MAX));
        let jobs = scope.descend().map(|(_, job)| job);
        let jobs = Vec::from_iter(jobs.inspect(|job| _ = job.state.pause()));
        // A result goes up the tree, so it cannot pass a search that goes the same way.
        let jobs = jobs.into_iter().skip(1).rev();
        // A scope that has just told its owner is worth one more poll.
        let has_told = |job: &JobRef| job.with_family(|it| take(&mut it.has_told)) == Some(true);
        Vec::from_iter(jobs.filter(|job| job.id < first_late && (job.is_busy() || has_told(job))))
    }

    /// One of the jobs that were `busy` before the body's poll, or are now, if the body awaits it. The
    /// `waker` will then be woken, to look again.
    pub fn await_any(&self, mut busy: Vec<JobRef>, waker: &Waker) -> Option<JobRef> {
        let scope = self.job();
        let mut family = scope.family();
        family.first_late = family.first_late.min(Some(scope.scheduler().upcoming_id()));
        drop(family);
        busy.extend(self.pause());
        let between = |job: &JobRef| job.ancestors().take_while(|it| it.id != scope.id);
        // A `scope` around it would return as if the job's children had done their work.
        let must_finish =
            |job: &JobRef| job.is_completing() && between(job).any(|it| it.family().waits_for_all);
        let reaches_body =
            |job: &JobRef| job.is_awaited() && between(job).all(|it| it.is_awaited());
        // One that has ended since may have brought its result too late for that poll.
        busy.retain(|job| job.state.load().is_done() || reaches_body(job) && !must_finish(job));
        let job = busy.first()?.clone();
        job.family()
            .wake_later(Parked::inside(waker, scope.scheduler()));
        // It may have returned, and woken those who wait, just before we joined them.
        if job.state.pause().is_done() || !job.is_busy() || must_finish(&job) {
            std::thread::yield_now();
            waker.wake_by_ref();
        }
        busy.retain(|job| job.is_completing() && !must_finish(job));
        busy.iter().for_each(JobRef::cancel_children);
        Some(job)
    }
}

impl JobRef {
    /// A new scope counts as born in time if the step that opens it had begun before the limit.
    #[cold]
    pub(super) fn count_in_time(&self) {
        let host = self.host();
        if host.state.load().is_paused() && !host.family().is_excused {
            for job in host.ancestors() {
                let mut family = job.family();
                family.first_late = family.first_late.map(|it| it.max(JobId(self.id.0 + 1)));
            }
        }
    }

    #[cold]
    pub(super) fn is_born_late(&self) -> bool {
        let is_late = |job: JobRef| job.family().first_late.is_some_and(|late| self.id >= late);
        self.ancestors().any(is_late)
    }

    /// It has a result, is in a step that may make one, or is about to take one from another job.
    fn is_busy(&self) -> bool {
        let flags = self.state.load();
        let may_step = flags.is_running() || flags.is_scheduled() && flags.has_news();
        flags.has_handle() && may_step || self.with_family(|it| it.has_result) == Some(true)
    }

    /// It has returned a value, and waits for its children.
    fn is_completing(&self) -> bool {
        self.with_family(|it| it.has_result && !it.children.is_empty()) == Some(true)
    }

    fn is_awaited(&self) -> bool {
        self.state.load().has_joiner() || self.is_open_scope()
    }
}
