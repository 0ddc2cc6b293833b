//! The calls in which the machine hides from rustc that the result may borrow an argument.
//!
//! A last call such as `picker.pick(words)` stands in a closure whose borrows are not checked. If
//! the analysis missed what `words` points into, rustc would not object to that being on the stack.

use std::collections::HashSet;

use fixedbitset::FixedBitSet;
use syn::Expr;

use super::captures::Captures;
use super::facts::Facts;
use super::modes::Mode;
use crate::flow::graph::Move;
use crate::guess::constant;
use crate::ir::marker::Marker;
use crate::ir::place::Place;
use crate::ir::tree::{Block, Statement};
use crate::ir::{Role, Use, Var, query};
use crate::syntax;

/// A last call.
pub struct Call<'s> {
    pub receiver: Use,
    /// What holds the receiver, if the call began before an await among its arguments.
    pub begun: Option<&'s Expr>,
    arguments: Vec<&'s Expr>,
}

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
        let calls = self.erased_calls(statement, receivers).into_iter();
        calls
            .flat_map(|call| call.begun.into_iter().chain(call.arguments))
            .filter(|argument| !query::is_literal(argument))
            .collect()
    }

    pub fn erased_calls<'s>(&self, statement: &'s Statement, receivers: &[Use]) -> Vec<Call<'s>> {
        // A closure has one site for all its calls on a variable.
        let is_last = |root: Use| {
            receivers
                .iter()
                .any(|&it| it == root || self.is_captured(root) && it.var == root.var)
        };
        let root_of = |receiver: &Expr| Place::of(self.program, receiver).map(|place| place.root);
        let mut found = Vec::new();
        let mut note = |expr: &'s Expr| {
            let Some((receiver, _, arguments)) = syntax::call_parts(expr) else {
                return;
            };
            let mut arguments = arguments.iter();
            let (receiver, begun) = match self.program.marker(expr).as_deref() {
                Some(Marker::FinishCall { receiver, .. }) => (root_of(receiver), arguments.next()),
                _ => (root_of(receiver).filter(|&root| is_last(root)), None),
            };
            found.extend(receiver.map(|receiver| Call {
                receiver,
                begun,
                arguments: arguments.collect(),
            }));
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

    fn is_captured(&self, mention: Use) -> bool {
        (self.usages.get(mention)).is_some_and(|usage| usage.around.closures > 0)
    }

    /// The arguments that may borrow a value with no variable, which cannot be kept in the frame.
    ///
    /// In `client.send(&DEFAULT).await`, only rustc knows whether `&DEFAULT` lasts for ever.
    pub fn lasting_arguments(&self, root: &Block, modes: &[Mode]) -> Vec<(Use, usize)> {
        let (program, receivers) = (self.program, self.last_receivers(modes));
        let (mut holders, mut found) = (HashSet::new(), Vec::new());
        if receivers.is_empty() {
            return found;
        }
        root.each(&mut |statement| {
            let (mut declared, mut suspends) = (statement.declares(), false);
            statement.each(&mut |inner| suspends |= matches!(inner, Statement::Suspend(_)));
            if let Statement::Nested(nested) = statement {
                let blocks = nested.construct.blocks().into_iter();
                declared.extend(blocks.flat_map(|block| &block.bindings));
            }
            let names_holder = |uses: Vec<Use>| uses.iter().any(|it| holders.contains(&it.var));
            // What is lifted out of a statement is part of it, and outlasts a suspension.
            let is_lifted = |var: Var| !program[var].is_named();
            let outlasts = suspends
                || declared.iter().any(|&var| is_lifted(var))
                || statement
                    .uses()
                    .iter()
                    .any(|it| program[it.var].role == Role::Temporary);
            for call in self.erased_calls(statement, &receivers) {
                let needs_check = |argument: &Expr| {
                    !matches!(argument, Expr::Closure(_))
                        && (outlasts && constant::is_borrowed_in(program, argument)
                            || (outlasts || Place::of(program, argument).is_some())
                                && names_holder(query::mentions(argument)))
                };
                let positions = (0..call.arguments.len()).filter(|&at| {
                    !self.is_captured(call.receiver) && needs_check(call.arguments[at])
                });
                found.extend(positions.map(|at| (call.receiver, at)));
            }
            // After `let options = &DEFAULT;`, the same goes for `options`.
            let borrows = |code: &query::Piece| constant::is_borrowed_in(program, code);
            if statement.code().iter().any(borrows) || names_holder(statement.uses()) {
                let is_open =
                    |var: &Var| modes[var.0] == Mode::Local && !program[*var].shape.is_closed();
                holders.extend(declared.into_iter().filter(is_open));
            }
        });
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
