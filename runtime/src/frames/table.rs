//! What a machine says about itself at one label: which variables cross it, and how to read each.
//!
//! The table is code, not data, so it costs a frame nothing until somebody asks.

use std::fmt;
use std::ops::Range;

use super::plain::Copies;
use super::value::{Printed, Values};
use super::view::{FrameView, Hidden, Reason, VariableView};

/// The description of one frame. It holds for each frame of that function at that label.
#[derive(Default)]
pub struct Table {
    /// Where the frame lay that was described.
    address: usize,
    label: usize,
    /// It has no variables.
    frame: FrameView,
    rows: Vec<(Row, Reason)>,
    /// If it is wanted: the function's name, then a line for each label.
    outline: Option<Vec<String>>,
}

/// A variable of the frame.
pub(crate) struct Row {
    pub name: &'static str,
    pub type_name: &'static str,
    pub size: usize,
    /// That of its slot.
    pub address: usize,
    pub readers: Readers,
    /// Its type is made only of std's.
    pub is_std: bool,
    /// Why its value may not be read at this label, even if it is whole.
    pub hidden: Option<Hidden>,
    pub is_borrowed_by_awaited: bool,
}

/// Each takes a pointer to the variable's slot.
#[derive(Clone, Copy)]
pub(crate) struct Readers {
    /// Whether it is full, and whether it is whole.
    pub state: unsafe fn(*const ()) -> (bool, bool),
    pub debug: Option<unsafe fn(*const (), &mut fmt::Formatter<'_>) -> fmt::Result>,
    pub plain: Option<unsafe fn(*const (), &mut Copies)>,
}

/// What was in the slots of some frames. It points to none of them.
#[derive(Default)]
pub(super) struct Reading {
    /// One for each row.
    pub found: Vec<Found>,
    pub copies: Copies,
}

pub(super) enum Found {
    Nothing,
    Hidden(Hidden),
    /// These pieces of the copies.
    Plain(Range<usize>),
    Printed(String),
}

impl Table {
    /// An empty table for the frame of `size` bytes at `address`.
    pub(super) fn new(address: usize, size: usize) -> Table {
        let mut table = Table::default();
        (table.address, table.frame.size) = (address, size);
        table
    }

    pub(crate) fn for_outline() -> Table {
        let outline = Some(Vec::new());
        Table {
            outline,
            ..Table::default()
        }
    }

    /// The number of the label at which the frame stands.
    pub(crate) fn label(&self) -> usize {
        self.label
    }

    /// Names the function, and says at which of its `labels`, each with its line, it stands.
    pub(crate) fn head(
        &mut self,
        (function, file): (&'static str, &'static str),
        label: usize,
        mut labels: impl Iterator<Item = (&'static str, u32)>,
    ) {
        (self.frame.function, self.frame.file, self.label) = (function, file, label);
        if let Some(lines) = &mut self.outline {
            lines.push(function.to_owned());
            lines.extend(labels.map(|(name, _)| format!("  {name}:")));
        } else {
            (self.frame.label, self.frame.line) = labels.nth(label).unwrap_or_default();
        }
    }

    /// Lists a variable, with why it crosses the label of each number, if it does. Older ones come first.
    ///
    /// # Safety
    /// The row is true of a slot in the frame, in each call of the function that stands at this label.
    pub(crate) unsafe fn row(&mut self, row: Row, reason_at: impl Fn(usize) -> Option<Reason>) {
        for (label, line) in self.outline.iter_mut().flatten().skip(1).enumerate() {
            let comma = if line.ends_with(':') { "" } else { "," };
            line.extend(reason_at(label).map(|reason| format!("{comma} {} ({reason})", row.name)));
        }
        self.rows
            .extend(reason_at(self.label).map(|reason| (row, reason)));
    }

    /// Notes the type and the bytes of the future that the frame waits for.
    pub(crate) fn awaited(&mut self, type_name: &'static str, size: usize) {
        self.frame.awaited = Some((type_name, size));
    }

    pub(crate) fn into_outline(self) -> Vec<String> {
        self.outline.unwrap_or_default()
    }

    /// Adds to `reading` what is found for each row.
    ///
    /// # Safety
    /// `frame` is of this table's function, stands at its label, and is not running.
    #[inline]
    pub(super) unsafe fn read(&self, frame: *const (), values: Values, reading: &mut Reading) {
        for (row, _) in &self.rows {
            // SAFETY: in each frame of a function, a slot lies as far from the start.
            let found = unsafe {
                let slot = frame.byte_add(row.address - self.address);
                row.read(slot, values, &mut reading.copies)
            };
            reading.found.push(found);
        }
    }

    /// The frame, with the next of what was `found` for each row.
    pub(super) fn view<'found>(
        &self,
        found: &mut impl Iterator<Item = &'found Found>,
        copies: &Copies,
    ) -> FrameView {
        let variables = self
            .rows
            .iter()
            .zip(found)
            .filter_map(|((row, reason), found)| {
                let value = match found {
                    Found::Nothing => return None,
                    Found::Hidden(why) => Err(*why),
                    Found::Plain(pieces) => {
                        Ok(Values::Plain.print(&Printed(|f| copies.write(pieces.clone(), f))))
                    }
                    Found::Printed(text) => Ok(text.clone()),
                };
                Some(VariableView {
                    name: row.name,
                    type_name: row.type_name,
                    size: row.size,
                    reason: *reason,
                    value,
                    is_borrowed_by_awaited: row.is_borrowed_by_awaited,
                })
            });
        FrameView {
            variables: variables.collect(),
            ..self.frame
        }
    }
}

impl Row {
    /// # Safety
    /// The row is true of `slot`, whose frame is not running.
    #[inline]
    unsafe fn read(&self, slot: *const (), values: Values, copies: &mut Copies) -> Found {
        let Readers {
            state,
            debug,
            plain,
        } = self.readers;
        // SAFETY: the readers are those of the slot's type.
        let (is_full, is_whole) = unsafe { state(slot) };
        let hidden = if is_whole {
            self.hidden
        } else {
            Some(Hidden::Moved)
        };
        let debug = match (values, debug, hidden) {
            _ if !is_full => return Found::Nothing,
            (Values::None, ..) => return Found::Hidden(Hidden::NotAsked),
            (_, None, _) => return Found::Hidden(Hidden::NoDebug),
            (_, _, Some(why)) => return Found::Hidden(why),
            // SAFETY: it is whole, what it points to is there, and it may be shared on this thread.
            (_, Some(debug), None) => Printed(move |f| unsafe { debug(slot, f) }),
        };
        match (values, plain) {
            // SAFETY: as for `debug`.
            (Values::Plain, Some(copy)) => Found::Plain(copies.add(|to| unsafe { copy(slot, to) })),
            (Values::Plain, None) => Found::Hidden(Hidden::NotPlain),
            _ => self.print(&debug, values),
        }
    }

    #[cold]
    fn print(&self, value: &dyn fmt::Debug, values: Values) -> Found {
        let text = match values {
            Values::By(print) => print(self.name, value, self.is_std),
            _ => Some(values.print(value)),
        };
        text.map_or(Found::Hidden(Hidden::NotAsked), Found::Printed)
    }
}
