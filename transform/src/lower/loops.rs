//! Loops. Each becomes a block that starts with a label and ends by going to it.

use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lifetime, Stmt, parse_quote};

use super::{Context, Lowerer, Want};
use crate::ir::Shape;
use crate::ir::marker::Marker;
use crate::ir::tree::Kind;
use crate::ir::tree::{Construct, LoopLabels, Statement, Target};
use crate::ir::{Program, Role};
use crate::syntax::{self, take};

/// What the three kinds of loop have in common.
struct Loop {
    name: &'static str,
    keyword: Span,
    label: Option<syn::Label>,
    condition: Option<Expr>,
    body: syn::Block,
}

impl Lowerer<'_> {
    pub(super) fn plain_loop(&mut self, repeat: syn::ExprLoop, target: Target) {
        let syn::ExprLoop {
            label,
            loop_token,
            body,
            ..
        } = repeat;
        self.repeat(
            Loop {
                name: "Loop",
                keyword: loop_token.span,
                label,
                condition: None,
                body,
            },
            target,
            |_| {},
        );
    }

    pub(super) fn while_loop(&mut self, repeat: syn::ExprWhile, target: Target) {
        let syn::ExprWhile {
            label,
            while_token,
            cond,
            body,
            ..
        } = repeat;
        self.repeat(
            Loop {
                name: "While",
                keyword: while_token.span,
                label,
                condition: Some(*cond),
                body,
            },
            target,
            |_| {},
        );
    }

    pub(super) fn for_loop(&mut self, mut repeat: syn::ExprForLoop, target: Target) {
        if !self.suspends(&repeat.body) {
            return self.scoped(!matches!(target, Target::Tail), |this| {
                *repeat.expr = this.value(take(&mut repeat.expr), Context::default());
                this.send(Expr::ForLoop(repeat), target);
            });
        }
        let tag = crate::ir::take_tag(&mut repeat.attrs);
        let syn::ExprForLoop {
            label,
            for_token,
            pat,
            expr,
            body,
            ..
        } = repeat;
        let shape = match Shape::of(self.program, &expr) {
            Shape::Range => Shape::Range,
            items => Shape::Iterator(Box::new(items.item())),
        };
        let iterator = self.hidden("iterator", for_token.span, Role::Iterator, shape);
        tag.into_iter()
            .for_each(|tag| self.program.tags[tag].var = Some(iterator));
        let (some, mention) = (
            syn::Ident::new("Some", Span::call_site()),
            self.program.mention(iterator),
        );
        let next = self.program.mark(Marker::Next, [mention]);
        let condition = Some(parse_quote!(let #some(#pat) = #next));
        self.repeat(
            Loop {
                name: "For",
                keyword: for_token.span,
                label,
                condition,
                body,
            },
            target,
            |this| {
                let arguments = [
                    this.program.mention(iterator),
                    this.value(*expr, Context::HOISTING),
                ];
                this.temporaries.push(iterator);
                let start = this.program.mark(Marker::Iterate, arguments);
                this.plain(syntax::statement(start));
            },
        );
    }

    fn repeat(&mut self, mut repeat: Loop, target: Target, prepare: impl FnOnce(&mut Self)) {
        let label = repeat.label.map(|label| label.name);
        let mut jumps = Jumps {
            program: self.program,
            label: label.clone(),
            inside_another: false,
            has_value: !matches!(target, Target::Discard) && repeat.condition.is_none(),
            done: label,
            next: None,
        };
        jumps.visit_block_mut(&mut repeat.body);
        let next = jumps.next.take();
        let body = syntax::labelled(next.clone(), repeat.body);
        repeat
            .condition
            .iter_mut()
            .for_each(|condition| jumps.visit_expr_mut(condition));
        let (done, is_continued) = (jumps.done, jumps.next.is_some());
        if is_continued {
            self.program.refuse(
                repeat.keyword,
                "`#[suspend]` cannot `continue` a loop from its own condition: use `loop` and `if`",
            );
        }
        let block = self.collect(|this| {
            this.scoped(false, |this| {
                prepare(this);
                let head = this.label(
                    repeat.name,
                    Kind::Loop,
                    repeat.keyword,
                    repeat.name.to_lowercase(),
                );
                let done = done
                    .clone()
                    .unwrap_or_else(|| this.program.block_label("again"));
                this.loops.insert(head, LoopLabels { done, next });
                this.out.push(Statement::Label(head));
                let again = this.program.mark(Marker::Goto(head), []);
                match repeat.condition {
                    Some(condition) => {
                        let pass = vec![Stmt::Expr(body, None), syntax::statement(again)];
                        this.statement(syntax::conditional(condition, pass, None), Want::Nothing);
                    }
                    None => [body, again]
                        .into_iter()
                        .for_each(|step| this.statement(step, Want::Nothing)),
                }
            });
        });
        self.nested(
            Construct::Block(done, block),
            target,
            repeat.name,
            repeat.keyword,
        );
    }
}

/// Turns one loop's `break` and `continue` into a `break` out of the loop's block or its body's.
struct Jumps<'a> {
    program: &'a mut Program,
    label: Option<Lifetime>,
    inside_another: bool,
    /// The loop's value goes somewhere.
    has_value: bool,
    done: Option<Lifetime>,
    next: Option<Lifetime>,
}

impl Jumps<'_> {
    fn is_ours(&self, label: &Option<Lifetime>) -> bool {
        if label.is_some() {
            *label == self.label
        } else {
            !self.inside_another
        }
    }

    /// Visits something with a label of its own, which may hide ours.
    fn within(&mut self, label: Option<&syn::Label>, is_loop: bool, block: &mut syn::Block) {
        let outside = (self.label.clone(), self.inside_another);
        self.label
            .take_if(|ours| label.is_some_and(|label| label.name == *ours));
        self.inside_another |= is_loop;
        self.visit_block_mut(block);
        (self.label, self.inside_another) = outside;
    }
}

impl VisitMut for Jumps<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Break(jump) if self.is_ours(&jump.label) => {
                jump.label = Some(
                    self.done
                        .get_or_insert_with(|| self.program.block_label("done"))
                        .clone(),
                );
                jump.expr
                    .iter_mut()
                    .for_each(|value| self.visit_expr_mut(value));
            }
            Expr::Continue(jump) if self.is_ours(&jump.label) => {
                *expr = syntax::leave(
                    self.next
                        .get_or_insert_with(|| self.program.block_label("next")),
                    None,
                );
            }
            // The loop may have no other `break`, and then its value has any type.
            call if self.has_value
                && matches!(
                    self.program.marker(call).as_deref(),
                    Some(Marker::Unknown(_))
                ) =>
            {
                visit_mut::visit_expr_mut(self, call);
                for operand in super::value::operands_of(call) {
                    if let Expr::Break(jump) = operand
                        && jump.label == self.done
                    {
                        jump.expr
                            .get_or_insert_with(|| Box::new(self.program.helper("nothing", [])));
                    }
                }
            }
            Expr::Block(inner) => self.within(inner.label.as_ref(), false, &mut inner.block),
            Expr::Loop(inner) => self.within(inner.label.as_ref(), true, &mut inner.body),
            Expr::While(syn::ExprWhile {
                label,
                cond: head,
                body,
                ..
            })
            | Expr::ForLoop(syn::ExprForLoop {
                label,
                expr: head,
                body,
                ..
            }) => {
                self.visit_expr_mut(head);
                self.within(label.as_ref(), true, body);
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
