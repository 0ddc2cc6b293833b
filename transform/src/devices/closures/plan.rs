//! What each closure and `async` block gets of the variables that stay in the frame.
//!
//! Rust decides what a closure captures from types, which a macro does not have. So each way
//! here either lets rustc make that decision again, or does not compile if it is the wrong one.

use std::collections::{HashMap, HashSet};

use fixedbitset::FixedBitSet;
use syn::Expr;

use super::borrowing::borrowing;
use super::find::{self, Found};
use super::named::{Named, names_whole, nodes_of, sites_of};
use super::ways::{Closure, Way};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Use, Var, query};
use crate::plan::{Facts, Mode};
use crate::syntax::is_move;

#[derive(Default)]
pub struct Captures {
    /// By the closure's first mention, and the number of closures around it.
    closures: HashMap<(Use, usize), Closure>,
    /// The variables of each [`Way::InBlock`], with the node from which on they are in their blocks.
    pub leftovers: Vec<(Var, usize)>,
    /// The sites at which a closure is made.
    pub sites: HashSet<usize>,
    /// The mentions in a known macro for which alone a closure takes something. If the macro is a
    /// `debug!` that throws its arguments away, it does not.
    pub relied_on: HashSet<Use>,
    /// Each `job` of a `move || unknown!(job.id)`. To give the macro that name, if the arm has another, the
    /// closure would have to take all of it.
    pub need_their_names: Vec<Use>,
    /// For each site of a [`Way::Duplicated`], the uses that decide what the closure takes.
    pub replays: HashMap<usize, Vec<Usage>>,
}

impl Captures {
    pub fn of(&self, closure: &Expr, depth: usize) -> Option<&Closure> {
        let first = *query::mentions(closure).first()?;
        self.closures.get(&(first, depth))
    }

    pub fn all(&self) -> impl Iterator<Item = &Closure> {
        self.closures.values()
    }

    /// The sites that need a drop flag.
    pub fn flagged(&self) -> Vec<usize> {
        let fields = self.all().flat_map(|closure| &closure.fields);
        fields.chain(self.replays.keys()).copied().collect()
    }
}

/// The variables that must stay in the frame, for the sake of a [`Way::InBlock`].
pub fn wanted_in_place(facts: &Facts, closures: &[Found]) -> FixedBitSet {
    let is_wanted = |it: &Named| it.is_opaque() && (it.can_go_in_block() || it.may_be_part());
    let mut wanted = FixedBitSet::new();
    for found in closures {
        let all = Named::by(facts, found);
        // With no label after the closure, what it leaves of a variable can stay on the stack.
        if (all.iter()).any(|it| (is_wanted(it) || it.may_lose_part()) && it.meets_label()) {
            wanted.extend(all.iter().map(|named| named.first.var.0));
        }
    }
    wanted
}

pub fn captures(facts: &Facts, closures: &[Found], modes: &[Mode]) -> syn::Result<Captures> {
    let mut captures = Captures::default();
    for found @ &Found { expr, .. } in closures {
        let Some(&key) = query::mentions(expr).first() else {
            continue;
        };
        captures.sites.extend(sites_of(facts, expr));
        let is_framed = |it: &Named| {
            modes[it.first.var.0] == Mode::InPlace && !it.any(|usage| usage.around.in_own_guard)
        };
        let (framed, direct): (Vec<_>, _) =
            Named::by(facts, found).into_iter().partition(is_framed);
        let has_move = query::contains(expr, is_move);
        let in_part = framed
            .iter()
            .chain(&direct)
            .filter(|it| has_move && it.has_field_in_macro());
        captures.need_their_names.extend(in_part.map(|it| it.first));
        let mut closure = match is_move(expr) {
            true => owning(facts, &framed)?,
            // What a closure in a block borrows, rustc checks only in the check. So it may hold nothing
            // of the stack, and must not become `move`, since it would then own more than it does there.
            false => match borrowing(facts, found, &framed, &direct, direct.is_empty()) {
                moved if moved.adds_move => borrowing(facts, found, &framed, &direct, false),
                closure => closure,
            },
        };
        let is_lent = !is_move(expr)
            && !facts.program.has_own_results
            && closure.those(&Way::InBlock).count() > 0;
        closure.erased = is_lent.then(|| {
            facts
                .program
                .names
                .word(&format!("closure_type_{}", key.id))
        });
        let mut indirect = Vec::new();
        for (Use { var, .. }, way) in &closure.ways {
            let usages = Vec::from_iter(facts.usages.within(expr, *var).into_iter().cloned());
            let is_taken = matches!(way, Way::Duplicated(_) | Way::Used)
                || *way == Way::Taken && !is_move(expr);
            if is_taken && !facts[*var].is_quiet() {
                captures.relied_on.extend(only_in_macros(&usages));
            }
            if let Way::Duplicated(site) = way {
                let fields = usages.iter().filter(|it| is_field_value(it));
                closure.apart.extend(fields.map(|it| it.place.clone()));
                captures.replays.insert(*site, usages);
            } else if way.is_lent() || *way == Way::Used {
                indirect.push(*var);
            }
        }
        // The machine gives them to the inner closure even if that only seems to name them.
        let given = inner(facts, expr, 1, &indirect, &mut captures);
        closure.borrows_whole.extend(given);
        let made = nodes_of(facts, expr).1;
        (captures.leftovers).extend(closure.those(&Way::InBlock).map(|var| (var, made)));
        captures.closures.insert((key, 0), closure);
    }
    Ok(captures)
}

/// The mentions in macros whose places nothing else names.
fn only_in_macros(usages: &[Usage]) -> impl Iterator<Item = Use> {
    let covers = |other: &Usage, it: &Usage| {
        !other.around.in_macro && it.place.path.starts_with(&other.place.path)
    };
    let alone = usages
        .iter()
        .filter(move |it| !usages.iter().any(|other| covers(other, it)));
    alone.map(|it| it.place.root)
}

/// A `move` closure inside another must get the value, and not our reference to it. This gives the
/// variables that one takes so.
fn inner(
    facts: &Facts,
    outer: &Expr,
    depth: usize,
    indirect: &[Var],
    captures: &mut Captures,
) -> Vec<Var> {
    let mut taken = Vec::new();
    for expr in find::inside(facts.program, outer) {
        match query::mentions(expr).first() {
            Some(_) if !is_move(expr) => {
                taken.extend(inner(facts, expr, depth + 1, indirect, captures))
            }
            Some(&key) => {
                let closure = captures.closures.entry((key, depth)).or_default();
                for first in find::captured(facts.program, expr) {
                    let usages = facts.usages.within(expr, first.var);
                    let is_whole = usages.iter().any(|usage| names_whole(facts, usage));
                    let way = if is_whole { Way::Taken } else { Way::Read };
                    closure
                        .ways
                        .extend(indirect.contains(&first.var).then_some((first, way)));
                }
                taken.extend(closure.those(&Way::Taken));
            }
            None => {}
        }
    }
    taken
}

/// A closure with `move`.
fn owning(facts: &Facts, framed: &[Named]) -> syn::Result<Closure> {
    let mut closure = Closure::default();
    for named @ &Named { first, .. } in framed {
        let is_evident = |usage: &Usage| names_whole(facts, usage) && !usage.around.in_macro;
        let way = match named.sites.first() {
            _ if facts[first.var].role == Role::View => Way::Read,
            _ if facts[first.var].shape.is_copy() => Way::Copied,
            Some(_) if named.is_pointer_to_fields() => Way::Taken,
            Some(&site) if facts.site(site).is_partial() => Way::Duplicated(site),
            Some(_) if named.is_opaque() && named.can_go_in_block() => Way::InBlock,
            Some(_) if named.is_opaque() && named.may_be_part() => {
                let cause = "cannot tell what this closure takes of the variable: \
                    move that part out with `let` first";
                return Err(facts.refusal(first, cause));
            }
            Some(_) => Way::Taken,
            None if named.any(is_evident) => Way::Reused,
            None if named.any(|usage| names_whole(facts, usage)) => Way::Copied,
            None => Way::Read,
        };
        // That `move || pair.0` takes all of `pair` is true only if the edition is 2018.
        let is_bare = |it: &Usage| {
            it.place.path.is_empty() && !matches!(it.how, How::Matched { .. } | How::Base(..))
        };
        let is_old = facts.program.edition.captures_whole();
        let is_taken = named.any(|it| is_evident(it) && (!is_old || is_bare(it)));
        if way == Way::Taken && (!is_taken || named.may_be_hidden()) {
            closure.guessed.push(first.var);
        }
        closure.ways.push((first, way));
    }
    Ok(closure)
}

fn is_field_value(usage: &Usage) -> bool {
    matches!(usage.how, How::Value) && !usage.place.is_whole() && !usage.place.indexed
}
