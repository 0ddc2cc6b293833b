//! What is wrong with a source file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use super::extent::Extent;

/// A syntax error, or a refusal of the transform. It prints as `a.rs:3:9: message`.
#[derive(Debug)]
pub struct Mistake {
    /// What is wrong.
    pub message: String,
    /// The tokens at fault. `None` if the input ends too soon.
    pub extent: Option<Extent>,
    path: PathBuf,
    last_line: usize,
}

impl Mistake {
    /// That of an error in `text`.
    pub fn new(path: &Path, text: &str, error: &syn::Error) -> Mistake {
        let span = error.span();
        Mistake {
            message: error.to_string(),
            extent: span.source_text().map(|_| span.into()),
            path: path.to_owned(),
            last_line: text.lines().count().max(1),
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match self.extent.map(|extent| extent.start) {
            Some((line, column)) => format!("{line}:{}", column + 1),
            None => self.last_line.to_string(),
        };
        write!(
            formatter,
            "{}:{place}: {}",
            self.path.display(),
            self.message
        )
    }
}

impl std::error::Error for Mistake {}
