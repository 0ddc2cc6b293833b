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
    let Some((package, had)) = packages.find_map(|it| Some((it, unawait_of(it)?))) else {
        return Ok(our_unawait()?.parse()?);
    };
    let name = name_of_unawait(package);
    let mut entry = entry_in(&read(&folder_of(package))?, name);
    if entry
        .as_ref()
        .is_some_and(|it| it.contains_key("workspace"))
    {
        let mut root = read(workspace.workspace_root.as_ref())?;
        entry = (root.remove("workspace")).and_then(|it| entry_in(it.as_table()?, name));
    }
    let mut entry = entry.unwrap_or_default();
    entry.remove("optional");
    entry.insert("package".to_owned(), "unawait".into());
    match &had.path {
        Some(path) => _ = entry.insert("path".to_owned(), path.as_str().into()),
        None if entry.contains_key("git") => {}
        None => _ = entry.insert("version".to_owned(), had.req.to_string().into()),
    }
    Ok(entry.into())
}

/// The dependency of this name, unless it is only a version.
fn entry_in(table: &Table, name: &str) -> Option<Table> {
    table.iter().find_map(|(key, value)| match key.as_str() {
        "dependencies" | "dev-dependencies" => value.get(name)?.as_table().cloned(),
        "target" => (value.as_table()?.values()).find_map(|it| entry_in(it.as_table()?, name)),
        _ => None,
    })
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

pub fn folder_of(package: &Package) -> PathBuf {
    canonical(package.manifest_path.with_file_name("").as_ref())
}

fn read(folder: &Path) -> Result<Table> {
    let path = folder.join("Cargo.toml");
    let parse = || anyhow::Ok(fs::read_to_string(&path)?.parse()?);
    parse().with_context(|| format!("cannot read {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The entry that the copy's library gets, beside a program that has `unawait` as `rt`.
    fn added(own: &str, shared: &str) -> Value {
        let folder = tempfile::tempdir().unwrap();
        let head = |name| format!("package.name = '{name}'\nlib.path = 'lib.rs'\n");
        let rest = format!("{own}\n[workspace]\nmembers = ['shelf']\n{shared}");
        fs::create_dir(folder.path().join("shelf")).unwrap();
        fs::write(folder.path().join("Cargo.toml"), head("app") + &rest).unwrap();
        fs::write(folder.path().join("shelf/Cargo.toml"), head("shelf")).unwrap();
        let mut command = cargo_metadata::MetadataCommand::new();
        let workspace = command.current_dir(folder.path()).no_deps().exec().unwrap();
        let copies = copies(&workspace, &workspace.workspace_packages()).unwrap();
        let (_, shelf) = copies.last().unwrap();
        shelf.parse::<Table>().unwrap()["dependencies"]["unawait"].clone()
    }

    #[test]
    fn a_library_gets_the_unawait_that_its_program_has() {
        for source in [
            "version = '^0.2'",
            "git = 'file:///unawait', branch = 'fix/a+b'",
            "git = 'file:///unawait', rev = '3ed9efd'",
        ] {
            let entry = format!("{{ package = 'unawait', {source} }}");
            let shared = format!("dependencies.rt = {entry}");
            for (own, shared) in [
                (&*shared, ""),
                (&format!("target.'cfg(unix)'.dev-{shared}"), ""),
                ("dependencies.rt.workspace = true", &shared),
            ] {
                assert_eq!(added(own, shared), entry.parse().unwrap(), "{own}");
            }
        }
    }
}
