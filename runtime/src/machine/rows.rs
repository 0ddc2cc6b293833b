//! Reads the table at the end of a machine, and decides which values may be shown.
//!
//! A row is `"total: live 1-2, borrowed 3 lent"`: the variable, then each run of labels that it
//! crosses, with the reason. Words after that say what the macro could not rule out there:
//!
//! | word | the value is hidden, since |
//! | --- | --- |
//! | `moved` | it may not be whole |
//! | `lent` | something may hold a `&mut` to it |
//! | `stale` | what it points into may have gone or changed |
//! | `lent-unless-plain:name` | the same, unless `name` is a number, a `String` or the like |
//! | `lent-unless-shared:name` | the same, unless `name` is no `&mut`, and costs no `Send` |
//!
//! `awaited` hides nothing: it says that the future which is awaited there may point into the
//! value. A label in brackets, `(For 9)`, is one where the machine never stops: all is hidden
//! there. Where two variables have one name, a row starts with `"name as field"`.

use std::ops::RangeInclusive;
use std::panic::Location;
use std::str::SplitAsciiWhitespace;

use super::listed::Listed;
use crate::frames::table::{Row, Table};
use crate::frames::view::{Hidden, Reason};

/// What a machine writes its table to: its labels, and then each slot, oldest first.
#[derive(Default)]
pub struct Rows<'frame> {
    file: &'static str,
    label: usize,
    /// Like `"greet: Start 9, FetchName 10"`.
    labels: &'static str,
    slots: Vec<(Listed<'frame>, &'static str)>,
}

impl<'frame> Rows<'frame> {
    /// The row for the labels. The frame stands at the one with this number.
    #[inline]
    #[track_caller]
    pub fn labels(&mut self, label: usize) -> &mut &'static str {
        (self.file, self.label) = (Location::caller().file(), label);
        &mut self.labels
    }

    /// The row for the next slot.
    #[inline]
    pub fn of(&mut self, slot: Listed<'frame>) -> &mut &'static str {
        let position = self.slots.len();
        self.slots.push((slot, ""));
        &mut self.slots[position].1
    }

    /// # Safety
    /// Each row is true of its slot, whose frame is not running.
    pub(super) unsafe fn describe(&self, table: &mut Table) {
        head(table, self.file, self.label, self.labels);

        let is_passed = self
            .labels
            .split(',')
            .nth(self.label)
            .is_none_or(|it| it.ends_with(')'));
        for (slot, row) in &self.slots {
            // SAFETY: the caller has promised the same.
            unsafe { add(table, &self.slots, row, slot, is_passed) }
        }
    }
}

fn head(table: &mut Table, file: &'static str, label: usize, text: &'static str) {
    let (function, labels) = text.split_once(':').unwrap_or_default();
    let labels = labels.split(',').filter_map(|label| {
        let mut words = label.trim_matches([' ', '(', ')']).split(' ');
        Some((words.next()?, words.next()?.parse().ok()?))
    });
    table.head((function, file), label, labels);
}

/// A row's variable, its field in the frame, and its runs.
fn split(row: &str) -> (&str, &str, &str) {
    let (names, runs) = row.split_once(':').unwrap_or((row, ""));
    let (name, field) = names.split_once(" as ").unwrap_or((names, names));
    (name, field, runs)
}

/// Labels in a row that a variable crosses in the same way.
struct Run {
    reason: Reason,
    labels: RangeInclusive<usize>,
    doubts: SplitAsciiWhitespace<'static>,
}

impl Run {
    fn parse(text: &'static str) -> Option<Run> {
        let mut words = text.split_ascii_whitespace();
        let (reason, labels) = (words.next()?, words.next()?);
        let (first, last) = labels.split_once('-').unwrap_or((labels, labels));
        Some(Run {
            reason: match reason {
                "borrowed" => Reason::Borrowed,
                "live" => Reason::Live,
                _ => Reason::Destructor,
            },
            labels: first.parse().ok()?..=last.parse().ok()?,
            doubts: words,
        })
    }
}

/// # Safety
/// The row is true of the slot, whose frame is not running.
unsafe fn add(
    table: &mut Table,
    all: &[(Listed<'_>, &'static str)],
    row: &'static str,
    slot: &Listed<'_>,
    is_passed: bool,
) {
    let (name, _, runs) = split(row);
    let runs: Vec<Run> = runs.split(',').filter_map(Run::parse).collect();
    let at = |label| runs.iter().find(|run| run.labels.contains(&label));
    let here = at(table.label());
    let words = || here.into_iter().flat_map(|run| run.doubts.clone());
    let is_ruled_out = |condition: &str| {
        let (kind, field) = condition.split_once(':').unwrap_or_default();
        let other = all.iter().find(|(_, row)| split(row).1 == field);
        other.is_some_and(|(other, _)| match kind {
            "plain" => other.is_data,
            // For just these types the check has its borrow: see `gates!`.
            _ => {
                other.readers.debug.is_some()
                    && !other.is_unique
                    && (other.is_sync || other.is_data || other.needs_drop)
            }
        })
    };
    let doubt = words().find_map(
        |word| match word.split_once("-unless-").unwrap_or((word, "")) {
            (_, condition) if is_ruled_out(condition) => None,
            ("moved", _) => Some(Hidden::Moved),
            ("lent", _) => Some(Hidden::Lent),
            ("stale", _) => Some(Hidden::Stale),
            _ => None,
        },
    );
    // rustc's own future holds each argument and whatever has a destructor, so `Send` covers those.
    let is_on_its_thread = slot.is_data || slot.is_sync || slot.needs_drop || at(0).is_some();
    let row = Row {
        name,
        type_name: (slot.type_name)(),
        size: slot.size,
        address: slot.address.addr(),
        readers: slot.readers,
        is_std: slot.is_data || slot.readers.plain.is_some(),
        hidden: (!is_on_its_thread)
            .then_some(Hidden::NotSync)
            .or(doubt)
            .or(is_passed.then_some(Hidden::Lent)),
        is_borrowed_by_awaited: words().any(|word| word == "awaited"),
    };
    // SAFETY: the row rests only on the table's words and on the slots' types.
    unsafe { table.row(row, |label| at(label).map(|run| run.reason)) }
}
