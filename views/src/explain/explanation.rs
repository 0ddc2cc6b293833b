//! Gathers all that is said about each function, for either format.

use std::collections::HashMap;

use super::calls::Calls;
use super::effects::Effects;
use super::note::{Caller, Note, Topic};
use super::subject::{Subject, Subjects};
use super::{blocking, crossings, held, lingering, locks, races, received, send, size};
use crate::source::Source;

/// One function, with what is found out about it beyond its machine and its layout.
pub struct Explanation<'a> {
    /// The function.
    pub subject: &'a Subject<'a>,
    /// Where most of its bytes are, as in "awaits `f`, which holds `buffer` across line 12".
    pub size_cause: Option<String>,
    /// In the order of the source.
    pub notes: Vec<Note>,
}

/// Explains the functions at the `selected` positions. One of more than `max_bytes` gets a note.
pub fn all<'a>(
    subjects: &'a Subjects<'a>,
    sources: &'a [Source],
    selected: &[usize],
    max_bytes: u64,
) -> Vec<Explanation<'a>> {
    let calls = Calls::new(subjects, sources, selected);
    let steps = |subject: &Subject| calls.steps[subject.index].iter();
    let blocks = Effects::spread(&calls, |it| {
        steps(it)
            .filter_map(|&it| blocking::own(&calls, it))
            .collect()
    });
    let locking = Effects::spread(&calls, |it| {
        steps(it).filter_map(|&it| locks::own(&calls, it)).collect()
    });
    let losses = received::losses(&calls);
    let explain = |&index: &usize| {
        let subject = &subjects.all[index];
        let body = subject.body;
        let mut notes = match subjects.report.filter(|_| subject.has_types()) {
            Some(report) => held::notes(subject, &report.forbidden[body.file]),
            None => lingering::notes(&calls, subject),
        };
        let guards: Vec<_> = notes.iter().map(|note| note.extent).collect();
        let mut others = crossings::notes(&calls, subject);
        others.retain(|note| {
            note.topic != Topic::Destructor || !guards.iter().any(|it| it.contains(note.extent))
        });
        notes.extend(others);
        let certain = send::notes(&calls, subject);
        // What rustc has said makes a guess needless.
        notes.retain(|note| note.topic != Topic::Send || certain.is_empty());
        notes.extend(certain);
        notes.extend(size::note(subjects, subject, max_bytes));
        notes.extend(races::notes(&calls, &losses, subject));
        notes.extend(locks::notes(&calls, &locking, subject));
        notes.extend(blocking::notes(&calls, &blocks, subject));
        notes.retain(|note| !note.is_allowed(sources, body.file));
        Explanation {
            subject,
            size_cause: size::cause(subjects, subject, max_bytes).map(|cause| cause.path),
            notes,
        }
    };
    let mut explanations = Vec::from_iter(selected.iter().map(explain));
    gather_callers(&mut explanations);
    explanations
}

/// Of the notes that share a cause, keeps the one nearest to it, and lists the others under that.
fn gather_callers(explanations: &mut [Explanation]) {
    let mut shared = Vec::new();
    for (index, each) in explanations.iter_mut().enumerate() {
        let those = each.notes.extract_if(.., |note| note.cause.is_some());
        shared.extend(those.map(|note| (index, note)));
    }
    shared.sort_by_key(|(_, note)| note.cause.map(|(_, depth)| depth));
    let mut nearest = HashMap::new();
    for (index, note) in shared {
        let (subject, own) = (
            explanations[index].subject,
            (index, explanations[index].notes.len()),
        );
        let (holder, at) = *nearest
            .entry((note.topic, note.cause.map(|it| it.0)))
            .or_insert(own);
        // One place can keep a function from being `Send` in two ways.
        if (holder, at) == own || holder == index && note.topic == Topic::Send {
            explanations[index].notes.push(note);
        } else {
            explanations[holder].notes[at].callers.push(Caller {
                name: subject.body.function.name.clone(),
                path: subject.body.source.path.display().to_string(),
                place: subject.place(note.extent),
            });
        }
    }
    for each in explanations {
        each.notes.sort_by_key(|note| note.extent.start);
    }
}
