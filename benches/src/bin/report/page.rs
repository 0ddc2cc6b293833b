//! Writes the tables of `docs/performance.md`, each between its two markers.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::targets::{TARGETS, figure};
use crate::{Figures, SLEEPERS, output_of, proc_field};

pub fn rewrite(page: &Path, figures: &Figures, sizes: String) -> Result<()> {
    let mut text = fs::read_to_string(page)?;
    for (name, content) in [
        ("targets", targets(figures)?),
        ("scale", scale(figures)?),
        ("others", others(figures)?),
        ("watching", watching(figures)?),
        ("allocations", allocations(figures)?),
        ("sizes", sizes),
        ("machine", machine(figures)?),
    ] {
        let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
        let missing = || format!("{} lacks {open} or {close}", page.display());
        let (before, rest) = text.split_once(&open).with_context(missing)?;
        let (_, after) = rest.split_once(&close).with_context(missing)?;
        text = format!("{before}{open}\n\n{content}\n{close}{after}");
    }
    Ok(fs::write(page, text)?)
}

fn targets(figures: &Figures) -> Result<String> {
    let mut table = heading("work | unawait | peer | its figure | ratio | limit | aim | result");
    for target in &TARGETS {
        let it = target.outcome(figures)?;
        let show = if is_in_bytes(target.figure) {
            bytes
        } else {
            time
        };
        let result = match it.ratio {
            ratio if ratio > it.must => "**over the limit**",
            ratio if ratio > it.aim => "within the limit",
            _ => "aim met",
        };
        let (ours, theirs, ratio) = (show(it.ours), show(it.theirs), ratio(it.ratio));
        let (work, peer, must, aim) = (target.work, it.peer, target.must, target.aim);
        writeln!(
            table,
            "| {work} | {ours} | {peer} | {theirs} | **{ratio}** | {must} | {aim} | {result} |"
        )?;
    }
    Ok(table)
}

fn scale(figures: &Figures) -> Result<String> {
    let mut table = heading("for each sleeping job | jobs | unawait | tokio | smol");
    for (what, name, show) in [
        ("heap", "bytes", bytes as fn(f64) -> String),
        ("peak resident memory", "resident", bytes),
        ("time past the delay", "late", time),
    ] {
        for count in SLEEPERS {
            write!(table, "| {what} | {} |", with_commas(count))?;
            for runtime in ["unawait", "tokio", "smol"] {
                let figure = figure(figures, &format!("{name} {count}"), runtime)?;
                let jobs = if name == "bytes" { 1 } else { count };
                write!(table, " {} |", show(figure / jobs as f64))?;
            }
            table.push('\n');
        }
    }
    Ok(table)
}

fn others(figures: &Figures) -> Result<String> {
    let mut table = heading("work | unawait | peer | its figure | ratio");
    for (work, name, peer) in [
        ("a call that does not suspend", "call", "native"),
        ("resume at depth 1", "resume 1", "corosensei"),
        ("resume at depth 1,024", "resume 1024", "corosensei"),
        ("spawn and join on two workers", "pool spawn", "tokio"),
        ("spawn and join, one at a time", "spawn 1", "thread"),
        ("a message, capacity 1", "message 1", "thread"),
        ("frame, three blocks of 4 KB", "frame blocks", "native"),
    ] {
        let ours = figure(figures, name, "unawait")?;
        let theirs = figure(figures, name, peer)?;
        let peer = peer.replace("thread", "OS threads");
        let show = if is_in_bytes(name) { bytes } else { time };
        let (ratio, ours, theirs) = (ratio(ours / theirs), show(ours), show(theirs));
        writeln!(table, "| {work} | {ours} | {peer} | {theirs} | {ratio} |")?;
    }
    Ok(table)
}

fn watching(figures: &Figures) -> Result<String> {
    let mut table = heading("a resume of a task that is | unawait | await-tree | ratio");
    for (what, ours, theirs) in [
        ("watched", "watched", "watched"),
        (
            "watched, with 10 MB each of text and list",
            "large",
            "watched",
        ),
        ("not watched", "unwatched", "unwatched"),
    ] {
        let ours = figure(figures, ours, "unawait")?;
        let theirs = figure(figures, theirs, "await-tree")?;
        let (ratio, ours, theirs) = (ratio(ours / theirs), time(ours), time(theirs));
        writeln!(table, "| {what} | {ours} | {theirs} | {ratio} |")?;
    }
    Ok(table)
}

fn allocations(figures: &Figures) -> Result<String> {
    let mut table = heading("calls of the allocator for | unawait | without recycling | peers");
    let runtimes = &["tokio", "smol"];
    for (work, name, peers) in [
        ("a call", "call", &["native", "boxed"]),
        ("a job, one at a time", "spawn 1", runtimes),
        ("a job, 1,000 at a time", "spawn 1000", runtimes),
        ("a message, capacity 1", "message 1", runtimes),
    ] {
        let count = |kind, contender| figure(figures, &format!("{kind} {name}"), contender);
        let ours = count("allocations", "unawait")?;
        let unrecycled = count("unrecycled allocations", "unawait")?;
        let peers = peers.map(|peer| Ok(format!("{peer} {:.1}", count("allocations", peer)?)));
        let peers = peers.into_iter().collect::<Result<Vec<_>>>()?.join(", ");
        writeln!(table, "| {work} | {ours:.1} | {unrecycled:.1} | {peers} |")?;
    }
    Ok(table)
}

fn machine(figures: &Figures) -> Result<String> {
    let processor = proc_field("/proc/cpuinfo", "model name");
    let processor = processor.unwrap_or_else(|_| std::env::consts::ARCH.into());
    let cores = std::thread::available_parallelism()?;
    let load = fs::read_to_string("/proc/loadavg")?;
    let load = load.split(' ').next().unwrap_or_default();
    let rustc = output_of(Command::new("rustc").arg("--version"))?;
    let rustc = rustc.split(" (").next().unwrap_or_default().trim();
    let mut versions = Vec::new();
    for package in crate::scratch::packages(crate::cargo(crate::workspace()), &[])? {
        if let (Some(name @ ("await-tree" | "corosensei" | "smol" | "tokio")), Some(version)) =
            (package["name"].as_str(), package["version"].as_str())
        {
            versions.push(format!("{name} {version}"));
        }
    }
    Ok(format!(
        "{processor}, {cores} cores at a load average of {load}, Linux, {rustc}; {}; \
         mini-redis 0.4.1, whose library has {} async functions.\n",
        versions.join(", "),
        figure(figures, "functions", "mini-redis")?
    ))
}

fn is_in_bytes(figure: &str) -> bool {
    ["bytes", "frame", "stack"]
        .iter()
        .any(|kind| figure.starts_with(kind))
}

fn heading(columns: &str) -> String {
    let rule = " --- |".repeat(columns.split('|').count());
    format!("| {columns} |\n|{rule}\n")
}

fn time(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let unit = units.into_iter().find(|unit| nanoseconds >= unit.0);
    let (size, unit) = unit.unwrap_or((1.0, "ns"));
    let number = nanoseconds / size;
    format!("{number:.*} {unit}", usize::from(number < 10.0))
}

fn bytes(bytes: f64) -> String {
    format!("{} bytes", with_commas(bytes.round() as usize))
}

/// Two decimals, or more where that takes them to show two digits.
pub fn ratio(ratio: f64) -> String {
    let decimals = (1.0 - ratio.log10().floor()).max(2.0);
    format!("{ratio:.*}×", decimals as usize)
}

fn with_commas(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}
