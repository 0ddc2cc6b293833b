//! What a path on the command line stands for: a file, a folder, a package or a workspace.

mod cargo;
mod cfg;
mod clippy;
mod features;
mod files;
mod flags;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use unawait_views::source::{self, Body, Function, Source, Unread};

use crate::input;
pub use cargo::Cargo;
pub use cfg::Configuration;
pub use clippy::forbidden_types;
pub use files::{Files, canonical};
pub use flags::Flags;
use flags::{Choice, Targets};

/// Source files, and the crates that they make up.
pub struct Project {
    /// The path that was asked about.
    pub path: PathBuf,
    /// The crates. Where only source is wanted, a single file belongs to none.
    pub crates: Vec<Crate>,
    /// How cargo builds them, if they belong to a package.
    pub cargo: Option<Cargo>,
    /// The workspace's other libraries that they use. Those are read only to follow calls into them.
    used: Vec<Crate>,
    /// The files that only those have.
    unasked: Range<usize>,
    files: Files,
    target: cfg::Target,
    /// The canonical form of `path`, unless that names whole packages.
    part: Option<PathBuf>,
}

/// What one run of rustc compiles.
pub struct Crate {
    /// Its name in paths.
    pub name: String,
    /// The canonical path of its first file.
    pub root: PathBuf,
    /// The path by which rustc finds that, and its modules beside it.
    entry: PathBuf,
    /// The fields by which cargo's messages name it, if it belongs to a package.
    pub target: Option<Value>,
    /// The year of its edition.
    pub edition: u16,
    /// What decides its `#[cfg]`s.
    pub configuration: Configuration,
    /// Its files, by their positions in [`Project::sources`].
    pub files: Vec<usize>,
}

impl Project {
    /// Reads what `path` stands for, by default the package around the current folder.
    ///
    /// A file is read alone, unless it is `to_build`: then the rest of its crate is needed too.
    pub fn open(
        path: Option<&Path>,
        edition: Option<u16>,
        flags: &Flags,
        to_build: bool,
    ) -> Result<Project> {
        let is_path_given = path.is_some() && flags.manifest_path.is_none();
        let given = path.or(flags.manifest_path.as_deref());
        let mut project = Project {
            path: given.unwrap_or(Path::new(".")).to_owned(),
            crates: Vec::new(),
            cargo: None,
            used: Vec::new(),
            unasked: 0..0,
            files: Files::default(),
            target: cfg::Target::default(),
            part: None,
        };
        let path = (project.path.canonicalize())
            .with_context(|| format!("cannot read {}", project.path.display()))?;
        project.target.working = std::env::current_dir()?;
        project.target.triple.clone_from(&flags.target);
        let is_manifest = path.ends_with("Cargo.toml");
        if !path.is_dir() && !is_manifest {
            project.files.insert(input::read(&project.path, edition)?);
            project.part = Some(path.clone());
            if !to_build {
                return Ok(project);
            }
        } else if given.is_some() && !is_manifest && !path.join("Cargo.toml").is_file() {
            project.part = Some(path.clone());
        }

        let mut manifests = path.ancestors().map(|folder| folder.join("Cargo.toml"));
        let nearest = manifests.find(|manifest| manifest.is_file());
        if let Some(manifest) = flags.manifest_path.clone().or(nearest) {
            let manifest = std::path::absolute(manifest)?;
            // With `--manifest-path`, cargo keeps the configuration of the current folder.
            if let Some(folder) = manifest.parent().filter(|_| is_path_given) {
                project.target.working = folder.to_owned();
            }
            project.read_packages(&manifest, edition, flags.clone())?;
        }
        if project.cargo.is_none() {
            project.read_loose(&path, edition.unwrap_or(input::LATEST_EDITION))?;
        }
        Ok(project)
    }

    /// Reads the chosen targets. Reads none if `part` is no part of any.
    fn read_packages(
        &mut self,
        manifest: &Path,
        edition: Option<u16>,
        mut flags: Flags,
    ) -> Result<()> {
        let working = self.target.working.clone();
        let metadata = cargo::metadata(&working, manifest)?;
        self.crates = self.read_crates(&flags.choose(&metadata)?.asked, edition)?;
        if self.part.is_some() && flags.targets == Targets::default() && !self.holds_part() {
            // An example or a test, which cargo builds only when asked.
            let mut wide = flags.clone();
            wide.targets = Targets::all();
            let mut found = BTreeSet::new();
            let choices = wide.choose(&metadata)?.asked;
            for (choice, each) in choices.iter().zip(self.read_crates(&choices, edition)?) {
                if each.files.iter().any(|&file| self.is_asked_about(file))
                    && found.insert(each.root)
                {
                    flags.targets.add(choice.target, choice.test);
                }
            }
            self.crates = self.read_crates(&flags.choose(&metadata)?.asked, edition)?;
        }
        if self.part.is_some() && !self.holds_part() {
            self.crates.clear();
            return Ok(());
        }
        ensure!(
            !self.crates.is_empty(),
            "these flags choose no target of {}",
            manifest.display()
        );
        let first = self.sources().len();
        self.used = self.read_crates(&flags.choose(&metadata)?.used, edition)?;
        self.unasked = first..self.sources().len();
        let (selection, mut settings) = (flags.selection(), flags.settings());
        settings.extend(["--manifest-path".into(), manifest.into()]);
        let folder = flags.target_dir.unwrap_or(metadata.target_directory.into());
        let folder = std::path::absolute(folder)?.join("unawait");
        self.cargo = Some(Cargo {
            working,
            root: canonical(metadata.workspace_root.as_ref()),
            selection,
            settings,
            folder,
        });
        Ok(())
    }

    fn read_crates(&mut self, choices: &[Choice], edition: Option<u16>) -> Result<Vec<Crate>> {
        let mut crates = Vec::new();
        for choice in choices {
            let entry = PathBuf::from(&choice.target.src_path);
            let (id, manifest) = (&choice.package.id, &choice.package.manifest_path);
            let edition = edition.unwrap_or(choice.target.edition.as_str().parse()?);
            let configuration = Configuration {
                test: choice.test,
                features: choice.features.clone(),
            };
            crates.push(Crate {
                name: choice.target.name.replace('-', "_"),
                files: self.files.of_crate(&entry, edition, &configuration),
                root: canonical(&entry),
                entry,
                target: Some(
                    json!({ "package_id": id, "manifest_path": manifest, "target": choice.target }),
                ),
                edition,
                configuration,
            });
        }
        Ok(crates)
    }

    /// Reads files that belong to no package. A single one is the root of a crate.
    fn read_loose(&mut self, path: &Path, edition: u16) -> Result<()> {
        self.part = Some(path.to_owned());
        if path.is_file() {
            let edition = self.files.sources[0].edition;
            let configuration = Configuration {
                test: false,
                features: BTreeSet::new(),
            };
            self.crates.push(Crate {
                name: "main".to_owned(),
                files: self.files.of_crate(path, edition, &configuration),
                root: path.to_owned(),
                entry: path.to_owned(),
                target: None,
                edition,
                configuration,
            });
            return Ok(());
        }
        let is_source = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name == "target")
        };
        let entries = walkdir::WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name();
        let is_rust = |path: &Path| path.extension().is_some_and(|end| end == "rs");
        for entry in entries.into_iter().filter_entry(is_source) {
            match entry {
                Ok(it) if is_rust(it.path()) && it.file_type().is_file() => {
                    self.files.read(it.path(), edition, &[]);
                }
                Ok(_) => {}
                Err(error) => {
                    // A link to a folder above leads to nothing new, and a broken one to nothing.
                    let path = error.path().unwrap_or(path).to_owned();
                    if let Some(cause) =
                        error.io_error().filter(|_| is_rust(&path) || path.exists())
                    {
                        let message = format!("cannot read {}: {cause}", path.display());
                        self.files.errors.push((path, message));
                    }
                }
            }
        }
        Ok(())
    }

    fn holds_part(&self) -> bool {
        let mut files = self.crates.iter().flat_map(|each| &each.files);
        files.any(|&file| self.is_asked_about(file))
    }

    /// Takes the configuration that cargo really gave a crate, where other packages add features.
    pub fn reconfigure(&mut self, index: usize, configuration: Configuration) {
        let each = &mut self.crates[index];
        each.files = (self.files).of_crate(&each.entry, each.edition, &configuration);
        each.configuration = configuration;
    }

    /// Every file that has been read.
    pub fn sources(&self) -> &[Source] {
        &self.files.sources
    }

    /// The canonical path of each of those.
    pub fn paths(&self) -> &[PathBuf] {
        &self.files.paths
    }

    /// What to call it in a sentence.
    pub fn title(&self) -> &Path {
        match &self.path {
            here if here == Path::new(".") => Path::new("this project"),
            path => path,
        }
    }

    /// Whether the path that was asked about is one source file.
    pub fn is_file(&self) -> bool {
        self.part.as_ref().is_some_and(|part| part.is_file())
    }

    /// Whether a file lies under the path that was asked about.
    pub fn is_asked_about(&self, file: usize) -> bool {
        let mut links = self.files.links.iter().filter(|it| it.0 == file);
        !self.unasked.contains(&file)
            && (self.covers(&self.files.paths[file]) || links.any(|it| self.covers(&it.1)))
    }

    /// Whether a file is compiled on every platform, whatever macros do.
    pub fn is_certain(&self, file: usize) -> bool {
        self.files.certain.contains(&file)
    }

    fn covers(&self, path: &Path) -> bool {
        self.part.as_ref().is_none_or(|part| path.starts_with(part))
    }

    /// Why some of the files that were asked about are missing.
    pub fn errors(&self) -> impl Iterator<Item = &str> {
        let errors = self
            .files
            .errors
            .iter()
            .filter(|(path, _)| self.covers(path) || self.covers(&canonical(path)));
        errors.map(|(_, error)| error.as_str())
    }

    /// The bodies that are compiled, or that stand in a file that was named, in the order of the source.
    pub fn bodies(&self) -> Vec<Body<'_>> {
        self.compiled(|source| source.functions.iter().chain(&source.blocks).collect())
    }

    /// The same of the functions that are not `async`.
    pub fn plain_bodies(&self) -> Vec<Body<'_>> {
        self.compiled(|source| source.plain.iter().collect())
    }

    /// The same of the macros in one file whose code is not read.
    pub fn unread(&self, file: usize) -> impl Iterator<Item = &Unread> {
        let counts = self.counts(file);
        (self.sources()[file].unread.iter()).filter(move |it| counts(&it.conditions))
    }

    fn compiled(&self, functions: fn(&Source) -> Vec<&Function>) -> Vec<Body<'_>> {
        let mut bodies = Vec::new();
        for (file, source) in self.sources().iter().enumerate() {
            let (mut all, counts) = (functions(source), self.counts(file));
            all.retain(|function| counts(&function.context.conditions));
            all.sort_by_key(|function| function.extent().start);
            let home = self.crates_of(file).next();
            bodies.extend(all.into_iter().map(|function| Body {
                file,
                source,
                home: home.map_or("", |each| &each.name),
                function,
            }));
        }
        bodies
    }

    /// Whether code of this file is for the target platform, given its conditions, if it counts at all.
    pub fn is_native(&self, file: usize, conditions: &[syn::Meta]) -> Option<bool> {
        let of_file = self.files.conditions.get(&file);
        (conditions.is_empty() || self.counts(file)(conditions)).then(|| {
            self.target.allows(conditions) && of_file.is_none_or(|it| self.target.allows(it))
        })
    }

    fn crates_of(&self, file: usize) -> impl Iterator<Item = &Crate> {
        let all = self.crates.iter().chain(&self.used);
        all.filter(move |each| each.files.contains(&file))
    }

    /// Tells whether code of this file counts, given its conditions.
    fn counts(&self, file: usize) -> impl Fn(&[syn::Meta]) -> bool {
        let crates = Vec::from_iter(self.crates_of(file));
        let is_named = self.is_asked_about(file) && (self.is_file() || self.crates.is_empty());
        move |conditions| {
            is_named && Configuration::any_allows(conditions)
                || crates
                    .iter()
                    .any(|each| each.configuration.allows(conditions))
        }
    }

    /// The positions in `bodies` of those that were asked about: all, or what `name` means.
    pub fn select(&self, bodies: &[Body], name: Option<&str>) -> Result<Vec<usize>> {
        let asked = (0..bodies.len()).filter(|&at| self.is_asked_about(bodies[at].file));
        let asked: Vec<_> = asked.collect();
        let Some(name) = name else { return Ok(asked) };
        let located = asked
            .iter()
            .map(|&at| (&*bodies[at].source.path, bodies[at].function));
        let found = source::select(&located.collect::<Vec<_>>(), name, self.title())?;
        Ok(found.into_iter().map(|at| asked[at]).collect())
    }
}
