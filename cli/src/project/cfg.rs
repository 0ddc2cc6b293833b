//! Judges a `#[cfg]` by what is known without a build: the features, whether this is a test, and the target.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Meta, Token};

/// What one crate is compiled with.
#[derive(Clone)]
pub struct Configuration {
    /// Whether `cfg(test)` holds.
    pub test: bool,
    /// The features that are on.
    pub features: BTreeSet<String>,
}

impl Configuration {
    /// Whether code under all these conditions may be compiled.
    pub fn allows(&self, conditions: &[Meta]) -> bool {
        all(conditions, &|it| self.has(it)) != Some(false)
    }

    /// Whether code under all these conditions is compiled on every platform.
    pub fn requires(&self, conditions: &[Meta]) -> bool {
        all(conditions, &|it| self.has(it)) == Some(true)
    }

    /// Whether any configuration allows them, as none does `#[cfg(false)]`.
    pub fn any_allows(conditions: &[Meta]) -> bool {
        all(conditions, &|_| None) != Some(false)
    }

    fn has(&self, option: &str) -> Option<bool> {
        match option.split_once('=') {
            Some(("feature", name)) => Some(self.features.contains(name.trim_matches('"'))),
            _ => (option == "test").then_some(self.test),
        }
    }
}

/// The platform that cargo would build for.
#[derive(Default)]
pub struct Target {
    /// Where cargo would run.
    pub working: PathBuf,
    /// The value of `--target`.
    pub triple: Option<String>,
    /// What `rustc --print cfg` says. It is asked only if a condition needs that.
    options: OnceCell<Option<String>>,
}

impl Target {
    /// Whether it may compile code under all these conditions.
    pub fn allows(&self, conditions: &[Meta]) -> bool {
        all(conditions, &|it| self.has(it)) != Some(false)
    }

    fn has(&self, option: &str) -> Option<bool> {
        // `target_feature` depends on the compiler's flags too.
        let is_fixed = option.starts_with("target_") && !option.starts_with("target_feature");
        if !is_fixed && option != "unix" && option != "windows" {
            return None;
        }
        let options = self.options.get_or_init(|| self.ask()).as_ref()?;
        Some(options.lines().any(|it| it == option))
    }

    fn ask(&self) -> Option<String> {
        let mut rustc = super::cargo::tool("rustc", &self.working);
        let named = self.triple.clone().or(env::var("CARGO_BUILD_TARGET").ok());
        match named
            .map(toml::Value::from)
            .or_else(|| self.working.ancestors().find_map(configured))
        {
            // With a list of targets, there is no one answer.
            Some(triple) => rustc.args(["--target", triple.as_str()?]),
            None => &mut rustc,
        };
        let output = rustc.arg("--print=cfg").output().ok()?;
        String::from_utf8(output.stdout)
            .ok()
            .filter(|_| output.status.success())
    }
}

/// `build.target` in one folder's configuration.
fn configured(folder: &Path) -> Option<toml::Value> {
    let text = fs::read_to_string(folder.join(".cargo/config.toml")).ok()?;
    text.parse::<toml::Table>()
        .ok()?
        .get("build")?
        .get("target")
        .cloned()
}

/// Whether all conditions hold, or `None` if that depends on an option of which `has` knows nothing.
/// That gets options as rustc prints them, such as `unix` and `target_os="linux"`.
fn all(conditions: &[Meta], has: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
    decide(false, conditions.iter().map(|it| holds(it, has)).collect())
}

fn holds(condition: &Meta, has: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
    let name = condition.path().get_ident()?.to_string();
    let list = match condition {
        Meta::Path(_) => return has(&name),
        Meta::NameValue(it) => return has(&format!("{name}={}", it.value.to_token_stream())),
        Meta::List(it) => it.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated),
    };
    let parts = Vec::from_iter(list.ok()?.iter().map(|it| holds(it, has)));
    match name.as_str() {
        "not" => parts.first()?.map(|holds| !holds),
        "all" | "any" => decide(name == "any", parts),
        _ => None,
    }
}

/// One part that holds decides an `any`, and one that does not decides an `all`.
fn decide(decisive: bool, parts: Vec<Option<bool>>) -> Option<bool> {
    match parts.contains(&Some(decisive)) {
        true => Some(decisive),
        false => (!parts.contains(&None)).then_some(!decisive),
    }
}
