//! A program's source files, and the manifests with which cargo builds a copy of them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::{Dependency, DependencyKind};
use proc_macro2::{Spacing, TokenStream, TokenTree};
use unawait_views::source::Function;

use super::manifests::{self, checkout, name_of_unawait, our_unawait, quoted, unawait_of};
use super::target::{Member, Selection, option};
use crate::project::{Configuration, Files, canonical};

/// What a single file gets if it names it.
const OFFERED: [(&str, &str); 4] = [
    (
        "tokio",
        "{ version = '1', features = ['full', 'test-util'] }",
    ),
    ("tokio-stream", "'0.1'"),
    ("tokio-util", "{ version = '0.7', features = ['full'] }"),
    ("futures", "'0.3'"),
];

/// A package's program with the libraries of its workspace that it uses, or a file made into one.
pub struct Package {
    /// The program's name.
    pub name: String,
    /// What the paths in `file!()` are relative to.
    pub root: PathBuf,
    /// The folder of the program's own manifest.
    pub folder: PathBuf,
    pub files: Files,
    /// Those at which a crate begins.
    pub roots: BTreeSet<usize>,
    /// For each file, the name by which its crate knows unawait.
    pub unawait: Vec<String>,
    /// The manifests and the lock file of the copy, each by its path beside the user's files.
    pub manifests: Vec<(PathBuf, String)>,
    /// The options for cargo that choose the program in the copy, and make it a traced build.
    pub options: Vec<OsString>,
    /// Where a copy is built, apart from the user's own builds.
    pub target_directory: PathBuf,
    /// If cargo can build it where it lies: the same for that.
    pub in_place: Option<Vec<OsString>>,
    /// Which features are on is known only to cargo, so code counts if any of these has it.
    configurations: Vec<Configuration>,
}

impl Package {
    pub fn read(selection: &Selection) -> Result<Package> {
        match selection {
            Selection::File(file) => Package::around(file),
            Selection::Member(member) => Package::of_member(member),
        }
    }

    /// The `async fn`s of a file that may be compiled.
    pub fn functions(&self, file: usize) -> impl Iterator<Item = &Function> {
        self.compiled(&self.files.sources[file].functions)
    }

    /// The same for its `async` blocks and closures.
    pub fn blocks(&self, file: usize) -> impl Iterator<Item = &Function> {
        self.compiled(&self.files.sources[file].blocks)
    }

    fn compiled<'a>(&'a self, all: &'a [Function]) -> impl Iterator<Item = &'a Function> {
        all.iter().filter(|function| {
            (self.configurations.iter()).any(|it| it.allows(&function.context.conditions))
        })
    }

    /// Whether some path in its source begins with this crate's name.
    pub fn names(&self, krate: &str) -> bool {
        let tokens = |text: &str| text.parse().unwrap_or_default();
        let mut texts = self.files.sources.iter().map(|source| &source.text);
        texts.any(|text| text.contains(krate) && has_path_from(tokens(text), krate))
    }

    fn new(name: &str, root: &Path, target_directory: &Path) -> Package {
        Package {
            name: name.to_owned(),
            root: canonical(root),
            folder: canonical(root),
            files: Files::default(),
            roots: BTreeSet::new(),
            unawait: Vec::new(),
            manifests: Vec::new(),
            options: Vec::new(),
            target_directory: target_directory.join("unawait/trace"),
            in_place: None,
            configurations: Vec::new(),
        }
    }

    fn add_crate(&mut self, root: &Path, edition: u16, features: BTreeSet<String>, unawait: &str) {
        for features in [features, BTreeSet::new()] {
            let configuration = Configuration {
                test: false,
                features,
            };
            let files = self.files.of_crate(root, edition, &configuration);
            self.roots.extend(files.first());
            self.configurations.push(configuration);
        }
        (self.unawait).resize(self.files.sources.len(), unawait.replace('-', "_"));
    }

    fn around(file: &Path) -> Result<Package> {
        let source = crate::input::read(file, None)?;
        let edition = source.edition;
        // It outlasts the copy, so that the dependencies are compiled only for the first file.
        let chosen = std::env::var_os("CARGO_TARGET_DIR").filter(|path| !path.is_empty());
        let lasting = chosen.map(PathBuf::from).or_else(dirs::cache_dir);
        let lasting = lasting.context("there is no folder to build in; set CARGO_TARGET_DIR")?;
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let mut package = Package::new(&name, file.parent().unwrap_or(file), &lasting);
        package.files.insert(source);
        package.add_crate(file, edition, BTreeSet::new(), "unawait");

        // Cargo refuses names such as `my task`, `1st` and `build`.
        let plain = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let path = quoted(file.file_name().unwrap_or_default().as_ref())?;
        let mut manifest = format!(
            "bin = [{{ name = 'traced_{plain}', path = {path} }}]\n\
             [workspace]\n\
             [package]\n\
             name = 'traced_{plain}'\n\
             edition = '{edition}'\n"
        );
        // What lies beside the file is no part of the package.
        for key in "build autolib autobins autoexamples autotests autobenches".split(' ') {
            manifest += &format!("{key} = false\n");
        }
        manifest += &format!("[dependencies]\nunawait = {}\n", our_unawait()?);
        for (name, spec) in OFFERED {
            if package.names(&name.replace('-', "_")) {
                manifest += &format!("{name} = {spec}\n");
            }
        }
        let lock = checkout().and_then(|it| fs::read_to_string(it.join("Cargo.lock")).ok());
        package.manifests = vec![
            (package.root.join("Cargo.toml"), manifest),
            (package.root.join("Cargo.lock"), lock.unwrap_or_default()),
        ];
        package.options.push(option("features", "unawait/trace"));
        Ok(package)
    }

    fn of_member(member: &Member) -> Result<Package> {
        let Member {
            workspace,
            package: own,
            target,
        } = member;
        let root = workspace.workspace_root.as_std_path();
        let mut package = Package::new(&target.name, root, workspace.target_directory.as_ref());
        package.folder = manifests::folder_of(own);
        let used = used_members(member);
        for member in &used {
            let libraries = member
                .targets
                .iter()
                .filter(|it| it.is_lib() || it.is_rlib());
            for each in (member.id == own.id)
                .then_some(target)
                .into_iter()
                .chain(libraries)
            {
                let (root, edition) = (each.src_path.as_ref(), each.edition.as_str().parse()?);
                let features = member.features.keys().cloned().collect();
                package.add_crate(root, edition, features, name_of_unawait(member));
            }
        }
        package.manifests = manifests::copies(workspace, &used)?;

        let kind = if target.is_bin() { "bin" } else { "example" };
        let choice = [
            option("package", own.name.as_str()),
            option(kind, &target.name),
        ];
        let feature = option("features", format!("{}/trace", name_of_unawait(own)));
        package.options = [&choice[..], &[feature]].concat();
        let is_linked = |it: &Dependency| it.kind == DependencyKind::Normal || target.is_example();
        package.in_place = match unawait_of(own) {
            Some(dependency) if is_linked(dependency) => Some(package.options.clone()),
            _ if used.iter().all(|it| unawait_of(it).is_none()) => Some(choice.to_vec()),
            _ => None,
        };
        Ok(package)
    }
}

/// The program's package, and each member of the workspace whose library it links.
fn used_members(member: &Member) -> Vec<&cargo_metadata::Package> {
    let mut used = vec![&member.package];
    let mut next = 0;
    while let Some(&user) = used.get(next) {
        let has_dev = next == 0 && member.target.is_example();
        for dependency in user.dependencies.iter().filter(|it| it.name != "unawait") {
            let is_linked = dependency.kind == DependencyKind::Normal
                || has_dev && dependency.kind == DependencyKind::Development;
            let mut members = member.workspace.packages.iter();
            let found = members.find(|it| it.manifest_path.parent() == dependency.path.as_deref());
            used.extend(found.filter(|it| is_linked && !used.contains(it)));
        }
        next += 1;
    }
    used
}

fn has_path_from(tokens: TokenStream, krate: &str) -> bool {
    let mut follows_name = false;
    tokens.into_iter().any(|token| {
        let is_name = matches!(&token, TokenTree::Ident(name) if name == krate);
        match (std::mem::replace(&mut follows_name, is_name), token) {
            (true, TokenTree::Punct(it)) => it.as_char() == ':' && it.spacing() == Spacing::Joint,
            (_, TokenTree::Group(group)) => has_path_from(group.stream(), krate),
            _ => false,
        }
    })
}
