//! Puts the page's files and a trace into one HTML file.

use anyhow::Result;

use super::format::Trace;

const TEMPLATE: &str = include_str!("../../page/index.html");
const STYLE: &str = include_str!("../../page/style.css");
/// Each module comes after those that it imports.
const MODULES: [&str; 25] = [
    include_str!("../../page/dom.js"),
    include_str!("../../page/history.js"),
    include_str!("../../page/model.js"),
    include_str!("../../page/tasks.js"),
    include_str!("../../page/trouble.js"),
    include_str!("../../page/replay.js"),
    include_str!("../../page/status.js"),
    include_str!("../../page/deadlock.js"),
    include_str!("../../page/ending.js"),
    include_str!("../../page/sentence.js"),
    include_str!("../../page/listing.js"),
    include_str!("../../page/machine.js"),
    include_str!("../../page/code.js"),
    include_str!("../../page/fields.js"),
    include_str!("../../page/frames.js"),
    include_str!("../../page/rows.js"),
    include_str!("../../page/queues.js"),
    include_str!("../../page/jobs.js"),
    include_str!("../../page/axis.js"),
    include_str!("../../page/timeline.js"),
    include_str!("../../page/runs.js"),
    include_str!("../../page/output.js"),
    include_str!("../../page/notices.js"),
    include_str!("../../page/theme.js"),
    include_str!("../../page/main.js"),
];

/// The page. The user's text enters it only as JSON, and the scripts show it only as text.
pub fn render(trace: &Trace) -> Result<String> {
    let script = MODULES.map(without_imports);
    // Without a `<`, nothing in the trace can end its element or open a comment.
    let json = serde_json::to_string(trace)?.replace('<', "\\u003c");
    Ok(TEMPLATE
        .replacen("/* style */", STYLE, 1)
        .replacen("/* script */", &script.join("\n"), 1)
        .replacen("/* trace */", &json, 1))
}

/// The modules become one script, so their imports of each other go.
fn without_imports(module: &str) -> String {
    let mut pieces = module.split("\nimport ");
    let head = pieces.next().unwrap_or_default();
    let rests = pieces.map(|piece| piece.split_once(';').map_or(piece, |(_, rest)| rest));
    std::iter::once(head).chain(rests).collect()
}
