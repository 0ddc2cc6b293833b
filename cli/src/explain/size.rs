//! Follows the bytes of a future down to the value that has most of them.

use super::note::{Note, Topic};
use super::subject::{Subject, Subjects};
use crate::rustc::{Field, Instance, Role, in_bytes, types};
use crate::source::{Extent, abridged};

/// Why a future is as large as it is.
pub struct Cause {
    /// Such as "awaits `checksum`, which holds `buffer` (4,096 bytes) across line 12".
    pub path: String,
    /// The variable or the await in the function's own text at which the path begins.
    extent: Option<Extent>,
    help: &'static str,
}

const HELD: &str = "If it is not needed after the await, end its scope with a block before that: \
                    `drop` does not free the bytes of a variable that was borrowed. Otherwise keep \
                    it on the heap, in a `Vec` or a `Box`.";
const TAKEN: &str = "A future has room for its arguments and captures from start to end. \
                     Pass a reference, or a `Box`.";
const AWAITED: &str = "An awaited future lies inside the one that awaits it. \
                       `Box::pin(future).await` moves it to the heap.";

/// A note, if the future has more than `limit` bytes.
pub fn note(subjects: &Subjects, subject: &Subject, limit: u64) -> Option<Note> {
    let bytes = subject.facts?.bytes().filter(|&bytes| bytes > limit)?;
    let cause = cause(subjects, subject);
    let own = subject.body.function.extent();
    let extent = cause
        .as_ref()
        .and_then(|it| it.extent)
        .filter(|&it| own.contains(it));
    let because = cause
        .as_ref()
        .map_or_else(String::new, |it| format!(" because it {}", it.path));
    Some(Note {
        topic: Topic::Size,
        extent: extent.unwrap_or(Extent::of(&subject.body.function.item.sig.ident)),
        message: format!("{} is {}{because}", subject.title(), in_bytes(bytes)),
        help: cause.map_or(AWAITED, |it| it.help).to_owned(),
    })
}

/// That of the largest instance, unless it holds nothing.
pub fn cause(subjects: &Subjects, subject: &Subject) -> Option<Cause> {
    descend(
        subjects,
        subject,
        subject.facts?.instances.first()?,
        subject,
    )
}

fn descend(
    subjects: &Subjects,
    subject: &Subject,
    instance: &Instance,
    reader: &Subject,
) -> Option<Cause> {
    let states = instance.layout.states.iter().rev();
    let known = |fields: &[Field]| fields.iter().filter_map(|it| it.bytes).sum::<u64>();
    let state = states.max_by_key(|state| known(&state.fields));
    let fields = state.map_or(&instance.layout.start, |state| &state.fields);
    let field = fields.iter().rev().max_by_key(|field| field.bytes)?;
    let bytes = field.bytes.filter(|&bytes| bytes > 0)?;
    let suspension = state.map(|state| subject.suspension(state));
    let wait = suspension.as_ref().and_then(|it| it.wait);
    let line = subject.line_for(reader, suspension.as_ref().map_or(0, |it| it.line));
    let (what, size) = (subject.describe(field), in_bytes(bytes));
    let own = subject
        .extent_of(field)
        .filter(|_| field.role != Role::Awaited);

    // A future of this project that makes up most of the field has a cause of its own.
    let futures = subjects.report?.futures_in(&field.ty);
    let inner = futures.filter_map(|(body, instances)| {
        let fitting = instances
            .into_iter()
            .find(|it| it.bytes <= bytes && 2 * it.bytes >= bytes);
        Some((&subjects.all[body], fitting?)).filter(|(_, it)| it.bytes < instance.bytes)
    });
    if let Some((callee, inner)) = inner.max_by_key(|(_, inner)| inner.bytes) {
        let (title, deeper) = (callee.title(), descend(subjects, callee, inner, reader));
        let step = match own {
            Some(_) if field.name.is_some() => format!("holds {what}, a future of {title}"),
            _ => format!("awaits {title}"),
        };
        return Some(Cause {
            path: match &deeper {
                Some(deeper) => format!("{step}, which {}", deeper.path),
                None => format!("{step} ({size}) at {line}"),
            },
            extent: own.or(wait.map(|wait| wait.at)),
            help: deeper.map_or(AWAITED, |deeper| deeper.help),
        });
    }

    let ty = abridged(&types::short(&field.ty));
    let (mut path, help) = match (field.role, wait) {
        (Role::Argument, _) => (format!("takes {what} (`{ty}`, {size})"), TAKEN),
        (Role::Capture, _) => (format!("captures {what} (`{ty}`, {size})"), TAKEN),
        (_, Some(wait)) if own.is_none() && wait.macro_name.is_some() => {
            let name = wait.macro_name.as_deref().unwrap_or_default();
            (format!("waits in `{name}!` ({size}) at {line}"), AWAITED)
        }
        (Role::Awaited, Some(wait)) => {
            let future = wait.futures.first().map(Extent::of).unwrap_or(wait.extent);
            let future = abridged(subject.body.source.excerpt(future));
            (format!("awaits `{future}` ({size}) at {line}"), AWAITED)
        }
        _ => (format!("holds {what} (`{ty}`, {size}) across {line}"), HELD),
    };
    let is_twice = |it: &Field| {
        it.role == Role::Argument && (&it.name, it.place) == (&field.name, field.place)
    };
    let help = match field.role == Role::Variable && fields.iter().any(is_twice) {
        true => {
            path += ", and once more as its argument";
            TAKEN
        }
        false => {
            if 2 * bytes < known(fields) {
                path += &format!(
                    ", beside {} of smaller values",
                    in_bytes(known(fields) - bytes)
                );
            }
            help
        }
    };
    Some(Cause {
        path,
        extent: own.or(wait.map(|wait| wait.at)),
        help,
    })
}
