//! Puts a future's layout together from rustc's dump and from its sizes.

use std::collections::HashMap;

use unawait_views::facts::{Field, Layout, Place, Role, State, Written};

use super::mir::{Coroutine, Local, Suspension};
use super::sizes::{self, Sized, Sizes};

/// `None` if the two do not describe the same states and fields.
pub fn join(coroutine: &Coroutine, sized: &Sized, sizes: &Sizes) -> Option<Layout> {
    let waiting = sized.variants.keys().filter(|it| it.starts_with("Suspend"));
    if waiting.count() != coroutine.suspensions.len() {
        return None;
    }
    let start = sized.variants.get("Unresumed")?.iter().map(|printed| {
        let name = printed.name.trim_start_matches("_ref__");
        let mut upvars = coroutine.upvars.iter();
        let local = upvars.find(|local| local.name.as_deref() == Some(name))?;
        Some(field(local, Some(printed), upvar_role(coroutine, local)))
    });
    let start: Vec<_> = start.collect::<Option<_>>()?;
    let states = states(coroutine, &start, &pair_up(coroutine, sized, sizes)?);
    let fits = states
        .iter()
        .all(|state| state.bytes() <= Some(sized.bytes));
    fits.then(|| Layout {
        name: sized.name.clone(),
        bytes: sized.bytes,
        start,
        states,
    })
}

/// The states of a coroutine, with the sizes that none of its `generics` has a say in.
pub fn written(coroutine: &Coroutine, sizes: &Sizes, generics: &[String]) -> Written {
    let upvars = coroutine.upvars.iter();
    let mut start: Vec<_> = upvars
        .map(|local| field(local, None, upvar_role(coroutine, local)))
        .collect();
    let mut states = states(coroutine, &start, &HashMap::new());
    for field in states
        .iter_mut()
        .flat_map(|it| &mut it.fields)
        .chain(&mut start)
    {
        let mut words = field
            .ty
            .split(|it: char| !it.is_alphanumeric() && it != '_');
        let is_generic = words.any(|word| generics.iter().any(|it| it == word));
        field.bytes = sizes.of(&field.ty).filter(|_| !is_generic);
    }
    let unsaved = coroutine.unsaved.iter();
    Written {
        states,
        start,
        unsaved: unsaved.map(|it| field(it, None, Role::Variable)).collect(),
    }
}

fn states(
    coroutine: &Coroutine,
    start: &[Field],
    printed: &HashMap<usize, &sizes::Field>,
) -> Vec<State> {
    let state = |(index, suspension): (usize, &Suspension)| {
        let saved = suspension.saved.iter().map(|saved| {
            let local = &coroutine.saved[*saved];
            field(local, printed.get(saved).copied(), role_of(local))
        });
        let mut fields: Vec<_> = saved.chain(start.iter().cloned()).collect();
        fields.sort_by_key(|field| std::cmp::Reverse(field.bytes));
        State {
            name: format!("Suspend{index}"),
            place: suspension.place,
            fields,
        }
    };
    coroutine
        .suspensions
        .iter()
        .enumerate()
        .map(state)
        .collect()
}

fn upvar_role(coroutine: &Coroutine, upvar: &Local) -> Role {
    let mut arguments = coroutine.closure_arguments.iter();
    match coroutine.function_name().is_some() || arguments.any(|it| Some(it) == upvar.name.as_ref())
    {
        true => Role::Argument,
        false => Role::Capture,
    }
}

fn role_of(local: &Local) -> Role {
    // rustc gives a drop flag the place of a body's closing brace.
    let is_brace = |Place { extent, .. }| extent.end == (extent.start.0, extent.start.1 + 1);
    match local.name.as_deref() {
        Some("__awaitee") => Role::Awaited,
        Some(_) => Role::Variable,
        None if local.ty.as_deref() == Some("bool") && local.place.is_none_or(is_brace) => {
            Role::DropFlag
        }
        None => Role::Temporary,
    }
}

fn field(local: &Local, printed: Option<&sizes::Field>, role: Role) -> Field {
    // Only the printed type has the generic parameters filled in.
    let ty = printed.and_then(|it| it.ty.clone()).or(local.ty.clone());
    Field {
        name: local.name.clone().filter(|_| role != Role::Awaited),
        role,
        ty: ty.unwrap_or_default(),
        bytes: printed.map(|printed| printed.bytes),
        place: local.place,
        dropped: local.dropped,
        borrowed: local.borrowed,
    }
}

/// Finds the printed field of each saved local. They have only their names in common, so where a
/// variable shadows another, the types and the other states have to tell which size is whose.
fn pair_up<'a>(
    coroutine: &Coroutine,
    sized: &'a Sized,
    sizes: &Sizes,
) -> Option<HashMap<usize, &'a sizes::Field>> {
    let mut groups = Vec::new();
    for (index, suspension) in coroutine.suspensions.iter().enumerate() {
        let mut by_name: HashMap<String, (Vec<usize>, Vec<&sizes::Field>)> = HashMap::new();
        for &saved in &suspension.saved {
            let name = coroutine.saved[saved].name.clone();
            let name = name.unwrap_or_else(|| format!(".coroutine_field{saved}"));
            by_name
                .entry(name.replace("r#", ""))
                .or_default()
                .0
                .push(saved);
        }
        let printed = sized.variants.get(&format!("Suspend{index}"))?.iter();
        for printed in printed.filter(|printed| !printed.upvar) {
            by_name
                .get_mut(&printed.name.replace("r#", ""))?
                .1
                .push(printed);
        }
        groups.extend(by_name.into_values());
    }
    if groups
        .iter()
        .any(|(saved, printed)| saved.len() != printed.len())
    {
        return None;
    }

    let mut paired: HashMap<usize, &sizes::Field> = HashMap::new();
    loop {
        let before = paired.len();
        for (open, printed) in &mut groups {
            open.retain(|&saved| {
                let known = paired.get(&saved).map(|known| known.bytes);
                let bytes = known.or_else(|| sizes.of(coroutine.saved[saved].ty.as_ref()?));
                let found = match printed.iter().all(|it| it.bytes == printed[0].bytes) {
                    true => Some(0),
                    false => printed.iter().position(|it| Some(it.bytes) == bytes),
                };
                paired.extend(found.map(|at| (saved, printed.remove(at))));
                found.is_none()
            });
        }
        groups.retain(|(open, _)| !open.is_empty());
        let is_down_to_one = groups.iter().any(|(open, _)| open.len() == 1);
        if paired.len() == before && !is_down_to_one {
            return Some(paired);
        }
    }
}
