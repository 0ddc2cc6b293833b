//! Expressions of a given type.

use super::Writer;
use super::operand::named;
use super::ownership::{Access, FIRST, Kind, Loan, Place, SECOND};
use crate::construct::Construct as C;
use crate::tree::{Node, Role};
use crate::ty::Ty;

const EXPRESSIONS: &[(u32, C)] = &[
    (14, C::Await),
    (8, C::AwaitMethod),
    (20, C::AwaitCallee),
    (20, C::AwaitStored),
    (20, C::ClosureCall),
    (8, C::Call),
    (10, C::MethodRef),
    (20, C::MethodMut),
    (8, C::MethodSelf),
    (25, C::Tuple),
    (25, C::Array),
    (15, C::Struct),
    (20, C::StructBase),
    (15, C::Variant),
    (2, C::Field),
    (2, C::Unary),
    (10, C::Binary),
    (16, C::ShortCircuit),
    (25, C::Index),
    (50, C::Format),
    (25, C::Vec),
    (20, C::Try),
    (8, C::TemporaryGuard),
    (2, C::ClosureArgument),
    (2, C::AsyncBlock),
    (15, C::Adapter),
    (4, C::FamiliarBorrow),
    (4, C::FamiliarMutate),
    (5, C::FamiliarConsume),
    (15, C::PackedField),
    (2, C::MacroBorrow),
    (1, C::MacroConsume),
    (1, C::MacroDiscard),
    (3, C::MacroValue),
    (25, C::Json),
    (2, C::FieldMatch),
    (2, C::If),
    (1, C::IfLet),
    (2, C::Match),
    (1, C::Loop),
    (2, C::Block),
    (1, C::LabelledBlock),
];

impl Writer {
    /// An expression of type `ty`.
    pub(super) fn value(&mut self, ty: Ty) -> Node {
        let percent = 75_u32.saturating_sub(12 * self.state.depth as u32).max(20);
        let node = if self.state.fuel > 0 && self.chance(percent) {
            self.any_of(EXPRESSIONS, |w, construct| w.expression(construct, ty))
        } else if self.state.body.may_await && self.chance(17) {
            self.any_of(&[(1, C::Await)], |w, _| {
                let leaf = w.leaf(ty);
                w.awaited(Node::new("later($)", [leaf]))
            })
        } else {
            None
        };
        node.unwrap_or_else(|| self.leaf(ty)).role(Role::Value(ty))
    }

    /// The last expression of a block, whose temporaries each edition drops at its own time.
    pub(super) fn tail(&mut self, ty: Ty) -> Node {
        let own = &mut self.state.own;
        let (outliving, temporaries) = (own.outliving, own.temporaries.len());
        if self.edition >= 2024 {
            own.outliving = own.variables.len();
        }
        let with_temporary = self.attempt(|w| {
            w.chance(20).then(|| w.note(C::TemporaryTail))?;
            let operands = [w.temporary(Ty::Noisy), w.value(ty)];
            Some(Node::new("#.pass($)", operands).role(Role::Value(ty)))
        });
        let tail = with_temporary.unwrap_or_else(|| self.value(ty));
        if self.edition >= 2024 {
            self.state.own.outliving = outliving;
            self.state.own.temporaries.truncate(temporaries);
        }
        tail
    }

    /// An instance of `construct` with type `ty`, if there is one.
    pub(super) fn expression(&mut self, construct: C, ty: Ty) -> Option<Node> {
        use Ty::*;
        let is_async = matches!(
            construct,
            C::Await | C::AwaitMethod | C::AwaitCallee | C::AwaitStored | C::AsyncBlock
        );
        if is_async && !self.state.body.may_await {
            return None;
        }
        Some(match (construct, ty) {
            (C::Await, _) => {
                let template = self.pick(&["later($)", "later($)", "later($)", "now($)"]);
                let future = self.apply(template, &[ty]);
                self.awaited(future)?
            }
            (C::AwaitMethod, Number | Noisy) => {
                let future = match ty {
                    Noisy => self.consuming("#.finish($)", &[Noisy, Number]),
                    _ if self.chance(50) => self.mutation(Noisy, "update", Number)?,
                    _ => Node::new("#.visit($)", [self.receiver(Noisy), self.value(Number)]),
                };
                self.awaited(future)?
            }
            (C::AwaitCallee, _) => {
                let (future, _) = self.call(false, |returns| returns == Some(ty))?;
                self.awaited(future)?
            }
            (C::AwaitStored, _) => {
                let index = self.find_variable(|v| v.kind == Kind::Future && v.ty == ty)?;
                let future = self.state.own.whole(index);
                self.state.own.access(&future, Access::Move)?;
                self.awaited(Node::text(future.text))?
            }
            (C::ClosureCall, _) => self.closure_call(ty)?,
            (C::ClosureArgument, _) => {
                let argument = self.value(Number);
                Node::new("apply($, $)", [argument, self.closure(Number, "", ty).node])
            }
            (C::Adapter, Maybe | Outcome) => {
                let method = if ty == Maybe { "map" } else { "map_err" };
                let operands = [self.value(ty), self.closure(Noisy, "", Noisy).node];
                Node::new(format!("#.{method}($)"), operands)
            }
            (C::FamiliarBorrow | C::FamiliarMutate | C::FamiliarConsume, _) => {
                self.familiar(construct, ty)?
            }
            (C::PackedField, Number) => self.packed_field()?,
            (C::MacroBorrow | C::MacroMutate | C::MacroConsume | C::MacroDiscard, _)
            | (C::MacroValue | C::Json, _) => self.macro_expression(construct, ty)?,
            (C::AsyncBlock, _) => {
                let block = self.async_block(ty).node;
                self.awaited(block)?
            }

            (C::Call, Noisy) if self.chance(50) => self.apply("noisy($)", &[Number]),
            (C::Call, Maybe) => self.apply("maybe($)", &[Noisy]),
            (C::Call, Outcome) => self.apply("attempt($)", &[Noisy]),
            (C::Call, Boxed) => self.apply("Box::new($)", &[Noisy]),
            (C::Call, _) => {
                let other = self.ty();
                match self.rng.u32(..4) {
                    0 => self.apply("first($, $)", &[ty, other]),
                    1 => self.apply("second($, $)", &[other, ty]),
                    2 => {
                        let lent = self.reference(other, Access::Read, true)?;
                        Node::new("second($, $)", [lent, self.value(ty)])
                    }
                    _ => {
                        let lent = self.reference(ty, Access::Write, true)?;
                        Node::new("std::mem::replace($, $)", [lent, self.value(ty)])
                    }
                }
            }
            (C::MethodRef, Number) if self.chance(70) => {
                let (owner, template) = self.pick(&[
                    (Noisy, "#.get()"),
                    (Text, "#.len() as i32"),
                    (Numbers, "#.iter().sum::<i32>()"),
                ]);
                let mut call = Node::new(template, [self.receiver(owner)]);
                call.form.loose = owner == Text;
                call
            }
            (C::MethodRef, Bool) if self.chance(50) => {
                Node::new("#.is_some()", [self.receiver(Maybe)])
            }
            (C::MethodRef, Text | Numbers) => Node::new("#.clone()", [self.receiver(ty)]),
            (C::MethodRef, _) => Node::new("#.pass($)", [self.receiver(Noisy), self.value(ty)]),
            (C::MethodMut, Number) => self.mutation(Noisy, "bump", Number)?,
            (C::MethodMut, Maybe) => self.mutation(Maybe, "replace", Noisy)?,
            (C::MethodSelf, Number) => self.consuming("#.close($)", &[Noisy, Number]),
            (C::MethodSelf, Noisy) if self.chance(50) => {
                self.consuming("#.unwrap_or($)", &[Maybe, Noisy])
            }
            (C::MethodSelf, Noisy) => self.consuming("#.merge($)", &[Noisy, Noisy]),
            (C::MethodSelf, Maybe) => self.consuming("#.ok()", &[Outcome]),
            (C::MethodSelf, Outcome) => self.consuming("#.ok_or($)", &[Maybe, Noisy]),

            (C::Tuple, Tuple) => self.apply("($, $)", &[Noisy, Noisy]),
            (C::Array, Array) => self.apply("[$, $]", &[Noisy, Noisy]),
            (C::Vec, Many) => self.apply("vec![$, $]", &[Noisy, Noisy]),
            (C::Vec, Numbers) => {
                let template = self.pick(&["vec![$, $]", "vec![$; 2 + at($)]"]);
                self.apply(template, &[Number, Number])
            }
            (C::Struct, Pair) => {
                let (template, types) = self.pick(&[
                    ("Pair { a: $, b: $, n: $ }", [Noisy, Noisy, Number]),
                    ("Pair { n: $, b: $, a: $ }", [Number, Noisy, Noisy]),
                ]);
                self.apply(template, &types).loose()
            }
            (C::StructBase, Pair) => self.struct_with_base()?,
            (C::Variant, Maybe) => self.apply("Some($)", &[Noisy]),
            (C::Variant, Shape) if self.chance(30) => self.apply("Shape::One($)", &[Noisy]),
            (C::Variant, Shape) => self.apply("Shape::Two($, $)", &[Noisy, Noisy]),
            (C::Field, Noisy) => {
                let (owner, template) = self.pick(&[(Pair, "#.a"), (Pair, "#.b"), (Tuple, "#.1")]);
                Node::new(template, [self.temporary(owner)])
            }
            (C::Field, Number) => Node::new("#.n", [self.temporary(Pair)]),

            (C::Unary, Number) => self.apply("-#", &[Number]).loose(),
            (C::Unary, Bool) => self.apply("!#", &[Bool]).loose(),
            (C::Binary, Number) => {
                let template = self.pick(&["# + #", "# - #", "# ^ #"]);
                self.apply(template, &[Number, Number]).loose()
            }
            (C::Binary, Bool) if self.chance(30) => {
                let operands = [self.compared(), self.compared()];
                Node::new("# == #", operands).loose()
            }
            (C::Binary, Bool) => {
                let template = self.pick(&["# < #", "# != #", "# >= #"]);
                self.apply(template, &[Number, Number]).loose()
            }
            (C::Binary, Noisy) => self.apply("# + #", &[Noisy, Noisy]).loose(),
            (C::Binary, Text) => {
                let operands = [self.value(Text), self.reference(Text, Access::Read, true)?];
                Node::new("# + #.as_str()", operands).loose()
            }
            (C::ShortCircuit, Bool) => {
                let left = self.value(Bool);
                let skipped = self.state.own.moves();
                let right = self.value(Bool);
                self.join(&skipped);
                Node::new(self.pick(&["# && #", "# || #"]), [left, right]).loose()
            }
            (C::Index, Number) if self.chance(20) => {
                Node::new("#[at($)]", [self.temporary(Numbers), self.value(Number)])
            }
            (C::Index, Number) if self.chance(40) => {
                Node::new("#.get()", [self.element(Noisy, Access::Read)?])
            }
            (C::Index, Number) => self.element(Number, Access::Read)?,
            (C::Format, Text) => self.format(),
            (C::Try, Noisy) if self.state.body.declared => {
                let returns = self.state.body.returns;
                self.apply("#?", &[returns.filter(|ty| matches!(ty, Maybe | Outcome))?])
            }
            (C::TemporaryGuard, _) => {
                let outliving = self.state.own.outliving;
                let suits = |place: &Place| place.ty == Noisy && place.variable < outliving;
                let place = self.find(Access::Read, suits)?;
                self.state.own.access(&place, Access::Read)?;
                self.state.own.temporaries.push(Loan {
                    owner: place.variable,
                    mutable: false,
                });
                self.apply(&format!("{}.guard().pass($)", place.receiver()), &[ty])
            }
            _ => self.flow(construct, Some(ty))?.loose(),
        })
    }

    /// Fills `template` with values of these types, in order.
    pub(super) fn apply(&mut self, template: &str, types: &[Ty]) -> Node {
        let operands: Vec<_> = types.iter().map(|&ty| self.value(ty)).collect();
        Node::new(template, operands)
    }

    /// Like [`Self::apply`], for a method that takes its receiver by value.
    pub(super) fn consuming(&mut self, template: &str, types: &[Ty]) -> Node {
        let variable = self.attempt(|w| w.chance(70).then(|| w.take(types[0]))?);
        let receiver = variable.unwrap_or_else(|| self.value(types[0]));
        self.note(if receiver.form.place {
            C::MoveMethod
        } else {
            C::Receiver
        });
        let mut call = self.apply(template, &types[1..]);
        call.children.insert(0, receiver);
        call
    }

    /// An operand of an overloaded `==`, which borrows it.
    fn compared(&mut self) -> Node {
        match self.borrow(Ty::Noisy, Access::Read) {
            Some(place) if self.chance(60) => named(&place),
            _ => self.temporary(Ty::Noisy),
        }
    }

    fn struct_with_base(&mut self) -> Option<Node> {
        let (field, rest) = self.pick(&[("a", SECOND), ("b", FIRST)]);
        let value = self.value(Ty::Noisy);
        let base = match self.find(Access::Move, |place| place.ty == Ty::Pair) {
            Some(base) => {
                let rest = Place {
                    parts: rest,
                    ..base
                };
                self.state.own.access(&rest, Access::Move)?;
                self.note(C::MovePartial);
                Node::text(rest.text)
            }
            None => self.temporary(Ty::Pair),
        };
        Some(Node::new(format!("Pair {{ {field}: $, ..# }}"), [value, base]).loose())
    }
}
