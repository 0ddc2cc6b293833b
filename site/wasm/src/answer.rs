//! What the page asks, and what it is told. `site/playground/engine.js` has the same types.

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use unawait_transform::Machine;
use unawait_views::expansion;
use unawait_views::explain::{self, Subjects, text};
use unawait_views::graph::{Graph, svg};
use unawait_views::source::{Body, Function, Mistake, Outline, Source};

use crate::reading::{self, Range};
use crate::twins::{self, Twin};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    code: String,
    edition: u16,
    release_dead: bool,
    view: View,
    pass: usize,
    function: Option<usize>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum View {
    Short,
    Expansion,
    Awaits,
    Graph,
    Passes,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Shown(Shown),
    Problem {
        message: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        place: Option<Range>,
    },
}

#[derive(Serialize)]
struct Shown {
    functions: Vec<Choice>,
    /// The position of the one that is shown.
    function: usize,
    sentence: String,
    /// Rust, or SVG, or text with a terminal's colours.
    text: String,
    /// The titles to choose from, in the view of the passes.
    passes: Vec<String>,
    pass: usize,
    twins: Vec<Twin>,
}

#[derive(Serialize)]
struct Choice {
    name: String,
    place: Range,
}

/// Each key press parses the whole text, and a link has to hold it.
const MAX_KILOBYTES: usize = 100;

/// The answer to a question. Both are JSON.
pub fn answer(question: &str) -> String {
    let answer = match serde_json::from_str::<Question>(question) {
        Ok(question) => {
            show(&question).map_or_else(|it| problem(&it, &question.code), Answer::Shown)
        }
        Err(error) => problem(&error.into(), ""),
    };
    serde_json::to_string(&answer).expect("an answer holds only texts and numbers")
}

fn problem(error: &anyhow::Error, code: &str) -> Answer {
    let mistake = error.downcast_ref::<Mistake>();
    Answer::Problem {
        message: mistake.map_or_else(|| error.to_string(), |it| it.message.clone()),
        place: mistake.map(|it| it.extent.map_or(Range::end(code), |it| Range::of(code, it))),
    }
}

fn show(question: &Question) -> Result<Shown> {
    let code = &question.code;
    ensure!(
        code.len() <= 1000 * MAX_KILOBYTES,
        "This text is over the page's limit of {MAX_KILOBYTES} kB. `cargo unawait` takes more."
    );
    let source = reading::parse(code, question.edition, question.release_dead)?;
    let chosen = choose(&source.functions, question.function).ok_or_else(|| {
        anyhow!("There is no `async fn` with a body here. Write one, or choose an example.")
    })?;
    let function = &source.functions[chosen];
    let machine = source.compile(function)?;
    let (mut sentence, mut passes, mut pass) = (sentence(&machine), Vec::new(), 0);
    let text = match question.view {
        View::Short => expansion::short(&source, function)?,
        View::Expansion => expansion::formatted(&source, function)?,
        View::Awaits => awaits(&source, chosen),
        View::Graph => svg::render(&Graph::of(&source, function, &machine)),
        View::Passes => {
            let mut stages = source.view(function, unawait_transform::passes)?;
            let titles = stages.iter().zip(1..);
            passes.extend(titles.map(|(stage, number)| format!("{number}. {}", stage.title)));
            pass = question.pass.min(stages.len() - 1);
            sentence = stages[pass].summary.to_owned();
            stages.swap_remove(pass).text
        }
    };
    // The short view's first line names a flag of the command, which the page does not have.
    let text = text.replacen("`expand` without --short prints", "Real code shows", 1);
    let is_code = !matches!(question.view, View::Awaits | View::Graph);
    let choice = |function: &Function| Choice {
        name: function.name.clone(),
        place: Range::of(code, function.extent()),
    };
    Ok(Shown {
        functions: source.functions.iter().map(choice).collect(),
        function: chosen,
        sentence,
        text,
        passes,
        pass,
        twins: twins::of(code, function, &machine, is_code),
    })
}

/// The function that was asked for, or else the first that waits, or else the first.
fn choose(functions: &[Function], wanted: Option<usize>) -> Option<usize> {
    let waits = |function: &Function| {
        let waits = Outline::of(&function.item.sig, &function.item.block).waits;
        waits
            .iter()
            .any(|wait| wait.macro_name.is_none() || !wait.handlers.is_empty())
    };
    let chosen = wanted.filter(|&at| at < functions.len());
    let chosen = chosen.or_else(|| functions.iter().position(waits));
    chosen.or((!functions.is_empty()).then_some(0))
}

/// What `cargo unawait explain` prints. Its notes may rest on the file's other functions.
fn awaits(source: &Source, chosen: usize) -> String {
    let body = |function| Body {
        file: 0,
        source,
        home: "",
        function,
    };
    let mut bodies: Vec<_> = source
        .functions
        .iter()
        .chain(&source.blocks)
        .map(body)
        .collect();
    bodies.sort_by_key(|body| body.function.extent().start);
    let is_chosen = |&at: &usize| std::ptr::eq(bodies[at].function, &source.functions[chosen]);
    let selected: Vec<_> = (0..bodies.len()).filter(is_chosen).collect();
    let subjects = Subjects::new(&bodies, None);
    text::render(&explain::all(
        &subjects,
        std::slice::from_ref(source),
        &selected,
        u64::MAX,
    ))
}

fn sentence(machine: &Machine) -> String {
    let points = machine
        .states
        .iter()
        .filter(|it| it.kind.is_suspension_point());
    let name = &machine.name;
    match points.count() {
        0 => format!("`{name}` has no await, so it runs from `Start` to its end in one go."),
        count => format!(
            "`{name}` can stop at {}. Put the cursor on an await, a variable, or a word of the machine.",
            text::counted(count, "await"),
        ),
    }
}
