//! Gives each move of a part its drop flag, and each `match` that moves its enum.

use std::collections::{BTreeMap, HashMap};

use syn::{Ident, Pat};

use crate::flow::graph::{Event, Move};
use crate::ir::usage::{How, Matcher, Usages};
use crate::ir::{Program, Use, Var, pattern};
use crate::plan::{Action, Actions, Facts};
use crate::syntax;

/// The drop flags that a variable can have for its parts.
const MOST_FLAGS: usize = 64;

/// Each of these flags doubles the size of a replay.
const MOST_IN_VARIANT: usize = 8;

#[derive(Default)]
pub struct Flags {
    pub of_site: HashMap<usize, Flag>,
    /// The sites of each variable that has any.
    pub of_variable: BTreeMap<Var, Vec<usize>>,
}

/// A site that may take a part of a variable in the frame.
pub struct Flag {
    /// The number of its first flag among the variable's.
    pub index: usize,
    /// What each of its flags stands for. Only a pattern has bindings, and perhaps several flags.
    pub bindings: Vec<Vec<Var>>,
    /// The sites that may have been passed before it.
    pub earlier: Vec<usize>,
}

/// `sites` are those at which closures take parts.
pub fn flags(facts: &Facts, actions: &Actions, mut sites: Vec<usize>) -> syn::Result<Flags> {
    for (&mention, action) in actions {
        match action {
            Action::Part(site) | Action::LastCall(Some(site)) => sites.push(*site),
            Action::Extract(_) if hides_its_side(facts, mention) => {
                let cause = "cannot tell later which side of this `|` has matched: \
                    give each side an arm of its own";
                return Err(facts.refusal(mention, cause));
            }
            Action::Extract(bindings) => sites.extend(bindings),
            _ => {}
        }
    }
    sites.sort_unstable();
    let mut flags = Flags::default();
    for site in sites {
        let (mention, node) = (facts.site(site).mention, facts.site(site).node);
        let others = flags.of_variable.entry(mention.var).or_default();
        let last = others.last().map(|it| &flags.of_site[it]);
        let index = last.map_or(0, |it| it.index + it.bindings.len());
        let bindings = match &facts.site(site).kind {
            Move::Pattern { pat, .. } => pattern::siblings(pat),
            _ => vec![Vec::new()],
        };
        if index + bindings.len() > MOST_FLAGS || bindings.len() > MOST_IN_VARIANT {
            let cause = format!(
                "cannot follow more than {MOST_FLAGS} moves out of one variable, or \
                {MOST_IN_VARIANT} patterns in one variant: take it apart with one `let`"
            );
            return Err(facts.refusal(mention, &cause));
        }
        others.push(site);
        let is_twin = |it: &usize| {
            facts
                .program
                .twins
                .contains(&(facts.site(*it).mention, mention))
        };
        let earlier = facts
            .moves
            .taken(node, mention.var)
            .filter(|it| !is_twin(it))
            .collect();
        flags.of_site.insert(
            site,
            Flag {
                index,
                bindings,
                earlier,
            },
        );
    }
    Ok(flags)
}

/// A replay must take the same side of a `|` inside a pattern, or it would forget the wrong `x`.
/// It has no guard to reject `(Some(x), _) | (_, Some(x))`, and in `(1, x, _) | (_, _, x)` the
/// number may have changed since.
fn hides_its_side(facts: &Facts, mention: Use) -> bool {
    let Some(How::Matched {
        patterns, guarded, ..
    }) = facts.usages.how(mention)
    else {
        return false;
    };
    let chooses = |pat: &Pat| pattern::chooses_bindings(pat) && !pattern::moved_by(pat).is_empty();
    guarded.iter().flat_map(pattern::alternatives).any(chooses)
        || (patterns.iter().flat_map(pattern::alternatives)).any(pattern::chooses_by_test)
}

/// The assignments such as `cart.items = more`, where something may have been moved out of that
/// field.
pub fn refills(facts: &Facts, flags: &Flags) -> syn::Result<Actions> {
    let mut refills = Actions::new();
    for (node, event) in facts.graph.nodes.iter().map(|node| &node.event).enumerate() {
        let is_assigned = |mention| matches!(facts.usages.how(mention), Some(How::Assigned));
        // The graph has `*guard = ..` as a read, since it may go through a `DerefMut`.
        let (mention, path, is_direct) = match event {
            Event::Write(mention, path) => (*mention, path, true),
            Event::Read(mention, path) if is_assigned(*mention) => (*mention, path, false),
            _ => continue,
        };
        let all = flags.of_variable.get(&mention.var).into_iter().flatten();
        let touching = all.filter(|&&it| !path.is_empty() && facts.site(it).touches(path));
        let (inside, others): (Vec<usize>, Vec<usize>) =
            touching.partition(|&&it| is_direct && facts.site(it).path.starts_with(path));
        // The flags know best what has moved. Without a refill, the check asks whether all is there.
        let is_taken = |site: &usize| facts.moves.taken(node, mention.var).any(|it| it == *site);
        // Where a part around it was taken whole, it was only copied, or rustc would refuse this.
        let is_whole =
            |it: usize| matches!(facts.site(it).kind, Move::Value { .. } | Move::Receiver);
        if others.iter().any(|it| is_taken(it) && !is_whole(*it)) {
            let cause = "cannot tell whether this field has been moved: \
                move it on its own, as in `let part = whole.field`";
            return Err(facts.refusal(mention, cause));
        }
        if inside.iter().any(is_taken) {
            refills.insert(mention, Action::Refill(inside, others));
        }
    }
    Ok(refills)
}

/// An enum that carries what a pattern has bound out of a variable in the frame.
///
/// Rust cannot move out of a pointer. So one `match` reads the bindings and gives them as a variant
/// of this enum, and a second has the user's arms.
pub struct Bound {
    pub name: Ident,
    /// One for each arm, with the number of its bindings. After an `if let` the last is for a miss.
    pub variants: Vec<(Ident, usize)>,
}

/// By the mention of the matched variable. A pattern that cannot fail needs only a tuple.
pub fn enums(program: &mut Program, usages: &Usages, actions: &Actions) -> BTreeMap<Use, Bound> {
    let mut enums = BTreeMap::new();
    for (&mention, action) in actions {
        let (Action::Extract(_), Some(How::Matched { patterns, by, .. })) =
            (action, usages.how(mention))
        else {
            continue;
        };
        let missed = matches!(by, Matcher::IfLet | Matcher::LetElse).then(|| syn::parse_quote!(_));
        let mut variants: Vec<(Ident, usize)> = Vec::new();
        for pat in patterns.iter().chain(&missed) {
            let is_taken = |name: &str| variants.iter().any(|(other, _)| other == name);
            let stem = stem(pat).filter(|name| syntax::is_capitalised(name) && *name != "Self");
            let name =
                syntax::unused_name(&stem.map_or("Other".into(), Ident::to_string), is_taken);
            variants.push((name, pattern::bindings(pat).len()));
        }
        if variants.len() > 1 {
            let name = program.names.fresh("Bound");
            enums.insert(mention, Bound { name, variants });
        }
    }
    enums
}

/// `Save` for `Some(Job::Save(path))`.
fn stem(pat: &Pat) -> Option<&Ident> {
    match pattern::bare(pat) {
        Pat::TupleStruct(variant) => match variant.elems.first() {
            Some(inner @ (Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Path(_))) => stem(inner),
            _ => Some(syntax::last_name(&variant.path)),
        },
        Pat::Struct(variant) => Some(syntax::last_name(&variant.path)),
        Pat::Path(variant) => Some(syntax::last_name(&variant.path)),
        Pat::Ident(name) => Some(&name.ident),
        _ => None,
    }
}
