//! A remark on one place in the source.

use serde::Serialize;

use crate::source::Extent;

/// One thing that deserves a second look.
pub struct Note {
    /// What it is about.
    pub topic: Topic,
    /// The variable's declaration, the call, or the await.
    pub extent: Extent,
    /// What happens.
    pub message: String,
    /// Why that matters, and what to write instead.
    pub help: String,
}

/// What a note is about.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// A guard that is held across an await
    Guard,
    /// A call that blocks its thread
    Blocking,
    /// A value that keeps a future from being Send
    Send,
    /// A future that loses data, or stalls, when it loses a race
    Cancel,
    /// A large future
    Size,
    /// A value that is kept only for its destructor
    Destructor,
}

impl Topic {
    /// Whether it is likely to be a mistake, as against a cost.
    pub fn is_warning(self) -> bool {
        !matches!(self, Topic::Destructor | Topic::Size)
    }
}

/// `A`, `A and B`, `A, B and C`, or `A, B, C and 4 more`.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => only.to_string(),
        Some((last, rest)) if rest.len() <= 3 => format!("{} and {last}", rest.join(", ")),
        _ => format!("{} and {} more", items[..3].join(", "), items.len() - 3),
    }
}
