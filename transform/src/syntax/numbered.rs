//! Numbers for a body's items and macro statements, by which one pass names them to another.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Item, Stmt, parse_quote};

const NUMBER: &str = "__unawait_number";

/// Gives each item and each macro statement a number, as an attribute.
pub fn number(body: &mut Block) {
    struct Numberer(usize);
    impl VisitMut for Numberer {
        fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
            let (name, number) = (quote::format_ident!("{NUMBER}"), self.0);
            match attributes(stmt) {
                Some(attributes) => attributes.insert(0, parse_quote!(#[#name(#number)])),
                None => return visit_mut::visit_stmt_mut(self, stmt),
            }
            self.0 += 1;
        }

        fn visit_item_mut(&mut self, _: &mut Item) {}
    }
    Numberer(0).visit_block_mut(body);
}

/// Takes the statement's number off it. One inside a macro's arguments has none.
pub fn take_number(stmt: &mut Stmt) -> Option<usize> {
    let attributes = attributes(stmt)?;
    attributes
        .first()
        .filter(|first| first.path().is_ident(NUMBER))?;
    let number: syn::LitInt = attributes.remove(0).parse_args().ok()?;
    number.base10_parse().ok()
}

fn attributes(stmt: &mut Stmt) -> Option<&mut Vec<Attribute>> {
    macro_rules! of {
        ($($kind:ident)*) => {
            match stmt {
                Stmt::Macro(call) => Some(&mut call.attrs),
                $(Stmt::Item(Item::$kind(item)) => Some(&mut item.attrs),)*
                _ => None,
            }
        };
    }
    of!(Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union Use)
}

/// The body with each numbered statement as `edit` makes it, and without the numbers.
pub fn edited(body: &Block, edit: &dyn Fn(usize, Stmt) -> Option<Stmt>) -> Block {
    struct Editor<'a>(&'a dyn Fn(usize, Stmt) -> Option<Stmt>);
    impl VisitMut for Editor<'_> {
        fn visit_block_mut(&mut self, block: &mut Block) {
            let stmts = std::mem::take(&mut block.stmts).into_iter();
            let edit = |mut stmt| match take_number(&mut stmt) {
                Some(number) => (self.0)(number, stmt),
                None => Some(stmt),
            };
            block.stmts = stmts.filter_map(edit).collect();
            visit_mut::visit_block_mut(self, block);
        }

        fn visit_item_mut(&mut self, _: &mut Item) {}
    }
    let mut body = body.clone();
    Editor(edit).visit_block_mut(&mut body);
    body
}

/// The expression as the user wrote it.
pub fn unnumbered(expr: &syn::Expr) -> proc_macro2::TokenStream {
    struct Stripper;
    impl VisitMut for Stripper {
        fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
            take_number(stmt);
            visit_mut::visit_stmt_mut(self, stmt);
        }
    }
    let mut expr = expr.clone();
    Stripper.visit_expr_mut(&mut expr);
    quote::ToTokens::into_token_stream(expr)
}
