//! The plan: every decision about the machine, and every refusal.
//!
//! [`Plan::of`] runs the passes. Nothing changes a plan afterwards, and printing one cannot fail.

mod actions;
mod bound;
mod captures;
mod closures;
mod crossing;

mod facts;
mod handover;
mod last_call;
mod modes;
mod naming;
mod proofs;
mod release;
mod returning;
mod script;
mod sight;
mod why;

use std::collections::{HashMap, HashSet};

use quote::ToTokens;

use crate::flow::graph::Graph;
use crate::flow::liveness::Liveness;
use crate::ir::names::Names;
use crate::ir::tree::{Block, Label, Lowered};
use crate::ir::usage::Usages;
use crate::ir::{Program, Use, Var};
use crate::lower::{self, arms, labels};
use crate::parse::Function;
use crate::parse::options::Options;
use crate::resolve;
pub use actions::{Action, Actions};
pub use bound::Bound;
pub use captures::{Captures, Closure, Reference, Way};
pub use crossing::{Absence, Crossing, Crossings, Reason};
use facts::Facts;
pub use handover::{Handing, Handover};
pub use last_call::{LastCall, LastCalls, Results};
pub use modes::Mode;
pub use naming::Naming;
pub use proofs::{Probe, Proofs};
pub use release::Release;
pub use returning::{Returning, variant_of};
pub use script::{Reached, Script, Scripts};
pub use sight::{Hidden, Sight, Unless};

/// All that the passes make of one function. Code and views are both printed from it.
pub struct Plan {
    pub function: Function,
    /// The path of the `unawait` crate.
    pub krate: syn::Path,
    pub is_traced: bool,
    pub program: Program,
    /// The body's items that stand at the top of the function.
    pub items: Vec<syn::Item>,
    /// The rest of the body, with its names resolved.
    pub written: syn::Block,
    /// The function with its awaits lifted, before it has its joins.
    pub lifted: Lowered,
    /// The same with every label in place.
    pub labelled: Block,
    pub labels: Vec<Label>,
    pub arms: Vec<arms::Resumption>,
    pub graph: Graph,
    pub usages: Usages,
    /// The variables in scope at each label, oldest first.
    pub scopes: Vec<Vec<Var>>,
    /// By label.
    pub crossings: Vec<Crossings>,
    /// By variable.
    pub modes: Vec<Mode>,
    pub actions: Actions,
    /// By the mention of the variable that a pattern moves out of.
    pub bound: HashMap<Use, Bound>,
    pub captures: Captures,
    pub last_calls: LastCalls,
    /// By label, one for each variable that crosses it.
    pub sights: Vec<Vec<Sight>>,
    /// The variables that a macro's tokens name, and that therefore keep their names in the check.
    pub in_tokens: HashSet<Var>,
    /// By the variable that holds the running macro.
    pub handovers: HashMap<Var, Handover>,
    /// The variables whose remains rustc drops, in a block that a macro or a closure has left.
    pub leftovers: HashSet<Var>,
    /// What `release_dead` drops on the way to a label, youngest first.
    pub released: HashMap<usize, Vec<Release>>,
    pub returning: Returning,
    pub proofs: Proofs,
    pub scripts: Scripts,
    pub naming: Naming,
}

impl Plan {
    pub fn of(item: syn::ItemFn, options: &Options, edition: u16) -> syn::Result<Plan> {
        let mut names = Names::new(item.to_token_stream());
        let function = Function::new(item, options, &mut names)?;
        let mut program = Program::new(names, edition, function.nameable_output());
        program.edition_is_given = options.edition.is_some();
        let mut resolved = resolve::resolve(&mut program, &function);
        program.refusal()?;
        let items = std::mem::take(&mut resolved.items);

        let source = Graph::of_source(&program, &resolved);
        let last_uses = Liveness::of(&source, program.variables.len()).last_uses(&source);
        let lifted = lower::lower(&mut program, &function.item.sig.ident, &resolved, last_uses);
        program.refusal()?;
        let (labelled, labels) = labels::place_labels(&mut program, &lifted);
        let arms = arms::cut_arms(&program, &labelled, &labels);

        let graph = Graph::of_machine(&program, &labelled);
        let usages = Usages::of(&program, &labelled.statements);
        let mut facts = Facts::of(&program, &graph, &usages, labels.len());
        let released = match options.release_dead {
            true => facts.release_dead(&labels),
            false => HashMap::new(),
        };
        let closures = closures::outermost(&program, &labelled);
        let mut in_place = facts.wanted_as_variables(&closures);
        let crossings = facts.all_crossings(&released, &mut in_place);
        let modes = facts.modes(&crossings, &arms, in_place);
        let captures = facts.captures(&closures, &modes)?;
        let actions = facts.actions(&modes, &captures)?;
        // Only the machine's own result is held to an `impl Trait` with a closure, so that hides no borrow.
        let handovers = facts.handovers(&arms, &crossings, !returning::has_own_results(&function));
        let decided = sight::Decided {
            labels: &labels,
            crossings: &crossings,
            modes: &modes,
            released: &released,
            actions: &actions,
            is_traced: options.is_traced,
        };
        let sights = sight::sights(&facts, &labelled, &decided);

        let leftovers = handovers
            .values()
            .flat_map(|handover| handover.leftovers.iter().copied());
        let leftovers = leftovers.chain(captures.leftovers()).collect();
        let (scopes, in_tokens) = (facts.scopes, facts.in_tokens);
        let last_calls = last_call::last_calls(&mut program, &labelled, &actions, &captures);
        let bound = bound::enums(&mut program, &usages, &actions);
        let mut plan = Plan {
            returning: Returning::of(&program, &labelled),
            krate: options.krate.clone(),
            is_traced: options.is_traced,
            function,
            program,
            items,
            written: resolved.body,
            lifted,
            labelled,
            labels,
            arms,
            graph,
            usages,
            scopes,
            crossings,
            modes,
            actions,
            bound,
            captures,
            last_calls,
            sights,
            in_tokens,
            handovers,
            leftovers,
            released,
            proofs: Proofs::default(),
            scripts: Scripts::default(),
            naming: Naming::default(),
        };
        // Each of the last three reads what is decided before it.
        plan.scripts = Scripts::of(&plan);
        plan.naming = Naming::of(&mut plan.program, &plan.modes);
        plan.proofs = Proofs::of(&plan);
        Ok(plan)
    }

    pub fn mode(&self, var: Var) -> Mode {
        self.modes[var.0]
    }

    /// Whether a younger variable of the same name hides this one at the label.
    pub fn is_shadowed(&self, var: Var, label: usize) -> bool {
        facts::is_shadowed(&self.program, &self.scopes[label], var)
    }

    pub fn last_calls_on(&self, var: Var) -> impl Iterator<Item = &LastCall> {
        self.last_calls
            .iter()
            .filter(move |(mention, _)| mention.var == var)
            .map(|(_, call)| call)
    }

    /// The variables that have a place on the heap, in the order in which Rust drops them.
    pub fn promoted(&self) -> Vec<Var> {
        let mut vars: Vec<Var> = self
            .program
            .vars()
            .filter(|&var| self.mode(var) != Mode::Local)
            .collect();
        vars.sort_by_key(|&var| std::cmp::Reverse(self.program[var].age()));
        vars
    }
}
