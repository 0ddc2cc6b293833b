//! Liveness: which variables, and which of their parts, may be read again. It flows backwards.

use std::collections::HashSet;

use fixedbitset::FixedBitSet;

use crate::flow::graph::{Event, Graph, Move};
use crate::ir::place::{Path, Step, overlap};
use crate::ir::{Use, Var};
use crate::wrong::{self, Answer};

pub struct Liveness {
    /// For each variable, its parts that some site asks about, with their bits. A variable as a
    /// whole has the bit of its own number.
    parts: Vec<Vec<(Path, usize)>>,
    /// What is live after each node.
    after: Vec<FixedBitSet>,
}

impl Liveness {
    pub fn of(graph: &Graph, variables: usize) -> Liveness {
        Liveness::counting(graph, variables, &|_| true, &HashSet::new())
    }

    /// The same, as if only the mentions that `counts` were there, and nothing came after the `exits`.
    pub fn counting(
        graph: &Graph,
        variables: usize,
        counts: &dyn Fn(Use) -> bool,
        exits: &HashSet<usize>,
    ) -> Liveness {
        let mut parts: Vec<Vec<(Path, usize)>> =
            (0..variables).map(|var| vec![(Vec::new(), var)]).collect();
        let mut bits = variables;
        for site in &graph.sites {
            for path in &site.takes {
                let known = &mut parts[site.mention.var.0];
                if known.iter().all(|(other, _)| other != path) {
                    known.push((path.clone(), bits));
                    bits += 1;
                }
            }
        }
        let after = vec![FixedBitSet::with_capacity(bits); graph.nodes.len()];
        let mut liveness = Liveness { parts, after };
        let mut previous = vec![Vec::new(); graph.nodes.len()];
        for (from, node) in graph
            .nodes
            .iter()
            .enumerate()
            .filter(|(from, _)| !exits.contains(from))
        {
            node.next.iter().for_each(|&to| previous[to].push(from));
        }
        let mut pending: std::collections::BTreeSet<usize> = (0..graph.nodes.len()).collect();
        while let Some(node) = pending.pop_last() {
            let mut live = liveness.after[node].clone();
            if graph
                .read_at(node)
                .is_none_or(|read| counts(read) && !wrong::is(Answer::Read, read.id))
            {
                liveness.step_back(graph, &graph.nodes[node].event, &mut live);
            }
            pending.extend(
                previous[node]
                    .iter()
                    .filter(|&&from| super::merge(&mut liveness.after[from], &live)),
            );
        }
        liveness
    }

    fn step_back(&self, graph: &Graph, event: &Event, live: &mut FixedBitSet) {
        let mut set = |var: Var, value: bool, applies: &dyn Fn(&[Step]) -> bool| {
            self.parts[var.0]
                .iter()
                .filter(|(part, _)| applies(part))
                .for_each(|(_, bit)| live.set(*bit, value));
        };
        match event {
            Event::Reset(var) | Event::Define(var) => set(*var, false, &|_| true),
            Event::Read(mention, path) => set(mention.var, true, &|part| overlap(part, path)),
            // The pattern has made its reads already.
            Event::Site(site) if matches!(graph.sites[*site].kind, Move::Emptied) => {}
            Event::Site(site) => set(graph.sites[*site].mention.var, true, &|part| {
                graph.sites[*site].touches(part)
            }),
            // To write a field, what is around it must be there. So must a part that is spelled
            // in another way, as `boxed.field` is before `*boxed = ..`.
            Event::Write(mention, path) => {
                set(mention.var, true, &|part| overlap(part, path));
                set(mention.var, false, &|part| part.starts_with(path));
            }
            Event::Pass | Event::Lend(_) | Event::Label(_) => {}
        }
    }

    pub fn is_live(&self, node: usize, var: Var) -> bool {
        self.after[node].contains(var.0)
    }

    /// For each site, whether it takes something that is never read again, and so may move it.
    pub fn last_sites(&self, graph: &Graph) -> Vec<bool> {
        let is_last = |site: &crate::flow::graph::Site| {
            let mut parts = self.parts[site.mention.var.0].iter();
            parts.any(|(part, bit)| {
                site.takes.contains(part) && !self.after[site.node].contains(*bit)
            })
        };
        let sites = graph.sites.iter();
        sites
            .map(|site| is_last(site) != wrong::is(Answer::Move, site.mention.id))
            .collect()
    }

    pub fn last_uses(&self, graph: &Graph) -> HashSet<Use> {
        let sites = graph.sites.iter().zip(self.last_sites(graph));
        sites
            .filter(|(_, is_last)| *is_last)
            .map(|(site, _)| site.mention)
            .collect()
    }
}
