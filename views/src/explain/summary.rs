//! Many functions on one screen: a ranking, and the notes that matter most.

use std::cmp::Reverse;
use std::collections::HashSet;

use unicode_width::UnicodeWidthStr;

use super::explanation::Explanation;
use super::note::Topic;
use super::text::{self, BOLD, counted};
use crate::facts::grouped;
use crate::source::printable;

const MAX_RANKED: usize = 10;
const MAX_NOTES: usize = 20;

/// The summary, with ANSI colours.
pub fn render(explanations: &[Explanation]) -> String {
    let files: HashSet<_> = explanations.iter().map(|it| it.subject.body.file).collect();
    let points = explanations.iter().map(|it| it.subject.points().len());
    let mut text = format!(
        "{} async functions and blocks in {} have {}\n",
        grouped(explanations.len() as u64),
        counted(files.len(), "file"),
        counted(points.sum(), "suspension point"),
    );
    text += &match largest(explanations) {
        none if none.is_empty() => fullest(explanations),
        ranking => ranking,
    };

    let notes = explanations
        .iter()
        .flat_map(|each| each.notes.iter().map(move |note| (each, note)));
    let mut notes: Vec<_> = notes.collect();
    let bytes = |each: &Explanation| each.subject.facts.and_then(|facts| facts.bytes());
    notes.sort_by_key(|(each, note)| (note.topic as usize, Reverse(bytes(each))));
    let mut last_help = "";
    for (each, note) in notes
        .iter()
        .filter(|(_, it)| it.topic != Topic::Destructor)
        .take(MAX_NOTES)
    {
        let is_repeated = std::mem::replace(&mut last_help, &note.help) == note.help;
        text += &text::note(note, &place(each, note.extent.line()), !is_repeated);
    }
    let counts = Topic::ALL.into_iter().filter_map(|topic| {
        let count = notes.iter().filter(|(_, note)| note.topic == topic).count();
        (count > 0).then(|| format!("{count} {}", topic.name()))
    });
    text += &match counts.collect::<Vec<_>>() {
        counts if counts.is_empty() => "\nThere are no notes.".to_owned(),
        counts => format!("\nNotes in all: {}.", counts.join(", ")),
    };
    text + " Give a function's name to see it, or --full to see all.\n"
}

/// The ranking by rustc's bytes, or nothing if there are none.
pub fn largest(explanations: &[Explanation]) -> String {
    let sized = explanations
        .iter()
        .filter_map(|it| Some((it.subject.facts?.bytes()?, it)));
    let mut text = ranking("The largest futures, in bytes:", sized.collect());
    let is_unsized = |it: &&Explanation| {
        it.subject.has_types() && it.subject.facts.is_some_and(|it| it.bytes().is_none())
    };
    match explanations.iter().filter(is_unsized).count() {
        0 => {}
        count => {
            text += &format!(
                "\nGeneric, with no instance in this build and so no size: {count} more.\n"
            )
        }
    }
    text
}

fn fullest(explanations: &[Explanation]) -> String {
    let most = |each: &Explanation| {
        each.subject
            .points()
            .iter()
            .map(|it| it.kept.len() as u64)
            .max()
    };
    let counted = explanations
        .iter()
        .filter_map(|each| Some((most(each)?, each)));
    ranking("The most values kept across one await:", counted.collect())
}

fn ranking(title: &str, mut rows: Vec<(u64, &Explanation)>) -> String {
    rows.sort_by_key(|&(figure, _)| Reverse(figure));
    rows.truncate(MAX_RANKED);
    let Some(figures) = rows.first().map(|&(figure, _)| grouped(figure).len()) else {
        return String::new();
    };
    let name = |each: &Explanation| printable(&each.subject.body.function.name);
    let names = rows
        .iter()
        .map(|(_, it)| name(it).width())
        .max()
        .unwrap_or(0);
    let mut text = format!("\n{BOLD}{title}{BOLD:#}\n");
    for (figure, each) in rows {
        let (name, place) = (name(each), place(each, each.subject.line()));
        let padding = " ".repeat(names - name.width());
        text += &format!(
            "  {:>figures$}  {name}{padding}  {place}\n",
            grouped(figure)
        );
    }
    text
}

fn place(explanation: &Explanation, line: usize) -> String {
    printable(&format!(
        "{}:{line}",
        explanation.subject.body.source.path.display()
    ))
}
