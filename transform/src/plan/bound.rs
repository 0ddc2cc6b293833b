//! The enums that carry what a pattern has bound out of a variable in the frame.
//!
//! Rust cannot move out of a pointer. So one `match` reads the bindings and gives them as a variant
//! of such an enum, and a second has the user's arms.

use std::collections::HashMap;

use syn::{Ident, Pat};

use super::actions::{Action, Actions};
use crate::ir::usage::{How, Matcher, Usages};
use crate::ir::{Program, Use, pattern};
use crate::syntax;

pub struct Bound {
    pub name: Ident,
    /// One for each arm, with the number of its bindings. After an `if let` the last is for a miss.
    pub variants: Vec<(Ident, usize)>,
}

/// By the mention of the matched variable. A pattern that cannot fail needs only a tuple.
pub fn enums(program: &mut Program, usages: &Usages, actions: &Actions) -> HashMap<Use, Bound> {
    let extracted = actions
        .of_use
        .iter()
        .filter(|(_, action)| matches!(action, Action::Extract(_)));
    let mut mentions: Vec<Use> = extracted.map(|(mention, _)| *mention).collect();
    mentions.sort_by_key(|mention| mention.id);
    let mut enums = HashMap::new();
    for mention in mentions {
        let Some(How::Matched { patterns, by, .. }) = usages.get(mention).map(|usage| &usage.how)
        else {
            continue;
        };
        let missed = matches!(by, Matcher::IfLet | Matcher::LetElse).then(|| syn::parse_quote!(_));
        let mut variants: Vec<(Ident, usize)> = Vec::new();
        for pat in patterns.iter().chain(&missed) {
            let name = syntax::unused_name(&stem(pat), |name| {
                variants.iter().any(|(other, _)| other == name)
            });
            variants.push((name, pattern::bindings(pat).len()));
        }
        if variants.len() > 1 {
            let name = program.names.fresh("Bound");
            enums.insert(mention, Bound { name, variants });
        }
    }
    enums
}

/// `Save` for `Some(Job::Save(path))`.
fn stem(pat: &Pat) -> String {
    let name = match pattern::bare(pat) {
        Pat::TupleStruct(variant) => match variant.elems.first() {
            Some(inner @ (Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Path(_))) => {
                return stem(inner);
            }
            _ => syntax::last_name(&variant.path),
        },
        Pat::Struct(syn::PatStruct { path, .. }) | Pat::Path(syn::PatPath { path, .. }) => {
            syntax::last_name(path)
        }
        Pat::Ident(name) => &name.ident,
        _ => return "Other".to_owned(),
    };
    match syntax::is_capitalised(name) && name != "Self" {
        true => name.to_string(),
        false => "Other".to_owned(),
    }
}
