//! The `use` at the top of the function, with the names that its code has.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::plan::Plan;

/// The items of `unawait::machine` that a machine names.
const ITEMS: &str = "Alias Aligned Awaited Done Edition Either Ended Joined LastCall Left Never \
    Parts Replay Returned Returns Same See Slot Suspended Type alias any any_order bound boxed closure_in \
    clear consumed diverges drop first forget forget_part iterate late leaking left left_side lent \
    lent_mut like moved never next_of nothing pause pinned plain plain_value requoted returned \
    right second settled shown stay taken_apart unchanged unit_call unordered used_up";

/// Those that `unawait::machine::basics` has too.
const BASICS: &str =
    "machine Await Awaited Done IfPlain IfShared Listing Printer Returns Slot Suspended unit_call";

/// Its traits, each with the methods that it has.
const TRAITS: [(&str, &str); 15] = [
    ("Await", ".resume"),
    ("Borrows", ".kept"),
    ("Captures", ".captured .captured_mut"),
    ("HoldsClosure", ".is_kept_in"),
    ("NoDestructor", ".has_no_destructor"),
    ("Otherwise", ".past_deref"),
    ("Overloaded", ".order"),
    ("Shares", ".lent"),
    ("SeePart", ".seen"),
    ("Unboxed", ".boxed"),
    ("Unprintable", ".if_printable"),
    ("Listing", ".listed"),
    ("IfPlain", ".if_plain"),
    ("IfShared", ".if_shared"),
    ("Printer", ".printer"),
];

/// Notes each name, with a dot in front if it is a method's or a field's.
fn read(tokens: TokenStream, found: &mut HashSet<String>) {
    let mut dots = 0;
    for token in tokens {
        match &token {
            TokenTree::Ident(name) if dots == 1 => _ = found.insert(format!(".{name}")),
            TokenTree::Ident(name) => _ = found.insert(name.to_string()),
            TokenTree::Group(group) => read(group.stream(), found),
            _ => {}
        }
        let is_dot = matches!(token, TokenTree::Punct(dot) if dot.as_char() == '.');
        dots = if is_dot { dots + 1 } else { 0 };
    }
}

pub fn imports(plan: &Plan, code: &TokenStream) -> TokenStream {
    let (mut found, mut all, krate) = (HashSet::new(), Vec::new(), &plan.krate);
    read(code.clone(), &mut found);
    let has_basics = BASICS.split(' ').all(|name| plan.word(name) == name);
    let is_needed = |name: &str| !(has_basics && crate::syntax::lists(BASICS, name));
    all.extend(has_basics.then(|| quote!(basics::*)));
    let has_module = !has_basics && plan.word("machine") == "machine" && found.contains("machine");
    all.extend(has_module.then(|| quote!(self)));
    for (name, methods) in TRAITS {
        let is_used = is_needed(name) && methods.split(' ').any(|it| found.contains(it));
        let name = format_ident!("{name}");
        all.extend(is_used.then(|| quote!(#name as _)));
    }
    // Where the user writes `Some`, we use the same one.
    let some = (!plan.program.names.is_visible("Some")).then_some("Some");
    let is_used =
        |name: &&str| found.contains(&plan.program.names.spelling(name)) && is_needed(name);
    for name in ITEMS.split(' ').chain(some).filter(is_used) {
        let (word, name) = (plan.word(name), format_ident!("{name}"));
        let alias = (word != name).then(|| quote!(as #word));
        all.push(quote!(#name #alias));
    }
    match all.as_slice() {
        [only] if !has_module => quote!(use #krate::machine::#only;),
        all => quote!(use #krate::machine::{#(#all),*};),
    }
}
