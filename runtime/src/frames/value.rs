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
        let mut room = match self {
            Values::Whole => usize::MAX,
            _ => SHORT,
        };
        let (mut text, mut is_cut) = (String::new(), false);
        let keep = |piece: &str| {
            let mut letters = piece.chars();
            text.extend(letters.by_ref().take(room).inspect(|_| room -= 1));
            is_cut |= letters.next().is_some();
        };
        match print_to(keep, value) {
            Some(Ok(())) if !is_cut => text,
            Some(_) => text + "…",
            None => "<its Debug panicked>".to_owned(),
        }
    }
}

/// Gives `keep` each piece of the text of `value`. `None` if its `Debug` has panicked: looking at a
/// program must not be what makes it fail.
pub(crate) fn print_to(keep: impl FnMut(&str), value: &dyn Debug) -> Option<fmt::Result> {
    let mut sink = Sink(keep, stack_address());
    catch_unwind(AssertUnwindSafe(|| write!(sink, "{value:?}"))).ok()
}

/// Prints as its closure does.
pub(super) struct Printed<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result>(pub F);

impl<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result> Debug for Printed<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0(formatter)
    }
}

/// A derived `Debug` goes round a cycle of `Rc` until the stack overflows. It is stopped this deep.
const MAX_STACK: usize = 512 << 10;

/// Has a closure, and the depth of the stack at which printing began. No write fails for lack of room:
/// that would make `write!(f, "…").unwrap()` panic, and poison a mutex that the `Debug` has locked.
struct Sink<F>(F, usize);

impl<F: FnMut(&str)> Write for Sink<F> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let has_stack = stack_address().abs_diff(self.1) < MAX_STACK;
        has_stack.then(|| self.0(piece)).ok_or(fmt::Error)
    }
}

fn stack_address() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}
