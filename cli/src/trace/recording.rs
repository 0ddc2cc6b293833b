//! Reads what the runtime's recorder left, and gives each event the output that came before it.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result};

use super::format::{self, Ending, Event, Kind};

/// The most output that a trace holds.
const MAX_OUTPUT: usize = 1 << 20;

/// The events in `folder`, and a last one for the `ending`.
pub fn read(folder: &Path, ending: Ending) -> Result<Vec<Event>> {
    let mut events = match fs::read(folder.join("events")) {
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
    let last = events.last();
    events.push(Event {
        kind: Kind::End(ending),
        job: None,
        run: last.map_or(0, |last| last.run),
        time: last.map_or(0, |last| last.time),
        thread: last.map_or("main", |last| &last.thread).to_owned(),
        printed: String::new(),
        offset: usize::MAX,
    });
    let mut output = Vec::new();
    let file = File::open(folder.join("output"))?;
    file.take(MAX_OUTPUT as u64 + 1).read_to_end(&mut output)?;
    share_out(&output, &mut events);
    Ok(events)
}

fn parse(text: &str) -> Result<Vec<Event>> {
    // A program that was killed may have written half a line.
    let mut lines = text.split_inclusive('\n').filter(|l| l.ends_with('\n'));
    lines.next().map(format::check_version).transpose()?;
    lines.map(|line| Ok(serde_json::from_str(line)?)).collect()
}

fn share_out(output: &[u8], events: &mut [Event]) {
    let is_inside_character = |at: usize| output.get(at).is_some_and(|byte| byte >> 6 == 0b10);
    let mut given = 0;
    for event in events {
        let mut end = event.offset.clamp(given, output.len());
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
