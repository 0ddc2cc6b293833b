//! The guards that rustc's future holds across an await, found by their types.

use unawait_transform::Absence;

use super::guards::Guard;
use super::note::{Note, listed};
use super::subject::{Subject, Suspension};
use crate::facts::types::{self, Shape};
use crate::facts::{Field, Role};
use crate::source::{Extent, Usage};

/// One note for each guard. `forbidden` holds the paths of more types that count as guards.
pub fn notes(subject: &Subject, forbidden: &[String]) -> Vec<Note> {
    let mut held: Vec<(&Field, Guard, Vec<String>)> = Vec::new();
    for suspension in subject.suspensions() {
        for field in &suspension.theirs.fields {
            let Some(guard) = Guard::by_type(&field.ty, forbidden) else {
                continue;
            };
            if field.role == Role::Argument || is_given_up(subject, &suspension, field) {
                continue;
            }
            let line = suspension.line.to_string();
            match held
                .iter_mut()
                .find(|it| (it.0.place, &it.0.ty) == (field.place, &field.ty))
            {
                Some((_, _, lines)) => lines.extend((!lines.contains(&line)).then_some(line)),
                None => held.push((field, guard, vec![line])),
            }
        }
    }
    let note = |(field, guard, lines): (&Field, Guard, Vec<String>)| {
        let is_bare = Guard::by_type(Shape::of(&field.ty).path(), forbidden).is_some();
        let own = subject
            .extent_of(field)
            .filter(|&it| subject.body.function.extent().contains(it));
        let message = format!(
            "{} {} {} (`{}`), held across line{} {}",
            subject.describe(field),
            if is_bare { "is" } else { "can hold" },
            guard.noun(),
            types::short(&field.ty),
            if lines.len() == 1 { "" } else { "s" },
            listed(&lines),
        );
        guard.note(
            own.unwrap_or(Extent::of(&subject.body.function.item.sig.ident)),
            message,
        )
    };
    held.into_iter().map(note).collect()
}

/// Whether rustc keeps only the bytes of the guard here: it was dropped, or a pattern took it out.
fn is_given_up(subject: &Subject, suspension: &Suspension, field: &Field) -> bool {
    let (outline, Some(extent)) = (&subject.outline, subject.extent_of(field)) else {
        return false;
    };
    if field.role == Role::Temporary {
        // `match lock() { Ok(guard) => .. }` gets one note, on `guard`.
        let takes_it = |other: &Field| {
            let declared = subject
                .extent_of(other)
                .filter(|_| other.role == Role::Variable);
            let variable = declared.and_then(|it| outline.declared_in(it));
            let mut values = variable
                .into_iter()
                .flat_map(|it| outline.bindings[it].values());
            values.any(|it| it.extent == extent) && Guard::by_type(&other.ty, &[]).is_some()
        };
        return !field.dropped || suspension.theirs.fields.iter().any(takes_it);
    }
    // A guard that was handed to the awaited call is still held.
    let is_handed_on = suspension.wait.is_some_and(|wait| {
        outline.mentions_in(wait.extent).any(|mention| {
            mention.usage == Usage::Value
                && extent.contains(Extent::of(&outline.bindings[mention.binding].name))
        })
    });
    suspension.absence(field) == Some(Absence::Empty) && !is_handed_on
}
