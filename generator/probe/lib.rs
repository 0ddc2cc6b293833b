//! What generated programs link to: values and macros that report to a trace, and the runs that
//! compare two traces. The generator compiles this crate itself.

mod compare;
mod drive;
mod familiar;
mod heap;
mod limits;
mod macros;
mod records;
mod trace;
mod values;

pub use compare::Case;
pub use drive::drive;
pub use macros::{quoted, touch};
pub use records::*;
pub use std::sync::Mutex;
pub use trace::more;
pub use values::*;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, panic, thread};

/// A case that runs for longer is taken to hang.
const PATIENCE: Duration = Duration::from_secs(60);

/// Compares the cases whose numbers are on the command line, and prints a line for each.
pub fn main(cases: &[Case]) {
    let (progress, watchdog) = mpsc::channel();
    let watchdog = thread::spawn(move || {
        loop {
            match watchdog.recv_timeout(PATIENCE) {
                Ok(()) => {}
                Err(RecvTimeoutError::Timeout) => trace::give_up("the case hangs"),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
    });
    // Generated assertions are meant to fail now and then. Any other panic may explain a crash.
    panic::set_hook(Box::new(|panic| {
        if !drive::message(panic.payload()).starts_with("asserted") {
            eprintln!("{panic}");
        }
    }));
    for number in env::args().skip(1) {
        let case = cases.iter().find(|case| case.number.to_string() == number);
        match compare::compare(case.expect("the number of a case")) {
            Ok(runs) => println!("same {} {} {}", runs.equal, runs.unwound, runs.reordered),
            Err(difference) => println!("different {}", difference.replace('\n', "\t")),
        }
        progress.send(()).expect("the watchdog is running");
    }
    drop(progress);
    watchdog.join().expect("the watchdog does not panic");
}
