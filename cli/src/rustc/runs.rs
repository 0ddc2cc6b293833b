//! The two runs of rustc on the copy of a crate: one for layouts, and one for `Send`.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, anyhow, bail, ensure};
use unawait_views::facts::Refusal;

use super::build::Unit;
use super::mir::{self, Coroutine};
use super::refusals::{self, Errors};
use super::sizes::Sizes;
use crate::copy::{Copy, Draft};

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
                Some(message) => Ok(Err(message)),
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

    /// The answers to the probes in `drafts`. Those of the bodies `in_place` stand inside a function.
    ///
    /// An error inside a function makes rustc take its future for `Send`, and its callers' too. So
    /// each such probe that fails is taken out, and the others are asked again.
    pub fn refusals(&self, mut drafts: Vec<Draft>, in_place: &HashSet<usize>) -> Result<Errors> {
        let mut earlier = Vec::new();
        loop {
            let mut errors = self.errors(&drafts)?;
            let is_in_place = |it: &Refusal| it.probe.is_some_and(|body| in_place.contains(&body));
            let failed: Vec<_> = errors
                .refusals
                .iter()
                .filter(|it| is_in_place(it))
                .cloned()
                .collect();
            if failed.is_empty() {
                errors.refusals.extend(earlier);
                return Ok(errors);
            }
            let probes: HashSet<_> = failed.iter().map(|refusal| refusal.probe).collect();
            for draft in &mut drafts {
                draft.edits.retain(|edit| !probes.contains(&edit.probe));
            }
            earlier.extend(failed);
        }
    }

    fn errors(&self, drafts: &[Draft]) -> Result<Errors> {
        let (copy, mut rustc) = self.prepare(drafts)?;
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
