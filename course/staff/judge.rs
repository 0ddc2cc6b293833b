//! Builds and runs many one-file programs against the pack. The grader and the pack's own tests
//! share it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io};

use crate::limits::{self, Finished};

/// The last line that an exercise prints when it is solved.
const PASSED: &str = "All checks passed.";

/// A scratch package under the pack's `target/`, whose binaries are the programs to judge.
pub struct Judge {
    pack: PathBuf,
    package: String,
}

/// One program to build and run.
pub struct Program {
    /// A name that no other program of the same run has.
    pub name: String,
    /// The whole source.
    pub source: String,
    /// The seconds that one check may take, if not the usual.
    pub patience: Option<u64>,
}

/// What became of a program.
pub struct Outcome {
    /// Whether it compiled.
    pub compiled: bool,
    /// Whether it exited with success.
    pub succeeded: bool,
    /// What it printed, or else what the compiler did.
    pub text: String,
}

impl Outcome {
    /// Whether it is an exercise whose checks all ran and held.
    pub fn passed(&self) -> bool {
        self.succeeded && self.text.lines().any(|line| line == PASSED)
    }
}

impl Judge {
    /// Judges that work at the same time need different names.
    pub fn new(pack: &Path, name: &str) -> Self {
        Self {
            pack: pack.to_owned(),
            package: format!("judge_{name}"),
        }
    }

    /// Builds the programs, each as a crate of its own, and runs those that compile.
    pub fn run(&self, programs: &[Program]) -> io::Result<Vec<Outcome>> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        self.stage(programs)?;
        let library = self.cargo(&["build", "--package", "course", "--lib"])?;
        if !succeeded(&library) {
            let problem = format!("the pack itself does not build:\n{}", library.text);
            return Err(io::Error::other(problem));
        }
        // After this build, a program has a binary only if it compiles.
        for program in programs {
            match fs::remove_file(self.executable(program)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        self.cargo(&["build", "--bins", "--keep-going"])?;
        programs
            .iter()
            .map(|program| self.try_one(program))
            .collect()
    }

    /// Removes the scratch package and what was built from it.
    pub fn clean(self) -> io::Result<()> {
        if self.folder().exists() {
            self.cargo(&["clean", "--package", &self.package])?;
            fs::remove_dir_all(self.folder())?;
        }
        Ok(())
    }

    fn try_one(&self, program: &Program) -> io::Result<Outcome> {
        let executable = self.executable(program);
        if !executable.exists() {
            // Built alone, it has only its own errors.
            let built = self.cargo(&["build", "--bin", &self.binary(program)])?;
            if !succeeded(&built) {
                return Ok(Outcome {
                    compiled: false,
                    succeeded: false,
                    text: built.text,
                });
            }
        }
        let mut command = Command::new(executable);
        let patience = program.patience.map_or_else(usual_patience, Ok)?;
        command.env("COURSE_PATIENCE", patience.to_string());
        // The checks say more about a hang, so they get the time to notice it first.
        let limit = Duration::from_secs(patience.saturating_mul(3));
        let mut ran = limits::run(&mut command, limit)?;
        if ran.status.is_none() {
            ran.text += &format!("\nhang: the program was stopped after {limit:?}.\n");
        }
        Ok(Outcome {
            compiled: true,
            succeeded: succeeded(&ran),
            text: ran.text,
        })
    }

    fn stage(&self, programs: &[Program]) -> io::Result<()> {
        let folder = self.folder();
        fs::create_dir_all(&folder)?;
        // The pack's settings come along, so a program is built as rustlings builds it.
        let own = fs::read_to_string(self.pack.join("Cargo.toml"))?;
        let (_, settings) = own.split_once("[dependencies]").unwrap_or_default();
        let settings = settings.replace("../runtime", "../../../runtime");
        let mut manifest = format!(
            "[package]\nname = {:?}\nedition = \"2024\"\n\n[dependencies]\n\
             course.path = \"../..\"{settings}",
            self.package
        );
        for program in programs {
            let (binary, file) = (self.binary(program), format!("{}.rs", program.name));
            manifest += &format!("\n[[bin]]\nname = {binary:?}\npath = {file:?}\n");
            write_if_changed(&folder.join(file), &program.source)?;
        }
        // With the repository's lock file, cargo needs no network to choose versions.
        fs::copy(self.pack.join("../Cargo.lock"), folder.join("Cargo.lock"))?;
        write_if_changed(&folder.join("Cargo.toml"), &manifest)
    }

    fn cargo(&self, arguments: &[&str]) -> io::Result<Finished> {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        command
            .args(arguments)
            .args(["--quiet", "--color", "never", "--target-dir"])
            .arg(self.pack.join("target"))
            .current_dir(self.folder());
        limits::run(&mut command, Duration::MAX)
    }

    fn folder(&self) -> PathBuf {
        self.pack.join("target").join(&self.package)
    }

    fn executable(&self, program: &Program) -> PathBuf {
        let file = self.binary(program) + env::consts::EXE_SUFFIX;
        self.pack.join("target/debug").join(file)
    }

    fn binary(&self, program: &Program) -> String {
        format!("{}_{}", self.package, program.name)
    }
}

/// Leaves an unchanged file alone, so that cargo does not build it again.
fn write_if_changed(path: &Path, text: &str) -> io::Result<()> {
    match fs::read_to_string(path) {
        Ok(old) if old == text => Ok(()),
        _ => fs::write(path, text),
    }
}

fn succeeded(finished: &Finished) -> bool {
    finished.status.is_some_and(|status| status.success())
}

/// The seconds that one check may take. A bad setting would otherwise fail the whole class.
fn usual_patience() -> io::Result<u64> {
    let setting = env::var_os("COURSE_PATIENCE").unwrap_or("10".into());
    match setting.to_str().and_then(|text| text.parse().ok()) {
        Some(count @ 1..) => Ok(count),
        _ => Err(io::Error::other(format!(
            "COURSE_PATIENCE is {setting:?}, and must be a number of seconds from 1 up"
        ))),
    }
}
