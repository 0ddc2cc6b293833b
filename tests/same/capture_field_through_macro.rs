//! A `move` closure whose macro names one field takes only that field, whatever its parameters.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! touch {
    ($value:expr) => {
        $value.touch()
    };
}

fn call(action: impl FnOnce(u32) -> usize) {
    println!("{}", action(4));
}

#[suspend]
async fn subject(pair: (Noisy, Noisy)) {
    pair.1.touch();
    pause().await;
    call(move |word| {
        touch!(pair.0);
        usize::from(word > 3)
    });
    pause().await;
}

fn main() {
    cancel_at_each(|| subject((Noisy::new("taken"), Noisy::new("left"))));
}
