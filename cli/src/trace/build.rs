//! Has cargo build the program, or a copy of it with as many additions as rustc accepts.

use std::ffi::OsString;
use std::io::{self, BufReader, IsTerminal, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use tempfile::TempDir;

use super::additions::{self, Addition};
use super::home::Home;
use super::package::Package;
use super::refusals;
use super::target::option;
use crate::copy::{Copy, Draft, Edit};
use crate::scratch::Child;

/// A program as cargo knows it.
pub struct Program {
    options: Vec<OsString>,
    copy: Option<(TempDir, Home)>,
}

impl Program {
    /// `cargo build` or `cargo run` for it. It runs in the user's folder, with the settings there.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.arg(subcommand).args(&self.options);
        if let Some((_, home)) = &self.copy {
            home.tell(&mut command);
        }
        command
    }
}

/// Builds the program. Each addition that rustc refuses gets its `refusal`.
pub fn run(package: &Package, additions: &mut [Addition], options: &[OsString]) -> Result<Program> {
    let (mut is_first, mut is_sound_as_written) = (true, false);
    loop {
        let wanted = Vec::from_iter(additions.iter().filter(|it| it.refusal.is_none()));
        if wanted.is_empty() {
            return as_written(package, options);
        }
        let program = copy(package, &wanted, options)?;
        let (succeeded, errors) = attempt(&program, std::mem::take(&mut is_first))?;
        if succeeded {
            return Ok(program);
        }
        ensure!(!errors.is_empty(), FAILED);
        if refusals::raise_captures(package, additions, &errors) {
            continue;
        }
        if !is_sound_as_written {
            crate::output::warn("the copy with #[suspend] does not build; trying the original");
            as_written(package, options)?;
            is_sound_as_written = true;
        }
        refusals::refuse(package, additions, &errors);
    }
}

const NO_CARGO: &str = "cannot run cargo";
const FAILED: &str = "cargo could not build the program";

/// rustc's messages go to standard error.
fn as_written(package: &Package, options: &[OsString]) -> Result<Program> {
    let program = match &package.in_place {
        Some(own) => {
            let manifest = option("manifest-path", package.root.join("Cargo.toml"));
            Program {
                options: [&[manifest], &own[..], options].concat(),
                copy: None,
            }
        }
        None => copy(package, &[], options)?,
    };
    let cargo = Child::spawn(program.cargo("build").stdout(Stdio::null()));
    ensure!(cargo.context(NO_CARGO)?.wait()?.success(), FAILED);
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
    for (file, draft) in drafts.iter_mut().enumerate() {
        draft.edits = additions::edits(additions, file);
        if package.roots.contains(&file) {
            // This links it even if nothing uses it, and gives it the name that the additions use.
            let declaration = match package.unawait[file].as_str() {
                "unawait" => "\nextern crate unawait as _;".to_owned(),
                renamed => format!("\nextern crate {renamed} as unawait;"),
            };
            (draft.edits).push(Edit::insertion(draft.text.len(), declaration));
        }
    }
    let copy = Copy::write(&drafts, &package.root).context("cannot copy the program")?;
    let home = Home::new(&copy, &package.folder)?;
    let places = [
        option(
            "manifest-path",
            copy.path_of(&package.root).join("Cargo.toml"),
        ),
        option("target-dir", &package.target_directory),
    ];
    Ok(Program {
        options: [&places[..], &package.options, options].concat(),
        copy: Some((copy.into_folder(), home)),
    })
}

/// Whether it builds, and rustc's errors. They are not the user's, so nothing is said of them.
fn attempt(program: &Program, shows_progress: bool) -> Result<(bool, Vec<Diagnostic>)> {
    let (reader, writer) = io::pipe()?;
    let mut command = program.cargo("build");
    command
        .arg("--message-format=json")
        .args((!shows_progress).then_some("--quiet"))
        .args(io::stderr().is_terminal().then_some("--color=always"))
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let cargo = Child::spawn(&mut command).context(NO_CARGO)?;
    // It holds the pipe open.
    drop(command);
    let mut errors = Vec::new();
    for message in Message::parse_stream(BufReader::new(reader)) {
        match message? {
            Message::CompilerMessage(it) if it.message.level == DiagnosticLevel::Error => {
                errors.push(it.message);
            }
            Message::TextLine(line) if errors.is_empty() => _ = writeln!(io::stderr(), "{line}"),
            _ => {}
        }
    }
    Ok((cargo.wait()?.success(), errors))
}
