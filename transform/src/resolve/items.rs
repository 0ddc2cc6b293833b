//! Items in the body. Each must exist once, and be visible in every arm that its block runs in.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, Item, Stmt, ext::IdentExt, parse::ParseStream};

use super::Resolver;
use crate::ir::{Guess, marker::Definition, query};
use crate::syntax::{self, tokens, tokens::Cursor};

/// Each stands before the name of an item. `lazy_static!` has `static ref`.
const KEYWORDS: &str = "const enum fn static struct trait type mut ref";

pub fn has_items(block: &syn::Block) -> bool {
    block.stmts.iter().any(|stmt| match stmt {
        Stmt::Macro(call) => starts_as_item(&call.mac).is_some(),
        other => matches!(other, Stmt::Item(_)),
    })
}

/// The keyword, if its tokens start as those of `thread_local!`, `lazy_static!` and `bitflags!` do.
pub fn starts_as_item(call: &syn::Macro) -> Option<Ident> {
    let start = |input: ParseStream| {
        input.call(syn::Attribute::parse_outer)?;
        input.parse::<syn::Visibility>()?;
        let words = (input.call(Ident::parse_any)?, input.call(Ident::parse_any)?);
        input.parse::<TokenStream>().map(|_| words.0)
    };
    call.parse_body_with(start)
        .ok()
        .filter(|word| syntax::lists(KEYWORDS, word) && word != "mut" && word != "ref")
}

impl Resolver<'_> {
    /// Notes a `macro_rules!`. Gives back the item, unless it has moved to the top.
    pub(super) fn item(&mut self, item: Item) -> Option<Stmt> {
        let (Item::Macro(definition), Some(name)) = (&item, macro_name(&item)) else {
            return Some(Stmt::Item(item));
        };
        // At the top, it would take the calls of an outer macro, or of an earlier one of this name.
        let first = tokens::find(self.source.clone(), name).next();
        let redefined = self.local_macros.contains(name) || first.is_some_and(|it| it.is_macro());
        self.local_macros.push(name.clone());
        let sees = self.named_in(tokens::without_metavariables(definition.mac.tokens.clone()));
        if self.blocks == 1 && sees.is_empty() && !redefined {
            self.items.push(item);
            return None;
        }
        // Its names mean the variables at its definition, so each call brings a copy along.
        sees.iter()
            .for_each(|&var| self.program[var].seen_by_macro = true);
        self.definitions.push(Definition {
            item: definition.clone(),
            sees,
        });
        Some(Stmt::Item(item))
    }

    /// A macro outside an inner block might name what that block's items hide once they have moved.
    pub(super) fn check_inner_items(&mut self) {
        let inner = self.inner_items.iter();
        let exposed = inner.filter(|(_, inside)| *inside < self.unknown_macros);
        (self.program.guesses).extend(exposed.map(|(name, _)| Guess::HidesNothing(name.clone())));
    }

    /// In `let name = 1; { use other::*; name }` the last `name` may be `other::name`: a block's items
    /// hide the variables from outside it. If the block is cut, an arm may name any of those there.
    pub(super) fn doubt_hiding(&mut self, block: &syn::Block, source: &TokenStream) {
        let is_cut = self.blocks == 0 || self.depth == 0 && query::suspends(self.program, block);
        let named = tokens::possible_variables(source.clone());
        let outer = self.scopes.all().into_iter().map(|var| {
            let it = &self.program[var];
            (var, it.seen_by_macro || named.contains(&it.ident))
        });
        let outer = Vec::from_iter(outer.filter(|it| it.1 || is_cut));
        for stmt in &block.stmts {
            let Stmt::Item(item) = stmt else { continue };
            if let Item::Use(import) = item {
                (self.program.guesses).push(Guess::NotImported(import.clone(), outer.clone()));
            }
            // A type or a module may share its name with a variable.
            let is_type = matches!(
                item,
                Item::Enum(_) | Item::Mod(_) | Item::Trait(_) | Item::Type(_) | Item::Union(_)
            );
            for name in names_of(item) {
                if self.scopes.find(&name).is_some() && !is_type {
                    let message = format!(
                        "`#[suspend]` needs the variable `{name}`, which this hides: rename it"
                    );
                    self.program.refuse(name.span(), message);
                }
            }
        }
    }

    /// Moves the items of a resolved block to the top of the function, if the block is to be cut.
    ///
    /// A `macro_rules!` stays there for the check alone. The block has `macros` unknown calls.
    pub(super) fn hoist_items(
        &mut self,
        block: &mut syn::Block,
        source: &TokenStream,
        macros: usize,
    ) {
        let is_cut = self.depth == 0 && query::suspends(self.program, block);
        block.stmts.retain(|stmt| match stmt {
            Stmt::Item(item) if macro_name(item).is_some() => is_cut,
            Stmt::Item(item) if self.blocks == 0 => {
                self.items.push(item.clone());
                false
            }
            Stmt::Item(Item::Use(_)) => true,
            Stmt::Item(item) if is_cut => !self.hoist_inner(item, source, macros),
            _ => true,
        });
    }

    /// Moves one item of an inner block, whose tokens are `source`, and says whether it has.
    fn hoist_inner(&mut self, item: &Item, source: &TokenStream, macros: usize) -> bool {
        // At the top, a trait would offer its methods to the whole function.
        let (names, mut members) = (names_of(item), Vec::new());
        if let Item::Trait(syn::ItemTrait { items, .. }) = item {
            members = declared_in(quote!(#(#items)*));
        }
        for name in names.iter().chain(&members) {
            let counts = |it: &Cursor| !it.is_member() || members.contains(name);
            let count =
                |code: &TokenStream| tokens::find(code.clone(), name).filter(counts).count();
            // In `helper(); { fn helper() {} .. }`, the first `helper` is another.
            if count(&self.source) > count(source) {
                // Like a `use`, these can be repeated in each arm.
                if matches!(item, Item::Const(_) | Item::Type(_)) {
                    return false;
                }
                let message = format!(
                    "`#[suspend]` moves `{name}` to the top of the function, where that name is \
                     already in use: rename it"
                );
                self.program.refuse(name.span(), message);
            }
        }
        (self.inner_items).extend(names.into_iter().map(|name| (name, macros)));
        self.items.push(item.clone());
        true
    }
}

/// The name that a `macro_rules!` defines.
fn macro_name(item: &Item) -> Option<&Ident> {
    let Item::Macro(it) = item else { return None };
    it.ident.as_ref()
}

/// The names that an item declares. Of a macro, they are those that follow an item's keyword.
fn names_of(item: &Item) -> Vec<Ident> {
    match item {
        Item::Const(syn::ItemConst { ident, .. })
        | Item::Enum(syn::ItemEnum { ident, .. })
        | Item::Mod(syn::ItemMod { ident, .. })
        | Item::Static(syn::ItemStatic { ident, .. })
        | Item::Struct(syn::ItemStruct { ident, .. })
        | Item::Trait(syn::ItemTrait { ident, .. })
        | Item::Type(syn::ItemType { ident, .. })
        | Item::Union(syn::ItemUnion { ident, .. }) => vec![ident.clone()],
        Item::Fn(function) => vec![function.sig.ident.clone()],
        Item::ForeignMod(syn::ItemForeignMod { items, .. }) => declared_in(quote!(#(#items)*)),
        Item::Macro(it) if it.ident.is_none() => declared_in(it.mac.tokens.clone()),
        _ => Vec::new(),
    }
}

fn declared_in(tokens: TokenStream) -> Vec<Ident> {
    let is_keyword = |word: &Ident| syntax::lists(KEYWORDS, word);
    // In `&'static Log` and `*const Log` they are parts of a type.
    let is_in_type = |it: &Cursor| it.has(-2, '&') || it.has(-2, '*') || it.has(-2, '\'');
    let names = tokens::outermost(tokens)
        .filter(|it| it.word(-1).is_some_and(is_keyword) && !is_in_type(it));
    names
        .filter_map(|it| it.word(0).filter(|name| !is_keyword(name)).cloned())
        .collect()
}
