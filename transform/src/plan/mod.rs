//! The plan: every decision about the machine, and every refusal.
//!
//! [`Plan::of`] runs the passes. Nothing changes a plan afterwards, and printing one cannot fail.

pub mod actions;
pub mod crossing;
pub mod facts;
pub mod modes;
mod naming;
mod probes;
mod proofs;
pub mod release;
pub mod returning;
pub mod script;
mod why;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Index;

use quote::ToTokens;
use syn::ext::IdentExt;

use crate::devices::closures::{self, plan::Captures};
use crate::devices::inspection::{self, plan::Decided, plan::Sight};
use crate::devices::last_call::{self, plan::LastCall};
use crate::devices::macros::{self, plan::Handover};
use crate::devices::parts::{self, plan::Bound, plan::Flags};
use crate::flow::graph::Graph;
use crate::flow::liveness::Liveness;
use crate::ir::names::Names;
use crate::ir::tree::{Block, Label, Lowered, Suspend};
use crate::ir::usage::Usages;
use crate::ir::{Program, Use, Var, Variable};
use crate::lower::{self, arms, labels};
use crate::parse::Function;
use crate::parse::options::Options;
use crate::{resolve, syntax};
pub use actions::{Action, Actions};
pub use crossing::{Absence, Crossing, Crossings, Reason};
pub use facts::Facts;
pub use modes::Mode;
pub use returning::Returning;

/// All that the passes make of one function. Code and views are both printed from it.
pub struct Plan {
    pub function: Function,
    pub options: Options,
    pub program: Program,

    // The function, from the source to its arms.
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

    // Its variables.
    /// Those in scope at each label, oldest first.
    pub scopes: Vec<Vec<Var>>,
    /// By label.
    pub crossings: Vec<Crossings>,
    /// By variable.
    pub modes: Vec<Mode>,
    pub actions: Actions,
    pub released: release::Released,
    /// Those that a macro's tokens name, and that therefore keep their names in the check.
    pub in_tokens: HashSet<Var>,

    // What the devices have decided.
    pub flags: Flags,
    /// By the mention of the variable that a pattern moves out of.
    pub bound: BTreeMap<Use, Bound>,
    pub captures: Captures,
    /// By the mention of the variable that each is made on.
    pub last_calls: BTreeMap<Use, LastCall>,
    /// By the variable that holds the running macro.
    pub handovers: HashMap<Var, Handover>,
    /// The variables whose remains rustc drops, in a block that a macro or a closure has left.
    pub leftovers: HashSet<Var>,
    /// By label, one for each variable that crosses it.
    pub sights: Vec<Vec<Sight>>,

    // How it is all written down.
    pub returning: Returning,
    pub scripts: script::Scripts,
    pub naming: naming::Naming,
    pub proofs: proofs::Proofs,
}

impl Plan {
    /// `edition` is that of the function's crate.
    pub fn of(item: syn::ItemFn, options: Options, edition: u16) -> syn::Result<Plan> {
        // Which variable does each name mean?
        let mut names = Names::new(item.to_token_stream());
        let function = Function::new(item, &options, &mut names)?;
        let mut program = Program::new(names, options.edition, edition, function.nameable_output());
        let mut resolved = resolve::resolve(&mut program, &function);
        program.refusal()?;
        let items = std::mem::take(&mut resolved.items);
        program.has_own_types = returning::has_own_types(&program, &resolved.body);
        program.has_own_results =
            program.has_own_types && syntax::has_word(&function.output, "impl");

        // Each await becomes a statement, and the function is cut there.
        let source = Graph::of_source(&program, &resolved);
        let last_uses = Liveness::of(&source, program.variables.len()).last_uses(&source);
        let mut lifted = lower::lower(&mut program, &function.item.sig.ident, &resolved, last_uses);
        program.refusal()?;
        let (labelled, labels) = labels::place_labels(&mut program, &mut lifted);
        let arms = arms::cut_arms(&program, &labelled, &labels);

        // What crosses each label, and where does it live?
        let graph = Graph::of_machine(&program, &labelled);
        let usages = Usages::of(&program, &labelled.statements);
        let mut facts = Facts::of(&program, &graph, &usages, labels.len());
        let released = match options.release_dead {
            true => release::release_dead(&mut facts, &labels),
            false => HashMap::new(),
        };
        let crossings = crossing::crossings(&facts, &released);
        let found = closures::find::outermost(&program, &labelled);
        let wanted = closures::plan::wanted_in_place(&facts, &found);
        let modes = modes::modes(&facts, &crossings, &arms, wanted);

        // What does each use of a variable in the frame turn into?
        let captures = closures::plan::captures(&facts, &found, &modes)?;
        let mut actions = actions::actions(&facts, &modes, &captures.sites);
        let flags = parts::plan::flags(&facts, &actions, captures.flagged())?;
        actions.extend(parts::plan::refills(&facts, &flags)?);
        let handovers = macros::plan::handovers(&facts, &arms, &crossings, &modes);
        let of_macros = handovers
            .values()
            .flat_map(|it| it.leftovers.iter().map(|&var| (var, it.node)));
        let leftovers = Vec::from_iter(of_macros.chain(captures.leftovers.iter().copied()));
        let decided = Decided {
            labels: &labels,
            crossings: &crossings,
            modes: &modes,
            released: &released,
            actions: &actions,
            leftovers: &leftovers,
            is_traced: options.is_traced,
        };
        let sights = inspection::plan::sights(&facts, &labelled, &decided);
        let (scopes, in_tokens) = (facts.scopes, facts.in_tokens);
        let last_calls = last_call::plan::calls(&mut program, &labelled, &actions, &captures);
        program.refusal()?;
        let mut plan = Plan {
            leftovers: leftovers.iter().map(|it| it.0).collect(),
            last_calls,
            bound: parts::plan::enums(&mut program, &usages, &actions),
            returning: Returning::of(&program, &labelled),
            naming: naming::Naming::of(&mut program, &modes, &usages),
            options,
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
            released,
            in_tokens,
            flags,
            captures,
            handovers,
            sights,
            scripts: Default::default(),
            proofs: Default::default(),
        };
        let is_lost = |it: &&Use| plan.is_renamed(it.var) && !plan[it.var].is_quiet();
        if let Some(&mention) = plan.captures.need_their_names.iter().find(is_lost) {
            let message = "`#[suspend]` cannot tell what this closure takes, since the name is in use twice: rename one";
            return Err(syn::Error::new(plan.program.span_of(mention), message));
        }
        // The last two passes read all that is decided before them.
        plan.scripts = script::Scripts::of(&plan);
        plan.proofs = proofs::Proofs::of(&plan);
        Ok(plan)
    }

    pub fn mode(&self, var: Var) -> Mode {
        self.modes[var.0]
    }

    /// Whether the arms have another name for it than a macro's tokens, in which `self` is replaced.
    pub fn is_renamed(&self, var: Var) -> bool {
        self[var].ident != "self" && self.naming.local(var).unraw() != self[var].ident.unraw()
    }

    /// Each await and each unknown macro.
    pub fn suspensions(&self) -> impl Iterator<Item = &Suspend> {
        self.arms.iter().filter_map(|arm| arm.from.as_ref())
    }

    pub fn last_calls_on(&self, var: Var) -> impl Iterator<Item = &syn::Ident> {
        let calls = self.last_calls.range(Use { var, id: 0 }..);
        calls.map_while(move |(mention, call)| (mention.var == var).then_some(&call.name))
    }

    /// The variables that have a place on the heap, in the order in which Rust drops them.
    pub fn promoted(&self) -> Vec<Var> {
        let mut vars = Vec::from_iter(self.program.vars());
        vars.retain(|&var| self.mode(var) != Mode::Local);
        vars.sort_by_key(|&var| std::cmp::Reverse(self[var].age()));
        vars
    }
}

impl Index<Var> for Plan {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        &self.program[var]
    }
}
