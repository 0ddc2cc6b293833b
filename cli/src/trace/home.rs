//! Has a program that is built from a copy take the user's own folder for its package's.
//!
//! Cargo sets `CARGO_MANIFEST_DIR` to the copy, and a file that the program wrote there would go with
//! it. No option changes that variable. So for `env!` this command stands between cargo and rustc,
//! and for `std::env::var` the program puts it right before `main`, in unawait's `trace/start.rs`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::copy::Copy;

/// The root of the file system in the copy, and the real one.
const COPY: &str = "UNAWAIT_TRACE_COPY";
const ORIGINAL: &str = "UNAWAIT_TRACE_ORIGINAL";

pub struct Home([(&'static str, PathBuf); 4]);

impl Home {
    /// `package` is the folder of the program's own manifest.
    pub fn new(copy: &Copy, package: &Path) -> Result<Home> {
        let root = package.ancestors().last().unwrap_or(package);
        Ok(Home([
            ("RUSTC_WORKSPACE_WRAPPER", env::current_exe()?),
            (COPY, copy.path_of(root)),
            (ORIGINAL, root.to_owned()),
            ("UNAWAIT_TRACE_PACKAGE", package.to_owned()),
        ]))
    }

    pub fn tell(&self, cargo: &mut Command) {
        // A cache such as sccache would answer without running us.
        cargo.envs(self.0.clone()).env("RUSTC_WRAPPER", "");
    }
}

/// If cargo runs this command in place of rustc: runs rustc, with the user's paths.
pub fn stand_in() -> Option<Result<ExitCode>> {
    let (copy, original) = (env::var_os(COPY)?, PathBuf::from(env::var_os(ORIGINAL)?));
    let mut arguments = env::args_os().skip(1);
    let mut rustc = Command::new(arguments.next()?);
    // What a build script writes is for the compiler, which reads the copy.
    let is_script = env::var("CARGO_CRATE_NAME").is_ok_and(|it| it.starts_with("build_script_"));
    for name in ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH"] {
        let path = PathBuf::from(env::var_os(name).unwrap_or_default());
        if let (Ok(rest), false) = (path.strip_prefix(&copy), is_script) {
            rustc.env(name, original.join(rest));
        }
    }
    // An addition may leave a `mut` needless, which `#![deny(warnings)]` must not turn into an error.
    rustc.args(arguments).arg("--cap-lints=warn");
    let status = rustc.status().context("cannot run rustc");
    Some(status.map(|it| ExitCode::from(it.code().map_or(1, |code| code as u8))))
}
