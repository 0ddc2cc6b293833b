//! Judges many cases with one program. It holds each case with the attribute, and links to a
//! library that holds each without. In both, case `i` is on line `i + 1`.

use crate::construct::Construct;
use crate::diagnostic::Diagnostic;
use crate::toolchain::{Output, Toolchain};
use crate::tree::Node;
use crate::verdict::{Class, Failure, Runs, Verdict};
use anyhow::{Context, Result, bail};
use std::fs;
use std::path::{Path, PathBuf};

/// What a case's `run` calls, where the attribute is off and where it is on.
const PLAIN_START: &str = "#[macro_export] macro_rules! start { ($call:expr) => { \
    probe::drive($call, |_| ()) } }";
const ANNOTATED_START: &str = "#[macro_export] macro_rules! start { ($call:expr) => { \
    probe::drive($call, unawait::Coroutine::frames) } }";

/// Where and how cases are judged.
pub struct Batch<'a> {
    pub toolchain: &'a Toolchain,
    /// The path that the names of its files begin with.
    pub stem: PathBuf,
    /// Compile only: a case that compiles counts as the same in no runs.
    pub check_only: bool,
}

/// A verdict for each case that has one so far.
type Verdicts = [Option<Verdict>];

impl Batch<'_> {
    /// The verdict on each case.
    pub fn judge(&self, cases: &[Node]) -> Result<Vec<Verdict>> {
        let name = self.stem.file_name().unwrap_or_default().display();
        let plain = &self.stem.with_file_name(format!("lib{name}.rlib"));
        let binary = &self.stem.with_extension("exe");
        let outputs = match self.check_only {
            true => [Output::Checked; 2],
            false => [Output::Plain(plain), Output::Program { binary, plain }],
        };
        let mut verdicts = vec![None; cases.len()];
        if !self.build(cases, false, outputs[0], &mut verdicts)?
            || !self.build(cases, true, outputs[1], &mut verdicts)?
        {
            let (left, right) = cases.split_at(cases.len() / 2);
            return Ok([self.judge(left)?, self.judge(right)?].concat());
        }
        if !self.check_only {
            self.run_all(binary, &mut verdicts)?;
            fs::remove_file(binary)?;
            fs::remove_file(plain)?;
        }
        // Faults that need a disguise are a kind of their own, so that they hide no others.
        for (case, verdict) in cases.iter().zip(&mut verdicts) {
            match verdict {
                Some(Verdict::Failed(failure)) if !failure.class.is_compile_error() => {
                    if case.disguise().is_some() {
                        failure.kind += ", in a case with a disguised macro";
                    } else if has_false_iterator(case) {
                        failure.kind += ", in a case whose iter() gives no iterator";
                    }
                }
                _ => {}
            }
        }
        let or_same = |verdict: Option<_>| verdict.unwrap_or(Verdict::Same(Runs::default()));
        Ok(verdicts.into_iter().map(or_same).collect())
    }

    /// Compiles the cases that have no verdict, and gives one to each that does not compile.
    ///
    /// Returns false if an error names none of several cases, as when the macro kills rustc.
    fn build(
        &self,
        cases: &[Node],
        annotated: bool,
        output: Output,
        verdicts: &mut Verdicts,
    ) -> Result<bool> {
        let suffix = if annotated { "annotated" } else { "plain" };
        let path = PathBuf::from(format!("{}_{suffix}.rs", self.stem.display()));
        // rustc reports most errors in one go, but some only once there is no other.
        loop {
            let mut source = modules(cases, verdicts, annotated);
            if matches!(output, Output::Program { .. }) {
                source += &main_function(cases, verdicts);
            }
            fs::write(&path, source)?;
            let errors = self.toolchain.compile(&path, output)?;
            let Some(first) = errors.first().cloned() else {
                return Ok(true);
            };
            let waiting = waiting(verdicts);
            for error in errors {
                let index = error.line.map(|line| line - 1);
                if let Some(index) = index.filter(|index| waiting.contains(index)) {
                    verdicts[index].get_or_insert_with(|| refusal(&cases[index], annotated, error));
                }
            }
            match waiting[..] {
                _ if waiting.iter().any(|&index| verdicts[index].is_some()) => {}
                [] => bail!("cannot compile an empty batch: {}", first.text),
                [only] => verdicts[only] = Some(refusal(&cases[only], annotated, first)),
                _ => return Ok(false),
            }
        }
    }

    /// Runs the cases that have no verdict yet, starting again after each that crashes.
    fn run_all(&self, binary: &Path, verdicts: &mut Verdicts) -> Result<()> {
        let mut waiting = waiting(verdicts);
        while !waiting.is_empty() {
            let (finished, crash) = self.run(binary, &waiting)?;
            // A process that dies after its last case must still fail the run.
            let count = finished
                .len()
                .min(waiting.len() - usize::from(crash.is_some()));
            for (index, verdict) in waiting.drain(..count).zip(finished) {
                verdicts[index] = Some(verdict);
            }
            if let Some(crash) = crash {
                verdicts[waiting.remove(0)] = Some(Verdict::Failed(crash));
            }
        }
        Ok(())
    }

    /// The verdicts on the cases that finished, and why the process failed, if it did.
    fn run(&self, binary: &Path, cases: &[usize]) -> Result<(Vec<Verdict>, Option<Failure>)> {
        let mut command = self.toolchain.command(binary);
        command.args(cases.iter().map(usize::to_string));
        let output = command
            .output()
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;

        let mut finished = Vec::new();
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            finished.push(match line.split(' ').collect::<Vec<_>>()[..] {
                ["same", equal, unwound, reordered] => Verdict::Same(Runs {
                    equal: equal.parse()?,
                    unwound: unwound.parse()?,
                    reordered: reordered.parse()?,
                }),
                ["different", ref words @ ..] => {
                    Verdict::Failed(Failure::difference(&words.join(" ")))
                }
                _ => bail!("a batch printed {line:?}"),
            });
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        let failed = !output.status.success() || finished.len() < cases.len();
        let crash = failed.then(|| Failure::crash(&output.status.to_string(), &stderr));
        Ok((finished, crash))
    }
}

/// Whether it may call one of the methods of `Noisy` that are named as if they gave an iterator.
fn has_false_iterator(case: &Node) -> bool {
    let source = case.source().replace(' ', "");
    case.has(Construct::FamiliarBorrow)
        && [".iter()", ".into_iter()", ".chars()"]
            .iter()
            .any(|call| source.contains(call))
}

/// The indices of the cases that have no verdict.
fn waiting(verdicts: &Verdicts) -> Vec<usize> {
    let indices = 0..verdicts.len();
    indices.filter(|&i| verdicts[i].is_none()).collect()
}

/// A line for each case, which is empty if it has a verdict.
fn modules(cases: &[Node], verdicts: &Verdicts, annotated: bool) -> String {
    let mut source = String::new();
    for (i, (case, verdict)) in cases.iter().zip(verdicts).enumerate() {
        if verdict.is_none() {
            let items = match annotated {
                true => format!("use unawait::suspend; {}", case.annotated()),
                false => case.plain(),
            };
            source += &format!("pub mod case{i} {{ use {{crate::start, probe::*}}; {items} }}");
        }
        source.push('\n');
    }
    source
        + if annotated {
            ANNOTATED_START
        } else {
            PLAIN_START
        }
}

fn main_function(cases: &[Node], verdicts: &Verdicts) -> String {
    let row = |i: usize| {
        let splits_array = cases[i].has(Construct::ArrayPattern);
        format!(
            "probe::Case {{ number: {i}, plain: plain::case{i}::run, annotated: case{i}::run, \
             splits_array: {splits_array} }},"
        )
    };
    let table: String = waiting(verdicts).into_iter().map(row).collect();
    format!("\nfn main() {{ probe::main(&[{table}]); }}\n")
}

/// The verdict on a case that does not compile.
fn refusal(case: &Node, annotated: bool, error: Diagnostic) -> Verdict {
    let class = match annotated {
        false => Class::Invalid,
        true if case.disguise().is_some() => Class::Disguised,
        true => Class::Refused,
    };
    let Diagnostic { kind, text, .. } = error;
    Verdict::Failed(Failure { class, kind, text })
}
