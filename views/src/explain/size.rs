//! Follows the bytes of a future down to the value that has most of them.

use super::note::{Note, Topic};
use super::subject::{Subject, Subjects};
use crate::facts::{self, Field, Instance, Place, Role, in_bytes, types};
use crate::source::{Extent, Wait, abridged};

/// Why a future is as large as it is.
pub struct Cause {
    /// Such as "awaits `checksum`, which holds `buffer` (4,096 bytes) across line 12".
    pub path: String,
    /// The variable or the await in the function's own text at which the path begins.
    extent: Option<Extent>,
    help: &'static str,
    /// What could be to blame, the most exact first: the value at which the path ends, and then each
    /// future around that. Each has its place, how many calls away it is, and its bytes.
    suspects: Vec<(Place, usize, u64)>,
}

const HELD: &str = "If it is not needed after the await, end its scope with a block before that: \
                    `drop` does not free the bytes of a variable that was borrowed. Otherwise keep \
                    it on the heap, in a `Vec` or a `Box`.";
const TAKEN: &str = "A future has room for its arguments and captures from start to end. \
                     Pass a reference, or a `Box`.";
const AWAITED: &str = "An awaited future lies inside the one that awaits it. \
                       `Box::pin(future).await` moves it to the heap.";

/// A note, if the future has more than `limit` bytes.
pub fn note<'a>(subjects: &'a Subjects<'a>, subject: &'a Subject<'a>, limit: u64) -> Option<Note> {
    let facts = subject.facts?;
    let bytes =
        Some(facts.bytes().unwrap_or(facts.least_bytes())).filter(|&bytes| bytes > limit)?;
    let cause = cause(subjects, subject, limit);
    let own = subject.body.function.extent();
    let extent = cause
        .as_ref()
        .and_then(|it| it.extent)
        .filter(|&it| own.contains(it));
    let because = cause
        .as_ref()
        .map_or_else(String::new, |it| format!(" because it {}", it.path));
    let extent = extent.unwrap_or(Extent::of(&subject.body.function.item.sig.ident));
    let bound = if facts.bytes().is_some() {
        ""
    } else {
        "at least "
    };
    let message = format!("{} is {bound}{}{because}", subject.title(), in_bytes(bytes));
    let note = Note::new(
        Topic::Size,
        extent,
        message,
        cause.as_ref().map_or(HELD, |it| it.help),
    );
    // If the future is too large without a suspect too, it has another cause as well.
    let mut suspects = cause.into_iter().flat_map(|it| it.suspects);
    Some(
        match suspects.find(|it| bytes.saturating_sub(it.2) <= limit) {
            Some((place, depth, _)) => note.caused_by(place, depth),
            None => note,
        },
    )
}

/// That of the largest instance, unless it holds nothing. No future within `limit` is a suspect.
pub fn cause<'a>(
    subjects: &'a Subjects<'a>,
    subject: &'a Subject<'a>,
    limit: u64,
) -> Option<Cause> {
    let instance = subject.facts?.instances.first()?;
    let mut steps = vec![Step::largest(subject, instance)?];
    while let Some((callee, inner)) = steps[steps.len() - 1].future(subjects) {
        let Some(step) = Step::largest(callee, inner) else {
            break;
        };
        steps.push(step);
    }
    // A long way down to a few bytes would explain nothing.
    let is_spread = steps.len() > 1 && steps[steps.len() - 1].bytes * 8 < instance.bytes;
    let futures = steps
        .iter()
        .enumerate()
        .filter(|(_, it)| it.instance.bytes > limit);
    let mut suspects = Vec::from_iter(futures.map(|(depth, it)| {
        let name = Extent::of(&it.subject.body.function.item.sig.ident);
        (it.subject.place(name), depth, it.instance.bytes)
    }));
    steps.truncate(if is_spread { 1 } else { steps.len() });

    let mut path = String::new();
    for pair in steps.windows(2) {
        let title = pair[1].subject.title();
        path += &match (pair[0].own(), &pair[0].field.name) {
            (Some(_), Some(name)) => format!("holds `{name}`, a future of {title}, which "),
            _ => format!("awaits {title}, which "),
        };
    }
    let (first, last) = (&steps[0], &steps[steps.len() - 1]);
    let (deed, help) = last.describe(subject);
    path += &deed;
    if is_spread {
        path += ", whose bytes are spread over many values";
    }
    let value = last
        .own()
        .or(last.wait.map(|it| it.at))
        .filter(|_| !is_spread);
    suspects.extend(value.map(|it| (last.subject.place(it), steps.len() - 1, last.bytes)));
    suspects.reverse();
    Some(Cause {
        path,
        extent: first.own().or(first.wait.map(|wait| wait.at)),
        help,
        suspects,
    })
}

/// The largest value in the largest state of one future.
struct Step<'a> {
    subject: &'a Subject<'a>,
    instance: &'a Instance,
    field: &'a Field,
    bytes: u64,
    /// The fields of that state.
    fields: &'a [Field],
    wait: Option<&'a Wait>,
}

impl<'a> Step<'a> {
    fn largest(subject: &'a Subject<'a>, instance: &'a Instance) -> Option<Self> {
        // Of several that are equal, this takes the first.
        let states = instance.layout.states.iter().rev();
        let state =
            states.max_by_key(|state| state.fields.iter().filter_map(|it| it.bytes).sum::<u64>());
        let fields = state.map_or(&instance.layout.start, |state| &state.fields);
        let field = fields.iter().rev().max_by_key(|field| field.bytes)?;
        Some(Step {
            subject,
            instance,
            field,
            bytes: field.bytes.filter(|&bytes| bytes > 0)?,
            fields,
            wait: state.and_then(|state| facts::wait_of(state, &subject.outline)),
        })
    }

    /// Where the function itself declares or makes the value, unless that is what it awaits.
    fn own(&self) -> Option<Extent> {
        (self.subject.extent_of(self.field)).filter(|_| self.field.role != Role::Awaited)
    }

    /// The future of this project that is the largest part of the value.
    fn future(&self, subjects: &'a Subjects<'a>) -> Option<(&'a Subject<'a>, &'a Instance)> {
        let futures = subjects.report?.futures_in(&self.field.ty);
        let inside = futures.filter_map(|(body, instances)| {
            // One that is larger than the value lies behind a pointer.
            let fits = |it: &&Instance| it.bytes <= self.bytes && it.bytes < self.instance.bytes;
            Some((&subjects.all[body], instances.into_iter().find(fits)?))
        });
        inside
            .max_by_key(|(_, inner)| inner.bytes)
            .filter(|(_, inner)| inner.bytes * 4 >= self.bytes)
    }

    /// What the function does with the value, and what it could do instead.
    fn describe(&self, reader: &Subject) -> (String, &'static str) {
        let Step { subject, field, .. } = *self;
        let line = subject.line_for(reader, self.wait.map_or(subject.line(), |it| it.at.line()));
        let (what, size) = (subject.describe(field), in_bytes(self.bytes));
        let ty = abridged(&types::short(&field.ty));
        let is_its_argument = |it: &Field| {
            it.role == Role::Argument && (&it.name, it.place) == (&field.name, field.place)
        };
        let held = format!("holds {what} (`{ty}`, {size}) across {line}");
        match (field.role, self.wait) {
            (Role::Argument, _) => (format!("takes {what} (`{ty}`, {size})"), TAKEN),
            (Role::Capture, _) => (format!("captures {what} (`{ty}`, {size})"), TAKEN),
            (
                _,
                Some(Wait {
                    macro_name: Some(name),
                    ..
                }),
            ) if self.own().is_none() => {
                (format!("waits in `{name}!` ({size}) at {line}"), AWAITED)
            }
            (Role::Awaited, Some(wait)) => {
                let future = wait.futures.first().map_or(wait.extent, |it| it.extent);
                let future = abridged(subject.body.source.excerpt(future));
                (format!("awaits `{future}` ({size}) at {line}"), AWAITED)
            }
            _ if self.fields.iter().any(is_its_argument) => {
                (held + ", and once more as its argument", TAKEN)
            }
            _ => (held, HELD),
        }
    }
}
