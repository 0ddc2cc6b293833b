//! The `use` at the top of the function, with the names that its code has.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::ir::names::ITEMS;
use crate::plan::Plan;
use crate::syntax::lists;

/// Those that `unawait::machine::basics` has too, beside all the `traits`.
const BASICS: &str = "machine Awaited Done Returns Slot Suspended unit_call";

/// If it `names_each`, it wins over a glob in its block: `use State::*` may have a `Done` too.
pub fn imports(plan: &Plan, code: &TokenStream, names_each: bool) -> TokenStream {
    let mut found = HashSet::new();
    find_names(code.clone(), &mut found);
    let (mut all, krate) = (Vec::new(), &plan.options.krate);
    let has_basics = !names_each && BASICS.split(' ').all(|name| plan.word(name) == name);
    let is_needed = |name: &str| !(has_basics && lists(BASICS, name));
    all.push(if has_basics {
        quote!(basics::*)
    } else {
        quote!(traits::*)
    });
    let has_module = !has_basics && plan.word("machine") == "machine" && found.contains("machine");
    all.extend(has_module.then(|| quote!(self)));
    // Where the user writes `Some`, we use the same one.
    let some = (!plan.program.names.is_visible("Some")).then_some("Some");
    let is_used =
        |name: &&str| found.contains(&plan.program.names.spelling(name)) && is_needed(name);
    for name in ITEMS.split(' ').chain(some).filter(is_used) {
        let (word, name) = (plan.word(name), format_ident!("{name}"));
        let alias = (word != name).then(|| quote!(as #word));
        all.push(quote!(#name #alias));
    }
    quote!(use #krate::machine::{#(#all),*};)
}

/// Those that stand in no attribute, and after no single dot.
fn find_names(code: TokenStream, found: &mut HashSet<String>) {
    let mut signs = [' '; 2];
    for token in code {
        let mut sign = ' ';
        match token {
            TokenTree::Punct(punct) => sign = punct.as_char(),
            TokenTree::Group(group) if signs[1] != '#' => find_names(group.stream(), found),
            TokenTree::Ident(name) if signs[1] != '.' || signs[0] == '.' => {
                _ = found.insert(name.to_string())
            }
            _ => {}
        }
        signs = [signs[1], sign];
    }
}
