//! `release_dead`, which is Kotlin's rule: a dead variable is dropped before a suspension point.

use std::collections::HashMap;

use super::Facts;
use crate::flow::moves::Fact::{Full, Lent};
use crate::ir::Var;
use crate::ir::tree::Label;

/// What is dropped on the way to each label, youngest first.
pub type Released = HashMap<usize, Vec<Release>>;

pub struct Release {
    pub var: Var,
    /// It is certain to have all of its value.
    pub is_whole: bool,
}

/// The facts then take those drops into account.
pub fn release_dead(facts: &mut Facts, labels: &[Label]) -> Released {
    facts.releases_dead = true;
    let points = (0..labels.len()).filter(|&label| labels[label].kind.is_suspension_point());
    let dead = points.map(|label| (label, dead_at(facts, label))).collect();
    facts.follow_moves(&dead);
    let mut released = Released::new();
    for (label, vars) in dead {
        let node = facts.graph.labels[&label];
        for var in vars
            .into_iter()
            .filter(|&var| facts.moves.may_be(node, var, Full))
        {
            let mut named = facts.graph.named_by_macro.values().flatten();
            let is_whole = facts.is_whole(node, var) && !named.any(|it| *it == var);
            released
                .entry(label)
                .or_default()
                .push(Release { var, is_whole });
        }
    }
    released
}

fn dead_at(facts: &Facts, label: usize) -> Vec<Var> {
    let (node, in_scope, mut dead) = (facts.graph.labels[&label], &facts.scopes[label], Vec::new());
    let stays = |&var: &Var| facts.liveness.is_live(node, var) || !facts[var].is_named();
    // After `older.push(&younger)`, it is the older variable that holds the younger.
    let mut held = facts.held_at(node, in_scope.iter().copied().filter(stays));
    for &var in in_scope.iter().rev() {
        let (variable, lent) = (&facts[var], facts.moves.may_be(node, var, Lent));
        let is_dead =
            !stays(&var) && !facts.named_at(label).contains(&var) && !held.contains(var.0);
        // `let x = lock(); let x = x.get();` shadows `x` just to keep it. And where a macro has its
        // name, the check could not name it to drop it.
        let is_exempt = variable.ident.to_string().starts_with('_')
            || facts.is_shadowed(var, label) && (lent || facts.in_tokens.contains(&var));
        let would_cross = lent && !variable.shape.is_reference() || !variable.is_quiet();
        if !is_dead || is_exempt {
            held.union_with(&facts.held_at(node, [var]));
        } else if would_cross && facts.moves.may_be(node, var, Full) {
            dead.push(var);
        }
    }
    dead
}
