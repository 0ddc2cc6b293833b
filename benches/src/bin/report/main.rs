//! Measures everything, and writes the tables and the chart of `docs/performance.md`.

mod chart;
mod compile;
mod page;
mod scratch;
mod sizes;
mod targets;
mod timing;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use scratch::{Scratch, unawait_dependency};

const USAGE: &str = "\
usage: cargo run --release -p unawait-benches -- [COMMAND]

  (none)                  measure everything, and rewrite docs/performance.md and its chart
  time TEXT               print nanoseconds for the work whose name contains TEXT
  repeat NAME SAMPLES     run one piece of work untimed, for a profiler
  sleepers RUNTIME COUNT  print the time past the delay and the peak memory of one run
  check                   print the time of `cargo check` on mini-redis
  stack                   print the stack that a large local needs in a debug build
  sizes                   print the frame sizes of the examples";

/// The numbers of sleeping jobs.
const SLEEPERS: [usize; 2] = [100_000, 1_000_000];

/// Measurements by name, in nanoseconds, bytes or plain counts.
type Figures = BTreeMap<String, f64>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let number = |text: &str| {
        text.parse()
            .with_context(|| format!("`{text}` is no count"))
    };
    let figures = match arguments[..] {
        [] => return report(),
        ["repeat", name, samples] => return repeat(name, number(samples)?),
        ["sizes"] => return sizes::table().map(|table| print!("{table}")),
        ["time", filter] => timing::operations(filter),
        ["sleepers", runtime, count] => timing::sleep_here(runtime, number(count)?)?,
        ["check"] => compile::check_times()?,
        ["stack"] => stack_bytes()?,
        _ => bail!(USAGE),
    };
    ensure!(!figures.is_empty(), "no work has such a name");
    println!("{:#}", serde_json::json!(figures));
    Ok(())
}

fn report() -> Result<()> {
    ensure!(!cfg!(debug_assertions), "timings need `--release`");
    eprintln!("counting bytes and allocations");
    let mut figures = heap_counts("1", &SLEEPERS)?;
    let unrecycled = heap_counts("0", &[])?.into_iter();
    figures.extend(unrecycled.map(|(name, count)| (format!("unrecycled {name}"), count)));
    figures.extend(stack_bytes()?);
    eprintln!("sizing the examples' frames");
    let sizes = sizes::table()?;
    eprintln!("checking mini-redis");
    figures.extend(compile::check_times()?);
    eprintln!("timing sleepers");
    figures.extend(timing::sleepers()?);
    eprintln!("timing operations");
    figures.extend(timing::operations(""));

    let docs = workspace().join("docs");
    chart::draw(&docs.join("performance.svg"), &figures)?;
    page::rewrite(&docs.join("performance.md"), &figures, sizes)
}

fn heap_counts(recycle: &str, sleepers: &[usize]) -> Result<Figures> {
    let mut heap = cargo(workspace());
    heap.args(["run", "--release", "-p", "unawait-benches", "--bin", "heap"]);
    heap.args(sleepers.iter().map(usize::to_string));
    let counts = output_of(heap.env("UNAWAIT_RECYCLE", recycle))?;
    Ok(serde_json::from_str(&counts)?)
}

fn stack_bytes() -> Result<Figures> {
    let manifest = "[package]\nname = 'stack'\nedition = '2024'\n[profile.dev]\ndebug = 0";
    let package = Scratch::new("stack", &(manifest.to_owned() + &unawait_dependency()))?;
    package.write("src/main.rs", include_str!("../../../stack.rs"))?;
    Ok(serde_json::from_str(&output_of(
        package.cargo().arg("run"),
    )?)?)
}

fn repeat(name: &str, samples: usize) -> Result<()> {
    let mut works = unawait_benches::groups().into_iter().flatten();
    let work = works.find(|work| work.name == name);
    let work = work.with_context(|| format!("no work is named `{name}`"))?;
    let mut sample = work.prepare();
    (0..samples).for_each(|_| sample());
    println!("{} operations", work.operations * samples as u64);
    Ok(())
}

fn workspace() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.parent().expect("the package is in the workspace")
}

fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder);
    cargo
}

/// What a command prints, or an error with what it complained of.
fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{complaint}");
    Ok(String::from_utf8(output.stdout)?)
}

/// The value in a line `field: value` of one of Linux's files.
fn proc_field(file: &str, field: &str) -> Result<String> {
    let text = std::fs::read_to_string(file).with_context(|| format!("{file} needs Linux"))?;
    let mut lines = text.lines().filter_map(|line| line.split_once(':'));
    let line = lines.find(|(name, _)| name.trim() == field);
    let (_, value) = line.with_context(|| format!("{file} has no `{field}`"))?;
    Ok(value.trim().to_owned())
}
