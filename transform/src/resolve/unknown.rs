//! Macros that could do anything: what they may use, declare and jump to.

use std::collections::VecDeque;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, Ident, Stmt, parse_quote};

use super::{Resolver, items};
use crate::ir::Shape;
use crate::ir::marker::{Definition, Marker, Unknown};
use crate::ir::{Role, Var};
use crate::syntax;
use crate::syntax::tokens::possible_variables;

impl Resolver<'_> {
    /// Makes the marker. A statement comes with the `rest` of its block.
    pub(super) fn unknown_macro(
        &mut self,
        call: &syn::Macro,
        rest: Option<&VecDeque<Stmt>>,
    ) -> Expr {
        let definitions = self.definitions_for(call);
        // Its expansion may name a type of the user's, which ours must not hide.
        self.program.names.reserve(&["Frame", "Label", "Wait"]);
        self.unknown_macros += 1;
        let mut named = self.named_in(call.tokens.clone());
        named.extend(definitions.iter().flat_map(|definition| &definition.sees));
        named.sort();
        named.dedup();
        let mut arguments: Vec<Expr> = named
            .into_iter()
            .map(|var| self.program.mention(var))
            .collect();
        let innermost = self.loops.len().wrapping_sub(1);
        let reachable = self.loops.iter().enumerate().filter(|(index, exit)| {
            let is_named =
                |label: &syn::Lifetime| items::count(call.tokens.clone(), &label.ident) > 0;
            self.depth == 0 && (*index == innermost || exit.label.as_ref().is_some_and(is_named))
        });
        let loops: Vec<_> = reachable.map(|(_, exit)| exit.clone()).collect();
        for exit in &loops {
            let (label, value) = (&exit.label, exit.valued.then(|| self.program.never()));
            arguments.extend([
                parse_quote!(break #label #value),
                parse_quote!(continue #label),
            ]);
        }
        let declares = rest.map_or_else(Vec::new, |rest| self.new_names(call, rest));
        let statement = rest.is_some();
        let unknown = Unknown {
            call: call.clone(),
            statement,
            declares,
            definitions,
            loops,
            quotes_self: self.depth == 0 && quotes_self(call),
        };
        self.program.mark(Marker::Unknown(unknown), arguments)
    }

    /// The variables in scope whose names are among `tokens`, format strings included.
    pub(super) fn named_in(&mut self, tokens: TokenStream) -> Vec<Var> {
        let mut named = Vec::new();
        for name in possible_variables(tokens) {
            match self.scopes.find(&name) {
                Some(var) => named.push(var),
                None => self.program.names.note_free(&name),
            }
        }
        named
    }

    /// The function's own macros that this call may reach.
    fn definitions_for(&self, call: &syn::Macro) -> Vec<Definition> {
        let mut reached = call.to_token_stream();
        let mut needed = vec![false; self.definitions.len()];
        while let Some(index) = (0..needed.len()).find(|&index| {
            let name = self.definitions[index].item.ident.as_ref();
            !needed[index] && name.is_some_and(|name| items::count(reached.clone(), name) > 0)
        }) {
            needed[index] = true;
            reached.extend(self.definitions[index].item.mac.tokens.clone());
        }
        let definitions = self.definitions.iter().zip(needed);
        definitions
            .filter(|(_, needed)| *needed)
            .map(|(definition, _)| definition.clone())
            .collect()
    }

    /// Declares each name that the macro is given and that later code uses as a variable.
    fn new_names(&mut self, call: &syn::Macro, rest: &VecDeque<Stmt>) -> Vec<Var> {
        let mut names = possible_variables(call.tokens.clone());
        names.retain(|name| {
            self.depth == 0 && self.scopes.find(name).is_none() && !syntax::is_capitalised(name)
        });
        names.dedup();
        let mut declared = Vec::new();
        for name in names {
            if !declared.iter().any(|&var| self.program[var].ident == name)
                && is_used_before_bound(&name, rest)
            {
                let var = self.program.declare(name, Role::Named, Shape::Unknown);
                let variable = &mut self.program[var];
                (
                    variable.mutable,
                    variable.needs_place,
                    variable.is_declared_by_macro,
                ) = (true, true, true);
                declared.push(var);
            }
        }
        declared
    }

    pub(super) fn declared_by_macro(&self, stmt: &Stmt) -> Vec<Var> {
        let Stmt::Expr(expr, _) = stmt else {
            return Vec::new();
        };
        match self.program.marker(expr).as_deref() {
            Some(Marker::Unknown(unknown)) => unknown.declares.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn export(&mut self, declared: Vec<Var>) {
        for var in declared {
            self.scopes.declare(&self.program[var].ident, var);
        }
    }

    pub(super) fn pattern_macro(&mut self, call: &syn::Macro) {
        if let (0, Some(&var)) = (self.depth, self.named_in(call.tokens.clone()).first()) {
            let name = &self.program[var].ident;
            let message = format!(
                "`#[suspend]` cannot see whether this macro binds a new `{name}`: give it another name"
            );
            self.program
                .refuse(syntax::last_name(&call.path).span(), message);
        }
    }
}

/// Whether the first thing that `statements` do with the name is to use it as a value.
fn is_used_before_bound(name: &Ident, statements: &VecDeque<Stmt>) -> bool {
    struct FirstMention<'a>(&'a Ident, Option<bool>);
    impl syn::visit::Visit<'_> for FirstMention<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                _ if syntax::ident_of(expr) == Some(self.0) => drop(self.1.get_or_insert(true)),
                Expr::Call(call) if syntax::ident_of(&call.func).is_some() => {
                    call.args
                        .iter()
                        .for_each(|argument| self.visit_expr(argument));
                }
                _ => syn::visit::visit_expr(self, expr),
            }
        }
        fn visit_pat_ident(&mut self, pat: &syn::PatIdent) {
            if pat.ident == *self.0 {
                self.1.get_or_insert(false);
            }
        }
        fn visit_macro(&mut self, call: &syn::Macro) {
            let name = syntax::last_name(&call.path).to_string();
            let formats = crate::syntax::lists(
                "format print println assert assert_eq write writeln vec",
                &name,
            );
            if formats
                && possible_variables(call.tokens.clone()).contains(self.0)
                && !syntax::tokens::is_called(call.tokens.clone(), self.0)
            {
                self.1.get_or_insert(true);
            }
        }
    }
    let mut first = FirstMention(name, None);
    statements
        .iter()
        .for_each(|stmt| syn::visit::Visit::visit_stmt(&mut first, stmt));
    first.1 == Some(true)
}

/// Whether it is `ensure!(condition)`, and the condition has `self` and nothing that returns.
fn quotes_self(call: &syn::Macro) -> bool {
    let leaves = |part: &Expr| {
        matches!(
            part,
            Expr::Try(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_)
        )
    };
    let parser = syn::punctuated::Punctuated::<Expr, syn::Token![,]>::parse_terminated;
    syntax::last_name(&call.path) == "ensure"
        && possible_variables(call.tokens.clone())
            .iter()
            .any(|name| name == "self")
        && call.parse_body_with(parser).is_ok_and(|arguments| {
            arguments.len() == 1 && !crate::ir::query::contains(&arguments[0], leaves)
        })
}
