//! `release_dead`, which is Kotlin's rule: a dead variable is dropped before a suspension point.

use std::collections::HashMap;

use super::facts::Facts;
use crate::flow::moves::Fact::{Full, Lent};
use crate::flow::moves::{Given, Moves};
use crate::ir::Var;
use crate::ir::tree::Label;

pub struct Release {
    pub var: Var,
    /// It is certain to have all of its value.
    pub is_whole: bool,
}

impl Facts<'_> {
    /// What to drop on the way to each label, youngest first. The facts then take that into account.
    pub fn release_dead(&mut self, labels: &[Label]) -> HashMap<usize, Vec<Release>> {
        self.may_end_early = self.program.vars().map(|var| var.0).collect();
        let points = (0..labels.len()).filter(|&label| labels[label].kind.is_suspension_point());
        let dead: HashMap<usize, Vec<Var>> =
            points.map(|label| (label, self.dead_at(label))).collect();
        self.moves = Moves::of(&Given {
            program: self.program,
            graph: self.graph,
            loans: &self.loans,
            moving: &self.moving,
            released: &dead,
        });
        let at = |(label, dead): (usize, Vec<Var>)| {
            let node = self.graph.labels[&label];
            let release = |var: Var| Release {
                var,
                is_whole: self.is_whole(node, var)
                    && !self
                        .graph
                        .named_by_macro
                        .values()
                        .any(|named| named.contains(&var)),
            };
            let full = dead
                .into_iter()
                .filter(|&var| self.moves.may_be(node, var, Full));
            (label, full.map(release).collect())
        };
        dead.into_iter().map(at).collect()
    }

    fn dead_at(&self, label: usize) -> Vec<Var> {
        let (node, in_scope, mut dead) =
            (self.graph.labels[&label], &self.scopes[label], Vec::new());
        let stays = |&var: &Var| self.liveness.is_live(node, var) || !self.program[var].is_named();
        // After `older.push(&younger)`, it is the older variable that holds the younger.
        let mut held = self.held_at(node, in_scope.iter().copied().filter(stays));
        for &var in in_scope.iter().rev() {
            let (variable, lent) = (&self.program[var], self.moves.may_be(node, var, Lent));
            let is_dead =
                !stays(&var) && !self.named_at(label).contains(&var) && !held.contains(var.0);
            // Where a macro has its name, the check could not name it to drop it.
            let is_in_tokens = self.is_in_tokens(var);
            // `let x = lock(); let x = x.get();` shadows `x` just to keep it.
            let is_exempt = variable.ident.to_string().starts_with('_')
                || self.is_shadowed(var, label) && (lent || is_in_tokens);
            if !is_dead || is_exempt {
                held.union_with(&self.held_at(node, [var]));
            } else if self.moves.may_be(node, var, Full)
                && (lent && !variable.shape.is_reference() || !variable.is_quiet())
            {
                dead.push(var);
            }
        }
        dead
    }
}
