//! A macro with a name of std's does not evaluate the argument that would move a variable.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! eprintln { ($($any:tt)*) => { if mark("verbose", false) { println!($($any)*) } }; }

struct Span<'a>(&'a Noisy);
impl Drop for Span<'_> {
    fn drop(&mut self) {
        self.0.touch()
    }
}

fn close(_: Span) -> usize {
    1
}

#[suspend]
async fn subject() {
    {
        let text = Noisy::new("text");
        let span = Span(&text);
        pause().await;
        eprintln!("{}", close(span));
        pause().await;
    }
    pause().await;
}

fn main() {
    cancel_at_each(subject);
}
