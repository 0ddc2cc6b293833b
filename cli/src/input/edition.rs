//! Finds the edition of a file, which decides when some temporaries drop.

use std::path::Path;

use cargo_metadata::{Metadata, MetadataCommand};
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// The edition of a file that belongs to no package.
pub const LATEST: u16 = 2024;

/// The edition of the package that holds `file`, or the latest if none does.
pub fn of(file: &Path) -> u16 {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let mut manifests = file.ancestors().map(|folder| folder.join("Cargo.toml"));
    let Some(manifest) = manifests.find(|manifest| manifest.is_file()) else {
        return LATEST;
    };
    let mut command = MetadataCommand::new();
    match command.manifest_path(&manifest).no_deps().exec() {
        Ok(metadata) => look_up(&metadata, &manifest, &file).unwrap_or(LATEST),
        Err(_) => {
            crate::output::warn(&format!(
                "cargo cannot read {}, so edition {LATEST} is assumed; --edition sets another",
                manifest.display()
            ));
            LATEST
        }
    }
}

fn look_up(metadata: &Metadata, manifest: &Path, file: &Path) -> Option<u16> {
    let mut packages = metadata.packages.iter();
    let package = packages.find(|package| package.manifest_path == manifest)?;
    let target = package.targets.iter().find(|t| t.src_path == file);
    let edition = target.map_or(package.edition, |target| target.edition);
    edition.as_str().parse().ok()
}

/// Reads the value of `--edition`: one that has `async fn`.
pub fn parser() -> impl TypedValueParser<Value = u16> {
    PossibleValuesParser::new(["2018", "2021", "2024"]).try_map(|year| year.parse::<u16>())
}
