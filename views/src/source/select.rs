//! Picks the functions that a `NAME` on the command line means.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::functions::{Form, Function};

const MAX_SUGGESTIONS: usize = 8;
const NEAR_ENOUGH: f64 = 0.5;

/// A function, and the file that holds it.
type Located<'a> = (&'a Path, &'a Function);

/// The positions in `all` of the functions that `name` means: at least one, or an error about `place`.
///
/// A name is a path, the end of a path, `Trait::method`, `LINE` or `FILE:LINE`. It also means the
/// `async` blocks and closures of the function that it names, which need not be `async` itself.
pub fn select(all: &[Located], name: &str, place: &Path) -> Result<Vec<usize>> {
    let name = name.replace("r#", "");
    let name = name.strip_prefix("crate::").unwrap_or(&name);
    let those = |fits: &dyn Fn(Located) -> bool| -> Vec<usize> {
        (0..all.len()).filter(|&at| fits(all[at])).collect()
    };
    let mut found = those(&|(_, function)| function.name == name || function.home() == name);
    let (file, line) = name.rsplit_once(':').unwrap_or(("", name));
    if let Ok(line) = line.parse() {
        found = those(&|(path, function)| path.ends_with(file) && function.lines().contains(&line));
        // An `async fn` that is declared inside another one hides that.
        let is_hidden = |outer: usize| {
            let ((file, function), mut others) = (all[outer], found.iter().map(|&at| all[at]));
            others.any(|(path, inner)| {
                let is_later = inner.extent().start > function.extent().start;
                path == file && inner.form == Form::Function && is_later
            })
        };
        found = found.iter().copied().filter(|&at| !is_hidden(at)).collect();
    }
    if found.is_empty() {
        found = those(&|(_, function)| function.spellings().iter().any(|each| each == name));
    }
    if found.is_empty() {
        return Err(unknown(all, name, place));
    }
    Ok(found)
}

fn unknown(all: &[Located], name: &str, place: &Path) -> anyhow::Error {
    let wanted = match name.parse::<usize>() {
        Ok(line) => format!("at line {line}"),
        Err(_) => format!("named `{name}`"),
    };
    let mut ranked: Vec<_> = all.iter().map(|&it| (it.1.likeness(name), it)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let near = ranked.partition_point(|&(likeness, _)| likeness >= NEAR_ENOUGH);
    let ranked = ranked.into_iter().map(|(_, located)| located);
    let help = match near {
        0 if all.is_empty() => ", nor any other with a body".to_owned(),
        0 => format!("; it has:{}", list(ranked, place)),
        _ => format!("; did you mean:{}", list(ranked.take(near), place)),
    };
    anyhow!("{} has no async fn {wanted}{help}", place.display())
}

impl Function {
    /// Its own name, or for a block or a closure that of the function around it.
    fn home(&self) -> &str {
        match self.form {
            Form::Function => &self.name,
            _ => self.name.rsplit_once("::").map_or("", |(home, _)| home),
        }
    }

    /// `a::B::run`, `B::run`, `run`, and `Trait::run` if it implements that.
    fn spellings(&self) -> Vec<String> {
        let path: Vec<_> = self.home().split("::").collect();
        let ends = (0..path.len()).map(|start| path[start..].join("::"));
        let method = path[path.len() - 1];
        let by_trait = self
            .context
            .implements
            .iter()
            .map(|t| format!("{t}::{method}"));
        ends.chain(by_trait).collect()
    }

    fn likeness(&self, name: &str) -> f64 {
        let name = name.to_lowercase();
        let to_spelling = |spelling: String| {
            let spelling = spelling.to_lowercase();
            let part = if spelling.contains(&name) {
                NEAR_ENOUGH
            } else {
                0.0
            };
            strsim::normalized_damerau_levenshtein(&spelling, &name).max(part)
        };
        self.spellings()
            .into_iter()
            .map(to_spelling)
            .fold(0.0, f64::max)
    }
}

/// A line for each of the first few. It names the file, unless that is `place`.
pub fn list<'a>(functions: impl ExactSizeIterator<Item = Located<'a>>, place: &Path) -> String {
    let (mut text, count) = (String::new(), functions.len());
    for (path, function) in functions.take(MAX_SUGGESTIONS) {
        let (name, line) = (&function.name, *function.lines().start());
        text += &match path == place {
            true => format!("\n  {name} (line {line})"),
            false => format!("\n  {name} ({}:{line})", path.display()),
        };
    }
    if count > MAX_SUGGESTIONS {
        text += &format!("\n  and {} more", count - MAX_SUGGESTIONS);
    }
    text
}
