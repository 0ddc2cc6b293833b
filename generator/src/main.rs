//! The differential tester: writes random async fns, builds each with and without `#[suspend]`,
//! and compares their traces when they finish, are cancelled and panic.

mod batch;
mod census;
mod construct;
mod diagnostic;
mod options;
mod random;
mod shrink;
mod tally;
#[cfg(test)]
mod tests;
mod toolchain;
mod tree;
mod ty;
mod verdict;

use anyhow::{Context, Result};
use batch::Batch;
use census::Census;
use clap::Parser;
use options::Options;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;
use std::{fs, thread};
use tally::{Example, Tally};
use toolchain::Toolchain;
use tree::Node;
use verdict::{Class, Failure, Verdict};

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let scratch = tempfile::tempdir()?;
    let directory = options.keep.as_deref().unwrap_or(scratch.path());
    fs::create_dir_all(directory)
        .with_context(|| format!("cannot create {}", directory.display()))?;
    let tester = Tester {
        toolchain: Toolchain::new(&options, scratch.path())?,
        options: &options,
        directory,
        start: Instant::now(),
        census: Mutex::new(Census::new()),
        tally: Mutex::default(),
    };

    let in_time = |_: &Vec<u64>| {
        let seconds = tester.start.elapsed().as_secs();
        options.time_limit.is_none_or(|limit| seconds < limit)
    };
    let batches = batches(&options).into_iter().take_while(in_time);
    tester.in_parallel(batches, |seeds| tester.judge(&seeds))?;
    if options.census {
        println!("\n{}", locked(&tester.census));
    }
    let tally = locked(&tester.tally);
    println!("\n{tally}");

    let faults = tally.faults(|example| {
        let Failure { class, kind, .. } = &example.failure;
        let line = format!("{class}, {kind}");
        options.allow.iter().any(|text| line.contains(text))
            || options.wrong_answers && *class != Class::Crashed
            || *class == Class::Refused && options.may_refuse.contains(&example.seed)
    });
    let groups = faults.iter().take(options.max_shrink);
    let examples = groups.flat_map(|group| group.iter().copied().take(options.examples));
    tester.in_parallel(examples, |example| tester.show(example))?;
    Ok(ExitCode::from(u8::from(!faults.is_empty())))
}

/// The seeds of each batch.
///
/// One refusal makes rustc check its whole batch again. Cases with a disguised macro are often
/// refused, so they get batches of their own.
fn batches(options: &Options) -> Vec<Vec<u64>> {
    if !options.only.is_empty() {
        return vec![options.only.clone()];
    }
    let share = (options.count.get() as usize).div_ceil(options.jobs());
    let size = options.batch.get().min(share);
    let (mut batches, mut open) = (Vec::new(), [Vec::new(), Vec::new()]);
    for offset in 0..options.count.get() {
        let seed = options.seed.wrapping_add(offset.into());
        let batch = &mut open[usize::from(random::has_disguise(seed))];
        batch.push(seed);
        if batch.len() == size {
            batches.push(std::mem::take(batch));
        }
    }
    batches.extend(open.into_iter().filter(|batch| !batch.is_empty()));
    batches
}

struct Tester<'a> {
    options: &'a Options,
    toolchain: Toolchain,
    directory: &'a Path,
    start: Instant,
    census: Mutex<Census>,
    tally: Mutex<Tally>,
}

impl Tester<'_> {
    fn case(&self, seed: u64) -> Node {
        random::case(seed, self.options.edition)
    }

    fn batch(&self, name: &str) -> Batch<'_> {
        Batch {
            toolchain: &self.toolchain,
            stem: self.directory.join(name),
            check_only: false,
        }
    }

    /// Writes a case to a file, if the user asked to keep them.
    fn keep(&self, name: &str, case: &Node) -> Result<()> {
        if self.options.keep.is_some() {
            fs::write(self.directory.join(format!("{name}.rs")), case.formatted())?;
        }
        Ok(())
    }

    /// Judges a batch. Its failures and the totals are printed at once, in case the run is cut short.
    fn judge(&self, seeds: &[u64]) -> Result<()> {
        let cases: Vec<_> = seeds.iter().map(|&seed| self.case(seed)).collect();
        for (seed, case) in seeds.iter().zip(&cases) {
            locked(&self.census).add(case);
            self.keep(&format!("case_{seed}"), case)?;
        }
        let verdicts = self.batch(&format!("batch_{}", seeds[0])).judge(&cases)?;
        let mut tally = locked(&self.tally);
        for ((&seed, case), verdict) in seeds.iter().zip(&cases).zip(verdicts) {
            if let Verdict::Failed(Failure { class, kind, .. }) = &verdict {
                println!("seed {seed} {class}, {kind}");
            }
            tally.add(seed, case.source().len(), verdict);
        }
        let seconds = self.start.elapsed().as_secs();
        println!("after {seconds} s, {}", tally.totals());
        Ok(())
    }

    /// Prints a case, cut down for as long as it fails in the same way.
    fn show(&self, Example { seed, failure, .. }: &Example) -> Result<()> {
        let mut example = (self.case(*seed), failure.clone());
        if !self.options.no_shrink {
            let mut batch = self.batch(&format!("candidates_{seed}"));
            batch.check_only = failure.class.is_compile_error();
            let alike = |verdict| match verdict {
                Verdict::Failed(new) if new.is_like(failure) => Some(new),
                _ => None,
            };
            example = shrink::shrink(example.0, example.1, |candidates| {
                Ok(batch.judge(candidates)?.into_iter().map(alike).collect())
            })?;
            self.keep(&format!("shrunk_{seed}"), &example.0)?;
        }
        let (case, failure) = example;
        println!("\n==== seed {seed}\n{}\n{failure}", case.formatted());
        Ok(())
    }

    /// Does `work` on each item. After an error, no further item is begun.
    fn in_parallel<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        let (queue, error) = (Mutex::new(items), Mutex::new(None));
        let next = || locked(&queue).next().filter(|_| locked(&error).is_none());
        thread::scope(|scope| {
            for _ in 0..self.options.jobs() {
                scope.spawn(|| {
                    while let Some(item) = next() {
                        if let Err(failure) = work(item) {
                            *locked(&error) = Some(failure);
                        }
                    }
                });
            }
        });
        locked(&error).take().map_or(Ok(()), Err)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no worker panicked")
}
