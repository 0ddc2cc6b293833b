//! `expand --rustc`: rustc's own layout of a future, written as an `enum`.

use anyhow::{Result, bail};
use unawait_views::layout::enumeration;

use crate::input::Input;
use crate::project::{Flags, Project};
use crate::rustc;

/// Prints an `enum` for each body that `name` means, or for all.
pub fn run(input: &Input, name: Option<&str>, flags: &Flags) -> Result<()> {
    let mut project = Project::open(Some(&input.file), input.edition, flags, true)?;
    // A wrong name should not cost a build.
    project.select(&project.bodies(), name)?;
    let build = rustc::build(&mut project, false)?;
    let bodies = project.bodies();
    let report = rustc::report(&project, &bodies, &build);
    let selected = project.select(&bodies, name)?.into_iter();
    let shown =
        selected.filter(|&at| report.errors.is_empty() || report.facts[at].states().is_some());
    let enums: Vec<_> = shown
        .map(|at| enumeration(bodies[at], &report.facts[at]))
        .collect();
    if bodies.is_empty() {
        crate::output::warn("there is no async fn, block or closure here");
    }
    crate::output::print(&enums.join("\n"))?;
    match &report.errors[..] {
        [] => Ok(()),
        errors => bail!(errors.join("\n       ")),
    }
}
