//! The manual's pages, so that rustdoc compiles and runs every Rust sample in them.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => { $(#[cfg(doctest)] #[doc = include_str!($path)] mod $name {})* };
}

pages! {
    command: "command.md",
    comparison: "comparison.md",
    explain: "explain.md",
    gate: "gate.md",
    inspection: "inspection.md",
    promotion: "promotion.md",
    questions: "questions.md",
    readme: "../README.md",
    runtime: "runtime.md",
    snapshots: "snapshots.md",
    transform: "transform.md",
}
