//! What becomes of a scope that is still open when the body that opened it is cancelled, or ends.
//!
//! Mostly the body owns the scope's future, and dropping the body cancels the scope. But the body may
//! have borrowed it, as in `timeout(limit, &mut work)`, or shared it with another job. Only the drop
//! tells which. So a cancellation just *pauses* the jobs of an open scope: they begin no step until
//! the body has been dropped. A scope that is still open then moves up the tree, and goes on.

use std::mem::take;
use std::task::Waker;

use super::state::Flags;
use super::{JobRef, Parked};

impl JobRef {
    pub(super) fn is_open_scope(&self) -> bool {
        self.is_scope() && self.family().is_open
    }

    /// Pauses the job and its descendants.
    pub(super) fn pause(&self) {
        let mut pending = vec![self.clone()];
        while let Some(job) = pending.pop() {
            // A job clears its flag at each turn. A scope has no turns, so its flag may be old.
            if !job.state.pause().is_paused() || job.is_scope() {
                job.with_family(|family| pending.extend_from_slice(&family.children));
            }
        }
    }

    /// Whether it is paused by a cancellation. The `waker` is woken when that pause ends.
    pub(super) fn is_paused(&self, waker: Option<&Waker>) -> bool {
        let pauses = |job: JobRef| {
            let mut family = job.family();
            let pauses = job.state.load().is_cancelled() && !family.has_let_go;
            if let Some(waker) = waker.filter(|_| pauses) {
                family.wake_later(Parked::inside(waker, job.scheduler()));
            }
            pauses
        };
        self.state.load().is_paused() && self.ancestors().any(pauses)
    }

    /// In the turn of a job that may be paused: true if it is, and so will be woken again later.
    ///
    /// A [late](super::late) `timeout` lets it take the result of another job.
    #[cold]
    pub(super) fn skips_turn(&self, flags: Flags) -> bool {
        // Whoever pauses us marks the ancestor first, so we see that, or the flag is set again.
        self.state.unpause();
        let has_future = self.with_family(|family| family.closing) != Some(true);
        let mut is_excused = false;
        for ancestor in self.ancestors() {
            let mut family = ancestor.family();
            let may_step = match family.first_late {
                _ if family.has_let_go => continue,
                _ if ancestor.state.load().is_cancelled() => false,
                Some(_) => flags.has_news(),
                None => continue,
            };
            self.state.pause();
            if has_future && !may_step {
                family.wake_later(Parked::Inside(self.clone()));
                return true;
            }
            is_excused = true;
        }
        self.family().is_excused = is_excused;
        // A cancellation may have come down to an ancestor that we had passed on our way up.
        !is_excused && self.state.load().is_paused() && self.skips_turn(flags)
    }

    #[cold]
    pub(super) fn wake_waiting(&self) {
        let waiting = self.with_family(|family| take(&mut family.waiting));
        waiting.into_iter().flatten().for_each(Parked::wake);
    }

    pub(super) fn ancestors(&self) -> impl Iterator<Item = JobRef> + use<> {
        std::iter::successors(self.guardian(), JobRef::guardian)
    }

    /// Now that the body is gone, hands the scopes that are still open to the nearest ancestor that has
    /// a body. To wait for them could be a deadlock: nothing polls `work` until the `timeout` has
    /// ended. True if no child is left.
    pub fn release_open_scopes(&self) -> bool {
        let mut family = self.family();
        family.closing = true;
        let scopes = Vec::from_iter(family.children.iter().filter(|it| it.is_scope()).cloned());
        drop(family);
        for scope in scopes {
            match self.parent {
                Some(_) => self.hand_up(&scope),
                // Nothing can outlive the root, so its cancellation stops at no scope.
                None if self.state.load().is_cancelled() => {
                    scope.descend().for_each(|(_, job)| job.cancel())
                }
                None => {}
            }
        }
        self.family().has_let_go = true;
        self.wake_waiting();
        self.close()
    }

    /// Takes over a scope that this job or scope polls, and that was opened further up. The `timeout` in
    /// `timeout(limit, work)` thus finds the jobs of `work`, even if that has been polled before.
    pub fn take_over(&self, scope: &JobRef) {
        let guardian = scope.guardian().filter(|it| it.id != self.id);
        let mut above = self.ancestors().take_while(|it| it.id != scope.id);
        let Some(guardian) = guardian.filter(|old| above.any(|it| it.id == old.id)) else {
            return;
        };
        let mut moving = scope.family();
        let has_moved = moving
            .guardian
            .as_ref()
            .is_some_and(|it| it.id != guardian.id);
        let mut family = guardian.family();
        if !has_moved && !family.closing {
            let moved = family.remove(scope);
            drop(family);
            self.adopt(moved);
            moving.guardian = Some(self.clone());
        }
    }

    fn hand_up(&self, scope: &JobRef) {
        // While its family is locked, a scope can neither end nor move. Locks nest only from a
        // child to an ancestor.
        let mut moving = scope.family();
        if !moving.is_open {
            return;
        }
        scope.state.unpause();
        let moved = self.family().remove(scope);
        for heir in self.ancestors() {
            let mut family = heir.family();
            if !family.closing || heir.parent.is_none() {
                family.add(moved);
                let must_look_again = family.closing;
                moving.guardian = Some(heir.clone());
                drop((family, moving));
                if must_look_again {
                    heir.wake();
                }
                return;
            }
        }
    }
}
