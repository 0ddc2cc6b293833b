//! A last call borrows a temporary, and a later argument may panic.
mod probe;
use probe::*;
use unawait::suspend;

struct Log(Noisy);

impl Log {
    fn note(&self, text: &Noisy, count: usize) -> usize {
        text.name().len() + count
    }

    fn close(self, text: &Noisy, count: usize) -> usize {
        self.note(text, count)
    }
}

fn count(fails: bool) -> usize {
    assert!(!fails, "no count");
    1
}

#[suspend]
async fn subject(fails: bool) -> usize {
    let (lent, taken) = (Log(Noisy::new("lent")), Log(Noisy::new("taken")));
    later((&lent, &taken)).await;
    let first = lent.note(&Noisy::new("first"), count(false));
    first + taken.close(&Noisy::new("second"), count(fails))
}

fn main() {
    cancel_at_each(|| subject(false));
    show_panic(subject(true));
}
