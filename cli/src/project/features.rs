//! The features that cargo switches on in each package of a workspace, as far as no build is needed.

use std::collections::{BTreeSet, HashMap};

use cargo_metadata::{DependencyKind, Package};

/// The features of each package that is built, by its name, given those that are `asked` for.
///
/// A package is built once for all who use it, so it also gets what its siblings want of it.
pub fn unified<'m>(
    members: &[&'m Package],
    asked: &[(&'m Package, Vec<String>)],
    with_tests: bool,
) -> HashMap<&'m str, BTreeSet<String>> {
    // An entry is written as in a `[features]` table. The empty one only has the package built.
    let mut waiting = Vec::new();
    for (package, entries) in asked {
        let entries = entries.iter().cloned().chain([String::new()]);
        waiting.extend(entries.map(|entry| (*package, entry)));
    }
    let mut on: HashMap<&str, BTreeSet<String>> = HashMap::new();
    while let Some((package, entry)) = waiting.pop() {
        let entries = on.entry(package.name.as_str()).or_default();
        if !entries.insert(entry.clone()) {
            continue;
        }
        let implied = package.features.get(&entry).into_iter().flatten();
        waiting.extend(implied.map(|it| (package, it.clone())));
        // `serde/std` switches on `serde`, and `serde?/std` does not.
        if let Some((name, _)) = entry.split_once('/') {
            waiting.extend([(package, name.to_owned()), (package, format!("dep:{name}"))]);
        }
        let is_tested = with_tests && asked.iter().any(|(it, _)| it.id == package.id);
        for dependency in &package.dependencies {
            let name = dependency.rename.as_ref().unwrap_or(&dependency.name);
            let is_used = (!dependency.optional || entries.contains(&format!("dep:{name}")))
                && (dependency.kind == DependencyKind::Normal
                    || dependency.kind == DependencyKind::Development && is_tested);
            let is_it = |it: &&&Package| it.manifest_path.parent() == dependency.path.as_deref();
            let Some(&sibling) = members.iter().find(is_it).filter(|_| is_used) else {
                continue;
            };
            let passed = entries.iter().filter_map(|it| it.split_once('/'));
            let passed = passed.filter(|it| it.0.trim_end_matches('?') == name);
            let default = if dependency.uses_default_features {
                "default"
            } else {
                ""
            };
            let all = passed.map(|it| it.1).chain([default]).map(str::to_owned);
            waiting.extend(
                all.chain(dependency.features.clone())
                    .map(|it| (sibling, it)),
            );
        }
    }
    for package in members {
        if let Some(entries) = on.get_mut(package.name.as_str()) {
            entries.retain(|it| package.features.contains_key(it));
        }
    }
    on
}
