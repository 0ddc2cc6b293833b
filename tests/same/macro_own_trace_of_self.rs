//! A macro with the name of a log line, whose first argument is `self`.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! trace {
    ($owner:expr, $text:expr) => {
        $owner.lines.push($text.to_owned())
    };
}

struct Worker {
    lines: Vec<String>,
}

impl Worker {
    #[suspend]
    async fn run(mut self) -> Vec<String> {
        later(&self.lines).await;
        trace!(self, "step");
        pause().await;
        self.lines
    }
}

fn main() {
    cancel_at_each(|| Worker { lines: Vec::new() }.run());
}
