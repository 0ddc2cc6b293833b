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
    // Mermaid 11 draws only one of the loops on a box, so they share an arrow.
    for edges in graph
        .edges
        .chunk_by(|a, b| (a.from, a.to) == (b.from, b.to))
    {
        let edge = &edges[edges.len() - 1];
        let mut rows: Vec<_> = edge.rows.iter().map(|row| escape(row)).collect();
        if let [suspension, _] = edges {
            rows.resize(rows.len().max(1), "the next round".to_owned());
            rows.push(format!("or {}", suspension.rows.concat()));
        }
        let arrow = if edge.suspends { "-.->" } else { "-->" };
        let label = match rows.is_empty() {
            true => String::new(),
            false => format!("|\"{}\"|", rows.join("<br>")),
        };
        text += &format!("    s{} {arrow}{label} s{}\n", edge.from, edge.to);
    }
    text += &format!("    classDef waits fill:{WAITS_FILL},stroke:{WAITS_STROKE},color:{INK}\n");
    text + "    classDef passes fill:none,stroke-dasharray:4 3\n"
}

/// Mermaid reads a label as HTML and Markdown, and finds `%%` and `direction LR` anywhere. Its own
/// entities, `#` and a number, get past those. Up to version 11 it then decodes them and looks for
/// `\n`, `$$x$$` and `fa:fa-car`, so an empty tag must part the letters of these.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_special = match c {
            '_' => !before.ends_with(char::is_alphanumeric),
            ':' => !after.starts_with(' '),
            _ if c.is_whitespace() => before.ends_with("direction"),

            _ => "\"#&<>`*~[]\\$%".contains(c),
        };
        if is_special {
            escaped += &format!("#{};", u32::from(c));
        } else {
            escaped.push(c);
        }
        let is_sequence = match c {
            '\\' => after.starts_with('n'),
            '$' => after.starts_with('$'),
            ':' => after.starts_with("fa-"),
            // It spells an entity with `ﬂ°` and `¶ß` while it parses.
            'ﬂ' | '¶' => true,
            _ => false,
        };
        if is_sequence {
            escaped += "<b></b>";
        }
    }
    escaped
}
