//! The graph as a Mermaid flowchart.

use super::{Graph, INK, Role, WAITS_FILL, WAITS_STROKE};

/// The flowchart's text.
pub fn render(graph: &Graph) -> String {
    let title = escape(&graph.title);
    let mut text = format!("flowchart TD\n    accTitle: The states of {title}\n");
    for (index, node) in graph.nodes.iter().enumerate() {
        let mut rows = format!("<b>{}</b>", escape(&node.label));
        for detail in &node.details {
            rows += &format!("<br>{}", escape(detail));
        }
        text += &match node.role {
            Role::End => format!("    s{index}(\"{rows}\")\n"),
            Role::Waits => format!("    s{index}[\"{rows}\"]:::waits\n"),
            Role::Passes => format!("    s{index}[\"{rows}\"]:::passes\n"),
        };
    }
    for (from, to) in &graph.edges {
        text += &format!("    s{from} --> s{to}\n");
    }
    text += &format!("    classDef waits fill:{WAITS_FILL},stroke:{WAITS_STROKE},color:{INK}\n");
    text + "    classDef passes fill:none,stroke-dasharray:4 3\n"
}

/// Mermaid reads a label as HTML, Markdown and mathematics, and finds directives (`%%`) and icons
/// (`fa:`) anywhere. All of them leave its own entities, `#` and a number, alone.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    let mut rest = text.chars().peekable();
    let mut previous = ' ';
    while let Some(c) = rest.next() {
        let is_special = match c {
            '_' => !previous.is_alphanumeric(),
            ':' => rest.peek() != Some(&' '),
            _ => "\"#&<>`*~[]\\$%".contains(c),
        };
        if is_special {
            escaped += &format!("#{};", u32::from(c));
        } else {
            escaped.push(c);
        }
        previous = c;
    }
    escaped
}
