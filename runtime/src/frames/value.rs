//! Prints a variable's value, whatever its `Debug` does.

use std::fmt::{self, Debug, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How much of each variable's value a view holds.
#[derive(Clone, Copy)]
pub(crate) enum Values {
    /// Nothing, so that none of the user's code runs.
    None,
    /// The beginning of a [plain](super::plain) value. None of the user's code runs for that either.
    Plain,
    /// The beginning of its `Debug` text.
    Short,
    Whole,
    /// What this function makes of the variable's name and value, if anything. It is also told
    /// whether the type is all std's, so that no `Debug` of the user's runs.
    By(fn(&'static str, &dyn Debug, bool) -> Option<String>),
}

/// The most characters of a [`Values::Short`] value.
const SHORT: usize = 200;

impl Values {
    /// The text of `value`. A text that stops early ends in `…`.
    pub(crate) fn print(self, value: &dyn Debug) -> String {
        let room = match self {
            Values::None => 0,
            Values::Plain | Values::Short | Values::By(_) => SHORT,
            Values::Whole => usize::MAX,
        };
        let text = String::new();
        let mut sink = Limited {
            text,
            room,
            is_cut: false,
        };
        // Looking at a program must not be what makes it fail.
        match catch_unwind(AssertUnwindSafe(|| write!(sink, "{value:?}"))) {
            Ok(Ok(())) if !sink.is_cut => sink.text,
            Ok(_) => sink.text + "…",
            Err(_) => "<its Debug panicked>".to_owned(),
        }
    }
}

/// Prints as its closure does.
pub(super) struct Printed<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result>(pub F);

impl<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result> Debug for Printed<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0(formatter)
    }
}

/// Discards what it has no room for. To fail instead would make `write!(f, "…").unwrap()` panic, and
/// poison a mutex that the `Debug` has locked.
struct Limited {
    text: String,
    room: usize,
    is_cut: bool,
}

impl Write for Limited {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = text.char_indices().nth(self.room).map(|(end, _)| end);
        let kept = &text[..end.unwrap_or(text.len())];
        self.text.push_str(kept);
        self.room -= kept.chars().count();
        self.is_cut |= end.is_some();
        Ok(())
    }
}
