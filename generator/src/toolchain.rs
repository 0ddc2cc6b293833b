//! Calls cargo once for the libraries, and rustc for each batch.

use crate::diagnostic::{self, Diagnostic, json_lines};
use crate::options::Options;
use anyhow::{Context, Result, ensure};
use std::env::consts::DLL_EXTENSION;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PROBE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/probe/lib.rs");

/// Flags for code that AddressSanitizer checks. The last two only make it quicker to compile: a
/// check is a call, and constants get no guard zones.
const SANITIZE: [&str; 4] = [
    "-Zsanitizer=address",
    "-Cunsafe-allow-abi-mismatch=sanitizer",
    "-Cllvm-args=-asan-instrumentation-with-call-threshold=0",
    "-Cllvm-args=-asan-globals=0",
];

/// The probe finds leaks itself. The rest saves time: no stack is recorded for each allocation, and
/// the pool of stack frames, which is swept after every panic, is small.
const SANITIZER_OPTIONS: &str = "detect_stack_use_after_return=1:detect_leaks=0:symbolize=0:\
    malloc_context_size=0:quarantine_size_mb=8:max_uar_stack_size_log=16";

/// Compiles and starts programs that use `unawait` and `probe`.
pub struct Toolchain {
    arguments: Vec<String>,
    /// What the attribute finds in `UNAWAIT_WRONG_ANSWERS`.
    wrong_answers: Option<&'static str>,
    release: bool,
    asan: bool,
    valgrind: bool,
}

/// What to make of a source file.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    /// Nothing: it is only checked.
    Checked,
    /// The library of plain functions. Safe code needs no sanitizer.
    Plain(&'a Path),
    /// A program that links to that library.
    Program { binary: &'a Path, plain: &'a Path },
}

impl Toolchain {
    /// Builds `unawait` and `probe` into `directory`.
    pub fn new(options: &Options, directory: &Path) -> Result<Self> {
        build_unawait(options, directory)?;
        let mut rustc = Command::new("rustc");
        rustc.args([PROBE, "--crate-name=probe", "--crate-type=rlib"]);
        rustc.args(["--edition=2024", "-Copt-level=2", "-Clto=off", "--out-dir"]);
        rustc.arg(directory);
        if options.asan {
            rustc.env("RUSTC_BOOTSTRAP", "1").args(&SANITIZE[..2]);
        }
        let status = rustc.status().context("cannot run rustc")?;
        ensure!(status.success(), "cannot compile {PROBE}");

        let directory = directory.display();
        Ok(Toolchain {
            arguments: vec![
                format!("--edition={}", options.edition),
                format!("--extern=probe={directory}/libprobe.rlib"),
                format!("--extern=unawait={directory}/libunawait.rlib"),
                format!("-Ldependency={directory}"),
                format!("-Copt-level={}", if options.release { 3 } else { 0 }),
            ],
            wrong_answers: options.wrong_answers.then_some(if options.unchecked {
                "unchecked"
            } else {
                "checked"
            }),
            release: options.release,
            asan: options.asan,
            valgrind: options.valgrind,
        })
    }

    /// Compiles `source`, and returns the errors.
    pub fn compile(&self, source: &Path, output: Output) -> Result<Vec<Diagnostic>> {
        let mut rustc = Command::new("rustc");
        rustc.arg(source).args(&self.arguments);
        rustc.envs(self.wrong_answers.map(|it| ("UNAWAIT_WRONG_ANSWERS", it)));
        // The attribute denies some lints to check its guesses, so they are not capped.
        rustc.args([
            "--error-format=json",
            "-Awarnings",
            "-Aunconditional_panic",
            "-Aarithmetic_overflow",
        ]);
        rustc.args(["-Cdebuginfo=0", "-Cstrip=debuginfo", "-Ccodegen-units=16"]);
        match output {
            // Only a build evaluates the constants in generic code, and some of them refuse.
            Output::Checked => {
                rustc.args(["--crate-type=rlib", "-o"]);
                rustc.arg(source.with_extension("rlib"));
            }
            Output::Plain(library) => {
                rustc.args(["--crate-type=rlib", "-Cembed-bitcode=no"]);
                // Safe code needs no checks of its pointers either, but must overflow alike.
                rustc.arg("-Cdebug-assertions=no");
                rustc.arg(format!("-Coverflow-checks={}", !self.release));
                rustc.arg("-o");
                rustc.arg(library);
            }
            Output::Program { binary, plain } => {
                rustc.arg(format!("--extern=plain={}", plain.display()));
                rustc.arg("-o").arg(binary);
            }
        }
        if self.asan {
            rustc.env("RUSTC_BOOTSTRAP", "1");
            match output {
                // The program would otherwise call this crate's unchecked copy of `Vec::<i32>::push`.
                Output::Plain(_) => rustc.args([SANITIZE[1], "-Zshare-generics=no"]),
                _ => rustc.args(SANITIZE),
            };
        }
        let output = rustc.output().context("cannot run rustc")?;
        if output.status.success() {
            return Ok(Vec::new());
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        let mut errors = diagnostic::errors(&stderr, source);
        if errors.is_empty() {
            errors.push(Diagnostic {
                line: None,
                kind: output.status.to_string(),
                text: format!("rustc ended with {}\n{stderr}", output.status),
            });
        }
        Ok(errors)
    }

    /// The command that runs `binary`, under the memory checker if there is one.
    pub fn command(&self, binary: &Path) -> Command {
        let mut command = Command::new(binary);
        if self.valgrind {
            command = Command::new("valgrind");
            command.args(["--quiet", "--leak-check=no", "--error-exitcode=99"]);
            command.arg("--exit-on-first-error=yes").arg(binary);
        }
        if self.asan || self.valgrind {
            // A recycled frame would hide a use after free.
            command.env("UNAWAIT_RECYCLE", "0");
        }
        command.env("ASAN_OPTIONS", SANITIZER_OPTIONS);
        command.env("RUST_BACKTRACE", "0");
        command
    }
}

/// Builds the library with an optimised macro, in a profile that disturbs no other build.
///
/// The results are copied to `directory`, so that a long run survives work on the workspace.
fn build_unawait(options: &Options, directory: &Path) -> Result<()> {
    let (profile, base) = match options.release {
        true => ("generated-release", "inherits='release'"),
        false => ("generated", "inherits='dev'"),
    };
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", "--quiet", "--package=unawait", "--lib"]);
    cargo.arg("--features=wrong-answers");
    cargo.arg("--message-format=json-render-diagnostics");
    cargo.arg("--manifest-path").arg(&options.manifest_path);
    cargo.args(["--profile", profile]);
    let settings = [
        "debug=false",
        "incremental=false",
        "build-override.opt-level=1",
    ];
    for setting in [base].iter().chain(&settings) {
        cargo.arg(format!("--config=profile.{profile}.{setting}"));
    }
    // With `1`, proc-macro2 would use unstable spans, and the macro would not be the users'.
    // It is set without the sanitizer too, because cargo rebuilds the macro whenever it changes.
    cargo.env("RUSTC_BOOTSTRAP", "unawait");
    if options.asan {
        cargo.arg("--").args(&SANITIZE[..2]);
    }
    let output = cargo.output().context("cannot run cargo")?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "cannot build unawait:\n{stderr}");

    for message in json_lines(&String::from_utf8_lossy(&output.stdout)) {
        let files = message["filenames"].as_array().into_iter().flatten();
        for file in files.filter_map(|file| file.as_str().map(PathBuf::from)) {
            let is_library = |extension| extension == "rlib" || extension == DLL_EXTENSION;
            if let Some(name) = file.file_name()
                && file.extension().is_some_and(is_library)
            {
                fs::copy(&file, directory.join(name))?;
            }
        }
    }
    Ok(())
}
