//! Pairs each await and each variable of the source with its name in the machine.

use std::collections::HashMap;

use proc_macro2::{TokenStream, TokenTree};
use serde::Serialize;
use syn::ext::IdentExt;
use unawait_transform::{Kind, Machine, State};
use unawait_views::explain::listed;
use unawait_views::source::{Extent, Function, Outline, Position};

use crate::reading::Range;

/// One thing, on both sides of the page.
#[derive(Serialize)]
pub struct Twin {
    /// What the view calls it.
    word: String,
    /// Whether that is a label, which has an arm.
    label: bool,
    /// Where it stands in the source.
    places: Vec<Range>,
    /// What the page says while it is chosen.
    sentence: String,
}

/// The twins of a function's temporaries, labels and variables. Where places overlap, the last wins.
/// A view that `is_code` has the machine's names for variables, and the others have the source's.
pub fn of(code: &str, function: &Function, machine: &Machine, is_code: bool) -> Vec<Twin> {
    let kept = machine.states.iter().flat_map(|state| &state.kept);
    let temporaries = kept.filter(|it| it.variable.temporary).map(|kept| Twin {
        word: kept.variable.name.clone(),
        label: false,
        places: vec![Range::of(code, kept.variable.span.into())],
        sentence: format!(
            "`{}` has no name in the source, and still needs a field: {}.",
            kept.variable.name, kept.why
        ),
    });
    let labels = machine.states.iter().map(|state| Twin {
        word: state.label.clone(),
        label: true,
        places: vec![Range::of(code, state.span.into())],
        sentence: about_label(state),
    });
    let outline = Outline::of(&function.item.sig, &function.item.block);
    let mut numbered = HashMap::new();
    if is_code {
        find_numbered(machine.code.clone(), &mut numbered);
    }
    let variables = outline.bindings.iter().enumerate().map(|(at, binding)| {
        let (name, declared) = (binding.name.unraw().to_string(), Extent::of(&binding.name));
        let mentions = outline.mentions_of(at).map(|mention| mention.extent);
        let places = [declared].into_iter().chain(mentions);
        Twin {
            sentence: about_variable(&name, declared, machine),
            word: numbered
                .remove(&(name.clone(), declared.start))
                .unwrap_or(name),
            label: false,
            places: places.map(|it| Range::of(code, it)).collect(),
        }
    });
    temporaries.chain(labels).chain(variables).collect()
}

/// In `let x = 1; let x = 2;` the machine may call the second `x_2`, and gives that the span of its
/// declaration. This notes each such name, by its stem and its place.
fn find_numbered(tokens: TokenStream, found: &mut HashMap<(String, Position), String>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => find_numbered(group.stream(), found),
            TokenTree::Ident(ident) => {
                let name = ident.to_string();
                if let Some((stem, number)) = name.rsplit_once('_')
                    && number.parse::<u32>().is_ok()
                {
                    found.insert((stem.to_owned(), Extent::of(&ident).start), name);
                }
            }
            TokenTree::Literal(_) | TokenTree::Punct(_) => {}
        }
    }
}

fn about_label(state: &State) -> String {
    let label = &state.label;
    let kept = state.kept.iter();
    let kept: Vec<_> = kept.map(|it| format!("`{}`", it.variable.name)).collect();
    let waiting = format!("While it waits at the label `{label}`, the frame keeps");
    let passes = "The machine never waits there.";
    match &state.kind {
        Kind::Start => {
            format!("A call only stores its arguments. The first poll begins at `{label}`.")
        }
        Kind::Loop => format!("The loop's head is the label `{label}`. {passes}"),
        Kind::Join => format!("The branches meet at the label `{label}`. {passes}"),
        _ if kept.is_empty() => format!("{waiting} only the awaited future."),
        _ => format!("{waiting} {}, beside the awaited future.", listed(&kept)),
    }
}

fn about_variable(name: &str, declared: Extent, machine: &Machine) -> String {
    let crossings = machine.states.iter().filter_map(|state| {
        let mut kept = state.kept.iter();
        let kept =
            kept.find(|it| !it.variable.temporary && Extent::from(it.variable.span) == declared)?;
        Some((state, kept))
    });
    let (awaits, others): (Vec<_>, Vec<_>) =
        crossings.partition(|(state, _)| state.kind.is_suspension_point());
    let awaits = awaits
        .iter()
        .map(|(state, kept)| format!("`{}` ({})", state.label, kept.why));
    let awaits: Vec<_> = awaits.collect();
    match others.last() {
        _ if !awaits.is_empty() => {
            format!(
                "`{name}` is in the frame, since it crosses {}.",
                listed(&awaits)
            )
        }
        None => format!("`{name}` crosses no await, so it stays out of the frame."),
        Some((state, _)) if state.kind == Kind::Start => {
            format!(
                "`{name}` crosses no await. As an argument, it is in the frame until the first poll."
            )
        }
        Some((state, _)) => format!(
            "`{name}` crosses no await. The frame only carries it to the arm `{}`.",
            state.label
        ),
    }
}
