//! Gathers all that is said about each function, for either format.

use std::collections::HashSet;

use super::calls::Calls;
use super::note::{Note, Topic};
use super::received::Losses;
use super::subject::{Subject, Subjects};
use super::{blocking, crossings, held, lingering, races, send, size};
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
    let calls = Calls::new(subjects, sources);
    let losses = Losses::new(&calls);
    let mut blocking_calls = HashSet::new();
    let explain = |&index: &usize| {
        let subject = &subjects.all[index];
        let body = subject.body;
        let mut notes = match subjects.report.filter(|_| subject.has_types()) {
            Some(report) => held::notes(subject, &report.forbidden[body.file]),
            None => lingering::notes(subject),
        };
        let guards: Vec<_> = notes.iter().map(|note| note.extent).collect();
        let mut others = crossings::notes(subject);
        others.retain(|note| {
            note.topic != Topic::Destructor || !guards.iter().any(|it| it.contains(note.extent))
        });
        notes.extend(others);
        let certain = send::notes(subjects, &calls, subject);
        // What rustc has said makes a guess needless.
        notes.retain(|note| note.topic != Topic::Send || certain.is_empty());
        notes.extend(certain);
        notes.extend(size::note(subjects, subject, max_bytes));
        notes.extend(races::notes(subjects, &losses, subject));

        // A call in an `async` block is found with the function around that, too.
        let found = blocking::calls(body.function).into_iter();
        let found = found.filter(|call| blocking_calls.insert((body.file, call.span.start())));
        notes.extend(found.map(|call| {
            Note {
                topic: Topic::Blocking,
                extent: call.span.into(),
                message: format!("`{}` blocks the thread instead of suspending", call.name),
                help: "No other job runs on this thread meanwhile. \
                   Await an async version, or move the call to another thread."
                    .to_owned(),
            }
        }));
        notes.sort_by_key(|note| note.extent.start);
        Explanation {
            subject,
            size_cause: size::cause(subjects, subject).map(|cause| cause.path),
            notes,
        }
    };
    selected.iter().map(explain).collect()
}
