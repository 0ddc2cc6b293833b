//! The trace as it is stored. `docs/trace.md` describes each field, and `page/format.js` mirrors it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize};

pub const VERSION: u64 = 1;

/// One run of a program, with all that is needed to show it.
#[derive(Serialize, Deserialize)]
pub struct Trace {
    pub version: u64,
    pub program: String,
    /// The text of each source file that an event names.
    pub files: BTreeMap<String, String>,
    pub functions: Vec<Function>,
    /// The functions that the attribute refused, and which so have no frames.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plain: Vec<Plain>,
    /// In the order in which they happened. The last is [`Kind::End`].
    pub events: Vec<Event>,
}

impl Trace {
    /// Reads a stored trace.
    pub fn read(path: &Path) -> Result<Trace> {
        let text = std::fs::read_to_string(path)?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        check_version(text)?;
        let trace: Trace = serde_json::from_str(text).context(NOT_A_TRACE)?;
        let last = trace.events.last().map(|event| &event.kind);
        ensure!(
            matches!(last, Some(Kind::End(_))),
            "its last event is not `end`"
        );
        Ok(trace)
    }
}

const NOT_A_TRACE: &str = "it is not a trace written with `--format json`";

/// Looks at the version alone, since another version may differ in everything else.
pub fn check_version(json: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }
    let Header { version } = serde_json::from_str(json).context(NOT_A_TRACE)?;
    ensure!(
        version == VERSION,
        "the trace has version {version}, and this cargo-unawait reads version {VERSION}"
    );
    Ok(())
}

/// A `#[suspend]` function that was called.
#[derive(Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// For an `async` block, the `function` of its `call` events.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    pub file: String,
    pub lines: Lines,
    /// The code that runs.
    #[serde(flatten)]
    pub expansion: Listing,
    /// The same as notation. A trace of release 0.1.0 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short: Option<Listing>,
    /// By label: the name of each variable that crosses it, and why it does, as `explain` says.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub reasons: BTreeMap<String, Vec<(String, String)>>,
}

/// An `async fn` that ran as rustc compiles it.
#[derive(Serialize, Deserialize)]
pub struct Plain {
    pub name: String,
    pub file: String,
    pub line: usize,
    /// The error that it gets with the attribute.
    pub why: String,
}

/// One view of a function's machine.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub machine: String,
    /// Where the arm of each label stands in `machine`.
    pub arms: BTreeMap<String, Lines>,
}

/// The first line and the last. A text's first line is 1.
pub type Lines = [usize; 2];

#[derive(Serialize, Deserialize)]
pub struct Event {
    #[serde(flatten)]
    pub kind: Kind,
    /// The job that it is about. For a frame or a timer, the job that was running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<u64>,
    /// On another executor, the task that its frame belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<u64>,
    /// Which `block_on` or `simulate` it belongs to, or 0 for none.
    pub run: u64,
    /// Microseconds on that run's clock.
    #[serde(deserialize_with = "saturating")]
    pub time: u64,
    pub thread: String,
    /// 2 for the run's second thread of that name, and so on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namesake: Option<u64>,
    /// The mutexes that have changed hands, of those that a job has waited for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locks: Vec<Lock>,
    /// What the program has printed since the event before.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub printed: String,
    /// The panic that its thread has begun since its event before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub panic: Option<Panic>,
    /// Only while recording: how many bytes it had printed in all.
    #[serde(default, skip_serializing)]
    pub offset: usize,
}

/// Reads microseconds. Those of `Duration::MAX` are too many for a `u64`, and become its largest.
fn saturating<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    f64::deserialize(deserializer).map(|microseconds| microseconds as u64)
}

#[derive(Serialize, Deserialize)]
pub struct Lock {
    pub lock: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Panic {
    pub file: String,
    pub line: usize,
    /// The first line of its message.
    pub message: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind {
    Start {
        simulated: bool,
    },
    Spawn {
        #[serde(skip_serializing_if = "Option::is_none")]
        parent: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        scope: bool,
        dispatcher: String,
        file: String,
        line: usize,
    },
    Wake,
    Resume,
    Suspend {
        wait: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        lock: Option<u64>,
    },
    Cancel,
    Fail {
        message: String,
    },
    Finish,
    Call {
        frame: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        caller: Option<u64>,
        /// False if the caller polls it through some other future.
        linked: bool,
        function: String,
        file: String,
        size: usize,
        /// The name that `inspect::watch` gave its task.
        #[serde(skip_serializing_if = "Option::is_none")]
        watched: Option<String>,
        views: Vec<View>,
    },
    Enter {
        frame: u64,
        /// The frame was running already, and has come to a label.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        reached: bool,
        /// The frame was running already, and its await has ended with this output.
        #[serde(skip_serializing_if = "Option::is_none")]
        gave: Option<String>,
        /// If that is a `select!`, the line of the branch that has won.
        #[serde(skip_serializing_if = "Option::is_none")]
        branch: Option<usize>,
        views: Vec<View>,
    },
    Save {
        frame: u64,
        views: Vec<View>,
    },
    Return {
        frame: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        value: Option<String>,
        /// That of the `return`, the `?` or the last expression.
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<usize>,
    },
    Drop {
        frames: Vec<u64>,
        panicked: bool,
    },
    TimerSet {
        timer: u64,
        #[serde(deserialize_with = "saturating")]
        deadline: u64,
    },
    TimerFire {
        timer: u64,
    },
    TimerCancel {
        timer: u64,
    },
    ThreadStart,
    ThreadEnd,
    Block {
        #[serde(deserialize_with = "saturating")]
        duration: u64,
        file: String,
        line: usize,
    },
    Unblock,
    Stuck {
        message: String,
    },
    Cut,
    End(Ending),
}

/// How the process ended.
#[derive(Serialize, Deserialize)]
pub struct Ending {
    pub success: bool,
    /// The rest of a sentence that begins with the program's name.
    pub message: String,
    /// If it was stopped while it was being recorded: the real microseconds since its last event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub silence: Option<u64>,
    /// The variable, if it was stopped since the trace's call of `Debug` did not return.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hung: Option<String>,
}

/// What a frame holds from this event on.
#[derive(Serialize, Deserialize)]
pub struct View {
    pub frame: u64,
    pub label: String,
    pub line: usize,
    pub variables: Vec<Variable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub awaited: Option<Awaited>,
}

/// The future that a frame holds and waits for.
#[derive(Serialize, Deserialize)]
pub struct Awaited {
    #[serde(rename = "type")]
    pub type_name: String,
    pub size: usize,
    /// Positions in [`View::variables`].
    pub borrows: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub size: usize,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Why there is no value, as a clause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden: Option<String>,
}
