//! Makes the analyses give wrong answers, to test that rustc has the last word.
//!
//! Only the generator's `--wrong-answers` switches this on. Each program must then fail to compile,
//! panic, or run with no memory error.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Span, TokenStream};

/// What an analysis can get wrong.
#[derive(Clone, Copy)]
pub enum Answer {
    /// A variable points into nothing.
    Borrow,
    /// A read does not count, so its variable is dead too early.
    Read,
    /// A use is the last one, and moves, or it is not.
    Move,
    /// An expression has temporaries, or has none.
    Temporary,
    /// Inspection may show a value.
    Sight,
}

thread_local! {
    static SEED: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Whether to get this answer wrong. A seed picks one of the five analyses, and one in three of its `questions`.
pub fn is(answer: Answer, question: impl Hash) -> bool {
    let seed = SEED.get().filter(|_| cfg!(feature = "wrong-answers"));
    seed.is_some_and(|seed| seed % 5 == answer as u64 && hash((seed, question)).is_multiple_of(3))
}

/// Whether rustc is to skip the borrows and moves of the check, so that the test finds errors.
pub fn is_unchecked() -> bool {
    switch().is_some_and(|it| it == "unchecked")
}

/// The `expansion` of the `item`, with a wrong answer that changes it if the test is on.
pub fn in_effect(
    item: &TokenStream,
    expansion: impl Fn() -> syn::Result<TokenStream>,
) -> syn::Result<TokenStream> {
    let right = expansion()?;
    if switch().is_none() {
        return Ok(right);
    }
    let (item, right) = (item.to_string(), right.to_string());
    let wrong = (0..40).find_map(|attempt| {
        SEED.set(Some(hash((&item, attempt))));
        expansion().ok().filter(|wrong| wrong.to_string() != right)
    });
    SEED.set(None);
    wrong.ok_or_else(|| syn::Error::new(Span::call_site(), "no wrong answer has an effect"))
}

fn switch() -> Option<String> {
    cfg!(feature = "wrong-answers").then(|| std::env::var("UNAWAIT_WRONG_ANSWERS").ok())?
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
