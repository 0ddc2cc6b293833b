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

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::mem::needs_drop;
use std::ops::{Deref, Index, IndexMut, Range, RangeInclusive};
use std::panic::Location;
use std::str::SplitAsciiWhitespace;
use std::sync::Mutex;

use super::slot::{Remains, Slot};
use super::sugar::Never;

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
    let may_hold = |holder: &Listed<'_>| holder.kind != Kind::Data;
    let is_stale = doubts("stale")
        || named("part:").any(may_hold)
        || named("behind:").any(|owner| owner.kind == Kind::Unique);
    let is_lent = doubts("lent") || named("lent:").any(may_hold);
    // SAFETY: `listed` made these from a slot that is still borrowed.
    let (is_full, is_whole) = unsafe { (slot.state)(slot.address) };
    // rustc's own future holds each argument and whatever has a destructor, so `Send` covers those.
    let is_on_its_thread = slot.kind >= Kind::Sync || slot.needs_drop || at(0).is_some();
    let value = match slot.value {
        None => Err(Hidden::NoDebug),
        _ if here.is_none() || !is_full || !is_whole || doubts("moved") => Err(Hidden::Moved),
        _ if is_lent || doubts("reborrowed") && slot.kind == Kind::Unique => Err(Hidden::Lent),
        _ if is_stale && slot.kind != Kind::Data => Err(Hidden::Stale),
        _ if !is_on_its_thread => Err(Hidden::NotSync),
        // SAFETY: it is whole, what it points to is there, and it may be shared on this thread.
        Some(value) => Ok(unsafe { &*value }),
    };
    // Printing a `RefCell` writes to it, and two threads may be looking. No `Debug` of a user's runs here.
    static PRINTING: Mutex<()> = Mutex::new(());
    let _alone = (slot.kind == Kind::Data).then(|| PRINTING.lock());
    table.row(Row {
        name,
        type_name: (slot.type_name)(),
        size: slot.size,
        is_full,
        reason_at: &|label| at(label).map(|run| run.reason),
        value,
        is_borrowed_by_awaited: doubts("awaited"),
    });
}

/// A slot with its type hidden.
pub struct Listed<'slot> {
    address: *const (),
    empty: unsafe fn(*const ()),
    /// Whether it is full, and whether it is whole.
    state: unsafe fn(*const ()) -> (bool, bool),
    type_name: fn() -> &'static str,
    size: usize,
    needs_drop: bool,
    kind: Kind,
    value: Option<*const (dyn Debug + 'slot)>,
}

/// What rustc knows of a variable's type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
enum Kind {
    Unique,
    Any,
    Sync,
    Data,
}

/// Asks rustc what a slot's type can do. Each of these has a `listed` if the type meets its bound,
/// and dereferences to the next, so the call finds the first that fits.
#[repr(transparent)]
pub struct Peek<T, R: Remains<T>, const CHOICE: u8>(Slot<T, R>);

impl<T, R: Remains<T>> Deref for Slot<T, R> {
    type Target = Peek<T, R, 0>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        peek(self)
    }
}

#[inline]
fn peek<T, R: Remains<T>, const CHOICE: u8>(slot: &Slot<T, R>) -> &Peek<T, R, CHOICE> {
    // SAFETY: a `Peek` is a slot and nothing else.
    unsafe { &*std::ptr::from_ref(slot).cast() }
}

macro_rules! choices {
    ($($choice:literal => $next:literal: $kind:ident if [$($bound:tt)*], $value:expr;)*) => {$(
        impl<T: $($bound)*, R: Remains<T>> Peek<T, R, $choice> {
            /// The slot for [`Rows`].
            #[inline]
            pub fn listed(&self) -> Listed<'_> {
                listed(&self.0, Kind::$kind, $value(self.0.in_place()))
            }
        }

        impl<T, R: Remains<T>> Deref for Peek<T, R, $choice> {
            type Target = Peek<T, R, $next>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                peek(&self.0)
            }
        }
    )*};
}

choices! {
    0 => 1: Data if [Data + Debug], printable;
    1 => 2: Unique if [Unique + Debug], printable;
    2 => 3: Unique if [Unique], |_| None;
    3 => 4: Sync if [Debug + Sync], printable;
    4 => 5: Any if [Debug], printable;
}

#[inline]
fn printable<'slot, T: Debug + 'slot>(value: *mut T) -> Option<*const (dyn Debug + 'slot)> {
    Some(value)
}

impl<T, R: Remains<T>> Peek<T, R, 5> {
    /// The slot for [`Rows`], with no way to print it.
    #[inline]
    pub fn listed(&self) -> Listed<'_> {
        listed(&self.0, Kind::Any, None)
    }
}

#[inline]
fn listed<'slot, T, R: Remains<T>>(
    slot: &'slot Slot<T, R>,
    kind: Kind,
    value: Option<*const (dyn Debug + 'slot)>,
) -> Listed<'slot> {
    Listed {
        address: std::ptr::from_ref(slot).cast(),
        // SAFETY: the address is this slot's, whose fields but the value are all cells.
        empty: |address| unsafe { Slot::<T, R>::initialise(address.cast_mut().cast()) },
        state: |address| {
            // SAFETY: the address is this slot's.
            let slot = unsafe { &*address.cast::<Slot<T, R>>() };
            (slot.is_full(), slot.remains.is_whole())
        },
        type_name: std::any::type_name::<T>,
        size: size_of::<T>(),
        needs_drop: needs_drop::<T>(),
        kind,
        value,
    }
}

/// A type that borrows nothing, and minds no thread.
pub trait Data {}

macro_rules! data {
    ($([$($parameter:ident),*] $type:ty),*) => { $(impl<$($parameter: Data),*> Data for $type {})* };
    ($($type:ty),*) => { $(impl Data for $type {})* };
}
data!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char
);
data!(
    (),
    Never,
    String,
    std::time::Duration,
    std::time::Instant,
    std::path::PathBuf
);
data!([T] Vec<T>, [T] VecDeque<T>, [T] Option<T>, [T] Box<T>, [T] HashSet<T>, [T] BTreeSet<T>);
data!([T] Range<T>, [T] RangeInclusive<T>, [K, V] HashMap<K, V>, [K, V] BTreeMap<K, V>);
data!([T, E] Result<T, E>, [A] (A,), [A, B] (A, B), [A, B, C] (A, B, C));
impl<T: Data, const N: usize> Data for [T; N] {}
data!([T] Cell<T>, [T] RefCell<T>);

/// A type that a method can borrow mutably although its variable is not `mut`.
pub trait Unique {}
impl<T: ?Sized> Unique for &mut T {}
impl<T: Unique> Unique for Box<T> {}
