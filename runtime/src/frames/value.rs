//! Prints a variable's value, whatever its `Debug` does.

use std::fmt::{self, Debug, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How much of each variable's value a view holds.
#[derive(Clone, Copy)]
pub(crate) enum Values {
    /// Nothing, so that none of the user's code runs.
    None,
    /// Its beginning, for dumps and traces.
    Short,
    Whole,
    /// What this function makes of the variable's name and value, if anything.
    By(fn(&'static str, &dyn Debug) -> Option<String>),
}

/// The most characters of a [`Values::Short`] value.
const SHORT: usize = 200;

impl Values {
    /// The text of `value`. A text that stops early ends in `…`.
    pub(crate) fn print(self, value: &dyn Debug) -> String {
        let room = match self {
            Values::None => 0,
            Values::Short | Values::By(_) => SHORT,
            Values::Whole => usize::MAX,
        };
        let text = String::new();
        let mut sink = Limited { text, room };
        // Looking at a program must not be what makes it fail.
        match catch_unwind(AssertUnwindSafe(|| write!(sink, "{value:?}"))) {
            Ok(Ok(())) => sink.text,
            Ok(Err(fmt::Error)) => sink.text + "…",
            Err(_) => "<its Debug panicked>".to_owned(),
        }
    }
}

/// Fails once it is full, which stops the printing of a big value at once.
struct Limited {
    text: String,
    room: usize,
}

impl Write for Limited {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // No character is shorter than a byte, so most texts need no search.
        if text.len() > self.room
            && let Some((end, _)) = text.char_indices().nth(self.room)
        {
            self.text.push_str(&text[..end]);
            self.room = 0;
            return Err(fmt::Error);
        }
        self.text.push_str(text);
        self.room -= text.chars().count();
        Ok(())
    }
}
