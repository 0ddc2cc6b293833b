//! How a macro whose expansion is unknown gets the variables that it names.
//!
//! Its tokens cannot be rewritten, so it runs in a block that has each under its own name.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenTree;

use super::crossing::Crossings;
use super::facts::Facts;

use crate::guess::{methods, shape};
use crate::ir::marker::{Marker, Unknown};
use crate::ir::tree::Suspend;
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
    pub leftovers: Vec<Var>,
    /// Those that are read again, which the macro must not shadow.
    pub live: Vec<Var>,
    /// Those that the macro must not be a place in, as `field!(row)` would be.
    pub not_places: Vec<Var>,
    /// Those that are certain to have a value.
    pub whole: Vec<Var>,
    /// Its value may borrow from the block. The check then has the macro where that value is used.
    pub lends: bool,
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
    /// The macro only calls a method on it, and gets something that dereferences to its place.
    Alias(Var),
    /// Moves it into the block. The check asks whether anything borrows it.
    Take(Var),
}

impl Facts<'_> {
    pub fn handovers(
        &self,
        arms: &[Resumption],
        crossings: &[Crossings],
        may_lend: bool,
    ) -> HashMap<Var, Handover> {
        let mut handovers = HashMap::new();
        // `query(params![id, name]).await` borrows what it names, for longer than the macro runs.
        let is_list = |from: &&Suspend| matches!(self.program.marker(&from.awaited).as_deref(), Some(Marker::Unknown(unknown)) if matches!(unknown.call.delimiter, syn::MacroDelimiter::Bracket(_)));
        let lists = arms
            .iter()
            .filter_map(|arm| arm.from.as_ref())
            .filter(|from| self.program[from.slot].is_held)
            .filter(is_list);
        let listed = HashSet::from_iter(lists.flat_map(|from| self.named_at(from.label)).copied());
        for from in arms.iter().filter_map(|arm| arm.from.as_ref()) {
            if let Some(Marker::Unknown(unknown)) = self.program.marker(&from.awaited).as_deref() {
                let mut handover = self.handover(
                    from.label,
                    from.slot,
                    unknown,
                    &crossings[from.label],
                    &listed,
                );
                // After `both!(a, b)`, the block can drop `a` only once it has dropped `b`. If
                // `a = ..` may come first, `a` must go back to the frame.
                while let Some(position) = handover
                    .leftovers
                    .iter()
                    .rev()
                    .skip(1)
                    .rposition(|&var| self.may_end_early.contains(var.0))
                {
                    let older = handover
                        .leftovers
                        .remove(handover.leftovers.len() - 2 - position);
                    handover.saved.push(older);
                }

                // A copy in the block ends before its variable does, and what goes back to the frame moves.
                let is_copy = |step: &Handing| matches!(step, Handing::Copy(_));
                handover.lends &=
                    may_lend && handover.saved.is_empty() && !handover.steps.iter().any(is_copy);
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
        listed: &HashSet<Var>,
    ) -> Handover {
        let (program, node) = (self.program, self.graph.labels[&label]);
        let (named, lends) = (
            self.named_at(label).iter(),
            self.seems_to_lend(slot, unknown, label),
        );
        let ways: HashMap<Var, Handing> = named
            .map(|&var| match listed.contains(&var) {
                true => (var, Handing::Read(var)),
                false => (var, self.handing(label, slot, unknown, var, lends)),
            })
            .collect();
        let is_taken = |var: Var| ways.get(&var) == Some(&Handing::Take(var));
        let noisy = ways
            .keys()
            .filter(|&&var| is_taken(var) && !program[var].is_quiet());
        let oldest = noisy.map(|&var| program[var].age()).min();
        let is_value = |guess: &Guess| matches!(guess, Guess::Value(guessed) if *guessed == slot);

        let mut handover = Handover {
            lends,
            ..Handover::default()
        };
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
            // In `list.push(size!(list))` the call already points to the slot, so `list` must go back there.
            let is_receiver = self.scopes[label]
                .iter()
                .any(|&call| program[call].begun_on.contains(&var));
            let is_live = self.liveness.is_live(node, var) || is_receiver && is_taken(var);
            handover
                .whole
                .extend(self.is_whole(node, var).then_some(var));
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
                true if !program[var].is_quiet() || lends || is_borrowed() => {
                    handover.leftovers.push(var)
                }
                _ => {}
            }
        }
        handover
    }

    /// Whether the value may borrow a temporary or a variable, as in `must!(parse(&read()))`.
    fn seems_to_lend(&self, slot: Var, unknown: &Unknown, label: usize) -> bool {
        let computes = |token: TokenTree| {
            !matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_))
                && token.to_string() != ","
        };
        let is_taken =
            |&var: &Var| self.handing(label, slot, unknown, var, false) == Handing::Take(var);
        !unknown.statement
            && (self.program[slot].is_extended
                || matches!(unknown.call.delimiter, syn::MacroDelimiter::Bracket(_))
                || unknown.call.tokens.clone().into_iter().any(computes)
                || self.named_at(label).iter().any(is_taken))
    }

    fn handing(
        &self,
        label: usize,
        slot: Var,
        unknown: &Unknown,
        var: Var,
        lends: bool,
    ) -> Handing {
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
            _ => false,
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
        // An `Alias` has these methods itself.
        let is_own = |method: &syn::Ident| {
            crate::syntax::lists(
                "into try_into borrow borrow_mut type_id deref deref_mut",
                &method.to_string(),
            )
        };
        let is_called = unknown.definitions.is_empty()
            && (variable.mutable || !variable.shape.is_copy())
            && self.is_whole(node, var)
            && tokens::only_method(unknown.call.tokens.clone(), &variable.ident)
                .is_some_and(|method| !is_own(&method));
        let is_cell = variable.is_one_of(CELLS) && (is_live || may_be_held || !unknown.statement);
        let is_kept =
            is_live && (may_be_held || variable.is_quiet() || variable.is_one_of("Rc Arc"));
        match () {
            () if lends && is_called && (is_live || variable.shape.is_reference()) => {
                Handing::Alias(var)
            }
            () if is_borrowed || lends && !variable.mutable && variable.shape.is_copy() => {
                Handing::Read(var)
            }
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
