//! The graph as a picture.
//!
//! The states stand in one column, in the order of the `Label` enum, so that the picture reads like
//! the source. A transition that skips states goes round on the right, and one that goes back on
//! the left.

use unicode_width::UnicodeWidthStr;

use super::{Graph, INK, Node, Role, WAITS_FILL, WAITS_STROKE};

// All in pixels. No common monospaced font is wider than `CHAR` at size `FONT`.
const FONT: usize = 13;
const CHAR: usize = 8;
const ROW: usize = 18;
const PADDING: usize = 10;
const GAP: usize = 28;
const LANE: usize = 18;
const MARGIN: usize = 16;

/// The SVG document.
pub fn render(graph: &Graph) -> String {
    let skips = lanes(graph, |from, to| to > from + 1);
    let loops = lanes(graph, |from, to| to <= from);
    let column = Column::of(graph, MARGIN + LANE * loops.len());
    let right = column.left + column.width;
    let (width, height) = (right + LANE * skips.len() + MARGIN, column.bottom + MARGIN);

    let mut text = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="monospace" font-size="{FONT}" fill="{INK}">
<title>The states of {title}</title>
<marker id="tip" markerWidth="7" markerHeight="6" refX="7" refY="3" orient="auto"><path d="M0 0L7 3L0 6z"/></marker>
<rect width="100%" height="100%" fill="#fff"/>
"##,
        title = escape(&graph.title),
    );
    for (index, node) in graph.nodes.iter().enumerate() {
        text += &column.node(index, node);
    }
    for &(from, to) in graph.edges.iter().filter(|&&(from, to)| to == from + 1) {
        let (x, y) = (column.left + column.width / 2, column.tops[to]);
        text += &arrow(&format!(
            "M{x} {}V{y}",
            column.tops[from] + column.heights[from]
        ));
    }
    for (index, lane) in skips.iter().enumerate() {
        text += &column.detours(lane, right, right + LANE * (index + 1));
    }
    for (index, lane) in loops.iter().enumerate() {
        text += &column.detours(lane, column.left, column.left - LANE * (index + 1));
    }
    text + "</svg>\n"
}

type Lane = Vec<(usize, usize)>;

/// Sorts some edges into lanes, the short ones innermost. Edges overlap only on the way to one state.
fn lanes(graph: &Graph, wanted: impl Fn(usize, usize) -> bool) -> Vec<Lane> {
    let mut bundles = vec![Lane::new(); graph.nodes.len()];
    for &(from, to) in graph.edges.iter().filter(|&&(from, to)| wanted(from, to)) {
        bundles[to].push((from, to));
    }
    bundles.sort_by_key(|bundle| bundle.iter().map(|(from, to)| from.abs_diff(*to)).max());

    let apart = |a: &(usize, usize), b: &(usize, usize)| {
        a.0.max(a.1) < b.0.min(b.1) || b.0.max(b.1) < a.0.min(a.1)
    };
    let mut lanes: Vec<Lane> = Vec::new();
    for bundle in bundles.into_iter().filter(|bundle| !bundle.is_empty()) {
        let fits = |lane: &&mut Lane| lane.iter().all(|a| bundle.iter().all(|b| apart(a, b)));
        match lanes.iter_mut().find(fits) {
            Some(lane) => lane.extend(bundle),
            None => lanes.push(bundle),
        }
    }
    lanes
}

/// Where the boxes stand.
struct Column {
    left: usize,
    width: usize,
    tops: Vec<usize>,
    heights: Vec<usize>,
    bottom: usize,
}

impl Column {
    fn of(graph: &Graph, left: usize) -> Column {
        let rows = graph
            .nodes
            .iter()
            .flat_map(|node| node.details.iter().chain([&node.label]));
        let mut column = Column {
            left,
            width: rows.map(|row| row.width()).max().unwrap_or(0) * CHAR + 2 * PADDING,
            tops: Vec::new(),
            heights: Vec::new(),
            bottom: 0,
        };
        for node in &graph.nodes {
            let top = column.bottom + if column.tops.is_empty() { MARGIN } else { GAP };
            let height = (1 + node.details.len()) * ROW + 2 * PADDING;
            column.tops.push(top);
            column.heights.push(height);
            column.bottom = top + height;
        }
        column
    }

    fn node(&self, index: usize, node: &Node) -> String {
        let style = match node.role {
            Role::End => format!(r#"rx="12" fill="none" stroke="{INK}""#),
            Role::Waits => format!(r#"fill="{WAITS_FILL}" stroke="{WAITS_STROKE}""#),
            Role::Passes => format!(r#"fill="none" stroke="{INK}" stroke-dasharray="4 3""#),
        };
        let (left, top, width, height) =
            (self.left, self.tops[index], self.width, self.heights[index]);
        let (x, y) = (left + PADDING, top + PADDING + FONT);
        let mut text = format!(
            r#"<rect x="{left}" y="{top}" width="{width}" height="{height}" {style}/>
<text x="{x}" y="{y}" font-weight="bold">{}</text>
"#,
            escape(&node.label)
        );
        for (row, detail) in node.details.iter().enumerate() {
            let y = y + (row + 1) * ROW;
            text += &format!("<text x=\"{x}\" y=\"{y}\">{}</text>\n", escape(detail));
        }
        text
    }

    /// Each edge leaves the `side` of a box near its bottom, runs along `x`, and enters near a top.
    fn detours(&self, lane: &Lane, side: usize, x: usize) -> String {
        let inset = PADDING + ROW / 2;
        let detour = |&(from, to): &(usize, usize)| {
            let start = self.tops[from] + self.heights[from] - inset;
            arrow(&format!(
                "M{side} {start}H{x}V{}H{side}",
                self.tops[to] + inset
            ))
        };
        lane.iter().map(detour).collect()
    }
}

fn arrow(path: &str) -> String {
    let style = format!(r#"fill="none" stroke="{INK}" stroke-width="1.3""#);
    format!("<path d=\"{path}\" {style} marker-end=\"url(#tip)\"/>\n")
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
