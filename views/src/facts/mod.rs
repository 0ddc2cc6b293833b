//! What rustc says about a project's futures, as plain data. The command does the asking.

mod layout;
mod owners;
mod refusal;
pub mod types;
mod waits;
mod words;

use std::collections::{BTreeSet, HashMap};

pub use layout::{Field, Instance, Layout, Role, State, Stray, Written};
pub use owners::{Owners, Place};
pub use refusal::Refusal;
pub use waits::wait_of;
pub use words::{describe_instance, grouped, in_bytes};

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
    /// The futures that no body shows.
    pub strays: Vec<Stray>,
    /// The body behind the type of each future.
    pub by_type: HashMap<String, usize>,
}

/// What rustc says about one body.
#[derive(Default)]
pub struct Facts {
    /// Its states with types and no sizes, if it was compiled to the end.
    pub written: Option<Written>,
    /// Largest first. A generic body has one for each way in which it is used, so perhaps none.
    pub instances: Vec<Instance>,
    /// Why it is not `Send`, whatever its generic parameters are.
    pub refusals: Vec<Refusal>,
    /// Whether its future is `Send`, if rustc said.
    pub send: Option<bool>,
    /// Why it did not say.
    pub unasked: Option<String>,
    /// The generic parameters that must be `Send` or `Sync` for that.
    pub send_depends_on: BTreeSet<String>,
}

impl Report {
    /// The bodies whose futures a value of this type holds by name, with those futures.
    pub fn futures_in(&self, ty: &str) -> impl Iterator<Item = (usize, Vec<&Instance>)> {
        types::coroutines(ty).into_iter().filter_map(|name| {
            let body = *self.by_type.get(name)?;
            let instances = self.facts[body].instances.iter();
            Some((body, instances.filter(|it| it.name == name).collect()))
        })
    }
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

    /// The bytes that any instance has: those of the values whose types are known.
    pub fn least_bytes(&self) -> u64 {
        self.written.as_ref().map_or(0, Written::least_bytes)
    }

    /// The size of its largest instance.
    pub fn bytes(&self) -> Option<u64> {
        self.instances.first().map(|instance| instance.bytes)
    }
}
