//! Which variables cross each label, and why.

use std::collections::HashMap;
use std::fmt;

use fixedbitset::FixedBitSet;

use super::analysis::Facts;
use crate::flow::moves::Fact::{Empty, Full, Lent};
use crate::ir::Shape;
use crate::ir::{Role, Var, Variable};

/// The variables in scope at one label, oldest first.
#[derive(Default)]
pub struct Crossings {
    pub kept: Vec<Crossing>,
    pub left: Vec<(Var, Absence)>,
    kept_set: FixedBitSet,
    empty_set: FixedBitSet,
}

#[derive(Clone, Copy)]
pub struct Crossing {
    pub var: Var,
    pub reason: Reason,
    /// It is whole, is read again, and nothing may hold it mutably.
    pub readable: bool,
}

impl Crossings {
    pub fn keeps(&self, var: Var) -> bool {
        self.kept_set.contains(var.0)
    }

    pub fn is_empty(&self, var: Var) -> bool {
        self.empty_set.contains(var.0)
    }
}

impl Facts<'_> {
    /// Also notes in `in_place` the variables that cannot be moved to the stack and back here.
    pub(super) fn crossings(
        &self,
        label: usize,
        in_scope: &[Var],
        released: &[Var],
        in_place: &mut FixedBitSet,
    ) -> Crossings {
        let node = self.graph.labels[&label];
        let named = self
            .graph
            .named_by_macro
            .get(&label)
            .map_or(&[][..], Vec::as_slice);
        let mut crossings = Crossings {
            kept_set: FixedBitSet::with_capacity(self.program.variables.len()),
            ..Crossings::default()
        };
        let held = self.held_at(node, in_scope.iter().filter(|var| !released.contains(var)));
        for &var in in_scope.iter().filter(|&&var| !self.runs_at(var, label)) {
            let variable = &self.program[var];
            let [full, empty, lent] = [Full, Empty, Lent]
                .map(|fact| self.moves.may_be(node, var, fact) && !released.contains(&var));
            let (live, is_named) = (self.liveness.is_live(node, var), named.contains(&var));
            let reason = match () {
                () if full && (lent || held.contains(var.0)) => Some(Reason::Borrowed),
                () if live || full && is_named => Some(Reason::Live),
                // An argument is in the frame from the start, whatever its type.
                () if full && (!variable.is_quiet() || label == 0) => Some(Reason::Destructor),
                () => None,
            };
            let is_whole = full && !empty && self.moves.taken(node, var).next().is_none();
            if lent || is_named || reason == Some(Reason::Borrowed) || reason.is_some() && !is_whole
            {
                in_place.insert(var.0);
            }
            let Some(reason) = reason else {
                crossings.empty_set.extend((!full).then_some(var.0));
                crossings
                    .left
                    .push((var, if full { Absence::Dead } else { Absence::Empty }));
                continue;
            };
            let is_in_use = || is_named || self.is_in_use(var, reason, label);
            crossings.kept.push(Crossing {
                var,
                reason,
                readable: live && is_whole && (label == 0 || !is_in_use()),
            });
            crossings.kept_set.insert(var.0);
        }
        crossings
    }

    /// Whether inspection could meet a `&mut` to the variable, or follow it to what is gone.
    fn is_in_use(&self, var: Var, reason: Reason, label: usize) -> bool {
        let variable = &self.program[var];
        let may_change =
            variable.mutable || !variable.is_named() || self.graph.borrowed_in_part.contains(&var);
        // Something that crosses the label may have reborrowed a `&mut` out of it.
        let is_reborrowed = self.reused_in_part.contains(var.0);
        variable.role == Role::View
            || reason == Reason::Borrowed && may_change
            || is_reborrowed
            || self.may_dangle(var, label)
    }

    /// Whether what the variable points into may be gone or changed.
    ///
    /// rustc sees to it that a live variable does not dangle, but to rustc it may be dead: its last
    /// read may follow a call that never returns, or stand in a macro that drops its arguments.
    fn may_dangle(&self, var: Var, label: usize) -> bool {
        let node = self.graph.labels[&label];
        let is_firm =
            |source: &Variable| !source.mutable && !matches!(source.shape, Shape::Unique(_));
        let is_there = |owner: Var| {
            self.program[owner].in_scope_at(label) && !self.moves.may_be(node, owner, Empty)
        };
        self.loans.held[var.0]
            .ones()
            .map(Var)
            .any(|owner| !is_there(owner) || !is_firm(&self.program[owner]))
            || self.loans.sources[var.0]
                .ones()
                .any(|source| matches!(self.program[Var(source)].shape, Shape::Unique(_)))
    }

    /// Whether the variable is the future or the macro that this label waits for.
    fn runs_at(&self, var: Var, label: usize) -> bool {
        let variable = &self.program[var];
        matches!(variable.role, Role::Future | Role::Macro)
            && !variable.in_scope_at(label.wrapping_sub(1))
    }

    /// What those of `holders` that outlast the node may point into.
    fn held_at<'v>(&self, node: usize, holders: impl Iterator<Item = &'v Var>) -> FixedBitSet {
        let mut held = FixedBitSet::new();
        for &holder in holders.filter(|holder| !self.loans.held[holder.0].is_empty()) {
            if self.liveness.is_live(node, holder)
                || self.moves.may_be(node, holder, Full) && !self.program[holder].is_quiet()
            {
                held.union_with(&self.loans.held[holder.0]);
            }
        }
        held
    }

    /// Kotlin's rule: the dead variables to drop before each suspension point, youngest first.
    pub(super) fn dead_variables(
        &self,
        scopes: &[Vec<Var>],
        suspends: impl Fn(usize) -> bool,
    ) -> HashMap<usize, Vec<Var>> {
        let dead_at = |label: usize| {
            let (node, mut held, mut dead) =
                (self.graph.labels[&label], FixedBitSet::new(), Vec::new());
            let named = self
                .graph
                .named_by_macro
                .get(&label)
                .map_or(&[][..], Vec::as_slice);
            // A variable may be held by an older one, into which its loan was stored.
            let live = scopes[label]
                .iter()
                .filter(|&&var| self.liveness.is_live(node, var) || !self.program[var].is_named());
            held.union_with(&self.held_at(node, live));
            for &var in scopes[label].iter().rev() {
                let (variable, lent) = (&self.program[var], self.moves.may_be(node, var, Lent));
                let is_dead = variable.is_named()
                    && !self.liveness.is_live(node, var)
                    && !named.contains(&var)
                    && !held.contains(var.0);
                // The source check cannot name a shadowed variable, to ask whether it is borrowed.
                let is_exempt = variable.ident.to_string().starts_with('_')
                    || lent && self.is_shadowed(var, &scopes[label]);
                if !is_dead || is_exempt {
                    held.union_with(&self.held_at(node, [var].iter()));
                } else if self.moves.may_be(node, var, Full)
                    && (lent && !variable.shape.is_reference() || !variable.is_quiet())
                {
                    dead.push(var);
                }
            }
            (label, dead)
        };
        (0..scopes.len())
            .filter(|&label| suspends(label))
            .map(dead_at)
            .collect()
    }

    pub(super) fn is_shadowed(&self, var: Var, in_scope: &[Var]) -> bool {
        let younger = in_scope.iter().rev().take_while(|&&other| other != var);
        younger
            .map(|&other| &self.program[other])
            .any(|other| other.is_named() && other.ident == self.program[var].ident)
    }
}

/// Why a variable crosses a label: the first of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Something that crosses may point into it, so it stays in place.
    Borrowed,
    /// It is read again.
    Live,
    /// It is never read again, but its drop may be seen, so it waits for the end of its scope.
    Destructor,
}

/// Why a variable does not cross a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    /// It has been moved or dropped, or has no value yet.
    Empty,
    /// It is never read again, and nobody can see its drop.
    Dead,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Reason::Borrowed => "borrowed",
            Reason::Live => "live",
            Reason::Destructor => "destructor",
        })
    }
}
