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
    ) -> Self {
        let mut around = parent.surroundings().clone();
        around.values = around.values.overridden_by(values);
        let mut extra = Extra::new(around, policy);
        (extra.name, extra.is_scope) = (Some(name.into()), true);
        let birth = Birth {
            state: State::held(),
            ..Birth::under(parent.clone(), location, Some(extra))
        };
        // SAFETY: there is no future, so nothing is borrowed and nothing is bound to a thread.
        let [scope, child] =
            unsafe { JobRef::allocate::<std::future::Ready<()>, Infallible, 2>(None, birth) };
        scope.family().is_open = true;
        parent.adopt(child);
        if scope.state.load().is_paused() {
            scope.count_in_time();
        }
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
