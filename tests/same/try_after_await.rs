//! `.await?` converts its error at the user's line, and drops what is in scope in the same order.
mod probe;
use probe::*;
use std::panic::Location;
use unawait::suspend;

#[derive(Debug)]
struct Located(u32);

impl From<Noisy> for Located {
    #[track_caller]
    fn from(_: Noisy) -> Located {
        Located(Location::caller().line())
    }
}

async fn attempt(name: &str, fails: bool) -> Result<Noisy, Noisy> {
    let value = later(Noisy::new(name)).await;
    if fails { Err(value) } else { Ok(value) }
}

#[suspend]
async fn subject(failing: u32) -> Result<(), Located> {
    let first = attempt("first", failing == 1).await?;
    attempt(Noisy::new("temporary").name(), failing == 2).await?;
    let last = attempt("last", failing == 3).await?;
    println!("{first:?} {last:?}");
    Ok(())
}

fn main() {
    (0..4).for_each(|failing| cancel_at_each(|| subject(failing)));
}
