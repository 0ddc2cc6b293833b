//! The bytes of each example's frames, beside the futures that rustc makes of the same functions.
//!
//! Both come from rustc's own listing of type sizes, so the examples need no code for this.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::scratch::{Scratch, packages, sources};
use crate::{cargo, output_of, workspace};

/// A `Stepper` takes only a coroutine, so a native future is wrapped in one.
const STEP_ANY: &str = "
fn step_any<F: Future>(future: F) -> unawait::inspect::Stepper<F::Output, impl Sized> {
    #[unawait::suspend]
    async fn wrapped<F: Future>(future: F) -> F::Output { future.await }
    unawait::inspect::Stepper::new(wrapped(future))
}";

/// One row for each example that has a `#[suspend]` function.
pub fn table() -> Result<String> {
    let packages = packages(cargo(workspace()), &["--no-deps"])?;
    let root = packages.iter().find(|it| it["name"] == "unawait-examples");
    let root = root.context("the workspace has no examples")?;
    let examples = sources(&workspace().join("examples"))?;
    let code = String::from_iter(examples.iter().map(|(_, text)| text.as_str()));
    // With one name, cargo would take the build of the first for that of the second.
    let ours = Scratch::new("frames", &manifest("frames", root, &code)?)?;
    let native = Scratch::new("futures", &manifest("futures", root, &code)?)?;
    let mut functions = Vec::new();
    for (file, text) in examples {
        let file = std::path::Path::new("examples").join(file);
        ours.write(&file, &text)?;
        let plain = without_attribute(&text, &mut functions);
        native.write(
            &file,
            &(plain.replace("Stepper::new(", "step_any(") + STEP_ANY),
        )?;
    }

    let mut table = String::from(
        "| example | functions | frames, bytes | rustc's futures, bytes |\n| --- | --: | --: | --: |\n",
    );
    for target in root["targets"].as_array().into_iter().flatten() {
        let (Some(name), true) = (target["name"].as_str(), target["kind"][0] == "example") else {
            continue;
        };
        let is_frame = |name: &str| name.starts_with("unawait::frames::node::Node<");
        let frames = sizes(&type_sizes(&ours, name)?, is_frame);
        if frames.is_empty() {
            continue;
        }
        let is_future = |name: &str| function_of(name).is_some_and(|it| functions.contains(&it));
        let futures = range(&sizes(&type_sizes(&native, name)?, is_future))?;
        let (count, frames) = (frames.len(), range(&frames)?);
        writeln!(table, "| `{name}` | {count} | {frames} | {futures} |")?;
    }
    ensure!(table.contains('`'), "rustc listed no frame in any example");
    Ok(table)
}

/// A package with those dependencies of `root` that `code` names. The rest would take long to build.
fn manifest(name: &str, root: &Value, code: &str) -> Result<String> {
    let mut manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\n[profile.dev]\ndebug = 0\n[dependencies]\n",
    );
    for it in root["dependencies"].as_array().into_iter().flatten() {
        let library = it["name"].as_str().unwrap_or_default().replace('-', "_");
        if !code.contains(&format!("{library}::")) {
            continue;
        }
        let source = match &it["path"] {
            Value::Null => format!("version = {}", it["req"]),
            path => format!("path = {path}"),
        };
        writeln!(
            manifest,
            "{} = {{ {source}, features = {}, default-features = {} }}",
            it["name"], it["features"], it["uses_default_features"]
        )?;
    }
    Ok(manifest)
}

/// The text without its `#[suspend]` lines. The names of their functions go to `functions`.
fn without_attribute(text: &str, functions: &mut Vec<String>) -> String {
    let (mut plain, mut marked) = (String::new(), false);
    for line in text.lines() {
        let attribute = line.trim().replace("unawait::", "");
        if attribute.starts_with("#[suspend") {
            marked = true;
            continue;
        }
        if marked && let Some((_, rest)) = line.split_once("fn ") {
            functions.extend(rest.split(['(', '<']).next().map(String::from));
            marked = false;
        }
        plain.extend([line, "\n"]);
    }
    plain
}

fn type_sizes(package: &Scratch, example: &str) -> Result<String> {
    let mut cargo = package.cargo();
    // The listing is an unstable flag. Build scripts watch this variable, hence a target apart.
    cargo.env("RUSTC_BOOTSTRAP", "1");
    cargo.args(["rustc", "--target-dir", "../sizes", "--example", example]);
    output_of(cargo.args(["--", "-Zprint-type-sizes"]))
}

/// The sizes of the wanted types, from lines such as ``print-type-size type: `u8`: 1 bytes``.
fn sizes(listing: &str, wanted: impl Fn(&str) -> bool) -> Vec<usize> {
    let size = |line: &str| {
        let line = line.strip_prefix("print-type-size type: `")?;
        let (_, size) = line.rsplit_once("`: ").filter(|(name, _)| wanted(name))?;
        size.split_once(' ')?.0.parse().ok()
    };
    listing.lines().filter_map(size).collect()
}

/// `fetch`, for the type `{async fn body of Client::fetch<u32>()}`.
fn function_of(type_name: &str) -> Option<String> {
    let mut depth = 0;
    let outside_brackets = |&letter: &char| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0 && letter != '>'
    };
    let path = type_name.strip_prefix("{async fn body of ")?;
    let path = path.strip_suffix("()}")?.replace("->", "");
    let path: String = path.chars().filter(outside_brackets).collect();
    path.rsplit("::").next().map(String::from)
}

fn range(sizes: &[usize]) -> Result<String> {
    match (sizes.iter().min(), sizes.iter().max()) {
        (Some(least), Some(most)) if least < most => Ok(format!("{least} to {most}")),
        (Some(only), _) => Ok(only.to_string()),
        _ => bail!("rustc listed none of an example's futures"),
    }
}
