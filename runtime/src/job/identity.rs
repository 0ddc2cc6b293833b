//! How messages name a job.

use std::fmt;
use std::panic::Location;

/// A job's number. The root of each `block_on` is 0, and jobs and scopes count up from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub(crate) u64);

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How a message names a job: ``job 3 "download" (`fetch`, spawned at src/main.rs:12:5)``.
#[derive(Clone, Debug)]
pub(crate) struct Identity {
    pub id: JobId,
    pub name: Option<String>,
    pub is_scope: bool,
    pub location: &'static Location<'static>,
    pub future_type: &'static str,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, location, .. } = self;
        match &self.name {
            Some(kind) if self.is_scope => return write!(f, "`{kind}` {id} (at {location})"),
            Some(name) => write!(f, "job {id} {name:?} (")?,
            None => write!(f, "job {id} (")?,
        }
        if let Some(function) = function_in(self.future_type) {
            write!(f, "`{function}`, ")?;
        }
        write!(f, "spawned at {location})")
    }
}

/// The function in which an `async` body stands, read from the name of its type. Such names have no
/// fixed form, so this serves messages only.
fn function_in(future_type: &str) -> Option<&str> {
    let (path, _) = future_type.split_once("::{{closure}}")?;
    let mut depth = 0;
    let end = path.rfind(|c| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        depth == 0 && c != '<'
    })?;
    let path = path.get(..=end).unwrap_or(path);
    path.rsplit("::").next()
}
