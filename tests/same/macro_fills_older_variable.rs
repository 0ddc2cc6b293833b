//! A macro gives a variable its first value, and a younger variable is still dropped first.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! set {
    ($name:ident = $value:expr) => {
        $name = $value;
        pause().await;
    };
}

#[suspend]
async fn subject() {
    let older;
    let younger = Noisy::new("younger");
    set!(older = Noisy::new("older"));
    pause().await;
    println!("{} {}", older.name(), younger.name());
}

fn main() {
    cancel_at_each(subject);
}
