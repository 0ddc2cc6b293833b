//! Both ends of a value's text. A list changes at its end, so its beginning is not enough.

use std::fmt::{self, Debug, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The bytes that are kept of each end.
const END: usize = 200;

/// A derived `Debug` goes round a cycle of `Rc` until the stack overflows. It is stopped this deep.
const MAX_STACK: usize = 64 << 10;

pub(super) struct Excerpt {
    text: String,
    /// Where in `text` something has been taken out, and how many bytes.
    gap: Option<(usize, usize)>,
    /// The depth of the stack when printing began.
    start: usize,
}

impl Excerpt {
    /// The text, and how many bytes its `…` stands for.
    pub fn of(value: &dyn Debug) -> (String, usize) {
        let mut excerpt = Excerpt {
            text: String::new(),
            gap: None,
            start: stack_address(),
        };
        // Looking at a program must not be what makes it fail.
        let Ok(written) = catch_unwind(AssertUnwindSafe(|| write!(excerpt, "{value:?}"))) else {
            return ("<its Debug panicked>".to_owned(), 0);
        };
        excerpt.shorten();
        if let Some((at, _)) = excerpt.gap {
            excerpt.text.insert(at, '…');
        }
        excerpt.text.extend(written.is_err().then_some('…'));
        (excerpt.text, excerpt.gap.map_or(0, |(_, bytes)| bytes))
    }

    fn shorten(&mut self) {
        let text = &self.text;
        if text.len() > 2 * END + size_of::<char>() {
            let boundary = |from| {
                (from..)
                    .find(|&at| text.is_char_boundary(at))
                    .unwrap_or(from)
            };
            let middle = boundary(END)..boundary(text.len() - END);
            let before = self.gap.map_or(0, |(_, bytes)| bytes);
            self.gap = Some((middle.start, before + middle.len()));
            self.text.drain(middle);
        }
    }
}

impl Write for Excerpt {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if stack_address().abs_diff(self.start) > MAX_STACK {
            return Err(fmt::Error);
        }
        self.text.push_str(text);
        if self.text.len() > 20 * END {
            self.shorten();
        }
        Ok(())
    }
}

fn stack_address() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}
