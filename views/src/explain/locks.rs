//! Finds a lock that is taken again while its guard is held, so that the job waits for itself.

use std::collections::HashMap;

use quote::ToTokens;

use super::calls::{Calls, Step};
use super::effects::{Deed, Effect, Effects};
use super::note::{Note, Topic};
use super::origins::{Origin, Sought};
use super::subject::Subject;
use crate::source::{Call, Usage, abridged, lists};

/// One note for each call that takes a lock whose guard is held.
pub fn notes<'a>(calls: &Calls<'a>, locks: &Effects<'a>, subject: &Subject) -> Vec<Note> {
    let (mut notes, mut guards) = (Vec::new(), HashMap::<_, Vec<Effect>>::new());
    for &step in &calls.steps[subject.index] {
        let own = own(calls, step);
        let mut taken = (own.clone().into_iter()).chain(locks.behind(step, subject.block()));
        let first = taken.find_map(|second| {
            let guards = guards.get_mut(&(second.origin, second.cause.call.is_awaited))?;
            let lasts = |(end, _)| step.call.extent.end <= end;
            guards.retain(|it| it.cause.call.held.is_some_and(lasts));
            let shared = Deed::Locks { is_shared: true };
            let conflicts = |it: &&Effect| {
                (it.deed != shared || second.deed != shared) && is_held(it, step.call)
            };
            Some(guards.iter().find(conflicts)?.cause.call)
        });
        if let Some(first) = first {
            let text = |call: &Call| abridged(subject.body.source.excerpt(call.extent));
            let message = format!(
                "`{}` takes the lock again while the guard of `{}` from line {} is held",
                text(step.call),
                text(first),
                first.at.line()
            );
            let help = "The job then waits for itself, for ever. \
                        Use the guard that it has, or end that guard's scope first.";
            notes.push(Note::new(Topic::Guard, step.call.at, message, help).guessed());
        } else if let Some(taken) = own.or_else(|| returned(locks, step)) {
            let lock = (taken.origin.clone(), taken.cause.call.is_awaited);
            let guard = Effect::new(step, taken.deed, taken.origin);
            guards.entry(lock).or_default().push(guard);
        }
    }
    notes
}

/// The only lock that a function such as `fn state(&self) -> MutexGuard<State>` takes.
fn returned<'a>(locks: &Effects<'a>, step: Step<'a>) -> Option<Effect<'a>> {
    let result = &step.callee?.body.function.item.sig.output;
    let mut taken = locks.behind(step, step.caller.block());
    let is_guard = || result.to_token_stream().to_string().contains("Guard");
    (taken.next()).filter(|_| taken.next().is_none() && is_guard())
}

/// Whether a guard whose scope has not ended is sure to hold the same lock at a `later` call.
fn is_held(guard: &Effect, later: &Call) -> bool {
    let Step { caller, call, .. } = guard.cause;
    let between = call.extent.to(later.extent);
    // After `drop(guard)`, or any other move, the guard may be gone. So may the lock, after `node = next`.
    let holder = call.held.and_then(|it| it.1);
    let mut mentions = holder
        .into_iter()
        .flat_map(|it| caller.outline.mentions_of(it));
    let is_gone = mentions.any(|it| {
        let ends_it = it.usage == Usage::Value
            || it.is_captured
            || it.usage == Usage::Assigned && it.extent.end.0 < later.at.line();
        ends_it && between.contains(it.extent) && later.at.end <= it.reach
    });
    !is_gone && guard.origin.replacements(caller, between).next().is_none()
}

/// The effect of a step that is `lock()`, `read()` or `write()` on a variable, a field or a static.
pub fn own<'a>(calls: &Calls<'a>, step: Step<'a>) -> Option<Effect<'a>> {
    let Step { caller, call, .. } = step;
    let name = call
        .name
        .trim_start_matches("blocking_")
        .trim_end_matches("_owned");
    let lock = (call.receiver("Mutex RwLock"))
        .filter(|_| call.operands.len() == 1 && lists("lock read write", name))?;
    // One thread may lock these twice.
    let declared = caller.declaration_of(lock).to_lowercase();
    let is_reentrant = ["stdout", "stderr", "reentrant"]
        .iter()
        .any(|it| declared.contains(it));
    let is_later = call.wait.is_some() && !call.is_awaited;
    let origin = Origin::of(caller, lock, Sought::Lock)?;
    let is_shared = name == "read";
    (!is_reentrant && !is_later && calls.names.called(caller, call).is_none())
        .then(|| Effect::new(step, Deed::Locks { is_shared }, origin))
}
