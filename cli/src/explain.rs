//! `explain`: reads a project, asks rustc if told to, and prints what the views make of that.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;
use unawait_views::explain::{self, Explanation, Gate, Note, Remark, Subjects, Topic};
use unawait_views::explain::{json, listed, summary, text};
use unawait_views::facts::Report;
use unawait_views::source::{Form, printable};

use crate::input::edition_parser;
use crate::project::{Flags, Project};
use crate::{messages, rustc};

/// Show what each await keeps, and why a future is large, not Send, or unsafe to cancel
///
/// A variable is kept because it is `borrowed`, because it is `live` (read again), or for its
/// `destructor`, and its row says what is known of that. This describes the machine of #[suspend],
/// and needs no build. With --rustc the crate is built, and rustc's own types, bytes and reasons
/// are shown beside it.
#[derive(clap::Args)]
pub struct Arguments {
    /// A Rust file, a folder, a package or a workspace [default: the package here]
    path: Option<PathBuf>,
    /// One function, with its async blocks: `greet`, `Type::method`, or a line number [default: all]
    name: Option<String>,
    /// Build the crate, and add what rustc keeps: types, bytes, Send, and guards by type
    #[arg(long)]
    rustc: bool,
    /// Fail if a future has more bytes than this. Implies --rustc
    #[arg(long, value_name = "N")]
    max_bytes: Option<u64>,
    /// Fail if there is a note of this kind. Several may be given, with commas
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    deny: Vec<Topic>,
    /// Pass although some code could not be read or judged. It is still listed
    #[arg(long)]
    allow_unjudged: bool,
    /// List every function, where a summary would be printed
    #[arg(long)]
    full: bool,
    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// With `json`, print only the notes, as cargo's compiler messages
    #[arg(long, value_enum, value_name = "FORMAT", conflicts_with = "format")]
    message_format: Option<MessageFormat>,
    /// The edition of the source [default: from its Cargo.toml, or else 2024]
    #[arg(long, value_name = "YEAR", value_parser = edition_parser())]
    edition: Option<u16>,
    #[command(flatten)]
    cargo: Flags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The source, with a table under each suspension point
    Text,
    /// One JSON object, with a `version`
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MessageFormat {
    Human,
    Json,
}

/// A future of more bytes gets a note, unless `--max-bytes` sets another limit.
const LARGE: u64 = 1000;

/// A project with more functions gets a summary.
const MAX_LISTED: usize = 10;

/// Runs the subcommand. A file or a function that has an error does not hide the others.
pub fn run(mut arguments: Arguments) -> Result<()> {
    // Only types tell which values have a destructor.
    arguments.rustc |= arguments.max_bytes.is_some() || arguments.deny.contains(&Topic::Destructor);
    arguments
        .deny
        .extend(arguments.max_bytes.map(|_| Topic::Size));
    arguments.deny = Topic::ALL
        .into_iter()
        .filter(|it| arguments.deny.contains(it))
        .collect();
    let as_messages = arguments.message_format == Some(MessageFormat::Json);
    if arguments.name.is_none() && arguments.path.as_deref().is_some_and(is_name) {
        arguments.name = arguments.path.take().map(|it| it.display().to_string());
    }
    let (path, name) = (arguments.path.as_deref(), arguments.name.as_deref());
    let mut project = Project::open(path, arguments.edition, &arguments.cargo, arguments.rustc)?;
    // A wrong name should not cost a build.
    if let Err(error) = project.select(&project.bodies(), name) {
        let error = error.to_string();
        bail!(Vec::from_iter(project.errors().chain([&*error])).join("\n       "));
    }
    let build = arguments
        .rustc
        .then(|| rustc::build(&mut project, as_messages))
        .transpose()?;
    let mut errors: Vec<_> = project.errors().map(str::to_owned).collect();
    if arguments.allow_unjudged {
        errors.drain(..).for_each(|it| crate::output::warn(&it));
    }
    let bodies = project.bodies();
    let report = build.map(|build| rustc::report(&project, &bodies, &build));
    let is_native = |file, conditions: &[_]| project.is_native(file, conditions);
    let subjects = Subjects::new(
        &bodies,
        &project.plain_bodies(),
        report.as_ref(),
        &is_native,
    );
    let gate = Gate {
        subjects: &subjects,
        sources: project.sources(),
        denied: &arguments.deny,
        max_bytes: arguments.max_bytes.unwrap_or(LARGE),
    };

    let mut selected = project.select(&bodies, name)?;
    let mut remarks = Vec::from_iter(
        selected
            .iter()
            .flat_map(|&at| gate.of_body(&subjects.all[at])),
    );
    selected.retain(|&index| {
        let subject = &subjects.all[index];
        let Err(error) = subject.machine() else {
            return true;
        };
        let function = subject.body.function;
        if function.attribute.is_some()
            || project.is_file() && function.form == Form::Function && !arguments.rustc
        {
            errors.push(error.to_owned());
        } else {
            crate::output::warn(&format!(
                "{} has no machine of ours: {error}",
                subject.title()
            ));
        }
        subject.facts.is_some()
    });
    let explanations = explain::all(&subjects, project.sources(), &selected, gate.max_bytes);
    if name.is_none() {
        remarks.extend(remarks_on_files(&project, &gate));
    }
    remarks.sort_by_key(|(file, note)| (*file, note.extent));
    errors.extend(report.iter().flat_map(|report| report.errors.clone()));
    let has_output = !explanations.is_empty() || !remarks.is_empty() || errors.is_empty();
    let mut denied = arguments.deny.clone();
    denied.extend((!arguments.allow_unjudged).then_some(Topic::Unjudged));
    let denial = |&topic| {
        denial(
            topic,
            arguments.max_bytes,
            &project,
            &explanations,
            &remarks,
        )
    };
    errors.extend(denied.iter().filter_map(denial));
    let printed = if as_messages {
        let own = explanations
            .iter()
            .flat_map(|it| it.notes.iter().map(|note| (it.subject.body.file, note)));
        let notes = Vec::from_iter(own.chain(remarks.iter().map(|(file, note)| (*file, note))));
        crate::output::print(&messages::render(
            &project,
            &notes,
            &denied,
            errors.is_empty(),
        ))
    } else if has_output {
        print(
            &arguments,
            &project,
            &explanations,
            &remarks,
            report.as_ref(),
        )
    } else {
        Ok(())
    };
    match errors[..] {
        [] => printed,
        _ => bail!(errors.join("\n       ")),
    }
}

/// The notes on what stands outside all bodies, in the files that were asked about.
fn remarks_on_files(project: &Project, gate: &Gate) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for file in (0..project.sources().len()).filter(|&file| project.is_asked_about(file)) {
        remarks.extend(
            project
                .unread(file)
                .filter_map(|it| gate.of_macro(file, it)),
        );
        if let Some(report) = gate.subjects.report {
            let strays = report.strays.iter().filter(|it| it.place.file == file);
            remarks.extend(strays.flat_map(|it| gate.of_stray(it, &report.forbidden[file])));
        }
        remarks.extend(gate.of_allowances(file));
    }
    remarks
}

/// In `explain handle`, the only argument is a name, since there is no such path.
fn is_name(argument: &Path) -> bool {
    let text = argument.to_string_lossy();
    let is_line = text
        .rsplit_once(':')
        .is_some_and(|(_, line)| line.parse::<usize>().is_ok());
    !argument.exists() && (is_line || !text.contains(['/', '\\', '.']))
}

fn print(
    arguments: &Arguments,
    project: &Project,
    explanations: &[Explanation],
    remarks: &[Remark],
    report: Option<&Report>,
) -> Result<()> {
    let version = report.and_then(|report| report.version.as_deref());
    if let Format::Json = arguments.format {
        let first = explanations
            .first()
            .map(|it| it.subject.body.source)
            .or(project.sources().first());
        let edition = first.map_or(crate::input::LATEST_EDITION, |source| source.edition);
        return crate::output::print(&json::render(
            edition,
            version,
            explanations,
            remarks,
            project.sources(),
        )?);
    }
    let is_overview = arguments.name.is_none() && explanations.len() > 1;
    let mut text = if explanations.is_empty() {
        format!(
            "{} has no async fn with a body\n",
            printable(&project.title().display().to_string())
        )
    } else if is_overview
        && explanations.len() > MAX_LISTED
        && !project.is_file()
        && !arguments.full
    {
        summary::render(explanations)
    } else if is_overview {
        text::render(explanations) + &summary::largest(explanations)
    } else {
        text::render(explanations)
    };
    for (file, note) in remarks {
        text += &text::note(note, &place(project, *file, note), true);
    }
    text += &text::caveat(explanations, arguments.rustc);
    // This stream strips the colours, unless it is a terminal that wants them.
    Ok(anstream::AutoStream::auto(io::stdout().lock()).write_all(text.as_bytes())?)
}

fn place(project: &Project, file: usize, note: &Note) -> String {
    let path = project.sources()[file].path.display();
    printable(&format!("{path}:{}", note.extent.line()))
}

/// The error for a kind of note that is denied, if there is such a note.
fn denial(
    topic: Topic,
    max_bytes: Option<u64>,
    project: &Project,
    explanations: &[Explanation],
    remarks: &[Remark],
) -> Option<String> {
    let mut found = Vec::new();
    for each in explanations {
        for note in each.notes.iter().filter(|note| note.topic == topic) {
            let callers = note.callers.iter().map(|it| &it.name);
            let names = [&each.subject.body.function.name]
                .into_iter()
                .chain(callers);
            found.extend(names.map(|name| format!("`{name}`")));
        }
    }
    let others = remarks.iter().filter(|(_, note)| note.topic == topic);
    found.extend(others.map(|(file, note)| place(project, *file, note)));
    let mut seen = HashSet::new();
    found.retain(|it| seen.insert(it.clone()));
    let found = Some(listed(&found)).filter(|it| !it.is_empty())?;
    Some(match (topic, max_bytes) {
        (Topic::Unjudged, _) => format!("cannot judge {found}; --allow-unjudged lets that pass"),
        (Topic::Size, Some(bytes)) => format!("--max-bytes {bytes} rejects {found}"),
        _ => format!("--deny {} rejects {found}", topic.name()),
    })
}
