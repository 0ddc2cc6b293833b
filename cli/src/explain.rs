//! `explain`: reads a project, asks rustc if told to, and prints what the views make of that.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;
use unawait_views::explain::{self, Explanation, Subjects, Topic, json, listed, summary, text};
use unawait_views::facts::Report;
use unawait_views::source::{Form, printable};

use crate::input::edition_parser;
use crate::project::{Flags, Project};
use crate::rustc;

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
    /// List every function, where a summary would be printed
    #[arg(long)]
    full: bool,
    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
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

/// A future of more bytes gets a note, unless `--max-bytes` sets another limit.
const LARGE: u64 = 1000;

/// A project with more functions gets a summary.
const MAX_LISTED: usize = 10;

/// Runs the subcommand. A file or a function that has an error does not hide the others.
pub fn run(mut arguments: Arguments) -> Result<()> {
    arguments.rustc |= arguments.max_bytes.is_some();
    if arguments.name.is_none() && arguments.path.as_deref().is_some_and(is_name) {
        arguments.name = arguments.path.take().map(|it| it.display().to_string());
    }
    let (path, name) = (arguments.path.as_deref(), arguments.name.as_deref());
    let mut project = Project::open(path, arguments.edition, &arguments.cargo, arguments.rustc)?;
    let mut errors: Vec<_> = project.errors().map(str::to_owned).collect();
    // A wrong name should not cost a build.
    if let Err(error) = project.select(&project.bodies(), name) {
        errors.push(error.to_string());
        bail!(errors.join("\n       "));
    }
    let build = arguments
        .rustc
        .then(|| rustc::build(&mut project))
        .transpose()?;
    let bodies = project.bodies();
    let report = build.map(|build| rustc::report(&project, &bodies, &build));
    let subjects = Subjects::new(&bodies, report.as_ref());

    let mut selected = project.select(&bodies, name)?;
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
    let max_bytes = arguments.max_bytes.unwrap_or(LARGE);
    let explanations = explain::all(&subjects, project.sources(), &selected, max_bytes);
    errors.extend(report.iter().flat_map(|report| report.errors.clone()));
    let mut printed = Ok(());
    if !explanations.is_empty() || errors.is_empty() {
        printed = print(&arguments, &project, &explanations, report.as_ref());
    }
    errors.extend(denials(&arguments, &explanations));
    match errors[..] {
        [] => printed,
        _ => bail!(errors.join("\n       ")),
    }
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
    report: Option<&Report>,
) -> Result<()> {
    let version = report.and_then(|report| report.version.as_deref());
    if let Format::Json = arguments.format {
        let first = explanations
            .first()
            .map(|it| it.subject.body.source)
            .or(project.sources().first());
        let edition = first.map_or(crate::input::LATEST_EDITION, |source| source.edition);
        return crate::output::print(&json::render(edition, version, explanations)?);
    }
    let is_overview = arguments.name.is_none() && explanations.len() > 1;
    let text = if explanations.is_empty() {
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
    let text = text + &text::caveat(explanations, arguments.rustc);
    // This stream strips the colours, unless it is a terminal that wants them.
    Ok(anstream::AutoStream::auto(io::stdout().lock()).write_all(text.as_bytes())?)
}

/// An error for each kind of note that was found and is denied.
fn denials(arguments: &Arguments, explanations: &[Explanation]) -> Vec<String> {
    let denial = |&topic: &Topic| {
        let flag = match arguments.max_bytes {
            Some(bytes) if topic == Topic::Size => format!("--max-bytes {bytes}"),
            _ if arguments.deny.contains(&topic) => {
                format!("--deny {}", topic.to_possible_value()?.get_name())
            }
            _ => return None,
        };
        let found = explanations
            .iter()
            .filter(|it| it.notes.iter().any(|note| note.topic == topic));
        let found: Vec<_> = found
            .map(|it| format!("`{}`", it.subject.body.function.name))
            .collect();
        (!found.is_empty()).then(|| format!("{flag} rejects {}", listed(&found)))
    };
    Topic::value_variants().iter().filter_map(denial).collect()
}
