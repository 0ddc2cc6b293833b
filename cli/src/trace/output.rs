//! Writes the result, and never at the cost of a file that is there.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use tempfile::NamedTempFile;

/// Finds the usual mistakes in the path before the program has been built and run for nothing.
pub fn check(output: &Path, input: Option<&Path>) -> Result<()> {
    ensure!(!output.is_dir(), "it is a folder");
    if is_stream(output) {
        return Ok(());
    }
    let place = resolved(output);
    if let Ok(old) = place.metadata() {
        let advice = "name another file with --output";
        let is_input = input.is_some_and(|input| resolved(input) == place);
        ensure!(!is_input, "it is the input; {advice}");
        let is_source = place.extension().is_some_and(|ending| ending == "rs");
        ensure!(!is_source, "it is a Rust source file; {advice}");
        ensure!(!old.permissions().readonly(), "it is read-only");
    }
    let _signals_wait = crate::scratch::uninterrupted();
    draft_beside(&place).map(drop)
}

/// The old file stays until the new one is whole.
pub fn write(output: &Path, text: &str) -> Result<()> {
    if is_stream(output) {
        return Ok(fs::write(output, text)?);
    }
    let _signals_wait = crate::scratch::uninterrupted();
    let place = resolved(output);
    let draft = draft_beside(&place)?;
    let mut file = draft.as_file();
    if let Ok(old) = place.metadata() {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    draft.persist(place).map_err(|failure| failure.error)?;
    Ok(())
}

/// A pipe or a device, such as `/dev/null`, must be written to and not replaced.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.is_file())
}

/// The file that a link leads to, so that the link stays one.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn draft_beside(place: &Path) -> Result<NamedTempFile> {
    let folder = match place.parent().filter(|folder| *folder != Path::new("")) {
        Some(folder) if !folder.is_dir() => bail!("there is no folder {}", folder.display()),
        folder => folder.unwrap_or(".".as_ref()),
    };
    // tempfile's own way to create it would let only the owner read the page.
    Ok(tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?)
}
