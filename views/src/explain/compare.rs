//! Says why rustc's future and our frame differ at one await.

use unawait_transform::{Absence, Kept, Reason};

use super::subject::{Subject, Suspension};
use crate::facts::{Field, Role, types};

/// Why rustc keeps a field that our frame does not.
pub fn why_only_theirs(
    subject: &Subject,
    suspension: &Suspension,
    field: &Field,
) -> Option<&'static str> {
    if suspension.kept(field).is_some() {
        return None;
    }
    Some(match (field.role, suspension.absence(field)) {
        (Role::Awaited, _) => return None,
        (Role::Argument, _) => "the call put it here, and the room is not used again",
        (Role::Capture, _) => "a capture has its room from start to end",
        (Role::DropFlag, _) => "tells whether a value is still to be dropped",
        (_, Some(Absence::Empty)) if field.borrowed => {
            "moved, but it was borrowed, so it stays until its scope ends"
        }
        (_, Some(Absence::Empty)) => "only its parts were moved, so it stays until its scope ends",
        (_, Some(Absence::Dead)) if field.dropped => "its destructor runs when its scope ends",
        (_, Some(Absence::Dead)) if field.borrowed => {
            "dead, but it was borrowed, so it stays until its scope ends"
        }
        (_, Some(Absence::Dead)) => "rustc counts a later use of it",
        // Our frame has these too, inside the future that stands for the whole macro.
        _ if subject.extent_of(field).is_none() && suspension.opaque_macro().is_some() => {
            return None;
        }
        _ if subject.extent_of(field).is_none() => "a macro made it",
        (Role::Temporary, None) => "a temporary lasts to the end of its statement",
        (Role::Variable, None) => return None,
    })
}

/// The variables that our frame keeps and rustc does not, each with the reason.
pub fn only_ours<'a>(
    subject: &Subject,
    suspension: &Suspension<'a>,
) -> Vec<(&'a Kept, &'static str)> {
    let kept = suspension.ours.into_iter().flat_map(|point| &point.kept);
    let extra =
        kept.filter(|it| !it.variable.temporary && suspension.field(&it.variable).is_none());
    let why = |kept: &Kept| {
        let is_plain = subject.type_of(&kept.variable).map(types::is_plain);
        match (kept.reason, is_plain) {
            (Reason::Destructor, _) => "its type shows that there is nothing to drop",
            (Reason::Borrowed, Some(true)) => "its type shows that nothing points into it",
            (Reason::Borrowed, _) => "it was taken by value, where we guessed a borrow",
            (Reason::Live, _) if suspension.opaque_macro().is_some() => {
                "the macro has read it before it waits"
            }
            (Reason::Live, _) => "it is moved, or rustc sees no later read",
        }
    };
    extra.map(|kept| (kept, why(kept))).collect()
}

/// The name of a field's row.
pub fn name(subject: &Subject, field: &Field) -> String {
    match (field.role, &field.name) {
        (Role::Awaited, _) => "(awaited)".to_owned(),
        (Role::DropFlag, _) => "(drop flag)".to_owned(),
        (Role::Argument, Some(name)) => format!("(argument {name})"),
        (Role::Variable, Some(name)) if subject.extent_of(field).is_none() => {
            format!("(a macro's {name})")
        }
        (_, Some(name)) => name.clone(),
        (_, None) => match subject.extent_of(field) {
            Some(extent) => crate::source::abridged(subject.body.source.excerpt(extent)),
            None => "(temporary)".to_owned(),
        },
    }
}
