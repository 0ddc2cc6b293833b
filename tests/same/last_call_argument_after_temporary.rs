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

    fn each(&self, first: usize, visit: impl FnOnce(usize), _: &usize) {
        visit(first)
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

#[suspend]
async fn with_closure(fails: bool) {
    let (log, token, _younger) = (Log(Noisy::new("log")), Noisy::new("token"), Noisy::new("younger"));
    later((&log, &token)).await;
    log.each(1, |_| drop(token), &Noisy::new("text").name().len().max(count(fails)));
}

fn main() {
    cancel_at_each(|| with_closure(false));
    show_panic(with_closure(true));
    cancel_at_each(|| subject(false));
    show_panic(subject(true));
}
