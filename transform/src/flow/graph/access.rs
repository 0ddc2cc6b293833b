//! What happens to a place: it is read, borrowed, written or perhaps moved.

use syn::Expr;

use super::{Builder, Event, Loan, Loans, Move, Site, Walk};
use crate::ir::place::{self, Path, Place, Step};
use crate::ir::{Role, Use, Var};

impl Builder<'_> {
    /// Walks what a place expression evaluates. If no variable is its root, gives that root's loans.
    pub(super) fn locate(&mut self, expr: &Expr) -> Result<Place, Loans> {
        let root = place::root(expr);
        let mut loans = match place::hold(self.program, root) {
            Some((temporary, value)) => self.fill(temporary, value, Self::value),
            None if matches!(root, Expr::Path(_)) => Loans::new(),
            None => self.value(root),
        };
        loans.extend(self.each(place::indices(expr), Self::copied));
        Place::of(self.program, expr).ok_or(loans)
    }

    /// Locates a place, and does `then` with it if it starts at a variable.
    pub(super) fn at(
        &mut self,
        expr: &Expr,
        then: impl FnOnce(&mut Self, Place) -> Loans,
    ) -> Loans {
        (self.locate(expr)).map_or_else(|loans| loans, |place| then(self, place))
    }

    /// Walks a value, and puts it in a variable that lowering has declared.
    pub(super) fn fill(&mut self, variable: &Expr, value: &Expr, walk: Walk<Self>) -> Loans {
        let loans = walk(self, value);
        if let Some(mention) = Use::of(variable) {
            self.write(mention, Path::new(), &loans);
        }
        Loans::new()
    }

    pub(super) fn read(&mut self, mention: Use, path: Path) -> Loans {
        if self.follows(mention.var) && !self.capture(mention, &path, None) {
            self.add(Event::Read(mention, path));
        }
        self.copy_of(mention.var)
    }

    pub(super) fn copy_of(&self, var: Var) -> Loans {
        Loans::from_iter((!self.program[var].shape.is_closed()).then_some(Loan::From(var)))
    }

    pub(super) fn borrow(&mut self, expr: &Expr) -> Loans {
        self.at(expr, |this, place| this.borrow_place(&place))
    }

    pub(super) fn borrow_place(&mut self, place: &Place) -> Loans {
        let loans = self.read(place.root, place.path.clone());
        if self.is_behind_reference(place) {
            return loans;
        }
        self.graph.borrows.insert(place.root);
        vec![Loan::Of(place.root.var)]
    }

    /// If `user` is a `&User`, then `user.name` does not lie in that variable.
    fn is_behind_reference(&self, place: &Place) -> bool {
        self.program[place.root.var].shape.is_reference() && !place.is_whole()
    }

    /// Walks an operand that is as good as certain to be `Copy`. If a part of a variable moves
    /// there after all, rustc refuses the machine.
    pub(super) fn copied(&mut self, expr: &Expr) -> Loans {
        match place::base(expr) {
            Some(_) => self.at(expr, |this, place| this.read(place.root, place.path)),
            None => self.value(expr),
        }
    }

    pub(super) fn can_move(&self, place: &Place) -> bool {
        let variable = &self.program[place.root.var];
        let is_fixed = variable.shape.is_copy() || variable.role == Role::View;
        !(place.indexed || is_fixed || self.is_behind_reference(place))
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
                    .all(|it| self.capture(mention, it, Some(&kind)))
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

    pub(super) fn assign(&mut self, target: &Expr, loans: &[Loan]) {
        let Ok(place) = self.locate(target) else {
            return self.lend(loans);
        };
        let variable = &self.program[place.root.var];
        // `*boxed = value` refills the `Box`, but `*pointer = value` only reads the pointer.
        let mut steps = place
            .path
            .iter()
            .skip(usize::from(variable.is_one_of("Box")));
        let is_indirect = place.indexed || steps.any(|step| *step == Step::Deref);
        // In `raw = &x`, the place may be a raw pointer.
        if variable.is_named() && !(place.is_whole() && variable.shape.is_reference()) {
            self.lend(loans);
        }
        if is_indirect || self.is_behind_reference(&place) {
            self.store(place.root.var, loans);
            self.read(place.root, place.path);
        } else {
            self.write(place.root, place.path, loans);
        }
    }

    pub(super) fn write(&mut self, mention: Use, path: Path, loans: &[Loan]) {
        self.store(mention.var, loans);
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
            self.graph.holds.extend(loans.iter().map(|&it| (var, it)));
        }
    }

    /// Declares a variable with a value.
    pub(super) fn define(&mut self, var: Var, loans: &[Loan]) {
        // In `let raw: *const u8 = &x`, the type is a raw pointer.
        if self.program[var].written_type.is_some() && !self.program[var].is_quiet() {
            self.lend(loans);
        }
        self.hold(var, loans);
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
            None => loans.iter().for_each(|&it| _ = self.add(Event::Lend(it))),
        }
    }

    /// Walks an operand of code that we cannot see.
    pub(super) fn operand(&mut self, expr: &Expr) -> Loans {
        let loans = self.value(expr);
        self.lend(&loans);
        loans
    }
}
