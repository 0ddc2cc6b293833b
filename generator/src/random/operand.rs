//! Operands: variables, temporaries and references to either.
//!
//! A borrow made here is held until the rule that asked for it ends.

use super::Writer;
use super::ownership::{Access, Kind, Place, WHOLE};
use crate::construct::Construct;
use crate::tree::{Node, Role};
use crate::ty::Ty;

impl Writer {
    /// An expression without operands.
    pub(super) fn leaf(&mut self, ty: Ty) -> Node {
        let percent = if ty.is_copy() { 75 } else { 50 };
        let variable = self.attempt(|w| w.chance(percent).then(|| w.take(ty))?);
        variable.unwrap_or_else(|| self.literal(ty))
    }

    pub(super) fn literal(&mut self, ty: Ty) -> Node {
        let mut node = Node::text(ty.literal(self.serial()));
        node.constructs.push(Construct::Literal);
        node.role(Role::Value(ty))
    }

    /// Moves or copies a value out of a place.
    pub(super) fn take(&mut self, ty: Ty) -> Option<Node> {
        let access = if ty.is_copy() {
            Access::Read
        } else {
            Access::Move
        };
        let place = self.find(access, |place| place.ty == ty)?;
        self.state.own.access(&place, access)?;
        self.note(match place.parts {
            _ if ty.is_copy() => Construct::Copy,
            WHOLE => Construct::Move,
            _ => Construct::MovePartial,
        });
        Some(named(&place).role(Role::Value(ty)))
    }

    /// An expression that is not a place, so that borrowing it borrows no variable.
    pub(super) fn temporary(&mut self, ty: Ty) -> Node {
        let value = self.attempt(|w| Some(w.value(ty)).filter(|node| !node.form.place));
        value.unwrap_or_else(|| self.literal(ty))
    }

    /// A place of type `ty`, borrowed.
    pub(super) fn borrow(&mut self, ty: Ty, access: Access) -> Option<Place> {
        let place = self.find(access, |place| place.ty == ty)?;
        self.state.own.hold(&place, access)?;
        Some(place)
    }

    /// An operand that is borrowed implicitly, as by a `&self` method or by `format!`.
    pub(super) fn lent(&mut self, ty: Ty) -> Node {
        match self.chance(75).then(|| self.borrow(ty, Access::Read)) {
            Some(Some(place)) => Node::text(place.receiver()).place().role(Role::Value(ty)),
            _ => self.temporary(ty),
        }
    }

    /// A place of any type, borrowed.
    pub(super) fn borrow_any(&mut self, access: Access) -> Option<Place> {
        let ty = self.find(access, |_| true)?.ty;
        self.borrow(ty, access)
    }

    /// Like [`Self::lent`], for an operand that may have any type.
    pub(super) fn lent_any(&mut self) -> Node {
        let ty = match self.find(Access::Read, |_| true) {
            Some(place) if self.chance(80) => place.ty,
            _ => self.ty(),
        };
        self.lent(ty)
    }

    /// The receiver of a `&self` method.
    pub(super) fn receiver(&mut self, ty: Ty) -> Node {
        let receiver = self.lent(ty);
        if !receiver.form.place {
            self.note(Construct::Receiver);
        }
        receiver
    }

    /// A call of a `&mut self` method with one argument.
    pub(super) fn mutation(&mut self, ty: Ty, method: &str, argument: Ty) -> Option<Node> {
        let place = self.find(Access::Write, |place| place.ty == ty)?;
        self.state.own.access(&place, Access::Write)?;
        // The borrow has two phases, so the argument may still read the receiver.
        let reserve = if place.indexed {
            Access::Write
        } else {
            Access::Read
        };
        self.state.own.hold(&place, reserve)?;
        let argument = self.value(argument);
        self.state.own.held.pop();
        self.state.own.hold(&place, Access::Write)?;
        let call = format!("{}.{method}($)", place.receiver());
        Some(Node::new(call, [argument]))
    }

    /// An expression of type `&ty` or `&mut ty`.
    pub(super) fn reference(&mut self, ty: Ty, access: Access, temporary: bool) -> Option<Node> {
        let sigil = if access == Access::Read { "&" } else { "&mut " };
        let wants_temporary = temporary && self.chance(25);
        let place = (!wants_temporary).then(|| self.borrow(ty, access));
        let Some(place) = place.flatten() else {
            let value = temporary.then(|| self.temporary(ty))?;
            return Some(Node::new(format!("{sigil}#"), [value]).loose());
        };
        let variable = &self.state.own.variables[place.variable];
        let direct = if variable.kind == Kind::Shared && variable.ty == ty {
            Node::text(&variable.name)
        } else {
            Node::text(format!("{sigil}{}", place.text)).loose()
        };
        Some(match self.rng.u32(..10) {
            0 if self.state.body.may_await => self.awaited(Node::new("later($)", [direct]))?,
            1 if access == Access::Read => {
                let other = self.reference(ty, access, temporary)?;
                Node::new("either($, $)", [direct, other])
            }
            2 if access == Access::Read => {
                let other = self.borrow(ty, access)?;
                let choice = format!("if flip() {{ $ }} else {{ &{} }}", other.text);
                Node::new(choice, [direct]).loose()
            }
            _ => direct,
        })
    }

    /// An element of a collection, whose index is an expression.
    pub(super) fn element(&mut self, ty: Ty, access: Access) -> Option<Node> {
        let place = self.find(access, |place| place.ty.element() == Some(ty))?;
        self.state.own.hold(&place, access)?;
        let template = format!("{}[at($)]", place.receiver());
        Some(Node::new(template, [self.value(Ty::Number)]).place())
    }
}

/// The expression that names `place`.
pub fn named(place: &Place) -> Node {
    let mut node = Node::text(&place.text).place();
    node.form.loose = place.text.starts_with('*');
    node
}
