//! One command line of rustc: noted while cargo builds, and run again later with other flags.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::project::{Configuration, Crate, canonical};

/// Tells this program that cargo runs it in place of rustc, and names the folder for the notes.
const FOLDER: &str = "UNAWAIT_INVOCATIONS";
/// A hash of each variable that cargo inherits. Those may hold secrets, and are not written down.
const INHERITED: &str = "UNAWAIT_INHERITED";
/// The file that holds an invocation, in a folder of its own.
pub const FILE: &str = "invocation.json";

/// How cargo ran rustc on one crate.
#[derive(Serialize, Deserialize)]
pub struct Invocation {
    /// The compiler.
    pub program: PathBuf,
    /// The folder that it ran in.
    pub folder: PathBuf,
    arguments: Vec<String>,
    /// The variables that cargo set, such as `OUT_DIR`.
    pub environment: Vec<(String, String)>,
}

/// Makes `cargo` run this program in place of rustc, for the crates of the workspace.
pub fn intercept(cargo: &mut Command, folder: &Path) -> Result<()> {
    let inherited: Vec<_> = env::vars_os().map(|variable| hash(&variable)).collect();
    cargo
        .env("RUSTC_WORKSPACE_WRAPPER", env::current_exe()?)
        // A cache such as sccache would answer without running us.
        .env("RUSTC_WRAPPER", "")
        .env(FOLDER, folder)
        .env(INHERITED, inherited.join(" "));
    Ok(())
}

/// If cargo runs this program in place of rustc: notes the command line, and hands it on unchanged.
pub fn stand_in() -> Option<Result<ExitCode>> {
    let folder = PathBuf::from(env::var_os(FOLDER)?);
    let mut arguments = env::args_os().skip(1);
    let program = PathBuf::from(arguments.next()?);
    let arguments: Vec<_> = arguments.collect();
    let run = || {
        Invocation::current(&program, &arguments)?.save(&folder)?;
        let status = Command::new(&program).args(&arguments).status();
        let status = status.with_context(|| format!("cannot run {}", program.display()))?;
        Ok(ExitCode::from(status.code().map_or(1, |code| code as u8)))
    };
    Some(run())
}

/// A short name for a value, the same in each run of one build of this program.
pub fn hash(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl Invocation {
    fn current(program: &Path, arguments: &[OsString]) -> Result<Invocation> {
        let text = |text: &OsStr| text.to_string_lossy().into_owned();
        let inherited = env::var(INHERITED)?;
        let inherited: HashSet<_> = inherited.split(' ').collect();
        let environment = env::vars_os()
            .filter(|variable| !inherited.contains(hash(variable).as_str()))
            .map(|(name, value)| (text(&name), text(&value)))
            // The job server that this names ends with cargo.
            .filter(|(name, _)| !["CARGO_MAKEFLAGS", FOLDER, INHERITED].contains(&name.as_str()));
        let mut words = Vec::new();
        for argument in arguments.iter().map(|each| text(each)) {
            // Cargo puts a very long command line in a file.
            match argument.strip_prefix('@') {
                Some(file) => words.extend(fs::read_to_string(file)?.lines().map(str::to_owned)),
                None => words.push(argument),
            }
        }
        Ok(Invocation {
            program: program.to_owned(),
            folder: canonical(&env::current_dir()?),
            arguments: words,
            environment: environment.collect(),
        })
    }

    /// Writes it down, unless cargo only asks rustc about itself.
    fn save(&self, folder: &Path) -> Result<()> {
        let Some(identity) = self.option("-C", "metadata=") else {
            return Ok(());
        };
        let folder = folder.join(hash(&(identity, self.option("--out-dir", ""))));
        // The answers that are kept in there are about the crate as it was.
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        Ok(fs::write(folder.join(FILE), serde_json::to_vec(self)?)?)
    }

    /// The command line for a file that belongs to no package, and so uses only std.
    pub fn of_loose(each: &Crate) -> Invocation {
        let edition = format!("--edition={}", each.edition);
        let root = each.root.file_name().unwrap_or_default().to_string_lossy();
        let arguments = [
            "--crate-name",
            &each.name,
            &edition,
            &root,
            "--crate-type=lib",
        ];
        Invocation {
            program: env::var_os("RUSTC").unwrap_or("rustc".into()).into(),
            folder: each.root.parent().unwrap_or(&each.root).to_owned(),
            arguments: arguments.map(str::to_owned).to_vec(),
            environment: Vec::new(),
        }
    }

    /// What follows `prefix` in each value of `flag`.
    fn options<'a>(&'a self, flag: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let pairs = self.arguments.windows(2).filter(move |it| it[0] == flag);
        pairs.filter_map(move |pair| pair[1].strip_prefix(prefix))
    }

    fn option<'a>(&'a self, flag: &'a str, prefix: &'a str) -> Option<&'a str> {
        self.options(flag, prefix).next()
    }

    /// The test mode and the features that it compiles with.
    pub fn configuration(&self) -> Configuration {
        let features = self.options("--cfg", "feature=");
        Configuration {
            test: self.arguments.iter().any(|each| each == "--test")
                || self.options("--cfg", "").any(|name| name == "test"),
            features: features.map(|it| it.trim_matches('"').to_owned()).collect(),
        }
    }

    /// The folder from which clippy would look upwards for its configuration.
    pub fn clippy_folder(&self) -> PathBuf {
        let set = |name: &str| Some(self.environment.iter().find(|it| it.0 == name)?.1.clone());
        let named = set("CLIPPY_CONF_DIR").or(env::var("CLIPPY_CONF_DIR").ok());
        self.folder
            .join(named.or(set("CARGO_MANIFEST_DIR")).unwrap_or_default())
    }

    /// Whether other crates can use what it compiles.
    pub fn is_library(&self) -> bool {
        self.option("--crate-type", "")
            .is_some_and(|it| it != "bin")
    }

    /// Whether it compiles this crate.
    pub fn compiles(&self, each: &Crate) -> bool {
        self.configuration().test == each.configuration.test
            && self.arguments.iter().any(|it| self.is_root(it, &each.root))
    }

    fn is_root(&self, argument: &str, root: &Path) -> bool {
        !argument.starts_with('-') && canonical(&self.folder.join(argument)) == root
    }

    /// Whether it wrote `file`, or the file that cargo copied to there.
    pub fn wrote(&self, file: &Path) -> bool {
        let (Some(folder), Some(name)) = (
            self.option("--out-dir", ""),
            self.option("--crate-name", ""),
        ) else {
            return false;
        };
        let name = format!(
            "{name}{}",
            self.option("-C", "extra-filename=").unwrap_or_default()
        );
        let extension = file.extension().unwrap_or_default();
        let mut own = [format!("lib{name}"), name].into_iter();
        own.any(|own| {
            let own = Path::new(folder).join(own).with_extension(extension);
            own == file || fs::read(own).is_ok_and(|own| fs::read(file).is_ok_and(|it| it == own))
        })
    }

    /// The same command for a copy of the crate, without the flags that say what to write.
    /// `copy_of` gives the path of a file's copy.
    pub fn command(&self, root: &Path, copy_of: impl Fn(&Path) -> PathBuf) -> Command {
        const LEFT_OUT: [&str; 6] = [
            "--emit",
            "--out-dir",
            "--error-format",
            "--json",
            "--cap-lints",
            "--remap-path-prefix",
        ];
        let mut command = Command::new(&self.program);
        command.current_dir(copy_of(&self.folder));
        command.envs(self.environment.iter().cloned());
        let mut arguments = self.arguments.iter().peekable();
        while let Some(argument) = arguments.next() {
            let is_incremental = |value: &&String| value.starts_with("incremental=");
            if LEFT_OUT.contains(&argument.as_str())
                || argument == "-C" && arguments.peek().is_some_and(is_incremental)
            {
                arguments.next();
            } else if Path::new(argument).is_absolute() && self.is_root(argument, root) {
                command.arg(copy_of(root));
            } else if !LEFT_OUT.contains(&argument.split('=').next().unwrap_or_default()) {
                command.arg(argument);
            }
        }
        command
    }
}
