//! What happens to a place: it is read, borrowed, written or perhaps moved.

use syn::Expr;

use super::{Builder, Event, Loan, Loans, Move, Site};
use crate::ir::place::{self, Path, Place, Step};
use crate::ir::{Role, Use, Var};
use crate::syntax::{arguments, bare};

impl Builder<'_> {
    /// Walks what a place expression evaluates. If no variable is its root, gives that root's loans.
    pub(super) fn locate(&mut self, expr: &Expr) -> Result<Place, Loans> {
        let loans = self.walk_to(expr);
        Place::of(self.program, expr).ok_or(loans)
    }

    fn walk_to(&mut self, expr: &Expr) -> Loans {
        match (bare(expr), place::base(expr)) {
            (Expr::Index(index), _) => {
                [self.walk_to(&index.expr), self.copied(&index.index)].concat()
            }
            (_, Some(base)) => self.walk_to(base),
            (held, _) if place::is_hold(self.program, held) => {
                let loans = self.value(arguments(held)[1]);
                Use::of(arguments(held)[0])
                    .into_iter()
                    .for_each(|temporary| self.write(temporary, Vec::new(), loans.clone()));
                Loans::new()
            }
            (Expr::Path(_), _) => Loans::new(),
            (value, _) => self.value(value),
        }
    }

    pub(super) fn read(&mut self, mention: Use, path: Path) -> Loans {
        if self.follows(mention.var) && !self.capture(mention, &path, None) {
            self.add(Event::Read(mention, path));
        }
        self.copy_of(mention.var)
    }

    pub(super) fn copy_of(&self, var: Var) -> Loans {
        if self.program[var].shape.is_closed() {
            Loans::new()
        } else {
            vec![Loan::From(var)]
        }
    }

    pub(super) fn borrow(&mut self, expr: &Expr) -> Loans {
        self.locate(expr)
            .map_or_else(|loans| loans, |place| self.borrow_place(&place))
    }

    pub(super) fn borrow_place(&mut self, place: &Place) -> Loans {
        let (var, loans) = (place.root.var, self.read(place.root, place.path.clone()));
        if self.program[var].shape.is_reference() && !place.is_whole() {
            return loans;
        }
        self.graph.borrows.insert(place.root);
        vec![Loan::Of(var)]
    }

    /// Walks an operand that is as good as certain to be `Copy`. If a part of a variable moves
    /// there after all, rustc refuses the machine.
    pub(super) fn copied(&mut self, expr: &Expr) -> Loans {
        match place::base(expr) {
            Some(_) => self
                .locate(expr)
                .map_or_else(|loans| loans, |place| self.read(place.root, place.path)),
            None => self.value(expr),
        }
    }

    pub(super) fn can_move(&self, place: &Place) -> bool {
        let variable = &self.program[place.root.var];
        let is_behind_reference = variable.shape.is_reference() && !place.is_whole();
        !(place.indexed
            || variable.shape.is_copy()
            || is_behind_reference
            || variable.role == Role::View)
    }

    /// Uses a place by value.
    pub(super) fn take(&mut self, place: Place, kind: Move) -> Loans {
        if !self.can_move(&place) {
            return self.read(place.root, place.path);
        }
        self.site(place.root, kind, place.path.clone(), vec![place.path]);
        self.copy_of(place.root.var)
    }

    pub(super) fn site(&mut self, mention: Use, kind: Move, path: Path, takes: Vec<Path>) {
        if !self.follows(mention.var)
            || self.enclosure.is_some()
                && takes
                    .iter()
                    .all(|part| self.capture(mention, part, Some(&kind)))
        {
            return;
        }
        let node = self.add(Event::Site(self.graph.sites.len()));
        self.graph.sites.push(Site {
            mention,
            kind,
            path,
            takes,
            node,
        });
    }

    pub(super) fn assign(&mut self, target: &Expr, loans: Loans) {
        let Ok(place) = self.locate(target) else {
            return self.lend(&loans);
        };
        let variable = &self.program[place.root.var];
        let is_indirect = place.indexed
            || place
                .path
                .iter()
                .skip(usize::from(variable.is_one_of("Box")))
                .any(|step| *step == Step::Deref)
            || variable.shape.is_reference() && !place.is_whole();
        // The place may be a raw pointer.
        if variable.is_named() && !(place.is_whole() && variable.shape.is_reference()) {
            self.lend(&loans);
        }
        if is_indirect {
            self.store(place.root.var, &loans);
            self.read(place.root, place.path);
        } else {
            self.write(place.root, place.path, loans);
        }
    }

    pub(super) fn write(&mut self, mention: Use, path: Path, loans: Loans) {
        self.store(mention.var, &loans);
        if self.follows(mention.var) && !self.capture(mention, &path, None) {
            self.add(Event::Write(mention, path));
        }
    }

    pub(super) fn store(&mut self, var: Var, loans: &[Loan]) {
        self.graph.stored_into.insert(var);
        self.hold(var, loans);
    }

    fn hold(&mut self, var: Var, loans: &[Loan]) {
        if !self.program[var].shape.is_closed() || self.program[var].is_temporary() {
            self.graph
                .holds
                .extend(loans.iter().map(|&loan| (var, loan)));
        }
    }

    /// Declares a variable with a value.
    pub(super) fn define(&mut self, var: Var, loans: Loans) {
        // The type may be a raw pointer.
        if self.program[var].written_type.is_some() && !self.program[var].is_quiet() {
            self.lend(&loans);
        }
        self.hold(var, &loans);
        if self.follows(var) {
            self.add(Event::Reset(var));
            self.add(Event::Define(var));
        }
    }

    pub(super) fn reset(&mut self, var: Var) {
        if self.follows(var) {
            self.add(Event::Reset(var));
        }
    }

    pub(super) fn lend(&mut self, loans: &[Loan]) {
        match &mut self.enclosure {
            Some(enclosure) => enclosure.lent.extend(loans),
            None => loans
                .iter()
                .for_each(|&loan| _ = self.add(Event::Lend(loan))),
        }
    }

    /// Walks an operand of code that we cannot see.
    pub(super) fn operand(&mut self, expr: &Expr) -> Loans {
        let loans = self.value(expr);
        self.lend(&loans);
        loans
    }
}
