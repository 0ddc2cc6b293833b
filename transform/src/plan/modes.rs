//! Where each variable lives while an arm runs.

use fixedbitset::FixedBitSet;

use super::{Crossings, Facts};
use crate::flow::graph::Move;
use crate::ir::usage::How;
use crate::ir::{Role, Shape, Var};
use crate::lower::arms::Resumption;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It is not promoted.
    Local,
    /// An arm that uses it takes it out of the frame, and saves it again.
    Stack,
    /// It never changes, so an arm that uses it makes a copy.
    Copied,
    /// It stays in the frame, and every use goes there.
    InPlace,
}

/// By variable. Some are known to stay `in_place`.
pub fn modes(
    facts: &Facts,
    crossings: &[Crossings],
    arms: &[Resumption],
    mut in_place: FixedBitSet,
) -> Vec<Mode> {
    let (mut crosses, vars) = (FixedBitSet::new(), || facts.program.vars());
    for (arm, crossings) in arms.iter().zip(crossings) {
        crosses.extend(crossings.kept.iter().map(|kept| kept.var.0));
        in_place.union_with(&crossings.in_place);
        // Only the frame can tell such an arm the variable's type.
        let is_unknown = |var: &&Var| !arm.declared.contains(var) && !crossings.keeps(**var);
        in_place.extend(arm.mentioned.iter().filter(is_unknown).map(|var| var.0));
    }
    // To use a `String` after its move, or to return a borrow of it, is a mistake in the source. In
    // place, the machine does not repeat rustc's error.
    let mut in_error = Vec::from_iter(facts.graph.returned.iter().copied());
    for (site, moves) in facts.graph.sites.iter().zip(&facts.moving) {
        let is_value = site.path.is_empty() && matches!(site.kind, Move::Value { .. });
        in_error.extend((is_value && !moves).then_some(site.mention.var));
    }
    in_error.retain(|&var| matches!(facts[var].shape, Shape::Owned(_)));
    in_place.extend(in_error.iter().map(|var| var.0));

    let only_moved = only_moved(facts);
    // A value that is reborrowed cannot be saved, and only its type tells whether it is.
    let stays = |var: Var| may_reborrow(facts, var) || only_moved.contains(var.0);
    let placed =
        vars().filter(|&var| facts[var].needs_place || crosses.contains(var.0) && stays(var));
    in_place.extend(placed.map(|var| var.0));
    // What a variable of the frame points into goes there too, and so on.
    let has_scope = |var: &usize| facts[Var(*var)].scope.is_some();
    in_place = in_place.ones().filter(has_scope).collect();
    loop {
        let (count, promoted) = (in_place.count_ones(..), &crosses | &in_place);
        in_place.extend(pointed_into(facts, &promoted).into_iter().filter(has_scope));
        if in_place.count_ones(..) == count {
            break;
        }
    }
    let mode = |var: Var| match &facts[var] {
        _ if in_place.contains(var.0) => Mode::InPlace,
        _ if !crosses.contains(var.0) => Mode::Local,
        it if !it.mutable && !it.deferred && it.shape.is_copy() => Mode::Copied,
        _ => Mode::Stack,
    };
    vars().map(mode).collect()
}

fn may_reborrow(facts: &Facts, var: Var) -> bool {
    matches!(facts[var].shape, Shape::Unique(_)) || facts.reused.contains(var.0)
}

/// The variables whose only use is a move, as in `Connection::new(socket)`. That can take them from
/// the frame. On the stack they would have to be dropped in turn with the frame's variables.
fn only_moved(facts: &Facts) -> FixedBitSet {
    let (mut moved, mut used) = (FixedBitSet::new(), FixedBitSet::new());
    for usage in facts.usages.all() {
        let var = usage.place.root.var;
        let is_move = matches!(usage.how, How::Value) && usage.place.is_whole();
        match is_move && usage.around.closures == 0 && !facts[var].is_quiet() && !facts[var].mutable
        {
            true => moved.grow_and_insert(var.0),
            false => used.grow_and_insert(var.0),
        }
    }
    moved.difference_with(&used);
    moved
}

/// The variables that must have an address, since the frame must not borrow from the stack.
fn pointed_into(facts: &Facts, promoted: &FixedBitSet) -> Vec<usize> {
    let (mut needed, mut reaches_frame) = (Vec::new(), promoted.clone());
    for holder in promoted.ones().map(Var) {
        let is_stored_into = facts.graph.stored_into.contains(&holder);
        let can_hold = |var: &usize| is_stored_into || facts[Var(*var)].encloses(&facts[holder]);
        needed.extend(facts.loans.held[holder.0].ones().filter(can_hold));
        reaches_frame.union_with(&facts.loans.derived[holder.0]);
    }
    // To rustc, a reborrow that reaches the frame on one path lasts for ever on all of them.
    let mut sources = FixedBitSet::new();
    for holder in reaches_frame.ones() {
        if !matches!(facts[Var(holder)].role, Role::Future | Role::Macro) {
            sources.union_with(&facts.loans.derived[holder]);
        }
    }
    needed.extend(sources.ones().filter(|&var| may_reborrow(facts, Var(var))));
    needed.retain(|&var| !facts[Var(var)].borrows_stack);
    needed
}
