//! Reads the table at the end of a machine, and decides which values may be shown.
//!
//! A row is `"total: live 1-2, borrowed 3 lent"`: the variable, then each run of labels that it
//! crosses, with the reason. Words after that say what the macro could not rule out there:
//!
//! | word | the value is hidden |
//! | --- | --- |
//! | `lent` | always: something may hold a `&mut` to it |
//! | `lent:name` | the same, unless the variable `name` is known to borrow nothing |
//! | `moved` | always: it may not be whole |
//! | `reborrowed` | if it is a `&mut` |
//! | `stale` | unless its type is known to borrow nothing |
//! | `part:name` | like `stale`, unless the variable `name` is known to borrow nothing |
//! | `behind:name` | like `stale`, if the variable `name` is a `&mut` |
//! | `awaited` | never: it says that the future which is awaited there may point into it |

use std::ops::{Index, IndexMut, RangeInclusive};
use std::panic::Location;
use std::str::SplitAsciiWhitespace;

use super::listed::Listed;
use crate::frames::table::{Row, Table};
use crate::frames::view::{Hidden, Reason};

/// What a machine writes its table to: `rows[label] = "…"` once, and `rows[slot] = "…"` for each
/// slot, oldest first.
pub struct Rows<'frame> {
    /// The frame is new, and each slot that is named is made empty.
    is_emptying: bool,
    file: &'static str,
    label: usize,
    /// Like `"greet: Start 9, FetchName 10"`.
    labels: &'static str,
    slots: Vec<(Listed<'frame>, &'static str)>,
}

impl Rows<'_> {
    /// # Safety
    /// With `is_emptying`, it is given only the slots of a frame that nothing uses yet.
    #[inline]
    pub(super) unsafe fn new(is_emptying: bool) -> Self {
        Rows {
            is_emptying,
            file: "",
            label: 0,
            labels: "",
            slots: Vec::new(),
        }
    }

    /// # Safety
    /// Each row is true of its slot, whose frame is not running.
    pub(super) unsafe fn describe(&self, table: &mut Table) {
        head(table, self.file, self.label, self.labels);

        for (slot, row) in &self.slots {
            // SAFETY: the caller has promised the same.
            unsafe { add(table, &self.slots, row, slot) }
        }
    }
}

impl Index<usize> for Rows<'_> {
    type Output = &'static str;

    fn index(&self, _label: usize) -> &&'static str {
        &self.labels
    }
}

impl IndexMut<usize> for Rows<'_> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, label: usize) -> &mut &'static str {
        (self.file, self.label) = (Location::caller().file(), label);
        &mut self.labels
    }
}

impl<'frame> Index<Listed<'frame>> for Rows<'frame> {
    type Output = &'static str;

    fn index(&self, slot: Listed<'frame>) -> &&'static str {
        let found = self
            .slots
            .iter()
            .find(|(other, _)| other.address == slot.address);
        found.map_or(&"", |(_, row)| row)
    }
}

impl<'frame> IndexMut<Listed<'frame>> for Rows<'frame> {
    #[inline]
    fn index_mut(&mut self, slot: Listed<'frame>) -> &mut &'static str {
        if self.is_emptying {
            // SAFETY: nothing uses the frame yet. Nothing reads `labels` then, so the row goes there.
            unsafe { (slot.empty)(slot.address) };
            return &mut self.labels;
        }
        let position = self.slots.len();
        self.slots.push((slot, ""));
        &mut self.slots[position].1
    }
}

fn head(table: &mut Table, file: &'static str, label: usize, text: &'static str) {
    let (function, labels) = text.split_once(':').unwrap_or_default();
    let labels = labels.split(',').filter_map(|label| {
        let mut words = label.split_ascii_whitespace();
        Some((words.next()?, words.next()?.parse().ok()?))
    });
    table.head((function, file), label, labels);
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
            reason: match reason.trim_end_matches('*') {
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
) {
    let (name, runs) = row.split_once(':').unwrap_or((row, ""));
    let runs: Vec<Run> = runs.split(',').filter_map(Run::parse).collect();
    let at = |label| runs.iter().find(|run| run.labels.contains(&label));
    let here = at(table.label());
    let words = || here.into_iter().flat_map(|run| run.doubts.clone());
    let doubts = |word| words().any(|doubt| doubt == word);
    let named = |prefix: &'static str| {
        let names = words().filter_map(move |doubt| doubt.strip_prefix(prefix));
        names
            .flat_map(|name| {
                all.iter()
                    .filter(move |(_, row)| row.split(':').next() == Some(name))
            })
            .map(|(slot, _)| slot)
    };
    let may_hold = |holder: &Listed<'_>| !holder.is_data;
    let is_stale = doubts("stale")
        || named("part:").any(may_hold)
        || named("behind:").any(|owner| owner.is_unique);
    let is_lent = doubts("lent") || named("lent:").any(may_hold);
    // rustc's own future holds each argument and whatever has a destructor, so `Send` covers those.
    let is_on_its_thread = slot.is_data || slot.is_sync || slot.needs_drop || at(0).is_some();
    let hidden = [
        (doubts("moved"), Hidden::Moved),
        (
            is_lent || doubts("reborrowed") && slot.is_unique,
            Hidden::Lent,
        ),
        (is_stale && !slot.is_data, Hidden::Stale),
        (!is_on_its_thread, Hidden::NotSync),
    ];
    let row = Row {
        name,
        type_name: (slot.type_name)(),
        size: slot.size,
        address: slot.address.addr(),
        readers: slot.readers,
        is_std: slot.is_data || slot.readers.plain.is_some(),
        hidden: hidden.iter().find(|it| it.0).map(|it| it.1),
        is_borrowed_by_awaited: doubts("awaited"),
    };
    // SAFETY: the row rests only on the table's words and on the slots' types.
    unsafe { table.row(row, |label| at(label).map(|run| run.reason)) }
}
