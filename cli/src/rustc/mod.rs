//! Asks rustc itself how it lays out each future of a project, and whether that is `Send`.
//!
//! Cargo first builds the project as it is, while we note each command line (`build`). Those are
//! then run again on an edited copy of the source (`edits`, `copy`, `runs`). What rustc prints is
//! promised by nobody, so two of its outputs are read (`mir`, `sizes`) and must agree (`layout`).

mod answer;
mod build;
mod copy;
mod edits;
mod invocation;
mod layout;
mod mir;
mod owners;
mod refusals;
mod runs;
mod sizes;
pub mod types;
mod waits;
mod words;

use std::collections::{BTreeSet, HashMap};

pub use answer::Instance;
pub use build::{Build, run as build};
pub use copy::Place;
pub use invocation::stand_in;
pub use layout::{Field, Role, State};
pub use owners::Owners;
pub use refusals::Refusal;
pub use waits::wait_of;
pub use words::{describe_instance, grouped, in_bytes};

use crate::project::{Body, Project, forbidden_types};
use crate::source::Extent;

/// What rustc says about a project.
pub struct Report {
    /// The compiler's name and version, if it answered at all.
    pub version: Option<String>,
    /// What it says about each body, in the order of the bodies.
    pub facts: Vec<Facts>,
    /// Why some of it is missing.
    pub errors: Vec<String>,
    /// For each file, the types that its `clippy.toml` forbids to hold across an await.
    pub forbidden: Vec<Vec<String>>,
    /// The body behind the type of each future.
    by_type: HashMap<String, usize>,
}

/// What rustc says about one body.
#[derive(Default)]
pub struct Facts {
    /// Its states with types and no sizes, if it was compiled to the end.
    written: Option<layout::Written>,
    /// Largest first. A generic body has one for each way in which it is used, so perhaps none.
    pub instances: Vec<Instance>,
    /// Why it is not `Send`, whatever its generic parameters are.
    pub refusals: Vec<Refusal>,
    /// Whether its future is `Send`, if rustc said.
    pub send: Option<bool>,
    /// The generic parameters that must be `Send` or `Sync` for that.
    pub send_depends_on: BTreeSet<String>,
}

impl Facts {
    /// The states of its largest instance, or else without sizes. `None` if it was not compiled.
    pub fn states(&self) -> Option<&[State]> {
        let largest = self.instances.first().map(|it| &it.layout.states[..]);
        largest.or(self.written.as_ref().map(|it| &it.states[..]))
    }

    /// What that instance holds before it starts.
    pub fn start(&self) -> &[Field] {
        let largest = self.instances.first().map(|it| &it.layout.start);
        let start = largest.or(self.written.as_ref().map(|it| &it.start));
        start.map_or(&[], Vec::as_slice)
    }

    /// The variables that cross no await.
    pub fn unsaved(&self) -> &[Field] {
        self.written.as_ref().map_or(&[], |it| &it.unsaved)
    }

    /// The size of its largest instance.
    pub fn bytes(&self) -> Option<u64> {
        self.instances.first().map(|instance| instance.bytes)
    }
}

impl Report {
    /// Asks about each crate of a build.
    pub fn of(project: &Project, bodies: &[Body], build: &Build) -> Report {
        let mut report = Report {
            version: None,
            facts: bodies.iter().map(|_| Facts::default()).collect(),
            errors: Vec::new(),
            forbidden: project
                .paths()
                .iter()
                .map(|it| forbidden_types(it))
                .collect(),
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
        for unit in units.into_iter().filter(|_| !bodies.is_empty()) {
            match answer::of(project, bodies, unit, &mut exported) {
                Ok(answer) => report.add(answer, unit.compiled, bodies, &owners),
                Err(error) => report.errors.push(format!("{error:#}")),
            }
        }
        report.errors.dedup();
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

    fn add(&mut self, answer: answer::Answer, compiled: bool, bodies: &[Body], owners: &Owners) {
        if answer.has_twins {
            crate::warn(
                "this crate does not compile without #[suspend], so each annotated function is \
                 measured as a plain copy that still calls the annotated ones",
            );
        }
        self.version = Some(answer.version);
        for (body, states) in answer.compiled {
            self.facts[body].written = Some(states);
        }
        for (body, instance) in answer.instances {
            self.by_type.insert(instance.name.clone(), body);
            self.facts[body].instances.push(instance);
        }
        // Silence means `Send` only if no other error can have kept rustc from asking.
        let is_complete = compiled && answer.errors.others.is_empty();
        for body in answer.probed.into_iter().filter(|_| is_complete) {
            let facts = &mut self.facts[body];
            facts.send = facts.send.or(facts.written.is_some().then_some(true));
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
            let facts = &mut self.facts[body];
            match refusal.parameters(&bodies[body].function.context.generics) {
                none if none.is_empty() => facts.refusals.push(refusal),
                parameters => facts.send_depends_on.extend(parameters),
            }
            facts.send = (!facts.refusals.is_empty()).then_some(false);
        }
    }

    /// The bodies whose futures a value of this type holds by name, with those futures.
    pub fn futures_in(&self, ty: &str) -> impl Iterator<Item = (usize, Vec<&Instance>)> {
        types::coroutines(ty).into_iter().filter_map(|name| {
            let body = *self.by_type.get(name)?;
            let instances = self.facts[body].instances.iter();
            Some((body, instances.filter(|it| it.name == name).collect()))
        })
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
