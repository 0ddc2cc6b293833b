//! What each closure and `async` block gets of the variables that stay in the frame.
//!
//! Rust decides what a closure captures from types, which a macro does not have. So each way
//! here either lets rustc make that decision again, or does not compile if it is the wrong one.

use std::collections::{HashMap, HashSet};

use fixedbitset::FixedBitSet;
use syn::{Expr, Ident};

use super::find::{self, Calls, Found};
use super::named::{Named, names_whole, nodes_of, sites_of};
use crate::flow::graph::Move;
use crate::guess::closures;
use crate::ir::place::{self, Place, Step};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Shape, Use, Var, query};
use crate::plan::{Facts, Mode};
use crate::syntax::{infers_parameters, is_move};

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

#[derive(Default)]
pub struct Closure {
    /// Each with the closure's first mention of the variable.
    pub ways: Vec<(Use, Way)>,
    /// The sites of the fields that it uses by value, as in `|_| Bad(request.id)`.
    pub fields: Vec<usize>,
    /// It is made `move`, so that it owns what it is given.
    pub adds_move: bool,
    /// It is kept in a variable, and stays an `Fn` if it consumes a receiver.
    pub is_stored: bool,
    /// What must still be there once it has been made, since the machine only lends that.
    pub lent: Vec<Place>,
    /// The fields that it may move or reborrow, without taking what is around them.
    pub apart: Vec<Place>,
    /// The check has it borrow these variables themselves, and not only what they point to.
    pub borrows_whole: Vec<Var>,
    /// The variables that it takes although no syntax proves that. The check moves them.
    pub guessed: Vec<Var>,
    /// It may borrow the variable of a block, and so its lifetimes are erased. This names its new type.
    pub erased: Option<Ident>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Way {
    /// `|| list.len()`: its name stands for a reference, through which the closure captures as the
    /// source does.
    Lent(Reference),
    /// The same for a closure that we make `move` in 2018. Its name stands for its slot, so it stays `Copy`.
    Slot,
    /// The same in 2018, where a closure without `move` would borrow our reference's variable. It
    /// is made in a match guard, where the name is the slot itself.
    InFrame,
    /// `move || send(job)`, where nothing reads `job` afterwards.
    Taken,
    /// `move || show(id)`, where something does: it is a copy, unless that read cannot be reached.
    Reused,
    /// `move || println!("{id}")` likewise. The macro might ignore `id`, so rustc checks that it is
    /// `Copy`.
    Copied,
    /// `move || unknown!(job.id)` likewise, or the same without `move`. The closure is made in a match
    /// guard, where it can copy or borrow parts of a place and move none.
    Read,
    /// `move || send(job.text)`: it takes parts from a copy that is never dropped, at this site.
    Duplicated(usize),
    /// `|| send(job)`, which borrows `job` exactly if it is `Copy`.
    Used,
    /// `|| job.finish()` at these mentions, which takes `job` exactly if one of the calls consumes
    /// it.
    Receiver(Vec<Use>),
    /// `move || unknown!(job.text)`: it moves into a block that makes the closure, and that drops
    /// what is left in its turn.
    InBlock,
}

/// A `&mut` that a closure does not need would end the other borrows of its variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    Shared,
    Mutable,
    /// Mutable only if the variable is a `&mut` itself.
    ByType,
    /// `|| list.sort()`, where only its uses can tell a `&` from a `&mut`. Through an `Alias` the closure
    /// captures either as the source does, and so is `Copy` just if that is.
    ByUse,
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

impl Closure {
    /// The variables that it gets in this way.
    pub fn those(&self, way: &Way) -> impl Iterator<Item = Var> {
        (self.ways.iter()).filter_map(move |(mention, other)| (other == way).then_some(mention.var))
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

impl Way {
    fn is_lent(&self) -> bool {
        matches!(self, Way::Lent(_) | Way::Slot | Way::InFrame)
    }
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

/// A closure without `move`. It names some variables in the frame, and some `direct` ones on the
/// stack. Only if it `has_blocks` can a way be [`Way::InBlock`].
fn borrowing(
    facts: &Facts,
    found: &Found,
    framed: &[Named],
    direct: &[Named],
    has_blocks: bool,
) -> Closure {
    let (mut closure, calls) = (Closure::default(), found.calls);
    let reads = |usage: &Usage| matches!(usage.how, How::Shared | How::Formatted);
    let can_move = direct.iter().all(|it| is_moved_anyway(it) || it.all(reads));

    for named @ &Named { first, .. } in framed {
        let (way, fields) = without_move(named, found, has_blocks, can_move);
        match way {
            Way::Lent(_) => closure.fields.extend(fields),
            Way::Used | Way::Taken
                if named.may_be_hidden()
                    || !named.any(|it| is_whole_value(it) && !it.around.in_macro) =>
            {
                closure.guessed.push(first.var);
            }
            _ => {}
        }
        let taken = Vec::from_iter(closure.fields.iter().map(|&it| facts.site(it)));
        let taken = Vec::from_iter(taken.into_iter().filter(|it| it.mention.var == first.var));
        let is_taken = |usage: &Usage| {
            taken
                .iter()
                .any(|it| usage.place.path.starts_with(&it.path))
        };
        (closure.apart).extend(
            taken
                .iter()
                .map(|it| Place::at(it.mention, it.path.clone())),
        );
        let shape = &facts[first.var].shape;
        if (way.is_lent() || matches!(way, Way::Receiver(_)))
            && (!shape.is_reference() || named.any(is_tokens))
            && !shape.is_copy()
        {
            closure
                .lent
                .extend(named.places(|it| !it.only_reads() && !is_taken(it)));
        }
        closure.ways.push((first, way));
    }
    closure.is_stored = calls == Calls::Directly;
    let wants_move = |(_, way): &(Use, Way)| match way {
        Way::Receiver(_) => calls != Calls::Once,
        Way::InFrame => !framed
            .iter()
            .any(|it| it.any(|usage| usage.around.closures > 1)),
        Way::Used => facts.program.edition.captures_whole(),
        way => matches!(way, Way::Duplicated(_)),
    };
    closure.adds_move = can_move && closure.ways.iter().any(wants_move);
    if closure.adds_move {
        let in_frame = closure
            .ways
            .iter_mut()
            .zip(framed)
            .filter(|it| it.0.1 == Way::InFrame);
        let must_own = may_be_captured(facts, found);
        in_frame.for_each(|(it, named)| {
            it.1 = if must_own {
                Way::Lent(reference(named))
            } else {
                Way::Slot
            }
        });
        // Once it is `move`, it must get a reference to what it only reads of the stack.
        let read = direct.iter().filter(|it| !is_moved_anyway(it));
        (closure.ways).extend(read.map(|it| (it.first, Way::Lent(Reference::Shared))));
    }
    note_whole_borrows(&mut closure, framed);
    closure
}

/// How such a closure gets one variable, and the sites of the fields that it uses by value. It
/// `can_move` if `move` would change nothing there.
fn without_move(
    named: &Named,
    found: &Found,
    has_blocks: bool,
    can_move: bool,
) -> (Way, Vec<usize>) {
    let (facts, first) = (named.facts, named.first);
    if has_blocks && named.may_lose_part() {
        return (Way::InBlock, Vec::new());
    }
    let can_own_receiver = found.calls == Calls::Once || found.calls < Calls::Unseen && can_move;
    let (mut way, mut fields) = (Way::InFrame, Vec::new());
    if !facts.program.edition.captures_whole() {
        way = Way::Lent(reference(named));
    }
    let is_unique =
        |it: &Expr| matches!(it, Expr::Async(_)) || closures::seems_unique(facts.program, it);
    let is_unique = facts[first.var].origin.as_deref().is_some_and(is_unique);
    let has_inner_move = named.any(|usage| usage.around.inner_move);
    let can_go_in_block = || has_blocks && named.can_go_in_block();
    for &site in &named.sites {
        let is_around = |it: &Usage| reaches_from_outside(it, &facts.site(site).path);
        way = match &facts.site(site).kind {
            // rustc cannot yet say of a block or a `|| log.push(1)` in the same function that it is not `Copy`.
            Move::Capture | Move::InnerCapture if is_unique => Way::Taken,
            Move::Capture | Move::InnerCapture | Move::GuessedCapture => Way::Used,
            // With `move` it takes what the closure inside it does.
            Move::CaptureOfParts if can_move && !infers_parameters(found.expr) => {
                Way::Duplicated(site)
            }
            Move::Value { .. } if !has_inner_move && !named.any(is_around) => {
                fields.push(site);
                way
            }
            Move::Receiver if !has_inner_move && can_own_receiver => {
                named.undecided_calls().map_or(way, Way::Receiver)
            }
            Move::Value { .. } | Move::Patterned if can_go_in_block() => Way::InBlock,
            _ => way,
        };
    }
    (way, fields)
}

/// In the source, `|| peer.name()` may outlive the variable `peer`, if that is a reference. It cannot
/// where the machine's closure points to the slot.
fn note_whole_borrows(closure: &mut Closure, framed: &[Named]) {
    for (first, way) in &mut closure.ways {
        let is_in_tokens = |it: &Named| it.first == *first && it.any(is_tokens);
        let in_tokens = framed.iter().any(is_in_tokens);
        // An unknown macro gets its variable from a `match` of ours, which borrows all of it. Outside
        // the closure, that leaves the closure to capture what the source does.
        if in_tokens && !closure.adds_move && *way == Way::Lent(Reference::Shared) {
            *way = Way::Read;
        }
        let is_apart = |it: &Usage| {
            closure
                .apart
                .iter()
                .any(|field| field.root == it.place.root)
        };
        let is_named = !framed
            .iter()
            .any(|it| it.first == *first && it.all(is_apart));
        let holds_slot = matches!(
            way,
            Way::Receiver(_) | Way::Slot | Way::Lent(Reference::ByUse)
        ) || (closure.adds_move && is_named || in_tokens)
            && matches!(way, Way::Lent(_) | Way::Used);
        closure
            .borrows_whole
            .extend(holds_slot.then_some(first.var));
    }
}

/// For `|| { if let Job { id: 0, .. } = job {} send(job.text) }` rustc may capture all of `job`, so the
/// closure cannot get `text` on its own. Nor can it get the `count` of
/// `|| { tally.count += 1; show(tally.count) }` so, which may take a `DerefMut`.
fn reaches_from_outside(Usage { place, how, .. }: &Usage, field: &[Step]) -> bool {
    let is_written = matches!(how, How::Assigned | How::Updated);
    (is_written || !place.path.starts_with(field)) && place::overlap(&place.path, field)
}

/// Whether another closure or a macro may use this one by value. It would borrow it if it were `Copy`, and
/// the source's `|| log.push(1)` is not.
fn may_be_captured(facts: &Facts, found: &Found) -> bool {
    let own = query::mentions(found.expr);
    facts.usages.all().any(|it| {
        let variable = &facts[it.place.root.var];
        (it.around.closures > 0 || is_tokens(it))
            && !it.only_reads()
            && !matches!(it.how, How::Receiver(None))
            && variable.depth == 0
            && !variable.has_known_type
            && !own.iter().any(|own| own.var == it.place.root.var)
    })
}

fn reference(named: &Named) -> Reference {
    let variable = &named.facts[named.first.var];
    let can_change =
        variable.mutable || !variable.is_quiet() || matches!(variable.shape, Shape::Unique(_));
    let reads = |usage: &Usage| usage.only_reads() || is_tokens(usage);
    let is_call = |usage: &Usage| matches!(usage.how, How::Receiver(_)) && usage.place.is_whole();
    match () {
        () if variable.role == Role::View || !can_change || named.all(reads) => Reference::Shared,
        () if variable.shape.is_reference() => Reference::Mutable,
        () if !named.all(|usage| reads(usage) || is_call(usage)) => Reference::Mutable,
        () if variable.mutable
            && named.all(|it| it.place.is_whole())
            && !named.is_in_own_call() =>
        {
            Reference::ByUse
        }
        () if variable.mutable => Reference::Mutable,
        () => Reference::ByType,
    }
}

/// Whether a closure gets the same of a variable on the stack with `move` as without.
fn is_moved_anyway(named: &Named) -> bool {
    let variable = &named.facts[named.first.var];
    let is_taken = !variable.shape.is_reference() && named.any(is_whole_value);
    !variable.mutable && (variable.shape.is_copy() || is_taken)
        || named.all(|it| it.around.inner_move)
}

fn is_tokens(usage: &Usage) -> bool {
    matches!(usage.how, How::Tokens)
}

fn is_field_value(usage: &Usage) -> bool {
    matches!(usage.how, How::Value) && !usage.place.is_whole() && !usage.place.indexed
}

fn is_whole_value(usage: &Usage) -> bool {
    matches!(usage.how, How::Value) && usage.place.is_whole()
}
