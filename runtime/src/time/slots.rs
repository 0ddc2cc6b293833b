//! Numbered places for values, whose memory is given back although no value ever moves.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use crate::support::trim;

/// One for each bit of [`Page::used`].
const PAGE: usize = 64;

/// The slots lie in pages, and a page is freed with its last value. A new value goes to the lowest
/// page with room, so the high pages empty first.
#[derive(Default)]
pub(super) struct Slots<T> {
    pages: Vec<Option<Box<Page<T>>>>,
    /// The pages that exist and are not full.
    roomy: BTreeSet<usize>,
    /// No page before this one has been freed.
    first_gap: usize,
}

struct Page<T> {
    used: u64,
    values: [T; PAGE],
}

impl<T: Default> Slots<T> {
    pub fn insert(&mut self, value: T) -> u32 {
        let number = self
            .roomy
            .first()
            .copied()
            .unwrap_or_else(|| self.add_page());
        let page = self.pages[number].as_mut().expect("a roomy page exists");
        let index = page.used.trailing_ones() as usize;
        page.used |= 1 << index;
        page.values[index] = value;
        if page.used == u64::MAX {
            self.roomy.remove(&number);
        }
        (number * PAGE + index) as u32
    }

    /// The value stays until the slot is used again, so it must own nothing by now.
    pub fn remove(&mut self, slot: u32) {
        let number = slot as usize / PAGE;
        let page = self.pages[number].as_mut().expect(IN_USE);
        if page.used == u64::MAX {
            self.roomy.insert(number);
        }
        page.used &= !(1 << (slot as usize % PAGE));
        // The last room is kept, or a timer that comes and goes would allocate each time.
        if page.used == 0 && self.roomy.len() > 1 {
            self.roomy.remove(&number);
            self.pages[number] = None;
            self.first_gap = self.first_gap.min(number);
            while self.pages.pop_if(|last| last.is_none()).is_some() {}
            trim(&mut self.pages);
        }
    }

    fn add_page(&mut self) -> usize {
        let mut numbers = self.first_gap..self.pages.len();
        let number = numbers
            .find(|&number| self.pages[number].is_none())
            .unwrap_or_else(|| {
                self.pages.push(None);
                self.pages.len() - 1
            });
        let values = std::array::from_fn(|_| T::default());
        self.pages[number] = Some(Box::new(Page { used: 0, values }));
        self.roomy.insert(number);
        self.first_gap = number + 1;
        number
    }
}

const IN_USE: &str = "a slot that is in use has its page";

impl<T> Index<u32> for Slots<T> {
    type Output = T;

    fn index(&self, slot: u32) -> &T {
        let page = self.pages[slot as usize / PAGE].as_ref();
        &page.expect(IN_USE).values[slot as usize % PAGE]
    }
}

impl<T> IndexMut<u32> for Slots<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        let page = self.pages[slot as usize / PAGE].as_mut();
        &mut page.expect(IN_USE).values[slot as usize % PAGE]
    }
}
