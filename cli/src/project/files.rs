//! Reads each file of a project once, following `mod` as rustc does.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use unawait_views::source::{Module, Source};

use super::cfg::Configuration;
use crate::input;

/// The files that have been read, and why others could not be.
#[derive(Default)]
pub struct Files {
    /// In the order in which they were met.
    pub sources: Vec<Source>,
    /// The canonical path of each of `sources`.
    pub paths: Vec<PathBuf>,
    /// One for each file that could not be found, read or parsed.
    pub errors: Vec<(PathBuf, String)>,
    known: HashMap<PathBuf, Option<usize>>,
}

impl Files {
    /// Takes a file that has been read already.
    pub fn insert(&mut self, source: Source) -> usize {
        let path = canonical(&source.path);
        self.known.insert(path.clone(), Some(self.sources.len()));
        self.paths.push(path);
        self.sources.push(source);
        self.sources.len() - 1
    }

    /// The position in `sources` of the file at `path`, which is read if it is new.
    pub fn read(&mut self, path: &Path, edition: u16, module: &[String]) -> Option<usize> {
        let path = canonical(path);
        if let Some(&known) = self.known.get(&path) {
            return known;
        }
        match input::read_module(&shown(&path), Some(edition), module) {
            Ok(source) => Some(self.insert(source)),
            Err(error) => {
                self.errors.push((path.clone(), format!("{error:#}")));
                *self.known.entry(path).or_default()
            }
        }
    }

    /// The files of the crate whose root is `root`.
    pub fn of_crate(&mut self, root: &Path, edition: u16, with: &Configuration) -> Vec<usize> {
        let mut files = Vec::new();
        let mut waiting = vec![(root.to_owned(), parent(root), Vec::new())];
        while let Some((path, folder, module)) = waiting.pop() {
            let file = self.read(&path, edition, &module);
            let Some(file) = file.filter(|file| !files.contains(file)) else {
                continue;
            };
            files.push(file);
            let source = &self.sources[file];
            for module in source.modules.iter().rev() {
                if !with.allows(&module.conditions) {
                    continue;
                }
                let (child, children) = locate(module, &path, &folder);
                if child.is_file() {
                    waiting.push((child, children, module.path.clone()));
                } else if module.conditions.is_empty() {
                    let message = format!("this module has no file {}", shown(&child).display());
                    let error = source.error(&syn::Error::new(module.span, message));
                    let error = (canonical(&path), error.to_string());
                    self.errors
                        .extend((!self.errors.contains(&error)).then_some(error));
                }
            }
        }
        files
    }
}

/// The file of a `module` that `file` declares, and the folder for its own modules.
/// Those of `file` are in `folder`: `src/a` for both `src/a.rs` and `src/a/mod.rs`.
fn locate(module: &Module, file: &Path, folder: &Path) -> (PathBuf, PathBuf) {
    let folder = folder.join(&module.folder);
    if let Some(named) = &module.file {
        let is_in_inline_module = module.folder != Path::new("");
        let base = if is_in_inline_module {
            folder
        } else {
            parent(file)
        };
        let child = base.join(named);
        return (child.clone(), parent(&child));
    }
    let children = folder.join(&module.path[module.path.len() - 1]);
    match children.join("mod.rs") {
        child if child.is_file() => (child, children),
        _ => (children.with_extension("rs"), children),
    }
}

fn parent(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).to_owned()
}

/// The one spelling of a path, by which files are compared.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A path for the user: from the current folder, if it lies in that.
fn shown(path: &Path) -> PathBuf {
    let here = canonical(&env::current_dir().unwrap_or_default());
    path.strip_prefix(here).unwrap_or(path).to_owned()
}
