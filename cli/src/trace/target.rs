//! Which program to run, in the words that cargo takes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use cargo_metadata::{Metadata, MetadataCommand};

use super::lone_file::Wrapper;

/// The arguments that name a program, as `cargo run` takes them.
#[derive(clap::Args)]
pub struct Target {
    /// A Rust file with a `main`, which needs no crate around it
    #[arg(conflicts_with_all = ["example", "bin", "package", "manifest_path"])]
    pub file: Option<PathBuf>,
    /// The example to run
    #[arg(long, value_name = "NAME", conflicts_with = "bin")]
    example: Option<String>,
    /// The binary to run [default: the package's `default-run`, or its only one]
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// The package that has it
    #[arg(short, long, value_name = "SPEC")]
    package: Option<String>,
    /// Features to switch on, separated by commas; may be repeated
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Switch on every feature
    #[arg(long)]
    all_features: bool,
    /// Do not switch on the `default` feature
    #[arg(long)]
    no_default_features: bool,
    /// Build with optimisations
    #[arg(short, long)]
    release: bool,
    /// The path of Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Arguments for the program
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
}

/// A program as cargo knows it.
pub struct Selection {
    /// What the paths in `file!()` are relative to.
    pub workspace: PathBuf,
    /// The crate that was made for a file that has none.
    pub wrapper: Option<Wrapper>,
    options: Vec<OsString>,
}

impl Selection {
    /// `cargo build` or `cargo run` for this program.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.arg(subcommand).args(&self.options);
        command
    }
}

impl Target {
    pub fn select(&self) -> Result<Selection> {
        let mut selection = match &self.file {
            Some(file) => select_file(file)?,
            None => self.select_by_name()?,
        };
        let features = self.features.iter().map(|list| option("features", list));
        let switches = [
            self.all_features.then_some("--all-features"),
            self.no_default_features.then_some("--no-default-features"),
            self.release.then_some("--release"),
        ];
        let switches = switches.into_iter().flatten().map(OsString::from);
        selection.options.extend(features.chain(switches));
        Ok(selection)
    }

    fn select_by_name(&self) -> Result<Selection> {
        let metadata = metadata(self.manifest_path.as_deref())?;
        let bin = match (&self.example, &self.bin) {
            (None, None) => self.default_run(&metadata),
            (_, bin) => bin.as_ref(),
        };
        let options = [
            self.example.as_ref().map(|name| option("example", name)),
            bin.map(|name| option("bin", name)),
            self.package.as_ref().map(|spec| option("package", spec)),
            (self.manifest_path.as_ref()).map(|path| option("manifest-path", path)),
        ];
        Ok(Selection {
            options: options.into_iter().flatten().collect(),
            workspace: metadata.workspace_root.into(),
            wrapper: None,
        })
    }

    /// `cargo build` ignores `default-run`, and would fail on another binary that is broken.
    fn default_run<'a>(&self, metadata: &'a Metadata) -> Option<&'a String> {
        let mut packages = metadata.workspace_default_packages();
        if let Some(spec) = &self.package {
            let name = spec.split('@').next()?;
            packages = metadata.workspace_packages();
            packages.retain(|package| package.name.as_str() == name);
        }
        let mut names = packages.iter().filter_map(|it| it.default_run.as_ref());
        names.next().filter(|_| names.next().is_none())
    }
}

fn select_file(file: &Path) -> Result<Selection> {
    let cannot_read = || format!("cannot read {}", file.display());
    if let Some(selection) = select_in_package(&file.canonicalize().with_context(cannot_read)?) {
        return Ok(selection);
    }
    let wrapper = Wrapper::around(file)?;
    let options = vec![
        option("manifest-path", wrapper.manifest()),
        option("target-dir", wrapper.target_directory()),
    ];
    Ok(Selection {
        workspace: wrapper.folder().to_owned(),
        wrapper: Some(wrapper),
        options,
    })
}

/// A file that is a package's binary or example is built with that package's dependencies.
fn select_in_package(file: &Path) -> Option<Selection> {
    let mut manifests = file.ancestors().map(|folder| folder.join("Cargo.toml"));
    let manifest = manifests.find(|manifest| manifest.is_file())?;
    let metadata = metadata(Some(&manifest)).ok()?;
    let (package, target) = metadata.packages.iter().find_map(|package| {
        let mut targets = package.targets.iter();
        let target =
            targets.find(|it| it.src_path.canonicalize().is_ok_and(|path| path == file))?;
        (target.is_bin() || target.is_example()).then_some((package, target))
    })?;
    let kind = if target.is_bin() { "bin" } else { "example" };
    Some(Selection {
        options: vec![
            option("manifest-path", &package.manifest_path),
            option("package", package.name.as_str()),
            option(kind, &target.name),
        ],
        workspace: metadata.workspace_root.clone().into(),
        wrapper: None,
    })
}

fn metadata(manifest: Option<&Path>) -> Result<Metadata> {
    let mut command = MetadataCommand::new();
    if let Some(path) = manifest {
        command.manifest_path(path);
    }
    command.no_deps().exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => {
            anyhow!("{}", stderr.trim().trim_start_matches("error: "))
        }
        error => error.into(),
    })
}

/// One argument, so that a value which begins with `-` is not taken for an option.
fn option(name: &str, value: impl AsRef<std::ffi::OsStr>) -> OsString {
    let mut option = OsString::from(format!("--{name}="));
    option.push(value);
    option
}
