//! Reads each file of a project once, following `mod` as rustc does.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{env, io};

use unawait_views::source::{Allowance, Module, Source, WHOLE_FILE};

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
    /// The other paths by which files were found, through links.
    pub links: Vec<(usize, PathBuf)>,
    /// The files that no `#[cfg]` and no macro can leave out.
    pub certain: HashSet<usize>,
    /// The inside of each `#[cfg]` on the modules that lead to a file.
    pub conditions: HashMap<usize, Vec<syn::Meta>>,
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
        let real = canonical(path);
        let file = self.known.get(&real).copied().unwrap_or_else(|| {
            match input::read_module(&shown(&real), Some(edition), module) {
                Ok(source) => Some(self.insert(source)),
                Err(error) => {
                    self.errors.push((path.to_owned(), format!("{error:#}")));
                    *self.known.entry(real.clone()).or_default()
                }
            }
        })?;
        if real != path {
            self.links.push((file, path.to_owned()));
        }
        Some(file)
    }

    /// The files of the crate whose root is `root`, with that one first.
    pub fn of_crate(&mut self, root: &Path, edition: u16, with: &Configuration) -> Vec<usize> {
        let mut files = Vec::new();
        let mut waiting = vec![(root.to_owned(), parent(root), None::<(usize, Module)>)];
        while let Some((path, folder, declared)) = waiting.pop() {
            let (count, module) = (self.sources.len(), declared.as_ref().map(|it| &it.1));
            let file = self.read(&path, edition, module.map_or(&[], |it| &it.path));
            let Some(file) = file else { continue };
            // Of a file that is declared twice, each declaration may be for another platform.
            if files.contains(&file) {
                self.conditions.remove(&file);
                continue;
            }
            files.push(file);
            if let Some((outer, module)) = &declared {
                let outer = self.conditions.get(outer).map_or(&[][..], Vec::as_slice);
                self.conditions
                    .insert(file, [outer, &module.conditions].concat());
            }
            let is_certain = |it: &Module| !it.in_macro && with.requires(&it.conditions);
            if (declared.as_ref())
                .is_none_or(|it| self.certain.contains(&it.0) && is_certain(&it.1))
            {
                self.certain.insert(file);
            }
            if let Some((outer, module)) = declared.filter(|_| file == count || file == 0) {
                self.inherit(file, outer, &module);
            }
            let source = &self.sources[file];
            for module in source
                .modules
                .iter()
                .rev()
                .filter(|it| with.allows(&it.conditions))
            {
                let (child, children) = locate(module, &path, &folder);
                // A folder that may not be entered is an error of reading, and hides nothing.
                if !child
                    .metadata()
                    .is_err_and(|it| it.kind() == io::ErrorKind::NotFound)
                {
                    waiting.push((child, children, Some((file, module.clone()))));
                } else if is_certain(module) {
                    let message = format!("this module has no file {}", shown(&child).display());
                    let error = source.error(&syn::Error::new(module.span, message));
                    let error = (path.clone(), error.to_string());
                    self.errors
                        .extend((!self.errors.contains(&error)).then_some(error));
                }
            }
        }
        files
    }

    /// Gives a file what holds where the `outer` one declares it: clippy's allowances, and for an
    /// `include!` or a `use super::*` the imports.
    fn inherit(&mut self, file: usize, outer: usize, module: &Module) {
        let around = self.sources[outer].allowances.iter();
        let around = around
            .filter(|it| it.comment.is_none() && it.lines.contains(&module.span.start().line));
        let around = Vec::from_iter(around.map(|it| Allowance {
            lines: WHOLE_FILE,
            ..it.clone()
        }));
        let Source {
            allowances,
            functions,
            blocks,
            plain,
            modules,
            ..
        } = &mut self.sources[file];
        allowances.splice(..0, around);
        let functions = functions.iter_mut().chain(blocks).chain(plain);
        let inner = modules.iter_mut().map(|it| &mut it.imports);
        for imports in functions.map(|it| &mut it.context.imports).chain(inner) {
            if module.is_included || imports.globs().any(|it| it == "super") {
                imports.inherit(&module.imports);
            }
        }
    }
}

/// The file of a `module` that `file` declares, and the folder for its own modules.
/// Those of `file` are in `folder`: `src/a` for both `src/a.rs` and `src/a/mod.rs`.
fn locate(module: &Module, file: &Path, folder: &Path) -> (PathBuf, PathBuf) {
    let folder = match module.is_beside {
        true => parent(file).join(&module.folder),
        false => folder.join(&module.folder),
    };
    if let Some(named) = &module.file {
        let child = folder.join(named);
        return (child.clone(), parent(&child));
    }
    let children = folder.join(&module.path[module.path.len() - 1]);
    let (flat, nested) = (children.with_extension("rs"), children.join("mod.rs"));
    let is_flat = flat.is_file() || nested.try_exists().is_ok_and(|exists| !exists);
    (if is_flat { flat } else { nested }, children)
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
