//! The plan: every decision about the machine, and every refusal.

mod actions;
mod analysis;
mod crossing;
mod modes;
mod naming;

use quote::ToTokens;

use crate::flow::graph::Graph;
use crate::flow::liveness::Liveness;
use crate::ir::Program;
use crate::ir::names::Names;
use crate::ir::tree::Label;
use crate::lower::{self, arms, labels};
use crate::parse::Function;
use crate::parse::options::Options;
use crate::resolve;
pub use actions::Action;
pub use analysis::{Analysis, Handed, Release};
pub use crossing::{Absence, Crossing, Reason};
pub use modes::Mode;
pub use naming::Naming;

/// All that the passes make of one function. Code and views are both written from it.
pub struct Plan {
    pub function: Function,
    pub program: Program,
    /// The body's items that stand at the top of the function.
    pub items: Vec<syn::Item>,
    pub labels: Vec<Label>,
    pub arms: Vec<arms::Resumption>,
    pub graph: Graph,
    pub analysis: Analysis,
}

impl Plan {
    pub fn of(item: syn::ItemFn, options: &Options, edition: u16) -> syn::Result<Plan> {
        let names = Names::new(item.to_token_stream());
        let function = Function::new(item, options, &names)?;
        let mut program = Program::new(names, edition, function.nameable_output());

        let mut resolved = resolve::resolve(&mut program, &function);
        program.refusal()?;
        let items = std::mem::take(&mut resolved.items);

        // Lowering needs to know which uses may move. Only the machine's graph makes guesses.
        let guesses = program.guesses.len();
        let source = Graph::of_source(&mut program, &resolved);
        let last_uses = Liveness::of(&source, program.variables.len()).last_uses(&source);
        program.guesses.truncate(guesses);

        let mut lowered = lower::lower(&mut program, &function, resolved, last_uses);
        program.refusal()?;
        labels::place_labels(&mut program, &mut lowered);
        let arms = arms::cut_arms(&program, &lowered);

        let graph = Graph::of_machine(&mut program, &lowered);
        let analysis = analysis::analyse(
            &program,
            &graph,
            &lowered.labels,
            &arms,
            options.release_dead,
        )?;
        Ok(Plan {
            function,
            program,
            items,
            labels: lowered.labels,
            arms,
            graph,
            analysis,
        })
    }
}
