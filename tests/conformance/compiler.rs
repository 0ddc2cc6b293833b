//! Runs rustc directly, on libraries that cargo has built.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;

pub struct Compiler {
    program: &'static str,
    edition: u16,
    flags: Vec<String>,
}

/// An error or a warning.
pub struct Diagnostic {
    pub is_error: bool,
    /// The error's code or the lint's name, if it has one.
    pub code: String,
    /// The whole text, as a terminal shows it.
    pub text: String,
    /// Its first sentence.
    pub message: String,
    /// What it points at, if that is in the file that was compiled.
    pub place: Option<Place>,
}

pub struct Place {
    pub line: u64,
    /// Those on that line.
    pub tokens: String,
}

impl Compiler {
    /// For programs on edition 2024 that use `unawait` alone.
    pub fn new() -> Compiler {
        // With its features as the tests have them, `unawait` is built already.
        let target = match profile().as_str() {
            "dev" => "--example=greet",
            _ => "--package=unawait",
        };
        Compiler::with_libraries(target, &["unawait"])
    }

    /// For programs that use tokio and the rest too.
    pub fn with_crates() -> Compiler {
        let libraries = [
            "anyhow",
            "async_trait",
            "futures",
            "log",
            "serde_json",
            "tokio",
            "tracing",
            "tracing_subscriber",
            "unawait",
        ];
        Compiler::with_libraries("--package=unawait-test-crates", &libraries)
    }

    /// Builds what `target` selects for cargo, and links these of the libraries that it needs.
    fn with_libraries(target: &str, libraries: &[&str]) -> Compiler {
        let profile = profile();
        let build = Command::new(env!("CARGO"))
            .args(["build", "--quiet", "--message-format=json"])
            .args([target, "--profile", &profile])
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .stderr(Stdio::inherit())
            .output()
            .unwrap();
        assert!(build.status.success(), "{target} does not build");
        let messages = json_lines(&build.stdout);

        let mut flags = Vec::new();
        if profile == "release" {
            flags.push("-Copt-level=3".to_owned());
        }
        for &name in libraries {
            let built = messages.iter().rfind(|message| {
                message["reason"] == "compiler-artifact" && message["target"]["name"] == name
            });
            let built = built.unwrap_or_else(|| panic!("{target} does not use {name}"));
            let file = Path::new(built["filenames"][0].as_str().unwrap());
            flags.push(format!("--extern={name}={}", file.display()));
        }
        let dependencies = messages
            .iter()
            .filter_map(|message| Path::new(message["filenames"][0].as_str()?).parent());
        for folder in dependencies {
            let flag = format!("-Ldependency={}", folder.display());
            if !flags.contains(&flag) {
                flags.push(flag);
            }
        }
        Compiler {
            program: "rustc",
            edition: 2024,
            flags,
        }
    }

    pub fn edition(self, edition: u16) -> Compiler {
        Compiler { edition, ..self }
    }

    pub fn clippy(self) -> Compiler {
        Compiler {
            program: "clippy-driver",
            ..self
        }
    }

    /// Builds a program of one file in the folder `work`, and returns what it prints.
    pub fn run_alone(&self, source: &str, work: &Path, flags: &[&str]) -> String {
        let file = work.join("main.rs");
        fs::write(&file, source).unwrap();
        let diagnostics = self.compile(&file, flags);
        if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.is_error) {
            panic!("{}", error.text);
        }
        let binary = file.with_extension(env::consts::EXE_EXTENSION);
        String::from_utf8(Command::new(binary).output().unwrap().stdout).unwrap()
    }

    /// Compiles `source` into its own folder, and returns what the compiler said of it.
    pub fn compile(&self, source: &Path, flags: &[&str]) -> Vec<Diagnostic> {
        let output = Command::new(self.program)
            .arg(format!("--edition={}", self.edition))
            .arg("--error-format=json")
            .arg("--out-dir")
            .args([source.parent().unwrap(), source])
            .args(&self.flags)
            .args(flags)
            .output()
            .unwrap_or_else(|error| panic!("cannot run {}: {error}", self.program));
        let messages = json_lines(&output.stderr);
        // One with no place is a summary, such as "aborting due to 2 previous errors".
        let diagnostics: Vec<Diagnostic> = messages
            .iter()
            .filter(|message| !message["spans"][0].is_null())
            .map(|message| Diagnostic {
                is_error: message["level"] == "error",
                code: message["code"]["code"].as_str().unwrap_or("").to_owned(),
                text: message["rendered"].as_str().unwrap().to_owned(),
                message: message["message"].as_str().unwrap().to_owned(),
                place: place(message, source),
            })
            .collect();
        let explained = diagnostics.iter().any(|diagnostic| diagnostic.is_error);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || explained, "{stderr}");
        diagnostics
    }
}

/// Whether rustc is older than the one that the cases were written for. A case may then use what it
/// lacks, as `f::<_>()` for a const argument before 1.89, and says nothing about the attribute.
pub fn predates_the_cases() -> bool {
    const WRITTEN_FOR: u32 = 95;
    let output = Command::new("rustc").arg("--version").output().unwrap();
    let version = String::from_utf8(output.stdout).unwrap();
    let minor: u32 = version.split('.').nth(1).unwrap().parse().unwrap();
    minor < WRITTEN_FOR
}

fn profile() -> String {
    env::var("VALGRIND").unwrap_or("dev".into())
}

fn place(message: &Value, source: &Path) -> Option<Place> {
    let mut spans = message["spans"].as_array()?.iter();
    let mut span = spans.find(|span| span["is_primary"] == true)?;
    while Path::new(span["file_name"].as_str()?) != source {
        span = &span["expansion"]["span"];
    }
    let first = &span["text"][0];
    let [start, end] = ["highlight_start", "highlight_end"].map(|key| first[key].as_u64());
    let columns = start?..end?;
    let characters = first["text"].as_str()?.chars().zip(1..);
    let tokens = characters.filter(|(_, column)| columns.contains(column));
    Some(Place {
        line: span["line_start"].as_u64()?,
        tokens: tokens.map(|(character, _)| character).collect(),
    })
}

fn json_lines(output: &[u8]) -> Vec<Value> {
    let lines = output.split(|&byte| byte == b'\n');
    lines.flat_map(serde_json::from_slice).collect()
}
