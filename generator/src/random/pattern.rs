//! Patterns, and the expressions that they are matched against.

use super::Writer;
use super::operand::named;
use super::ownership::{Access, Kind, Loan};
use crate::construct::Construct as C;
use crate::tree::Node;
use crate::ty::Ty;

/// The types whose patterns can fail to match.
pub const REFUTABLE: &[Ty] = &[
    Ty::Maybe,
    Ty::Maybe,
    Ty::Outcome,
    Ty::Shape,
    Ty::Shape,
    Ty::Number,
];

/// What a pattern is matched against, which decides how it may bind.
pub enum Source {
    /// A value of its own: a binding may move or borrow.
    Temporary,
    /// A variable that is given up: bindings move.
    Moved(Loan),
    /// A place that stays: bindings say `ref`.
    Place(Loan),
    /// A reference: bindings borrow without saying so.
    Reference(Loan),
}

impl Source {
    /// What a match guard must leave alone.
    pub fn loan(&self) -> Option<Loan> {
        match *self {
            Source::Temporary => None,
            Source::Moved(loan) | Source::Place(loan) | Source::Reference(loan) => Some(loan),
        }
    }
}

impl Writer {
    /// An expression of one of `types`, to match against.
    pub(super) fn scrutinee(&mut self, types: &[Ty]) -> Option<(Node, Ty, Source)> {
        let access = self.pick(&[Access::Read, Access::Write, Access::Move, Access::Move]);
        let place = self.chance(75).then(|| {
            self.find(access, |place| {
                types.contains(&place.ty) && (!place.ty.is_copy() || access == Access::Read)
            })
        });
        let Some(place) = place.flatten() else {
            let ty = self.pick(types);
            self.note(C::TemporaryScrutinee);
            return Some((self.temporary(ty), ty, Source::Temporary));
        };
        self.state.own.access(&place, access)?;
        let loan = Loan {
            owner: place.variable,
            mutable: access != Access::Read,
        };
        let (node, source) = if access == Access::Move {
            (named(&place), Source::Moved(loan))
        } else if place.ty.is_copy() || self.chance(40) {
            (named(&place), Source::Place(loan))
        } else {
            let sigil = if loan.mutable { "&mut " } else { "&" };
            let reference = Node::text(format!("{sigil}{}", place.text));
            (reference, Source::Reference(loan))
        };
        Some((node, place.ty, source))
    }

    /// A pattern for `ty`, with its variables declared. They may shadow the first `outer`.
    pub(super) fn pattern(&mut self, ty: Ty, source: &Source, outer: usize) -> String {
        // `X` and `Y` each stand for a binding of a `Noisy`, and `Z` for one of a number.
        let options: &[&str] = match ty {
            Ty::Pair => &[
                "Pair { a: X, b: Y, .. }",
                "Pair { b: X, a: Y, n: _ }",
                "Pair { b: X, .. }",
            ],
            Ty::Tuple => &["(X, Y)"],
            Ty::Job => &["Job(_, X, Y)", "Job(.., X)"],
            Ty::Nest => &["Nest { pair: Pair { b: X, .. }, c: Y }"],
            Ty::Array => &["[X, Y]", "[X, ..]"],
            Ty::Maybe => &["Some(X)"],
            Ty::Outcome => &["Ok(X)", "Err(X)", "(Ok(X) | Err(X))"],
            Ty::Shape => &[
                "Shape::Two(X, Y)",
                "Shape::Two(X, Y)",
                "Shape::One(X)",
                "(Shape::Two(_, X) | Shape::One(X))",
                "(Shape::Two(X, Y) | Shape::Two(Y, X))",
            ],
            _ => &["(1 | 2 | 3 | 5 | 8 | 13)", "Z @ 0..=20"],
        };
        let mut pattern = self.pick(options).to_owned();
        if ty == Ty::Array {
            self.note(C::ArrayPattern);
        }
        if pattern.contains('|') {
            self.note(C::OrPattern);
        }
        if pattern.contains('Z') {
            pattern = pattern.replace('Z', &self.declare(outer, Ty::Number, Kind::Owned));
        }
        for slot in ['X', 'Y'] {
            if pattern.contains(slot) {
                pattern = pattern.replace(slot, &self.binding(source, outer));
            }
        }
        pattern
    }

    fn binding(&mut self, source: &Source, outer: usize) -> String {
        if self.chance(20) {
            return "_".to_owned();
        }
        let (mutable, explicit) = match source {
            Source::Temporary if self.chance(20) => (self.chance(40), true),
            Source::Temporary => return self.declare(outer, Ty::Noisy, Kind::Owned),
            Source::Moved(_) => {
                self.note(C::MovePattern);
                return self.declare(outer, Ty::Noisy, Kind::Owned);
            }
            Source::Place(loan) => (loan.mutable, true),
            Source::Reference(loan) => (loan.mutable, false),
        };
        let (kind, keyword) = match mutable {
            true => (Kind::Mutable, "ref mut "),
            false => (Kind::Shared, "ref "),
        };
        let name = self.declare(outer, Ty::Noisy, kind);
        self.newest().loans.extend(source.loan());
        format!("{}{name}", if explicit { keyword } else { "" })
    }

    /// `let PATTERN = SCRUTINEE`, with the pattern's variables declared.
    pub(super) fn let_pattern(&mut self, types: &[Ty]) -> Option<Node> {
        let (scrutinee, ty, source) = self.scrutinee(types)?;
        let pattern = self.pattern(ty, &source, self.state.own.variables.len());
        Some(Node::new(format!("let {pattern} = #"), [scrutinee]))
    }
}
