//! The graph in Graphviz's language.

use super::{Graph, Role, WAITS_FILL, WAITS_STROKE};

/// The `digraph`'s text.
pub fn render(graph: &Graph) -> String {
    let mut text = format!("digraph \"{}\" {{\n", escape(&graph.title));
    text += "    node [shape=box, fontname=\"monospace\"];\n";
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
    for (from, to) in &graph.edges {
        text += &format!("    s{from} -> s{to};\n");
    }
    text + "}\n"
}

/// Graphviz reads HTML's entities even in a quoted label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
