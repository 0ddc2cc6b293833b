//! Programs that print the same with the attribute and without.

use std::path::Path;
use std::{env, thread};

use crate::assert_none;
use crate::case::{Case, scratch};
use crate::compiler::{Compiler, predates_the_cases};
use crate::program::Program;

#[test]
fn language() {
    let (first, _) = first_and_rest();
    compare(&Compiler::new(), &first, "language");
}

#[test]
#[ignore = "takes a minute"]
fn language_rest() {
    let (_, rest) = first_and_rest();
    compare(&Compiler::new(), &rest, "language_rest");
}

/// A first test run has time for the small applications. What `CASES` asks for runs at once too.
fn first_and_rest() -> (Vec<Case>, Vec<Case>) {
    let is_first = |case: &Case| case.name.starts_with("app_") || env::var_os("CASES").is_some();
    Case::all_in("same").into_iter().partition(is_first)
}

#[test]
fn edition_2018() {
    compare_on(2018);
}

#[test]
fn edition_2021() {
    compare_on(2021);
}

#[test]
fn edition_2024() {
    compare_on(2024);
}

#[test]
#[ignore = "builds tokio"]
fn ecosystem() {
    compare(
        &Compiler::with_crates(),
        &Case::all_in("ecosystem"),
        "ecosystem",
    );
}

#[test]
#[ignore = "builds tokio"]
fn tokio_tests() {
    let (compiler, work) = (Compiler::with_crates(), scratch("tokio_tests"));
    for case in Case::all_in("ecosystem/harness") {
        let [native, ours] = [case.native(), case].map(|case| {
            let output = compiler.run_alone(&case.source, &work, &["--test"]);
            let mut verdicts: Vec<String> = output
                .lines()
                .filter(|line| line.contains(" ... "))
                .map(str::to_owned)
                .collect();
            verdicts.sort();
            verdicts
        });
        assert_eq!(native.len(), 3);
        assert_eq!(ours, native);
    }
}

#[test]
fn source_saved_on_windows() {
    let source = r#"use unawait::suspend;
        /// A doc comment.
        #[suspend]
        async fn subject(größe: usize) {
            let text = std::future::ready("two
                lines").await; // A comment.
            println!("{text:?} {größe} {}", line!());
            assert!(text.len()
                < std::future::ready(größe).await);
        }
        fn main() {
            std::panic::set_hook(Box::new(|panic| {
                println!("{:?}", panic.to_string().lines().last());
            }));
            unawait::block_on(subject(1));
        }"#;
    let (compiler, work) = (Compiler::new(), scratch("windows"));
    let (name, source) = (String::new(), source.to_owned());
    let case = Case { name, source };
    let expected = compiler.run_alone(&case.native().source, &work, &[]);
    assert!(
        expected.contains("assertion failed: text.len() <"),
        "{expected}"
    );
    for (mark, line_end) in [("\u{feff}", "\n"), ("", "\r\n"), ("\u{feff}", "\r\n")] {
        let saved = format!("{mark}{}", case.source.replace('\n', line_end));
        assert_eq!(compiler.run_alone(&saved, &work, &[]), expected);
    }
}

fn compare_on(edition: u16) {
    let compiler = Compiler::new().edition(edition);
    compare(&compiler, &Case::all_in("editions"), &edition.to_string());
}

/// rustc checks a program on one core, so each core gets a program with its share of the cases.
fn compare(compiler: &Compiler, cases: &[Case], name: &str) {
    let (work, cores) = (scratch(name), thread::available_parallelism());
    let cores = cores.map_or(1, usize::from).min(cases.len());
    let faults: Vec<String> = thread::scope(|scope| {
        let start = |core: usize| {
            let share: Vec<Case> = cases[core..].iter().step_by(cores).cloned().collect();
            let work = work.join(core.to_string());
            scope.spawn(move || faults(compiler, &share, name, &work))
        };
        let threads: Vec<_> = (0..cores).map(start).collect();
        let finished = threads.into_iter().map(|thread| thread.join().unwrap());
        finished.flatten().collect()
    });
    assert_none(&faults);
}

fn faults(compiler: &Compiler, cases: &[Case], name: &str, work: &Path) -> Vec<String> {
    let natives: Vec<Case> = cases.iter().map(Case::native).collect();
    let native = Program::build(compiler, &natives, &work.join("native"));
    let mut cases = cases.to_vec();
    if predates_the_cases() {
        cases.retain(|case| native.refusal(case).is_none());
    }
    let ours = Program::build(compiler, &cases, &work.join("ours"));

    let mut faults = Vec::new();
    let mut agreed = Vec::new();
    for case in &cases {
        match fault(case, &native, &ours) {
            Some(fault) => faults.push(format!("{} ({name}): {fault}", case.name)),
            None => agreed.push(case),
        }
    }
    if env::var_os("VALGRIND").is_some() {
        let (leaky, tidy): (Vec<&Case>, _) = agreed.iter().partition(|case| case.leaks());
        faults.extend(ours.check_memory(&tidy, false));
        faults.extend(ours.check_memory(&leaky, true));
    }
    faults
}

fn fault(case: &Case, native: &Program, ours: &Program) -> Option<String> {
    for (program, how) in [(native, "even without"), (ours, "with")] {
        if let Some(error) = program.refusal(case) {
            return Some(format!("does not compile {how} the attribute\n{error}"));
        }
    }
    let (expected, actual) = (native.run(case), ours.run(case));
    if !expected.ends_with(": 0)") || expected.lines().count() == 1 {
        return Some(format!(
            "fails or is silent without the attribute\n{expected}"
        ));
    }
    let pairs = expected.lines().zip(actual.lines());
    let same = pairs.take_while(|(a, b)| a == b).count();
    let around = |output: &str| {
        let lines = output.lines().skip(same.saturating_sub(3)).take(8);
        lines.collect::<Vec<_>>().join(" | ")
    };
    (expected != actual).then(|| {
        let (line, native, ours) = (same + 1, around(&expected), around(&actual));
        format!("differs at line {line} of its output\nrustc: {native}\n ours: {ours}")
    })
}
