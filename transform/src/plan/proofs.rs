//! What rustc must be asked, beyond whether the source compiles.

use std::collections::HashSet;

use syn::Expr;

use super::probes::{self, Probes};
use super::{Action, Mode, Plan};
use crate::devices::inspection;
use crate::devices::{inference, macros::plan::Handing};
use crate::flow::graph::Move;
use crate::ir::marker::Marker;
use crate::ir::tree::Suspend;
use crate::ir::usage::{How, Matcher, Usage};
use crate::ir::{Role, Use, Var, Variable, pattern, query};
use crate::parse::Function;
use crate::syntax;

#[derive(Default)]
pub struct Proofs {
    /// The variables of which nobody may ask whether they are `Sync`.
    pub adapters: HashSet<Var>,
    /// The coroutine is `Send` if the lifted function is. Only that has the drops of
    /// `release_dead`.
    pub lifted_decides: bool,
    /// The variables that the lifted function writes to, though the source does not.
    pub made_mutable: HashSet<Var>,
    /// The result is `()`, and the body has no value for rustc to convert to that type.
    pub returns_nothing: bool,
    /// The variables whose slots are told their types before rustc reads the arms.
    pub typed: Vec<Var>,
    pub probes: Probes,
}

impl Proofs {
    pub fn of(plan: &Plan) -> Proofs {
        let released = plan.released.values().flatten();
        let mut made_mutable = HashSet::from_iter(released.map(|release| release.var));
        // The lifted function drops a macro's temporaries at once, and not after a later await.
        let is_value = |marker: &Marker| matches!(marker, Marker::Unknown(it) if !it.statement);
        let outlasts_await = |from: &Suspend| {
            plan.program.marks(&from.awaited, is_value)
                && plan[from.slot].in_scope_at(from.label + 1)
        };
        // Nor does it hold what the `Deref` of `stats` gives in `stats.add(next().await)`.
        let is_begun = |it: &Variable| it.is("receiver");
        let is_lacking =
            plan.suspensions().any(outlasts_await) || plan.program.variables.iter().any(is_begun);
        let lifted_decides = !made_mutable.is_empty() && !is_lacking;
        made_mutable.extend(plan.captures.leftovers.iter().map(|it| it.0));
        made_mutable.extend(
            plan.captures
                .all()
                .flat_map(|it| &it.apart)
                .map(|it| it.root.var),
        );
        for handover in plan.handovers.values() {
            made_mutable.extend(handover.those(Handing::Take));
            made_mutable.extend(handover.refilled.iter().chain(&handover.guessed));
        }
        made_mutable.retain(|&var| !plan[var].mutable);
        Proofs {
            lifted_decides,
            made_mutable,
            returns_nothing: returns_nothing(&plan.function),
            typed: inference::plan::typed(plan),
            adapters: inspection::adapters::with_closures(plan),
            probes: probes::probes(plan),
        }
    }
}

impl Plan {
    /// Whether the machine moves something at this use, although Rust's grammar does not say so.
    pub fn guesses_move(&self, mention: Use) -> bool {
        match (self.actions.get(&mention), self.usages.how(mention)) {
            // `take_part` copies a `&'b mut` where the source may reborrow it for less. No signature
            // would then hold the check's result to that.
            (Some(Action::Part(_)), Some(How::Value)) => self.program.has_own_results,
            (_, Some(How::Value)) | (Some(Action::Take), Some(How::Matched { .. })) => false,
            (Some(Action::Part(site)), _) => {
                matches!(self.graph.sites[*site].kind, Move::Value { .. })
            }
            (action, _) => matches!(action, Some(Action::Take)),
        }
    }

    /// Whether it is a value without a name, of which its patterns leave nothing.
    pub fn is_used_up(&self, mention: Use) -> bool {
        let Some(Usage {
            how: How::Matched { patterns, by, .. },
            place,
            ..
        }) = self.usages.get(mention)
        else {
            return false;
        };
        let cannot_miss = matches!(by, Matcher::Let | Matcher::Match)
            || patterns.iter().all(pattern::misses_only_none);
        self[mention.var].role == Role::Operand
            && place.is_whole()
            && cannot_miss
            && patterns
                .iter()
                .all(|it| pattern::is_complete(&self.program, it))
    }

    /// Whether the arms never clear the variable, because it seems to be a number or a reference.
    pub fn guesses_no_drop(&self, var: Var) -> bool {
        matches!(self.mode(var), Mode::Stack | Mode::InPlace)
            && self[var].shape.has_no_drop()
            && self[var].role != Role::View
            && self[var].has_guessed_shape()
    }
}

fn returns_nothing(function: &Function) -> bool {
    let gives = |expr: &Expr| match expr {
        Expr::Return(jump) => jump.expr.is_some(),
        _ => matches!(expr, Expr::Try(_)),
    };
    let is_loop = |tail: &Expr| matches!(tail, Expr::While(_) | Expr::ForLoop(_) | Expr::Loop(_));
    function.is_unit()
        && syntax::tail(&function.body).is_none_or(is_loop)
        && !query::contains(&function.body, gives)
}
