//! The programs under test, as text.

use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub source: String,
}

impl Case {
    /// The cases in a folder of `tests/`, or those of them that `CASES` selects.
    pub fn all_in(name: &str) -> Vec<Case> {
        let mut cases = Case::every_one_in(name);
        if let Ok(prefixes) = env::var("CASES") {
            cases.retain(|case| prefixes.split(',').any(|p| case.name.starts_with(p)));
        }
        cases
    }

    /// The cases in a folder of `tests/`, whatever `CASES` says.
    pub fn every_one_in(name: &str) -> Vec<Case> {
        let entries = fs::read_dir(folder(name)).unwrap();
        let mut cases: Vec<Case> = entries
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
            .map(|path| Case {
                name: path.file_stem().unwrap().to_str().unwrap().to_owned(),
                source: fs::read_to_string(&path).unwrap(),
            })
            .collect();
        assert!(!cases.is_empty(), "tests/{name} has no cases");
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        cases
    }

    /// The same program with rustc's own `async fn`s, and the same line numbers.
    pub fn native(&self) -> Case {
        let ours = |line: &str| {
            let attribute = line.starts_with("#[") && line.ends_with(']');
            attribute && line.contains("suspend") || line == "use unawait::suspend;"
        };
        let lines = self.source.lines();
        let kept = lines.map(|line| if ours(line.trim()) { "" } else { line });
        Case {
            name: self.name.clone(),
            source: kept.flat_map(|line| [line, "\n"]).collect(),
        }
    }

    /// Whether the program means to leave memory behind.
    pub fn leaks(&self) -> bool {
        let ways = ["forget(", "leak(", "ManuallyDrop"];
        ways.iter().any(|way| self.source.contains(way))
    }
}

/// A folder of `tests/`.
pub fn folder(name: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    root.join("tests").join(name)
}

/// An empty folder to build in. It stays after the test, to be looked at.
pub fn scratch(name: &str) -> PathBuf {
    let temporary = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = temporary.join("conformance").join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}
