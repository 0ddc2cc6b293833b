//! Macros that could do anything: what they may use, declare and jump to.

use std::collections::{BTreeSet, VecDeque};

use proc_macro2::TokenStream;
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Stmt, Token, parse_quote, punctuated::Punctuated};

use super::Resolver;
use crate::guess::shape::PRIMITIVES;
use crate::ir::marker::{Definition, Marker, Unknown};
use crate::ir::{Role, Shape, Var, query};
use crate::syntax::tokens::{self, possible_variables};
use crate::syntax::{self, last_name};

impl Resolver<'_> {
    /// Makes the marker. A statement comes with the `rest` of its block.
    pub(super) fn unknown_macro(
        &mut self,
        call: &syn::Macro,
        rest: Option<&VecDeque<Stmt>>,
    ) -> Expr {
        let definitions = self.definitions_for(call);
        self.program
            .names
            .reserve("Alias Edition Either Frame Label Left Parts Type Wait");
        self.unknown_macros += 1;
        let mut named = self.named_in(call.tokens.clone());
        named.extend(definitions.iter().flat_map(|definition| &definition.sees));
        // In a closure the rules are written again beside the call, where a name may mean another variable.
        for &var in definitions
            .iter()
            .flat_map(|it| &it.sees)
            .filter(|_| self.depth > 0)
        {
            let name = self.program[var].ident.clone();
            if self
                .scopes
                .find(&name)
                .is_some_and(|it| self.program[it].depth > self.program[var].depth)
            {
                let message = format!(
                    "`#[suspend]` cannot give this macro the outer `{name}`: rename the closure's"
                );
                self.program.refuse(last_name(&call.path).span(), message);
            }
        }
        named.sort();
        named.dedup();
        let mut arguments = Vec::from_iter(named.iter().map(|&var| self.program.mention(var)));
        // It can hide a `break` of the innermost loop, but a label only if it is given that.
        let words = syntax::idents(&call.tokens);
        let reachable = self.loops.iter().enumerate().filter(|(index, exit)| {
            let is_named = exit.label.iter().any(|label| words.contains(&label.ident));
            self.depth == 0 && (index + 1 == self.loops.len() || is_named)
        });
        let loops = Vec::from_iter(reachable.map(|(_, exit)| exit.clone()));
        for exit in &loops {
            let (label, value) = (&exit.label, exit.valued.then(|| self.program.never()));
            arguments.push(parse_quote!(break #label #value));
            arguments.push(parse_quote!(continue #label));
        }
        let is_unseen = |it: &Ident| {
            self.scopes
                .find(it)
                .is_some_and(|var| !named.contains(&var))
        };
        let unknown = Unknown {
            unseen: words
                .into_iter()
                .filter(|it| is_unseen(it) && it != "self")
                .collect(),
            call: call.clone(),
            statement: rest.is_some(),
            declares: rest.map_or_else(Vec::new, |rest| self.new_names(call, rest)),
            called: self.called_in(call),
            definitions,
            loops,
            quotes_self: self.depth == 0 && quotes_self(call),
            expected: None,
        };
        self.program.mark(Marker::Unknown(unknown), arguments)
    }

    /// Tells a resolved value, if it is an unknown macro, the type of its `let`.
    pub(super) fn expect(&mut self, value: &mut Expr, ty: &syn::Type) {
        if let Some(Marker::Unknown(unknown)) = self.program.marker(value).as_deref() {
            let (mut unknown, arguments) = (
                unknown.clone(),
                syntax::arguments(value).into_iter().cloned(),
            );
            unknown.expected = Some(ty.clone());
            *value = self.program.mark(Marker::Unknown(unknown), arguments);
        }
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

    /// The names among its tokens that the function calls, and that are no variables here.
    fn called_in(&self, call: &syn::Macro) -> Vec<Ident> {
        let mut names = possible_variables(call.tokens.clone());
        names.retain(|it| self.scopes.find(it).is_none() && !syntax::is_capitalised(it));
        names.retain(|it| !tokens::is_called(call.tokens.clone(), it));
        names.retain(|it| tokens::is_called(self.source.clone(), it));
        names
    }

    /// The function's own macros that this call may reach. One of another macro's could call any
    /// other, which then has no rules here.
    fn definitions_for(&self, call: &syn::Macro) -> Vec<Definition> {
        let (mut words, mut needed) = (syntax::idents(call), BTreeSet::new());
        while let Some(word) = words.pop() {
            for (index, Definition { item, .. }) in self.definitions.iter().enumerate() {
                if item.ident.as_ref() == Some(&word) && needed.insert(index) {
                    words.extend(syntax::idents(&item.mac.tokens));
                }
            }
        }
        let all = self.definitions.iter().cloned().enumerate();
        Vec::from_iter(all.map(|(index, mut it)| {
            if !needed.contains(&index) {
                (it.item.mac.tokens, it.sees) = (quote::quote!((unseen_macro) => {}), Vec::new());
            }
            it
        }))
    }

    /// Declares each name that the macro is given and that later code uses as a variable, as it
    /// does `row` after `read_into!(row);`.
    fn new_names(&mut self, call: &syn::Macro, rest: &VecDeque<Stmt>) -> Vec<Var> {
        let mut declared = Vec::new();
        let names = Punctuated::<Ident, Token![,]>::parse_terminated;
        let is_clone = syntax::lists("clone cloned", last_name(&call.path))
            && call.parse_body_with(names).is_ok();
        for name in possible_variables(call.tokens.clone()) {
            // The `u32` of `text.parse::<u32>()` is no variable.
            let is_item =
                syntax::is_capitalised(&name) || syntax::lists(PRIMITIVES, &name) || name == "str";
            // `clone!(db);` stands for `let db = db.clone();`.
            let is_cloned = |var: Var| is_clone && !self.program[var].mutable;
            let is_new = self.scopes.find(&name).is_none_or(is_cloned)
                && !is_item
                && !declared.iter().any(|&var| self.program[var].ident == name);
            if self.depth == 0 && is_new && is_used_before_bound(&name, rest) {
                let var = self.program.declare(name, Role::Named, Shape::Unknown);
                self.program[var].mutable = true;
                self.program[var].needs_place = true;
                self.program[var].is_declared_by_macro = true;
                declared.push(var);
            }
        }
        declared
    }

    /// Brings into scope what the statement declares, if it is an unknown macro.
    pub(super) fn export(&mut self, stmt: &Stmt) {
        if let Stmt::Expr(expr, _) = stmt
            && let Some(Marker::Unknown(unknown)) = self.program.marker(expr).as_deref()
        {
            for &var in &unknown.declares {
                self.scopes.declare(&self.program[var].ident, var);
            }
        }
    }

    pub(super) fn pattern_macro(&mut self, call: &syn::Macro) {
        let variables = self.named_in(call.tokens.clone()).into_iter();
        let mut names =
            (variables.map(|it| self.program[it].ident.clone())).chain(self.called_in(call));
        if let Some(name) = names.next() {
            let message = format!(
                "`#[suspend]` cannot see whether this macro binds a new `{name}`: give it another name"
            );
            self.program.refuse(last_name(&call.path).span(), message);
        }
    }
}

/// Whether the first thing that `statements` do with the name is to use it as a value.
fn is_used_before_bound(name: &Ident, statements: &VecDeque<Stmt>) -> bool {
    struct FirstMention<'a>(&'a Ident, Option<bool>);
    impl Visit<'_> for FirstMention<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                _ if syntax::ident_of(expr) == Some(self.0) => drop(self.1.get_or_insert(true)),
                // In `row(1)` it is more likely a function.
                Expr::Call(call) if syntax::ident_of(&call.func).is_some() => {
                    call.args.iter().for_each(|it| self.visit_expr(it));
                }
                _ => visit::visit_expr(self, expr),
            }
        }
        fn visit_pat_ident(&mut self, pat: &syn::PatIdent) {
            if pat.ident == *self.0 {
                self.1.get_or_insert(false);
            }
        }
        fn visit_macro(&mut self, call: &syn::Macro) {
            const FORMATS: &str = "format print println assert assert_eq write writeln vec";
            if syntax::lists(FORMATS, last_name(&call.path))
                && possible_variables(call.tokens.clone()).contains(self.0)
                && !tokens::is_called(call.tokens.clone(), self.0)
            {
                self.1.get_or_insert(true);
            }
        }
    }
    let mut first = FirstMention(name, None);
    statements.iter().for_each(|stmt| first.visit_stmt(stmt));
    first.1 == Some(true)
}

/// Whether it is `ensure!(condition)`, and the condition has `self` and nothing that returns.
fn quotes_self(call: &syn::Macro) -> bool {
    let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
    last_name(&call.path) == "ensure"
        && (possible_variables(call.tokens.clone()).iter()).any(|name| name == "self")
        && call.parse_body_with(parser).is_ok_and(|arguments| {
            arguments.len() == 1 && !query::contains(&arguments[0], syntax::is_jump)
        })
}
