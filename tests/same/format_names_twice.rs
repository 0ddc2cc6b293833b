//! A format string and its arguments name one variable of the frame several times.
mod probe;
use probe::*;
use unawait::suspend;

async fn save(_: &str) {
    pause().await;
}

#[suspend]
async fn subject() -> String {
    let name = later("ada".to_owned()).await;
    save(&name).await;
    println!("{} {}", name, name);
    println!("{name} {:?} {name:?}", name);
    println!("{name} {}", format!("<{name}>"));
    format!("{name}{}", name)
}

fn main() {
    cancel_at_each(subject);
}
