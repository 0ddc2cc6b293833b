//! What is dropped if a function is cancelled at one await.

use std::cmp::Reverse;
use std::collections::HashSet;

use unawait_transform::{Absence, State, Variable};

use super::lingering;
use super::subject::Subject;
use crate::facts::types;
use crate::source::{Usage, Value};

/// The values that go with a cancelled future.
pub struct Dropped<'a> {
    /// The variables that were moved into what is awaited. They go first, with that.
    pub moved: Vec<&'a Variable>,
    /// Then the function's own, in the order of their drops. Without types, all that may have a
    /// destructor.
    pub own: Vec<&'a Variable>,
}

/// Those of one suspension point.
pub fn at<'a>(subject: &Subject, point: &'a State) -> Dropped<'a> {
    let outline = &subject.outline;
    let may_have_destructor = |variable: &&Variable| {
        if let Some(ty) = subject.type_of(variable) {
            return !types::is_plain(ty);
        }
        let binding = outline
            .binding_at(variable.span)
            .filter(|_| !variable.temporary);
        let binding = binding.map(|binding| &outline.bindings[binding]);
        !variable.plain && !binding.is_some_and(|it| it.is_reference() || lingering::is_plain(it))
    };

    let mut taken = HashSet::new();
    for future in outline
        .wait_at(point.span)
        .iter()
        .flat_map(|it| &it.futures)
    {
        moved_into(subject, future, &mut taken);
    }
    let is_taken = |variable: &&Variable| {
        outline
            .binding_at(variable.span)
            .is_some_and(|it| taken.contains(&it))
    };
    let absent = |absence| {
        point
            .left
            .iter()
            .filter(move |it| it.absence == absence)
            .map(|it| &it.variable)
    };
    let suspensions = subject.suspensions();
    let theirs = suspensions.iter().find(|it| it.is_at(point));
    let kept = point.kept.iter().map(|kept| &kept.variable);
    // Only types tell that `command.run().await` takes `command` by value.
    let consumed = (kept.clone())
        .filter(|it| !it.temporary && theirs.is_some_and(|theirs| theirs.field(it).is_none()));
    // After `tokio::pin!(timer)`, the name is the pinned one's.
    let is_pinned = |old: &Variable| {
        kept.clone().any(|it| {
            it.name == old.name && outline.binding_at(it.span) == outline.binding_at(old.span)
        })
    };
    let moved: Vec<_> = absent(Absence::Empty)
        .filter(|it| is_taken(it) && !is_pinned(it))
        .chain(consumed)
        .filter(is_taken)
        .filter(may_have_destructor)
        .collect();

    // A dead value that our frame lets go early is still there in rustc's future.
    let mut own: Vec<_> = kept
        .chain(absent(Absence::Dead))
        .filter(may_have_destructor)
        .collect();
    if let Some(theirs) = theirs {
        own.retain(|variable| theirs.field(variable).is_some_and(|it| it.dropped));
    }
    // Variables go youngest first. A block's captures go last, in the order in which it names them.
    let extent = subject.body.function.extent();
    let first_use_of_capture = |variable: &Variable| {
        let is_outside = !extent.contains(variable.span.into());
        let binding = outline.binding_at(variable.span).filter(|_| is_outside)?;
        outline.mentions_of(binding).map(|it| it.extent).min()
    };
    let made_at = |variable: &Variable| (variable.span.start(), !variable.temporary);
    own.sort_by_cached_key(|it| (first_use_of_capture(it), Reverse(made_at(it))));
    Dropped { moved, own }
}

/// Adds each variable that `future` may take by value, also by way of `let future = send(message)`.
fn moved_into(subject: &Subject, future: &Value, taken: &mut HashSet<usize>) {
    let outline = &subject.outline;
    let future = match future.usage {
        Usage::Value => outline.resolved(future),
        _ => return,
    };
    // What an earlier await in the same expression took is gone with that.
    let earlier = future.extent.among(&outline.waits, |it| it.extent);
    let earlier = Vec::from_iter(earlier.filter(|it| it.macro_name.is_none()));
    // An `async move` block takes whatever it names.
    let is_block = outline.call(future).is_some_and(|it| it.name == "async");
    for mention in outline.mentions_in(future.extent) {
        let is_moved = is_block
            || matches!(
                mention.usage,
                Usage::Value | Usage::Called | Usage::Receiver(_)
            );
        if is_moved && !earlier.iter().any(|it| it.extent.contains(mention.extent)) {
            taken.insert(mention.binding);
        }
    }
}
