//! What the command writes to standard output and standard error.

use std::io::{self, Write};

use anstyle::AnsiColor;
use anyhow::Result;

/// Writes to standard output. Unlike `print!`, it does not panic when the reader has gone.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    Ok(stdout.flush()?)
}

/// Says on standard error why the command fails.
pub fn error(error: &anyhow::Error) {
    complain("error", AnsiColor::Red, &format!("{error:#}"));
}

/// Says on standard error that the command goes on with less than it wanted.
pub fn warn(message: &str) {
    complain("warning", AnsiColor::Yellow, message);
}

/// Says on standard error what takes time, as cargo does.
pub fn progress(verb: &str, what: &str) {
    let style = AnsiColor::Green.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}{verb:>12}{style:#} {what}");
}

fn complain(level: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(anstream::stderr(), "{style}{level}:{style:#} {message}");
}

/// Whether the error only says that the reader has gone, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let error = error.downcast_ref::<io::Error>();
    error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
