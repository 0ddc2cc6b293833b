//! Expressions that give a value. Each is left without a suspension point.

use syn::{BinOp, Expr, Lit, Stmt, parse_quote, spanned::Spanned};

use super::{Context, Lowerer, Want};
use crate::guess::methods;
use crate::ir::{Program, Role, Shape, Use, place, reach, tree::Target};
use crate::syntax::{self, bare, is_construct, take};

impl Lowerer<'_> {
    /// Writes statements for all that comes before the expression's last suspension point, and
    /// gives what is left of it.
    pub(super) fn value(&mut self, mut expr: Expr, context: Context) -> Expr {
        let suspends = self.suspends(&expr);
        if !suspends && !context.hoists && !context.extends {
            return expr;
        }
        if suspends
            && is_construct(&expr)
            && (self.branches_suspend(&expr) || self.is_select(&expr))
        {
            return self.through_variable(expr, None, context.hoisting(true));
        }
        if place::base(&expr).is_some() {
            return self.place(expr, context.inner());
        }
        // The arms that pass on `context` itself are those through which a `let` extends a temporary.
        match &mut expr {
            Expr::Paren(_) | Expr::Group(_) if suspends => {
                return self.value(take(syntax::bare_mut(&mut expr)), context);
            }
            Expr::Paren(_) | Expr::Group(_) => {
                self.operands([syntax::bare_mut(&mut expr)], context)
            }
            Expr::Cast(cast) => self.operands([&mut *cast.expr], context),
            Expr::Await(wait) => {
                let stem = self.stem(&wait.base);
                let output = self.hidden(stem, "output", wait.await_token.span, Role::Operand);
                self.suspend(wait.clone(), Some(output), false);
                return self.program.mention(output);
            }
            Expr::Reference(borrow) => self.borrow(borrow, context),
            Expr::RawAddr(address) => *address.expr = self.place(take(&mut address.expr), context),
            Expr::Array(array) => self.operands(&mut array.elems, context),
            Expr::Tuple(tuple) => self.operands(&mut tuple.elems, context),
            Expr::Struct(literal) => self.structure(literal, context),
            Expr::Repeat(array) => self.operands([&mut *array.expr], context.inner()),
            Expr::Try(question) => self.operands([&mut *question.expr], context.inner()),
            Expr::Unary(unary) => self.operands([&mut *unary.expr], context.inner()),
            Expr::Range(range) => {
                // `a..b` is a struct's literal, and `a..=b` is a call.
                let is_literal = matches!(range.limits, syn::RangeLimits::HalfOpen(_));
                let context = context.inner().extending(context.extends && is_literal);
                self.operands(ends_of(range), context);
            }
            Expr::Return(jump) => self.departing(&mut jump.expr, Some(self.program.output.clone())),
            Expr::Break(jump) => self.departing(&mut jump.expr, None),
            Expr::Binary(it) if syntax::is_lazy(&it.op) && self.suspends(&*it.right) => {
                return self.through_variable(self.short_circuit(it), None, Context::ALONE);
            }
            Expr::Binary(it) => match it.op {
                op if syntax::is_lazy(&op) => *it.left = self.condition(take(&mut it.left)),
                op if syntax::is_comparison(&op) => self.comparison(it, context.inner()),
                op if syntax::is_compound_assignment(&op) => self.update(it, context.inner()),
                _ => self.operands([&mut *it.left, &mut *it.right], context.of_call()),
            },
            Expr::Assign(it) => self.assignment(&mut it.left, &mut it.right, context.inner()),
            Expr::Call(_) => return self.call(expr, context),
            Expr::MethodCall(_) => {
                let is_stream = context.is_stream || methods::is_stream_chain(&expr, false);
                return self.invocation(expr, context.of_call(), is_stream);
            }
            _ => self.whole(&mut expr, context),
        }
        expr
    }

    fn borrow(&mut self, borrow: &mut syn::ExprReference, context: Context) {
        let (place, is_mutable) = (&mut *borrow.expr, borrow.mutability.is_some());
        let is_none = |it: &Expr| syntax::ident_of(it).is_some_and(|it| it == "None");
        let is_array = |it: &Expr| matches!(bare(it), Expr::Array(_) | Expr::Repeat(_));
        match syntax::bare_mut(place) {
            // What is borrowed mutably is no constant: `&mut [0; 8]`, and `&mut [0; 8][..n]` too.
            value
                if is_mutable && (!self.is_place(value) || is_none(value))
                    || self.program.is_unknown(value) =>
            {
                *place = self.temporary(take(place), is_mutable, context)
            }
            Expr::Index(slice)
                if is_mutable && is_array(&slice.expr) && !self.suspends(&*slice.index) =>
            {
                *slice.expr = self.temporary(take(&mut slice.expr), true, context);
                self.operands([&mut *slice.index], context.inner());
            }
            // In rustc's frame `&[0; 8]` happens to be aligned, and drivers have come to rely on that.
            buffer if context.hoists && is_constant_buffer(buffer) => {
                let aligned = self.program.helper("Aligned", [take(buffer)]);
                *place = parse_quote!(#aligned.0);
            }
            _ => *place = self.place(take(place), context),
        }
    }

    fn structure(&mut self, literal: &mut syn::ExprStruct, context: Context) {
        let waited_for = literal.rest.as_deref().filter(|&base| self.suspends(base));
        let fields = literal.fields.iter_mut().map(|field| &mut field.expr);
        let borrows = self.operands_before(fields.collect(), waited_for, context);
        let Some(base) = &mut literal.rest else {
            return self.end_borrows(borrows);
        };
        **base = self.place(take(base), context.inner());
        self.end_borrows(borrows);
        // In the frame, the base of `Job { id, ..Default::default() }` has no expected type. So a
        // pattern names that: `match Default::default() { base @ Job { .. } => base }`.
        if let (true, Expr::Call(hold)) = (place::is_hold(self.program, base), &mut **base) {
            let var = self.hidden(None, "base", literal.brace_token.span.open(), Role::Operand);
            let (name, bound) = (&literal.path, self.program.mention(var));
            let pat = parse_quote!(#bound @ #name { .. });
            let arm = syntax::arm(pat, None, self.program.mention(var));
            hold.args[1] = syntax::choice(self.as_value(take(&mut hold.args[1])), vec![arm]);
        }
        if context.is_own_scope {
            self.settle(base);
        }
    }

    /// The operand of `return` or `break`, after which nothing of its statement runs.
    fn departing(&mut self, value: &mut Option<Box<Expr>>, written_type: Option<syn::Type>) {
        let Some(value) = value else { return };
        **value = match is_construct(bare(value)) && self.suspends(&**value) {
            true => self.through_variable(take(value), written_type, Context::ALONE),
            false => self.value(take(value), Context::ALONE),
        };
    }

    /// `let value = construct;`, for a block, a branch or a loop that suspends inside an expression.
    pub(super) fn through_variable(
        &mut self,
        construct: Expr,
        ty: Option<syn::Type>,
        context: Context,
    ) -> Expr {
        let is_used = ty.is_some() || has_value(self.program, &construct);
        let want = if is_used { Want::Value } else { Want::Dropped };
        let var = self.hidden(None, "value", syntax::own_span(&construct), Role::Operand);
        self.program[var].shape = ty.as_ref().map_or(Shape::Unknown, Shape::of_type);
        self.program[var].written_type = ty;
        self.deliver(construct, Target::Let(var), context.wanting(want));
        self.program.mention(var)
    }

    /// Lowers what an `if` or a `&&` tests, which drops its temporaries before either goes on.
    pub(super) fn condition(&mut self, condition: Expr) -> Expr {
        let is_own = self.suspends(&condition) && self.has_operand_before_temporary(&condition);
        self.closed(|this| this.value(condition, Context::ALONE.hoisting(is_own).own_scope(is_own)))
    }

    /// A guard or an operand of `&&`, in a form that is a condition wherever it stands.
    pub(super) fn as_condition(&self, test: Expr) -> Expr {
        match self.has_operand_before_temporary(&test) {
            true => syntax::fill(parse_quote!(if _ { true } else { false }), [test]),
            false => test,
        }
    }

    /// `a && b` as `if a { b } else { false }`, and `a || b` as `if a { true } else { b }`.
    fn short_circuit(&self, binary: &mut syn::ExprBinary) -> Expr {
        let (span, is_or) = (binary.op.span(), matches!(binary.op, BinOp::Or(_)));
        let decided = syn::LitBool::new(is_or, span);
        let (then, otherwise) = match (self.as_condition(take(&mut binary.right)), is_or) {
            (right, true) => (parse_quote!(#decided), right),
            (right, false) => (right, parse_quote!(#decided)),
        };
        let keyword = proc_macro2::Span::call_site().located_at(span);
        let then = Stmt::Expr(then, None);
        syntax::conditional(keyword, take(&mut binary.left), vec![then], Some(otherwise))
    }

    /// A comparison borrows its operands, unless they are primitive.
    fn comparison(&mut self, binary: &mut syn::ExprBinary, context: Context) {
        let (left, right) = (&mut *binary.left, &mut *binary.right);
        let (waits, is_copy) = (self.suspends(&*right), self.shape(left).is_copy());
        *left = self.compared(take(left), context.hoisting(waits));
        let is_changed =
            Use::of(left).is_some_and(|it| self.changed_in(&[right]).contains_key(&it.var));
        if waits && is_copy {
            *left = self.spill(take(left));
        } else if waits && (is_changed || place::base(left).is_some()) {
            // `rows[0] == next().await` runs its `Index` first, and only once.
            let side = (self.program).helper("Left", [syntax::borrow(take(left), false)]);
            let kept = self.operand(parse_quote!(#side.kept()));
            *left = syntax::dereference(self.as_value(kept));
        } else if waits {
            self.settle(left);
        }
        *right = self.compared(take(right), context);
    }

    fn compared(&mut self, side: Expr, context: Context) -> Expr {
        match self.shape(&side).is_copy() {
            true => self.value(side, context),
            false => self.place(side, context),
        }
    }

    /// Whether a construct that suspends must be opened up. Where only its head does, as in
    /// `if ready().await { 1 } else { 2 }`, it can stay, and its branches keep their expected type.
    pub(super) fn branches_suspend(&self, construct: &Expr) -> bool {
        match construct {
            Expr::If(branch) => {
                syntax::lets(&branch.cond).count() > 0
                    || self.suspends(&branch.then_branch)
                    || syntax::otherwise(branch).is_some_and(|other| self.suspends(other))
            }
            Expr::Match(choice) => choice.arms.iter().any(|arm| {
                self.suspends(&*arm.body) || syntax::guard(arm).is_some_and(|it| self.suspends(it))
            }),
            _ => true,
        }
    }

    /// Lowers a construct whose branches do not suspend, and hoists the temporaries that outlive it.
    fn whole(&mut self, construct: &mut Expr, context: Context) {
        let has_long_tail = |block| context.hoists && self.has_long_tail(block);
        let of_branches =
            context.hoisting_only(syntax::block_of(construct).is_some_and(has_long_tail));
        match construct {
            Expr::Match(choice) if context.hoists || self.suspends(&*choice.expr) => {
                // While a guard runs the value is still whole, as if `_` had matched it.
                let guards = choice.arms.iter().filter_map(syntax::guard);
                let unbound = Vec::from_iter(guards.map(|_| parse_quote!(_)));
                let patterns = choice.arms.iter().map(|arm| &arm.pat).chain(&unbound);
                let arms = Vec::from_iter(patterns.map(|pat| (pat, context.hoists)));
                *choice.expr = self.scrutinee(take(&mut choice.expr), &arms, context.inner());
            }
            Expr::If(it) if self.suspends(&*it.cond) => {
                *it.cond = self.condition(take(&mut it.cond))
            }
            Expr::If(branch) if context.hoists && self.has_long_scrutinee(branch) => {
                if let Expr::Let(test) = &mut *branch.cond {
                    let arms = [(&*test.pat, true), (&parse_quote!(_), true)];
                    *test.expr = self.scrutinee(take(&mut test.expr), &arms, Context::HOISTING);
                }
            }
            _ => {}
        }
        for branch in syntax::branches_mut(construct) {
            *branch = self.value(take(branch), of_branches);
        }
    }
}

pub fn ends_of(range: &mut syn::ExprRange) -> Vec<&mut Expr> {
    let ends = range.start.iter_mut().chain(&mut range.end);
    ends.map(|end| &mut **end).collect()
}

/// Whether it is an array of bytes that are written out, such as `[0; 8]`.
fn is_constant_buffer(expr: &Expr) -> bool {
    let is_byte = |element: &Expr| {
        matches!(element, Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. })
            if matches!(number.suffix(), "" | "u8") && number.base10_parse::<u8>().is_ok())
    };
    match expr {
        Expr::Array(array) => array.elems.len() >= 4 && array.elems.iter().all(is_byte),
        Expr::Repeat(array) => is_byte(&array.expr),
        _ => false,
    }
}

/// Whether some branch of a construct ends in an expression.
pub fn has_value(program: &Program, expr: &Expr) -> bool {
    let has_value = |expr: &Expr| has_value(program, expr);
    let block_has_value = |block| syntax::tail(block).is_some_and(has_value);
    match bare(expr) {
        _ if reach::never_ends(program, expr) => false,
        Expr::If(branch) => syntax::otherwise(branch)
            .is_some_and(|otherwise| has_value(otherwise) || block_has_value(&branch.then_branch)),
        Expr::Match(choice) => choice.arms.iter().any(|arm| has_value(&arm.body)),
        Expr::While(_) | Expr::ForLoop(_) => false,
        other => syntax::block_of(other).is_none_or(block_has_value),
    }
}
