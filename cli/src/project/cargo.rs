//! Runs cargo as it would run in a project's own folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, path};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Metadata, MetadataCommand};

/// How to have cargo build a project.
pub struct Cargo {
    /// The folder that it runs in, which decides on `.cargo/config.toml` and the toolchain.
    pub working: PathBuf,
    /// The workspace's folder.
    pub root: PathBuf,
    /// The arguments that choose packages, targets and features.
    pub selection: Vec<OsString>,
    /// Those that `cargo clean` takes too, but for the target folder.
    pub settings: Vec<OsString>,
    /// A target folder that no other command uses.
    pub folder: PathBuf,
}

impl Cargo {
    /// `cargo build` or `cargo clean`, which touch nothing outside `folder`.
    pub fn subcommand(&self, name: &str) -> Command {
        let mut command = tool("cargo", &self.working);
        command.arg(name).args(&self.settings);
        command.arg("--target-dir").arg(&self.folder);
        // Otherwise `build.build-dir` would have us share a folder with the user's own builds.
        command.env("CARGO_BUILD_BUILD_DIR", &self.folder);
        command
    }
}

/// The workspace of the package whose `Cargo.toml` has this absolute path.
pub fn metadata(working: &Path, manifest: &Path) -> Result<Metadata> {
    let mut command = tool("cargo", working);
    command.args([
        "metadata",
        "--format-version=1",
        "--no-deps",
        "--manifest-path",
    ]);
    let output = command.arg(manifest).output().context("cannot run cargo")?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "cargo cannot read {}: {}",
        manifest.display(),
        stderr.trim().trim_start_matches("error: ")
    );
    Ok(MetadataCommand::parse(String::from_utf8_lossy(
        &output.stdout,
    ))?)
}

/// `cargo` or `rustc`, of the toolchain that the folder `working` has.
pub fn tool(name: &str, working: &Path) -> Command {
    // rustup chose this run's toolchain by the current folder, unless the user named one.
    let is_named = env::var("RUSTUP_TOOLCHAIN_SOURCE").is_ok_and(|it| it == "cli" || it == "env");
    let here = env::current_dir().unwrap_or_default();
    let mut command = Command::new(env::var_os(name.to_uppercase()).unwrap_or(name.into()));
    if !is_named && toolchain_file(working) != toolchain_file(&here) {
        command = Command::new(name);
        command.env_remove("CARGO").env_remove("RUSTUP_TOOLCHAIN");
    }
    if let Some(Ok(folder)) = env::var_os("CARGO_TARGET_DIR").map(path::absolute) {
        command.env("CARGO_TARGET_DIR", folder);
    }
    command.current_dir(working);
    command
}

fn toolchain_file(folder: &Path) -> Option<PathBuf> {
    let names = |it: &Path| ["rust-toolchain", "rust-toolchain.toml"].map(|name| it.join(name));
    folder.ancestors().flat_map(names).find(|it| it.is_file())
}
