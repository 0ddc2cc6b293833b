//! The manifests of a workspace's copy: they find what lies outside it, and depend on unawait.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::{Dependency, DependencyKind, Metadata, Package};
use toml::{Table, Value};

use crate::project::canonical;

/// Every manifest of the workspace, and its lock file, which cargo would write to through a link.
pub fn copies(workspace: &Metadata, traced: &[&Package]) -> Result<Vec<(PathBuf, String)>> {
    let root = canonical(workspace.workspace_root.as_ref());
    let mut folders = BTreeSet::from_iter(workspace.packages.iter().map(folder_of));
    folders.insert(root.clone());
    let lock = root.join("Cargo.lock");
    let mut copies = vec![(lock.clone(), fs::read_to_string(lock).unwrap_or_default())];
    for folder in &folders {
        let mut manifest = read(folder)?;
        let is_linked = |it: &Dependency| it.kind == DependencyKind::Normal && it.target.is_none();
        let lacks = |it: &&Package| !unawait_of(it).is_some_and(is_linked);
        if let Some(package) = traced
            .iter()
            .find(|it| folder_of(it) == *folder && lacks(it))
            && let Value::Table(dependencies) =
                (manifest.entry("dependencies")).or_insert(Table::new().into())
        {
            dependencies.insert(name_of_unawait(package).to_owned(), unawait_for(workspace)?);
        }
        redirect(&mut manifest, false, &|path| {
            let original = canonical(&folder.join(path));
            if !folders.contains(&original) {
                return original;
            }
            // The copy mirrors the whole file system, so this leads from one copy to the other.
            let is_name = |part: &Component| matches!(part, Component::Normal(_));
            let up = folder
                .components()
                .filter(is_name)
                .map(|_| Component::ParentDir);
            up.chain(original.components().filter(is_name)).collect()
        });
        copies.push((folder.join("Cargo.toml"), toml::to_string(&manifest)?));
    }
    Ok(copies)
}

/// Rewrites the `path` of each dependency. Through the copy's links one outside the workspace would
/// have a new path at each run, and be compiled again.
fn redirect(table: &mut Table, is_dependency: bool, new_path: &impl Fn(&str) -> PathBuf) {
    for (key, value) in table {
        match value {
            Value::String(path) if is_dependency && key == "path" => {
                *path = new_path(path).to_string_lossy().into_owned();
            }
            Value::Table(inner) => {
                let lists = key.ends_with("dependencies") || key == "patch" || key == "replace";
                redirect(inner, is_dependency || lists, new_path);
            }
            _ => {}
        }
    }
}

/// The unawait that the workspace has, since a program with two would record with only one of them.
fn unawait_for(workspace: &Metadata) -> Result<Value> {
    let mut packages = workspace.packages.iter();
    let Some(had) = packages.find_map(unawait_of) else {
        return Ok(our_unawait()?.parse()?);
    };
    let mut spec = Table::from_iter([("package".to_owned(), "unawait".into())]);
    let mut set = |key: &str, value: &str| spec.insert(key.to_owned(), value.into());
    let source = had.source.as_ref().map(|source| source.repr.as_str());
    match (&had.path, source.and_then(|it| it.strip_prefix("git+"))) {
        (Some(path), _) => set("path", path.as_str()),
        // As in `https://host/unawait?tag=v1`.
        (_, Some(url)) => {
            let (url, query) = url.split_once('?').unwrap_or((url, ""));
            query.split_once('=').map(|(key, value)| set(key, value));
            set("git", url)
        }
        _ => set("version", &had.req.to_string()),
    };
    Ok(spec.into())
}

/// The unawait that writes the machines which this command shows: that of the checkout which the
/// command was built from, or else the release of the same version.
pub fn our_unawait() -> Result<String> {
    Ok(match checkout() {
        Some(checkout) => format!("{{ path = {} }}", quoted(&checkout.join("runtime"))?),
        None => format!("'={}'", env!("CARGO_PKG_VERSION")),
    })
}

pub fn checkout() -> Option<&'static Path> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent();
    root.filter(|root| root.join("runtime/Cargo.toml").is_file())
}

/// A package's dependency on unawait. One for tests and examples counts only if there is no other.
pub fn unawait_of(package: &Package) -> Option<&Dependency> {
    let all = package.dependencies.iter();
    all.filter(|it| it.name == "unawait" && it.kind != DependencyKind::Build)
        .min_by_key(|it| it.kind != DependencyKind::Normal)
}

/// What a package calls unawait.
pub fn name_of_unawait(package: &Package) -> &str {
    let renamed = unawait_of(package).and_then(|it| it.rename.as_deref());
    renamed.unwrap_or("unawait")
}

/// A path as a string of TOML.
pub fn quoted(path: &Path) -> Result<Value> {
    let cannot = || format!("cargo cannot build {}", path.display());
    Ok(path.to_str().with_context(cannot)?.into())
}

fn folder_of(package: &Package) -> PathBuf {
    canonical(package.manifest_path.with_file_name("").as_ref())
}

fn read(folder: &Path) -> Result<Table> {
    let path = folder.join("Cargo.toml");
    let parse = || anyhow::Ok(fs::read_to_string(&path)?.parse()?);
    parse().with_context(|| format!("cannot read {}", path.display()))
}
