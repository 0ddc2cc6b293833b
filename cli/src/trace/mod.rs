//! `trace`: runs a program and records what its coroutines do.
//!
//! [`target`] says which it is, and [`package`] reads it. [`build`] makes a copy with the
//! [`additions`] and [`manifests`] that it needs, less the [`refusals`], and [`program`] runs that.
//! [`recording`], [`panics`] and [`code`] make a [`Trace`] of what it left, and [`page`] and
//! [`chrome`] are views.

mod additions;
mod arms;
mod blocks;
mod build;
mod captures;
mod chrome;
mod code;
mod format;
mod home;
mod manifests;
mod output;
mod package;
mod page;
mod panics;
mod program;
mod recording;
mod refusals;
mod target;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

pub use home::stand_in;

use additions::Addition;
use format::{Plain, Trace};
use package::Package;
use program::Limits;
use target::Target;

/// Run a program and write a page that steps through the run
///
/// A program that has no #[suspend] gets it on every async fn, in a temporary copy.
///
/// The page is one HTML file that works offline. It shows the source beside its state machine, the
/// frames with their values, the jobs, and what each thread did. A program that panics, deadlocks
/// or has to be stopped still gives a page.
#[derive(clap::Args)]
pub struct Arguments {
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "trace.html")]
    output: PathBuf,
    /// What to write [default: json if FILE ends in .json, or else page]
    #[arg(long)]
    format: Option<Format>,
    /// Run nothing, and read a trace that was saved with `--format json`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["Target", "Limits"])]
    from: Option<PathBuf>,
    #[command(flatten, next_help_heading = "What to run")]
    target: Target,
    #[command(flatten, next_help_heading = "Limits")]
    limits: Limits,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One HTML file that steps through the run
    Page,
    /// The trace itself, with a version
    Json,
    /// The Chrome trace format, which Perfetto opens
    Chrome,
}

/// Runs the subcommand.
pub fn run(arguments: Arguments) -> Result<()> {
    let output = &arguments.output;
    let cannot_write = || format!("cannot write {}", output.display());
    let input = arguments.from.as_ref().or(arguments.target.file.as_ref());
    output::check(output, input.map(PathBuf::as_path)).with_context(cannot_write)?;
    let trace = match &arguments.from {
        Some(path) => read(path)?,
        None => record(&arguments.target, &arguments.limits)?,
    };
    let is_json = output.extension().is_some_and(|ending| ending == "json");
    let by_name = if is_json { Format::Json } else { Format::Page };
    let text = match arguments.format.unwrap_or(by_name) {
        Format::Page => page::render(&trace)?,
        Format::Json => serde_json::to_string(&trace)? + "\n",
        Format::Chrome => chrome::render(&trace)?,
    };
    output::write(output, &text).with_context(cannot_write)?;
    let events = trace.events.len().saturating_sub(1);
    crate::output::print(&format!("wrote {} ({events} events)\n", output.display()))
}

fn read(path: &Path) -> Result<Trace> {
    let mut trace = Trace::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    // A trace of release 0.1.0 has its panics only as output.
    panics::mark(&mut trace.events);
    Ok(trace)
}

fn record(target: &Target, limits: &Limits) -> Result<Trace> {
    let package = Package::read(&target.select()?)?;
    let mut additions = additions::of(&package, target.all);
    let program = build::run(&package, &mut additions, &target.options())?;
    let plain = Vec::from_iter(additions.iter().filter_map(|it| as_plain(&package, it)));
    for Plain {
        name,
        file,
        line,
        why,
    } in &plain
    {
        crate::output::warn(&format!(
            "{file}:{line}: `{name}` stays plain, and has no frame in the trace: {why}"
        ));
    }
    let name = package.name;
    let folder = crate::scratch::folder().context("cannot make a temporary folder")?;
    let outcome = program::run(&program, &target.arguments, limits, folder.path())?;
    if !outcome.success {
        crate::output::warn(&format!("{name} {}", outcome.message));
    }
    let mut events = recording::read(folder.path(), outcome)?;
    panics::mark(&mut events);
    let (files, functions) = code::collect(&events, &package.root);
    Ok(Trace {
        version: format::VERSION,
        program: name,
        files,
        functions,
        plain,
        events,
    })
}

fn as_plain(package: &Package, addition: &Addition) -> Option<Plain> {
    let path = &package.files.paths[addition.file];
    let file = path.strip_prefix(&package.root).unwrap_or(path);
    Some(Plain {
        name: addition.function.clone()?,
        file: file.to_string_lossy().into_owned(),
        line: *addition.lines.start(),
        why: addition.refusal.clone()?,
    })
}
