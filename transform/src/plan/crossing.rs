//! Which variables cross each label, and why.

use std::collections::HashMap;
use std::fmt;

use fixedbitset::FixedBitSet;

use super::facts::Facts;
use super::release::Release;
use crate::flow::moves::Fact::{Empty, Full, Lent};

use crate::ir::{Role, Shape, Var};

/// The variables in scope at one label, oldest first.
#[derive(Default)]
pub struct Crossings {
    pub kept: Vec<Crossing>,
    pub left: Vec<(Var, Absence)>,
    kept_set: FixedBitSet,
    empty_set: FixedBitSet,
}

pub struct Crossing {
    pub var: Var,
    pub reason: Reason,
    /// It is read again, whatever else keeps it.
    pub is_live: bool,
    /// A variable that crosses too and may point into it.
    pub holder: Option<Var>,
    /// The future or the macro that the label waits for may point into it.
    pub is_awaited: bool,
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
    /// Also notes in `in_place` the variables that cannot be moved to the stack and back.
    pub fn all_crossings(
        &self,
        released: &HashMap<usize, Vec<Release>>,
        in_place: &mut FixedBitSet,
    ) -> Vec<Crossings> {
        let partial = released
            .values()
            .flatten()
            .filter(|release| !release.is_whole);
        in_place.extend(partial.map(|release| release.var.0));
        let at = |label: usize| {
            let released = released
                .get(&label)
                .into_iter()
                .flatten()
                .map(|release| release.var);
            self.crossings(label, &Vec::from_iter(released), in_place)
        };
        (0..self.scopes.len()).map(at).collect()
    }

    fn crossings(&self, label: usize, released: &[Var], in_place: &mut FixedBitSet) -> Crossings {
        let (node, in_scope, named) = (
            self.graph.labels[&label],
            &self.scopes[label],
            self.named_at(label),
        );
        let mut crossings = Crossings {
            kept_set: FixedBitSet::with_capacity(self.program.variables.len()),
            ..Crossings::default()
        };
        let holders = || {
            in_scope
                .iter()
                .copied()
                .filter(|var| !released.contains(var))
        };
        let held = self.held_at(node, holders());
        let awaited = self.held_at(node, holders().filter(|&var| self.runs_at(var, label)));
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
            // To move a reference is to claim that it is good, which a dead one need not be.
            let may_dangle =
                reason == Some(Reason::Destructor) && self.may_point_into_variable(var);
            if lent
                || is_named
                || may_dangle
                || reason == Some(Reason::Borrowed)
                || reason.is_some() && !is_whole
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
            let holds = |&holder: &Var| {
                self.loans.held[holder.0].contains(var.0)
                    && self.held_at(node, [holder]).contains(var.0)
            };

            crossings.kept.push(Crossing {
                var,
                reason,
                is_live: live,
                holder: held
                    .contains(var.0)
                    .then(|| holders().rfind(holds))
                    .flatten(),
                is_awaited: is_named || awaited.contains(var.0),
            });
            crossings.kept_set.insert(var.0);
        }
        crossings
    }

    fn may_point_into_variable(&self, var: Var) -> bool {
        let is_unique = |source: usize| matches!(self.program[Var(source)].shape, Shape::Unique(_));
        !self.loans.held[var.0].is_clear() || self.loans.sources[var.0].ones().any(is_unique)
    }

    /// Whether the variable is the future or the macro that this label waits for.
    fn runs_at(&self, var: Var, label: usize) -> bool {
        let variable = &self.program[var];
        matches!(variable.role, Role::Future | Role::Macro)
            && !variable.in_scope_at(label.wrapping_sub(1))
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
