//! The states of a machine, and the transitions between them.

pub mod dot;
mod edges;
pub mod mermaid;
pub mod svg;

use syn::spanned::Spanned;
use unawait_transform::{Kind, Machine, State};

use crate::source::{Expressions, Function, Source, abridged, printable};
use edges::Edge;

/// What every format draws. Its texts are not escaped, but hold no control character.
pub struct Graph {
    title: String,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

struct Node {
    label: String,
    role: Role,
    details: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Before the function runs, or after it has returned.
    End,
    /// The function can be suspended here.
    Waits,
    /// The machine only passes through.
    Passes,
}

const WAITS_FILL: &str = "#dbeafe";
const WAITS_STROKE: &str = "#1d4ed8";
const INK: &str = "#1f2937";

impl Graph {
    /// That of a function's machine.
    pub fn of(source: &Source, function: &Function, machine: &Machine) -> Graph {
        let lines: Vec<_> = source.text.lines().collect();
        let expressions = Expressions::of(function);
        let mut nodes: Vec<_> = machine
            .states
            .iter()
            .map(|state| Node::of(state, &lines, &expressions))
            .collect();
        if machine.states.iter().any(|state| state.returns) {
            nodes.push(Node {
                label: "return".to_owned(),
                role: Role::End,
                details: Vec::new(),
            });
        }
        let title = printable(&function.name);
        Graph {
            title,
            nodes,
            edges: edges::of(machine),
        }
    }
}

impl Node {
    fn of(state: &State, source: &[&str], expressions: &Expressions) -> Node {
        let role = match &state.kind {
            Kind::Start => Role::End,
            kind if kind.is_suspension_point() => Role::Waits,
            _ => Role::Passes,
        };
        let line = state.span.start().line;
        let awaited = || expressions.around(state.span)?.span().source_text();
        let code = match &state.kind {
            Kind::Await => awaited(),
            Kind::Opaque(name) => Some(format!("{name}!, as one opaque step")),
            _ => None,
        };
        let code = abridged(code.as_deref().unwrap_or(source[line - 1]));
        let code = code.trim_end_matches(" {");
        let mut details = vec![match &state.kind {
            Kind::Join => format!("after line {line}: {code}"),
            _ => format!("line {line}: {code}"),
        }];
        if role != Role::Passes {
            details.extend(kept_rows(state));
        }
        let label = state.label.clone();
        Node {
            label,
            role,
            details,
        }
    }
}

/// What crosses a label, by cause: `read again at line 7: id, total`.
fn kept_rows(state: &State) -> Vec<String> {
    const NAMES_IN_A_ROW: usize = 4;
    let mut rows: Vec<(&str, Vec<&str>)> = Vec::new();
    for kept in &state.kept {
        let name = kept.variable.name.as_str();
        match rows.iter_mut().rfind(|(gist, _)| *gist == kept.gist) {
            Some((_, names)) if names.len() < NAMES_IN_A_ROW => names.push(name),
            _ => rows.push((&kept.gist, vec![name])),
        }
    }
    let row = |(gist, names): (&str, Vec<&str>)| format!("{gist}: {}", names.join(", "));
    rows.into_iter().map(row).collect()
}
