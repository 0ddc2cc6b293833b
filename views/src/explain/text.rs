//! The explanation as a listing of the source, with a table under each suspension point.

use std::collections::{BTreeSet, HashMap, HashSet};

use anstyle::{AnsiColor, Style};
use unawait_transform::{Absence, Kept, Kind, Reason, State, Variable};
use unicode_width::UnicodeWidthStr;

use super::dropped::{self, Dropped};
use super::explanation::Explanation;
use super::note::{Caller, Note, Topic, listed};
use super::subject::{Subject, Suspension};
use super::{compare, lingering, temporaries};
use crate::facts::{Field, Role, describe_instance, grouped, in_bytes, types};
use crate::source::{Body, Extent, printable, shortened};

/// The style of a heading.
pub const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const POINT: Style = AnsiColor::Cyan.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// A longer run of lines about which there is nothing to say is folded.
const MAX_QUIET_LINES: usize = 8;
const MAX_CALLERS: usize = 5;
const WIDTH: usize = 80;
const TABLE_WIDTH: usize = 100;

/// The text for all the functions, with ANSI colours.
pub fn render(explanations: &[Explanation]) -> String {
    let texts: Vec<_> = explanations.iter().map(function).collect();
    texts.join("\n")
}

/// The last line of a text that has none of rustc's types in it.
pub fn caveat(explanations: &[Explanation], asked_rustc: bool) -> String {
    if explanations.is_empty() || explanations.iter().any(|it| it.subject.has_types()) {
        return String::new();
    }
    let hint = if asked_rustc {
        ""
    } else {
        ": --rustc shows it"
    };
    format!("\nThis describes the machine of #[suspend]. rustc's own future may keep more{hint}.\n")
}

fn function(explanation: &Explanation) -> String {
    let Explanation { subject, notes, .. } = explanation;
    let Body {
        source, function, ..
    } = subject.body;
    let (first, last) = function.lines().into_inner();
    let (points, suspensions) = (subject.points(), subject.suspensions());
    let count = match points.len() {
        _ if subject.machine().is_err() => "no machine of ours".to_owned(),
        0 => "no suspension point".to_owned(),
        count => counted(count, "suspension point"),
    };
    let (name, path) = (
        printable(&function.name),
        printable(&source.path.display().to_string()),
    );
    let mut listing = Listing {
        subject,
        gutter: last.to_string().len() + 1,
        text: format!(
            "{BOLD}{name}{BOLD:#} at {path}:{first} has {count}\n{}\n",
            verdict(explanation)
        ),
    };

    let kept = points.iter().flat_map(|point| &point.kept);
    let spans = points
        .iter()
        .map(|point| point.span)
        .chain(kept.map(|kept| kept.variable.span));
    let lines = spans.map(|span| span.start().line);
    let lines = lines.chain(notes.iter().map(|note| note.extent.line()));
    let lines = lines.chain(suspensions.iter().map(|it| it.line));
    let within = lines.filter(|line| function.lines().contains(line));
    let of_interest: BTreeSet<_> = within.chain([first, last]).collect();

    let mut next = first;
    let mut points = points.into_iter().peekable();
    for line in of_interest {
        listing.quiet_lines(next, line);
        listing.source_line(line);
        for note in notes
            .iter()
            .filter(|it| it.topic == Topic::Blocking && it.extent.line() == line)
        {
            listing.underline(note.extent, WARNING, "blocks");
        }
        while let Some(point) = points.next_if(|it| it.span.start().line <= line) {
            listing.point(point);
            suspensions
                .iter()
                .filter(|it| it.is_at(point))
                .for_each(|it| listing.suspension(it));
            listing.cancellation(point);
        }
        for hidden in suspensions
            .iter()
            .filter(|it| it.ours.is_none() && it.line == line)
        {
            listing.suspension(hidden);
        }
        next = line + 1;
    }
    let notes = notes
        .iter()
        .map(|it| note(it, &format!("line {}", it.extent.line()), true));
    listing.text + &notes.collect::<String>()
}

/// What rustc says of the future as a whole, in lines of their own.
fn verdict(explanation: &Explanation) -> String {
    let Some(facts) = explanation.subject.facts else {
        return String::new();
    };
    let mut sentences = Vec::new();
    if let Some(bytes) = facts.bytes() {
        let cause = explanation.size_cause.as_ref();
        let cause = cause.map_or_else(String::new, |cause| format!(": it {cause}"));
        sentences.push(format!("rustc's future has {}{cause}.", in_bytes(bytes)));
    }
    if facts.states().is_none() {
        sentences.push("rustc did not compile it, so it has no types or sizes.".to_owned());
    } else if !explanation
        .subject
        .body
        .function
        .context
        .generics
        .is_empty()
    {
        sentences.push(describe_instance(&facts.instances));
        if facts.bytes().is_none() && facts.least_bytes() > 0 {
            sentences.push(format!(
                "Any instance has at least {}.",
                in_bytes(facts.least_bytes())
            ));
        }
    }
    let parameters: Vec<_> = facts
        .send_depends_on
        .iter()
        .map(|it| format!("`{}`", types::short(it)))
        .collect();
    sentences.extend(match facts.send {
        Some(true) => Some("It is `Send`.".to_owned()),
        Some(false) => Some("It is not `Send`.".to_owned()),
        None if parameters.is_empty() => None,
        None => Some(format!(
            "Whether it is `Send` depends on {}.",
            listed(&parameters)
        )),
    });
    let lines = wrapped(&printable(&sentences.join(" ")), " ").into_iter();
    lines.map(|line| line + "\n").collect()
}

struct Listing<'a> {
    subject: &'a Subject<'a>,
    gutter: usize,
    text: String,
}

impl Listing<'_> {
    fn row(&mut self, number: &str, content: &str) {
        let row = format!("{FAINT}{number:>0$} |{FAINT:#} {content}", self.gutter);
        self.text += row.trim_end();
        self.text.push('\n');
    }

    fn source_line(&mut self, line: usize) {
        self.row(
            &line.to_string(),
            &printable(self.subject.body.source.line(line)),
        );
    }

    fn quiet_lines(&mut self, start: usize, end: usize) {
        if end - start <= MAX_QUIET_LINES {
            return (start..end).for_each(|line| self.source_line(line));
        }
        (start..start + 2).for_each(|line| self.source_line(line));
        self.row(
            "",
            &format!("{FAINT}... {} lines{FAINT:#}", end - start - 4),
        );
        (end - 2..end).for_each(|line| self.source_line(line));
    }

    fn underline(&mut self, extent: Extent, style: Style, caption: &str) {
        let Extent { start, end } = extent;
        let line = self.subject.body.source.line(start.0);
        let width = |chars| printable(&line.chars().take(chars).collect::<String>()).width();
        let before = width(start.1);
        let through = width(if end.0 == start.0 { end.1 } else { usize::MAX });
        let (space, marks) = (" ".repeat(before), "^".repeat(through - before));
        self.row("", &format!("{space}{style}{marks} {caption}{style:#}"));
    }

    fn point(&mut self, point: &State) {
        let caption = match &point.kind {
            Kind::Opaque(name) => format!("{}: `{name}!` waits as one opaque step", point.label),
            _ => point.label.clone(),
        };
        self.underline(point.span.into(), POINT, &caption);

        let margin = self.margin(point.span.start().line);
        let distinct_name = distinct_names(point);
        if point.kept.is_empty() {
            self.row("", &format!("{margin}keeps only what it awaits"));
        }
        let names = point.kept.iter();
        let names = names.map(|kept| distinct_name(&kept.variable));
        let width = names.clone().map(|name| name.width()).max().unwrap_or(0);
        for (kept, name) in point.kept.iter().zip(names) {
            let padding = " ".repeat(width - name.width());
            let columns = format!("keeps {name}{padding}  {:10}", kept.reason);
            let (style, indent) = (colour(kept.reason), " ".repeat(columns.width()));
            let room = TABLE_WIDTH.saturating_sub(self.gutter + margin.len() + indent.len() + 5);
            for (index, line) in why(kept, room).iter().enumerate() {
                let columns = if index == 0 { &columns } else { &indent };
                self.row(
                    "",
                    &format!("{margin}{style}{columns}{style:#}  {FAINT}{line}{FAINT:#}"),
                );
            }
        }
        for (absence, meaning) in [
            (Absence::Dead, "dead"),
            (Absence::Empty, "moved or not yet set"),
        ] {
            let left = point.left.iter().filter(|left| left.absence == absence);
            let names: Vec<_> = left.map(|l| distinct_name(&l.variable)).collect();
            self.list(&margin, "our frame omits", &names, &format!(": {meaning}"));
        }
        if !self.subject.has_types() {
            let lingering = lingering::at(self.subject, point).into_iter();
            let names: Vec<_> = lingering.map(|it| distinct_name(&it.variable)).collect();
            self.list(
                &margin,
                "rustc may keep",
                &names,
                " to the end of the scope",
            );
        }
    }

    /// The table of what rustc keeps at one await.
    fn suspension(&mut self, suspension: &Suspension) {
        let (subject, margin) = (self.subject, self.margin(suspension.line));
        let total = suspension
            .theirs
            .bytes()
            .map_or_else(String::new, |it| format!(" {}", in_bytes(it)));
        let hidden = if suspension.ours.is_none() {
            " at an await on this line"
        } else {
            ""
        };
        self.row(
            "",
            &format!("{margin}{BOLD}rustc keeps{total}{hidden}:{BOLD:#}"),
        );
        let fields = &suspension.theirs.fields;
        let is_minor = |field: &&Field| matches!(field.role, Role::Argument | Role::DropFlag);
        let mut rows = Vec::new();
        for field in fields.iter().filter(|it| !is_minor(it)) {
            let why = compare::why_only_theirs(subject, suspension, field);
            rows.push((
                field.bytes,
                compare::name(subject, field),
                types::short(&field.ty),
                why,
            ));
        }
        for (role, name) in [
            (Role::Argument, "(arguments)"),
            (Role::DropFlag, "(drop flags)"),
        ] {
            let those: Vec<_> = fields.iter().filter(|it| it.role == role).collect();
            let names: Vec<_> = those.iter().filter_map(|it| it.name.as_deref()).collect();
            let detail = match role {
                Role::Argument => format!("{}, as the call passed them", names.join(", ")),
                _ => "whether a value is still to be dropped".to_owned(),
            };
            let bytes = those.iter().map(|it| it.bytes).sum();
            rows.extend((!those.is_empty()).then(|| (bytes, name.to_owned(), detail, None)));
        }
        let figure = |bytes: Option<u64>| bytes.map_or("?".to_owned(), grouped);
        let figures = rows.iter().map(|it| figure(it.0).len()).max().unwrap_or(0);
        let names = rows.iter().map(|it| it.1.width()).max().unwrap_or(0);
        for (bytes, name, ty, why) in rows {
            let padding = " ".repeat(names - name.width());
            let ty = shortened(&ty, WIDTH);
            self.row(
                "",
                &format!(
                    "{margin}  {:>figures$}  {name}{padding}  {ty}",
                    figure(bytes)
                ),
            );
            if let Some(why) = why {
                let indent = " ".repeat(figures + names + 6);
                self.row(
                    "",
                    &format!("{margin}{indent}{WARNING}only rustc:{WARNING:#} {why}"),
                );
            }
        }
        for (kept, why) in compare::only_ours(subject, suspension) {
            self.row(
                "",
                &format!(
                    "{margin}{FAINT}rustc omits {}: {why}{FAINT:#}",
                    kept.variable.name
                ),
            );
        }
    }

    /// What is dropped if the function never goes on from `point`.
    fn cancellation(&mut self, point: &State) {
        let Dropped { moved, own } = dropped::at(self.subject, point);
        let distinct_name = distinct_names(point);
        let dead = point.left.iter().filter(|it| it.absence == Absence::Dead);
        let dead: HashSet<_> = dead.map(|it| &raw const it.variable).collect();
        // Our frame has let a dead value go by now.
        let verb = match own.iter().any(|&it| dead.contains(&std::ptr::from_ref(it))) {
            true => "in rustc's future, a cancel drops",
            false => "a cancel drops",
        };
        let names = |variables: Vec<&Variable>| -> Vec<_> {
            let name = |it: &Variable| match it.temporary {
                true => temporaries::describe(it),
                false => distinct_name(it),
            };
            variables.into_iter().map(name).collect()
        };
        let mut all = vec![match &names(moved)[..] {
            [] => "what it awaits".to_owned(),
            moved => format!("what it awaits (with {})", moved.join(", ")),
        }];
        all.extend(names(own));
        if let Some(first) = all.get_mut(1) {
            first.insert_str(0, "then ");
        }
        let margin = self.margin(point.span.start().line);
        self.list(&margin, verb, &all, "");
    }

    /// Rows that begin with `verb`, have the `names`, and then `end`. None if there are no names.
    fn list(&mut self, margin: &str, verb: &str, names: &[String], end: &str) {
        if names.is_empty() {
            return;
        }
        let lines = wrapped(&format!("{}{end}", names.join(", ")), ", ");
        for (index, line) in lines.iter().enumerate() {
            let (first, width) = (if index == 0 { verb } else { "" }, verb.len());
            self.row(
                "",
                &format!("{margin}{FAINT}{first:width$} {line}{FAINT:#}"),
            );
        }
    }

    /// The indentation of the rows under a line.
    fn margin(&self, line: usize) -> String {
        let line = printable(self.subject.body.source.line(line));
        " ".repeat(line.len() - line.trim_start_matches(' ').len() + 2)
    }
}

fn colour(reason: Reason) -> Style {
    let colour = match reason {
        Reason::Borrowed => AnsiColor::Magenta,
        Reason::Live => AnsiColor::Green,
        Reason::Destructor => AnsiColor::Yellow,
    };
    colour.on_default()
}

/// The words at the end of a kept variable's row. Each clause has a line if there is no `room`.
fn why(kept: &Kept, room: usize) -> Vec<String> {
    let what = kept
        .variable
        .temporary
        .then(|| temporaries::describe(&kept.variable) + ":");
    let clauses = kept.why.split_inclusive(';').map(|it| it.trim().to_owned());
    let clauses: Vec<_> = what.into_iter().chain(clauses).collect();
    match clauses.join(" ") {
        whole if whole.width() <= room => vec![whole],
        _ => clauses,
    }
}

/// Gives a variable's name at a point, with its line if it shadows or is shadowed.
fn distinct_names(point: &State) -> impl Fn(&Variable) -> String {
    let kept = point.kept.iter().map(|kept| &kept.variable);
    let mut counts = HashMap::new();
    for variable in kept.chain(point.left.iter().map(|left| &left.variable)) {
        *counts.entry(&variable.name).or_insert(0) += 1;
    }
    move |variable| match counts.get(&variable.name) {
        Some(1) => variable.name.clone(),
        _ => format!("{} (line {})", variable.name, variable.span.start().line),
    }
}

/// A note after an empty line. `place` is such as `line 12`.
pub fn note(note: &Note, place: &str, with_help: bool) -> String {
    let (level, style) = match note.topic.is_warning() {
        true => ("warning", WARNING),
        false => ("note", BOLD),
    };
    let mut text = format!(
        "\n{style}{level}:{style:#} {place}: {}",
        printable(&note.message)
    );
    for line in wrapped(&printable(&note.help), " ")
        .iter()
        .filter(|_| with_help)
    {
        text += &format!("\n  {line}");
    }
    for caller in note.callers.iter().take(MAX_CALLERS) {
        let Caller { name, path, place } = caller;
        let (name, path, line) = (printable(name), printable(path), place.extent.line());
        text += &format!("\n  also in `{name}` at {path}:{line}");
    }
    if note.callers.len() > MAX_CALLERS {
        text += &format!("\n  and in {} more", note.callers.len() - MAX_CALLERS);
    }
    text + "\n"
}

/// `1 file`, or `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count as u64),
        if count == 1 { "" } else { "s" }
    )
}

/// Breaks a long text into lines, each after a `separator`.
fn wrapped(text: &str, separator: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in text.split_inclusive(separator) {
        match lines.last_mut() {
            Some(line) if line.width() + piece.width() <= WIDTH => *line += piece,
            _ => lines.push(piece.to_owned()),
        }
    }
    lines
        .iter()
        .map(|line| line.trim_end().to_owned())
        .collect()
}
