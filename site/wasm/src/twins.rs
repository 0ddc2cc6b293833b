//! Pairs each await and each variable of the source with its name in the machine.

use serde::Serialize;
use unawait_transform::{Kind, Machine, State};
use unawait_views::explain::listed;
use unawait_views::source::{Extent, Function, Outline};

use crate::reading::Range;

/// One thing, on both sides of the page.
#[derive(Serialize)]
pub struct Twin {
    /// What the views call it.
    words: Vec<String>,
    /// Whether that is a label, which has an arm.
    label: bool,
    /// Where it stands in the source.
    places: Vec<Range>,
    /// What the page says while it is chosen.
    sentence: String,
}

/// The twins of a function's labels and variables.
pub fn of(code: &str, function: &Function, machine: &Machine) -> Vec<Twin> {
    let outline = Outline::of(&function.item.sig, &function.item.block);
    let labels = machine.states.iter().map(|state| Twin {
        words: vec![state.label.clone()],
        label: true,
        places: vec![Range::of(code, state.span.into())],
        sentence: about_label(state),
    });
    let variables = outline.bindings.iter().enumerate().map(|(at, binding)| {
        let (name, declared) = (binding.name.to_string(), Extent::of(&binding.name));
        let mentions = outline.mentions_of(at).map(|mention| mention.extent);
        let places = [declared].into_iter().chain(mentions);
        Twin {
            sentence: about_variable(&name, declared, machine),
            words: vec![name],
            label: false,
            places: places.map(|it| Range::of(code, it)).collect(),
        }
    });
    labels.chain(variables).collect()
}

fn about_label(state: &State) -> String {
    let label = &state.label;
    let kept = state.kept.iter();
    let kept: Vec<_> = kept.map(|it| format!("`{}`", it.variable.name)).collect();
    match (&state.kind, listed(&kept).as_str()) {
        (Kind::Start, _) => format!("A call only stores its arguments. The first poll begins at `{label}`."),
        (Kind::Loop, _) => format!("The loop's head is the label `{label}`. The machine never waits there."),
        (kind, _) if !kind.is_suspension_point() => {
            format!("The branches meet at the label `{label}`. The machine never waits there.")
        }
        (_, "") => format!("Waiting at the label `{label}`, the frame keeps only the awaited future."),
        (_, kept) => format!("Waiting at the label `{label}`, the frame keeps the awaited future, and {kept}."),
    }
}

fn about_variable(name: &str, declared: Extent, machine: &Machine) -> String {
    let points = machine.states.iter().filter(|it| it.kind.is_suspension_point());
    let crossings = points.filter_map(|state| {
        let mut kept = state.kept.iter();
        let kept = kept.find(|it| Extent::from(it.variable.span) == declared)?;
        Some(format!("`{}` ({})", state.label, kept.why))
    });
    match listed(&crossings.collect::<Vec<_>>()).as_str() {
        "" => format!("`{name}` crosses no await."),
        crossings => format!("`{name}` is in the frame, since it crosses {crossings}."),
    }
}
