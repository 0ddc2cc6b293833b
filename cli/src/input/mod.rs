//! Reads a source file from the disk.

mod edition;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use unawait_views::source::Source;

pub use edition::LATEST as LATEST_EDITION;
pub use edition::parser as edition_parser;

/// The arguments that name a file.
#[derive(clap::Args)]
pub struct Input {
    /// A Rust source file
    pub file: PathBuf,
    /// The file's edition [default: from its Cargo.toml, or else 2024]
    #[arg(long, value_name = "YEAR", value_parser = edition::parser())]
    pub edition: Option<u16>,
}

impl Input {
    /// Reads and parses the file.
    pub fn read(&self) -> Result<Source> {
        read(&self.file, self.edition)
    }
}

const MAX_MEBIBYTES: u64 = 8;

/// Reads and parses a file. Without an `edition`, cargo is asked for it.
pub fn read(path: &Path, edition: Option<u16>) -> Result<Source> {
    read_module(path, edition, &[])
}

/// The same for the file of a `module`, whose path then begins each function's name.
pub fn read_module(path: &Path, edition: Option<u16>, module: &[String]) -> Result<Source> {
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    let edition = edition.unwrap_or_else(|| edition::of(path));
    Source::parse(path, &text, edition, module)
}

fn read_text(path: &Path) -> Result<String> {
    let limit = MAX_MEBIBYTES << 20;
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        bail!("it is larger than the limit of {MAX_MEBIBYTES} MiB");
    }
    let text = str::from_utf8(&bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&b| b == b'\n').count();
        anyhow!("line {line} is not UTF-8; save the file as UTF-8, which rustc requires too")
    })?;
    Ok(text.to_owned())
}
