//! Calls of macros, which may wait or name a variable.

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::visit::Visit;
use syn::{Expr, Stmt};

use super::Walker;
use crate::source::attributes;
use crate::source::exits::{self, Exit};
use crate::source::extent::Extent;
use crate::source::macros::{self, Arguments, Branch};
use crate::source::outline::{Root, Usage, Value};

impl Walker {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Option<Value> {
        let name = macros::name(call);
        let at = Extent::of(&call.path.segments.last()?.ident);
        let extent = Extent::of(&call.path).to(call.delimiter.span().close());
        let (mut futures, mut handlers, mut exits) = (Vec::new(), Vec::new(), Vec::new());
        // Only the macro knows how long the temporaries of its arguments last.
        let end = std::mem::take(&mut self.around.temporaries_end);
        match Arguments::of(call, &self.around.imports) {
            Arguments::Select(branches) => {
                for branch in &branches {
                    let Some(future) = self.branch(branch, at) else {
                        continue;
                    };
                    if exits::gives_none(&branch.handler) {
                        self.giving_none.push((at, futures.len()));
                    }
                    futures.push(future);
                    handlers.push(Extent::of_expression(&branch.handler));
                    exits.push(match &self.around.repeats_while {
                        Some(it) if exits::ends_loop(&branch.handler, it) => Exit::Breaks,
                        _ => Exit::of(&branch.handler),
                    });
                }
            }
            Arguments::List(list) => futures = self.macro_arguments(&name, &list),
            Arguments::Unknown(statements) => self.unknown_macro(call, &statements, extent),
        }
        self.around.temporaries_end = end;
        let mut result = match name.as_str() {
            "pin" => self.call("pin", futures.clone(), at, extent),
            "write" | "writeln" => self.call("write_fmt", futures.clone(), at, extent),
            _ => Value::new(Root::Other, extent),
        };
        result.awaited = (!handlers.is_empty()).then_some(at);
        if let Some(wait) = self.wait(at, extent, futures) {
            (wait.handlers, wait.exits) = (handlers, exits);
            wait.macro_name = Some(name);
            wait.has_await = (macros::words(call.tokens.clone()).iter()).any(|it| it == "await");
        }
        Some(result)
    }

    /// Visits a branch of the `select!` that is `at` that place, and gives its future.
    pub(super) fn branch(&mut self, branch: &Branch, at: Extent) -> Option<Value> {
        self.scoped(Extent::of_expression(&branch.handler), |walker| {
            (walker.around.conditions).extend(attributes::conditions(&branch.attributes));
            let future = branch.head.as_ref().map(|(pattern, future)| {
                let future = walker.value(future, Usage::Value);
                branch.condition.iter().for_each(|it| walker.visit_expr(it));
                let mut result = future.clone();
                result.awaited = Some(at);
                walker.bind(pattern, Some(result));
                future
            });
            walker.whole(&branch.handler);
            future
        })
    }

    pub(super) fn macro_arguments(&mut self, name: &str, list: &[Expr]) -> Vec<Value> {
        let mut usage = match name {
            "pin" | "pin_mut" => Usage::Pinned,
            "write" | "writeln" | "assert_eq" | "assert_ne" => Usage::Borrow,
            _ => Usage::Value,
        };
        let argument = |argument: &Expr| {
            match argument {
                // What follows a format string is borrowed.
                Expr::Lit(syn::ExprLit {
                    lit: syn::Lit::Str(text),
                    ..
                }) if name != "vec" => {
                    self.format_string(&text.token());
                    usage = Usage::Borrow;
                }
                // `info!(peer = peer.id())` assigns nothing.
                Expr::Assign(it) => {
                    self.value(&it.left, Usage::Part);
                    self.value(&it.right, usage.clone());
                    return Value::new(Root::Other, Extent::of(it));
                }
                _ => {}
            }
            self.value(argument, usage.clone())
        };
        list.iter().map(argument).collect()
    }

    pub(super) fn unknown_macro(&mut self, call: &syn::Macro, statements: &[Stmt], extent: Extent) {
        self.tokens(call.tokens.clone());
        let waits = self.outline.waits.len();
        self.scoped(extent, |walker| {
            statements.iter().for_each(|it| walker.visit_stmt(it));
            if statements.is_empty() && !macros::is_quotation(call) {
                let calls = macros::calls.parse2(call.tokens.clone());
                calls.iter().flatten().for_each(|it| walker.visit_expr(it));
            }
        });
        // Our machine takes the whole macro as one step.
        self.outline.waits.truncate(waits);
    }

    /// Takes each name among the tokens of an unknown macro for a use.
    pub(super) fn tokens(&mut self, tokens: TokenStream) {
        let mut after_dot = false;
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.tokens(group.stream()),
                TokenTree::Ident(name) if !after_dot => {
                    self.mention(&name.unraw().to_string(), name.span(), Usage::Part);
                }
                TokenTree::Literal(literal) => self.format_string(literal),
                _ => {}
            }
            after_dot = matches!(&token, TokenTree::Punct(dot) if dot.as_char() == '.');
        }
    }

    /// `"{name}"` and `"{name:?}"` borrow `name`.
    pub(super) fn format_string(&mut self, literal: &proc_macro2::Literal) {
        let text = literal.to_string().replace("{{", "");
        for hole in text.split('{').skip(1) {
            let name = hole.split(['}', ':']).next().unwrap_or_default();
            self.mention(name, literal.span(), Usage::Borrow);
        }
    }
}
