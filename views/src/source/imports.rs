//! Follows `use` declarations, to tell `std::fs::read` from `tokio::fs::read`.

use std::collections::HashMap;
use std::rc::Rc;

use syn::{Item, Stmt, UseTree};

/// The full path behind each imported name. A glob import adds none.
#[derive(Clone, Default)]
pub struct Imports(Rc<HashMap<String, String>>);

impl Imports {
    /// Enters the `use` declarations among `items`, which shadow those entered before.
    pub fn add<'a>(&mut self, items: impl IntoIterator<Item = &'a Item>) {
        for item in items {
            if let Item::Use(item) = item {
                self.add_tree(&[], &item.tree);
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
            UseTree::Glob(_) => return,
        };
        if let Some(name) = alias.or_else(|| path.last().cloned()) {
            Rc::make_mut(&mut self.0).insert(name, path.join("::"));
        }
    }
}
