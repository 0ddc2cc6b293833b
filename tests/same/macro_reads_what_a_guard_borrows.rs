//! A macro names a variable for the last time, while a guard still borrows it. It has an `Either` of its own.
mod probe;
use probe::*;
use unawait::suspend;

struct Span<'a>(&'a Noisy);

impl Drop for Span<'_> {
    fn drop(&mut self) {
        self.0.touch();
    }
}

trait Enter {
    fn enter(&self) -> Span<'_>;
}

impl Enter for Noisy {
    fn enter(&self) -> Span<'_> {
        Span(self)
    }
}

#[derive(Debug)]
enum Either {
    Left(usize),
}

macro_rules! size {
    ($log:ident) => {
        Either::Left($log.name().len())
    };
}

#[suspend]
async fn subject() {
    let (first, second) = (Noisy::new("first"), Noisy::new("second"));
    let _span = Span(&first);
    let _entered = second.enter();
    pause().await;
    let sizes = [size!(first), size!(second)];
    println!("{sizes:?}");
}

fn main() {
    cancel_at_each(subject);
}
