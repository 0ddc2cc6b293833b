//! The values of two unknown macros borrow a variable whose type is not written.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! must {
    ($value:expr) => {
        match $value {
            Some(value) => value,
            None => return None,
        }
    };
}

#[suspend]
async fn subject() -> Option<String> {
    let line = later("key=value".to_owned()).await;
    let (key, value) = must!(line.split_once('='));
    let at = must!(line.find('='));
    pause().await;
    Some(format!("{key} {at} {value}"))
}

fn main() {
    cancel_at_each(subject);
}
