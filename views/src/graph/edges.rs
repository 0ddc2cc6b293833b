//! The transitions of a machine, each with the branches that lead to it.

use unawait_transform::Machine;

use crate::source::{printable, shortened};

/// The transition of a suspension point to itself, when what it awaits is not ready.
const SUSPENDED: &str = "Suspended";

/// An arrow between two positions in the graph's nodes.
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// Empty if there is nothing to choose.
    pub rows: Vec<String>,
    /// The function gives up its thread here, and tries again when it is resumed.
    pub suspends: bool,
}

/// One for each pair of states, and one for `Suspended`. A state's loops are the first of its edges.
/// A return goes to the node after the states.
pub fn of(machine: &Machine) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (from, state) in machine.states.iter().enumerate() {
        if state.kind.is_suspension_point() {
            edges.push(Edge {
                from,
                to: from,
                rows: vec![SUSPENDED.to_owned()],
                suspends: true,
            });
        }
        let returns = state.returns.then_some(None);
        for to in state.next.iter().copied().map(Some).chain(returns) {
            let exits = state.exits.iter().filter(|exit| exit.to == to);
            edges.push(Edge {
                from,
                to: to.unwrap_or(machine.states.len()),
                rows: rows(exits.map(|exit| exit.branches.as_slice()).collect()),
                suspends: false,
            });
        }
    }
    edges.sort_by_key(|edge| (edge.from, edge.to != edge.from));
    edges
}

/// A row for each way, such as `Some(job), false`, and `or` before all but the first.
fn rows(mut ways: Vec<&[String]>) -> Vec<String> {
    const MAX_WAYS: usize = 4;
    const MAX_CHARS: usize = 36;
    if let [[]] = ways.as_slice() {
        return Vec::new();
    }
    ways.sort_by_key(|way| way.is_empty());
    let mut rows: Vec<String> = Vec::new();
    for (index, way) in ways.iter().take(MAX_WAYS).enumerate() {
        let or = if index == 0 { "" } else { "or " };
        let mut branches = way.iter().map(|it| shortened(&printable(it), MAX_CHARS));
        let mut row = format!("{or}{}", branches.next().as_deref().unwrap_or("else"));
        for branch in branches {
            row.push(',');
            if row.chars().count() + branch.chars().count() < MAX_CHARS {
                row += &format!(" {branch}");
            } else {
                rows.push(std::mem::replace(&mut row, branch));
            }
        }
        rows.push(row);
    }
    rows.extend((ways.len() > MAX_WAYS).then(|| format!("or {} more", ways.len() - MAX_WAYS)));
    rows
}
