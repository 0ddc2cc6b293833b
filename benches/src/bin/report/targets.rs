//! What each figure is held against.

use std::fmt;

use anyhow::{Context, Result};

use crate::Figures;

/// One of our figures, as a ratio to a peer's.
pub struct Target {
    pub work: &'static str,
    /// The name of the figure, without its contender.
    pub figure: &'static str,
    peer: Peer,
    pub must: Goal,
    pub aim: Goal,
}

enum Peer {
    /// Whichever of these contenders does best, each with its name in the table.
    Best(&'static [(&'static str, &'static str)]),
    /// Our own resume at depth 1.
    Shallow,
}

/// The most that a figure may be.
#[derive(Clone, Copy)]
pub enum Goal {
    Ratio(f64),
    Bytes(f64),
    /// This many bytes more than the peer's.
    Plus(f64),
}

impl Goal {
    fn as_ratio(self, theirs: f64) -> f64 {
        match self {
            Self::Ratio(ratio) => ratio,
            Self::Bytes(bytes) => bytes / theirs,
            Self::Plus(bytes) => (theirs + bytes) / theirs,
        }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ratio(ratio) => write!(formatter, "{ratio}×"),
            Self::Bytes(bytes) => write!(formatter, "{bytes} bytes"),
            Self::Plus(bytes) => write!(formatter, "+{bytes} bytes"),
        }
    }
}

const NATIVE: Peer = Peer::Best(&[("native", "native")]);
const BOXED: Peer = Peer::Best(&[("boxed", "`Pin<Box<dyn Future>>`")]);
const TOKIO: Peer = Peer::Best(&[("tokio", "tokio")]);
const SMOL: Peer = Peer::Best(&[("smol", "smol")]);
const FASTER: Peer = Peer::Best(&[("tokio", "tokio"), ("smol", "smol")]);

#[rustfmt::skip]
pub const TARGETS: [Target; 18] = {
    use Goal::{Bytes, Plus, Ratio};
    const fn row(work: &'static str, figure: &'static str, peer: Peer, must: Goal, aim: Goal) -> Target {
        Target { work, figure, peer, must, aim }
    }
    [
        row("resume at depth 1, through `dyn`",   "resume 1",      NATIVE,        Ratio(2.0),   Ratio(1.0)),
        row("resume at depth 1, polled directly", "direct resume", NATIVE,        Ratio(2.0),   Ratio(1.0)),
        row("resume at depth 64",                 "resume 64",     NATIVE,        Ratio(0.05),  Ratio(0.02)),
        row("resume at depth 256",                "resume 256",    Peer::Shallow, Ratio(1.3),   Ratio(1.0)),
        row("resume at depth 1,024",              "resume 1024",   Peer::Shallow, Ratio(1.3),   Ratio(1.0)),
        row("a call that does not suspend",       "call",          BOXED,         Ratio(0.8),   Ratio(0.3)),
        row("spawn and join, one at a time",      "spawn 1",       FASTER,        Ratio(0.8),   Ratio(0.33)),
        row("spawn and join, 1,000 at a time",    "spawn 1000",    FASTER,        Ratio(0.8),   Ratio(0.33)),
        row("switch among 1,000 jobs",            "switch",        FASTER,        Ratio(0.8),   Ratio(0.33)),
        row("switch on two workers",              "pool switch",   TOKIO,         Ratio(1.1),   Ratio(0.7)),
        row("a message, capacity 1",              "message 1",     TOKIO,         Ratio(1.0),   Ratio(0.5)),
        row("a message, capacity 64",             "message 64",    TOKIO,         Ratio(1.0),   Ratio(0.5)),
        row("heap for each of 100,000 sleepers",  "bytes 100000",  SMOL,          Bytes(175.0), Bytes(128.0)),
        row("past the delay, 100,000 sleepers",   "late 100000",   SMOL,          Ratio(1.0),   Ratio(0.5)),
        row("past the delay, 1,000,000 sleepers", "late 1000000",  SMOL,          Ratio(1.0),   Ratio(0.5)),
        row("frame, three awaits of 4 KB",        "frame awaits",  NATIVE,        Plus(128.0),  Plus(128.0)),
        row("stack for a 256 KiB local, debug",   "stack",         NATIVE,        Ratio(1.75),  Ratio(1.0)),
        row("`cargo check` of mini-redis",        "check",         NATIVE,        Ratio(2.0),   Ratio(1.5)),
    ]
};

/// A target beside what was measured.
pub struct Outcome {
    pub ours: f64,
    pub theirs: f64,
    pub peer: &'static str,
    pub ratio: f64,
    /// The limit and the aim, as ratios.
    pub must: f64,
    pub aim: f64,
}

impl Target {
    pub fn outcome(&self, figures: &Figures) -> Result<Outcome> {
        let ours = figure(figures, self.figure, "unawait")?;
        let mut best = (f64::INFINITY, "");
        match self.peer {
            Peer::Shallow => best = (figure(figures, "resume 1", "unawait")?, "unawait, depth 1"),
            Peer::Best(contenders) => {
                for &(contender, name) in contenders {
                    let theirs = figure(figures, self.figure, contender)?;
                    if theirs < best.0 {
                        best = (theirs, name);
                    }
                }
            }
        }
        let (theirs, peer) = best;
        Ok(Outcome {
            ours,
            theirs,
            peer,
            ratio: ours / theirs,
            must: self.must.as_ratio(theirs),
            aim: self.aim.as_ratio(theirs),
        })
    }
}

/// What was measured of one contender.
pub fn figure(figures: &Figures, name: &str, contender: &str) -> Result<f64> {
    let name = format!("{name}/{contender}");
    let figure = figures.get(&name).copied();
    figure.with_context(|| format!("`{name}` was not measured"))
}
