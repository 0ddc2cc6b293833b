//! The graph in Graphviz's language.

use super::{Graph, Role, WAITS_FILL, WAITS_STROKE};

/// The `digraph`'s text.
pub fn render(graph: &Graph) -> String {
    let mut text = format!("digraph \"{}\" {{\n", escape(&graph.title));
    text += "    node [shape=box, fontname=\"monospace\"];\n";
    text += "    edge [fontname=\"monospace\"];\n";
    for (index, node) in graph.nodes.iter().enumerate() {
        let mut rows = format!("{}\\n", escape(&node.label));
        for detail in &node.details {
            rows += &format!("{}\\l", escape(detail));
        }
        let style = match node.role {
            Role::End => "style=rounded",
            Role::Waits => {
                &format!("style=filled, fillcolor=\"{WAITS_FILL}\", color=\"{WAITS_STROKE}\"")
            }
            Role::Passes => "style=dashed",
        };
        text += &format!("    s{index} [label=\"{rows}\", {style}];\n");
    }
    for edge in &graph.edges {
        let rows: Vec<_> = edge.rows.iter().map(|row| escape(row)).collect();
        let style = if edge.suspends { ", style=dotted" } else { "" };
        let label = match rows.is_empty() {
            true => String::new(),
            false => format!(" [label=\"{}\"{style}]", rows.join("\\n")),
        };
        text += &format!("    s{} -> s{}{label};\n", edge.from, edge.to);
    }
    text + "}\n"
}

/// Graphviz reads HTML's entities even in a quoted label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
