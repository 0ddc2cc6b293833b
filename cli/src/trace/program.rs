//! Runs the program with the recorder on.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;

use super::build::Program;
use crate::scratch::Child;

/// A program that prints without end is stopped here, before it fills the disk.
const MAX_OUTPUT_MEBIBYTES: u64 = 64;
/// How long one call of `Debug` may take.
const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub struct Limits {
    /// Cut the trace after this many events
    #[arg(long, value_name = "COUNT", default_value_t = 100_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_events: u32,
    /// Stop the program if it runs longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Do not call Debug on variables of this name, or on what each `await` or `return` gives
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    hide: Vec<String>,
}

/// How the program's process ended.
pub struct Outcome {
    pub success: bool,
    /// The rest of a sentence that begins with the program's name.
    pub message: String,
    /// When it was stopped, if it passed a limit.
    pub stopped: Option<SystemTime>,
    /// The variable whose `Debug` did not return, if it was stopped for that.
    pub hung: Option<String>,
    /// Where in the file `output` cargo's part ends and the program's begins.
    pub output_start: u64,
}

/// Runs it until it ends or passes a limit. It leaves the files `output` and `events` in `folder`.
///
/// `cargo run` starts it, since only cargo knows all that it sets: `[env]`, a runner, the paths of
/// libraries.
pub fn run(
    program: &Program,
    arguments: &[OsString],
    limits: &Limits,
    folder: &Path,
) -> Result<Outcome> {
    let path = folder.join("output");
    let output = File::options().create_new(true).append(true).open(&path)?;
    let echo = File::open(&path)?;
    let mut command = program.cargo("run");
    command
        .args(["--quiet", "--message-format=json", "--"])
        .args(arguments)
        .env("UNAWAIT_TRACE", folder)
        .env("UNAWAIT_TRACE_EVENTS", limits.max_events.to_string())
        .env("UNAWAIT_TRACE_HIDE", limits.hide.join(","))
        .stdout(output.try_clone()?)
        .stderr(output);
    let child = Child::spawn(&mut command).context("cannot run cargo")?;
    let start = skip_cargo(&child, &echo)?;
    watch(&child, &echo, start, limits.timeout, folder)
}

/// Waits for cargo's last message, and gives the place in `output` that follows it.
fn skip_cargo(child: &Child, output: &File) -> Result<u64> {
    let mut reader = BufReader::new(output);
    let (mut line, mut complaints) = (Vec::new(), String::new());
    loop {
        let has_ended = child.try_wait()?.is_some();
        reader.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            let why = complaints.trim().trim_start_matches("error: ");
            ensure!(!has_ended, "cargo could not run the program: {why}");
            std::thread::sleep(PAUSE);
            continue;
        }
        match serde_json::from_slice(&line) {
            Ok(Message::BuildFinished(build)) if build.success => {
                return Ok(reader.stream_position()?);
            }
            Ok(_) => {}
            Err(_) => complaints += &String::from_utf8_lossy(&line),
        }
        line.clear();
    }
}

/// Waits for the program, and passes on what it prints.
fn watch(
    child: &Child,
    mut output: &File,
    start: u64,
    seconds: u32,
    folder: &Path,
) -> Result<Outcome> {
    let deadline = Instant::now() + Duration::from_secs(seconds.into());
    let mut echoed = output.seek(SeekFrom::Start(start))?;
    let mut call = DebugCall {
        file: folder.join("debug"),
        seen: None,
    };
    let mut hung = None;
    let (status, message) = loop {
        let status = child.try_wait()?;
        let printed = output.metadata()?.len();
        if printed > start + (MAX_OUTPUT_MEBIBYTES << 20) {
            let limit = MAX_OUTPUT_MEBIBYTES;
            break (None, format!("was stopped after printing {limit} MiB"));
        }
        // The trace is still wanted if nobody reads the echo.
        _ = io::copy(
            &mut output.take(printed.saturating_sub(echoed)),
            &mut io::stdout(),
        );
        echoed = printed;
        if let (Some(name), None) = (call.overdue(), status) {
            break (None, about_hang(hung.insert(name)));
        }
        let message = match status.map(|status| (status.code(), status)) {
            Some((Some(0), _)) => "ended normally".to_owned(),
            Some((Some(code), _)) => format!("ended with exit code {code}"),
            Some((None, status)) => format!("was ended by {status}"),
            None if Instant::now() >= deadline => {
                format!("was stopped after {seconds} s (--timeout)")
            }
            None => {
                std::thread::sleep(PAUSE);
                continue;
            }
        };
        break (status, message);
    };
    Ok(Outcome {
        success: status.is_some_and(|status| status.success()),
        message,
        stopped: status.is_none().then(SystemTime::now),
        hung,
        output_start: start,
    })
}

/// Follows the file in which the recorder names the call of `Debug` that it is in, as `17 account`.
struct DebugCall {
    file: PathBuf,
    /// Its first line, and since when it has been that.
    seen: Option<(String, Instant)>,
}

impl DebugCall {
    /// The variable, if the call has taken too long.
    fn overdue(&mut self) -> Option<String> {
        let text = std::fs::read(&self.file).ok()?;
        let line = text.lines().next()?.ok()?;
        self.seen.take_if(|(before, _)| *before != line);
        let (line, since) = self.seen.get_or_insert((line, Instant::now()));
        let (_number, name) = line.split_once(' ')?;
        (since.elapsed() > PATIENCE).then(|| name.to_owned())
    }
}

fn about_hang(name: &str) -> String {
    let value = match name {
        "await" => "an await's output",
        "return" => "a function's result",
        _ => &format!("`{name}`"),
    };
    format!(
        "was stopped: the trace's own call of Debug on {value} did not return; \
         `--hide {name}` traces without it"
    )
}
