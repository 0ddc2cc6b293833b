//! The source check: the body as it was written, in an `async` block that never runs.
//!
//! rustc's verdict on that block is what makes the machine sound. Each guess that rustc would not
//! notice in the machine itself is put to it here.

mod probes;
mod splice;

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt};

use super::Emitter;
use crate::ir::Shape;
use crate::ir::{Guess, Program, Var, key};
use crate::parse::Parameter;
use crate::syntax;

impl Emitter<'_> {
    /// Statements that test guesses, and the call that takes the source.
    pub(super) fn source_check(&self) -> (TokenStream, TokenStream) {
        let function = &self.plan.function;
        let mut body = function.body.clone();
        let temporaries = self.program.guesses.iter().filter_map(|guess| match guess {
            Guess::Temporary(key) => Some(key.as_str()),
            _ => None,
        });
        let hoisted = self.plan.items.iter().map(identity).collect();
        Editor {
            program: self.program,
            temporaries: temporaries.collect(),
            hoisted,
            captures: &self.captures.borrow(),
        }
        .visit_block_mut(&mut body);
        let mut mentioned = HashSet::new();
        syntax::each_ident(body.to_token_stream(), &mut |ident| {
            _ = mentioned.insert(ident.to_string())
        });
        let parameters: TokenStream = function
            .parameters
            .iter()
            .map(|parameter| self.rebinding(parameter, &mentioned))
            .collect();
        // Before 2024, the tail's temporaries would outlive arguments that were declared in its block.
        let statements = &body.stmts;
        let is_nested = self.program.edition.year < 2024
            && syntax::tail(&body).is_some()
            && !parameters.is_empty();
        let body = if is_nested {
            quote!(#[allow(unused_braces)] #body)
        } else {
            quote!(#(#statements)*)
        };
        let (coroutine, any, output) = (
            self.import("Coroutine"),
            self.any_output(),
            &self.program.output,
        );
        let never = output
            .to_token_stream()
            .to_string()
            .ends_with("Never")
            .then(|| quote!(#[allow(unreachable_code, clippy::diverging_sub_expression)]));
        let source = self.splice(quote!(#parameters #never if false { return #any; } #body));
        let source = syn::Block {
            brace_token: function.body.brace_token,
            stmts: vec![syntax::verbatim(source)],
        };
        let source = if is_nested {
            syntax::braces(source.stmts)
        } else {
            source
        };
        // A binding that was taken for a constant breaks this lint.
        let takes_constants = self
            .program
            .guesses
            .iter()
            .any(|guess| matches!(guess, Guess::Constant));
        let lint = (takes_constants && !self.program.names.is_written("non_snake_case"))
            .then(|| quote!(#[deny(non_snake_case)]));
        (
            self.probes(),
            quote!(#coroutine::checked(#lint async move #source)),
        )
    }

    /// Has the closure borrow these variables themselves, if it can be found in the source.
    pub(super) fn check_captures(&self, closure: &Expr, vars: Vec<Var>) -> bool {
        struct Finder(Option<String>, bool);
        impl Visit<'_> for Finder {
            fn visit_expr(&mut self, expr: &Expr) {
                self.1 |= closure_key(expr) == self.0;
                syn::visit::visit_expr(self, expr);
            }
        }
        if vars.is_empty() {
            return true;
        }
        let mut finder = Finder(closure_key(closure), false);
        finder.visit_block(&self.plan.function.body);
        self.captures
            .borrow_mut()
            .extend(finder.0.map(|key| (key, vars)));
        finder.1
    }

    /// `let pattern = argument;`, which makes the block own the whole argument and drop it in turn.
    fn rebinding(
        &self,
        Parameter {
            name,
            pat,
            ty,
            attributes,
        }: &Parameter,
        mentioned: &HashSet<String>,
    ) -> TokenStream {
        let is_plain = matches!(pat, syn::Pat::Ident(plain) if plain.ident == *name && plain.mutability.is_none());
        let is_made_mutable = || {
            self.made_mutable()
                .iter()
                .any(|&var| self.program[var].ident == *name)
        };
        let is_ignored = name.to_string().starts_with('_');
        let allow = is_ignored.then(|| quote!(#[allow(clippy::used_underscore_binding, clippy::no_effect_underscore_binding)]));
        let attributes = quote!(#(#attributes)* #allow);
        match pat {
            _ if is_plain
                && Shape::of_type(ty).is_closed()
                && mentioned.contains(&name.to_string())
                && !is_made_mutable() =>
            {
                TokenStream::new()
            }
            _ if name == "self" => quote!(let _ = &#name;),
            syn::Pat::Ident(plain) if plain.ident == *name => quote!(#attributes let #pat = #name;),
            _ if pat.to_token_stream().to_string().contains("ref mut") => {
                quote!(let mut #name = #name; #attributes let #pat = #name;)
            }
            _ => quote!(let #name = #name; #attributes let #pat = #name;),
        }
    }
}

/// Takes out the items that have moved to the top, and puts in the checks that need a tree.
struct Editor<'a> {
    program: &'a Program,
    temporaries: HashSet<&'a str>,
    hoisted: HashSet<String>,
    captures: &'a HashMap<String, Vec<Var>>,
}

impl VisitMut for Editor<'_> {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain(|stmt| match stmt {
            Stmt::Item(_) | Stmt::Macro(_) if !self.hoisted.is_empty() => {
                !self.hoisted.contains(&identity(stmt))
            }
            _ => true,
        });
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(vars) = closure_key(expr).and_then(|key| self.captures.get(&key)) {
            let (unchanged, names) = (
                self.program.names.import("unchanged"),
                vars.iter().map(|&var| &self.program[var].ident),
            );
            let borrows = syntax::verbatim(quote!(#(#unchanged(&#names);)*));
            match expr {
                Expr::Async(block) => block.block.stmts.insert(0, borrows),
                Expr::Closure(closure) => {
                    *closure.body = syntax::block(syntax::braces(vec![
                        borrows,
                        Stmt::Expr(syntax::take(&mut closure.body), None),
                    ]))
                }
                _ => {}
            }
        }
        let is_guessed = !self.temporaries.is_empty()
            && !matches!(expr, Expr::Paren(_) | Expr::Group(_))
            && crate::guess::constant::is_checkable(expr)
            && self
                .temporaries
                .contains(key(syntax::own_span(expr)).as_str());
        let guessed_at = is_guessed.then(|| syntax::own_span(expr));
        visit_mut::visit_expr_mut(self, expr);
        if let Some(span) = guessed_at {
            let not_constant = self.program.names.import("not_constant");
            *expr = Expr::Verbatim(syntax::located(quote!(#not_constant(#expr)), span));
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

fn closure_key(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Async(block) => Some(key(block.async_token.span)),
        Expr::Closure(closure) => Some(key(closure.or1_token.span)),
        _ => None,
    }
}

fn identity(item: &impl ToTokens) -> String {
    let tokens = item.to_token_stream();
    let start = tokens
        .clone()
        .into_iter()
        .next()
        .map(|token| key(token.span()));
    format!("{start:?} {tokens}")
}
