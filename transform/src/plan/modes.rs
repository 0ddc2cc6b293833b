//! Where each variable lives while an arm runs.

use fixedbitset::FixedBitSet;

use super::crossing::Crossings;
use super::facts::Facts;
use crate::flow::graph::Move;
use crate::ir::Shape;
use crate::ir::usage::How;
use crate::ir::{Role, Var};
use crate::lower::arms::Resumption;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It is not promoted.
    Local,
    /// An arm that uses it takes it out of the frame, and saves it again.
    Stack,
    /// It never changes, so an arm that uses it makes a copy.
    Copied,
    /// It stays in the frame, and every use goes there.
    InPlace,
}

impl Facts<'_> {
    pub(super) fn modes(
        &self,
        crossings: &[Crossings],
        arms: &[Resumption],
        mut in_place: FixedBitSet,
    ) -> Vec<Mode> {
        let program = self.program;
        let mut crosses = FixedBitSet::with_capacity(program.variables.len());
        crosses.extend(
            crossings
                .iter()
                .flat_map(|label| &label.kept)
                .map(|crossing| crossing.var.0),
        );
        for (arm, crossings) in arms.iter().zip(crossings) {
            // Only the frame can tell such an arm the variable's type.
            let unknown = arm
                .mentioned
                .iter()
                .filter(|&&var| !arm.declared.contains(&var) && !crossings.keeps(var));
            in_place.extend(unknown.map(|var| var.0));
        }
        // These two are mistakes in the source. In place, the machine does not repeat rustc's error.
        let is_owned = |var: &Var| matches!(program[*var].shape, Shape::Owned(_));
        let sites = self.graph.sites.iter().zip(&self.moving);
        let used_after_move = sites.filter(|(site, moving)| {
            !**moving && site.path.is_empty() && matches!(site.kind, Move::Value { .. })
        });
        let in_error = used_after_move
            .map(|(site, _)| site.mention.var)
            .chain(self.graph.returned.iter().copied());
        in_place.extend(in_error.filter(is_owned).map(|var| var.0));
        let only_moved = self.only_moved();
        for var in program.vars() {
            // A value that is reborrowed cannot be saved, and only its type tells whether it is.
            if program[var].needs_place
                || crosses.contains(var.0) && (self.may_reborrow(var) || only_moved.contains(var.0))
            {
                in_place.insert(var.0);
            }
        }
        loop {
            program
                .vars()
                .filter(|&var| program[var].scope.is_none())
                .for_each(|var| in_place.remove(var.0));
            let count = in_place.count_ones(..);
            let mut promoted = crosses.clone();
            promoted.union_with(&in_place);
            in_place.extend(
                self.needed_in_place(&promoted)
                    .filter(|&var| program[Var(var)].scope.is_some()),
            );
            if in_place.count_ones(..) == count {
                break;
            }
        }
        let mode = |var: Var| match () {
            () if in_place.contains(var.0) => Mode::InPlace,
            () if !crosses.contains(var.0) => Mode::Local,
            () if !program[var].mutable
                && !program[var].deferred
                && program[var].shape.is_copy() =>
            {
                Mode::Copied
            }
            () => Mode::Stack,
        };
        program.vars().map(mode).collect()
    }

    fn may_reborrow(&self, var: Var) -> bool {
        matches!(self.program[var].shape, Shape::Unique(_)) || self.reused.contains(var.0)
    }

    /// The variables whose only use is a move, as in `Connection::new(socket)`. That can take them from
    /// the frame. On the stack they would have to be dropped in turn with the frame's variables.
    fn only_moved(&self) -> FixedBitSet {
        let (mut moved, mut used) = (FixedBitSet::new(), FixedBitSet::new());
        for usage in self.usages.all() {
            let is_move = matches!(usage.how, How::Value)
                && usage.place.is_whole()
                && usage.around.closures == 0;
            let var = usage.place.root.var;
            match is_move && !self.program[var].is_quiet() && !self.program[var].mutable {
                true => moved.grow_and_insert(var.0),
                false => used.grow_and_insert(var.0),
            }
        }
        moved.difference_with(&used);
        moved
    }

    /// The variables that must have an address, since the frame must not borrow from the stack.
    fn needed_in_place(&self, promoted: &FixedBitSet) -> impl Iterator<Item = usize> + use<> {
        let (program, mut needed) = (self.program, Vec::new());
        let mut flows_into_frame = FixedBitSet::new();
        for holder in promoted.ones().map(Var) {
            let is_stored_into = self.graph.stored_into.contains(&holder);
            let held = self.loans.held[holder.0].ones();
            needed.extend(
                held.filter(|&var| is_stored_into || program[Var(var)].encloses(&program[holder])),
            );
            flows_into_frame.union_with(&self.loans.derived[holder.0]);
        }
        // To rustc, a reborrow that reaches the frame on one path lasts for ever on all of them.
        flows_into_frame.union_with(promoted);
        let mut sources = FixedBitSet::new();
        for holder in flows_into_frame
            .ones()
            .filter(|&var| !matches!(program[Var(var)].role, Role::Future | Role::Macro))
        {
            sources.union_with(&self.loans.derived[holder]);
        }
        needed.extend(sources.ones().filter(|&var| self.may_reborrow(Var(var))));
        needed.retain(|&var| !program[Var(var)].borrows_stack);
        needed.into_iter()
    }
}
