//! The notes that our machine's frame gives: guards by their names, and values kept only to be dropped.

use std::collections::BTreeMap;

use unawait_transform::{Reason, Variable};

use super::calls::Calls;
use super::guards::Guard;
use super::note::{Note, Topic, listed};
use super::subject::Subject;
use super::temporaries;
use crate::facts::{Field, Role, types::Shape};
use crate::source::Extent;

/// Without types, a note for each guard. With them, for each value that is kept for its destructor.
pub fn notes(calls: &Calls, subject: &Subject) -> Vec<Note> {
    let (mut crossings, suspensions) = (BTreeMap::new(), subject.suspensions());
    for point in calls.points(subject) {
        let theirs = suspensions.iter().filter(|it| it.is_at(point));
        for kept in &point.kept {
            let variable = &kept.variable;
            let mut fields = theirs.clone().filter_map(|it| it.field(variable));
            // To be kept until it is dropped is what a guard or a permit is for.
            let is_idle = |it: &Field| {
                let name = Shape::of(&it.ty).path().to_owned();
                it.dropped
                    && it.role != Role::Capture
                    && !name.ends_with("Guard")
                    && !name.ends_with("Permit")
            };
            if subject.has_types() && !fields.any(is_idle) {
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
            false => crossing.guard(calls, subject),
        });
    notes.collect()
}

/// One variable, and each label that it crosses.
struct Crossing<'machine> {
    variable: &'machine Variable,
    labels: Vec<(&'machine str, Reason)>,
}

impl Crossing<'_> {
    fn guard(&self, calls: &Calls, holder: &Subject) -> Option<Note> {
        let returned = || {
            let outline = &holder.outline;
            let call = match outline.binding_at(self.variable.span) {
                Some(it) => outline.call(outline.bindings[it].value()?),
                None => outline.result_at(Extent::of(self.variable.origin.as_ref()?)),
            };
            let call = call.filter(|it| !it.is_awaited)?;
            Guard::returned_by(calls.names.called(holder, call)?)
        };
        let guard = Guard::by_name(holder, self.variable).or_else(returned)?;
        let labels = self.labels_where(|_| true)?;
        let subject = temporaries::in_sentence(self.variable);
        let message = format!(
            "{subject} looks like {}, held across {labels}",
            guard.noun()
        );
        Some(guard.note(self.variable.span.into(), message).guessed())
    }

    fn destructor(&self, holder: &Subject) -> Option<Note> {
        // Nothing can be done about what a macro leaves.
        let labels =
            self.labels_where(|reason| reason == Reason::Destructor && !self.variable.of_macro)?;
        let subject = temporaries::in_sentence(self.variable);
        let binding = holder.outline.binding_at(self.variable.span);
        let is_argument = self.variable.written_type.is_some() && self.variable.origin.is_none();
        let cure = if self.variable.temporary && is_argument {
            "give it a name and `drop` it before the await: a parameter lasts until the function ends."
        } else if self.variable.temporary {
            "compute what you need in a `let` of its own."
        } else if binding.is_some_and(|it| holder.outline.bindings[it].parameter.is_some()) {
            "`drop` what is left of it before the await: a parameter lasts until the function ends."
        } else {
            "end its scope with a block before the await. \
             After a `drop`, rustc still keeps the bytes of a variable that was borrowed."
        };
        let message = format!("{subject} is kept across {labels} only for its destructor");
        let help = format!("If that may run sooner, {cure}");
        Some(Note::new(
            Topic::Destructor,
            self.variable.span.into(),
            message,
            help,
        ))
    }

    fn labels_where(&self, wanted: impl Fn(Reason) -> bool) -> Option<String> {
        let labels = self.labels.iter().filter(|&&(_, reason)| wanted(reason));
        let labels: Vec<_> = labels.map(|&(label, _)| label).collect();
        (!labels.is_empty()).then(|| listed(&labels))
    }
}
