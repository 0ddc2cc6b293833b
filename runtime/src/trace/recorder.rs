//! The file of events, which all threads share.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::thread::ThreadId;
use std::time::Instant;

use super::record::Record;
use super::{parked, tasks, values};
use crate::frames::hook::Hook;
use crate::job::{JobId, Scheduler, current};
use crate::support::lock;

/// The version of the format. The command refuses a recording of any other.
const VERSION: u64 = 1;

/// The process's recorder, if a trace is wanted. The first call finds out.
pub(super) fn recorder() -> Option<&'static Recorder> {
    static RECORDER: OnceLock<Option<Recorder>> = OnceLock::new();
    let start = || {
        let folder = std::env::var_os("UNAWAIT_TRACE").filter(|folder| !folder.is_empty());
        folder.and_then(|folder| match Recorder::open(folder.as_ref()) {
            Ok(recorder) => Some(recorder),
            // A process that the traced one started inherits the variable.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => None,
            Err(error) => {
                _ = writeln!(io::stderr(), "UNAWAIT_TRACE={folder:?}: {error}");
                None
            }
        })
    };
    RECORDER.get_or_init(start).as_ref()
}

/// If there is no recorder, or it has stopped, this thread need not ask again.
pub(super) fn recording() -> Option<&'static Recorder> {
    let recorder = recorder().filter(|recorder| recorder.is_recording());
    if recorder.is_none() {
        Hook::close_by_default();
    }
    recorder
}

pub(super) struct Recorder {
    /// Its length tells how much the program had printed at each event.
    output: File,
    started: Instant,
    journal: Mutex<Journal>,
    pub parked: Mutex<parked::Parked>,
    pub tasks: Mutex<tasks::Tasks>,
    /// The results of the frames that are returning, by the frames' numbers.
    pub results: Mutex<Vec<(u64, String)>>,
}

struct Journal {
    /// There is none once the trace is cut, or the disk is full.
    file: Option<File>,
    events_left: u64,
    /// Runtimes that got stuck. Their traces end there, before the jobs are cleared away.
    stuck: Vec<u64>,
    /// The threads of each run and name, in the order of their first events.
    namesakes: HashMap<(u64, String), Vec<ThreadId>>,
}

impl Recorder {
    fn open(folder: &Path) -> io::Result<Self> {
        let output = File::open(folder.join("output"))?;
        let mut file = File::create_new(folder.join("events"))?;
        writeln!(file, "{}", Record::default().plain("version", VERSION))?;
        let limit = std::env::var("UNAWAIT_TRACE_EVENTS").ok();
        let limit = limit.and_then(|limit| limit.parse().ok());
        let journal = Journal {
            file: Some(file),
            events_left: limit.unwrap_or(u64::MAX),
            stuck: Vec::new(),
            namesakes: HashMap::new(),
        };
        values::report_calls_to(&folder.join("debug"))?;
        Ok(Self {
            output,
            started: Instant::now(),
            journal: Mutex::new(journal),
            parked: Mutex::default(),
            tasks: Mutex::default(),
            results: Mutex::default(),
        })
    }

    pub fn is_recording(&self) -> bool {
        lock(&self.journal).file.is_some()
    }

    /// Records nothing more of a run that can never end.
    pub fn end_run(&self, run: u64) {
        lock(&self.journal).stuck.push(run);
    }

    /// Writes an event of the job whose turn this thread is in, or of another executor's `task`.
    pub fn write_here(&self, task: Option<u64>, event: Record) {
        let scheduler = current::thread().map(|thread| thread.scheduler);
        let event = event.maybe("job", current_job()).maybe("task", task);
        self.write(scheduler.as_deref(), event);
    }

    /// Adds when and where the event happened, and writes it. Run 0 is outside every runtime.
    pub fn write(&self, scheduler: Option<&Scheduler>, event: Record) {
        let run = scheduler.map_or(0, |scheduler| scheduler.id);
        let journal = &mut *lock(&self.journal);
        let Some(file) = journal.file.as_mut() else {
            return;
        };
        if journal.stuck.contains(&run) {
            return;
        }
        // Read under the lock, so that neither the time nor the output goes backwards.
        let time = scheduler.map_or_else(|| self.started.elapsed(), |it| it.now());
        let printed = self.output.metadata().map_or(0, |output| output.len());
        let thread = std::thread::current();
        let name = thread
            .name()
            .map_or_else(|| format!("{:?}", thread.id()), str::to_owned);
        let namesakes = journal.namesakes.entry((run, name.clone())).or_default();
        let older = namesakes
            .iter()
            .take_while(|id| **id != thread.id())
            .count();
        if older == namesakes.len() {
            namesakes.push(thread.id());
        }
        let is_past_limit = journal.events_left == 0;
        let event = if is_past_limit {
            Record::of("cut")
        } else {
            event
        };
        let event = event
            .plain("run", run)
            .plain("time", time.as_micros())
            .text("thread", &name)
            .maybe("namesake", (older > 0).then_some(older + 1))
            .plain("offset", printed);
        if file.write_all(format!("{event}\n").as_bytes()).is_err() || is_past_limit {
            journal.file = None;
        } else {
            journal.events_left -= 1;
        }
    }
}

/// The job whose turn this thread is in.
pub(super) fn current_job() -> Option<JobId> {
    current::with_job(|job| job.host().id)
}
