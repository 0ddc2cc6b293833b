//! What a machine says about itself: its labels, and which variables cross each.
//!
//! The table is code, not data, so it costs a frame nothing until somebody asks.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use crate::inspect::{FrameView, Reason, Values, VariableView};
use crate::machine::slot::{Remains, Slot};

/// Why a variable crosses some labels, which are given by their numbers.
pub enum Crosses {
    /// It is read again.
    Live(RangeInclusive<usize>),
    /// It is read again, but is not whole or may be reborrowed mutably.
    LiveInUse(RangeInclusive<usize>),
    /// It is borrowed, perhaps mutably.
    Borrowed(RangeInclusive<usize>),
    /// It is borrowed only to be read, and is read again.
    Shared(RangeInclusive<usize>),
    /// It waits for its destructor.
    Destructor(RangeInclusive<usize>),
}

/// Collects the description of one frame.
pub struct Table {
    label: usize,
    purpose: Purpose,
}

enum Purpose {
    View {
        frame: FrameView,
        values: Values,
    },
    /// The function's name, then a line for each label.
    Outline(Vec<String>),
    Dropping(Vec<Argument>),
}

/// A slot with its type hidden, and how to print its value if that has `Debug`.
pub struct Shown<'slot> {
    slot: &'slot dyn AnySlot,
    type_name: &'static str,
    size: usize,
    value: Option<*const (dyn Debug + 'slot)>,
}

impl Table {
    pub(crate) fn for_viewing(size: usize, values: Values) -> Table {
        let frame = FrameView {
            size,
            ..FrameView::default()
        };
        let purpose = Purpose::View { frame, values };
        Table { label: 0, purpose }
    }

    pub(crate) fn for_outline() -> Table {
        let purpose = Purpose::Outline(Vec::new());
        Table { label: 0, purpose }
    }

    pub(crate) fn for_dropping() -> Table {
        let purpose = Purpose::Dropping(Vec::new());
        Table { label: 0, purpose }
    }

    /// Names the function, and says at which of its `labels`, each with its line, it stands.
    pub fn function(
        &mut self,
        function: &'static str,
        file: &'static str,
        label: usize,
        labels: &[(&'static str, u32)],
    ) {
        self.label = label;
        match &mut self.purpose {
            Purpose::View { frame, .. } => {
                (frame.function, frame.file) = (function, file);
                (frame.label, frame.line) = labels[label];
            }
            Purpose::Outline(lines) => {
                lines.push(function.to_owned());
                lines.extend(labels.iter().map(|(name, _)| format!("  {name}:")));
            }
            Purpose::Dropping(_) => {}
        }
    }

    /// Lists a variable. Older ones come first.
    ///
    /// # Safety
    /// Where `crosses` says `Live` or `Shared`, the value is whole and may be read.
    pub unsafe fn variable(&mut self, name: &'static str, shown: Shown<'_>, crosses: &[Crosses]) {
        let at = |label| crosses.iter().find_map(|run| run.at(label));
        if let Purpose::Outline(lines) = &mut self.purpose {
            for (label, line) in lines.iter_mut().skip(1).enumerate() {
                let comma = if line.ends_with(':') { "" } else { "," };
                line.extend(at(label).map(|(reason, _)| format!("{comma} {name} ({reason})")));
            }
        }
        let Some((reason, readable)) = at(self.label) else {
            return;
        };
        match &mut self.purpose {
            Purpose::Dropping(arguments) => {
                // SAFETY: the table is used up before the frame is.
                let slot = unsafe { std::mem::transmute::<&dyn AnySlot, &dyn AnySlot>(shown.slot) };
                arguments.push(Argument(slot));
            }
            Purpose::View { frame, values } if shown.slot.holds_value() => {
                // Something else in the frame may have reborrowed a `&mut`.
                let readable = readable && !shown.type_name.starts_with("&mut ");
                let value = shown
                    .value
                    .filter(|_| *values != Values::None && readable && shown.slot.is_whole());
                frame.variables.push(VariableView {
                    name,
                    type_name: shown.type_name,
                    size: shown.size,
                    reason,
                    // SAFETY: the caller's promise.
                    value: value.map(|value| values.print(unsafe { &*value })),
                });
            }
            Purpose::View { .. } | Purpose::Outline(_) => {}
        }
    }

    pub(crate) fn into_view(self) -> FrameView {
        match self.purpose {
            Purpose::View { frame, .. } => frame,
            _ => unreachable!("this table was not made for viewing"),
        }
    }

    pub(crate) fn into_outline(self) -> Vec<String> {
        match self.purpose {
            Purpose::Outline(lines) => lines,
            _ => unreachable!("this table was not made for an outline"),
        }
    }

    /// A future that was never polled drops its arguments in the order of their declaration.
    pub(crate) fn drop_oldest_first(self) {
        drop(self.purpose);
    }
}

impl Crosses {
    /// The reason at this label, and whether the value may be read there.
    fn at(&self, label: usize) -> Option<(Reason, bool)> {
        let (labels, reason, readable) = match self {
            Crosses::Live(labels) => (labels, Reason::Live, true),
            Crosses::LiveInUse(labels) => (labels, Reason::Live, false),
            Crosses::Borrowed(labels) => (labels, Reason::Borrowed, false),
            Crosses::Shared(labels) => (labels, Reason::Borrowed, true),
            Crosses::Destructor(labels) => (labels, Reason::Destructor, false),
        };
        labels.contains(&label).then_some((reason, readable))
    }
}

struct Argument(&'static dyn AnySlot);

impl Drop for Argument {
    fn drop(&mut self) {
        // SAFETY: the frame never ran, so nothing borrows its arguments.
        unsafe { self.0.clear() }
    }
}

trait AnySlot {
    fn holds_value(&self) -> bool;
    fn is_whole(&self) -> bool;
    unsafe fn clear(&self);
}

impl<T, R: Remains<T>> AnySlot for Slot<T, R> {
    fn holds_value(&self) -> bool {
        self.is_full()
    }

    fn is_whole(&self) -> bool {
        self.remains.is_whole()
    }

    unsafe fn clear(&self) {
        // SAFETY: the caller's promise.
        unsafe { Slot::clear(self) }
    }
}

// This inherent method wins over `Show::show` wherever rustc knows that `T` has `Debug`.
impl<T: Debug, R: Remains<T>> Slot<T, R> {
    /// The slot for a [`Table`], with a way to print its value.
    pub fn show(&self) -> Shown<'_> {
        Shown {
            value: Some(self.in_place()),
            ..Show::show(self)
        }
    }
}

/// Describes a slot whose value cannot be printed.
pub trait Show {
    /// The slot for a [`Table`].
    fn show(&self) -> Shown<'_>;
}

impl<T, R: Remains<T>> Show for Slot<T, R> {
    fn show(&self) -> Shown<'_> {
        Shown {
            slot: self,
            type_name: std::any::type_name::<T>(),
            size: size_of::<T>(),
            value: None,
        }
    }
}
