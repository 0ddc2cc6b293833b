//! Reads the types that a project's `clippy.toml` forbids to hold across an await.

use std::fs;
use std::path::Path;

/// The paths under `await-holding-invalid-types` in the nearest `clippy.toml` from `start` upwards.
pub fn forbidden_types(start: &Path) -> Vec<String> {
    let start = super::files::canonical(start);
    let files = start
        .ancestors()
        .flat_map(|it| [it.join(".clippy.toml"), it.join("clippy.toml")]);
    let text = files
        .flat_map(fs::read_to_string)
        .next()
        .unwrap_or_default();
    let table = text.parse::<toml::Table>().unwrap_or_default();
    let entries = table
        .get("await-holding-invalid-types")
        .and_then(toml::Value::as_array);
    let paths = entries
        .into_iter()
        .flatten()
        .map(|it| it.get("path").unwrap_or(it));
    paths
        .filter_map(|path| Some(path.as_str()?.to_owned()))
        .collect()
}
