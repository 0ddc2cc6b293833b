//! The modules stand in layers, and each imports only those before it. So there is no circle.

use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use walkdir::WalkDir;

const LAYERS: [&str; 11] = [
    "wrong", "syntax", "ir", "guess", "parse", "resolve", "flow", "lower", "plan", "emit", "report",
];

/// A device has files in two layers: these print, and the others plan.
const PRINTERS: [&str; 4] = ["arm", "check", "replay", "table"];

/// What one file names in the crate's root, and every word in its paths.
#[derive(Default)]
struct Names {
    /// How many `super`s lead from the file to the root.
    depth: usize,
    in_root: Vec<String>,
    /// The `arm` of `crate::devices::parts::arm`.
    of_devices: Vec<String>,
    words: Vec<String>,
}

impl Names {
    fn path(&mut self, segments: &[String]) {
        let ups = segments.iter().take_while(|word| *word == "super").count();
        match segments {
            [root, name, ..] if root == "crate" => self.in_root.push(name.clone()),
            _ if ups == self.depth => self.in_root.extend(segments.get(ups).cloned()),
            _ => {}
        }
        if segments.get(1).is_some_and(|name| name == "devices") {
            self.of_devices.extend(segments.get(3).cloned());
        }
        self.words.extend_from_slice(segments);
    }

    fn import(&mut self, before: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [before, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.import(&with(&path.ident), &path.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|it| self.import(before, it)),
            syn::UseTree::Name(syn::UseName { ident })
            | syn::UseTree::Rename(syn::UseRename { ident, .. }) => self.path(&with(ident)),
            syn::UseTree::Glob(_) => self.path(&[before, &["*".to_owned()]].concat()),
        }
    }
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.path(&Vec::from_iter(
            path.segments.iter().map(|it| it.ident.to_string()),
        ));
        visit::visit_path(self, path);
    }
}

fn names(source: &str, depth: usize) -> Names {
    let mut names = Names {
        depth,
        ..Names::default()
    };
    names.visit_file(&syn::parse_file(source).unwrap());
    names
}

/// Each file of a layer, with its path from `src`.
fn files(layer: &str) -> impl Iterator<Item = (String, Names)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = WalkDir::new(&root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).filter_map(move |path| {
        let short = path.strip_prefix(&root).unwrap();
        let depth = short.iter().count() - usize::from(short.ends_with("mod.rs"));
        (layer_of(short) == layer).then(|| {
            let names = names(&fs::read_to_string(&path).unwrap(), depth);
            (short.display().to_string(), names)
        })
    })
}

fn layer_of(file: &Path) -> &str {
    let stem = file.file_stem().unwrap().to_str().unwrap();
    match file.iter().next().unwrap().to_str().unwrap() {
        "devices" if PRINTERS.contains(&stem) => "emit",
        "devices" => "plan",
        folder => folder,
    }
}

#[test]
fn each_module_imports_only_those_before_it() {
    for (position, layer) in LAYERS.iter().enumerate() {
        for (file, names) in files(layer) {
            for name in &names.in_root {
                let imported = if name == "devices" { "plan" } else { name };
                assert!(
                    LAYERS[..=position].contains(&imported),
                    "{file} imports `{name}`"
                );
            }
        }
    }
}

#[test]
fn no_planner_names_the_printer_of_a_device() {
    for (file, names) in files("plan") {
        let named = names
            .of_devices
            .iter()
            .find(|it| PRINTERS.contains(&&***it));
        assert_eq!(named, None, "{file}");
    }
}

#[test]
fn each_module_is_in_a_layer() {
    let lines = include_str!("../src/lib.rs").lines();
    for module in lines.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')) {
        assert!(
            ["tests", "devices"].contains(&module) || LAYERS.contains(&module),
            "{module}"
        );
    }
}

#[test]
fn printers_cannot_refuse_and_share_no_cells() {
    for (file, names) in files("emit").chain(files("report")) {
        // This one formats text that has been printed already, and tries grammars on it.
        let parses = file.ends_with("layout.rs");
        for word in ["Error", "Result", "Cell", "RefCell"] {
            assert!(
                parses || !names.words.iter().any(|it| it == word),
                "{file} has `{word}`"
            );
        }
    }
}

#[test]
fn an_import_is_found_however_it_is_written() {
    let source =
        "use crate::{a, b::{c, d}}; use super::e; fn f() { crate::g::h(); super::super::i; }";
    assert_eq!(names(source, 2).in_root, ["a", "b", "b", "g", "i"]);
}
