//! Reads a source file from the disk.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use unawait_views::file;
use unawait_views::source::Source;

pub use file::LATEST_EDITION;

/// The arguments that name a file.
#[derive(clap::Args)]
pub struct Input {
    /// A Rust source file
    pub file: PathBuf,
    /// The file's edition [default: from its Cargo.toml, or else 2024]
    #[arg(long, value_name = "YEAR", value_parser = edition_parser())]
    pub edition: Option<u16>,
}

impl Input {
    /// Reads and parses the file.
    pub fn read(&self) -> Result<Source> {
        read(&self.file, self.edition)
    }
}

/// Reads and parses a file. Without an `edition`, cargo is asked for it.
pub fn read(path: &Path, edition: Option<u16>) -> Result<Source> {
    read_module(path, edition, &[])
}

/// The same for the file of a `module`, whose path then begins each function's name.
pub fn read_module(path: &Path, edition: Option<u16>, module: &[String]) -> Result<Source> {
    let text = file::text(path)?;
    let edition = edition.map_or_else(|| file::edition(path), Ok);
    let edition = edition.unwrap_or_else(|error| {
        crate::output::warn(&format!(
            "{error}, so edition {LATEST_EDITION} is assumed; --edition sets another"
        ));
        LATEST_EDITION
    });
    Source::parse(path, &text, edition, module)
}

/// Reads the value of `--edition`: one that has `async fn`.
pub fn edition_parser() -> impl TypedValueParser<Value = u16> {
    PossibleValuesParser::new(["2018", "2021", "2024"]).try_map(|year| year.parse::<u16>())
}
