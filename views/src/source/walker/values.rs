//! Expressions and control flow, and where each value comes from.

use std::collections::BTreeMap;
use std::rc::Rc;

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Type, UnOp};

use super::Walker;
use crate::source::attributes;
use crate::source::exits::{self, Exit};
use crate::source::extent::Extent;
use crate::source::imports::last_name;
use crate::source::outline::{Root, Usage, Value};

impl Walker {
    /// Visits an expression. If it is a variable or a part of one, `usage` is done with that.
    pub(super) fn value(&mut self, expression: &Expr, usage: Usage) -> Value {
        let extent = Extent::of_expression(expression);
        let new = |root| Some(Value::new(root, extent));
        let value = match expression {
            Expr::Path(it) => {
                let name = it.path.get_ident();
                let variable =
                    name.and_then(|it| self.mention(&it.unraw().to_string(), it.span(), usage));
                new(variable.map_or_else(|| Root::Item(self.path(it)), Root::Variable))
            }
            Expr::Paren(it) => Some(self.value(&it.expr, usage)),
            Expr::Field(it) => self.part(&it.base, usage, &it.member.to_token_stream().to_string()),
            Expr::Index(it) => {
                (self.part(&it.expr, usage, "[]")).inspect(|_| self.visit_expr(&it.index))
            }
            Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => {
                self.part(&it.expr, Usage::Deref, "*")
            }
            Expr::Reference(it) => {
                let usage = it.mutability.map_or(Usage::Borrow, |_| Usage::BorrowMut);
                let value = self.value(&it.expr, usage.clone());
                self.borrow(&value);
                Some(Value { usage, ..value })
            }
            Expr::Try(it) => {
                let value = self.value(&it.expr, Usage::Value);
                self.unwrap(&value);
                self.test(&value, Exit::Fails);
                Some(value)
            }
            Expr::Await(it) => {
                let future = self.value(&it.base, Usage::Value);
                let at = it.await_token.span.into();
                if let Some(call) = future.call() {
                    self.outline.calls[call].is_awaited = true;
                }
                self.wait(at, extent, vec![future.clone()]);
                let awaited = Some(at);
                Some(Value { awaited, ..future })
            }
            Expr::MethodCall(it) => Some(self.method_call(it, extent)),
            Expr::Call(it) => {
                // A closure or a block that calls a variable may well run on another thread.
                let usage = self.around.within.map_or(Usage::Called, |_| Usage::Value);
                let function = self.value(&it.func, usage);
                self.around.item = None;
                let (at, mut operands) = (function.extent, self.arguments(&it.args));
                Some(match function.root {
                    Root::Item(path) if function.path.is_empty() => {
                        self.function_call(path, operands, at, extent)
                    }
                    _ => {
                        operands.insert(0, function);
                        self.call("()", operands, at, extent)
                    }
                })
            }
            Expr::Async(it) => Some(self.async_block(it, extent)),
            Expr::Closure(it) => self.scoped(extent, |walker| {
                walker.around.within = Some(extent);
                let item = walker.around.item.take().filter(|_| it.inputs.len() == 1);
                it.inputs
                    .iter()
                    .for_each(|it| walker.bind(it, item.clone()));
                walker.whole(&it.body);
                new(Root::Closure(extent)).filter(|_| it.asyncness.is_none())
            }),
            Expr::Struct(it) => {
                visit::visit_expr_struct(self, it);
                new(Root::Struct(last_name(&it.path)))
            }
            Expr::Let(it) => {
                let value = self.value(&it.expr, Usage::Value);
                self.bind(&it.pat, Some(value.clone()));
                Some(value)
            }
            Expr::Match(it) => self.choice(it),
            Expr::Block(it) => self.block(&it.block),
            Expr::Macro(it) => self.macro_call(&it.mac),
            _ => {
                self.without_value(expression, extent);
                None
            }
        };
        let value = value.map_or(Value::new(Root::Other, extent), |it| Value { extent, ..it });
        if let Some(call) = value.call().filter(|_| value.awaited.is_none()) {
            self.outline.results.insert(extent, call);
        }
        value
    }

    /// A path spelled out, with `Disk::put` for `<Disk as Store>::put`.
    pub(super) fn path(&self, path: &syn::ExprPath) -> String {
        let imports = &self.around.imports;
        match path.qself.as_ref().map(|it| &*it.ty) {
            Some(Type::Path(ty)) => imports.resolve(&ty.path) + "::" + &last_name(&path.path),
            _ => imports.resolve(&path.path),
        }
    }

    pub(super) fn async_block(&mut self, block: &syn::ExprAsync, extent: Extent) -> Value {
        let (variables, first) = (self.outline.bindings.len(), self.outline.mentions.len());
        self.scoped(extent, |walker| {
            walker.around.within = Some(extent);
            walker.block(&block.block)
        });
        let mentions = self.outline.mentions[first..].iter();
        let used = BTreeMap::from_iter(mentions.map(|it| (it.binding, it.extent)));
        let captures = used.range(..variables);
        let captures = captures.map(|(&it, &at)| Value::new(Root::Variable(it), at));
        let at = block.async_token.span.into();
        self.call("async", captures.collect(), at, extent)
    }

    pub(super) fn part(&mut self, whole: &Expr, usage: Usage, name: &str) -> Option<Value> {
        let is_whole = matches!(usage, Usage::Value | Usage::Assigned);
        let mut value = self.value(whole, if is_whole { Usage::Part } else { usage });
        self.borrow(&value);
        value.path.push(name.to_owned());
        Some(value)
    }

    pub(super) fn without_value(&mut self, expression: &Expr, extent: Extent) {
        match expression {
            // The value is computed first, so a guard in the target is not held meanwhile.
            Expr::Assign(it) => {
                let end = std::mem::take(&mut self.around.temporaries_end);
                let target = self.value(&it.left, Usage::Assigned);
                self.around.temporaries_end = end;
                let value = self.value(&it.right, Usage::Value);
                self.store(&target, true, value);
            }
            Expr::Binary(it) if matches!(it.op, BinOp::AddAssign(_)) => {
                let target = self.value(&it.left, Usage::Part);
                let value = self.whole(&it.right);
                self.store(&target, false, value);
            }
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.whole(&it.left);
                self.whole(&it.right);
            }
            Expr::If(it) => {
                let other = it.else_branch.as_ref().map(|it| &*it.1);
                let otherwise = other.map_or(Exit::Stays, Exit::of);
                self.conditional(&it.cond, &it.then_branch, otherwise);
                other.map(|it| self.whole(it));
            }
            Expr::While(it) => self.scoped(extent, |walker| {
                walker.around.loops.push(extent);
                walker.around.repeats_while = Some(Rc::new((*it.cond).clone()));
                walker.conditional(&it.cond, &it.body, Exit::Breaks);
            }),
            Expr::Loop(it) => self.scoped(extent, |walker| {
                walker.outline.endless.push(extent);
                walker.around.repeats_while = None;
                walker.around.loops.push(extent);
                walker.block(&it.body);
            }),
            // What is iterated over is computed once, so an await in it is not repeated.
            Expr::ForLoop(it) => self.scoped(extent, |walker| {
                let mut item = walker.value(&it.expr, Usage::Value);
                walker.unwrap(&item);
                item.path.push("..".to_owned());
                let start = Extent::of(&it.pat).start;
                walker.around.loops.push(Extent { start, ..extent });
                walker.around.repeats_while = None;
                walker.bind(&it.pat, Some(item));
                walker.block(&it.body);
            }),
            _ => {
                if matches!(expression, Expr::Break(_)) && self.around.within.is_none() {
                    self.outline.breaks.push(extent);
                }
                visit::visit_expr(self, expression);
            }
        }
    }

    /// An `if` or a `while`, which ends as `otherwise` says if its condition is false.
    pub(super) fn conditional(&mut self, condition: &Expr, block: &Block, otherwise: Exit) {
        self.scoped(block.brace_token.span.join().into(), |walker| {
            // The temporaries of `if let` last through its block, and those of a plain `if` do not.
            walker.around.temporaries_end = walker.around.variables_end;
            let result = match condition {
                Expr::Let(_) => walker.value(condition, Usage::Value),
                _ => walker.whole(condition),
            };
            let on_error = exits::asks_for_error(condition).then(|| Exit::of_block(block));
            walker.test(&result, on_error.unwrap_or(otherwise));
            walker.block(block);
        });
    }

    /// A `match`. With an arm `Ok(x) => x`, it only unwraps.
    pub(super) fn choice(&mut self, choice: &syn::ExprMatch) -> Option<Value> {
        let (value, mut result) = (self.value(&choice.expr, Usage::Value), None);
        let on_error = choice.arms.iter().find(|arm| exits::is_error(&arm.pat));
        self.test(&value, Exit::of(&on_error.or(choice.arms.last())?.body));
        for arm in &choice.arms {
            self.scoped(Extent::of_expression(&arm.body), |walker| {
                let first = walker.outline.bindings.len();
                (walker.around.conditions).extend(attributes::conditions(&arm.attrs));
                walker.bind(&arm.pat, Some(value.clone()));
                arm.guard.as_ref().map(|(_, it)| walker.whole(it));
                let given = walker.whole(&arm.body).variable().filter(|&it| it >= first);
                let given = given.and_then(|it| walker.outline.bindings[it].value().cloned());
                result = result.take().or(given);
            });
        }
        result
    }
}
