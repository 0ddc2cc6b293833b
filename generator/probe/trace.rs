//! The run under way: its plan, its coin flips, and the trace of its events.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Write};
use std::{panic, process, thread};

/// A future that needs more polls is cancelled there.
pub const POLL_LIMIT: usize = 200;
/// A trace with more bytes is taken to be endless.
const TRACE_LIMIT: usize = 2_000_000;

/// How one run goes.
#[derive(Clone, Copy, Default)]
pub struct Plan {
    /// Chooses the sequence of coin flips.
    pub input: u64,
    /// The future is dropped after this many polls.
    pub polls: usize,
    pub panic_at: Option<Site>,
}

/// An event, as a place to panic.
#[derive(Clone, Copy)]
pub struct Site {
    event: usize,
    is_drop: bool,
}

impl Plan {
    pub fn panics_in_drop(&self) -> bool {
        self.panic_at.is_some_and(|site| site.is_drop)
    }

    /// Whether the run is neither cancelled nor made to panic.
    pub fn is_whole(&self) -> bool {
        self.polls == POLL_LIMIT && self.panic_at.is_none()
    }
}

/// What a run has done so far.
#[derive(Default)]
pub struct Run {
    pub plan: Plan,
    /// A line for each thing that happened.
    pub trace: String,
    /// For each event, whether it is a destructor. Each is a place where the run can panic.
    pub events: Vec<bool>,
    /// The first event after the arguments were made.
    pub first_event: usize,
    /// The first event after the last poll.
    pub cancelled_at: usize,
    pub polls: usize,
    flips: u64,
    iterations: usize,
}

impl Run {
    /// A run that has its buffers already, so that they are not taken for a leak.
    pub fn new(plan: Plan) -> Self {
        Run {
            plan,
            trace: String::with_capacity(1024),
            events: Vec::with_capacity(128),
            ..Run::default()
        }
    }

    /// Plans that repeat this run, with a panic at each event from `first` on.
    pub fn panics_from(&self, first: usize) -> impl Iterator<Item = Plan> {
        let events = self.events.iter().enumerate().skip(first);
        events.map(|(event, &is_drop)| Plan {
            panic_at: Some(Site { event, is_drop }),
            ..self.plan
        })
    }
}

thread_local! {
    pub static RUN: RefCell<Run> = RefCell::default();
    /// Set while a frame is inspected. The plain function cannot be, so that makes no events.
    pub static INSPECTING: Cell<bool> = const { Cell::new(false) };
}

/// The payload of a planned panic.
pub struct Planned;

/// Ends the process, which counts as a crash of the case.
pub fn give_up(reason: &str) -> ! {
    eprintln!("fault: {reason}");
    process::exit(1)
}

/// Adds a line to the trace. Printing `line` must not make events of its own.
pub fn log(line: fmt::Arguments<'_>) {
    RUN.with_borrow_mut(|run| {
        if run.trace.write_fmt(line).is_err() || run.trace.len() > TRACE_LIMIT {
            give_up("the trace does not end");
        }
        run.trace.push('\n');
    });
}

/// Logs an event, and panics if the plan says so.
pub fn event(line: fmt::Arguments<'_>) {
    if INSPECTING.get() {
        return;
    }
    let start = RUN.with_borrow(|run| run.trace.len());
    log(line);
    let is_planned = RUN.with_borrow_mut(|run| {
        let number = run.events.len();
        run.events.push(run.trace[start..].starts_with("drop"));
        run.plan.panic_at.is_some_and(|site| site.event == number)
    });
    if is_planned && !thread::panicking() {
        log(format_args!("panic"));
        panic::resume_unwind(Box::new(Planned));
    }
}

/// The next coin flip of this run's input. The first two inputs are each other's opposite.
pub fn coin() -> bool {
    RUN.with_borrow_mut(|run| {
        run.flips += 1;
        let bits: u64 = [0x6b2d_9c57_a4e1_d3b6, 0xd9a7_4b6e_35c9_72ef][run.plan.input as usize / 2];
        (bits >> (run.flips % 64) ^ run.plan.input) & 1 == 1
    })
}

/// Whether a loop goes on: twice in three times, until the run has had enough.
pub fn more() -> bool {
    let more = RUN.with_borrow_mut(|run| {
        run.iterations += 1;
        run.iterations < 12 && !(run.iterations + run.plan.input as usize / 2).is_multiple_of(3)
    });
    event(format_args!("more {more}"));
    more
}
