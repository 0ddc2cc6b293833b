//! A closure that consumes a variable is used up by a call that never begins, and by a closure that calls it.
mod probe;
use probe::*;
use unawait::suspend;

struct Job(Noisy);

impl Job {
    fn run(self) {}
}

fn same<T>(value: T) -> T {
    value
}

#[suspend]
async fn subject() {
    let (first, second) = (Job(Noisy::new("first")), Job(Noisy::new("second")));
    later((&first, &second)).await;
    let run_first = same(|_: u8| first.run());
    'skip: {
        run_first(if same(true) { break 'skip } else { 1 });
    }
    let run_second = same(|| second.run());
    drop(|| run_second());
    drop(Noisy::new("last"));
}

fn main() {
    cancel_at_each(subject);
}
