//! What each use of a variable that stays in place turns into. A use without an action is the
//! place.

use std::collections::{BTreeMap, HashSet};

use super::{Facts, Mode};
use crate::flow::graph::Move;
use crate::ir::{Shape, Use};

pub type Actions = BTreeMap<Use, Action>;

/// Each number is that of a site, a use that may move something.
#[derive(Clone, Debug)]
pub enum Action {
    /// Moves the whole value.
    Take,
    /// Copies or reborrows it, unless what reads it later cannot be reached.
    CopyOrTake,
    /// Lets rustc decide whether the method consumes it, or the field at this site.
    LastCall(Option<usize>),
    /// Takes a part, at this site.
    Part(usize),
    /// Takes the bindings of a pattern out, at these sites.
    Extract(Vec<usize>),
    /// Assigns a part that the first sites may have taken. The others touch it, but seem not to have.
    Refill(Vec<usize>, Vec<usize>),
}

/// The sites at which a closure is made are left to that closure.
pub fn actions(facts: &Facts, modes: &[Mode], in_closures: &HashSet<usize>) -> Actions {
    let mut by_use: BTreeMap<Use, Vec<usize>> = BTreeMap::new();
    for (index, site) in facts.graph.sites.iter().enumerate() {
        if modes[site.mention.var.0] == Mode::InPlace && !in_closures.contains(&index) {
            by_use.entry(site.mention).or_default().push(index);
        }
    }
    let planned = |(mention, sites)| Some((mention, action(facts, mention, sites)?));
    by_use.into_iter().filter_map(planned).collect()
}

fn action(facts: &Facts, mention: Use, sites: Vec<usize>) -> Option<Action> {
    let (first, shape) = (sites[0], &facts[mention.var].shape);
    let (site, moves) = (facts.site(first), |site: &usize| facts.moving[*site]);
    match site.kind {
        Move::Pattern { .. } | Move::Emptied => {
            let empties = |site: &usize| matches!(facts.site(*site).kind, Move::Emptied);
            let (emptying, binding): (Vec<usize>, _) = sites.into_iter().partition(empties);
            if facts.graph.emptied.contains(&mention) && emptying.iter().all(moves) {
                return Some(Action::Take);
            }
            let takes_some = binding.iter().any(moves);
            takes_some.then_some(Action::Extract(binding))
        }
        Move::Receiver => {
            moves(&first).then(|| Action::LastCall(site.is_partial().then_some(first)))
        }
        _ if site.is_partial() => moves(&first).then_some(Action::Part(first)),
        _ if moves(&first) => Some(Action::Take),
        // As a place, rustc copies or reborrows it, and lets nothing move out of it.
        _ if shape.is_reference() || !facts.usages.is_value(mention) => None,
        _ if facts.may_be_last[first] || matches!(shape, Shape::Owned(_)) => {
            Some(Action::CopyOrTake)
        }
        _ => None,
    }
}
