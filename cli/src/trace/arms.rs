//! Finds the lines of each label's arm in the text of a machine.

use std::collections::BTreeMap;

use anyhow::Result;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::format::{Lines, Listing};

/// The formatted expansion of a function that has these labels.
pub fn in_expansion(machine: String, labels: &[String]) -> Result<Listing> {
    let found = BTreeMap::new();
    let mut search = Search { labels, found };
    // Parsed again, so that the spans are those of the formatted text.
    search.visit_block(&syn::parse_str::<syn::ImplItemFn>(&machine)?.block);
    let arms = search.found;
    Ok(Listing { machine, arms })
}

/// The short view is not Rust. Its arms come in the order of the labels, at the first level of
/// indentation, and its last line closes the `match`.
pub fn in_short_view(machine: String, labels: &[String]) -> Listing {
    let lines = Vec::from_iter(machine.lines());
    let mut rest = lines.iter().zip(1..);
    let mut start_of = |label: &String| {
        let head = format!("    {label} =>");
        let (_, number) = rest.find(|(line, _)| line.starts_with(&head))?;
        Some(number)
    };
    let starts = Vec::from_iter(labels.iter().map_while(&mut start_of));
    let ends = starts.iter().copied().skip(1).chain([lines.len()]);
    let ranges = starts
        .iter()
        .zip(ends)
        .map(|(&first, end)| [first, end - 1]);
    let arms = labels.iter().cloned().zip(ranges).collect();
    Listing { machine, arms }
}

/// Finds the `match` that has an arm for each label, and the lines of those arms.
struct Search<'labels> {
    labels: &'labels [String],
    found: BTreeMap<String, Lines>,
}

impl Visit<'_> for Search<'_> {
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
