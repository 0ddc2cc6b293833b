//! A macro takes an older variable and returns, while a closure has left a part of a younger one.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! consume {
    ($value:expr) => {
        drop($value)
    };
}

macro_rules! finish {
    ($label:lifetime, $value:expr) => {{
        $value.touch();
        pause().await;
        if $value.name().is_empty() {
            break $label;
        }
        return;
    }};
}

#[suspend]
async fn subject() {
    'ended: loop {
        let oldest = Noisy::new("oldest");
        let _middle = Noisy::new("middle");
        let pair = (Noisy::new("left"), Noisy::new("right"));
        let closure = move || consume!(pair.0);
        pause().await;
        closure();
        finish!('ended, oldest);
    }
}

fn main() {
    cancel_at_each(subject);
}
