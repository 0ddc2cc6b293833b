//! Cargo's flags for packages, targets and features, and the crates that they choose.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use cargo_metadata::{Metadata, Package, Target, TargetKind};

use super::features;

/// The flags that `cargo build` takes.
#[derive(Clone, Default, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Cargo's options")]
pub struct Flags {
    #[command(flatten)]
    workspace: clap_cargo::Workspace,
    #[command(flatten)]
    pub(super) targets: Targets,
    #[command(flatten)]
    features: clap_cargo::Features,
    /// Build with the release profile
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// Build with this profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Build for this target triple
    #[arg(long, value_name = "TRIPLE")]
    pub(super) target: Option<String>,
    /// Build in `unawait` under this folder [default: cargo's target folder]
    #[arg(long, value_name = "FOLDER")]
    pub(super) target_dir: Option<PathBuf>,
    /// The path of Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub(super) manifest_path: Option<PathBuf>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    locked: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    frozen: bool,
}

/// Which targets of a package are meant. With no flag, they are the library and the binaries.
#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Targets {
    /// The library
    #[arg(long)]
    lib: bool,
    /// This binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// All binaries
    #[arg(long)]
    bins: bool,
    /// This example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// All examples
    #[arg(long)]
    examples: bool,
    /// This test target
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// All tests, with the unit tests
    #[arg(long)]
    tests: bool,
    /// This benchmark
    #[arg(long, value_name = "NAME")]
    bench: Vec<String>,
    /// All benchmarks
    #[arg(long)]
    benches: bool,
    /// All targets
    #[arg(long)]
    all_targets: bool,
}

/// One run of rustc that the flags ask for.
pub struct Choice<'metadata> {
    /// The package of `target`.
    pub package: &'metadata Package,
    /// What is compiled.
    pub target: &'metadata Target,
    /// Whether `cfg(test)` holds.
    pub test: bool,
    /// The features that are on.
    pub features: BTreeSet<String>,
}

/// The crates of a workspace that `cargo build` would compile.
pub struct Choices<'metadata> {
    /// The chosen targets of the chosen packages.
    pub asked: Vec<Choice<'metadata>>,
    /// The other libraries, which those may call.
    pub used: Vec<Choice<'metadata>>,
}

impl Flags {
    /// What these flags choose in a workspace.
    pub(super) fn choose<'m>(&self, metadata: &'m Metadata) -> Result<Choices<'m>> {
        let members = metadata.workspace_packages();
        let mut workspace = self.workspace.clone();
        let names = || members.iter().map(|package| package.name.as_str());
        let matching = |specs: &[String]| {
            let those = names().filter(|name| specs.iter().any(|spec| matches(spec, name)));
            those.map(str::to_owned).collect()
        };
        for spec in &self.workspace.package {
            require("package", spec, names().collect())?;
        }
        workspace.package = matching(&self.workspace.package);
        workspace.exclude = matching(&self.workspace.exclude);
        let (packages, _) = workspace.partition_packages(metadata);
        self.targets.check(&packages)?;
        for feature in self.named_features().filter(|name| !name.contains('/')) {
            let known = packages.iter().flat_map(|package| package.features.keys());
            require("feature", feature, known.map(String::as_str).collect())?;
        }

        let asked = Vec::from_iter(packages.iter().map(|&it| (it, self.features_of(it))));
        let unified = features::unified(&members, &asked, self.targets.has_tests());
        let mut choices = Vec::new();
        for package in packages {
            let features = &unified[package.name.as_str()];
            for target in &package.targets {
                // `dependency/feature` cannot be judged from here, and counts as on.
                let is_on = |name: &String| name.contains('/') || features.contains(name);
                if !target.required_features.iter().all(is_on) && !self.targets.names(target) {
                    continue;
                }
                choices.extend(self.targets.modes(target).map(|test| Choice {
                    package,
                    target,
                    test,
                    features: features.clone(),
                }));
            }
        }
        let library = |&package: &&'m Package| {
            let is_library = |it: &&Target| it.is_lib() || it.is_rlib() || it.is_dylib();
            let target = package.targets.iter().find(is_library)?;
            let features = unified.get(package.name.as_str())?.clone();
            let is_asked = choices.iter().any(|it| it.target == target);
            (!is_asked).then_some(Choice {
                package,
                target,
                test: false,
                features,
            })
        };
        let used = members.iter().filter_map(library).collect();
        Ok(Choices {
            asked: choices,
            used,
        })
    }

    fn named_features(&self) -> impl Iterator<Item = &str> {
        let lists = self.features.features.iter();
        (lists.flat_map(|list| list.split(','))).filter(|name| !name.is_empty())
    }

    /// The features that the flags ask of a package.
    fn features_of(&self, package: &Package) -> Vec<String> {
        if self.features.all_features {
            return package.features.keys().cloned().collect();
        }
        let own = format!("{}/", package.name);
        let named = self
            .named_features()
            .map(|it| it.strip_prefix(&own).unwrap_or(it));
        let default = (!self.features.no_default_features).then_some("default");
        named.chain(default).map(str::to_owned).collect()
    }

    /// The flags that choose packages, targets and features, as cargo takes them.
    pub(super) fn selection(&self) -> Vec<OsString> {
        let (workspace, targets, features) = (&self.workspace, &self.targets, &self.features);
        let switches = [
            ("workspace", workspace.workspace || workspace.all),
            ("lib", targets.lib),
            ("bins", targets.bins),
            ("examples", targets.examples),
            ("tests", targets.tests),
            ("benches", targets.benches),
            ("all-targets", targets.all_targets),
            ("all-features", features.all_features),
            ("no-default-features", features.no_default_features),
        ];
        let options = [
            ("package", &workspace.package[..]),
            ("exclude", &workspace.exclude),
            ("bin", &targets.bin),
            ("example", &targets.example),
            ("test", &targets.test),
            ("bench", &targets.bench),
            ("features", &features.features),
        ];
        spelled(&switches, &options)
    }

    /// The other flags, but for the two paths.
    pub(super) fn settings(&self) -> Vec<OsString> {
        let switches = [
            ("release", self.release),
            ("locked", self.locked),
            ("offline", self.offline),
            ("frozen", self.frozen),
        ];
        let options = [
            ("profile", self.profile.as_slice()),
            ("target", self.target.as_slice()),
        ];
        spelled(&switches, &options)
    }
}

fn spelled(switches: &[(&str, bool)], options: &[(&str, &[String])]) -> Vec<OsString> {
    let switches = (switches.iter().filter(|(_, on)| *on)).map(|(name, _)| format!("--{name}"));
    let options = options
        .iter()
        .flat_map(|(name, values)| values.iter().map(move |value| format!("--{name}={value}")));
    switches.chain(options).map(OsString::from).collect()
}

impl Targets {
    /// What `--all-targets` means.
    pub fn all() -> Targets {
        Targets {
            all_targets: true,
            ..Targets::default()
        }
    }

    /// Asks for one more target.
    pub fn add(&mut self, target: &Target, test: bool) {
        let names = match target.kind[0] {
            TargetKind::Test => &mut self.test,
            TargetKind::Bench => &mut self.bench,
            _ if test => return self.tests = true,
            TargetKind::Bin => &mut self.bin,
            TargetKind::Example => &mut self.example,
            _ => return self.lib = true,
        };
        names.push(target.name.clone());
    }

    /// Whether any of them may use the `dev-dependencies`.
    fn has_tests(&self) -> bool {
        let named = [&self.example, &self.test, &self.bench];
        self.examples
            || self.tests
            || self.benches
            || self.all_targets
            || named.iter().any(|it| !it.is_empty())
    }

    fn by_name(&self) -> [(TargetKind, &str, &[String]); 4] {
        [
            (TargetKind::Bin, "binary", &self.bin),
            (TargetKind::Example, "example", &self.example),
            (TargetKind::Test, "test target", &self.test),
            (TargetKind::Bench, "benchmark", &self.bench),
        ]
    }

    fn names(&self, target: &Target) -> bool {
        let mut lists = self.by_name().into_iter();
        lists.any(|(kind, _, names)| {
            target.is_kind(kind) && names.iter().any(|it| matches(it, &target.name))
        })
    }

    fn check(&self, packages: &[&Package]) -> Result<()> {
        for (kind, noun, names) in self.by_name() {
            let targets = packages.iter().flat_map(|package| &package.targets);
            let known = targets.filter(|target| target.is_kind(kind.clone()));
            let known: BTreeSet<_> = known.map(|target| target.name.as_str()).collect();
            (names.iter()).try_for_each(|name| require(noun, name, known.clone()))?;
        }
        Ok(())
    }

    /// Whether `cfg(test)` holds, for each time that the target is compiled.
    fn modes(&self, target: &Target) -> impl Iterator<Item = bool> + use<> {
        let (all, default) = (self.all_targets, *self == Targets::default());
        let tested = target.test && (self.tests || all);
        let (plain, test) = match target.kind[0] {
            TargetKind::CustomBuild => (false, false),
            TargetKind::Test => (false, tested || self.names(target)),
            TargetKind::Bench => (false, self.benches || all || self.names(target)),
            TargetKind::Example => (self.examples || all || self.names(target), tested),
            TargetKind::Bin => (default || self.bins || all || self.names(target), tested),
            _ => (default || self.lib || all, tested),
        };
        (plain.then_some(false).into_iter()).chain(test.then_some(true))
    }
}

/// Whether `spec` means this name, as `shop`, `shop@1.2` and `sh*` do.
fn matches(spec: &str, name: &str) -> bool {
    let spec = spec.split('@').next().unwrap_or(spec);
    spec == name || glob::Pattern::new(spec).is_ok_and(|it| it.matches(name))
}

fn require(noun: &str, name: &str, known: BTreeSet<&str>) -> Result<()> {
    match Vec::from_iter(known) {
        known if known.iter().any(|it| matches(name, it)) => Ok(()),
        known if known.is_empty() => bail!("there is no {noun} `{name}`, nor any other"),
        known => bail!(
            "there is no {noun} `{name}`; choose from: {}",
            known.join(", ")
        ),
    }
}
