//! Which program to run, from the words that cargo takes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::{Metadata, MetadataCommand, Package, TargetKind};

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
    /// Add #[suspend] to every async fn, even if some have it already
    #[arg(long)]
    pub all: bool,
    /// Arguments for the program
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
}

/// A program that has been found.
pub enum Selection {
    /// A file that is no package's program, by its canonical path.
    File(PathBuf),
    Member(Box<Member>),
}

/// A binary or an example of a workspace.
pub struct Member {
    pub workspace: Metadata,
    pub package: Package,
    pub target: cargo_metadata::Target,
}

impl Target {
    pub fn select(&self) -> Result<Selection> {
        let Some(file) = &self.file else {
            return Ok(Selection::Member(self.select_by_name()?.into()));
        };
        let cannot_read = || format!("cannot read {}", file.display());
        let file = file.canonicalize().with_context(cannot_read)?;
        Ok(match select_in_package(&file) {
            Some(member) => Selection::Member(member.into()),
            None => Selection::File(file),
        })
    }

    /// The options for cargo that choose features and the profile.
    pub fn options(&self) -> Vec<OsString> {
        let features = self.features.iter().map(|list| option("features", list));
        let switches = [
            self.all_features.then_some("--all-features"),
            self.no_default_features.then_some("--no-default-features"),
            self.release.then_some("--release"),
        ];
        let switches = switches.into_iter().flatten().map(OsString::from);
        features.chain(switches).collect()
    }

    fn select_by_name(&self) -> Result<Member> {
        let workspace = metadata(self.manifest_path.as_deref())?;
        let mut packages = workspace.workspace_default_packages();
        if let Some(spec) = &self.package {
            packages = workspace.workspace_packages();
            packages.retain(|it| spec.split('@').next() == Some(&it.name) || it.id.repr == *spec);
            if packages.is_empty() {
                bail!("the workspace has no package `{spec}`");
            }
        }
        let mut defaults = packages.iter().filter_map(|it| it.default_run.as_ref());
        let default = defaults.next().filter(|_| defaults.next().is_none());
        let (kind, noun, name) = match &self.example {
            Some(name) => (TargetKind::Example, "example", Some(name)),
            None => (TargetKind::Bin, "binary", self.bin.as_ref().or(default)),
        };
        let mut found = Vec::new();
        for package in packages {
            let targets = package.targets.iter().filter(|it| it.is_kind(kind.clone()));
            found.extend(targets.map(|target| (package, target)));
        }
        let names = Vec::from_iter(found.iter().map(|(_, it)| format!("`{}`", it.name)));
        let known = names.join(", ");
        found.retain(|(_, target)| name.is_none_or(|name| target.name == *name));
        let (package, target) = match (&found[..], name) {
            ([(package, target)], _) => ((*package).clone(), (*target).clone()),
            ([], None) => bail!("there is no binary to run; name an example with --example"),
            ([], Some(name)) if names.is_empty() => bail!("there is no {noun} `{name}`"),
            ([], Some(name)) => bail!("there is no {noun} `{name}`; choose from: {known}"),
            (_, None) => bail!("choose a binary with --bin: {known}"),
            (_, Some(name)) => bail!("several packages have `{name}`; choose with --package"),
        };
        Ok(Member {
            workspace,
            package,
            target,
        })
    }
}

/// A file that is a package's binary or example is built with that package's dependencies.
fn select_in_package(file: &Path) -> Option<Member> {
    let mut manifests = file.ancestors().map(|folder| folder.join("Cargo.toml"));
    let manifest = manifests.find(|manifest| manifest.is_file())?;
    let workspace = metadata(Some(&manifest)).ok()?;
    let (package, target) = workspace.packages.iter().find_map(|package| {
        let mut targets = package.targets.iter();
        let target =
            targets.find(|it| it.src_path.canonicalize().is_ok_and(|path| path == file))?;
        (target.is_bin() || target.is_example()).then(|| (package.clone(), target.clone()))
    })?;
    Some(Member {
        workspace,
        package,
        target,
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
pub fn option(name: &str, value: impl AsRef<std::ffi::OsStr>) -> OsString {
    let mut option = OsString::from(format!("--{name}="));
    option.push(value);
    option
}
