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
        (conditions.iter()).all(|each| Self::holds(Some(self), each) != Some(false))
    }

    /// Whether code under all these conditions is compiled on every platform.
    pub fn requires(&self, conditions: &[Meta]) -> bool {
        (conditions.iter()).all(|each| Self::holds(Some(self), each) == Some(true))
    }

    /// Whether any configuration allows them, as none does `#[cfg(false)]`.
    pub fn any_allows(conditions: &[Meta]) -> bool {
        (conditions.iter()).all(|each| Self::holds(None, each) != Some(false))
    }

    /// `None` if that depends on something else, such as the platform.
    fn holds(known: Option<&Self>, condition: &Meta) -> Option<bool> {
        let name = condition.path().get_ident()?.to_string();
        match (name.as_str(), condition) {
            ("test", Meta::Path(_)) => Some(known?.test),
            ("feature", Meta::NameValue(pair)) => match &pair.value {
                Expr::Lit(syn::ExprLit {
                    lit: Lit::Str(feature),
                    ..
                }) => Some(known?.features.contains(&feature.value())),
                _ => None,
            },
            (operator @ ("not" | "all" | "any"), Meta::List(list)) => {
                let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
                let parts: Vec<_> = parts
                    .ok()?
                    .iter()
                    .map(|each| Self::holds(known, each))
                    .collect();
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
