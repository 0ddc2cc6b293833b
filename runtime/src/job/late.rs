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

use super::{JobId, JobRef, OpenScope};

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
        Vec::from_iter(jobs.filter(|job| job.id < first_late && job.is_busy()))
    }

    /// One of the jobs that were `busy` before the body's poll, or are now, if the body awaits it. The
    /// scope's owner will then be woken, to look again.
    pub fn await_any(&self, mut busy: Vec<JobRef>) -> Option<JobRef> {
        let scope = self.job();
        let mut family = scope.family();
        family.first_late = family.first_late.min(Some(scope.scheduler().upcoming_id()));
        drop(family);
        busy.extend(self.pause());
        // One that has ended since may have brought its result too late for that poll.
        let reaches_body = |job: &JobRef| {
            let mut between = job.ancestors().take_while(|it| it.id != scope.id);
            job.is_awaited() && between.all(|it| it.is_awaited())
        };
        busy.retain(|job| job.state.load().is_done() || reaches_body(job));
        let has_returned = |job: &&JobRef| job.family().has_result;
        (busy.iter().filter(has_returned)).for_each(JobRef::cancel_children);
        let job = busy.into_iter().next()?;
        let mut family = job.family();
        if family.waiting.iter().all(|other| other.id != scope.id) {
            family.waiting.push(scope.clone());
        }
        drop(family);
        // It may have woken those who wait just before we joined them.
        if job.state.pause().is_done() || !job.is_busy() {
            std::thread::yield_now();
            scope.wake_owner();
        }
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

    fn is_awaited(&self) -> bool {
        self.state.load().has_joiner() || self.is_open_scope()
    }
}
