//! The crate's modules stand in layers, and each imports only those below it. So there is no circle,
//! and a reader can start at the bottom.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom. Modules of one layer do not know each other.
const LAYERS: &[&[&str]] = &[
    &["support", "recycle"],
    &["frames", "seat"],
    &["machine", "inspect", "job"],
    &["time", "sync"],
    &["main_loop", "scope", "simulation"],
    &["threads"],
    &["diagnosis", "trace"],
    &["observers", "runtime"],
];

/// Frames and the scheduler meet only in these, which look into jobs or start a runtime.
const KNOW_BOTH: &[&str] = &["diagnosis", "trace", "observers", "runtime"];

const MAY_BE_UNSAFE: &[&str] = &[
    "recycle.rs",
    "frames/",
    "machine/",
    "job/",
    "sync/mutex.rs",
    "trace/start.rs",
];

#[test]
fn each_module_imports_only_those_below_it() {
    for (file, used) in imports() {
        let is_allowed = layer_of(&used) < layer_of(module_of(&file));
        assert!(is_allowed, "{file} imports `{used}`, which is not below it");
    }
}

#[test]
fn frames_and_the_scheduler_know_nothing_of_each_other() {
    let is_of_frames = |module: &str| ["frames", "machine", "inspect"].contains(&module);
    for (file, used) in imports() {
        let module = module_of(&file);
        let is_allowed = layer_of(&used) == 0 || KNOW_BOTH.contains(&module);
        let crosses = is_of_frames(module) != is_of_frames(&used);
        assert!(is_allowed || !crosses, "{file} imports `{used}`");
    }
}

/// A job has a scheduler, whose queue has jobs. No order of files can undo a recursive type.
#[test]
fn the_only_circle_of_imports_is_the_recursive_type_of_a_job() {
    let parts = "current event raw scheduler tree turn wait".split(' ');
    let parts = Vec::from_iter(parts.map(|part| format!("job/{part}.rs")));
    assert_eq!(in_circles(&sources()), parts);
}

#[test]
fn a_circle_is_found_also_through_a_folders_exports() {
    let files = [
        ("m/mod.rs", "mod a; pub use a::{First, Second};"),
        ("m/a.rs", "use super::b::Middle;"),
        ("m/b.rs", "use crate::m::c;"),
        ("m/c.rs", "use super::{Second, d};"),
        ("m/d.rs", ""),
    ];
    let sources = BTreeMap::from(files.map(|(file, code)| (file.to_owned(), code.to_owned())));
    assert_eq!(in_circles(&sources), ["m/a.rs", "m/b.rs", "m/c.rs"]);
}

#[test]
fn only_the_lowest_layers_are_unsafe() {
    for (file, code) in sources() {
        let is_allowed = MAY_BE_UNSAFE.iter().any(|place| file.starts_with(place));
        assert!(
            is_allowed || !words(&code).any(|word| word == "unsafe"),
            "{file}"
        );
    }
}

#[test]
fn an_import_is_found_however_it_is_written() {
    let code = "use crate::{a, b::{c, d}, e}; fn f() { crate::g::h(); super::super::i; super::j }";
    assert_eq!(named_in_root(code, 2), ["a", "b", "e", "g", "i"]);
}

fn layer_of(module: &str) -> usize {
    let layer = LAYERS.iter().position(|layer| layer.contains(&module));
    layer.unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

fn module_of(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

/// Each file, with each other module that it names, directly or by an item that the root exports.
fn imports() -> BTreeSet<(String, String)> {
    let mut sources = sources();
    let root = sources.remove("lib.rs").unwrap();
    let exporter = |name: &str| {
        let exports = root
            .split(';')
            .filter_map(|item| item.split_once("pub use "));
        let mut exports = exports.map(|(_, path)| path);
        exports
            .find(|path| words(path).any(|word| word == name))
            .and_then(|path| words(path).next())
    };
    let mut imports = BTreeSet::new();
    for (file, code) in &sources {
        let depth = file.trim_end_matches("/mod.rs").split('/').count();
        for name in named_in_root(code, depth) {
            let is_module = LAYERS.concat().contains(&name);
            let used = if is_module {
                Some(name)
            } else {
                exporter(name)
            };
            // What is neither is a macro of `machine`, which `#[macro_export]` puts in the root.
            let used = used.unwrap_or("machine");
            if used != module_of(file) {
                imports.insert((file.clone(), used.to_owned()));
            }
        }
    }
    assert!(imports.contains(&("time/mod.rs".into(), "job".into())));
    imports
}

/// The files that lie on a circle of imports within their folder, or between two circles.
fn in_circles(sources: &BTreeMap<String, String>) -> Vec<String> {
    let mut imports = BTreeSet::new();
    for (file, code) in sources {
        let Some((folder, _)) = file.split_once('/') else {
            continue;
        };
        let head = format!("{folder}/mod.rs");
        let file_of = |name: &str| Some(format!("{folder}/{name}.rs"));
        let file_of = |name: &str| file_of(name).filter(|file| sources.contains_key(file));
        let home = |name: &str| {
            let paths = sources[&head].split(';');
            let mut paths = paths.filter_map(|item| Some(item.split_once("use ")?.1));
            let path = paths.find(|path| words(path).any(|word| word == name));
            let exporter = path.and_then(|path| file_of(words(path).next()?));
            file_of(name).or(exporter).unwrap_or(head.clone())
        };
        let used = match *file == head {
            true => Vec::from_iter(code.split("::").flat_map(|it| file_of(words(it).last()?))),
            false => {
                let prefixes = ["super::".to_owned(), format!("crate::{folder}::")];
                Vec::from_iter(named_after(code, prefixes).into_iter().map(home))
            }
        };
        let others = used.into_iter().filter(|used| used != file);
        imports.extend(others.map(|used| (file.clone(), used)));
    }
    loop {
        let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
        let before = imports.len();
        imports.retain(|(file, used)| imported.contains(file) && importers.contains(used));
        if imports.len() == before {
            return Vec::from_iter(importers);
        }
    }
}

/// The names that `code` looks up in the crate's root, from a module `depth` levels below it.
fn named_in_root(code: &str, depth: usize) -> Vec<&str> {
    named_after(code, ["crate::".to_owned(), "super::".repeat(depth)])
}

fn named_after(code: &str, prefixes: [String; 2]) -> Vec<&str> {
    let code = code.split("#[cfg(test)]").next().unwrap();
    let mut names = Vec::new();
    for prefix in prefixes {
        for path in code.split(&prefix).skip(1) {
            let Some(list) = path.strip_prefix('{') else {
                names.extend(words(path).next());
                continue;
            };
            let mut open = 1;
            for item in list.split(',') {
                names.extend(words(item).next().filter(|_| open == 1));
                open += item.matches('{').count() as isize - item.matches('}').count() as isize;
                if open <= 0 || item.contains(';') {
                    break;
                }
            }
        }
    }
    names
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty())
}

/// The code of each file without its comments, by its path from `src`.
fn sources() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut sources) = (vec![root.clone()], BTreeMap::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        let file: PathBuf = path.strip_prefix(&root).unwrap().into();
        let file = file.to_str().unwrap().replace('\\', "/");
        sources.insert(file, Vec::from_iter(lines).join("\n"));
    }
    sources
}
