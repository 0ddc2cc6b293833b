//! A function's machine as text that a test can keep: it stays the same when the function moves.

use std::path::Path;
use std::{panic, thread};

use anyhow::{Result, ensure};
use unawait_transform::{Machine, State};

use crate::source::Source;
use crate::{expansion, file};

/// What [`snapshot`] shows of a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// Each label, what crosses it and why, and the branches that lead on from it.
    Graph,
    /// The simplified machine of `cargo unawait expand --short`.
    Short,
    /// The code that `#[suspend]` writes.
    Expansion,
}

/// One view of the machine of an `async fn`, with no line numbers.
///
/// The function need not have `#[suspend]`, and nothing is built or run but `cargo metadata`, which
/// tells the file's edition. `name` is `greet`, `Type::method` or `module::greet`. A relative path
/// starts at the current folder, which for `cargo test` holds the package's `Cargo.toml`.
///
/// ```no_run
/// use unawait_views::{View, snapshot};
///
/// insta::assert_snapshot!(snapshot("src/server.rs", "Handler::run", View::Graph));
/// ```
///
/// # Panics
/// If the file cannot be read or parsed, if `name` fits no function or several, or if `#[suspend]`
/// refuses the function. The message says which, and where.
#[track_caller]
#[must_use]
pub fn snapshot(file: impl AsRef<Path>, name: &str, view: View) -> String {
    let path = file.as_ref();
    let outcome = thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(file::STACK_BYTES);
        let worker = worker.spawn_scoped(scope, || without_lines(path, name, view))?;
        worker.join().unwrap_or_else(|e| panic::resume_unwind(e))
    });
    match outcome {
        Ok(text) => text,
        Err(error) => panic!("{error:#}"),
    }
}

/// Makes the view twice, with the function one line further down the second time. The numbers that
/// differ are its lines, wherever the view puts them. A number that the user wrote stays.
fn without_lines(path: &Path, name: &str, view: View) -> Result<String> {
    /// This far down every line's number has six digits, so the layout does not depend on it.
    const DOWN: usize = 100_000;
    let source = Source::parse(path, &file::text(path)?, file::edition(path)?, &[])?;
    let function = source.select_one(name)?;
    // A refusal has to name the real line.
    expansion::formatted(&source, function)?;

    let start = function.bytes().start;
    let moved_down = |lines: usize| {
        let mut text = source.text.clone();
        text.insert_str(start, &"\n".repeat(lines));
        let moved = Source::parse(path, &text, source.edition, &[])?;
        render(moved, start + lines, view)
    };
    blank_differences(&moved_down(DOWN)?, &moved_down(DOWN + 1)?)
}

/// The view of the function that begins at the byte `start`, without its doc comment.
fn render(mut source: Source, start: usize, view: View) -> Result<String> {
    let at = source
        .functions
        .iter()
        .position(|it| it.bytes().start == start);
    let at = at.expect("blank lines remove no function");
    let attributes = &mut source.functions[at].item.attrs;
    attributes.retain(|attribute| !attribute.path().is_ident("doc"));
    let function = &source.functions[at];
    match view {
        View::Graph => Ok(graph(&source.compile(function)?)),
        View::Short => expansion::short(&source, function),
        View::Expansion => expansion::formatted(&source, function),
    }
}

/// `one`, with `_` for each number that `other` does not have in the same place.
fn blank_differences(one: &str, other: &str) -> Result<String> {
    let [ours, theirs] = [one, other].map(|text| {
        let is_alike = |a: &u8, b: &u8| a.is_ascii_digit() == b.is_ascii_digit();
        Vec::from_iter(text.as_bytes().chunk_by(is_alike))
    });
    ensure!(
        one.len() == other.len(),
        "the function stands too far down in its file"
    );
    let pieces = ours.into_iter().zip(theirs);
    let kept = pieces.flat_map(|(our, their)| if our == their { our } else { b"_" });
    Ok(String::from_utf8(kept.copied().collect())?)
}

/// A row for each label, as in `outline()`, and under it a row for each way on.
fn graph(machine: &Machine) -> String {
    let mut text = format!("{}\n", machine.name);
    for state in &machine.states {
        text += &format!("  {}\n", heading(state));
        for exit in &state.exits {
            let to = exit.to.map_or("return", |to| &machine.states[to].label);
            let arrow = format!("{} -> {to}", exit.branches.join(", "));
            text += &format!("    {}\n", arrow.trim_start());
        }
    }
    text
}

fn heading(state: &State) -> String {
    let kept = state.kept.iter();
    let kept = kept.map(|kept| format!("{} ({})", kept.variable.name, kept.reason));
    match Vec::from_iter(kept) {
        kept if kept.is_empty() => state.label.clone(),
        kept => format!("{}: {}", state.label, kept.join(", ")),
    }
}
