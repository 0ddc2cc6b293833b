//! The graph as a picture.
//!
//! The states stand in one column, in the order of the `Label` enum, so that the picture reads like
//! the source. A transition that skips states goes round on the right, and one that goes back on
//! the left. Its label stands where it leaves its box, inside all the lanes, so no line crosses it.

use unicode_width::UnicodeWidthStr;

use super::edges::Edge;
use super::{Graph, INK, Node, Role, WAITS_FILL, WAITS_STROKE};

// All in pixels. No common monospaced font is wider than `CHAR` at size `FONT`.
const FONT: usize = 13;
const CHAR: usize = 8;
const ROW: usize = 18;
const PADDING: usize = 10;
const GAP: usize = 28;
const LANE: usize = 18;
const MARGIN: usize = 16;
/// From the top of a box to where arrows enter its sides.
const ENTRY: usize = 14;

/// The SVG document.
pub fn render(graph: &Graph) -> String {
    let [left, right] = [Route::Left, Route::Right].map(|route| Side::of(graph, route));
    let column = Column::of(graph, MARGIN + left.width());
    let edge = column.left + column.width;
    let (width, height) = (edge + right.width() + MARGIN, column.bottom + MARGIN);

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
    for edge in routed(graph, Route::Down) {
        text += &column.descent(edge);
    }
    text + &right.draw(&column) + &left.draw(&column) + "</svg>\n"
}

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Down,
    Left,
    Right,
}

fn routed(graph: &Graph, route: Route) -> impl Iterator<Item = &Edge> {
    graph.edges.iter().filter(move |edge| match route {
        Route::Down => edge.to == edge.from + 1,
        Route::Left => edge.to <= edge.from,
        Route::Right => edge.to > edge.from + 1,
    })
}

/// The edges that go round the column on one side.
struct Side<'a> {
    route: Route,
    /// Each with its lane, from 1. Those that leave a box are together, from the top down.
    edges: Vec<(&'a Edge, usize)>,
    /// The room for their labels.
    labels: usize,
}

impl<'a> Side<'a> {
    /// The short edges get the innermost lanes. Edges overlap only on the way to one state.
    fn of(graph: &'a Graph, route: Route) -> Side<'a> {
        let mut edges: Vec<_> = routed(graph, route).map(|edge| (edge, 0)).collect();
        edges.sort_by_key(|(edge, _)| (edge.from, !edge.suspends, usize::MAX - edge.to));
        let mut spans = vec![None; graph.nodes.len()];
        for (edge, _) in edges.iter().filter(|(edge, _)| !edge.suspends) {
            let (low, high) = spans[edge.to].get_or_insert((edge.to, edge.to));
            (*low, *high) = (edge.from.min(*low), edge.from.max(*high));
        }
        let mut targets: Vec<_> = (0..)
            .zip(spans)
            .filter_map(|(to, it)| Some((to, it?)))
            .collect();
        targets.sort_by_key(|(_, (low, high))| high - low);

        let mut lanes: Vec<Vec<(usize, usize)>> = Vec::new();
        let mut lane_to = vec![0; graph.nodes.len()];
        for (to, (low, high)) in targets {
            let is_free =
                |lane: &Vec<(usize, usize)>| lane.iter().all(|it| it.1 < low || high < it.0);
            let index = lanes.iter().position(is_free).unwrap_or(lanes.len());
            lanes.resize(lanes.len().max(index + 1), Vec::new());
            lanes[index].push((low, high));
            lane_to[to] = index + 1;
        }
        for (edge, lane) in edges.iter_mut().filter(|(edge, _)| !edge.suspends) {
            *lane = lane_to[edge.to];
        }
        let labels = edges.iter().map(|(edge, _)| width_of(&edge.rows)).max();
        Side {
            route,
            edges,
            labels: labels.unwrap_or(0),
        }
    }

    fn width(&self) -> usize {
        self.labels + LANE * self.edges.iter().map(|&(_, lane)| lane).max().unwrap_or(0)
    }

    fn draw(&self, column: &Column) -> String {
        let out = |distance: usize| match self.route {
            Route::Left => column.left - distance,
            _ => column.left + column.width + distance,
        };
        let anchor = if self.route == Route::Left {
            "end"
        } else {
            "start"
        };
        let (side, mut text) = (out(0), String::new());
        for edges in self.edges.chunk_by(|a, b| a.0.from == b.0.from) {
            let from = edges[0].0.from;
            let all: usize = edges.iter().map(|(edge, _)| height_of(edge)).sum();
            let mut top = column.tops[from] + column.heights[from] - PADDING - all;
            for &(edge, lane) in edges {
                let y = top + height_of(edge);
                if edge.suspends {
                    let (x, end) = (out(LANE), top + PADDING);
                    text += &arrow(edge, &format!("M{side} {y}H{x}V{end}H{side}"));
                    text += &label(edge, out(LANE + CHAR / 2), end - 2, anchor);
                } else {
                    let (x, end) = (out(self.labels + LANE * lane), column.tops[edge.to] + ENTRY);
                    text += &arrow(edge, &format!("M{side} {y}H{x}V{end}H{side}"));
                    text += &label(edge, out(CHAR), y - edge.rows.len() * ROW, anchor);
                }
                top = y;
            }
        }
        text
    }
}

/// The room for these rows, with some to spare.
fn width_of(rows: &[String]) -> usize {
    let widths = rows.iter().map(|row| row.width() * CHAR + 2 * PADDING);
    widths.max().unwrap_or(0)
}

/// The room that an edge takes at the side of its box.
fn height_of(edge: &Edge) -> usize {
    edge.rows.len() * ROW + PADDING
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
        let nodes = graph.nodes.iter();
        let widths =
            nodes.map(|it| width_of(&it.details).max(width_of(std::slice::from_ref(&it.label))));
        // The label of an arrow down the middle has half the column.
        let labels = routed(graph, Route::Down).map(|edge| 2 * width_of(&edge.rows));
        let mut column = Column {
            left,
            width: widths.chain(labels).max().unwrap_or(0),
            tops: Vec::new(),
            heights: Vec::new(),
            bottom: 0,
        };
        let mut gaps = vec![GAP; graph.nodes.len()];
        gaps[0] = MARGIN;
        for edge in routed(graph, Route::Down) {
            gaps[edge.to] = GAP.max(edge.rows.len() * ROW + 2 * PADDING);
        }
        let sides = [Route::Left, Route::Right].map(|route| {
            let mut heights = vec![ENTRY + PADDING; graph.nodes.len()];
            routed(graph, route).for_each(|edge| heights[edge.from] += height_of(edge));
            heights
        });
        for (index, node) in graph.nodes.iter().enumerate() {
            let top = column.bottom + gaps[index];
            let inside = (1 + node.details.len()) * ROW + 2 * PADDING;
            let height = inside.max(sides[0][index]).max(sides[1][index]);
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

    /// The arrow from a box to the one below it.
    fn descent(&self, edge: &Edge) -> String {
        let x = self.left + self.width / 2;
        let y = self.tops[edge.from] + self.heights[edge.from];
        arrow(edge, &format!("M{x} {y}V{}", self.tops[edge.to]))
            + &label(edge, x + CHAR, y + PADDING, "start")
    }
}

fn arrow(edge: &Edge, path: &str) -> String {
    let dots = if edge.suspends {
        r#" stroke-dasharray="2 2""#
    } else {
        ""
    };
    let style = format!(r#"fill="none" stroke="{INK}" stroke-width="1.3"{dots}"#);
    format!("<path d=\"{path}\" {style} marker-end=\"url(#tip)\"/>\n")
}

fn label(edge: &Edge, x: usize, top: usize, anchor: &str) -> String {
    let row = |(index, row): (usize, &String)| {
        let (y, row) = (top + FONT + index * ROW, escape(row));
        format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"{anchor}\">{row}</text>\n")
    };
    edge.rows.iter().enumerate().map(row).collect()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
