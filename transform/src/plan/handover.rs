//! How a macro whose expansion is unknown gets the variables that it names.
//!
//! Its tokens cannot be rewritten, so it runs in a block that has each under its own name.

use std::collections::{HashMap, HashSet};

use super::crossing::Crossings;
use super::facts::Facts;

use crate::guess::{methods, shape};
use crate::ir::marker::{Marker, Unknown};
use crate::ir::{Guess, Shape, Var};
use crate::lower::arms::Resumption;
use crate::syntax::tokens::{self, Seems};

/// Types that are used through a shared reference, and whose guards borrow them.
const CELLS: &str = "Cell RefCell Mutex RwLock";

#[derive(Default)]
pub struct Handover {
    /// What the block does before the macro runs, in order.
    pub steps: Vec<Handing>,
    /// The variables that go back to the frame when the macro has ended.
    pub saved: Vec<Var>,
    /// Those that it may consume, oldest first. What it leaves of them stays in the block.
    pub heirs: Vec<Var>,
    /// Those that are read again, which the macro must not shadow.
    pub live: Vec<Var>,
    /// Those that the macro must not be a place in, as `field!(row)` would be.
    pub not_places: Vec<Var>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handing {
    /// Repeats the `macro_rules!` at this position among the macro's definitions.
    Define(usize),
    /// Drops a variable of the frame in its turn, if the macro returns, panics or is cancelled.
    Guard(Var),
    Copy(Var),
    /// The macro reads the variable where it lies, and can neither move nor change it.
    Read(Var),
    /// Moves it into the block. The check asks whether anything borrows it.
    Take(Var),
}

impl Facts<'_> {
    pub fn handovers(
        &self,
        arms: &[Resumption],
        crossings: &[Crossings],
    ) -> HashMap<Var, Handover> {
        let mut handovers = HashMap::new();
        for from in arms.iter().filter_map(|arm| arm.from.as_ref()) {
            if let Some(Marker::Unknown(unknown)) = self.program.marker(&from.awaited).as_deref() {
                let mut handover =
                    self.handover(from.label, from.slot, unknown, &crossings[from.label]);
                // After `both!(a, b)`, the block can drop `a` only once it has dropped `b`. If
                // `a = ..` may come first, `a` must go back to the frame.
                while let Some(position) = handover
                    .heirs
                    .iter()
                    .rev()
                    .skip(1)
                    .rposition(|&var| self.may_end_early.contains(var.0))
                {
                    let older = handover.heirs.remove(handover.heirs.len() - 2 - position);
                    handover.saved.push(older);
                }

                handovers.insert(from.slot, handover);
            }
        }
        handovers
    }

    fn handover(
        &self,
        label: usize,
        slot: Var,
        unknown: &Unknown,
        crossings: &Crossings,
    ) -> Handover {
        let (program, node) = (self.program, self.graph.labels[&label]);
        let named = self.named_at(label).iter();
        let ways: HashMap<Var, Handing> = named
            .map(|&var| (var, self.handing(label, slot, unknown, var)))
            .collect();
        let is_taken = |var: Var| ways.get(&var) == Some(&Handing::Take(var));
        let noisy = ways
            .keys()
            .filter(|&&var| is_taken(var) && !program[var].is_quiet());
        let oldest = noisy.map(|&var| program[var].age()).min();
        let is_value = |guess: &Guess| matches!(guess, Guess::Value(guessed) if *guessed == slot);

        let mut handover = Handover::default();
        let mut definitions = unknown.definitions.iter().enumerate().peekable();
        let mut bound = HashSet::new();
        for var in self.scopes[label].iter().copied().map(Some).chain([None]) {
            while let Some((index, _)) = definitions
                .next_if(|(_, definition)| definition.sees.iter().all(|seen| bound.contains(seen)))
            {
                handover.steps.push(Handing::Define(index));
            }
            let Some(var) = var else { break };
            let is_younger = oldest.is_some_and(|age| age < program[var].age());
            if is_younger && crossings.keeps(var) && !is_taken(var) && !program[var].is_quiet() {
                handover.steps.push(Handing::Guard(var));
            }
            let Some(&way) = ways.get(&var) else { continue };
            bound.insert(var);
            handover.steps.push(way);
            let is_live = self.liveness.is_live(node, var);
            handover.live.extend(is_live.then_some(var));
            let may_change = is_taken(var)
                || way == Handing::Copy(var) && matches!(program[var].shape, Shape::Unique(_));
            if is_live && may_change && program.guesses.iter().any(is_value) {
                handover.not_places.push(var);
            }
            let is_borrowed = || {
                crossings
                    .kept
                    .iter()
                    .any(|kept| kept.var == var && kept.reason == super::crossing::Reason::Borrowed)
            };
            match is_taken(var) {
                true if is_live => handover.saved.push(var),
                true if !program[var].is_quiet() || is_borrowed() => handover.heirs.push(var),
                _ => {}
            }
        }
        handover
    }

    fn handing(&self, label: usize, slot: Var, unknown: &Unknown, var: Var) -> Handing {
        let (program, node, variable) =
            (self.program, self.graph.labels[&label], &self.program[var]);
        let holders = || {
            self.scopes[label]
                .iter()
                .copied()
                .filter(|&holder| holder != slot)
        };
        let is_reference = |&holder: &Var| match program[holder].shape {
            Shape::Shared(_) | Shape::Iterator(_) => self.liveness.is_live(node, holder),
            _ => program[holder].lends,
        };
        let is_held = self
            .held_at(node, holders().filter(is_reference))
            .contains(var.0);
        let may_be_held = self.held_at(node, holders()).contains(var.0);
        let is_live = self.liveness.is_live(node, var);
        let seems = match unknown.definitions.is_empty() {
            true => tokens::seems(
                unknown.call.tokens.clone(),
                &variable.ident,
                &methods::seems_to_read,
            ),
            false => Seems::Unclear,
        };
        // A macro cannot need mutably what is still borrowed, or the source would not compile.
        let is_borrowed = is_held && seems != Seems::Changed || may_be_held && seems == Seems::Read;
        let is_cell = variable.is_one_of(CELLS) && (is_live || may_be_held || !unknown.statement);
        let is_kept =
            is_live && (may_be_held || variable.is_quiet() || variable.is_one_of("Rc Arc"));
        match () {
            () if self.is_lent_by_macro(var) || is_borrowed => Handing::Read(var),
            () if !unknown.statement && self.value_may_borrow(unknown, slot, var, is_live) => {
                Handing::Read(var)
            }
            // The check could not name it, to ask whether it is borrowed.
            () if self.is_shadowed(var, label)
                && !variable.shape.is_copy()
                && !variable.shape.is_reference() =>
            {
                Handing::Read(var)
            }
            () if self.is_shadowed(var, label) && variable.mutable => Handing::Read(var),
            // There may be nothing to copy yet.
            () if variable.deferred && !self.is_whole(node, var) => Handing::Read(var),
            () if variable.mutable => Handing::Take(var),
            () if variable.shape.is_copy() || variable.shape.is_reference() => Handing::Copy(var),
            () if is_cell || is_kept => Handing::Read(var),
            () => Handing::Take(var),
        }
    }

    /// Whether the macro seems only to read the variable. Its value can then borrow that, as in
    /// `let word = or_return!(line.trim());`, which it could not if the block had a copy.
    fn value_may_borrow(&self, unknown: &Unknown, slot: Var, var: Var, is_live: bool) -> bool {
        let variable = &self.program[var];
        if variable.shape.is_reference() || !unknown.definitions.is_empty() {
            return false;
        }
        let reads = |method: &syn::Ident| match variable.mutable {
            true => methods::is_standard(&variable.shape, method) && methods::seems_to_read(method),
            false => {
                methods::seems_to_read(method) || methods::seems_to_borrow(&variable.shape, method)
            }
        };
        let seems = tokens::seems(unknown.call.tokens.clone(), &variable.ident, &reads);
        let is_kept = is_live
            && variable
                .written_type
                .as_ref()
                .is_some_and(shape::has_no_lifetime);
        match () {
            // Few values point into a number, unless they are futures.
            () if variable.shape.is_copy() && !variable.mutable => self.program[slot].is_held,
            () if variable.mutable => seems == Seems::Read,
            () => seems == Seems::Read || is_kept || methods::macro_seems_to_borrow(unknown.name()),
        }
    }
}
