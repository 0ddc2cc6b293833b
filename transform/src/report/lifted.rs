//! The function as the machine runs it, in plain syntax, for a view that steps through it.

use std::collections::HashMap;

use syn::Ident;

use super::model::{State, Variable};
use super::steps::{Taken, Word, steps};
use crate::flow::graph::{Graph, Move};
use crate::flow::liveness::Liveness;
use crate::ir::marker::{Family, Marker};
use crate::ir::{Role, Use, Var};
use crate::plan::Plan;
use crate::syntax;

/// A function with each await as a statement of its own, and with every label in place.
pub struct Lifted {
    /// The body. Each variable, and each step that Rust has no syntax for, is one of the `words`.
    pub body: syn::Block,
    /// What each made-up name in the body stands for.
    pub words: HashMap<Ident, Word>,
    /// Every variable. A `usize` that stands for one is its position here.
    pub variables: Vec<Variable>,
    /// As in a [`Machine`](crate::Machine).
    pub states: Vec<State>,
    /// For each [`State::kept`], its variable, and whether the awaited future may point into it.
    pub kept: Vec<Vec<(usize, bool)>>,
    /// What `release_dead` drops on the way to a label, in order.
    pub released: HashMap<usize, Vec<usize>>,
}

pub fn lifted(plan: &Plan) -> Lifted {
    let ((body, mut words), taken) = (steps(plan, &plan.labelled), moves(plan));
    for name in &syntax::idents(&body) {
        let variable = |it: Use| Word::Variable(it.var.0, taken.get(&it).copied());
        let marker = || (plan.program).marker(&syntax::call(syntax::path(name.clone()), []));
        let word = (Use::of_ident(name).map(variable)).or_else(|| word_of(&*marker()?));
        words.extend(word.map(|word| (name.clone(), word)));
    }
    let variable = |var: Var| Variable {
        plain: plan.program[var].shape.has_no_drop() || plan.program[var].role == Role::View,
        ..super::variable(plan, var)
    };
    let kept = plan.crossings.iter().map(|label| &label.kept);
    Lifted {
        body,
        words,
        variables: plan.program.vars().map(variable).collect(),
        states: super::states(plan),
        kept: (kept.map(|kept| kept.iter().map(|it| (it.var.0, it.is_awaited)).collect()))
            .collect(),
        released: (plan.released.iter())
            .map(|(&label, dead)| (label, dead.iter().map(|it| it.var.0).collect()))
            .collect(),
    }
}

/// The uses by value after which nothing reads the value.
fn moves(plan: &Plan) -> HashMap<Use, Taken> {
    let graph = Graph::of_every_variable(&plan.program, &plan.labelled);
    let last = Liveness::of(&graph, plan.program.variables.len()).last_sites(&graph);
    let mut moves = HashMap::new();
    for (site, _) in graph.sites.iter().zip(last).filter(|(_, last)| *last) {
        let taken = match site.kind {
            Move::InnerCapture => continue,
            Move::Emptied if !graph.emptied.contains(&site.mention) => Taken::Part,
            _ if site.is_partial() => Taken::Part,
            Move::Receiver => Taken::Perhaps,
            _ => Taken::Whole,
        };
        let most = moves.entry(site.mention).or_insert(taken);
        *most = taken.max(*most);
    }
    moves
}

fn word_of(marker: &Marker) -> Option<Word> {
    Some(match marker {
        Marker::Known(known) => {
            let name = syntax::last_name(&known.call.path).clone();
            match known.family {
                Family::Panic => Word::Panic(name),
                Family::Bail => Word::Return(name),
                Family::Ensure => Word::Outcome(name, 0),
                _ => Word::Macro(name),
            }
        }
        Marker::Outcome(unknown) => Word::Outcome(unknown.name().clone(), 2 * unknown.loops.len()),
        Marker::Hold | Marker::Iterate => Word::Store,
        Marker::Next => Word::Next,
        Marker::Never => Word::Never,
        _ => return None,
    })
}
