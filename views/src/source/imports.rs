//! Names, and what they stand for. Follows `use` declarations, to tell `std::fs::read` from `tokio::fs::read`.

use std::collections::HashMap;
use std::rc::Rc;

use syn::{GenericArgument, Item, PathArguments, Stmt, Type, UseTree};

/// The names that matter to us among those that a glob import brings.
const GLOBS: [(&str, &str); 3] = [
    ("std", "fs thread"),
    (
        "std::fs",
        "File OpenOptions copy create_dir_all read read_dir read_to_string remove_file rename write",
    ),
    ("std::thread", "park sleep"),
];

/// The full path behind each imported name.
#[derive(Clone, Default)]
pub struct Imports(Rc<HashMap<String, String>>);

impl Imports {
    /// Enters the `use` declarations among `items`, which shadow those entered before.
    pub fn add<'a>(&mut self, items: impl IntoIterator<Item = &'a Item>) {
        for item in items {
            match item {
                Item::Use(item) => self.add_tree(&[], &item.tree),
                Item::Fn(item) => self.declare(&item.sig.ident, false),
                Item::Mod(item) => self.declare(&item.ident, true),
                _ => {}
            }
        }
    }

    /// Enters the `use` declarations among a block's statements.
    pub fn add_block(&mut self, block: &syn::Block) {
        self.add(block.stmts.iter().filter_map(|statement| match statement {
            Stmt::Item(item) => Some(item),
            _ => None,
        }));
    }

    /// Enters those around an `include!` or behind a `use super::*`, where these do not shadow them.
    pub fn inherit(&mut self, outer: &Imports) {
        for (name, path) in outer.0.iter() {
            let own = Rc::make_mut(&mut self.0);
            own.entry(name.clone()).or_insert_with(|| path.clone());
        }
    }

    /// The full path behind a name, if that is imported.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// `path` with its first segment spelled out, and without generic arguments.
    pub fn resolve(&self, path: &syn::Path) -> String {
        let mut segments: Vec<_> = path.segments.iter().map(|s| s.ident.to_string()).collect();
        if let Some(first) = segments.first_mut()
            && let Some(full) = self.0.get(first)
        {
            first.clone_from(full);
        }
        segments.join("::")
    }

    /// The module of each `use module::*`.
    pub fn globs(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|it| it.strip_suffix("::*"))
    }

    /// An own `fn sleep` or `mod fs` hides std's, which a `use` further out may have brought.
    fn declare(&mut self, name: &syn::Ident, is_module: bool) {
        let name = name.to_string();
        // `use std::process;` and `fn process()` can stand side by side.
        let is_hidden =
            |path: &str| path.starts_with("std::") && is_module == (path.split("::").count() == 2);
        if self.get(&name).is_none_or(is_hidden) {
            Rc::make_mut(&mut self.0).insert(name.clone(), name);
        }
    }

    fn add_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |last: &syn::Ident| match last.to_string() {
            last if last == "self" => prefix.to_vec(),
            last => [prefix, &[last]].concat(),
        };
        let (path, alias) = match tree {
            UseTree::Name(leaf) => (with(&leaf.ident), None),
            UseTree::Rename(leaf) => (with(&leaf.ident), Some(leaf.rename.to_string())),
            UseTree::Path(step) => return self.add_tree(&with(&step.ident), &step.tree),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|t| self.add_tree(prefix, t));
            }
            UseTree::Glob(_) => {
                let (module, all) = (prefix.join("::"), Rc::make_mut(&mut self.0));
                all.insert(format!("{module}::*"), String::new());
                let known = GLOBS.iter().filter(|it| it.0 == module);
                for name in known.flat_map(|it| it.1.split(' ')) {
                    all.entry(name.to_owned())
                        .or_insert(format!("{module}::{name}"));
                }
                return;
            }
        };
        if let Some(name) = alias.or_else(|| path.last().cloned()) {
            Rc::make_mut(&mut self.0).insert(name, path.join("::"));
        }
    }
}

/// The last segment of a path, without `r#`.
pub fn last_name(path: &syn::Path) -> String {
    let last = path.segments.last();
    last.map_or_else(String::new, |last| {
        syn::ext::IdentExt::unraw(&last.ident).to_string()
    })
}

/// `Job` for `Cow<'a, Job>`.
pub fn type_argument(path: &syn::Path) -> Option<&Type> {
    let PathArguments::AngleBracketed(list) = &path.segments.last()?.arguments else {
        return None;
    };
    list.args.iter().find_map(|it| match it {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

/// Whether `word` is among some `words` with spaces between them.
pub fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}
