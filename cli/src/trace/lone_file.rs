//! A temporary crate around a file that has none.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// A crate whose binary is the file, where it lies, and whose only dependency is unawait.
pub struct Wrapper {
    /// The file's name without its ending.
    pub name: String,
    folder: TempDir,
}

impl Wrapper {
    pub fn around(file: &Path) -> Result<Wrapper> {
        let edition = crate::input::read(file, None)?.edition;
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let wrapper = Wrapper {
            name: name.into_owned(),
            folder: crate::scratch::folder().context("cannot make a temporary folder")?,
        };
        // Cargo refuses names such as `my task`, `1st` and `build`.
        let plain = (wrapper.name).replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let (path, unawait) = (quoted(&path::absolute(file)?)?, wrapper.dependency()?);
        let manifest = format!(
            "package = {{ name = 'traced_{plain}', edition = '{edition}' }}\n\
             bin = [{{ name = 'traced_{plain}', path = {path} }}]\n\
             dependencies.unawait = {unawait}\n\
             workspace = {{}}\n"
        );
        fs::write(wrapper.manifest(), manifest)?;
        Ok(wrapper)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn manifest(&self) -> PathBuf {
        self.folder().join("Cargo.toml")
    }

    /// It outlasts the crate, so that unawait is compiled only for the first file.
    pub fn target_directory(&self) -> PathBuf {
        let chosen = std::env::var_os("CARGO_TARGET_DIR").filter(|path| !path.is_empty());
        let cache = || Some(dirs::cache_dir()?.join("unawait"));
        let lasting = chosen.map(PathBuf::from).or_else(cache);
        lasting.unwrap_or_else(|| self.folder().join("target"))
    }

    /// The unawait that writes the machines which this command shows: that of the checkout which
    /// the command was built from, with its lock file, or else the release of the same version.
    fn dependency(&self) -> Result<String> {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("runtime");
        if !checkout.join("Cargo.toml").is_file() {
            return Ok(format!("'={}'", env!("CARGO_PKG_VERSION")));
        }
        if let Ok(lock) = fs::read(checkout.with_file_name("Cargo.lock")) {
            fs::write(self.folder().join("Cargo.lock"), lock)?;
        }
        Ok(format!("{{ path = {} }}", quoted(&checkout)?))
    }
}

/// A string of JSON is one of TOML too.
fn quoted(path: &Path) -> Result<String> {
    serde_json::to_string(path).with_context(|| format!("cargo cannot build {}", path.display()))
}
