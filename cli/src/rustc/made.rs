//! Tells which of the project's bodies each of rustc's coroutines was made of.

use std::collections::{HashMap, HashSet};

use syn::ext::IdentExt;
use unawait_views::facts::{Owners, Place, Stray, types};
use unawait_views::source::{Body, Extent, Form};

use super::edits::TWIN_SUFFIX;
use super::layout;
use super::mir::Coroutine;
use super::runs::Printed;

/// The coroutines that rustc made of one body, by their positions in a list.
pub struct Made {
    /// The one that a call gives.
    pub outer: usize,
    /// The one that holds the body's text: another, under an attribute such as `#[instrument]`.
    pub inner: usize,
}

/// The coroutines of each body that has any.
pub fn by_body(bodies: &[Body], coroutines: &[Coroutine]) -> HashMap<usize, Made> {
    let tree = Owners::new(bodies);
    let (mut own, mut wrappers) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for (index, coroutine) in coroutines.iter().enumerate() {
        let Some(place) = coroutine.place else {
            continue;
        };
        let owners = std::iter::successors(tree.of(place), |&at| tree.around(at));
        // A closure's body may be a block, and then the two have one place.
        if let Some(owner) = owners
            .take(2)
            .find(|&at| is_own(&bodies[at], coroutine, place))
        {
            own.insert(owner, index);
        } else if let Some(owner) = tree.of(place)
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

/// The coroutines that no body accounts for. One that has no place in the user's text gets `nowhere`.
pub fn strays(bodies: &[Body], printed: &Printed, nowhere: Option<Place>) -> Vec<Stray> {
    let (tree, made) = (Owners::new(bodies), by_body(bodies, &printed.coroutines));
    let known: HashSet<_> = made.values().flat_map(|it| [it.outer, it.inner]).collect();
    let stray = |(_, coroutine): (usize, &Coroutine)| {
        let inner = coroutine.upvars.iter().chain(&coroutine.saved);
        let place = coroutine
            .place
            .or(inner.filter_map(|it| it.place).next())
            .or(nowhere)?;
        // An attribute or an `async` closure may wrap a body in more than one coroutine.
        let is_wrapper = tree.of(place).is_some_and(|at| {
            let function = bodies[at].function;
            function.rewriters().next().is_some() || function.extent().end == place.extent.end
        });
        if is_wrapper && coroutine.function_name().is_none() {
            return None;
        }
        // Its generic parameters are not known. rustc prints other types with their paths.
        let parts = coroutine.name.split_once('<').map_or("", |it| it.1);
        let words = parts.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
        let is_parameter =
            |it: &&str| !it.contains(':') && it.starts_with(char::is_uppercase) || *it == "impl";
        let generics = Vec::from_iter(words.filter(is_parameter).map(str::to_owned));
        let instances = printed.sizes.coroutines.iter();
        let instances =
            instances.filter(|it| types::is_instance(&it.name, &coroutine.name, &generics));
        let bytes = instances.map(|it| it.bytes).max();
        Some(Stray {
            name: coroutine.name.clone(),
            place,
            bytes: bytes.unwrap_or_else(|| {
                layout::written(coroutine, &printed.sizes, &generics).least_bytes()
            }),
            is_exact: bytes.is_some(),
            types: coroutine
                .saved
                .iter()
                .filter_map(|it| it.ty.clone())
                .collect(),
        })
    };
    let all = printed.coroutines.iter().enumerate();
    all.filter(|it| !known.contains(&it.0))
        .filter_map(stray)
        .collect()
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
