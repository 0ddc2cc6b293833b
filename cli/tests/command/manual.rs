//! Checks the output shown in the manual against the real one. CONTRIBUTING.md has the markers.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::{root, stdout_of, unawait};

#[test]
fn shows_real_output() {
    check(|page| !asks_rustc(page));
}

#[test]
#[ignore = "builds tokio"]
fn shows_real_output_of_rustc() {
    check(asks_rustc);
}

fn asks_rustc(page: &str) -> bool {
    let mut markers = page.lines().filter(|it| it.starts_with("<!-- output: "));
    markers.any(|marker| marker.contains(" --rustc"))
}

fn check(is_wanted: fn(&str) -> bool) {
    let mut stale = Vec::new();
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        if !is_wanted(&page) {
            continue;
        }
        let fresh = match refreshed(&page, run) {
            Ok(fresh) => fresh,
            Err(error) => {
                stale.push(format!("{}: {error}", path.display()));
                continue;
            }
        };
        if fresh == page {
            continue;
        } else if env::var_os("UPDATE_DOCS").is_some() {
            fs::write(path, fresh).unwrap();
        } else {
            let same = page
                .lines()
                .zip(fresh.lines())
                .take_while(|(a, b)| a == b)
                .count();
            let real = fresh.lines().nth(same).unwrap_or_default();
            stale.push(format!("{}:{} should be: {real}", path.display(), same + 1));
        }
    }
    let stale = stale.join("\n");
    assert!(
        stale.is_empty(),
        "{stale}\nUPDATE_DOCS=1 rewrites the pages"
    );
}

fn pages() -> Vec<PathBuf> {
    let entries = |folder| {
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let readmes = entries(root().to_owned()).map(|folder| folder.join("README.md"));
    let all = entries(root().join("docs"))
        .chain(readmes)
        .chain([root().join("README.md")]);
    all.filter(|path| path.extension().is_some_and(|end| end == "md") && path.is_file())
        .collect()
}

/// The page with each marked block filled in by `run`, which gets the command and the last sample.
fn refreshed(page: &str, run: impl Fn(&str, &str) -> String) -> Result<String, String> {
    let (mut fresh, mut sample, mut marker) = (String::new(), String::new(), None);
    let mut lines = page.split_inclusive('\n').zip(1..);
    while let Some((line, number)) = lines.next() {
        fresh += line;
        let Some(language) = line.trim_end().strip_prefix("```") else {
            if marker.is_some() && !line.trim().is_empty() {
                return Err(format!(
                    "line {number}: a code block must follow the marker"
                ));
            }
            let comment = line.trim().strip_prefix("<!-- output: ");
            marker = comment
                .and_then(|rest| rest.strip_suffix(" -->"))
                .or(marker);
            continue;
        };
        let inside = lines.by_ref().map(|(line, _)| line);
        let mut block: String = inside.take_while(|line| line.trim_end() != "```").collect();
        if let Some(marker) = marker.take() {
            let (command, part) = marker.split_once(" | ").unwrap_or((marker, ""));
            block = excerpt(&run(command, &sample), part)
                .ok_or_else(|| format!("line {number}: the output has no `{part}`"))?;
            if language == "console" {
                block = format!("$ {command}\n{block}");
            }
        } else if language.starts_with("rust") {
            sample = block
                .lines()
                .map(|line| unhidden(line).to_owned() + "\n")
                .collect();
        } else if looks_like_output(language, &block) {
            return Err(format!("line {number}: this output needs a marker"));
        }
        fresh += &(block + "```\n");
    }
    Ok(fresh)
}

fn looks_like_output(language: &str, block: &str) -> bool {
    let signs = [
        "$ cargo unawait ex",
        "$ cargo unawait graph",
        "$ cargo unawait passes",
        "Label::Start =>",
        "^^^^^ ",
    ];
    language == "rs" || signs.iter().any(|sign| block.contains(sign))
}

/// A line of a sample as rustdoc compiles it.
fn unhidden(line: &str) -> &str {
    line.strip_prefix("# ")
        .unwrap_or(if line == "#" { "" } else { line })
}

fn run(command: &str, sample: &str) -> String {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("sample.rs"), sample).unwrap();
    let words: Vec<_> = command.split_whitespace().collect();
    let folder = if words.contains(&"sample.rs") {
        scratch.path()
    } else {
        root()
    };
    match words[..] {
        ["cargo", "unawait", ref rest @ ..] => stdout_of(unawait(folder).args(rest)),
        ["cargo", "run", ..] => stdout_of(
            Command::new(env!("CARGO"))
                .args(&words[1..])
                .current_dir(folder),
        ),
        ["cat", file] => fs::read_to_string(folder.join(file)).unwrap(),
        _ => panic!("a marker cannot run `{command}`"),
    }
}

/// All of `output`, or the lines `FIRST ... LAST`, or the item or statement that `FIRST` begins.
fn excerpt(output: &str, part: &str) -> Option<String> {
    let mut lines: Vec<_> = output.lines().collect();
    let depth = |line: &str| line.len() - line.trim_start().len();
    let mut margin = 0;
    if !part.is_empty() {
        let (first, last) = part.split_once(" ... ").unwrap_or((part, ""));
        let mut start = lines.iter().position(|line| line.contains(first))?;
        margin = depth(lines[start]);
        let end = (start..lines.len()).find(|&at| match last {
            "" => depth(lines[at]) == margin && lines[at].ends_with(['}', ';', ',']),
            _ => lines[at].contains(last),
        })?;
        let is_attribute = |line: &str| ["///", "#["].iter().any(|s| line.trim().starts_with(s));
        while start > 0 && is_attribute(lines[start - 1]) {
            start -= 1;
        }
        lines = lines[start..=end].to_vec();
        margin = lines
            .iter()
            .filter(|line| !line.is_empty())
            .map(|line| depth(line))
            .min()?;
    }
    Some(
        lines
            .iter()
            .map(|line| line.get(margin..).unwrap_or("").to_owned() + "\n")
            .collect(),
    )
}

#[test]
fn a_stale_block_is_rewritten_from_the_sample_above() {
    let page = "```rust\n# use x;\n```\n<!-- output: cat sample.rs -->\n\n```console\nold\n```\n";
    assert_eq!(
        refreshed(page, run).unwrap(),
        page.replace("old", "$ cat sample.rs\nuse x;")
    );
}

#[test]
fn output_without_a_marker_and_a_marker_without_output_are_refused() {
    assert!(refreshed("```console\n$ cargo unawait explain a.rs\n```\n", run).is_err());
    assert!(refreshed("<!-- output: cat sample.rs -->\nProse.\n", run).is_err());
}

#[test]
fn an_excerpt_is_one_item_or_a_range_of_lines() {
    let output = "fn f() {\n    /// Doc\n    enum A {\n        B,\n    }\n    g();\n}\n";
    assert_eq!(
        excerpt(output, "enum").unwrap(),
        "/// Doc\nenum A {\n    B,\n}\n"
    );
    assert_eq!(excerpt(output, "B ... g()").unwrap(), "    B,\n}\ng();\n");
    assert_eq!(excerpt(output, "struct"), None);
}
