//! Expressions that give a value. Each is left without a suspension point.

use syn::{BinOp, Expr, Lit, parse_quote};

use super::{Context, Lowerer, Want};
use crate::ir::Shape;
use crate::ir::tree::Target;
use crate::ir::{Role, Use};
use crate::ir::{place, query};
use crate::syntax::{self, bare, is_construct, take};

impl Lowerer<'_> {
    /// Writes statements for all that comes before the expression's last suspension point, and
    /// gives what is left of it.
    pub(super) fn value(&mut self, mut expr: Expr, context: Context) -> Expr {
        let suspends = self.suspends(&expr);
        if !suspends && !context.hoists && !context.extends {
            return expr;
        }
        if suspends && self.only_head_suspends(&expr) && !self.is_select(&expr) {
            self.whole(&mut expr, context);
            return expr;
        }
        if suspends && is_construct(&expr) {
            return self.through_variable(expr, None, context.hoisting(true));
        }
        if place::base(&expr).is_some() {
            return self.place(expr, context.inner());
        }
        match &mut expr {
            Expr::Paren(_) | Expr::Group(_) if suspends => {
                return self.value(take(syntax::bare_mut(&mut expr)), context);
            }
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. }) => self.operands([&mut **expr], context),
            Expr::Await(wait) => {
                let output = self.hidden(
                    "output",
                    wait.await_token.span,
                    Role::Operand,
                    Shape::Unknown,
                );
                self.suspend(wait.clone(), Some(output), false);
                return self.program.mention(output);
            }
            Expr::Reference(borrow)
                if borrow.mutability.is_some() && !place::is_place(self.program, &borrow.expr) =>
            {
                *borrow.expr = self.temporary(take(&mut borrow.expr), context);
            }
            // In `&mut [0; 8][..n]`, the array is no constant either.
            Expr::Reference(borrow)
                if borrow.mutability.is_some()
                    && slices_array(&borrow.expr)
                    && !self.suspends(&*borrow.expr) =>
            {
                if let Expr::Index(slice) = syntax::bare_mut(&mut borrow.expr) {
                    *slice.expr = self.temporary(take(&mut slice.expr), context);
                    self.operands([&mut *slice.index], context.inner());
                }
            }
            Expr::Reference(borrow) if context.hoists && is_constant_buffer(&borrow.expr) => {
                let aligned = self.program.helper("Aligned", [take(&mut borrow.expr)]);
                *borrow.expr = parse_quote!(#aligned.0);
            }
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. }) => {
                **expr = self.place(take(expr), context);
            }
            Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                self.operands(elems.iter_mut(), context);
            }
            Expr::Struct(literal) => self.structure(literal, context),
            Expr::Repeat(syn::ExprRepeat { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => {
                self.operands([&mut **expr], context.inner())
            }
            Expr::Range(range) => {
                let ends = range.start.iter_mut().chain(&mut range.end);
                // `a..b` is a struct's literal, and `a..=b` is a call.
                let extends =
                    context.extends && matches!(range.limits, syn::RangeLimits::HalfOpen(_));
                self.operands(
                    ends.map(|end| &mut **end),
                    Context {
                        extends,
                        ..context.inner()
                    },
                );
            }
            Expr::Return(syn::ExprReturn {
                expr: Some(value), ..
            }) => {
                **value = self.departing(take(value), Some(self.program.output.clone()));
            }
            Expr::Break(syn::ExprBreak {
                expr: Some(value), ..
            }) => **value = self.departing(take(value), None),
            Expr::Binary(binary)
                if syntax::is_lazy(&binary.op) && self.suspends(&*binary.right) =>
            {
                *binary.right = self.as_condition(take(&mut binary.right));
                return self.through_variable(short_circuit(binary), None, Context::default());
            }
            Expr::Binary(binary) => self.binary(binary, context.of_call()),
            Expr::Assign(assignment) => {
                self.assignment(&mut assignment.left, &mut assignment.right, context.inner())
            }
            Expr::Call(_) => return self.call(expr, context),
            Expr::MethodCall(_) => return self.invocation(expr, context.of_call()),
            Expr::Block(_) | Expr::Unsafe(_) | Expr::If(_) | Expr::Match(_) => {
                self.whole(&mut expr, context)
            }
            _ => {}
        }
        expr
    }

    /// Lowers operands that are evaluated from left to right.
    pub(super) fn operands<'e>(
        &mut self,
        operands: impl IntoIterator<Item = &'e mut Expr>,
        context: Context,
    ) {
        self.operands_before(operands.into_iter().collect(), false, context);
    }

    fn operands_before(&mut self, operands: Vec<&mut Expr>, suspension: bool, context: Context) {
        let last = operands
            .iter()
            .rposition(|operand| self.suspends(&**operand));
        let count = operands.len();
        for (position, operand) in operands.into_iter().enumerate() {
            let waits = suspension || Some(position) < last;
            let value = self.value(
                take(operand),
                Context {
                    is_own_scope: false,
                    ..context.hoisting(waits)
                },
            );
            // Nothing can fail after the last operand, so it needs no turn among the temporaries.
            *operand = match context.is_own_scope && position + 1 == count && !suspension {
                true => self.spill(value),
                false => self.keep(value, waits, context),
            };
        }
    }

    /// Keeps an operand for the expression in `context`, if it `waits` for a later one.
    pub(super) fn keep(&mut self, value: Expr, waits: bool, context: Context) -> Expr {
        if !context.is_own_scope || self.can_wait(&value) && Use::of(&value).is_none() {
            return if waits { self.spill(value) } else { value };
        }
        let var = self.hidden(
            "operand",
            self.span_of(&value),
            Role::Temporary,
            Shape::of(self.program, &value),
        );

        self.temporaries.push(var);
        let temporary = self.program.mention(var);
        self.plain(syntax::assignment(temporary, value));
        self.program.mention(var)
    }

    fn structure(&mut self, literal: &mut syn::ExprStruct, context: Context) {
        let waits = literal
            .rest
            .as_ref()
            .is_some_and(|base| self.suspends(&**base));
        self.operands_before(
            literal
                .fields
                .iter_mut()
                .map(|field| &mut field.expr)
                .collect(),
            waits,
            context,
        );
        if let Some(base) = &mut literal.rest {
            **base = self.place(take(base), context.inner());
            if let (true, Expr::Call(hold)) = (place::is_hold(self.program, base), &mut **base) {
                // In the frame the base has no expected type, so a pattern names it.
                let var = self.hidden(
                    "base",
                    literal.brace_token.span.open(),
                    Role::Operand,
                    Shape::Unknown,
                );
                let (name, [bound, value]) = (
                    &literal.path,
                    [var, var].map(|var| self.program.mention(var)),
                );
                let arm = syntax::arm(parse_quote!(#bound @ #name { .. }), None, value);
                hold.args[1] = syntax::choice(self.as_value(take(&mut hold.args[1])), vec![arm]);
            }
            if context.is_own_scope {
                self.settle(base);
            }
        }
    }

    /// The operand of `return` or `break`, after which nothing of its statement runs.
    fn departing(&mut self, value: Expr, written_type: Option<syn::Type>) -> Expr {
        match is_construct(bare(&value)) && self.suspends(&value) {
            true => self.through_variable(value, written_type, Context::default()),
            false => self.value(value, Context::default()),
        }
    }

    pub(super) fn through_variable(
        &mut self,
        construct: Expr,
        written_type: Option<syn::Type>,
        context: Context,
    ) -> Expr {
        let shape = written_type.as_ref().map_or(Shape::Unknown, Shape::of_type);
        let want = if written_type.is_some() || has_value(&construct) {
            Want::Value
        } else {
            Want::Dropped
        };
        let var = self.hidden("value", syntax::own_span(&construct), Role::Operand, shape);
        self.program[var].written_type = written_type;
        self.deliver(construct, Target::Let(var), Context { want, ..context });
        self.program.mention(var)
    }

    /// Evaluates `value` now, unless evaluating it after the suspension comes to the same.
    pub(super) fn spill(&mut self, mut value: Expr) -> Expr {
        match &mut value {
            value if self.can_wait(value) => {}
            Expr::Reference(borrow) if place::is_hold(self.program, &borrow.expr) => {
                self.settle(&mut borrow.expr)
            }
            // Left around its operand, the variant still passes on the expected type.
            Expr::Call(call) if syntax::ident_of(&call.func).is_some_and(|name| name == "Some") => {
                call.args
                    .iter_mut()
                    .for_each(|inner| *inner = self.spill(take(inner)));
            }
            _ => return self.operand(value),
        }
        value
    }

    /// `let operand = value;`
    pub(super) fn operand(&mut self, value: Expr) -> Expr {
        let shape = Shape::of(self.program, &value);

        let var = self.hidden("operand", self.span_of(&value), Role::Operand, shape);
        self.send(value, Target::Let(var));
        self.program.mention(var)
    }

    fn can_wait(&self, value: &Expr) -> bool {
        let stays = |mention: Use| !self.last_uses.contains(&mention);
        let is_fixed = |mention: Use| !self.program[mention.var].mutable && stays(mention);
        match (bare(value), Use::of(value)) {
            (_, Some(mention)) => {
                self.program[mention.var].role == Role::Operand || is_fixed(mention)
            }
            (Expr::Path(path), _) => path.path.is_ident("None") || !syntax::is_constructor(value),
            (Expr::Reference(borrow), _) if Use::of(&borrow.expr).is_some() => true,
            (Expr::Call(call), _)
                if matches!(call.args.first(), Some(Expr::Closure(_))) && call.args.len() == 1 =>
            {
                is_boxing(&call.func) && self.can_wait(&call.args[0])
            }
            (Expr::Closure(closure), _) => (query::mentions(value).into_iter())
                .filter(|mention| self.program[mention.var].depth == 0)
                .all(|mention| {
                    if closure.capture.is_some() {
                        is_fixed(mention)
                    } else {
                        stays(mention)
                    }
                }),
            _ => query::is_literal(value),
        }
    }

    /// Keeps an operand's variable from being taken for a place, which would outlive its statement.
    pub(super) fn as_value(&mut self, value: Expr) -> Expr {
        match Use::of(&value).map(|mention| &self.program[mention.var]) {
            Some(variable) if variable.role == Role::Operand && !variable.shape.is_copy() => {
                self.program.mark(crate::ir::marker::Marker::Moved, [value])
            }
            _ => value,
        }
    }

    fn binary(&mut self, binary: &mut syn::ExprBinary, context: Context) {
        match binary.op {
            BinOp::And(_) | BinOp::Or(_) => *binary.left = self.condition(take(&mut binary.left)),
            operator if syntax::is_comparison(&operator) => {
                self.comparison(binary, context.inner())
            }
            operator if syntax::is_compound_assignment(&operator) => {
                self.compound_assignment(binary, context.inner())
            }
            _ => self.operands([&mut *binary.left, &mut *binary.right], context),
        }
    }

    pub(super) fn condition(&mut self, mut condition: Expr) -> Expr {
        let is_own_scope =
            self.suspends(&condition) && self.has_operand_before_temporary(&mut condition);
        self.closed(|this| {
            this.value(
                condition,
                Context {
                    hoists: is_own_scope,
                    is_own_scope,
                    ..Context::default()
                },
            )
        })
    }

    /// A comparison borrows its operands, unless they are primitive.
    fn comparison(&mut self, binary: &mut syn::ExprBinary, context: Context) {
        let waits = self.suspends(&*binary.right);
        let left = take(&mut binary.left);
        let context_of_left = context.hoisting(waits);
        *binary.left = if Shape::of(self.program, &left).is_copy() {
            let left = self.value(left, context_of_left);
            if waits { self.spill(left) } else { left }
        } else {
            let mut left = self.place(left, context_of_left);
            let is_changed = self.may_change(&left, &binary.right);
            // `rows[0] == next().await` runs its `Index` first, and only once.
            if waits && (is_changed || place::base(&left).is_some()) {
                let side = self.program.helper("Left", [syntax::borrow(left, false)]);
                let kept = self.operand(parse_quote!(#side.kept()));
                left = syntax::dereference(self.as_value(kept));
            } else if waits {
                self.settle(&mut left);
            }
            left
        };
        *binary.right = match take(&mut binary.right) {
            right if Shape::of(self.program, &right).is_copy() => self.value(right, context),
            right => self.place(right, context),
        };
    }

    /// Such a construct can stay where it is, and its branches keep their expected type.
    pub(super) fn only_head_suspends(&self, construct: &Expr) -> bool {
        match construct {
            Expr::If(branch) => {
                let binds = syntax::conjuncts(&branch.cond)
                    .iter()
                    .any(|link| matches!(link, Expr::Let(_)));
                !binds
                    && !self.suspends(&branch.then_branch)
                    && !branch
                        .else_branch
                        .iter()
                        .any(|(_, other)| self.suspends(&**other))
            }
            Expr::Match(choice) => {
                let mut code = choice
                    .arms
                    .iter()
                    .flat_map(|arm| arm.guard.iter().map(|(_, guard)| guard).chain([&arm.body]));
                !code.any(|code| self.suspends(&**code))
            }
            _ => false,
        }
    }

    /// Lowers a construct whose branches do not suspend, and hoists the temporaries that outlive it.
    fn whole(&mut self, construct: &mut Expr, context: Context) {
        let mut of_branches = Context {
            hoists: false,
            ..context
        };
        match construct {
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                of_branches.hoists = context.hoists && self.has_long_tail(block);
            }
            Expr::Match(choice) => {
                let unbound = super::branch::while_guarded(&choice.arms);
                let patterns = choice.arms.iter().map(|arm| &arm.pat).chain(&unbound);
                let arms: Vec<_> = patterns.map(|pat| (pat, context.hoists)).collect();
                if context.hoists || self.suspends(&*choice.expr) {
                    *choice.expr = self.scrutinee(take(&mut choice.expr), &arms, context.inner());
                }
            }
            Expr::If(branch) if self.suspends(&*branch.cond) => {
                *branch.cond = self.condition(take(&mut branch.cond))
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

    pub(super) fn span_of(&self, expr: &Expr) -> proc_macro2::Span {
        match self.program.marker(expr).as_deref() {
            Some(crate::ir::marker::Marker::Known(known)) => {
                syntax::last_name(&known.call.path).span()
            }
            Some(_) => syntax::arguments(expr)
                .first()
                .map_or(self.labels[0].span, |first| self.span_of(first)),
            None => syntax::own_span(expr),
        }
    }
}

/// Whether it is `Box::new`, `Arc::new` or `Rc::new`.
fn is_boxing(function: &Expr) -> bool {
    let Expr::Path(function) = function else {
        return false;
    };
    matches!(Vec::from_iter(&function.path.segments).as_slice(), [owner, new]
        if new.ident == "new" && syntax::lists("Box Arc Rc", &owner.ident.to_string()))
}

fn is_constant_buffer(expr: &Expr) -> bool {
    let is_byte = |element: &Expr| match element {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Int(number),
            ..
        }) => matches!(number.suffix(), "" | "u8") && number.base10_parse::<u8>().is_ok(),
        _ => false,
    };
    match expr {
        Expr::Array(array) => array.elems.len() >= 4 && array.elems.iter().all(is_byte),
        Expr::Repeat(array) => is_byte(&array.expr),
        _ => false,
    }
}

/// Whether some branch of a construct ends in an expression.
fn has_value(expr: &Expr) -> bool {
    let block_has_value = |block| syntax::tail(block).is_some_and(has_value);
    match bare(expr) {
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            block_has_value(block)
        }
        Expr::If(branch) => (branch.else_branch.as_ref()).is_some_and(|(_, otherwise)| {
            has_value(otherwise) || block_has_value(&branch.then_branch)
        }),
        Expr::Match(choice) => choice.arms.iter().any(|arm| has_value(&arm.body)),
        other => !matches!(other, Expr::While(_) | Expr::ForLoop(_)),
    }
}

/// `a && b` as `if a { b } else { false }`, and `a || b` likewise.
fn short_circuit(binary: &mut syn::ExprBinary) -> Expr {
    let (span, is_or) = (
        syn::spanned::Spanned::span(&binary.op),
        matches!(binary.op, BinOp::Or(_)),
    );
    let decided = Expr::Lit(syn::ExprLit {
        attrs: Vec::new(),
        lit: Lit::Bool(syn::LitBool::new(is_or, span)),
    });
    let right = take(&mut binary.right);
    let (then, otherwise) = if is_or {
        (decided, right)
    } else {
        (right, decided)
    };
    let mut branch = syntax::conditional(
        take(&mut binary.left),
        vec![syn::Stmt::Expr(then, None)],
        Some(otherwise),
    );
    if let Expr::If(branch) = &mut branch {
        branch.if_token.span = branch.if_token.span.located_at(span);
    }
    branch
}

/// The operands of a call or of an aggregate.
pub fn operands_of(expr: &mut Expr) -> Vec<&mut Expr> {
    match syntax::bare_mut(expr) {
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter_mut().collect()
        }
        Expr::Call(call) => call.args.iter_mut().collect(),
        Expr::MethodCall(call) => std::iter::once(&mut *call.receiver)
            .chain(&mut call.args)
            .collect(),
        Expr::Struct(literal) => literal
            .fields
            .iter_mut()
            .map(|field| &mut field.expr)
            .chain(literal.rest.as_deref_mut())
            .collect(),
        Expr::Binary(binary) if !syntax::is_lazy(&binary.op) => {
            vec![&mut binary.left, &mut binary.right]
        }
        _ => Vec::new(),
    }
}

fn slices_array(place: &Expr) -> bool {
    matches!(syntax::bare(place), Expr::Index(slice)
        if matches!(syntax::bare(&slice.expr), Expr::Array(_) | Expr::Repeat(_)))
}
