//! Loops. Each becomes a block that starts with a label and ends by going to it.
//!
//! ```text
//! while more() {                   'while_loop: {
//!     if skip() { continue }           label While;
//!     if stop().await { break }        if more() {
//! }                                        'while_body: {
//!                                              if skip() { break 'while_body }
//!                                              if stop().await { break 'while_loop }
//!                                          }
//!                                          goto While;
//!                                      }
//!                                  }
//! ```

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lifetime, Stmt, parse_quote};

use super::{Context, Lowerer, Want};
use crate::ir::tree::{Construct, Kind, LoopLabels, Statement, Target};
use crate::ir::{Program, Role, Shape, marker::Marker};
use crate::syntax::{self, take};

/// The name of a loop's label, and the keyword that it points to.
type Head = (&'static str, proc_macro2::Span);

impl Lowerer<'_> {
    pub(super) fn plain_loop(&mut self, repeat: syn::ExprLoop, target: Target) {
        let head = ("Loop", repeat.loop_token.span);
        self.repeat(head, repeat.label, None, repeat.body, target, |_| {});
    }

    pub(super) fn while_loop(&mut self, repeat: syn::ExprWhile, target: Target) {
        let (head, test) = (("While", repeat.while_token.span), Some(*repeat.cond));
        self.repeat(head, repeat.label, test, repeat.body, target, |_| {});
    }

    /// `for item in items` is `while let Some(item) = iterator.next()`.
    pub(super) fn for_loop(&mut self, mut repeat: syn::ExprForLoop, target: Target) {
        if !self.suspends(&repeat.body) {
            return self.scoped(!matches!(target, Target::Tail), |this| {
                *repeat.expr = this.value(take(&mut repeat.expr), Context::ALONE);
                this.send(Expr::ForLoop(repeat), target);
            });
        }
        let (head, pat, items) = (("For", repeat.for_token.span), repeat.pat, *repeat.expr);
        let iterator = self.hidden(None, "iterator", head.1, Role::Iterator);
        self.program[iterator].shape = match self.shape(&items) {
            Shape::Range => Shape::Range,
            items => Shape::Iterator(Box::new(items.item())),
        };
        self.untag(&mut repeat.attrs, iterator);
        let mention = self.program.mention(iterator);
        let next = self.program.mark(Marker::Next, [mention]);
        let test = Some(parse_quote!(let Some(#pat) = #next));
        self.repeat(head, repeat.label, test, repeat.body, target, |this| {
            let mention = this.program.mention(iterator);
            let items = this.value(items, Context::HOISTING);
            this.temporaries.push(iterator);
            let start = this.program.mark(Marker::Iterate, [mention, items]);
            this.plain(syntax::statement(start));
        });
    }

    /// `prepare` writes what runs once, before the label.
    fn repeat(
        &mut self,
        (name, keyword): Head,
        label: Option<syn::Label>,
        mut test: Option<Expr>,
        mut body: syn::Block,
        target: Target,
        prepare: impl FnOnce(&mut Self),
    ) {
        let label = label.map(|label| label.name);
        let mut jumps = Jumps {
            program: self.program,
            label: label.clone(),
            inside_another: false,
            has_value: !matches!(target, Target::Discard) && test.is_none(),
            stem: name.to_lowercase(),
            done: label,
            next: None,
        };
        jumps.visit_block_mut(&mut body);
        let next = jumps.next.take();
        test.iter_mut().for_each(|test| jumps.visit_expr_mut(test));
        let (done, body) = (jumps.done, syntax::labelled(next.clone(), body));
        if jumps.next.is_some() {
            let message =
                "`#[suspend]` cannot `continue` a loop from its own condition: use `loop` and `if`";
            self.program.refuse(keyword, message);
        }
        let inside = |this: &mut Self| {
            prepare(this);
            let head = this.label(name, Kind::Loop, keyword, name.to_lowercase());
            let done = (done.clone())
                .unwrap_or_else(|| this.program.block_label(&whole(&name.to_lowercase())));
            this.loops.insert(head, LoopLabels { done, next });
            this.out.push(Statement::Label(head));
            let again = this.program.mark(Marker::Goto(head), []);
            let Some(test) = test else {
                this.statement(body, Want::Nothing);
                return this.statement(again, Want::Nothing);
            };
            let pass = vec![Stmt::Expr(body, None), syntax::statement(again)];
            let branch = syntax::conditional(proc_macro2::Span::call_site(), test, pass, None);
            this.statement(branch, Want::Nothing);
        };
        let block = self.collect(|this| this.scoped(false, inside));
        self.nested(Construct::Block(done, block), target, name, keyword);
    }
}

/// Turns one loop's `break` and `continue` into a `break` out of the loop's block or its body's.
struct Jumps<'a> {
    program: &'a mut Program,
    label: Option<Lifetime>,
    inside_another: bool,
    /// The loop's value goes somewhere.
    has_value: bool,
    /// Its keyword, which its two blocks are named after.
    stem: String,
    done: Option<Lifetime>,
    next: Option<Lifetime>,
}

/// What to call the block that stands for a whole loop.
fn whole(keyword: &str) -> String {
    match keyword {
        "loop" => "whole_loop".to_owned(),
        keyword => format!("{keyword}_loop"),
    }
}

impl Jumps<'_> {
    fn is_ours(&self, label: &Option<Lifetime>) -> bool {
        match label {
            Some(_) => *label == self.label,
            None => !self.inside_another,
        }
    }

    /// Visits something with a label of its own, which may hide ours.
    fn within(&mut self, label: Option<&syn::Label>, is_loop: bool, block: &mut syn::Block) {
        let outside = (self.label.clone(), self.inside_another);
        (self.label).take_if(|ours| label.is_some_and(|label| label.name == *ours));
        self.inside_another |= is_loop;
        self.visit_block_mut(block);
        (self.label, self.inside_another) = outside;
    }
}

impl VisitMut for Jumps<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_unknown = self.program.is_unknown(expr);
        match expr {
            Expr::Break(jump) if self.is_ours(&jump.label) => {
                let done =
                    (self.done).get_or_insert_with(|| self.program.block_label(&whole(&self.stem)));
                jump.label = Some(done.clone());
                visit_mut::visit_expr_break_mut(self, jump);
            }
            Expr::Continue(jump) if self.is_ours(&jump.label) => {
                let next = (self.next).get_or_insert_with(|| {
                    self.program.block_label(&format!("{}_body", self.stem))
                });
                *expr = syntax::leave(next, None);
            }
            // In `let n = loop { step!() }`, a `break` in the macro may be the only one, of any type.
            Expr::Call(call) if self.has_value && is_unknown => {
                for operand in &mut call.args {
                    self.visit_expr_mut(operand);
                    if let Expr::Break(jump) = operand
                        && jump.label.is_some()
                        && jump.label == self.done
                    {
                        (jump.expr)
                            .get_or_insert_with(|| self.program.helper("no_tail", []).into());
                    }
                }
            }
            Expr::Block(inner) => self.within(inner.label.as_ref(), false, &mut inner.block),
            Expr::Loop(inner) => self.within(inner.label.as_ref(), true, &mut inner.body),
            Expr::While(inner) => {
                self.visit_expr_mut(&mut inner.cond);
                self.within(inner.label.as_ref(), true, &mut inner.body);
            }
            Expr::ForLoop(inner) => {
                self.visit_expr_mut(&mut inner.expr);
                self.within(inner.label.as_ref(), true, &mut inner.body);
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
