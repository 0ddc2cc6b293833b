//! Finds the panics of a run in what it printed.

use super::format::{Event, Panic};

/// Gives each panic to the event that follows it on its thread. Another thread's event may have
/// come first, and so hold the text.
pub fn mark(events: &mut [Event]) {
    for printed_at in 0..events.len() {
        for (thread, panic) in find(&events[printed_at].printed) {
            let mut later = events[printed_at..].iter();
            let own = later.position(|event| event.thread == thread).unwrap_or(0);
            let earlier = &mut events[printed_at + own].panic;
            // `block_on` reports a job's panic with one of its own, which repeats the message.
            if !(earlier.as_ref()).is_some_and(|it| panic.message.contains(&it.message)) {
                *earlier = Some(panic);
            }
        }
    }
}

/// Each panic in `text`, with the name of its thread.
fn find(text: &str) -> Vec<(String, Panic)> {
    let pairs = text.lines().zip(text.lines().skip(1));
    let panics = pairs.filter_map(|(heading, message)| parse(heading, message));
    panics.collect()
}

/// Reads `thread 'main' (17) panicked at src/main.rs:4:5:`. Older releases of Rust print no number.
fn parse(heading: &str, message: &str) -> Option<(String, Panic)> {
    let (thread, place) = heading.split_once(" panicked at ")?;
    let (thread, _number) = thread.split_once("thread '")?.1.rsplit_once('\'')?;
    let (place, _column) = place.strip_suffix(':')?.rsplit_once(':')?;
    let (file, line) = place.rsplit_once(':')?;
    let panic = Panic {
        file: file.to_owned(),
        line: line.parse().ok()?,
        message: message.to_owned(),
    };
    Some((thread.to_owned(), panic))
}
