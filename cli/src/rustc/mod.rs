//! Asks rustc itself how it lays out each future of a project, and whether that is `Send`.
//!
//! Cargo first builds the project as it is, while we note each command line (`build`). Those are
//! then run again on an edited copy of the source (`edits`, `copy`, `runs`). What rustc prints is
//! promised by nobody, so two of its outputs are read (`mir`, `sizes`) and must agree (`layout`).

mod answer;
mod build;
mod edits;
mod invocation;
mod layout;
mod made;
mod mir;
mod refusals;
mod runs;
mod sizes;

use std::collections::{HashMap, HashSet};

use unawait_views::facts::{Facts, Owners, Place, Report};
use unawait_views::source::{Body, Extent};

pub use build::{Build, run as build};
pub use invocation::stand_in;

use crate::project::Project;

/// Asks about each crate of a build.
pub fn report(project: &Project, bodies: &[Body], build: &Build) -> Report {
    let mut report = Report {
        version: None,
        facts: bodies.iter().map(|_| Facts::default()).collect(),
        errors: Vec::new(),
        forbidden: vec![Vec::new(); project.paths().len()],
        strays: Vec::new(),
        by_type: HashMap::new(),
    };
    if !build.succeeded {
        report
            .errors
            .push("the build failed, so rustc gave no sizes for what it rejected".to_owned());
    }
    let (mut exported, owners) = (answer::Exported::default(), Owners::new(bodies));
    // A library comes before the programs that use it.
    let mut units: Vec<_> = build.units.iter().collect();
    units.sort_by_key(|unit| !unit.invocation.is_library());
    for unit in units {
        match answer::of(project, bodies, unit, &mut exported) {
            Ok(answer) => {
                for &file in &project.crates[unit.index].files {
                    report.forbidden[file].extend(answer.forbidden.iter().cloned());
                }
                add(&mut report, answer, unit.compiled, bodies, &owners);
            }
            Err(error) => report.errors.push(format!("{error:#}")),
        }
    }
    report.errors.dedup();
    // A library is compiled once more for its tests.
    let mut seen = HashSet::new();
    report
        .strays
        .retain(|it| seen.insert((it.name.clone(), it.place, it.bytes)));
    for facts in &mut report.facts {
        facts
            .instances
            .sort_by(|a, b| (b.bytes, &a.name).cmp(&(a.bytes, &b.name)));
        facts
            .instances
            .dedup_by(|a, b| (a.bytes, &a.name) == (b.bytes, &b.name));
    }
    report
}

fn add(
    report: &mut Report,
    answer: answer::Answer,
    compiled: bool,
    bodies: &[Body],
    owners: &Owners,
) {
    if answer.has_twins {
        crate::output::warn(
            "this crate does not compile without #[suspend], so each annotated function is \
             measured as a plain copy that still calls the annotated ones",
        );
    }
    report.version = Some(answer.version);
    for (body, states) in answer.compiled {
        report.facts[body].written = Some(states);
    }
    for (body, instance) in answer.instances {
        report.by_type.insert(instance.name.clone(), body);
        report.facts[body].instances.push(instance);
    }
    report.strays.extend(answer.strays);
    // Silence means `Send` only if no other error can have kept rustc from asking.
    for body in answer.probed.into_iter().filter(|_| compiled) {
        let own = answer.broken.iter().find(|it| it.0 == body).map(|it| &it.1);
        let facts = &mut report.facts[body];
        match own.or(answer.errors.others.first().map(|it| &it.message)) {
            Some(error) => {
                facts.unasked = Some(format!("our question to rustc does not compile: {error}"))
            }
            None => facts.send = facts.send.or(facts.written.is_some().then_some(true)),
        }
    }
    for refusal in answer.errors.refusals {
        // An error in the user's own code does not name a body, but its value stands in one.
        let spawned = || spawned_at(refusal.asked?, bodies);
        let Some(body) = refusal
            .probe
            .or_else(spawned)
            .or_else(|| owners.of(refusal.value?))
        else {
            continue;
        };
        let facts = &mut report.facts[body];
        match refusal.parameters(&bodies[body].function.context.generics) {
            none if none.is_empty() => facts.refusals.push(refusal),
            parameters => facts.send_depends_on.extend(parameters),
        }
        facts.send = (!facts.refusals.is_empty()).then_some(false);
    }
}

/// The block that `call` is, or has as its only argument. rustc says only once that a block is not
/// `Send`, so where `spawn(async { .. })` has asked, the block's probe gets no answer of its own.
fn spawned_at(call: Place, bodies: &[Body]) -> Option<usize> {
    let is_inside = |it: &Body| it.file == call.file && call.extent.contains(it.function.extent());
    let index = bodies.iter().position(is_inside)?;
    let (source, block) = (bodies[index].source, bodies[index].function.extent());
    let between = |start, end| source.excerpt(Extent { start, end });
    let before = between(call.extent.start, block.start);
    let after = between(block.end, call.extent.end).replace(',', "");
    (matches!(after.trim(), "" | ")") && !before.contains(',')).then_some(index)
}
