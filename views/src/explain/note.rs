//! A remark on one place in the source.

use serde::Serialize;

use crate::facts::Place;
use crate::source::{Extent, Source};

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
    /// Whether it rests on names, where rustc's types would make it certain.
    pub is_guess: bool,
    /// The lint of clippy's that says the same.
    pub lint: Option<&'static str>,
    /// What has to change, and how many calls away that is.
    pub cause: Option<(Place, usize)>,
    /// The other places that suffer from that cause.
    pub callers: Vec<Caller>,
}

/// A place that would get a note with the same cause.
pub struct Caller {
    /// The function's name.
    pub name: String,
    /// The path of its file.
    pub path: String,
    /// Its call.
    pub place: Place,
}

impl Note {
    /// One that is its own cause.
    pub fn new(topic: Topic, extent: Extent, message: String, help: impl Into<String>) -> Note {
        Note {
            topic,
            extent,
            message,
            help: help.into(),
            is_guess: matches!(topic, Topic::Blocking | Topic::Cancel),
            lint: match topic {
                Topic::Send => Some("clippy::future_not_send"),
                Topic::Size => Some("clippy::large_futures"),
                _ => None,
            },
            cause: None,
            callers: Vec::new(),
        }
    }

    /// The same with a cause that is `depth` calls away.
    pub fn caused_by(self, place: Place, depth: usize) -> Note {
        let cause = Some((place, depth));
        Note { cause, ..self }
    }

    /// The same as a guess.
    pub fn guessed(self) -> Note {
        let is_guess = true;
        Note { is_guess, ..self }
    }

    /// Whether the source allows it, at its own place in `file` or at its cause.
    pub fn is_allowed(&self, sources: &[Source], file: usize) -> bool {
        let extent = self.extent;
        let mut places = [Place { file, extent }]
            .into_iter()
            .chain(self.cause.map(|it| it.0));
        places.any(|place| {
            let mut names = [self.topic.name()].into_iter().chain(self.lint);
            names.any(|name| sources[place.file].allows(name, place.extent.line()))
        })
    }
}

/// What a note is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// A guard that is held across an await, or while its lock is taken again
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
    /// A comment that allows a note which is not there
    Allowance,
    /// Code that a gate could not judge
    #[cfg_attr(feature = "clap", value(skip))]
    Unjudged,
}

impl Topic {
    /// In the order of their weight.
    pub const ALL: [Topic; 8] = {
        use Topic::*;
        [
            Guard, Blocking, Send, Cancel, Size, Destructor, Allowance, Unjudged,
        ]
    };

    /// As `--deny` and an allowance spell it.
    pub fn name(self) -> &'static str {
        [
            "guard",
            "blocking",
            "send",
            "cancel",
            "size",
            "destructor",
            "allowance",
            "unjudged",
        ][self as usize]
    }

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
