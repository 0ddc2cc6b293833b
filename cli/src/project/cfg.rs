//! Judges a `#[cfg]` by what is known without a build: the features, and whether this is a test.

use std::collections::BTreeSet;

use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Meta, Token};

/// What one crate is compiled with.
#[derive(Clone)]
pub struct Configuration {
    /// Whether `cfg(test)` holds.
    pub test: bool,
    /// The features that are on.
    pub features: BTreeSet<String>,
}

impl Configuration {
    /// Whether code under all these conditions may be compiled.
    pub fn allows(&self, conditions: &[Meta]) -> bool {
        (conditions.iter()).all(|each| self.holds(each) != Some(false))
    }

    /// `None` if that depends on something else, such as the platform.
    fn holds(&self, condition: &Meta) -> Option<bool> {
        let name = condition.path().get_ident()?.to_string();
        match (name.as_str(), condition) {
            ("test", Meta::Path(_)) => Some(self.test),
            ("feature", Meta::NameValue(pair)) => match &pair.value {
                Expr::Lit(syn::ExprLit {
                    lit: Lit::Str(feature),
                    ..
                }) => Some(self.features.contains(&feature.value())),
                _ => None,
            },
            (operator @ ("not" | "all" | "any"), Meta::List(list)) => {
                let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
                let parts: Vec<_> = parts.ok()?.iter().map(|each| self.holds(each)).collect();
                // One part that holds decides an `any`, and one that does not decides an `all`.
                let decisive = operator == "any";
                match operator {
                    "not" => parts.first()?.map(|holds| !holds),
                    _ if parts.contains(&Some(decisive)) => Some(decisive),
                    _ if parts.contains(&None) => None,
                    _ => Some(!decisive),
                }
            }
            _ => None,
        }
    }
}
