//! The notes that our machine's frame gives: guards by their names, and values kept only to be dropped.

use std::collections::BTreeMap;

use unawait_transform::{Reason, Variable};

use super::guards::Guard;
use super::note::{Note, Topic, listed};
use super::subject::Subject;
use super::temporaries;
use crate::facts::Role;

/// How the note on a destructor ends, if rustc has found one.
pub const FOR_DESTRUCTOR: &str = "only for its destructor";
/// How it ends without types, when the value may as well be a number.
pub const IN_CASE: &str = "only in case it has a destructor";

/// At most one note for each variable. Where rustc gave types, those find the guards instead.
pub fn notes(subject: &Subject) -> Vec<Note> {
    let (mut crossings, suspensions) = (BTreeMap::new(), subject.suspensions());
    for point in subject.points() {
        let theirs = suspensions.iter().filter(|it| it.is_at(point));
        for kept in &point.kept {
            let variable = &kept.variable;
            let mut fields = theirs.clone().filter_map(|it| it.field(variable));
            if subject.has_types() && !fields.any(|it| it.dropped && it.role != Role::Capture) {
                continue;
            }
            let identity = (variable.span.start(), &variable.name);
            let labels = Vec::new();
            let crossing = crossings
                .entry(identity)
                .or_insert(Crossing { variable, labels });
            crossing.labels.push((&point.label, kept.reason));
        }
    }
    let notes = crossings
        .into_values()
        .filter_map(|crossing| match subject.has_types() {
            true => crossing.destructor(subject),
            false => crossing.guard().or_else(|| crossing.destructor(subject)),
        });
    notes.collect()
}

/// One variable, and each label that it crosses.
struct Crossing<'machine> {
    variable: &'machine Variable,
    labels: Vec<(&'machine str, Reason)>,
}

impl Crossing<'_> {
    fn guard(&self) -> Option<Note> {
        let (guard, labels) = (Guard::by_name(self.variable)?, self.labels_where(|_| true)?);
        let subject = temporaries::in_sentence(self.variable);
        Some(Note {
            topic: Topic::Guard,
            extent: self.variable.span.into(),
            message: format!(
                "{subject} looks like {}, held across {labels}",
                guard.noun()
            ),
            help: guard.help().to_owned(),
        })
    }

    fn destructor(&self, holder: &Subject) -> Option<Note> {
        // Nothing can be done about what a macro leaves.
        let labels =
            self.labels_where(|reason| reason == Reason::Destructor && !self.variable.of_macro)?;
        let subject = temporaries::in_sentence(self.variable);
        let binding = holder.outline.binding_at(self.variable.span);
        let (purpose, condition) = match holder.has_types() {
            true => (FOR_DESTRUCTOR, "If that may run sooner"),
            false
                if self.variable.written_type.is_none()
                    && !self.variable.temporary
                    && self.variable.name != "self" =>
            {
                (
                    IN_CASE,
                    "Its type is not written: if it is a number or the like, write that. If it has a destructor that may run sooner",
                )
            }
            false => (IN_CASE, "If it has one that may run sooner"),
        };
        let is_argument = self.variable.written_type.is_some() && self.variable.origin.is_none();
        let cure = if self.variable.temporary && is_argument {
            "give it a name and `drop` it before the await: a parameter lasts until the function ends."
        } else if self.variable.temporary {
            "compute what you need in a `let` of its own."
        } else if binding.is_some_and(|it| holder.outline.bindings[it].parameter) {
            "`drop` what is left of it before the await: a parameter lasts until the function ends."
        } else {
            "end its scope with a block before the await. \
             After a `drop`, rustc still keeps the bytes of a variable that was borrowed."
        };
        Some(Note {
            topic: Topic::Destructor,
            extent: self.variable.span.into(),
            message: format!("{subject} is kept across {labels} {purpose}"),
            help: format!("{condition}, {cure}"),
        })
    }

    fn labels_where(&self, wanted: impl Fn(Reason) -> bool) -> Option<String> {
        let labels = self.labels.iter().filter(|&&(_, reason)| wanted(reason));
        let labels: Vec<_> = labels.map(|&(label, _)| label).collect();
        (!labels.is_empty()).then(|| listed(&labels))
    }
}
