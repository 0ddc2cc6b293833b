//! The compiler at work: the function after each stage.

use quote::quote;

use super::notation::{self, HEAD, Level, NOTE, Notation};
use super::short;
use super::spelling::Spelling;
use crate::flow::liveness::Liveness;
use crate::ir::Var;
use crate::ir::reach::diverges;
use crate::ir::tree::{Block, Statement};
use crate::plan::{Crossings, Mode, Plan};

/// One stage of the compiler, and the function as it leaves that stage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// A few words.
    pub title: &'static str,
    /// One sentence that says what the stage did.
    pub summary: &'static str,
    /// Notation, with a newline at its end.
    pub text: String,
}

pub fn stages(plan: &Plan) -> Vec<Stage> {
    let stage = |title, summary, lines: Vec<String>| Stage {
        title,
        summary,
        text: lines.join("\n") + "\n",
    };
    vec![
        stage(
            "Lift the awaits",
            "Each `.await` is now a statement of its own, and what was evaluated before it has a name.",
            printed(plan, &plan.lifted.root, Level::Lifted),
        ),
        stage(
            "Cut into arms",
            "Each await, loop head and join has a label, and an arm runs from one label to the next.",
            short::arms(plan, Level::Arms),
        ),
        stage(
            "Find what is live",
            "Going backwards, each statement gets the variables that may be read after it.",
            liveness(plan),
        ),
        stage(
            "Promote",
            "A variable that is live, borrowed or still to be dropped at a label moves to the frame.",
            promotion(plan),
        ),
        stage(
            "Write the machine",
            "The arms now reach the promoted variables through the frame, which outlives each poll.",
            short::text(plan).lines().map(str::to_owned).collect(),
        ),
    ]
}

fn printed(plan: &Plan, root: &Block, level: Level) -> Vec<String> {
    let statements = Notation::new(plan, level).body(root);
    notation::lines(&quote!(#(#statements)*))
}

/// The labelled function, with the live variables beside each statement.
fn liveness(plan: &Plan) -> Vec<String> {
    let live = Liveness::of(&plan.graph, plan.modes.len());
    let mut statements = Vec::from_iter(plan.labelled.all());
    statements.retain(|statement| !matches!(statement, Statement::Nested(_)));
    let mut rows: Vec<(String, Option<String>)> = Vec::new();
    for line in printed(plan, &plan.labelled, Level::Labelled) {
        let margin = &line[..line.len() - line.trim_start().len()];
        let argument = |name| {
            Some(
                line.trim()
                    .strip_prefix(name)?
                    .trim_matches(['!', '(', ')', ';']),
            )
        };
        let Some(number) = argument(NOTE).and_then(|it| it.parse::<usize>().ok()) else {
            let head = argument(HEAD).map(|name| format!("{margin}{name}:"));
            rows.push((head.unwrap_or(line), None));
            continue;
        };
        let is_live = |var: &Var| live.is_live(plan.graph.after[number], *var);
        let names = names(plan, plan.program.vars().filter(is_live));
        let note = format!("live: {}", names.as_deref().unwrap_or("nothing"));
        let name = |label: usize| &plan.labels[label].name;
        match (statements[number], rows.last_mut()) {
            (Statement::Label(it), _) => rows.push((format!("{margin}{}:", name(*it)), Some(note))),
            (Statement::Suspend(it), Some(row)) => {
                row.1 = Some(format!("{note} (after {})", name(it.label)))
            }
            // Nothing comes after a `return`.
            (Statement::Plain(stmt), _) if diverges(&plan.program, stmt) => {}
            (Statement::Plain(_), Some((_, last @ None))) => *last = Some(note),
            _ => {}
        }
    }
    let noted = rows.iter().filter(|(_, note)| note.is_some());
    let widest = noted.map(|(code, _)| code.chars().count()).max();
    let column = widest.unwrap_or_default().min(56);
    let lines = rows.into_iter().map(|(code, note)| match note {
        Some(note) => format!("{code:column$}  // {note}"),
        None => code,
    });
    lines.collect()
}

fn promotion(plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    for (label, Crossings { kept, .. }) in plan.crossings.iter().enumerate() {
        let nothing = kept.first().map_or(" nothing crosses", |_| "");
        lines.push(format!("{}:{nothing}", plan.labels[label].name));
        for (kept, why) in kept.iter().zip(plan.whys(label, &Vec::from_iter(kept))) {
            let name = plan.naming.in_comment(&plan.program, kept.var);
            lines.push(format!("    {name}: {}", plan.sentence(why)));
        }
    }
    let homes = [
        (Mode::Stack, "taken out by each arm that uses it"),
        (Mode::Copied, "copied by each arm that uses it"),
        (
            Mode::InPlace,
            "left in place, and reached through a pointer",
        ),
    ];
    lines.push(String::new());
    for (mode, how) in homes {
        let vars = plan.fields().rev().filter(|&var| plan.mode(var) == mode);
        lines.extend(names(plan, vars).map(|names| format!("{how}: {names}")));
    }
    lines.pop_if(|last| last.is_empty());
    lines
}

fn names(plan: &Plan, vars: impl Iterator<Item = Var>) -> Option<String> {
    let names = Vec::from_iter(vars.map(|var| plan.naming.in_comment(&plan.program, var)));
    (!names.is_empty()).then(|| names.join(", "))
}
