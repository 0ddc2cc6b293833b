//! Numbered places for values, whose memory is given back although no value ever moves.

/// One for each bit of [`Page::used`].
const PAGE: u32 = u64::BITS;

/// The slots lie in pages, and a page is freed with its last value.
#[derive(Default)]
pub(super) struct Slots<T> {
    pages: Vec<Option<Box<Page<T>>>>,
    /// The numbers of the pages that are not full, or have been freed.
    roomy: Vec<u32>,
    /// The page that emptied last. Without it, a timer that comes and goes would allocate each time.
    spare: Option<Box<Page<T>>>,
}

struct Page<T> {
    used: u64,
    values: [T; PAGE as usize],
}

impl<T: Default> Page<T> {
    #[cold]
    fn new() -> Box<Self> {
        let values = std::array::from_fn(|_| T::default());
        Box::new(Self { used: 0, values })
    }
}

impl<T: Default> Slots<T> {
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> u32 {
        if self.roomy.is_empty() {
            self.roomy.push(self.pages.len() as u32);
            self.pages.push(None);
        }
        let number = *self.roomy.last().expect("one has been added");
        let page = &mut self.pages[number as usize];
        let page = page.get_or_insert_with(|| self.spare.take().unwrap_or_else(Page::new));
        let index = page.used.trailing_ones();
        page.values[index as usize] = value;
        page.used |= 1 << index;
        if page.used == u64::MAX {
            self.roomy.pop();
        }
        number * PAGE + index
    }

    #[inline]
    pub fn get(&mut self, slot: u32) -> &mut T {
        &mut self.page(slot).values[(slot % PAGE) as usize]
    }

    /// The value stays until the slot is used again, so it must own nothing by now.
    #[inline(always)]
    pub fn remove(&mut self, slot: u32) {
        let page = self.page(slot);
        let was_full = page.used == u64::MAX;
        page.used &= !(1 << (slot % PAGE));
        if page.used == 0 {
            self.spare = self.pages[(slot / PAGE) as usize].take();
        } else if was_full {
            self.roomy.push(slot / PAGE);
        }
    }

    #[inline]
    fn page(&mut self, slot: u32) -> &mut Page<T> {
        let page = self.pages[(slot / PAGE) as usize].as_mut();
        page.expect("a slot that is in use has its page")
    }
}
