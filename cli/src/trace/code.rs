//! Finds the source and the machine of each function that a run called.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use unawait_views::expansion::formatted;
use unawait_views::source::{self, Source};

use super::format::{Event, Function, Kind, Lines, Panic};

/// The files and functions that `events` name. What cannot be read is left out, with a warning.
pub fn collect(events: &[Event], workspace: &Path) -> (BTreeMap<String, String>, Vec<Function>) {
    let (mut files, mut functions) = (BTreeMap::new(), Vec::new());
    for (file, lines) in called_lines(events, workspace) {
        let source = match crate::input::read(&workspace.join(file), None) {
            Ok(source) => source,
            Err(error) => {
                crate::warn(&format!("the trace lacks a source file: {error:#}"));
                continue;
            }
        };
        for function in &source.functions {
            // A frame starts at the line of its function's name.
            if !lines.contains(&function.item.sig.ident.span().start().line) {
                continue;
            }
            match describe(&source, function, file) {
                Ok(function) => functions.push(function),
                Err(error) => crate::warn(&format!("the trace lacks a machine: {error:#}")),
            }
        }
        files.insert(file.to_owned(), source.text);
    }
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
    let machine = formatted(source, function)?;
    let mut search = Arms {
        labels: states.into_iter().map(|state| state.label).collect(),
        found: BTreeMap::new(),
    };
    // Parsed again, so that the spans are those of the formatted text.
    search.visit_block(&syn::parse_str::<syn::ImplItemFn>(&machine)?.block);
    Ok(Function {
        name: function.name.clone(),
        file: file.to_owned(),
        lines: [*function.lines().start(), *function.lines().end()],
        machine,
        arms: search.found,
    })
}

/// Finds the `match` that has an arm for each label, and the lines of those arms.
struct Arms {
    labels: Vec<String>,
    found: BTreeMap<String, Lines>,
}

impl Visit<'_> for Arms {
    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        let labelled = |arm: &syn::Arm| {
            let syn::Pat::Path(pattern) = &arm.pat else {
                return None;
            };
            let label = pattern.path.segments.last()?.ident.to_string();
            let lines = [pattern.span().start().line, arm.span().end().line];
            Some((label, lines))
        };
        let arms: BTreeMap<_, _> = choice.arms.iter().filter_map(labelled).collect();
        // The last one wins, as the machine comes after the copy of the user's source.
        if self.labels.iter().all(|label| arms.contains_key(label)) {
            self.found = arms;
        } else {
            visit::visit_expr_match(self, choice);
        }
    }

    /// A function that is declared inside this one has a machine of its own.
    fn visit_item(&mut self, _: &syn::Item) {}
}
