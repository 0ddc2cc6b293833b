//! A macro's value is dropped before the temporaries that the macro made, also on cancellation.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! same {
    ($value:expr) => {
        std::convert::identity($value)
    };
}

#[suspend]
async fn subject() {
    match same!(Noisy::new(Noisy::new("temporary").name().to_uppercase())) {
        _ if later(true).await => pause().await,
        _ => {}
    }
}

fn main() {
    cancel_at_each(subject);
}
