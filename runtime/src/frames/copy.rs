//! A copy of a chain that is quick to make, since a watched task makes one at each suspension.
//!
//! Each table is read once and kept, and plain values become text only when somebody looks.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Mutex;

use super::hook::{Chain, Frame, outermost_first};
use super::table::{Reading, Table};
use super::value::Values;
use super::view::FrameView;
use crate::support::lock;

#[derive(Default)]
pub(crate) struct ChainCopy {
    /// Innermost first.
    tables: Vec<&'static Table>,
    reading: Reading,
    is_cut: bool,
}

impl ChainCopy {
    /// Makes this a copy of the innermost `most` frames of `chain`.
    #[inline]
    pub fn renew(&mut self, chain: Chain<'_>, values: Values, most: usize) {
        self.tables.clear();
        self.reading.found.clear();
        self.reading.copies.clear();
        let mut frames = chain.frames();
        for frame in frames.by_ref().take(most) {
            let table = table_of(frame);
            // SAFETY: the table was made for a frame with the same place.
            unsafe { frame.read(table, values, &mut self.reading) };
            self.tables.push(table);
        }
        self.is_cut = frames.next().is_some();
    }

    /// The frames, outermost first.
    pub fn views(&self) -> Vec<FrameView> {
        let (mut found, copies) = (self.reading.found.iter(), &self.reading.copies);
        let views = self.tables.iter().map(|it| it.view(&mut found, copies));
        outermost_first(views.collect(), self.is_cut)
    }
}

/// A table, and the [place](Frame::place) that it is for.
type Known = ((usize, u32), &'static Table);

const RECENT_PLACES: usize = 128;

thread_local! {
    /// Spares most suspensions a lock that all threads share.
    static RECENT: [Cell<Option<Known>>; RECENT_PLACES] =
        const { [const { Cell::new(None) }; RECENT_PLACES] };
}

#[inline]
fn table_of(frame: Frame<'_>) -> &'static Table {
    let place = frame.place();
    let index = (place.0 / 8 * 5).wrapping_add(place.1 as usize) % RECENT_PLACES;
    // `LocalKey::with` is often left as a call.
    match RECENT.try_with(|recent| recent[index].get()) {
        Ok(Some((known, table))) if known == place => table,
        _ => find_or_read(frame, index),
    }
}

/// Tables are never freed. There are no more of them than the program has labels.
#[cold]
fn find_or_read(frame: Frame<'_>, index: usize) -> &'static Table {
    static TABLES: Mutex<BTreeMap<(usize, u32), &Table>> = Mutex::new(BTreeMap::new());
    let new = || &*Box::leak(Box::new(frame.table()));
    let table = *lock(&TABLES).entry(frame.place()).or_insert_with(new);
    _ = RECENT.try_with(|recent| recent[index].set(Some((frame.place(), table))));
    table
}
