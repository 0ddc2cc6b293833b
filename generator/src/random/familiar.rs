//! Calls of the methods in `probe/familiar.rs`, whose names are std's and whose receivers are not.

use super::Writer;
use super::ownership::{Access, Kind};
use crate::construct::Construct as C;
use crate::tree::Node;
use crate::ty::Ty;

/// How each method takes its receiver, the receiver's type, and the result's. A `$` is a number.
#[rustfmt::skip]
const METHODS: &[(C, Ty, Ty, &str)] = &[
    (C::FamiliarConsume, Ty::Noisy, Ty::Number, "is_empty() as_str() to_string() next() read()"),
    (C::FamiliarConsume, Ty::Noisy, Ty::Noisy, "clone() to_vec() take() lock() get_mut()"),
    (C::FamiliarConsume, Ty::Noisy, Ty::Number, "push($) write($) contains($) set($) upgrade($)"),
    (C::FamiliarBorrow, Ty::Noisy, Ty::Number, "count() sum() unwrap() into_inner() last()"),
    (C::FamiliarBorrow, Ty::Noisy, Ty::Noisy, "iter() into_iter() len() chars() collect()"),
    (C::FamiliarBorrow, Ty::Noisy, Ty::Number, "map($) expect($) fold($) unwrap_or($) into_parts($)"),
    (C::FamiliarMutate, Ty::Noisy, Ty::Number, "is_some() ok() capacity() product()"),
    (C::FamiliarMutate, Ty::Noisy, Ty::Noisy, "keys() rev() abs() into_keys()"),
    (C::FamiliarMutate, Ty::Noisy, Ty::Number, "max($) and_then($) starts_with($)"),
    (C::FamiliarConsume, Ty::Boxed, Ty::Noisy, "first() pop()"),
    (C::FamiliarConsume, Ty::Boxed, Ty::Number, "insert($) join($)"),
];

const RECEIVERS: &[(u32, C)] = &[
    (3, C::FamiliarBorrow),
    (1, C::FamiliarMutate),
    (1, C::FamiliarConsume),
];

impl Writer {
    /// A call that takes its receiver as `construct` says, and gives a `ty`.
    pub(super) fn familiar(&mut self, construct: C, ty: Ty) -> Option<Node> {
        let has_box = self.find(Access::Move, |p| p.ty == Ty::Boxed).is_some();
        let rows = METHODS.iter().filter(|&&(passing, receiver, result, _)| {
            (passing, result) == (construct, ty) && (receiver == Ty::Noisy || has_box)
        });
        let &(_, receiver, _, calls) = self.rng.choice(rows.collect::<Vec<_>>())?;
        let call = self.pick(&calls.split(' ').collect::<Vec<_>>());
        let name = call.strip_suffix("($)");
        let template = format!("#.{call}");
        Some(match (construct, name) {
            (C::FamiliarConsume, Some(_)) => self.consuming(&template, &[receiver, Ty::Number]),
            (C::FamiliarConsume, None) => self.consuming(&template, &[receiver]),
            (C::FamiliarMutate, Some(name)) => self.mutation(receiver, name, Ty::Number)?,
            (C::FamiliarMutate, None) => {
                let place = self.borrow(receiver, Access::Write)?;
                Node::text(format!("{}.{call}", place.receiver()))
            }
            (_, Some(_)) => Node::new(template, [self.receiver(receiver), self.value(Ty::Number)]),
            (_, None) => Node::new(template, [self.receiver(receiver)]),
        })
    }

    /// `let cursor = db.iter(); cursor.count();`, where the first name suggests a type for the second.
    pub(super) fn familiar_chain(&mut self) -> Option<Node> {
        let value = self.any_of(RECEIVERS, |w, construct| w.familiar(construct, Ty::Noisy))?;
        let index = self.state.own.variables.len();
        let binding = self.declare(index, Ty::Noisy, Kind::Owned);
        let call = self.focused(index, |w| w.statement_from(RECEIVERS, false));
        let parts = [value.with_value(Ty::Noisy), call];
        Some(Node::new(format!("let {binding} = $; $"), parts))
    }
}
