//! Runs an exercise's checks, and turns a failure, a panic or a hang into a message.

use std::future::poll_fn;
use std::panic::{catch_unwind, set_hook};
use std::path::Path;
use std::pin::Pin;
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::task::{Context, Poll};
use std::time::Duration;

use unawait::inspect::FrameView;
use unawait::{Coroutine, Runtime, Simulation, now};

use crate::{journal, lock, seconds};

/// Fails the check with a message, written as for `format!`, unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::check::fail(&format!($($message)+))
        }
    };
}

/// The name of the check that is running.
static CURRENT: Mutex<&str> = Mutex::new("");
/// Where the pack's own code last panicked during that check.
static PANICKED_AT: Mutex<Option<String>> = Mutex::new(None);

/// Runs the named checks in order. The first that fails ends the process.
pub fn all(checks: &[(&'static str, fn())]) {
    // Some exercises panic on purpose, so a panic is shown only if it ends a check.
    set_hook(Box::new(|panic| {
        if let Some(place) = panic.location()
            && Path::new(place.file()).is_relative()
        {
            *lock(&PANICKED_AT) = Some(place.to_string());
        }
    }));
    let (progress, watched) = channel();
    let patience = patience();
    std::thread::spawn(move || {
        loop {
            match watched.recv_timeout(patience) {
                Ok(()) => {}
                Err(RecvTimeoutError::Timeout) => fail(&hang(patience)),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    for &(name, check) in checks {
        (*lock(&CURRENT), *lock(&PANICKED_AT)) = (name, None);
        journal::clear();
        if let Err(panic) = catch_unwind(check) {
            let owned = panic.downcast_ref::<String>().map(String::as_str);
            let message = owned.or_else(|| panic.downcast_ref::<&str>().copied());
            let message = message.unwrap_or("a panic without a message");
            // A diagnosis of a stuck run is a panic too, and names its own place.
            let place = lock(&PANICKED_AT).take();
            match place.filter(|place| !message.contains(place)) {
                Some(place) => fail(&format!("{message}\n(the last panic was at {place})")),
                None => fail(message),
            }
        }
        println!("ok      {name}");
        _ = progress.send(());
    }
    println!("\nAll checks passed.");
}

/// Reports that the running check failed, with the timeline of its calls, and ends the process.
pub fn fail(message: &str) -> ! {
    // The answer may hold `stdout().lock()`, so this goes to the standard error. Holding that to
    // the end makes this the last thing there, even if the answer prints without end.
    let _last_word = std::io::stderr().lock();
    eprintln!("FAILED  {}\n\n{message}", lock(&CURRENT));
    let timeline = journal::timeline();
    if !timeline.is_empty() {
        eprint!("\nWhat ran ({}):\n\n{timeline}", journal::LEGEND);
    }
    std::process::exit(1)
}

/// The real time that one check may take.
fn patience() -> Duration {
    let Some(setting) = std::env::var_os("COURSE_PATIENCE") else {
        return seconds(10);
    };
    match setting.to_str().and_then(|text| text.parse().ok()) {
        Some(count @ 1..) => seconds(count),
        _ => {
            eprintln!("COURSE_PATIENCE is {setting:?}, and must be a number of seconds from 1 up");
            std::process::exit(2)
        }
    }
}

fn hang(patience: Duration) -> String {
    format!(
        "hang: this check has run for {patience:?} of real time, and virtual time costs none. A \
         thread is stuck where no scheduler can step in. Look for:\n\
         - a loop that neither ends nor returns `Pending`;\n\
         - a `std::sync::Mutex` locked again while its guard is alive. A guard made in the head \
         of a `while let` or a `match` lives through the body, and one held across an await lives \
         while other jobs run;\n\
         - a real wait, such as `thread::sleep` or `recv` on a channel of std's.\n\
         If this machine is only slow, set COURSE_PATIENCE to more seconds."
    )
}

/// The simulation that checks run in. It gives up early on a run that is stuck or endless.
pub fn simulation() -> Simulation {
    let patience = Duration::from_millis(50);
    Simulation::new().max_turns(20_000).patience(patience)
}

/// Runs `future` on the virtual clock with an empty journal. Gives its result and when it came.
#[track_caller]
pub fn timed<F: Future>(future: F) -> (F::Output, Duration) {
    timed_in(simulation(), future)
}

/// Like [`timed`], in a simulation of the caller's choice.
#[track_caller]
pub fn timed_in<F: Future>(simulation: Simulation, future: F) -> (F::Output, Duration) {
    journal::clear();
    Runtime::simulated(simulation).block_on(async { (future.await, now()) })
}

/// Polls a machine that was written by hand, and fails if it is pending with no call to wake it.
pub fn poll_machine<F: Future + Unpin>(
    machine: &mut F,
    context: &mut Context<'_>,
) -> Poll<F::Output> {
    let poll = Pin::new(machine).poll(context);
    ensure!(
        poll.is_ready() || journal::entries().iter().any(|call| call.end.is_none()),
        "The machine returned `Pending` while no call was waiting, so nothing has its waker and \
         nothing will poll it again. After setting a label, let the loop go round to that arm."
    );
    poll
}

/// Runs a coroutine to its end. Gives its result, and its chain of frames as it stood before the
/// first poll and after each poll that returned `Pending`.
#[track_caller]
pub fn stops<T, S>(mut coroutine: Coroutine<T, S>) -> (T, Vec<Vec<FrameView>>) {
    let mut chains = Vec::new();
    let record = &mut chains;
    let (output, _) = timed(poll_fn(move |context| {
        record.push(coroutine.frames());
        Pin::new(&mut coroutine).poll(context)
    }));
    (output, chains)
}

/// A frame on one line: its function, its label, and each variable with the reason it is kept.
pub fn describe(frame: &FrameView) -> String {
    let variables = frame.variables().iter();
    let kept: Vec<_> = variables
        .map(|variable| format!("{} ({})", variable.name(), variable.reason()))
        .collect();
    let kept = match kept.is_empty() {
        true => "nothing".to_owned(),
        false => kept.join(", "),
    };
    format!("{} at {} keeps {kept}", frame.function(), frame.label())
}
