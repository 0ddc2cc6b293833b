//! A connection on which lines of text arrive at set times.

use std::collections::VecDeque;
use std::sync::Mutex;

use unawait::now;

use crate::{journal, lock, wait};

/// The client's end of a connection.
pub struct Socket {
    /// The lines that have not been read, each with the second at which it arrives.
    lines: Mutex<VecDeque<(u64, &'static str)>>,
}

impl Socket {
    /// A server sends each line at its second, and hangs up after the last.
    pub fn new(lines: impl IntoIterator<Item = (u64, &'static str)>) -> Self {
        Self {
            lines: Mutex::new(lines.into_iter().collect()),
        }
    }

    /// The next line, or `None` once the server has hung up. A call that is cancelled takes nothing.
    pub async fn read_line(&self) -> Option<&'static str> {
        let (arrival, line) = *lock(&self.lines).front()?;
        let time = arrival.saturating_sub(now().as_secs());
        wait(format!("read_line: {line}"), time).await;
        lock(&self.lines).pop_front().map(|(_, line)| line)
    }

    /// Tells the server that the client is still there.
    pub fn ping(&self) {
        journal::note("ping");
    }
}
