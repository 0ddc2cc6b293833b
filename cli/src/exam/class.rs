//! Who sits the exam.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

/// The students who are `named`, and then those of the `list`, no two alike.
pub fn students(named: &[String], list: Option<&Path>) -> Result<Vec<String>> {
    let mut names = named.to_vec();
    if let Some(path) = list {
        names.extend(read(path).with_context(|| format!("cannot read {}", path.display()))?);
    }
    // `é` is one character or two, `e` and an accent, depending on where it was typed.
    let mut students: Vec<String> = names.iter().map(|it| it.trim().nfc().collect()).collect();
    students.retain(|student| !student.is_empty());
    ensure!(
        !students.is_empty(),
        "there is no student; name at least one"
    );
    let mut seen = HashSet::new();
    for student in &students {
        ensure!(
            seen.insert(student),
            "two students are called {student:?}, and would get the same sheet; add a number to one"
        );
    }
    Ok(students)
}

/// A name for each row. All its cells count, so `Lovelace, Ada` needs no quotes.
fn read(path: &Path) -> Result<Vec<String>> {
    let text = String::from_utf8(fs::read(path)?).ok().context(
        "it is not UTF-8; save it as \"CSV UTF-8\" in Excel, or with the encoding UTF-8 in an editor",
    )?;
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut names = Vec::new();
    for row in reader.records() {
        let row = row?;
        let cells: Vec<_> = row.iter().filter(|cell| !cell.trim().is_empty()).collect();
        let name = cells.join(",");
        // A quote that is never closed would make one student of all the rest.
        if let Some((start, _)) = name.trim().split_once(['\n', '\r']) {
            bail!("the name {start:?} goes on past its line; close its quotes there");
        }
        names.push(name);
    }
    Ok(names)
}
