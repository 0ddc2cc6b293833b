//! The two runs of rustc on the copy of a crate: one for layouts, and one for `Send`.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, anyhow, bail, ensure};
use unawait_views::facts::{Place, Refusal, types::Shape};

use super::build::Unit;
use super::mir::{self, Coroutine};
use super::refusals::{self, Errors, Other};
use super::sizes::Sizes;
use crate::copy::{Copy, Draft, Edit};

/// What rustc printed about the coroutines of one crate.
pub struct Printed {
    /// Those that the crate's text holds.
    pub coroutines: Vec<Coroutine>,
    /// Those that its code uses, of whichever crate.
    pub sizes: Sizes,
}

/// One crate, as a thread that has no syntax trees needs it.
pub struct Run<'a> {
    /// Its command line.
    pub unit: &'a Unit,
    /// Its first file.
    pub root: &'a Path,
}

impl Run<'_> {
    /// The layouts, or rustc's first error if the copy does not compile.
    pub fn layouts(&self, drafts: &[Draft]) -> Result<Result<Printed, String>> {
        let (copy, mut rustc) = self.prepare(drafts)?;
        let dumps = copy.output().join("mir");
        // No stable flag gives sizes. The build itself runs without this variable.
        rustc.env("RUSTC_BOOTSTRAP", "1");
        rustc.args([
            "--emit=mir",
            "-Zprint-type-sizes",
            "-Ztrim-diagnostic-paths=no",
        ]);
        rustc.args([
            "-Zdump-mir=coroutine_resume|coroutine_drop",
            "-Zmir-include-spans=on",
        ]);
        rustc.arg(format!("-Zdump-mir-dir={}", dumps.display()));
        // Otherwise a function that nobody calls may get no layout.
        rustc.arg("-Clink-dead-code");
        let output = rustc.output().context("cannot run rustc")?;
        let mut origin = copy.origins(&self.unit.invocation.folder);
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let errors = refusals::parse(&stderr, &mut origin);
            return match errors.others.into_iter().next() {
                Some(error) => Ok(Err(error.message)),
                None if errors.refusals.is_empty() => Err(self.not_understood(failure(&output))),
                None => Ok(Err("a future is not `Send`".to_owned())),
            };
        }
        let mut read = || {
            let sizes = Sizes::parse(&String::from_utf8_lossy(&output.stdout))?;
            let entries = fs::read_dir(&dumps).into_iter().flatten().flatten();
            let mut names: Vec<_> = entries
                .flat_map(|it| it.file_name().into_string())
                .collect();
            // An `async` closure has a second body, for when it is called by value.
            names
                .retain(|name| name.contains(".coroutine_resume.") && !name.contains("{synthetic"));
            names.sort();
            let mut coroutines = Vec::new();
            for name in names {
                let resume = fs::read_to_string(dumps.join(&name))?;
                let drop = dumps.join(name.replace(".coroutine_resume.", ".coroutine_drop."));
                let drop =
                    fs::read_to_string(drop).context("a coroutine with no code to drop it")?;
                coroutines.push(mir::parse(&resume, &drop, &mut origin)?);
            }
            Ok(Printed { coroutines, sizes })
        };
        read().map(Ok).map_err(|error| self.not_understood(error))
    }

    /// The answers to the probes in `drafts`, and the probes that do not compile, each with its error.
    /// Those of the bodies `in_place` stand inside a function, at that place.
    ///
    /// An error inside a function makes rustc take its future for `Send`, and its callers' too. So
    /// each such probe that fails is taken out, and the others are asked again.
    pub fn refusals(
        &self,
        mut drafts: Vec<Draft>,
        in_place: &HashMap<usize, Place>,
    ) -> Result<(Errors, Vec<(usize, String)>)> {
        let (mut earlier, mut broken, mut gone) = (Vec::new(), Vec::new(), HashSet::new());
        loop {
            let (mut errors, count) = (self.errors(&drafts, |_| {})?, gone.len());
            let is_in_place =
                |it: &mut Refusal| it.probe.is_some_and(|it| in_place.contains_key(&it));
            earlier.extend(errors.refusals.extract_if(.., is_in_place));
            gone.extend(earlier.iter().filter_map(|it| it.probe));
            // The user's text compiles, so an error in it is that of the innermost probe around it.
            for error in errors.others.iter().filter(|_| self.unit.compiled) {
                let is_around = |it: &(&usize, &Place)| {
                    let holds = |at: Place| at.file == it.1.file && it.1.extent.contains(at.extent);
                    error.place.is_some_and(holds) && !gone.contains(it.0)
                };
                let around = in_place.iter().filter(is_around).map(|it| *it.0).max();
                broken.extend(error.probe.or(around).map(|it| (it, error.message.clone())));
            }
            gone.extend(broken.iter().map(|it| it.0));
            if gone.len() == count {
                errors.refusals.extend(earlier);
                return Ok((errors, broken));
            }
            for draft in &mut drafts {
                draft
                    .edits
                    .retain(|edit| edit.probe.is_none_or(|it| !gone.contains(&it)));
            }
        }
    }

    /// The paths by which rustc prints the types that `paths` lead to, perhaps through a `pub use`.
    /// `root` is the position of the crate's first file.
    pub fn type_names(
        &self,
        mut drafts: Vec<Draft>,
        root: usize,
        paths: &[String],
    ) -> Result<Vec<String>> {
        // "the trait bound `a::B: Never` is not satisfied", or "missing generics for struct `a::B`"
        let end = drafts[root].text.len();
        drafts[root].edits.extend(paths.iter().enumerate().map(|(index, path)| Edit {
            bytes: end..end,
            text: format!("\nconst _: () = {{ trait Never {{}} fn f<T: Never + ?Sized>() {{ f::<{path}>() }} }};"),
            probe: Some(index),
        }));
        let errors = self.errors(&drafts, |rustc| {
            rustc
                .env("RUSTC_BOOTSTRAP", "1")
                .arg("-Ztrim-diagnostic-paths=no");
        })?;
        let is_answer = |it: &&Other| {
            it.probe.is_some() && matches!(it.code.as_deref(), Some("E0107" | "E0277"))
        };
        let answers = errors.others.iter().filter(is_answer);
        let names = answers.filter_map(|it| refusals::quoted(&it.message).next());
        Ok(names
            .map(|it| {
                Shape::of(it.split(": ").next().unwrap_or(&it))
                    .path()
                    .to_owned()
            })
            .collect())
    }

    fn errors(&self, drafts: &[Draft], adjust: fn(&mut Command)) -> Result<Errors> {
        let (copy, mut rustc) = self.prepare(drafts)?;
        adjust(&mut rustc);
        let output = rustc
            .arg("--emit=metadata")
            .output()
            .context("cannot run rustc")?;
        let mut origin = copy.origins(&self.unit.invocation.folder);
        let errors = refusals::parse(&String::from_utf8_lossy(&output.stderr), &mut origin);
        let is_explained = !errors.refusals.is_empty() || !errors.others.is_empty();
        ensure!(
            output.status.success() || is_explained,
            self.not_understood(failure(&output))
        );
        Ok(errors)
    }

    fn prepare<'d>(&self, drafts: &'d [Draft]) -> Result<(Copy<'d>, Command)> {
        let invocation = &self.unit.invocation;
        let copy =
            Copy::write(drafts, &invocation.folder).context("cannot copy the source for rustc")?;
        let mut rustc = invocation.command(self.root, |path| copy.path_of(path));
        rustc.args(["--error-format=json", "--cap-lints=allow", "--out-dir"]);
        rustc.arg(copy.output());
        Ok((copy, rustc))
    }

    /// The error for output that we cannot read. `what` says what was found.
    pub fn not_understood(&self, what: anyhow::Error) -> anyhow::Error {
        anyhow!(
            "the output of {} is not understood, so none of it is shown: {what:#}",
            self.version().unwrap_or_else(|_| "this rustc".to_owned())
        )
    }

    /// Such as `rustc 1.88.0 (6b00bc388 2025-06-23)`.
    pub fn version(&self) -> Result<String> {
        let invocation = &self.unit.invocation;
        let mut rustc = Command::new(&invocation.program);
        let output = rustc
            .arg("--version")
            .envs(invocation.environment.iter().cloned())
            .current_dir(&invocation.folder)
            .output()?;
        match String::from_utf8_lossy(&output.stdout).lines().next() {
            Some(version) => Ok(version.to_owned()),
            None => bail!("rustc tells no version"),
        }
    }
}

fn failure(output: &Output) -> anyhow::Error {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let first = stderr.lines().next().unwrap_or_default();
    let json = first.parse::<serde_json::Value>().unwrap_or_default();
    anyhow!(
        "it failed with \"{}\"",
        json["message"].as_str().unwrap_or(first)
    )
}
