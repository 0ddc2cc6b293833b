//! Statements.

use super::Writer;
use super::operand::named;
use super::ownership::{Access, Kind, Place, Variable, WHOLE};
use super::pattern::REFUTABLE;
use crate::construct::Construct as C;
use crate::tree::{Node, Role};
use crate::ty::Ty;
use std::ops::Range;

/// Statements that hold no others.
const SIMPLE: &[(u32, C)] = &[
    (22, C::Let),
    (3, C::LetTyped),
    (5, C::LetPattern),
    (14, C::FieldPattern),
    (14, C::Pause),
    (16, C::Inspect),
    (20, C::Mutate),
    (10, C::Consume),
    (8, C::Assign),
    (25, C::AssignIndex),
    (8, C::AssignCompound),
    (6, C::BorrowShared),
    (8, C::BorrowMut),
    (5, C::BorrowGuard),
    (4, C::TemporaryExtended),
    (6, C::TemporaryStatement),
    (14, C::AwaitCallee),
    (7, C::BorrowExclusive),
    (5, C::BorrowDangling),
    (70, C::PackedField),
    (250, C::AssignGeneric),
];

/// Statements about which a macro can only guess: it sees no types, and not into other macros.
const OPAQUE: &[(u32, C)] = &[
    (9, C::Closure),
    (9, C::ClosureArgument),
    (6, C::Adapter),
    (9, C::AsyncBlock),
    (4, C::StoredFuture),
    (3, C::FamiliarBorrow),
    (3, C::FamiliarMutate),
    (5, C::FamiliarConsume),
    (4, C::FamiliarChain),
    (4, C::MacroBorrow),
    (3, C::MacroMutate),
    (7, C::MacroConsume),
    (6, C::MacroDiscard),
    (2, C::MacroValue),
    (1, C::MacroBind),
    (2, C::MacroReturn),
    (6, C::Json),
    (4, C::Log),
    (3, C::Assert),
    (4, C::FieldMatch),
];

/// Statements that use a stored future or closure, which would otherwise mostly lie idle.
pub const FOLLOW_UPS: &[(u32, C)] = &[
    (6, C::AwaitStored),
    (6, C::ClosureCall),
    (1, C::Pause),
    (1, C::AsyncBlock),
    (1, C::ClosureArgument),
];

const COMPOUND: &[(u32, C)] = &[
    (8, C::If),
    (5, C::IfLet),
    (4, C::LetChain),
    (4, C::LetElse),
    (8, C::Match),
    (3, C::Loop),
    (3, C::While),
    (3, C::WhileLet),
    (5, C::For),
    (3, C::Block),
    (2, C::LabelledBlock),
    (5, C::EarlyExit),
    (4, C::Deferred),
    (9, C::Refill),
    (6, C::Closure),
    (8, C::StoredFuture),
];

impl Writer {
    /// Some statements. Their variables stay in scope.
    pub(super) fn statements(&mut self, count: Range<usize>, ends_block: bool) -> Node {
        let count = match self.state.fuel {
            0 => count.start,
            _ => self.rng.usize(count),
        };
        let statements = (1..=count).map(|n| self.statement(ends_block && n == count));
        Node::list(statements.collect()).role(Role::Statement)
    }

    /// One statement. If it `ends_block` it may be a tail, whose temporaries outlive the locals.
    pub(super) fn statement(&mut self, ends_block: bool) -> Node {
        let disguised = self.disguise.map(|disguise| match disguise.construct {
            C::MacroDiscard if self.chance(40) => (1, C::BorrowDangling),
            construct => (1, construct),
        });
        let table = if self.has_stored() && self.chance(40) {
            FOLLOW_UPS
        } else if disguised.is_some() && self.chance(25) {
            disguised.as_slice()
        } else if !self.state.targets.is_empty() && self.chance(20) {
            &[(1, C::EarlyExit)]
        } else if self.state.fuel > 0 && self.state.depth < 4 && self.chance(35) {
            OPAQUE
        } else if self.state.fuel > 2 && self.state.depth < 4 && self.chance(33) {
            COMPOUND
        } else {
            SIMPLE
        };
        self.statement_from(table, ends_block)
    }

    /// Whether a stored closure or future can still be used.
    pub(super) fn has_stored(&mut self) -> bool {
        let is_stored = |v: &Variable| matches!(v.kind, Kind::Future | Kind::Closure(_));
        self.find_variable(is_stored).is_some()
    }

    /// Like [`Self::statement`], for one of the constructs in `table`.
    pub(super) fn statement_from(&mut self, table: &[(u32, C)], ends_block: bool) -> Node {
        let own = &mut self.state.own;
        let (outliving, temporaries) = (own.outliving, own.temporaries.len());
        if !ends_block {
            own.outliving = own.variables.len();
        }
        let statement = self.any_of(table, Self::statement_of);
        self.state.own.outliving = outliving;
        self.state.own.temporaries.truncate(temporaries);
        let statement = statement.unwrap_or_else(|| Node::text("flip();"));
        statement.role(Role::Statement)
    }

    /// A statement that does nothing but suspend, where that is allowed.
    pub(super) fn pause(&mut self) -> Node {
        let pause = self.awaited(Node::text("pause()"));
        pause.map_or_else(Node::default, |_| Node::text("pause().await;"))
    }

    /// An instance of `construct`, if the variables in scope allow one.
    pub(super) fn statement_of(&mut self, construct: C) -> Option<Node> {
        let held = self.state.own.held.len();
        let expression = match construct {
            C::Let | C::LetTyped => {
                let ty = self.ty();
                let value = self.value(ty);
                let mut binding = self.declare(self.state.own.variables.len(), ty, Kind::Owned);
                if construct == C::LetTyped {
                    binding += &format!(": {}", ty.name());
                }
                Node::new(format!("let {binding} = $"), [value])
            }
            C::LetPattern => {
                self.let_pattern(&[Ty::Pair, Ty::Tuple, Ty::Array, Ty::Job, Ty::Nest])?
            }
            C::LetElse => {
                let (scrutinee, ty, source) = self.scrutinee(REFUTABLE)?;
                let exit = self.exit()?;
                let pattern = self.pattern(ty, &source, self.state.own.variables.len());
                Node::new(format!("let {pattern} = # else $"), [scrutinee, exit])
            }
            C::FieldPattern => self.field_let()?,
            C::FamiliarChain => return self.familiar_chain(),
            C::BorrowExclusive => return self.exclusive(),
            C::BorrowDangling => return self.dangling(),
            C::LastLook => return self.last_look(),
            C::Deferred => return self.deferred(),
            C::Refill => return self.refill(),
            C::Pause => return self.state.body.may_await.then(|| self.pause()),

            C::Inspect => self.inspect()?,
            C::Mutate => {
                let (ty, method, argument) = self.pick(&[
                    (Ty::Noisy, "bump", Ty::Number),
                    (Ty::Numbers, "push", Ty::Number),
                    (Ty::Many, "push", Ty::Noisy),
                    (Ty::Maybe, "replace", Ty::Noisy),
                ]);
                self.note(C::MethodMut);
                self.mutation(ty, method, argument)?
            }
            C::Consume => {
                let ty = self.find(Access::Move, |place| !place.ty.is_copy())?.ty;
                if ty == Ty::Noisy && self.chance(50) {
                    self.consuming("#.close($)", &[Ty::Noisy, Ty::Number])
                } else {
                    Node::new(self.pick(&["drop($)", "consume($)", "$"]), [self.take(ty)?])
                }
            }
            C::Assign => {
                let place = self.rng.choice(self.state.own.places())?;
                self.assignment(&place)?
            }
            C::AssignIndex => {
                let ty = self.pick(&[Ty::Number, Ty::Noisy]);
                let value = self.value(ty);
                let is_compound = ty == Ty::Number && self.chance(50);
                let template = if is_compound { "$ += $" } else { "$ = $" };
                Node::new(template, [self.element(ty, Access::Write)?, value])
            }
            C::AssignCompound => self.compound_assignment()?,
            // Here the place is evaluated first, even if the type turns out to be a number.
            C::AssignGeneric => {
                let place = self.borrow(Ty::Amounts, Access::Write)?;
                let template = format!("{}[at($)] += $", place.receiver());
                let index = self.value(Ty::Number);
                let awaited =
                    self.attempt(|w| w.chance(70).then(|| w.expression(C::Await, Ty::Number))?);
                let value = awaited.unwrap_or_else(|| self.value(Ty::Number));
                Node::new(template, [index, value.with_value(Ty::Number)])
            }

            C::FamiliarBorrow | C::FamiliarMutate | C::FamiliarConsume => {
                let ty = self.pick(&[Ty::Number, Ty::Number, Ty::Noisy]);
                self.result_of(construct, ty)?
            }
            C::MacroBorrow
            | C::MacroMutate
            | C::MacroConsume
            | C::MacroDiscard
            | C::MacroBind
            | C::MacroReturn
            | C::Assert
            | C::Log => self.macro_statement(construct)?,
            C::MacroValue | C::ClosureArgument | C::AsyncBlock => {
                let ty = self.ty();
                self.result_of(construct, ty)?
            }
            C::Adapter => {
                let ty = self.pick(&[Ty::Maybe, Ty::Outcome]);
                self.result_of(construct, ty)?
            }
            C::Json => self.result_of(construct, Ty::Text)?,
            C::PackedField => self.result_of(construct, Ty::Number)?,

            C::BorrowShared | C::BorrowMut => {
                let (access, kind) = match construct {
                    C::BorrowShared => (Access::Read, Kind::Shared),
                    _ => (Access::Write, Kind::Mutable),
                };
                let ty = self.find(access, |_| true)?.ty;
                let reference = self.reference(ty, access, false)?;
                let wrapper = self.wrapper(ty, kind);
                let value = Node::new(wrapper.template(), [reference]);
                let statement = self.store(value, ty, kind, held, false);
                self.newest().wrapper = wrapper;
                statement
            }
            C::BorrowGuard => {
                let place = self.borrow(Ty::Noisy, Access::Read)?;
                let guard = Node::text(format!("{}.guard()", place.receiver()));
                self.store(guard, Ty::Noisy, Kind::Guard, held, true)
            }
            C::TemporaryExtended => {
                let (template, kind) =
                    self.pick(&[("&#", Kind::Shared), ("&mut #", Kind::Mutable)]);
                let ty = self.ty();
                let reference = Node::new(template, [self.temporary(ty)]);
                self.store(reference, ty, kind, held, false)
            }
            C::TemporaryStatement => {
                let ty = self.ty();
                Node::new(
                    self.pick(&["$", "let _ = $", "show(&#)"]),
                    [self.temporary(ty)],
                )
            }
            C::Closure => {
                let ty = self.ty();
                let closure = self.closure(Ty::Number, ": i32", ty);
                self.store(
                    closure.node,
                    ty,
                    Kind::Closure(closure.access),
                    held,
                    closure.owns,
                )
            }
            C::StoredFuture => {
                let (future, ty) = self.future()?;
                self.store(future, ty, Kind::Future, held, true)
            }
            C::AwaitCallee => {
                let (future, ty) = self.call(false, |_| true)?;
                let result = self.awaited(future)?;
                match ty {
                    Some(ty) => self.keep(result, ty),
                    None => result,
                }
            }
            C::AwaitStored | C::ClosureCall => {
                let index = self.find_variable(|v| match v.kind {
                    Kind::Future => construct == C::AwaitStored,
                    Kind::Closure(_) => construct == C::ClosureCall,
                    _ => false,
                })?;
                let ty = self.state.own.variables[index].ty;
                let result = self.expression(construct, ty)?;
                self.keep(result, ty)
            }
            _ => return self.flow(construct, None),
        };
        Some(terminated(expression))
    }

    /// Binds `value` to a variable, which takes over the loans from index `held` on.
    fn store(&mut self, value: Node, ty: Ty, kind: Kind, held: usize, lasting: bool) -> Node {
        let loans = self.state.own.held.split_off(held);
        let binding = self.declare(self.state.own.variables.len(), ty, kind);
        self.newest().loans = loans;
        self.newest().lasting = lasting;
        Node::new(format!("let {binding} = $"), [value])
    }

    /// Binds a result that borrows nothing.
    fn keep(&mut self, result: Node, ty: Ty) -> Node {
        let held = self.state.own.held.len();
        self.store(result.role(Role::Value(ty)), ty, Kind::Owned, held, false)
    }

    /// An expression, whose value is bound, or else consumed so that the trace shows it.
    fn result_of(&mut self, construct: C, ty: Ty) -> Option<Node> {
        let result = self.expression(construct, ty)?;
        Some(match self.chance(50) {
            true => self.keep(result, ty),
            false => Node::new("consume($)", [result.with_value(ty)]),
        })
    }

    /// Shows what is left of each variable. One that the machine has freed too early is read then.
    fn last_look(&mut self) -> Option<Node> {
        let mut looks = Vec::new();
        // Backwards, a borrower comes before its owner, and a variable before its fields.
        let mut seen = (usize::MAX, 0);
        for place in self.state.own.places().into_iter().rev() {
            if seen.0 != place.variable {
                seen = (place.variable, 0);
            }
            let is_new = place.parts & !seen.1 != 0 && !place.ty.is_copy();
            if is_new && self.state.own.access(&place, Access::Read).is_some() {
                seen.1 |= place.parts;
                let look = Node::text(format!("show(&{});", place.text));
                looks.extend(self.chance(75).then_some(look.role(Role::Statement)));
            }
        }
        (!looks.is_empty()).then(|| Node::list(looks))
    }

    fn future(&mut self) -> Option<(Node, Ty)> {
        self.state.body.may_await.then_some(())?;
        let ty = self.ty();
        Some(match self.rng.u32(..5) {
            0 => (self.apply("later($)", &[ty]), ty),
            1 => (self.mutation(Ty::Noisy, "update", Ty::Number)?, Ty::Number),
            2 => {
                let (future, ty) = self.call(true, |returns| returns.is_some())?;
                (future, ty?)
            }
            _ => {
                self.note(C::AsyncBlock);
                (self.async_block(ty).node, ty)
            }
        })
    }

    /// Shows a place in the trace. References go first, so that their borrows last.
    fn inspect(&mut self) -> Option<Node> {
        let borrower = self.find_variable(|v| matches!(v.kind, Kind::Shared | Kind::Mutable));
        let wanted = borrower.filter(|_| self.chance(70));
        let place = self.find(Access::Read, |p| {
            wanted.is_none_or(|index| p.variable == index)
        })?;
        self.state.own.access(&place, Access::Read)?;
        Some(Node::text(match place.ty {
            Ty::Noisy if self.chance(60) => format!("{}.get()", place.receiver()),
            // These lend a plain value to nothing but std, so a frame need not keep it.
            Ty::Number | Ty::Bool if self.chance(70) => format!("consume({})", place.text),
            Ty::Text | Ty::Numbers if self.chance(70) => {
                format!("consume({}.clone())", place.receiver())
            }
            _ => format!("show(&{})", place.text),
        }))
    }

    fn assignment(&mut self, place: &Place) -> Option<Node> {
        let value = self.value(place.ty);
        if self.state.own.variables[place.variable].moved & place.parts != 0 {
            self.note(C::Reassign);
        }
        self.state.own.is_visible(place.variable).then_some(())?;
        self.state.own.assign(place)?;
        Some(Node::new(format!("{} = $", place.text), [value]))
    }

    fn compound_assignment(&mut self) -> Option<Node> {
        let suits = |place: &Place| matches!(place.ty, Ty::Number | Ty::Noisy | Ty::Text);
        let place = self.find(Access::Write, suits)?;
        // For a number the right side runs first, and so may use the place.
        if place.ty == Ty::Number && !place.indexed {
            let value = self.value(Ty::Number);
            self.state.own.access(&place, Access::Write)?;
            return Some(Node::new(
                self.pick(&["$ += $", "$ ^= $"]),
                [named(&place), value],
            ));
        }
        self.state.own.hold(&place, Access::Write)?;
        Some(match place.ty {
            Ty::Text => Node::new("$ += &#", [named(&place), self.temporary(Ty::Text)]),
            _ => Node::new("$ += $", [named(&place), self.value(Ty::Number)]),
        })
    }

    /// Declares a variable, and gives it a value later, on some paths or on all.
    fn deferred(&mut self) -> Option<Node> {
        let ty = self.ty();
        let index = self.state.own.variables.len();
        let binding = self.declare(index, ty, Kind::Owned);
        // Nothing else may assign it meanwhile.
        self.newest().limit = Access::Read;
        self.newest().moved = WHOLE;
        let name = self.newest().name.clone();
        let between = self.statements(0..3, false);
        self.state.own.is_visible(index).then_some(())?;

        let assign = format!("{name} = $;");
        let is_partial = self.chance(25);
        let initialisation = if is_partial || self.chance(50) {
            let condition = self.value(Ty::Bool);
            let before = self.state.own.moves();
            let then = Node::list(vec![self.apply(&assign, &[ty]), self.pause()]);
            let taken = self.state.own.moves();
            self.state.own.rewind(&before);
            let otherwise = (!is_partial).then(|| self.apply(&assign, &[ty]));
            self.join(&taken);
            let parts = [condition, then, otherwise.unwrap_or_default()];
            Node::new("if $ { $ } else { $ };", parts)
        } else {
            self.apply(&assign, &[ty])
        };
        let variable = &mut self.state.own.variables[index];
        variable.limit = Access::Move;
        variable.moved = if is_partial { WHOLE } else { 0 };
        Some(Node::new(
            format!("let {binding}; $ $"),
            [between, initialisation],
        ))
    }

    /// Moves out of a place and fills it again, which even a loop allows.
    fn refill(&mut self) -> Option<Node> {
        let place = self.find(Access::Write, |place| !place.ty.is_copy())?;
        let loops = self.state.own.loops.clone();
        for entry in &mut self.state.own.loops {
            if let Some(moved) = entry.get_mut(place.variable) {
                *moved |= place.parts;
            }
        }
        self.state.own.access(&place, Access::Move)?;
        let emptying = Node::text(format!("consume({});", place.text)).role(Role::Statement);
        let rest = self.without_jumps(|w| {
            let between = w.statements(1..3, false);
            let filling = terminated(w.assignment(&place)?).role(Role::Statement);
            Some(Node::list(vec![between, filling]))
        })?;
        self.state.own.loops = loops;
        Some(Node::list(vec![emptying, rest]))
    }
}

fn terminated(mut expression: Node) -> Node {
    expression.template.push(';');
    expression
}
