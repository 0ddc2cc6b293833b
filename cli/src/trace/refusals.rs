//! Reads rustc's errors in the copy, and changes or leaves out the additions that caused them.

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};

use super::additions::{self, Addition, Change};
use super::blocks::Mode;
use super::package::Package;
use crate::copy::Edit;
use crate::project::canonical;

/// Gives blocks the captures that the errors ask for. False if they ask for none.
pub fn raise_captures(
    package: &Package,
    additions: &mut [Addition],
    errors: &[Diagnostic],
) -> bool {
    let mut requests = Vec::new();
    for error in errors {
        let mode = match error.code.as_ref().map(|it| it.code.as_str()) {
            // "cannot assign to" and "cannot borrow as mutable"
            Some("E0594" | "E0596") => Mode::Mutable,
            // "cannot move out of"
            Some("E0507") => Mode::Owned,
            _ => continue,
        };
        let primary = error.spans.iter().filter(|span| span.is_primary);
        requests.extend(
            primary.filter_map(|span| Some((variable_at(package, additions, span)?, mode))),
        );
    }
    let mut has_raised = false;
    for ((file, byte), mode) in requests {
        for addition in additions.iter_mut().filter(|it| it.file == file) {
            if let (Change::Block(block), None) = (&mut addition.change, &addition.refusal)
                && block.raise(byte, mode)
            {
                addition.refusal = block.doubt();
                has_raised = true;
            }
        }
    }
    has_raised
}

/// The user's file, and the byte there, of the variable with which a span such as `&mut (*x).y` begins.
fn variable_at(
    package: &Package,
    additions: &[Addition],
    span: &DiagnosticSpan,
) -> Option<(usize, usize)> {
    let path = canonical(&package.root.join(&span.file_name));
    let file = package.files.paths.iter().position(|it| *it == path)?;
    let line = span.text.first()?;
    let text = String::from_iter(line.text.chars().skip(line.highlight_start - 1));
    let rest = text
        .trim_start_matches("&mut ")
        .trim_start_matches(['(', '*']);
    let mut byte = span.byte_start as usize + text.len() - rest.len();
    let wanted = Vec::from_iter(additions.iter().filter(|it| it.refusal.is_none()));
    for Edit { bytes, text, .. } in additions::edits(&wanted, file) {
        if byte < bytes.start + text.len() {
            return Some((file, byte.min(bytes.start)));
        }
        byte = byte + bytes.len() - text.len();
    }
    Some((file, byte))
}

/// Leaves out at least one more addition: those that the errors point to, else the blocks, else all.
pub fn refuse(package: &Package, additions: &mut [Addition], errors: &[Diagnostic]) {
    let mut blamed = Vec::from_iter(errors.iter().flat_map(|error| {
        let culprits = culprits(package, additions, error);
        culprits.into_iter().map(move |at| (at, error))
    }));
    if blamed.is_empty() {
        let blocks = (0..additions.len())
            .filter(|&at| additions[at].block().is_some() && additions[at].refusal.is_none());
        blamed.extend(blocks.map(|at| (at, &errors[0])));
    }
    if blamed.is_empty() {
        blamed.extend((0..additions.len()).map(|at| (at, &errors[0])));
    }
    for (at, error) in blamed {
        let words = error.message.lines().next().unwrap_or_default();
        additions[at].refusal.get_or_insert(words.to_owned());
    }
}

/// The innermost addition around each place of an error. A caller's error is elsewhere, but its
/// lines name the function.
fn culprits(package: &Package, additions: &[Addition], error: &Diagnostic) -> Vec<usize> {
    let wanted = || (0..additions.len()).filter(|&at| additions[at].refusal.is_none());
    let around = |span: &DiagnosticSpan| {
        let path = canonical(&package.root.join(&span.file_name));
        let holds = |&at: &usize| {
            let Addition { file, lines, .. } = &additions[at];
            package.files.paths[*file] == path && lines.contains(&span.line_start)
        };
        // A wrapper is far less likely to be at fault than the attribute around it.
        let rank = |&at: &usize| {
            (
                additions[at].function.is_some(),
                *additions[at].lines.start(),
            )
        };
        wanted().filter(holds).max_by_key(rank)
    };
    let primary = error.spans.iter().filter(|span| span.is_primary);
    let places = primary.flat_map(|span| {
        std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span))
    });
    let found = Vec::from_iter(places.filter_map(around));
    if !found.is_empty() {
        return found;
    }
    let text = error.rendered.as_deref().unwrap_or_default();
    let is_named = |&at: &usize| {
        let name = additions[at]
            .function
            .as_deref()
            .and_then(|it| it.rsplit("::").next());
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.any(|word| Some(word) == name)
    };
    wanted().filter(is_named).collect()
}
