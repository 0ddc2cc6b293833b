//! Reads what the runtime's recorder left, and gives each event the output that came before it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result};

use super::format::{self, Ending, Event, Kind};
use super::program::Outcome;

/// The most output that a trace holds.
const MAX_OUTPUT: usize = 1 << 20;

/// The events in `folder`, and a last one for the `outcome`.
pub fn read(folder: &Path, outcome: Outcome) -> Result<Vec<Event>> {
    let path = folder.join("events");
    let mut events = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        bytes => parse(&String::from_utf8_lossy(&bytes?))
            .context("cannot read what the program's copy of unawait recorded")?,
    };
    match events.last().map(|event| &event.kind) {
        None => {
            crate::output::warn("the program ran no #[suspend] function and no job of unawait's")
        }
        Some(Kind::Cut) => crate::output::warn(&format!(
            "the trace is cut after {} events; --max-events sets the limit",
            events.len() - 1
        )),
        Some(_) => {}
    }
    // The recorder writes each event at once, so the file was last changed at the last of them.
    let silence = outcome.stopped.and_then(|stopped| {
        let last_event = path.metadata().ok()?.modified().ok()?;
        let silence = stopped.duration_since(last_event).unwrap_or_default();
        u64::try_from(silence.as_micros()).ok()
    });
    let is_cut = (events.last()).is_some_and(|last| matches!(last.kind, Kind::Cut));
    let ending = Ending {
        success: outcome.success,
        message: outcome.message,
        silence: silence.filter(|_| !is_cut),
        hung: outcome.hung,
    };
    name_watched_tasks(&mut events);
    events.push(end_after(&events, ending));

    let mut output = Vec::new();
    let mut file = File::open(folder.join("output"))?;
    file.seek(SeekFrom::Start(outcome.output_start))?;
    file.take(MAX_OUTPUT as u64 + 1).read_to_end(&mut output)?;
    share_out(&output, outcome.output_start.try_into()?, &mut events);
    Ok(events)
}

/// A task's name from `watch` is known only at its first frame, long after its spawn.
fn name_watched_tasks(events: &mut [Event]) {
    let mut names = HashMap::new();
    for event in events.iter_mut().rev().filter(|it| it.task.is_some()) {
        match &mut event.kind {
            Kind::Call {
                watched: Some(name),
                ..
            } => _ = names.insert(event.task, name.clone()),
            Kind::Spawn { name, .. } => *name = names.remove(&event.task).or(name.take()),
            _ => {}
        }
    }
}

fn end_after(events: &[Event], ending: Ending) -> Event {
    let last = events.last();
    let run = last.map_or(0, |last| last.run);
    let stops_clock = |event: &Event| match event.kind {
        Kind::Start { simulated } => simulated,
        Kind::Finish => event.job == Some(0),
        _ => false,
    };
    let clock_runs = !(events.iter()).any(|event| event.run == run && stops_clock(event));
    let passed = ending.silence.filter(|_| clock_runs).unwrap_or(0);
    Event {
        kind: Kind::End(ending),
        job: None,
        task: None,
        run,
        time: last.map_or(0, |last| last.time).saturating_add(passed),
        thread: last.map_or("main", |last| &last.thread).to_owned(),
        namesake: last.and_then(|last| last.namesake),
        locks: Vec::new(),
        printed: String::new(),
        panic: None,
        offset: usize::MAX,
    }
}

fn parse(text: &str) -> Result<Vec<Event>> {
    // A program that was killed may have written half a line.
    let mut lines = text.split_inclusive('\n').filter(|l| l.ends_with('\n'));
    lines.next().map(format::check_version).transpose()?;
    lines.map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// `output` is what the file holds from `start` on.
fn share_out(output: &[u8], start: usize, events: &mut [Event]) {
    let is_inside_character = |at: usize| output.get(at).is_some_and(|byte| byte >> 6 == 0b10);
    let mut given = 0;
    for event in events {
        let mut end = event
            .offset
            .saturating_sub(start)
            .clamp(given, output.len());
        while is_inside_character(end) {
            end += 1;
        }
        event.printed = String::from_utf8_lossy(&output[given..end]).into_owned();
        if given <= MAX_OUTPUT && end > MAX_OUTPUT {
            event.printed += "\n[the output is cut after 1 MiB]\n";
        }
        given = end;
    }
}
