//! A scope's node in the job tree, from its first poll until it ends or is dropped.

use std::mem;
use std::panic::Location;

use super::raw::{Birth, Infallible};
use super::state::State;
use super::tree::{Extra, Policy};
use super::{Event, Failure, JobRef, Turn, Values};

/// A job without a future. This holds its `RUNNING`, so no dispatcher gives it turns.
pub(crate) struct OpenScope(Option<JobRef>);

impl OpenScope {
    /// Adds a scope under `parent`.
    pub fn under(
        parent: &JobRef,
        name: &'static str,
        location: &'static Location<'static>,
        policy: Policy,
        values: &Values,
        relay: Option<(usize, usize)>,
    ) -> Self {
        let mut around = parent.surroundings().clone();
        around.values = around.values.overridden_by(values);
        let mut extra = Extra::new(around, policy);
        (extra.name, extra.is_scope, extra.relay) = (Some(name.into()), true, relay);
        let birth = Birth {
            state: State::held(),
            ..Birth::under(parent.clone(), location, Some(extra))
        };
        // SAFETY: there is no future, so nothing is borrowed and nothing is bound to a thread.
        let [scope, child] =
            unsafe { JobRef::allocate::<std::future::Ready<()>, Infallible, 2>(None, birth) };
        scope.family().is_open = true;
        parent.adopt(child);
        scope.scheduler().emit(|| Event::Spawned(&scope));
        Self(Some(scope))
    }

    pub fn job(&self) -> &JobRef {
        self.0.as_ref().expect("only its end takes the node")
    }

    /// Cancels the scope, has `drop_body` drop its body, and lets the scopes that outlive that go.
    pub fn stop(&self, drop_body: impl FnOnce()) {
        // The body's destructors cancel the scopes that it owns. No job is queued before they have,
        // so that none resumes to find another gone.
        let _then = scopeguard::guard(self.job().mark_cancelled(), |idle| {
            idle.into_iter().for_each(JobRef::enqueue);
            self.job().release_open_scopes();
        });
        drop_body();
    }

    /// If the future at this address and of this size is a relay, cancels its job but lets that give an
    /// output which it has, or makes in the step that it is in. Says whether the job is still there.
    ///
    /// `()` says only that the work is done, so it `is_empty`, and not kept if children are cut short.
    pub fn hurry_relay(&self, future: (usize, usize), is_empty: bool) -> bool {
        let is_it = |child: &JobRef| child.extra.get().is_some_and(|it| it.relay == Some(future));
        let Some(relay) = self.job().children().into_iter().find(is_it) else {
            return false;
        };
        for job in relay
            .children()
            .iter()
            .filter(|job| !job.state.load().is_cancelled())
        {
            let mut family = job.family();
            family.keeps_output = !is_empty || family.children.is_empty();
            drop(family);
            job.cancel();
        }
        // Once it is closed, the job wakes its owner as it leaves.
        !relay.close()
    }

    /// Lets no job in the scope begin another step, but to take the result of a job. True if a result
    /// may be on its way to the body.
    pub fn pause(&self) -> bool {
        let scope = self.job();
        scope.family().is_late = true;
        let jobs = scope.descend().inspect(|(_, job)| _ = job.state.pause());
        let is_busy = |job: &JobRef| {
            let flags = job.state.load();
            if job.is_scope() {
                let family = job.family();
                return family.closing && family.children.is_empty();
            }
            flags.has_handle() && (flags.is_running() || flags.is_scheduled() && job.awaits_jobs())
        };
        // A result goes up the tree, so it cannot pass a search that goes the same way.
        Vec::from_iter(jobs)
            .iter()
            .skip(1)
            .rev()
            .any(|(_, job)| is_busy(job))
    }

    /// Ends a scope that has no children left, and gives the failures that it kept.
    pub fn finish(mut self) -> Vec<Failure> {
        let scope = self.0.take().expect("it ends once");
        let mut family = scope.family();
        family.is_open = false;
        let failures = mem::take(&mut family.failures);
        drop(family);
        // SAFETY: the scope has held `RUNNING` since its birth, and has no future.
        unsafe { Turn::of(&scope) }.finish();
        failures
    }
}

impl Drop for OpenScope {
    /// A destructor cannot wait, so the scope becomes an ordinary cancelled job, which its parent
    /// waits for. Failures that the owner never saw go up.
    fn drop(&mut self) {
        let Some(scope) = self.0.take() else { return };
        let mut family = scope.family();
        (family.policy, family.is_open) = (Policy::Propagate, false);
        let (owner, failures) = (family.owner.take(), mem::take(&mut family.failures));
        drop(family);
        drop(owner);
        scope.cancel();
        failures.into_iter().for_each(|failure| scope.fail(failure));
        scope.let_go();
    }
}
