//! Tells which of the project's bodies a place, or one of rustc's coroutines, belongs to.

use std::collections::HashMap;

use syn::ext::IdentExt;

use super::copy::Place;
use super::edits::TWIN_SUFFIX;
use super::mir::Coroutine;
use crate::project::Body;
use crate::source::{Extent, Form};

/// The bodies of a project, to be found by place.
pub struct Owners {
    /// The place of each body, and the position of the body around it.
    bodies: Vec<(Place, Option<usize>)>,
}

/// The coroutines that rustc made of one body, by their positions in a list.
pub struct Made {
    /// The one that a call gives.
    pub outer: usize,
    /// The one that holds the body's text: another, under an attribute such as `#[instrument]`.
    pub inner: usize,
}

impl Owners {
    /// Takes the bodies in the order of the source.
    pub fn new(bodies: &[Body]) -> Owners {
        let mut owners = Owners { bodies: Vec::new() };
        for body in bodies {
            let place = Place {
                file: body.file,
                extent: body.function.extent(),
            };
            owners.bodies.push((place, owners.of(place)));
        }
        owners
    }

    /// The innermost body around a place.
    pub fn of(&self, place: Place) -> Option<usize> {
        let start = |place: &Place| (place.file, place.extent.start);
        let after = (self.bodies).partition_point(|(body, _)| start(body) <= start(&place));
        let mut outwards = std::iter::successors(after.checked_sub(1), |&at| self.bodies[at].1);
        outwards.find(|&at| {
            let (body, _) = self.bodies[at];
            body.file == place.file && body.extent.contains(place.extent)
        })
    }

    /// The body that this one stands in.
    pub fn around(&self, body: usize) -> Option<usize> {
        self.bodies[body].1
    }

    /// The coroutines of each body that has any.
    pub fn assign(&self, bodies: &[Body], coroutines: &[Coroutine]) -> HashMap<usize, Made> {
        let (mut own, mut wrappers) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (index, coroutine) in coroutines.iter().enumerate() {
            let Some(place) = coroutine.place else {
                continue;
            };
            let owners = std::iter::successors(self.of(place), |&at| self.around(at));
            // A closure's body may be a block, and then the two have one place.
            if let Some(owner) = owners
                .take(2)
                .find(|&at| is_own(&bodies[at], coroutine, place))
            {
                own.insert(owner, index);
            } else if let Some(owner) = self.of(place)
                && bodies[owner].function.rewriters().next().is_some()
                && coroutine.name.starts_with("{async block")
            {
                wrappers.entry(owner).or_default().push(index);
            }
        }
        let made = bodies.iter().enumerate().filter_map(|(at, body)| {
            let block = Extent::of(&body.function.item.block);
            let awaits = |&index: &usize| {
                let places = coroutines[index]
                    .suspensions
                    .iter()
                    .filter_map(|it| it.place);
                places
                    .filter(|it| block.contains(it.extent) && it.extent != block)
                    .count()
            };
            let (outer, wrappers) = (own.get(&at).copied(), wrappers.remove(&at));
            let inner = wrappers
                .into_iter()
                .flatten()
                .max_by_key(awaits)
                .or(outer)?;
            let outer = outer.unwrap_or(inner);
            Some((at, Made { outer, inner }))
        });
        made.collect()
    }
}

fn is_own(body: &Body, coroutine: &Coroutine, place: Place) -> bool {
    let function = body.function;
    match function.form {
        Form::Function => coroutine.function_name().is_some_and(|name| {
            function.item.sig.ident.unraw() == name.trim_end_matches(TWIN_SUFFIX)
        }),
        Form::Block => {
            coroutine.name.starts_with("{async block")
                && place.extent.start == function.extent().start
        }
        Form::Closure => {
            coroutine.name.starts_with("{async closure")
                && place.extent.end == function.extent().end
        }
    }
}
