//! Runs a student's program, and limits its time and its output from outside.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How much is kept of the start of a stream, and how much of its end.
const KEPT_BYTES: usize = 4096;

/// How a program ended.
pub struct Finished {
    /// `None` if it was stopped at the limit.
    pub status: Option<ExitStatus>,
    /// The start and the end of its standard output, and then of its standard error.
    pub text: String,
}

/// Runs `command` for at most `limit`. Much output is no mistake, so that is only cut short.
pub fn run(command: &mut Command, limit: Duration) -> io::Result<Finished> {
    let command = command.stdin(Stdio::null());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let readers = [
        Reader::start(child.stdout.take().expect("it is piped")),
        Reader::start(child.stderr.take().expect("it is piped")),
    ];
    // A process that the program has started may keep a pipe open, so a reader may never finish.
    let start = Instant::now();
    while start.elapsed() < limit {
        if readers.iter().all(|it| it.thread.is_finished()) && child.try_wait()?.is_some() {
            break;
        }
        thread::sleep(Duration::from_millis(2));
    }
    let status = child.try_wait()?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    let text = readers.map(|it| it.ends.lock().unwrap().text()).concat();
    Ok(Finished { status, text })
}

/// Empties a pipe, which would stop the program if it were full.
struct Reader {
    thread: JoinHandle<()>,
    ends: Arc<Mutex<Ends>>,
}

impl Reader {
    fn start(mut pipe: impl Read + Send + 'static) -> Self {
        let ends = Arc::new(Mutex::new(Ends::default()));
        let shared = ends.clone();
        let thread = thread::spawn(move || {
            let mut buffer = [0; KEPT_BYTES];
            while let Ok(count @ 1..) = pipe.read(&mut buffer) {
                shared.lock().unwrap().push(&buffer[..count]);
            }
        });
        Self { thread, ends }
    }
}

/// The two ends of a stream.
#[derive(Default)]
struct Ends {
    first: Vec<u8>,
    left_out: usize,
    last: VecDeque<u8>,
}

impl Ends {
    fn push(&mut self, bytes: &[u8]) {
        let (early, late) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.first.len()));
        self.first.extend(early);
        self.last.extend(late);
        let excess = self.last.len().saturating_sub(KEPT_BYTES);
        self.last.drain(..excess);
        self.left_out += excess;
    }

    fn text(&self) -> String {
        let mut bytes = self.first.clone();
        if self.left_out > 0 {
            bytes.extend(format!("\n[{} bytes are left out]\n", self.left_out).bytes());
        }
        bytes.extend(&self.last);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
