//! Has cargo build a project as it is, and finds out how it ran rustc on each crate.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use cargo_metadata::{Artifact, Message, PackageId};

use super::invocation::{self, Invocation};
use crate::project::{Cargo, Crate, Project, canonical};

/// A build that has ended. Rustc's errors and cargo's progress have gone to standard error.
pub struct Build {
    /// Whether everything compiled.
    pub succeeded: bool,
    /// The crates that rustc was run on, now or by an earlier build.
    pub units: Vec<Unit>,
}

/// One crate, and how to compile it again.
pub struct Unit {
    /// Its position in [`Project::crates`].
    pub index: usize,
    /// Its command line.
    pub invocation: Invocation,
    /// Whether it compiled.
    pub compiled: bool,
    /// Where answers about it stay until cargo next compiles it.
    pub cache: Option<PathBuf>,
}

/// Builds the project. With `as_json`, the compiler's messages go to standard output as cargo gives them.
pub fn run(project: &mut Project, as_json: bool) -> Result<Build> {
    let build = match (&project.cargo, &project.crates[..]) {
        (Some(cargo), crates) => with_cargo(cargo, crates, as_json)?,
        (None, [only]) => with_rustc(only)?,
        (None, _) => bail!(
            "--rustc needs something to build, and {} holds no source of a package; \
             name a package's folder, or one file",
            project.path.display()
        ),
    };
    for unit in &build.units {
        project.reconfigure(unit.index, unit.invocation.configuration());
    }
    Ok(build)
}

fn with_rustc(only: &Crate) -> Result<Build> {
    let (invocation, output) = (Invocation::of_loose(only), crate::scratch::folder()?);
    let mut rustc = invocation.command(&only.root, Path::to_owned);
    rustc.args(["--emit=metadata", "--cap-lints=allow", "--out-dir"]);
    let status = rustc.arg(output.path()).status();
    let compiled = status.context("cannot run rustc")?.success();
    Ok(Build {
        succeeded: compiled,
        units: vec![Unit {
            index: 0,
            invocation,
            compiled,
            cache: None,
        }],
    })
}

fn with_cargo(cargo: &Cargo, crates: &[Crate], as_json: bool) -> Result<Build> {
    let (build, unknown) = attempt(cargo, crates, as_json)?;
    if unknown.is_empty() {
        return Ok(build);
    }
    // Cargo had nothing to do, and our notes do not fit: the project has been moved, for example.
    let mut clean = cargo.subcommand("clean");
    clean.args(unknown.iter().map(|id| format!("--package={id}")));
    clean.status().context("cannot run cargo")?;
    match attempt(cargo, crates, false)? {
        (build, unknown) if unknown.is_empty() => Ok(build),
        _ => bail!(
            "cannot see how cargo runs rustc; delete {} and try again",
            cargo.folder.display()
        ),
    }
}

/// One build, and the packages with a crate that is built but whose command line is not known.
fn attempt(cargo: &Cargo, crates: &[Crate], as_json: bool) -> Result<(Build, Vec<PackageId>)> {
    let folder = cargo.folder.join("invocations");
    let earlier: Vec<_> = noted(&folder).into_iter().map(|it| it.written).collect();
    let mut command = cargo.subcommand("build");
    command.args(&cargo.selection);
    let format = if as_json {
        "json"
    } else {
        "json-render-diagnostics"
    };
    command.args(["--keep-going", "--message-format", format]);
    invocation::intercept(&mut command, &folder)?;

    let mut child = (command.stdout(Stdio::piped()).spawn()).context("cannot run cargo")?;
    let mut artifacts = Vec::new();
    for line in BufReader::new(child.stdout.take().expect("it is piped")).lines() {
        let line = line?;
        match serde_json::from_str(&line) {
            Ok(Message::CompilerArtifact(artifact)) => artifacts.push(artifact),
            Ok(Message::CompilerMessage(_)) => crate::output::print(&(line + "\n"))?,
            _ => {}
        }
    }
    let succeeded = child.wait()?.success();

    // The folder also has notes from builds with other features, profiles and compilers.
    let (mut notes, mut units, mut unknown) = (noted(&folder), Vec::new(), Vec::new());
    for (index, each) in crates.iter().enumerate() {
        let is_its = |artifact: &&Artifact| {
            artifact.profile.test == each.configuration.test
                && canonical(artifact.target.src_path.as_ref()) == each.root
        };
        // A library that a build script uses too is built twice. The one that was asked for is the
        // one that cargo copies to a name without a hash.
        let has_no_hash = |it: &&Artifact| {
            it.filenames
                .iter()
                .any(|it| it.file_stem().is_some_and(|it| !it.contains('-')))
        };
        let artifact = artifacts.iter().filter(is_its).max_by_key(has_no_hash);
        let files = Vec::from_iter(artifact.iter().flat_map(|it| &it.filenames));
        let fits = |note: &Noted| match files[..] {
            [] => !earlier.contains(&note.written),
            _ => files
                .iter()
                .any(|file| note.invocation.wrote(file.as_ref())),
        };
        match notes
            .iter()
            .position(|it| it.invocation.compiles(each) && fits(it))
        {
            Some(at) => {
                let note = notes.swap_remove(at);
                units.push(Unit {
                    index,
                    invocation: note.invocation,
                    compiled: !files.is_empty(),
                    cache: Some(note.folder),
                });
            }
            None => unknown.extend(artifact.map(|it| it.package_id.clone())),
        }
    }
    Ok((Build { succeeded, units }, unknown))
}

struct Noted {
    invocation: Invocation,
    folder: PathBuf,
    /// The same folder and time, unless cargo has compiled the crate again.
    written: (PathBuf, SystemTime),
}

fn noted(folder: &Path) -> Vec<Noted> {
    let read = |folder: PathBuf| {
        let file = folder.join(invocation::FILE);
        Some(Noted {
            invocation: serde_json::from_slice(&fs::read(&file).ok()?).ok()?,
            written: (folder.clone(), file.metadata().ok()?.modified().ok()?),
            folder,
        })
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| read(entry.path())).collect()
}
