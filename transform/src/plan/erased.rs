//! The calls in which the machine hides from rustc that the result may borrow an argument.
//!
//! A last call such as `picker.pick(words)` stands in a closure whose borrows are not checked. If
//! the analysis missed what `words` points into, rustc would not object to that being on the stack.

use fixedbitset::FixedBitSet;
use syn::Expr;

use super::captures::Captures;
use super::facts::Facts;
use super::modes::Mode;
use crate::flow::graph::Move;
use crate::ir::marker::Marker;
use crate::ir::place::Place;
use crate::ir::tree::{Block, Statement};
use crate::ir::{Use, query};
use crate::syntax;

impl Facts<'_> {
    /// The mentions of variables in the frame at which a call may consume them.
    pub fn last_receivers(&self, modes: &[Mode]) -> Vec<Use> {
        let sites = self.graph.sites.iter().zip(&self.moving);
        let last = sites.filter(|(site, moves)| {
            **moves && matches!(site.kind, Move::Receiver { .. } | Move::Begun { .. })
        });
        last.map(|(site, _)| site.mention)
            .filter(|mention| modes[mention.var.0] == Mode::InPlace)
            .collect()
    }

    /// The arguments of the statement's calls on those `receivers`.
    pub fn erased_arguments<'s>(
        &self,
        statement: &'s Statement,
        receivers: &[Use],
    ) -> Vec<&'s Expr> {
        // A closure has one site for all its calls on a variable.
        let is_last = |root: Use| {
            let is_captured = self
                .usages
                .get(root)
                .is_some_and(|usage| usage.around.closures > 0);
            receivers
                .iter()
                .any(|&it| it == root || is_captured && it.var == root.var)
        };
        let mut found = Vec::new();
        let mut note = |expr: &'s Expr| {
            if let Some((receiver, _, arguments)) = syntax::call_parts(expr) {
                let is_finished = matches!(
                    self.program.marker(expr).as_deref(),
                    Some(Marker::FinishCall { .. })
                );
                let is_erased = is_finished
                    || Place::of(self.program, receiver).is_some_and(|place| is_last(place.root));
                found.extend(
                    arguments
                        .iter()
                        .filter(|argument| is_erased && !query::is_literal(argument)),
                );
            }
        };
        for code in statement
            .code()
            .into_iter()
            .filter(|_| !receivers.is_empty())
        {
            match code {
                query::Piece::Expr(expr) => query::each(expr, &mut note),
                query::Piece::Stmt(stmt) => query::each(stmt, &mut note),
            }
        }
        found
    }

    /// Whether some call, macro or closure of the machine gives a value whose borrows are erased.
    pub fn hides_borrows(&self, root: &Block, modes: &[Mode], captures: &Captures) -> bool {
        let (receivers, mut found) = (
            self.last_receivers(modes),
            captures.heirs().next().is_some(),
        );
        root.each(&mut |statement| {
            found |= !self.erased_arguments(statement, &receivers).is_empty()
        });
        found || self.program.variables.iter().any(|it| it.lends)
    }

    /// Those variables whose address the analysis may have lost, since something has borrowed them.
    pub fn ever_borrowed(&self) -> FixedBitSet {
        self.graph
            .borrows
            .iter()
            .map(|mention| mention.var.0)
            .collect()
    }
}
