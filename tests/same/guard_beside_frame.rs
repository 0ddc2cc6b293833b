//! What a `match` guard binds or sees lasts as long as it does without the attribute.
mod probe;
use probe::*;
use std::cell::RefCell;
use unawait::suspend;

struct Span<'a>(&'a Noisy);

impl Drop for Span<'_> {
    fn drop(&mut self) {
        self.0.touch();
    }
}

macro_rules! is_long {
    ($text:expr) => {
        $text.name().len() > 3
    };
}

macro_rules! renamed {
    ($whole:ident, $part:ident) => {{
        $whole.as_ref().unwrap().replace(Noisy::new("new"));
        is_long!($part.borrow())
    }};
}

#[suspend]
async fn binds() {
    for round in 0..2 {
        let row = Noisy::new("row");
        later(&row).await;
        match round {
            1 if let Some(_span) = Some(Span(&row)) => continue,
            _ => pause().await,
        }
    }
}

#[suspend]
async fn gives_binding_to_macro(job: Option<Noisy>) -> String {
    match job {
        Some(job) if is_long!(job) => later(job).await.into_name(),
        _ => String::new(),
    }
}

#[suspend]
#[allow(unused_mut)]
async fn gives_both_to_macro() -> bool {
    let mut slot = Some(RefCell::new(Noisy::new("older")));
    matches!(slot, Some(ref cell) if renamed!(slot, cell))
}

fn main() {
    cancel_at_each(binds);
    cancel_at_each(|| gives_binding_to_macro(Some(Noisy::new("long"))));
    cancel_at_each(|| gives_binding_to_macro(Some(Noisy::new("no"))));
    cancel_at_each(gives_both_to_macro);
}
