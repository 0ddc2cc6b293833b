//! A `match` whose guards await.
//!
//! A guard runs between testing a pattern and moving its bindings, where no arm of a machine can
//! start. So the `match` leaves to have that guard answered, and is then tried again from the top.
//! Two counters let it pass over the guards that it has asked already.

use syn::visit_mut::VisitMut;
use syn::{Expr, Stmt, parse_quote};

use super::{Context, Lowerer, Want};
use crate::ir::Shape;
use crate::ir::marker::Marker;
use crate::ir::place::{self, Place};
use crate::ir::{Program, Role, Use, Var};
use crate::ir::{pattern, query};
use crate::syntax::{self, take};

impl Lowerer<'_> {
    /// The `match` as a loop in which no guard suspends.
    pub(super) fn awaiting_guards(&mut self, mut choice: syn::ExprMatch, want: Want) -> Expr {
        let span = choice.match_token.span;

        *choice.expr = self.place(take(&mut choice.expr), Context::HOISTING);
        self.settle(&mut choice.expr);
        let binds = |arm: &syn::Arm| arm.guard.is_some() && !pattern::bindings(&arm.pat).is_empty();
        if let Some(place) = Place::of(self.program, &choice.expr) {
            self.program[place.root.var].needs_place = true;
        } else if choice.arms.iter().any(binds) {
            // A guard points into the value while it waits, so a constant must not be on the stack.
            let root = place::root_mut(&mut choice.expr);
            let borrowed = self.operand(syntax::borrow(take(root), false));
            *root = parse_quote!((*#borrowed));
        }
        let [asked, answered, verdict] = ["asked", "answered", "verdict"].map(|name| {
            let var = self.hidden(name, span, Role::Operand, Shape::Scalar);
            self.program[var].mutable = true;
            var
        });
        let retry = self.program.block_label("matching");
        let mut questions = Vec::new();
        for arm in &mut choice.arms {
            let Some((_, guard)) = &mut arm.guard else {
                continue;
            };
            let [count, counted, known] =
                [asked, asked, answered].map(|var| self.program.mention(var));
            let is_new: Expr = parse_quote!(({ #count += 1; #counted > #known }));
            if !self.suspends(&**guard) {
                **guard = parse_quote!(#is_new && (#guard));
                continue;
            }
            let label = self.program.block_label("guard");
            let mut question = take(guard);
            let views = self.views(&arm.pat, &mut question);
            let [known, counted, last, count, answer] =
                [answered, asked, answered, asked, verdict].map(|var| self.program.mention(var));
            **guard = parse_quote!(if #is_new {
                #(#views;)*
                #known = #counted;
                break #label
            } else {
                #count == #last && #answer
            });
            questions.push((label, self.as_condition(question)));
        }
        let choice = Expr::Match(choice);
        let leave = |value| syntax::statement(syntax::leave(&retry, value));
        let mut body = match want {
            Want::Nothing => vec![Stmt::Expr(choice, None), leave(None)],
            Want::Dropped => vec![syntax::statement(choice), leave(None)],
            Want::Value => vec![leave(Some(choice))],
        };
        for (label, question) in questions {
            let left = syntax::labelled(Some(label), syntax::braces(body));
            let answer = syntax::assignment(self.program.mention(verdict), question);
            body = vec![
                Stmt::Expr(left, None),
                answer,
                parse_quote!(continue #retry;),
            ];
        }
        body.insert(0, self.program.binding(asked, parse_quote!(0)));
        for (var, start) in [(answered, parse_quote!(0)), (verdict, parse_quote!(false))] {
            self.send(start, crate::ir::tree::Target::Let(var));
        }
        let mut repeat: syn::ExprLoop = parse_quote!(#retry: loop {});
        (repeat.loop_token.span, repeat.body.stmts) = (span, body);
        Expr::Loop(repeat)
    }

    /// Makes `guard` see the pattern's bindings through views, and gives the code that fills them.
    fn views(&mut self, pat: &syn::Pat, guard: &mut Expr) -> Vec<Expr> {
        if let Some(Expr::Let(test)) = syntax::conjuncts(guard)
            .into_iter()
            .find(|link| matches!(link, Expr::Let(_)))
        {
            let message =
                "`#[suspend]` cannot await in an `if let` guard: move the `if let` into the arm";
            self.program.refuse(test.let_token.span, message);
        }
        let mentioned: Vec<Var> = query::mentions(&*guard)
            .iter()
            .map(|mention| mention.var)
            .collect();
        let bindings = pattern::bindings(pat)
            .into_iter()
            .filter(|binding| mentioned.contains(binding));
        let fill = |binding: Var| {
            let (ident, shape) = (
                self.program[binding].ident.clone(),
                self.program[binding].shape.clone(),
            );
            let view = self.program.declare(ident, Role::View, shape);
            self.temporaries.push(view);
            Redirect {
                program: self.program,
                binding,
                view,
            }
            .visit_expr_mut(guard);
            let both = [view, binding].map(|var| self.program.mention(var));
            self.program.mark(Marker::See, both)
        };
        bindings.map(fill).collect()
    }
}

struct Redirect<'a> {
    program: &'a mut Program,
    binding: Var,
    view: Var,
}

impl VisitMut for Redirect<'_> {
    fn visit_ident_mut(&mut self, ident: &mut syn::Ident) {
        if Use::of_ident(ident).is_some_and(|mention| mention.var == self.binding) {
            *ident = self.program.mention_at(self.view, ident.span());
        }
    }
}
