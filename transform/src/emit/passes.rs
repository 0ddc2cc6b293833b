//! The compiler at work: the function after each stage.

use quote::quote;

use super::notation::{self, HEAD, Level, NOTE, Notation};
use super::spelling::Spelling;
use super::{Emitter, short};
use crate::flow::liveness::Liveness;
use crate::ir::reach::diverges;
use crate::ir::tree::{Block, Statement};
use crate::ir::{Role, Var};
use crate::plan::{Mode, Plan};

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
    let statements = Notation::new(Emitter(plan), level).body(root);
    notation::lines(&quote!(#(#statements)*))
}

/// The labelled function, with the live variables beside each statement.
fn liveness(plan: &Plan) -> Vec<String> {
    let (live, mut statements) = (Liveness::of(&plan.graph, plan.modes.len()), Vec::new());
    plan.labelled.each(&mut |statement| {
        statements.extend((!matches!(statement, Statement::Nested(_))).then_some(statement))
    });
    let mut rows: Vec<(String, Option<String>)> = Vec::new();
    for line in printed(plan, &plan.labelled, Level::Labelled) {
        let number = line.trim().strip_prefix(NOTE).and_then(|rest| {
            rest.trim_matches(['!', '(', ')', ';'])
                .parse::<usize>()
                .ok()
        });
        let Some(number) = number else {
            let head = line.split_once(HEAD).map(|(margin, name)| {
                format!("{margin}{}:", name.trim_matches(['!', '(', ')', ';']))
            });
            rows.push((head.unwrap_or(line), None));
            continue;
        };
        let vars = plan
            .program
            .vars()
            .filter(|&var| live.is_live(plan.graph.after[number], var));
        let names = Vec::from_iter(vars.map(|var| plan.naming.shown(&plan.program, var)));
        let note = format!(
            "live: {}",
            if names.is_empty() {
                "nothing".to_owned()
            } else {
                names.join(", ")
            }
        );
        match (statements[number], rows.last_mut()) {
            (Statement::Label(label), _) => {
                let margin = &line[..line.len() - line.trim_start().len()];
                rows.push((format!("{margin}{}:", plan.labels[*label].name), Some(note)));
            }
            (Statement::Suspend(suspend), Some(row)) => {
                row.1 = Some(format!(
                    "{note} (after {})",
                    plan.labels[suspend.label].name
                ))
            }
            // Nothing comes after a `return`.
            (Statement::Plain(stmt), Some((_, last @ None))) if !diverges(&plan.program, stmt) => {
                *last = Some(note)
            }
            _ => {}
        }
    }
    let noted = rows.iter().filter(|(_, note)| note.is_some());
    let column = noted
        .map(|(code, _)| code.chars().count())
        .max()
        .unwrap_or_default()
        .min(56);
    rows.into_iter()
        .map(|(code, note)| note.map_or(code.clone(), |note| format!("{code:column$}  // {note}")))
        .collect()
}

fn promotion(plan: &Plan) -> Vec<String> {
    let (mut lines, name) = (Vec::new(), |var: Var| plan.naming.shown(&plan.program, var));
    for (label, crossings) in plan.crossings.iter().enumerate() {
        let whys = plan.whys(label, &Vec::from_iter(&crossings.kept));
        lines.push(format!(
            "{}:{}",
            plan.labels[label].name,
            if whys.is_empty() {
                " nothing crosses"
            } else {
                ""
            }
        ));
        lines.extend(
            crossings
                .kept
                .iter()
                .zip(whys)
                .map(|(kept, why)| format!("    {}: {}", name(kept.var), plan.sentence(why))),
        );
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
        let vars = plan
            .promoted()
            .into_iter()
            .rev()
            .filter(|&var| plan.mode(var) == mode && plan.program[var].role != Role::Future);
        let names = Vec::from_iter(vars.map(name));
        lines.extend((!names.is_empty()).then(|| format!("{how}: {}", names.join(", "))));
    }
    lines.pop_if(|last| last.is_empty());
    lines
}
