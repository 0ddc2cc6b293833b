//! Chooses the way for each variable that a closure without `move` names.

use syn::Expr;

use super::find::{Calls, Found};
use super::named::Named;
use super::ways::{Closure, Reference, Way};
use crate::flow::graph::Move;
use crate::guess::closures;
use crate::ir::place::{self, Place, Step};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Shape, Use, query};
use crate::plan::Facts;
use crate::syntax::infers_parameters;

/// A closure without `move`. It names some variables in the frame, and some `direct` ones on the
/// stack. Only if it `has_blocks` can a way be [`Way::InBlock`].
pub fn borrowing(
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

fn is_whole_value(usage: &Usage) -> bool {
    matches!(usage.how, How::Value) && usage.place.is_whole()
}
