//! A variable gets a new value, and goes to a second macro, before the first macro's scope ends.
mod probe;
use probe::*;
use unawait::{suspend, yield_now};

struct Owner(String);

fn view(owner: &mut Owner) -> &str {
    &owner.0
}

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

#[suspend]
async fn subject() {
    let mut owner = Owner("first".to_string());
    let text;
    match same!(view(&mut owner).len()) {
        0 => return,
        _ => {
            owner = Owner("second".to_string());
            text = same!(view(&mut owner));
        }
    }
    let other = "x".repeat(6);
    yield_now().await;
    println!("{text} {other}");
}

#[suspend]
async fn inferred() {
    let (digits, spare) = (String::from("12"), Noisy::new("spare"));
    let pair: (u8, ()) = (same!(digits.parse().unwrap_or(0)), same!(drop(spare)));
    println!("{pair:?}");
}

fn main() {
    cancel_at_each(subject);
    cancel_at_each(inferred);
}
