//! The variables that are in scope, by name and by hygiene.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::Span;
use syn::{Ident, ext::IdentExt};

use crate::ir::Var;

#[derive(Default)]
pub struct Scopes {
    by_name: HashMap<String, Vec<(Ident, Var)>>,
    /// The names in the order of their declaration, so that a scope can take back its own.
    declared: Vec<String>,
}

impl Scopes {
    pub fn declare(&mut self, ident: &Ident, var: Var) {
        let name = ident.unraw().to_string();
        let of_name = self.by_name.entry(name.clone()).or_default();
        of_name.push((ident.clone(), var));
        self.declared.push(name);
    }

    pub fn all(&self) -> BTreeSet<Var> {
        self.by_name.values().flatten().map(|it| it.1).collect()
    }

    pub fn mark(&self) -> usize {
        self.declared.len()
    }

    pub fn leave(&mut self, mark: usize) {
        for name in self.declared.drain(mark..) {
            self.by_name.entry(name).or_default().pop();
        }
    }

    /// The variable that `ident` means.
    ///
    /// Two contexts can differ and still resolve alike, as after another attribute macro. So a
    /// name is enough where no context matches; see [`is_exact`].
    pub fn find(&self, ident: &Ident) -> Option<Var> {
        let (_, nearest) = self.by_name.get(&ident.unraw().to_string())?.last()?;
        self.find_exactly(ident).or(Some(*nearest))
    }

    pub fn find_exactly(&self, ident: &Ident) -> Option<Var> {
        let mut candidates = self.by_name.get(&ident.unraw().to_string())?.iter().rev();
        candidates.find_map(|(name, var)| is_exact(name, ident).then_some(*var))
    }
}

/// Which macro expansion wrote the identifier. Stable Rust shows that only in `Debug`: `#3 bytes(..)`.
fn context(span: Span) -> String {
    let text = format!("{span:?}");
    text.split("bytes").next().unwrap_or_default().to_owned()
}

/// Whether the two names were written by the same macro expansion, or by none.
pub fn is_exact(variable: &Ident, mention: &Ident) -> bool {
    context(variable.span()) == context(mention.span())
}

pub fn is_from_macro(span: Span) -> bool {
    (context(span).strip_prefix('#')).is_some_and(|number| number.trim() != "0")
}
