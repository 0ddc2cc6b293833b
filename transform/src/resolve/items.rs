//! Items in the body. Each must exist once, and be visible in every arm that its block runs in.

use proc_macro2::{TokenStream, TokenTree};
use syn::{Ident, Item, Stmt};

use super::Resolver;
use crate::ir::Guess;
use crate::ir::marker::Definition;
use crate::ir::query;
use crate::syntax::each_ident;

use crate::syntax::tokens::without_metavariables;

pub fn has_items(block: &syn::Block) -> bool {
    let is_item = |stmt: &Stmt| match stmt {
        Stmt::Macro(call) => crate::syntax::last_name(&call.mac.path) == "thread_local",
        other => matches!(other, Stmt::Item(_)),
    };
    block.stmts.iter().any(is_item)
}

/// How often `tokens` have this name.
pub fn count(tokens: TokenStream, name: &Ident) -> usize {
    let mut count = 0;
    each_ident(tokens, &mut |ident| count += usize::from(ident == name));
    count
}

/// The same, without fields and methods.
fn count_but_members(tokens: TokenStream, name: &Ident) -> usize {
    let mut dots = 0;
    let counts = tokens.into_iter().map(|token| {
        let is_dot = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.');
        let after = dots;
        dots = if is_dot { after + 1 } else { 0 };
        match token {
            TokenTree::Group(group) => count_but_members(group.stream(), name),
            TokenTree::Ident(ident) => usize::from(ident == *name && after != 1),
            _ => 0,
        }
    });
    counts.sum()
}

impl Resolver<'_> {
    /// Notes a `macro_rules!`. Gives back the item, unless it has moved to the top.
    pub(super) fn item(&mut self, item: Item) -> Option<Stmt> {
        let Item::Macro(
            definition @ syn::ItemMacro {
                ident: Some(name), ..
            },
        ) = &item
        else {
            return Some(Stmt::Item(item));
        };
        let redefined = self.local_macros.contains(name);
        self.local_macros.push(name.clone());
        let sees = self.named_in(without_metavariables(definition.mac.tokens.clone()));
        if self.blocks == 1 && sees.is_empty() && !redefined {
            self.items.push(Item::Macro(definition.clone()));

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

    /// Moves the items of a resolved block to the top of the function, if the block is to be cut.
    ///
    /// A `macro_rules!` stays there for the check alone. The block has `macros` unknown calls.
    pub(super) fn hoist_items(
        &mut self,
        block: &mut syn::Block,
        source: TokenStream,
        macros: usize,
    ) {
        let outermost = self.blocks == 0;
        let suspends = self.depth == 0 && query::suspends(self.program, block);
        for stmt in std::mem::take(&mut block.stmts) {
            match stmt {
                Stmt::Item(Item::Macro(syn::ItemMacro { ident: Some(_), .. })) => {
                    block.stmts.extend(suspends.then_some(stmt));
                }
                Stmt::Item(item) if outermost || suspends && !matches!(item, Item::Use(_)) => {
                    let name = name_of(&item).filter(|_| !outermost);
                    let clash = name.filter(|name| {
                        count_but_members(self.source.clone(), name)
                            > count_but_members(source.clone(), name)
                    });
                    // Like a `use`, these can be repeated in each arm.
                    if clash.is_some() && matches!(item, Item::Const(_) | Item::Type(_)) {
                        block.stmts.push(Stmt::Item(item));
                        continue;
                    }
                    if let Some(name) = clash {
                        let message = format!(
                            "`#[suspend]` moves `{name}` to the top of the function, where that \
                             name is already in use: rename it"
                        );
                        self.program.refuse(name.span(), message);
                    }
                    self.inner_items
                        .extend(name.map(|name| (name.clone(), macros)));

                    self.items.push(item);
                }
                stmt => block.stmts.push(stmt),
            }
        }
    }
}

fn name_of(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(syn::ItemConst { ident, .. })
        | Item::Enum(syn::ItemEnum { ident, .. })
        | Item::Mod(syn::ItemMod { ident, .. })
        | Item::Static(syn::ItemStatic { ident, .. })
        | Item::Struct(syn::ItemStruct { ident, .. })
        | Item::Trait(syn::ItemTrait { ident, .. })
        | Item::Type(syn::ItemType { ident, .. })
        | Item::Union(syn::ItemUnion { ident, .. }) => Some(ident),
        Item::Fn(function) => Some(&function.sig.ident),
        _ => None,
    }
}
