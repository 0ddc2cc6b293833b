//! What the page asks, and what it is told. `site/playground/engine.js` has the same types.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use unawait_transform::Machine;
use unawait_views::expansion;
use unawait_views::explain::{self, Subjects, text};
use unawait_views::graph::{Graph, svg};
use unawait_views::quiz::{self, Topic};
use unawait_views::source::{Body, Form, Function, Mistake, Source};
use unawait_views::walk::{self, Moment};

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
    #[serde(default)]
    walk: Vec<usize>,
}

/// What the book asks for.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Exercise {
    Lesson { code: String, topic: Topic },
    Practice(u64),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum View {
    Short,
    Expansion,
    Awaits,
    Graph,
    Passes,
    Walk,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Shown(Box<Shown>),
    Problem {
        message: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        place: Option<Range>,
        /// The text is Rust, and the transform has refused only the chosen function.
        #[serde(flatten)]
        among: Option<Among>,
    },
    Question(quiz::Question),
}

#[derive(Serialize)]
struct Among {
    /// The `async fn`s, and then the `async` blocks and closures. A link holds a position in this.
    functions: Vec<Choice>,
    /// The position of the one that is chosen.
    function: usize,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    among: Among,
    sentence: String,
    /// Rust, or SVG, or text with a terminal's colours.
    text: String,
    /// The titles to choose from, in the view of the passes.
    passes: Vec<String>,
    pass: usize,
    twins: Vec<Twin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moment: Option<Moment>,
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
    let answer = match (
        serde_json::from_str(question),
        serde_json::from_str::<Question>(question),
    ) {
        (Ok(exercise), _) => {
            set(exercise).map_or_else(|it| problem(&it, "", None), Answer::Question)
        }
        (_, Ok(question)) => {
            reply(&question).unwrap_or_else(|it| problem(&it, &question.code, None))
        }
        (_, Err(error)) => problem(&error.into(), "", None),
    };
    serde_json::to_string(&answer).expect("an answer holds only texts and numbers")
}

fn set(exercise: Exercise) -> Result<quiz::Question> {
    match exercise {
        Exercise::Lesson { code, topic } => quiz::ask(&code, &topic),
        Exercise::Practice(number) => quiz::practice(number),
    }
}

fn problem(error: &anyhow::Error, code: &str, among: Option<Among>) -> Answer {
    let mistake = error.downcast_ref::<Mistake>();
    Answer::Problem {
        message: mistake.map_or_else(|| error.to_string(), |it| it.message.clone()),
        place: mistake.map(|it| it.extent.map_or(Range::end(code), |it| Range::of(code, it))),
        among,
    }
}

fn reply(question: &Question) -> Result<Answer> {
    let code = &question.code;
    ensure!(
        code.len() <= 1000 * MAX_KILOBYTES,
        "This text is over the page's limit of {MAX_KILOBYTES} kB. `cargo unawait` takes more."
    );
    let source = reading::parse(code, question.edition, question.release_dead)?;
    let all = Vec::from_iter(source.functions.iter().chain(&source.blocks));
    let Some(chosen) = choose(&all, question.function) else {
        let none = "There is no `async fn` with a body here. Write one, or choose an example.";
        bail!(reading::stray_await(&source).unwrap_or(none.to_owned()));
    };
    let choice = |function: &&Function| Choice {
        name: match function.form {
            Form::Function => function.name.clone(),
            _ => format!("{} at line {}", function.name, function.lines().start()),
        },
        place: Range::of(code, function.extent()),
    };
    let among = || Among {
        functions: all.iter().map(choice).collect(),
        function: chosen,
    };
    Ok(match show(question, &source, &all, among()) {
        Ok(shown) => Answer::Shown(Box::new(shown)),
        Err(error) => problem(&error, code, Some(among())),
    })
}

fn show(question: &Question, source: &Source, all: &[&Function], among: Among) -> Result<Shown> {
    let mut function = all[among.function];
    let moment =
        matches!(question.view, View::Walk).then(|| walk::follow(source, function, &question.walk));
    let moment = moment.transpose()?;
    // A walk shows the machine of the function that it has got to.
    if let Some(moment) = &moment {
        let mut all = all.iter();
        function = all
            .find(|it| it.bytes().start == moment.function)
            .unwrap_or(&function);
    }
    let machine = source.compile(function)?;
    let mut sentence =
        reading::stray_await(source).unwrap_or_else(|| sentence(source, function, &machine));
    let (mut passes, mut pass) = (Vec::new(), 0);
    let text = match question.view {
        View::Short | View::Walk => expansion::short(source, function)?,
        View::Expansion => expansion::formatted(source, function)?,
        View::Awaits => awaits(source, function),
        View::Graph => svg::render(&Graph::of(source, function, &machine)),
        View::Passes => {
            let mut stages = source.view(function, unawait_transform::passes)?;
            let titles = stages.iter().zip(1..);
            passes.extend(titles.map(|(stage, number)| format!("{number}. {}", stage.title)));
            pass = question.pass.min(stages.len() - 1);
            sentence = stages[pass].summary.to_owned();
            stages.swap_remove(pass).text
        }
    };
    // The short view's first line has the bare name, and a flag that only the command has.
    let text = text.replacen(
        &format!(
            "// {}, simplified: `expand` without --short prints",
            machine.name
        ),
        &format!("// {}, simplified: Real code shows", function.name),
        1,
    );
    let is_code = !matches!(question.view, View::Awaits | View::Graph);
    Ok(Shown {
        among,
        sentence: moment.as_ref().map_or(sentence, |it| it.sentence.clone()),
        text,
        passes,
        pass,
        twins: twins::of(&question.code, function, &machine, is_code),
        moment,
    })
}

/// The function that was asked for, or else the first that waits, or else the first.
fn choose(functions: &[&Function], wanted: Option<usize>) -> Option<usize> {
    let waits = |function: &&Function| reading::waits(&function.item);
    let chosen = wanted.filter(|&at| at < functions.len());
    let chosen = chosen.or_else(|| functions.iter().position(waits));
    chosen.or((!functions.is_empty()).then_some(0))
}

/// Whether `inner` is an `async` block or closure within `outer`.
fn holds(outer: &Function, inner: &Function) -> bool {
    let (around, within) = (outer.extent(), inner.extent());
    inner.form != Form::Function && around != within && around.contains(within)
}

/// What `cargo unawait explain` prints of a function and its `async` blocks. Its notes may rest on
/// the file's other functions.
fn awaits(source: &Source, chosen: &Function) -> String {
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
    let plain: Vec<_> = source.plain.iter().map(body).collect();
    let subjects = Subjects::new(&bodies, &plain, None, &|_, _| Some(true));
    let is_chosen = |&at: &usize| {
        let function = bodies[at].function;
        std::ptr::eq(function, chosen)
            || holds(chosen, function) && subjects.all[at].machine().is_ok()
    };
    let selected: Vec<_> = (0..bodies.len()).filter(is_chosen).collect();
    text::render(&explain::all(
        &subjects,
        std::slice::from_ref(source),
        &selected,
        u64::MAX,
    ))
}

fn sentence(source: &Source, function: &Function, machine: &Machine) -> String {
    let points = machine
        .states
        .iter()
        .filter(|it| it.kind.is_suspension_point());
    let name = &function.name;
    let own = match points.count() {
        0 => format!(
            "`{name}` has no await of its own, so it runs from `Start` to its end in one go."
        ),
        count => format!("`{name}` can stop at {}.", text::counted(count, "await")),
    };
    let more = match function.form {
        _ if source.blocks.iter().any(|it| holds(function, it)) => {
            "Each `async` block in it is another machine: put the cursor there."
        }
        Form::Function => {
            "Put the cursor on an await or a variable, or step through it under Walk."
        }
        _ => "It is shown as a function whose arguments are what it captures.",
    };
    format!("{own} {more}")
}
