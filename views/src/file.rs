//! Reads a source file from the disk, and finds its edition, which decides when some temporaries drop.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::{Metadata, MetadataCommand};

/// The edition of a file that belongs to no package.
pub const LATEST_EDITION: u16 = 2024;

/// The stack for a thread that makes views. Parsing and printing recurse as deeply as the source nests.
pub const STACK_BYTES: usize = 256 << 20;

const MAX_MEBIBYTES: u64 = 8;

/// The text of a source file.
pub fn text(path: &Path) -> Result<String> {
    read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn read(path: &Path) -> Result<String> {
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

/// The edition of the package that holds `file`, or the latest if none does. It asks cargo.
pub fn edition(file: &Path) -> Result<u16> {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let mut manifests = file.ancestors().map(|folder| folder.join("Cargo.toml"));
    let Some(manifest) = manifests.find(|manifest| manifest.is_file()) else {
        return Ok(LATEST_EDITION);
    };
    let mut command = MetadataCommand::new();
    let metadata = command.manifest_path(&manifest).no_deps().exec();
    let metadata = metadata.with_context(|| format!("cargo cannot read {}", manifest.display()))?;
    Ok(look_up(&metadata, &manifest, &file).unwrap_or(LATEST_EDITION))
}

fn look_up(metadata: &Metadata, manifest: &Path, file: &Path) -> Option<u16> {
    let mut packages = metadata.packages.iter();
    let package = packages.find(|package| package.manifest_path == manifest)?;
    let target = package.targets.iter().find(|t| t.src_path == file);
    let edition = target.map_or(package.edition, |target| target.edition);
    edition.as_str().parse().ok()
}
