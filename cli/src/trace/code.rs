//! Finds the source and the machine of each function that a run called.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use unawait_views::expansion::{formatted, short};
use unawait_views::source::{self, Form, Source};

use super::format::{Event, Function, Kind, Panic};
use super::{arms, blocks};

/// The files and functions that `events` name. What cannot be read is left out, with a warning.
pub fn collect(events: &[Event], workspace: &Path) -> (BTreeMap<String, String>, Vec<Function>) {
    let (mut files, mut functions) = (BTreeMap::new(), Vec::new());
    for (file, lines) in called_lines(events, workspace) {
        let source = match crate::input::read(&workspace.join(file), None) {
            Ok(source) => source,
            Err(error) => {
                crate::output::warn(&format!("the trace lacks a source file: {error:#}"));
                continue;
            }
        };
        for function in source.functions.iter().chain(&source.blocks) {
            // A frame starts at the line of its function's name.
            if !lines.contains(&function.item.sig.ident.span().start().line) {
                continue;
            }
            match describe(&source, function, file) {
                Ok(function) => functions.push(function),
                Err(error) => crate::output::warn(&format!("the trace lacks a machine: {error:#}")),
            }
        }
        files.insert(file.to_owned(), source.text);
    }
    // Each comes after the one around it.
    functions.sort_by_key(|it| (it.file.clone(), it.lines[0]));
    (files, functions)
}

/// Each file that is named, with the lines at which frames started in it.
fn called_lines<'a>(events: &'a [Event], workspace: &Path) -> BTreeMap<&'a str, BTreeSet<usize>> {
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    for event in events {
        // A panic may be in the standard library, whose source is not where it says.
        if let Some(Panic { file, .. }) = &event.panic
            && workspace.join(file).is_file()
        {
            files.entry(file.as_str()).or_default();
        }
        match &event.kind {
            Kind::Spawn { file, .. } | Kind::Block { file, .. } => {
                files.entry(file.as_str()).or_default();
            }
            Kind::Call { file, views, .. } => {
                let own = views.last().map(|view| view.line);
                files.entry(file).or_default().extend(own);
            }
            _ => {}
        }
    }
    files
}

fn describe(source: &Source, function: &source::Function, file: &str) -> Result<Function> {
    let states = source.compile(function)?.states;
    let reasons = states.iter().map(|state| {
        let kept = state
            .kept
            .iter()
            .map(|it| (it.variable.name.clone(), it.why.clone()));
        (state.label.clone(), kept.collect())
    });
    let reasons = reasons.collect();
    let labels = Vec::from_iter(states.into_iter().map(|state| state.label));
    Ok(Function {
        name: function.name.clone(),
        block: (function.form == Form::Block).then(|| blocks::frame_name(source, function)),
        file: file.to_owned(),
        lines: [*function.lines().start(), *function.lines().end()],
        expansion: arms::in_expansion(formatted(source, function)?, &labels)?,
        short: Some(arms::in_short_view(short(source, function)?, &labels)),
        reasons,
    })
}
