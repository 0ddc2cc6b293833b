//! Has cargo build the program, or a copy of it with as many additions as rustc accepts.

use std::ffi::OsString;
use std::io::BufReader;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use tempfile::TempDir;

use super::additions::Addition;
use super::package::Package;
use super::target::option;
use crate::copy::{Copy, Draft};
use crate::project::canonical;
use crate::scratch::Child;

/// A program as cargo knows it.
pub struct Program {
    options: Vec<OsString>,
    _copy: Option<TempDir>,
}

impl Program {
    /// `cargo build` or `cargo run` for it. It runs in the user's folder, with the settings there.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.arg(subcommand).args(&self.options);
        command
    }
}

/// Builds the program. Each addition that rustc refuses gets its `refusal`.
pub fn run(package: &Package, additions: &mut [Addition], options: &[OsString]) -> Result<Program> {
    let mut is_sound_as_written = false;
    loop {
        let wanted = Vec::from_iter(additions.iter().filter(|it| it.refusal.is_none()));
        if wanted.is_empty() {
            return as_written(package, options);
        }
        let program = copy(package, &wanted, options)?;
        let (succeeded, errors) = compile(&program, "json")?;
        if succeeded {
            return Ok(program);
        }
        ensure!(!errors.is_empty(), FAILED);
        if !is_sound_as_written {
            crate::output::warn("the copy with #[suspend] does not build; trying the original");
            as_written(package, options)?;
            is_sound_as_written = true;
        }
        refuse(package, additions, &errors);
    }
}

const FAILED: &str = "cargo could not build the program";

/// rustc's messages go to standard error.
fn as_written(package: &Package, options: &[OsString]) -> Result<Program> {
    let program = match &package.in_place {
        Some(own) => {
            let manifest = option("manifest-path", package.root.join("Cargo.toml"));
            Program {
                options: [&[manifest], &own[..], options].concat(),
                _copy: None,
            }
        }
        None => copy(package, &[], options)?,
    };
    ensure!(compile(&program, "json-render-diagnostics")?.0, FAILED);
    Ok(program)
}

/// Every source file is written anew, so cargo takes no earlier copy's build for this one's.
fn copy(package: &Package, additions: &[&Addition], options: &[OsString]) -> Result<Program> {
    let sources = package.files.sources.iter().map(|source| &source.text);
    let manifests = package.manifests.iter().map(|(path, text)| (path, text));
    let files = package.files.paths.iter().zip(sources).chain(manifests);
    let mut drafts = Vec::from_iter(files.map(|(path, text)| Draft {
        path,
        text,
        edits: Vec::new(),
    }));
    for addition in additions {
        drafts[addition.file].edits.extend(addition.edits.clone());
    }
    for draft in &mut drafts {
        draft.edits.sort_by_key(|edit| edit.bytes.start);
    }
    let copy = Copy::write(&drafts, &package.root).context("cannot copy the program")?;
    let places = [
        option(
            "manifest-path",
            copy.path_of(&package.root).join("Cargo.toml"),
        ),
        option("target-dir", &package.target_directory),
    ];
    Ok(Program {
        options: [&places[..], &package.options, options].concat(),
        _copy: Some(copy.into_folder()),
    })
}

/// Whether it builds, and the errors that cargo has not printed itself.
fn compile(program: &Program, format: &str) -> Result<(bool, Vec<Diagnostic>)> {
    let mut command = program.cargo("build");
    command.arg(option("message-format", format));
    let cargo = Child::spawn(command.stdout(Stdio::piped())).context("cannot run cargo")?;
    let mut errors = Vec::new();
    for message in Message::parse_stream(BufReader::new(cargo.stdout().expect("it is piped"))) {
        if let Message::CompilerMessage(message) = message?
            && message.message.level == DiagnosticLevel::Error
        {
            errors.push(message.message);
        }
    }
    Ok((cargo.wait()?.success(), errors))
}

/// Leaves out at least one more addition: those that the errors point to, else the blocks, else all.
fn refuse(package: &Package, additions: &mut [Addition], errors: &[Diagnostic]) {
    let mut blamed = Vec::from_iter(errors.iter().flat_map(|error| {
        let culprits = culprits(package, additions, error);
        culprits.into_iter().map(move |at| (at, error))
    }));
    let is_block = |it: &Addition| it.function.as_ref().is_some_and(|name| name.ends_with('}'));
    if blamed.is_empty() {
        let blocks = (0..additions.len())
            .filter(|&at| is_block(&additions[at]) && additions[at].refusal.is_none());
        blamed.extend(blocks.map(|at| (at, &errors[0])));
    }
    if blamed.is_empty() {
        blamed.extend((0..additions.len()).map(|at| (at, &errors[0])));
    }
    for (at, error) in blamed {
        let words = error.message.lines().next().unwrap_or_default();
        additions[at].refusal.get_or_insert(words.to_owned());
    }
}

/// The innermost addition around each place of an error. A caller's error is elsewhere, but its
/// lines name the function.
fn culprits(package: &Package, additions: &[Addition], error: &Diagnostic) -> Vec<usize> {
    let wanted = || (0..additions.len()).filter(|&at| additions[at].refusal.is_none());
    let around = |span: &DiagnosticSpan| {
        let path = canonical(&package.root.join(&span.file_name));
        let holds = |&at: &usize| {
            let Addition { file, lines, .. } = &additions[at];
            package.files.paths[*file] == path && lines.contains(&span.line_start)
        };
        // A wrapper is far less likely to be at fault than the attribute around it.
        let rank = |&at: &usize| {
            (
                additions[at].function.is_some(),
                *additions[at].lines.start(),
            )
        };
        wanted().filter(holds).max_by_key(rank)
    };
    let primary = error.spans.iter().filter(|span| span.is_primary);
    let places = primary.flat_map(|span| {
        std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span))
    });
    let found = Vec::from_iter(places.filter_map(around));
    if !found.is_empty() {
        return found;
    }
    let text = error.rendered.as_deref().unwrap_or_default();
    let is_named = |&at: &usize| {
        let name = additions[at]
            .function
            .as_deref()
            .and_then(|it| it.rsplit("::").next());
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.any(|word| Some(word) == name)
    };
    wanted().filter(is_named).collect()
}
