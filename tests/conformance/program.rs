//! Many cases as the modules of one program, so that rustc and the linker run once.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::case::{Case, folder};
use crate::compiler::{Compiler, Diagnostic};

/// A case that runs for longer is taken to be stuck.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Program {
    binary: PathBuf,
    /// For each case that is left out because it does not compile: its name and its first error.
    refused: Vec<(String, String)>,
}

impl Program {
    pub fn build(compiler: &Compiler, cases: &[Case], work: &Path) -> Program {
        let mut cases = cases.to_vec();
        let mut refused = Vec::new();
        loop {
            let errors = compiler.compile(&write(&cases, work), &["-Awarnings"]);
            let Some(first) = errors.first() else {
                let binary = work.join(format!("main{EXE_SUFFIX}"));
                return Program { binary, refused };
            };
            let before = cases.len();
            cases.retain(|case| {
                let error = errors.iter().find(|error| is_about(error, case));
                refused.extend(error.map(|error| (case.name.clone(), error.text.clone())));
                error.is_none()
            });
            assert!(cases.len() < before, "{}", first.text);
        }
    }

    /// The first error of a case that does not compile.
    pub fn refusal(&self, case: &Case) -> Option<&str> {
        let (_, error) = self.refused.iter().find(|(name, _)| *name == case.name)?;
        Some(error)
    }

    /// What one case prints, and then how it ends.
    pub fn run(&self, case: &Case) -> String {
        let log = self.binary.with_file_name(format!("{}.out", case.name));
        let mut child = Command::new(&self.binary)
            .arg(&case.name)
            .stdout(File::create(&log).unwrap())
            .stderr(File::create(log.with_extension("err")).unwrap())
            .spawn()
            .unwrap();
        if child.wait_timeout(PATIENCE).unwrap().is_none() {
            child.kill().unwrap();
        }
        let status = child.wait().unwrap();
        let printed = fs::read(log).unwrap();
        format!("{}({status})", String::from_utf8_lossy(&printed))
    }

    /// Valgrind's report on these cases, if it finds a fault.
    pub fn check_memory(&self, cases: &[&Case], may_leak: bool) -> Option<String> {
        let leak_check = if may_leak { "no" } else { "full" };
        let output = Command::new("valgrind")
            .args(["--quiet", "--error-exitcode=9"])
            .args([
                "--show-leak-kinds=definite",
                "--errors-for-leak-kinds=definite",
            ])
            .arg(format!("--leak-check={leak_check}"))
            .arg(&self.binary)
            .args(cases.iter().map(|case| &case.name))
            .env("UNAWAIT_RECYCLE", "0")
            .output()
            .expect("valgrind is installed");
        let report = String::from_utf8_lossy(&output.stderr);
        (!output.status.success()).then(|| format!("valgrind: {}\n{report}", output.status))
    }
}

/// Writes the program, which runs the cases that its arguments name, and returns its root.
pub fn write(cases: &[Case], work: &Path) -> PathBuf {
    fs::create_dir_all(work).unwrap();
    fs::copy(folder("same/probe/mod.rs"), work.join("probe.rs")).unwrap();
    let (mut modules, mut arms) = (String::new(), String::new());
    for Case { name, source } in cases {
        let module = source
            .replace("crate::", &format!("crate::{name}::"))
            .replace("mod probe;", "use crate::probe;");
        let entry = "pub fn run_case() { main(); }";
        fs::write(work.join(format!("{name}.rs")), module + entry).unwrap();
        modules += &format!("mod {name};\n");
        arms += &format!("{name:?} => {name}::run_case(),\n");
    }
    let main = format!(
        "mod probe;
        {modules}
        fn main() {{
            for name in std::env::args().skip(1) {{
                match name.as_str() {{ {arms} _ => std::process::exit(2) }}
            }}
        }}"
    );
    let root = work.join("main.rs");
    fs::write(&root, main).unwrap();
    root
}

pub fn is_about(diagnostic: &Diagnostic, case: &Case) -> bool {
    let file = format!("{}{}.rs:", std::path::MAIN_SEPARATOR, case.name);
    diagnostic.text.contains(&file)
}
