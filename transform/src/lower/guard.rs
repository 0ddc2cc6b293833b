//! A `match` whose guards await.
//!
//! A guard runs between testing a pattern and moving its bindings, where no arm of a machine can
//! start. So the `match` leaves to have that guard answered, and is then tried again from the top.
//! Two counters let it pass over the guards that it has asked already. For
//! `match job { Job::Save(path) if exists(path).await => .. }` that is
//!
//! ```text
//! 'matching: loop {
//!     let mut asked = 0;
//!     'guard: {
//!         break 'matching match job {
//!             Job::Save(path) if (if { asked += 1; asked > answered } {
//!                 see(view, path);
//!                 answered = asked;
//!                 break 'guard
//!             } else {
//!                 asked == answered && verdict
//!             }) => ..
//!         };
//!     }
//!     verdict = exists(view).await;
//! }
//! ```

use syn::{Expr, Stmt, parse_quote};

use super::{Context, Lowerer, Want};
use crate::ir::place::{self, Place};
use crate::ir::{Role, Shape, Var, marker::Marker, pattern, query, tree::Target};
use crate::syntax::{self, take};

impl Lowerer<'_> {
    /// The `match` as a loop in which no guard suspends.
    pub(super) fn awaiting_guards(&mut self, mut choice: syn::ExprMatch, want: Want) -> Expr {
        let span = choice.match_token.span;
        *choice.expr = self.place(take(&mut choice.expr), Context::HOISTING);
        let guards = Vec::from_iter(choice.arms.iter().filter_map(syntax::guard));
        self.keeps_its_way(place::base(&choice.expr), &guards);
        self.late_place(&mut choice.expr);
        let binds = |arm: &syn::Arm| arm.guard.is_some() && !pattern::bindings(&arm.pat).is_empty();
        let matched = Place::of(self.program, &choice.expr).map(|place| place.root.var);
        if let Some(var) = matched {
            self.program[var].needs_place = true;
        } else if choice.arms.iter().any(binds) {
            // A guard points into the value while it waits, so a constant must not be on the stack.
            let root = place::root_mut(&mut choice.expr);
            let borrowed = self.operand(syntax::borrow(take(root), false));
            *root = parse_quote!((*#borrowed));
        }
        let [asked, answered, verdict] = ["asked", "answered", "verdict"].map(|name| {
            let var = self.hidden(None, name, span, Role::Operand);
            (self.program[var].shape, self.program[var].mutable) = (Shape::Scalar, true);
            var
        });
        let retry = self.program.block_label("matching");
        let mut questions = Vec::new();
        for arm in &mut choice.arms {
            let Some((_, guard)) = &mut arm.guard else {
                continue;
            };
            let counters = [asked, asked, answered].map(|it| self.program.mention(it));
            let is_new = syntax::fill(parse_quote! { ({ _ += 1; _ > _ }) }, counters);
            if !self.suspends(&**guard) {
                **guard = parse_quote!(#is_new && (#guard));
                continue;
            }
            let label = self.program.block_label("guard");
            let mut question = take(guard);
            let views = self.views(&arm.pat, &mut question, matched);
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
            let again = parse_quote!(continue #retry;);
            body = vec![Stmt::Expr(left, None), answer, again];
        }
        body.insert(0, self.program.binding(asked, parse_quote!(0)));
        self.send(parse_quote!(0), Target::Let(answered));
        self.send(parse_quote!(false), Target::Let(verdict));
        let mut repeat: syn::ExprLoop = parse_quote!(#retry: loop {});
        (repeat.loop_token.span, repeat.body.stmts) = (span, body);
        Expr::Loop(repeat)
    }

    /// Makes `guard` see the pattern's bindings through views, and gives the code that fills them.
    fn views(&mut self, pat: &syn::Pat, guard: &mut Expr, matched: Option<Var>) -> Vec<Expr> {
        for test in syntax::lets(guard) {
            let message =
                "`#[suspend]` cannot await in an `if let` guard: move the `if let` into the arm";
            self.program.refuse(test.let_token.span, message);
        }
        let mut bindings = pattern::bindings(pat);
        bindings.retain(|&var| query::mentions(&*guard).iter().any(|it| it.var == var));
        let fill = |binding: Var| {
            let seen = &self.program[binding];
            let view = (self.program).declare(seen.ident.clone(), Role::View, seen.shape.clone());
            self.program[view].begun_on.extend(matched);
            self.temporaries.push(view);
            (self.program).remention(guard, |var| (var == binding).then_some(view));
            let both = [view, binding].map(|var| self.program.mention(var));
            self.program.mark(Marker::See, both)
        };
        bindings.into_iter().map(fill).collect()
    }
}
