//! A macro consumes two variables, of which the older was assigned before it, and is not afterwards.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! task {
    ($($code:tt)*) => {
        Box::pin(async move { $($code)* })
    };
}

#[suspend]
async fn subject(first: bool) {
    let older;
    if first {
        older = later(Noisy::new("first")).await;
    } else {
        older = Noisy::new("second");
    }
    let younger = later(Noisy::new("younger")).await;
    let task = task!(older.touch(); younger.touch());
    task.await;
}

fn main() {
    cancel_at_each(|| subject(true));
    cancel_at_each(|| subject(false));
}
