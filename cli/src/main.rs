//! `cargo unawait`: views of the state machine of an `async fn`, and of a run.

mod copy;
mod exam;
mod expand;
mod explain;
mod graph;
mod input;
mod layout;
mod messages;
mod output;
mod passes;
mod project;
mod rustc;
mod scratch;
mod trace;

use std::process::ExitCode;
use std::{env, panic, thread};

use anyhow::Result;
use clap::Parser;
use unawait_views::file::STACK_BYTES;

/// See what an async fn becomes
///
/// Every view reads any async fn, with #[suspend] or without.
#[derive(Parser)]
#[command(name = "cargo-unawait", bin_name = "cargo unawait", version)]
#[command(after_help = EXAMPLES)]
enum Command {
    Expand(expand::Arguments),
    Passes(passes::Arguments),
    Explain(explain::Arguments),
    Graph(graph::Arguments),
    Trace(trace::Arguments),
    Exam(exam::Arguments),
}

const EXAMPLES: &str = "\
Examples:
  cargo unawait explain src/server.rs Handler::run
  cargo unawait explain --rustc --workspace --max-bytes 16384
  cargo unawait expand src/main.rs > machine.rs
  cargo unawait expand src/main.rs greet --short
  cargo unawait graph src/main.rs greet --format svg > greet.svg
  cargo unawait trace --example greet --output greet.html";

fn main() -> ExitCode {
    if let Some(outcome) = rustc::stand_in().or_else(trace::stand_in) {
        return outcome.unwrap_or_else(|error| fail(&error));
    }
    // Cargo passes a subcommand its own name first; a direct call does not.
    let mut arguments: Vec<_> = env::args_os().collect();
    if arguments.get(1).is_some_and(|first| first == "unawait") {
        arguments.remove(1);
    }
    let command = Command::parse_from(arguments);

    let outcome = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(|| run(command))
        .map_err(anyhow::Error::from)
        .and_then(|worker| worker.join().unwrap_or_else(|e| panic::resume_unwind(e)));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => fail(&error),
    }
}

fn fail(error: &anyhow::Error) -> ExitCode {
    output::error(error);
    ExitCode::FAILURE
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Expand(arguments) => expand::run(arguments),
        Command::Passes(arguments) => passes::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Graph(arguments) => graph::run(arguments),
        Command::Trace(arguments) => trace::run(arguments),
        Command::Exam(arguments) => exam::run(arguments),
    }
}
