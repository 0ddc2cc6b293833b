//! The notes of `explain` as cargo's own messages, one JSON object a line, for editors and CI.

use std::collections::HashMap;
use std::fs;

use serde_json::{Value, json};
use unawait_views::explain::{Note, Topic};
use unawait_views::facts::Place;
use unawait_views::source::{Lines, Position};

use crate::project::Project;

/// A line for each note, given with its file, and the line that ends a build. A `denied` one is an error.
pub fn render(
    project: &Project,
    notes: &[(usize, &Note)],
    denied: &[Topic],
    success: bool,
) -> String {
    let mut writer = Writer {
        project,
        files: HashMap::new(),
    };
    // To keep a value for its destructor is seldom a mistake, and would fill the editor.
    let shown = notes
        .iter()
        .filter(|(_, it)| it.topic != Topic::Destructor || denied.contains(&it.topic));
    let lines = shown.map(|&(file, note)| writer.message(file, note, denied.contains(&note.topic)));
    // Some readers look only at the start of a line, so `reason` comes first, as it does from cargo.
    let line =
        |reason, rest: Value| format!("{{\"reason\":\"{reason}\",{}\n", &rest.to_string()[1..]);
    let lines = lines.map(|it| line("compiler-message", it));
    lines
        .chain([line("build-finished", json!({ "success": success }))])
        .collect()
}

struct Writer<'a> {
    project: &'a Project,
    /// The files as they are on the disk, where a byte order mark and each `\r` count as bytes.
    files: HashMap<usize, (String, Lines)>,
}

impl Writer<'_> {
    fn message(&mut self, file: usize, note: &Note, is_denied: bool) -> Value {
        let (level, extent) = (if is_denied { "error" } else { "warning" }, note.extent);
        let span = self.span(Place { file, extent });
        let name = span["file_name"].as_str().unwrap_or_default();
        let (line, column, Note { message, help, .. }) = (extent.line(), extent.start.1 + 1, note);
        let mut rendered =
            format!("{level}: {message}\n --> {name}:{line}:{column}\n  = help: {help}\n");
        let mut children = vec![diagnostic("help", help, None)];
        let cause = note.cause.filter(|&(_, depth)| depth > 0);
        children
            .extend(cause.map(|it| diagnostic("note", "the cause is here", Some(self.span(it.0)))));
        for caller in &note.callers {
            let (text, line) = (
                format!("also in `{}`", caller.name),
                caller.place.extent.line(),
            );
            rendered += &format!("  = note: {text} at {}:{line}\n", caller.path);
            children.push(diagnostic("note", &text, Some(self.span(caller.place))));
        }
        let mut message = diagnostic(level, message, Some(span));
        message["$message_type"] = "diagnostic".into();
        message["code"] =
            json!({ "code": format!("unawait::{}", note.topic.name()), "explanation": null });
        (message["children"], message["rendered"]) = (children.into(), rendered.into());

        let (path, edition) = (
            &self.project.paths()[file],
            self.project.sources()[file].edition,
        );
        let each = self
            .project
            .crates
            .iter()
            .find(|it| it.files.contains(&file));
        let mut line = each.and_then(|it| it.target.clone()).unwrap_or_else(|| {
            let path = path.display().to_string();
            let target = json!({
                "name": "main", "kind": ["lib"], "crate_types": ["lib"], "src_path": path,
                "edition": edition.to_string(),
            });
            json!({ "package_id": path, "manifest_path": path, "target": target })
        });
        line["message"] = message;
        line
    }

    fn span(&mut self, Place { file, extent }: Place) -> Value {
        let (path, source) = (&self.project.paths()[file], &self.project.sources()[file]);
        // Cargo names a file from the workspace's folder.
        let name = match &self.project.cargo {
            Some(cargo) => path.strip_prefix(&cargo.root).unwrap_or(path),
            None => &source.path,
        };
        let (text, lines) = self.files.entry(file).or_insert_with(|| {
            let text = fs::read_to_string(path).unwrap_or_else(|_| source.text.clone());
            let lines = Lines::of(&text);
            (text, lines)
        });
        let byte = |(line, column): Position| {
            let mark = usize::from(line == 1 && text.starts_with('\u{feff}'));
            lines.byte(text, (line, column + mark)).unwrap_or_default()
        };
        let (start, end) = (extent.start, extent.end);
        let shown = (start.0..=end.0).map(|line| {
            let text = source.line(line);
            json!({
                "text": text,
                "highlight_start": 1 + if line == start.0 { start.1 } else { 0 },
                "highlight_end": 1 + if line == end.0 { end.1 } else { text.chars().count() },
            })
        });
        json!({
            "file_name": name.display().to_string(),
            "byte_start": byte(start), "byte_end": byte(end),
            "line_start": start.0, "line_end": end.0,
            "column_start": start.1 + 1, "column_end": end.1 + 1,
            "is_primary": true, "text": Vec::from_iter(shown), "label": null, "expansion": null,
            "suggested_replacement": null, "suggestion_applicability": null,
        })
    }
}

fn diagnostic(level: &str, message: &str, span: Option<Value>) -> Value {
    json!({
        "level": level, "message": message, "spans": Vec::from_iter(span),
        "code": null, "children": [], "rendered": null,
    })
}
