//! Uses of one field that leave the others alone: by a pattern, or in a packed struct.

use super::Writer;
use super::operand::named;
use super::ownership::{Access, FIRST, Kind, Loan, Place, SECOND, Variable};
use crate::construct::Construct as C;
use crate::tree::Node;
use crate::ty::Ty;

impl Writer {
    /// `let Job(id, ..) = job`
    pub(super) fn field_let(&mut self) -> Option<Node> {
        let (pattern, scrutinee) = self.field_pattern()?;
        Some(Node::new(format!("let {pattern} = $"), [scrutinee]))
    }

    /// `match job { Job(id, ..) => id }`
    pub(super) fn field_match(&mut self, ty: Option<Ty>) -> Option<Node> {
        self.scoped(|w| {
            let (pattern, scrutinee) = w.field_pattern()?;
            let binding = w.state.own.variables.len() - 1;
            let arm = w.focused(binding, |w| w.arm(ty));
            let template = format!("match $ {{ {pattern} => $, }}");
            Some(Node::new(template, [scrutinee, arm]))
        })
    }

    /// A pattern that binds one field, which it declares, and the variable to match it against.
    fn field_pattern(&mut self) -> Option<(String, Node)> {
        let access = self.weighted(&[(3, Access::Read), (1, Access::Write), (4, Access::Move)]);
        let variables = self.state.own.variables.clone();
        let field = self.find(access, |place| {
            // A closure that matches on a variable needs all of it there when the closure is made.
            let Variable { moved, hidden, .. } = variables[place.variable];
            let is_matchable = place.pattern.is_some() && moved & hidden == 0;
            is_matchable && !(place.ty.is_copy() && access == Access::Move)
        })?;
        let scrutinee = named(&self.state.own.whole(field.variable));
        self.state.own.access(&field, access)?;
        let (keyword, kind) = match access {
            Access::Read if !field.ty.is_copy() => ("ref ", Kind::Shared),
            Access::Write => ("ref mut ", Kind::Mutable),
            _ => ("", Kind::Owned),
        };
        if access == Access::Move {
            self.note(C::MovePattern);
            self.note(C::MovePartial);
        }
        let binding = self.declare(self.state.own.variables.len(), field.ty, kind);
        self.newest()
            .loans
            .extend((kind != Kind::Owned).then_some(Loan {
                owner: field.variable,
                mutable: kind == Kind::Mutable,
            }));
        let pattern = field.pattern?.replace('X', &format!("{keyword}{binding}"));
        Some((pattern, scrutinee))
    }

    /// A number from a field of a packed struct, which is copied, moved or called, but not borrowed.
    pub(super) fn packed_field(&mut self) -> Option<Node> {
        let (parts, access, template) = self.pick(&[
            (0, Access::Read, "X.n.wrapping_add($)"),
            (0, Access::Read, "X.n.plus($)"),
            (0, Access::Read, "X.n.into_sum($)"),
            (0, Access::Read, "(X.function)($)"),
            (0, Access::Write, "{ X.n += $; X.n }"),
            (FIRST, Access::Move, "X.a.close($)"),
            (FIRST, Access::Move, "X.a.write($)"),
            (FIRST, Access::Move, "second(X.a, $)"),
            (SECOND, Access::Move, "(X.call)($)"),
        ]);
        let own = &self.state.own;
        let structs = own.places().into_iter().filter(|p| p.ty == Ty::Packed);
        let fields = structs.map(|whole| Place { parts, ..whole });
        let fields: Vec<_> = fields.filter(|field| own.allows(field, access)).collect();
        let field = self.rng.choice(fields)?;
        match access {
            Access::Move => self.state.own.access(&field, access)?,
            _ => self.state.own.hold(&field, access)?,
        }
        let mut node = self.apply(&template.replace('X', field.receiver()), &[Ty::Number]);
        node.form.loose = access == Access::Write;
        Some(node)
    }
}
