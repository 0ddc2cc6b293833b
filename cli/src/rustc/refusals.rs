//! Reads the errors in which rustc says why a future is not `Send`.
//!
//! The places come from an error's structure. Of its words, only the types in backticks are used.

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use serde::{Deserialize, Serialize};
use unawait_views::facts::{Place, Refusal};
use unawait_views::source::Extent;

use crate::copy::Origin;

/// The errors of one run of rustc.
#[derive(Default, Serialize, Deserialize)]
pub struct Errors {
    /// Those about `Send`.
    pub refusals: Vec<Refusal>,
    /// All others. After such an error rustc may skip a probe.
    pub others: Vec<Other>,
}

/// An error that is not about `Send`.
#[derive(Serialize, Deserialize)]
pub struct Other {
    /// Its first line.
    pub message: String,
    /// Such as `E0277`.
    pub code: Option<String>,
    /// The probe that it points to.
    pub probe: Option<usize>,
    /// Or else the user's text.
    pub place: Option<Place>,
}

/// Reads what rustc wrote under `--error-format=json`.
pub fn parse(stderr: &str, origin: &mut impl FnMut(&str, Extent) -> Origin) -> Errors {
    let mut errors = Errors::default();
    let diagnostics = stderr.lines().flat_map(serde_json::from_str::<Diagnostic>);
    // The error that only counts the others has no place.
    for error in diagnostics.filter(|it| it.level == DiagnosticLevel::Error && !it.spans.is_empty())
    {
        match refusal(&error, origin) {
            Some(refusal) => errors.refusals.push(refusal),
            None => {
                let primary = error.spans.iter().find(|span| span.is_primary);
                let (probe, place) = match primary.map(|span| locate(span, origin)) {
                    Some(Origin::Edit(probe)) => (probe, None),
                    Some(Origin::Source(place)) => (None, Some(place)),
                    _ => (None, None),
                };
                let (message, code) = (error.message, error.code.map(|it| it.code));
                errors.others.push(Other {
                    message,
                    code,
                    probe,
                    place,
                });
            }
        }
    }
    errors
}

fn refusal(error: &Diagnostic, origin: &mut impl FnMut(&str, Extent) -> Origin) -> Option<Refusal> {
    let mut refusal = Refusal {
        probe: None,
        asked: None,
        ty: None,
        inner: None,
        value: None,
        wait: None,
        holders: Vec::new(),
    };
    let names_send = |text: &str| text.contains("`Send`") || text.contains("::Send`");
    let mut is_about_send = false;
    for child in &error.children {
        let is_value = |span: &&DiagnosticSpan| span.label.as_deref().is_some_and(names_send);
        if let Some(value) = child.spans.iter().find(is_value) {
            is_about_send = true;
            refusal.ty = value
                .label
                .as_deref()
                .and_then(|label| quoted(label).next());
            refusal.value = place(value, origin);
            let wait = child.spans.iter().find(|it| it.is_primary && *it != value);
            refusal.wait = wait.and_then(|wait| place(wait, origin));
        } else if child.spans.is_empty() && refusal.inner.is_none() {
            // "the trait `Sync` is not implemented for `Cell<u8>`"
            let words: Vec<_> = quoted(&child.message).collect();
            if let [.., bound, ty] = &words[..]
                && matches!(bound.rsplit("::").next(), Some("Send" | "Sync"))
            {
                refusal.inner = Some(ty.clone());
            }
        } else if let Some(span) = child.spans.first() {
            match locate(span, origin) {
                // "required by a bound in", where the bound is that of a probe
                Origin::Edit(probe) if span.label.is_some() => {
                    refusal.probe = refusal.probe.or(probe)
                }
                Origin::Source(holder) if span.label.is_none() => refusal.holders.push(holder),
                _ => {}
            }
        }
    }
    let primary = error.spans.iter().find(|span| span.is_primary);
    match primary.map(|span| locate(span, origin)) {
        Some(Origin::Source(asked)) => refusal.asked = Some(asked),
        Some(Origin::Edit(probe)) if is_about_send => refusal.probe = refusal.probe.or(probe),
        _ => {}
    }
    if !is_about_send {
        // "`Rc<u8>` cannot be sent between threads safely"
        let is_unmet_bound = error.code.as_ref().is_some_and(|it| it.code == "E0277");
        let names_bound = refusal.inner.is_some() || error.message.contains("between threads");
        refusal.probe.filter(|_| is_unmet_bound && names_bound)?;
        refusal.inner = refusal.inner.or(quoted(&error.message).next());
    }
    Some(refusal)
}

/// Each piece of a text that stands in backticks.
pub fn quoted(text: &str) -> impl Iterator<Item = String> {
    text.split('`').skip(1).step_by(2).map(str::to_owned)
}

fn place(span: &DiagnosticSpan, origin: &mut impl FnMut(&str, Extent) -> Origin) -> Option<Place> {
    match locate(span, origin) {
        Origin::Source(place) => Some(place),
        _ => None,
    }
}

/// Where a span is, or for one in a macro's definition, where that macro is called.
fn locate(span: &DiagnosticSpan, origin: &mut impl FnMut(&str, Extent) -> Origin) -> Origin {
    let extent = Extent {
        start: (span.line_start, span.column_start.saturating_sub(1)),
        end: (span.line_end, span.column_end.saturating_sub(1)),
    };
    match (origin(&span.file_name, extent), &span.expansion) {
        (Origin::Elsewhere, Some(expansion)) => locate(&expansion.span, origin),
        (Origin::Source(_), Some(expansion)) if expansion.macro_decl_name.ends_with('!') => {
            locate(&expansion.span, origin)
        }
        (found, _) => found,
    }
}
