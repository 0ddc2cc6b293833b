//! Both ends of a value's text. A list changes at its end, so its beginning is not enough.

use std::fmt::Debug;

use crate::frames::value::print_to;

/// The bytes that are kept of each end.
const END: usize = 200;

#[derive(Default)]
pub(super) struct Excerpt {
    text: String,
    /// Where in `text` something has been taken out, and how many bytes.
    gap: Option<(usize, usize)>,
}

impl Excerpt {
    /// The text, and how many bytes its `…` stands for.
    pub fn of(value: &dyn Debug) -> (String, usize) {
        let mut excerpt = Excerpt::default();
        let Some(written) = print_to(|piece| excerpt.push(piece), value) else {
            return ("<its Debug panicked>".to_owned(), 0);
        };
        excerpt.shorten();
        if let Some((at, _)) = excerpt.gap {
            excerpt.text.insert(at, '…');
        }
        excerpt.text.extend(written.is_err().then_some('…'));
        (excerpt.text, excerpt.gap.map_or(0, |(_, bytes)| bytes))
    }

    fn push(&mut self, piece: &str) {
        self.text.push_str(piece);
        if self.text.len() > 20 * END {
            self.shorten();
        }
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
