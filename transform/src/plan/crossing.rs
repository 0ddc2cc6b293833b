//! Which variables cross each label, and why.

use std::fmt;

use fixedbitset::FixedBitSet;

use super::Facts;
use super::release::{Release, Released};
use crate::flow::moves::Fact::{Empty, Full, Lent};
use crate::ir::{Role, Shape, Var};

/// The variables in scope at one label, oldest first.
#[derive(Default)]
pub struct Crossings {
    pub kept: Vec<Crossing>,
    pub left: Vec<(Var, Absence)>,
    /// Those that cannot be moved to the stack and back, because of this label.
    pub in_place: FixedBitSet,
    /// Those that are certain to have no value.
    pub empty: FixedBitSet,
    kept_set: FixedBitSet,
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
}

/// By label.
pub fn crossings(facts: &Facts, released: &Released) -> Vec<Crossings> {
    let released = |label| released.get(&label).map_or(&[][..], Vec::as_slice);
    let labels = 0..facts.scopes.len();
    Vec::from_iter(labels.map(|label| at_label(facts, label, released(label))))
}

fn at_label(facts: &Facts, label: usize, released: &[Release]) -> Crossings {
    let (node, in_scope) = (facts.graph.labels[&label], &facts.scopes[label]);
    let stays = |var: &Var| released.iter().all(|it| it.var != *var);
    // The future or the macro that this label waits for.
    let runs = |var: &Var| {
        matches!(facts[*var].role, Role::Future | Role::Macro)
            && !facts[*var].in_scope_at(label.wrapping_sub(1))
    };
    let holders = || in_scope.iter().copied().filter(stays);
    let held = facts.held_at(node, holders());
    let awaited = facts.held_at(node, holders().filter(runs));
    let mut crossings = Crossings::default();
    let partial = released.iter().filter(|it| !it.is_whole);
    crossings.in_place.extend(partial.map(|it| it.var.0));
    for &var in in_scope.iter().filter(|var| !runs(var)) {
        let may_be = |fact| facts.moves.may_be(node, var, fact) && stays(&var);
        let (full, lent, is_held) = (may_be(Full), may_be(Lent), held.contains(var.0));
        let is_live = facts.liveness.is_live(node, var);
        let is_named = facts.named_at(label).contains(&var);
        let reason = match () {
            () if full && (lent || is_held) => Some(Reason::Borrowed),
            () if is_live || full && is_named => Some(Reason::Live),
            // An argument is in the frame from the start, whatever its type.
            () if full && (!facts[var].is_quiet() || label == 0) => Some(Reason::Destructor),
            () => None,
        };
        let is_whole = full && !may_be(Empty) && facts.moves.taken(node, var).next().is_none();
        let cannot_move = reason.is_some_and(|reason| match reason {
            Reason::Borrowed => true,
            Reason::Live => !is_whole,
            // To move a reference is to claim that it is good, which a dead one need not be.
            Reason::Destructor => !is_whole || may_point_into_variable(facts, var),
        });
        if lent || is_named || cannot_move {
            crossings.in_place.grow_and_insert(var.0);
        }
        let Some(reason) = reason else {
            let absence = if full { Absence::Dead } else { Absence::Empty };
            crossings.empty.extend((!full).then_some(var.0));
            crossings.left.push((var, absence));
            continue;
        };
        let holds = |&holder: &Var| {
            facts.loans.held[holder.0].contains(var.0)
                && facts.held_at(node, [holder]).contains(var.0)
        };
        crossings.kept_set.grow_and_insert(var.0);
        crossings.kept.push(Crossing {
            var,
            reason,
            is_live,
            holder: is_held.then(|| holders().rfind(holds)).flatten(),
            is_awaited: is_named || awaited.contains(var.0),
        });
    }
    crossings
}

fn may_point_into_variable(facts: &Facts, var: Var) -> bool {
    let is_unique = |source: usize| matches!(facts[Var(source)].shape, Shape::Unique(_));
    !facts.loans.held[var.0].is_clear() || facts.loans.sources[var.0].ones().any(is_unique)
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
