//! Reads rustc's errors.

use serde_json::Value;
use std::path::Path;

/// An error from rustc.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The line of the compiled file that caused it.
    pub line: Option<usize>,
    /// The error's code and message, without the names that it quotes.
    pub kind: String,
    pub text: String,
}

/// The errors among the JSON messages that rustc wrote while it compiled `source`.
pub fn errors(stderr: &str, source: &Path) -> Vec<Diagnostic> {
    let mut errors: Vec<Diagnostic> = Vec::new();
    for message in json_lines(stderr) {
        let read = diagnostic(&message, source);
        if message["level"] == "error" {
            errors.push(read);
        } else if let Some(error) = errors.last_mut() {
            // A failed `const { assert!(..) }` points into its own crate. A note names the caller.
            error.line = error.line.or(read.line);
        }
    }
    errors
}

/// The lines of `text` that are JSON.
pub fn json_lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
}

fn diagnostic(message: &Value, source: &Path) -> Diagnostic {
    let summary = message["message"].as_str().unwrap_or_default();
    let mut text = match message["code"]["code"].as_str() {
        Some(code) => format!("{code}: {summary}"),
        None => summary.to_owned(),
    };
    let unquoted = text
        .lines()
        .next()
        .unwrap_or_default()
        .split('`')
        .step_by(2);
    let kind = unquoted.collect::<Vec<_>>().join("_");
    let mut line = None;
    for mut span in message["spans"].as_array().into_iter().flatten() {
        let label = span["label"].as_str().unwrap_or("here");
        // An error inside another crate's macro leads back to the line that called it.
        while !span.is_null() && span["file_name"].as_str() != source.to_str() {
            span = &span["expansion"]["span"];
        }
        line = line.or(line_of(span));
        if let Some(excerpt) = excerpt(&span["text"][0]) {
            text += &format!("\n  `{excerpt}`: {label}");
        }
    }
    Diagnostic { line, kind, text }
}

fn line_of(span: &Value) -> Option<usize> {
    span["line_start"].as_u64().map(|line| line as usize)
}

/// The start of the source that a span highlights.
fn excerpt(line: &Value) -> Option<String> {
    let start = line["highlight_start"].as_u64()? as usize;
    let end = line["highlight_end"].as_u64()? as usize;
    let highlighted = line["text"].as_str()?.chars().take(end - 1).skip(start - 1);
    Some(highlighted.take(60).collect())
}
