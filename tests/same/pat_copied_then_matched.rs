//! A binding under a `&` pattern is then matched, and so are variants that a glob imports.
mod probe;
use probe::*;
use unawait::suspend;

enum Command {
    Get(Noisy),
    Set(Noisy, Noisy),
    Skip { note: Noisy },
    Stop,
}

#[suspend]
async fn digits(text: &str) -> u32 {
    let (mut letters, mut count) = (text.chars().peekable(), 0);
    while let Some(&letter) = letters.peek() {
        match letter {
            '0'..='9' => count += later(1).await,
            _ => {}
        }
        letters.next();
    }
    count
}

#[suspend]
async fn apply(command: Command) {
    use Command::*;
    let _younger = Noisy::new("younger");
    match command {
        Get(key) => later(key).await.touch(),
        Set(key, _) => later(key).await.touch(),
        Skip { note: _ } | Stop => pause().await,
    }
    println!("applied");
}

fn main() {
    cancel_at_each(|| digits("1+2"));
    cancel_at_each(|| apply(Command::Get(Noisy::new("key"))));
    cancel_at_each(|| apply(Command::Set(Noisy::new("key"), Noisy::new("value"))));
    let note = || Noisy::new("note");
    cancel_at_each(|| apply(Command::Skip { note: note() }));
    cancel_at_each(|| apply(Command::Stop));
}
