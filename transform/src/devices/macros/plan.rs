//! How an unknown macro gets the variables that it names: it runs in a block that has each under
//! its own name.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenTree;
use syn::{Expr, Ident, MacroDelimiter};

use crate::flow::{graph::Move, graph::Site, moves::Fact};
use crate::guess::{methods, shape};
use crate::ir::marker::{Marker, Unknown};
use crate::ir::tree::Suspend;
use crate::ir::{Role, Shape, Var, Variable, usage::How, usage::Usage};
use crate::lower::arms::Resumption;
use crate::plan::{Crossing, Crossings, Facts, Mode, Reason};
use crate::syntax::tokens::{self, Seems};
use crate::syntax::{ident_of, is_constructor, lists};

/// Types that are used through a shared reference, and whose guards borrow them.
const CELLS: &str = "Cell RefCell Mutex RwLock";

/// Every type has these methods, and so has an `Alias` itself.
const UNIVERSAL: &str = "into try_into borrow borrow_mut type_id deref deref_mut";

#[derive(Default)]
pub struct Handover {
    /// The node of the graph at which the macro runs.
    pub node: usize,
    /// What the block does before the macro runs, in order.
    pub steps: Vec<(Handing, Var)>,
    /// For each `macro_rules!` that the block repeats, how many of those steps come before it.
    pub definitions: Vec<usize>,
    /// The variables that go back to the frame when the macro has ended.
    pub saved: Vec<Var>,
    /// Those that it may consume, oldest first. What it leaves of them stays in the block.
    pub leftovers: Vec<Var>,
    /// Those that are read again or assigned, which the macro must not shadow.
    pub live: Vec<Var>,
    /// Those of them that may lack some or all of their value once it has ended.
    pub refilled: Vec<Var>,
    /// The variables that the machine may move, on a guess, while the macro has its temporaries.
    pub guessed: Vec<Var>,
    /// Those that are certain to have a value.
    pub whole: Vec<Var>,
    /// Its value may borrow from the block. The check then has the macro where that value is used.
    pub lends: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handing {
    /// Drops a variable of the frame in its turn, if the macro returns, panics or is cancelled.
    Guard,
    Copy,
    /// The macro reads the variable where it lies, and can neither move nor change it.
    Read,
    /// The macro only calls a method on it, and gets something that dereferences to its place.
    Alias,
    /// The macro gives it its first value, as in `let port; cfg_if! { .. port = 80; .. }`.
    Fill,
    /// Moves it into the block. The check asks whether anything borrows it.
    Take,
}

impl Handover {
    /// The variables that it gets in this way.
    pub fn those(&self, way: Handing) -> impl Iterator<Item = Var> {
        let steps = self.steps.iter();
        steps.filter_map(move |&(other, var)| (other == way).then_some(var))
    }
}

/// By the variable that holds the running macro.
pub fn handovers(
    facts: &Facts,
    arms: &[Resumption],
    crossings: &[Crossings],
    modes: &[Mode],
) -> HashMap<Var, Handover> {
    let mut calls = Vec::new();
    for from @ &Suspend { label, slot, .. } in arms.iter().filter_map(|arm| arm.from.as_ref()) {
        if let Some(Marker::Unknown(unknown)) = facts.program.marker(&from.awaited).as_deref() {
            calls.push(Call {
                facts,
                modes,
                label,
                slot,
                unknown: unknown.clone(),
            });
        }
    }
    // `query(params![id, name]).await` borrows what it names, for longer than the macro runs.
    let lists = calls
        .iter()
        .filter(|it| it.is_list() && facts[it.slot].is_held);
    let listed = HashSet::from_iter(lists.flat_map(|it| facts.named_at(it.label)).copied());
    // Only the machine's own result is held to an `impl Trait` with a closure, so that hides no
    // borrow.
    let may_lend = !facts.program.has_own_results;
    let planned = |it: &Call| it.handover(&crossings[it.label], &listed, may_lend);
    calls.iter().map(|it| (it.slot, planned(it))).collect()
}

/// One call of an unknown macro.
struct Call<'a> {
    facts: &'a Facts<'a>,
    modes: &'a [Mode],
    label: usize,
    slot: Var,
    unknown: Unknown,
}

impl Call<'_> {
    fn node(&self) -> usize {
        self.facts.graph.labels[&self.label]
    }

    fn is_live(&self, var: Var) -> bool {
        self.facts.liveness.is_live(self.node(), var)
    }

    /// Whether the macro is taken to declare a new variable under this one's name, as `clone!(db);` does.
    fn is_cloned(&self, var: Var) -> bool {
        (self.unknown.declares.iter()).any(|&it| self.facts[it].ident == self.facts[var].ident)
    }

    fn is_list(&self) -> bool {
        matches!(self.unknown.call.delimiter, MacroDelimiter::Bracket(_))
    }

    /// How the tokens seem to use the variable, if `reads` knows the methods that only read.
    fn seems(&self, var: Var, reads: impl Fn(&Ident) -> bool) -> Seems {
        match self.unknown.definitions.is_empty() {
            true => tokens::seems(
                self.unknown.call.tokens.clone(),
                &self.facts[var].ident,
                &reads,
            ),
            false => Seems::Unclear,
        }
    }

    fn handover(&self, crossings: &Crossings, listed: &HashSet<Var>, may_lend: bool) -> Handover {
        let facts = self.facts;
        let lends = self.seems_to_lend();
        let in_scope = &self.facts.scopes[self.label];
        let (mut handover, mut has_taken) = (Handover::default(), false);
        handover.node = self.node();
        for &var in in_scope {
            let way = match facts.named_at(self.label).contains(&var) {
                true if listed.contains(&var) => Some(Handing::Read),
                named => named.then(|| self.handing(var, lends)),
            };
            // What the block has taken is dropped with it, and a younger variable must go before
            // that.
            let (is_taken, is_noisy) = (
                matches!(way, Some(Handing::Take | Handing::Fill)),
                !facts[var].is_quiet(),
            );
            let has_guard = handover.those(Handing::Guard).next().is_some();
            let goes_first = has_taken && is_noisy || has_guard && !facts[var].shape.has_no_drop();
            // Of one that seems to have gone, a closure or a macro may have left something.
            let may_leave = |it: &Usage| {
                it.around.in_macro || it.around.closures > 0 || matches!(it.how, How::Tokens)
            };
            let is_left = || {
                self.modes[var.0] == Mode::InPlace && facts.usages.of_variable(var).any(may_leave)
            };
            if goes_first && !is_taken && (crossings.keeps(var) || is_left()) {
                handover.steps.push((Handing::Guard, var));
            }
            has_taken |= is_taken && is_noisy;
            let Some(way) = way else { continue };
            handover.steps.push((way, var));
            // In `list.push(size!(list))` the call already points to the slot, so `list` must go
            // back there.
            let is_receiver = in_scope.iter().any(|&it| facts[it].begun_on.contains(&var));
            let is_live = self.is_live(var) || is_receiver && is_taken;
            let is_whole = facts.is_whole(self.node(), var);
            handover.whole.extend(is_whole.then_some(var));
            let is_assigned = facts
                .usages
                .of_variable(var)
                .any(|it| matches!(it.how, How::Assigned));
            // Inspection may show one that it only reads, even if nothing else uses that again.
            if (is_live || is_assigned || !is_taken && is_whole) && !self.is_cloned(var) {
                handover.live.push(var);
                (handover.refilled).extend((is_taken && !is_live || !is_whole).then_some(var));
            }
            let is_borrowed = |kept: &Crossing| kept.var == var && kept.reason == Reason::Borrowed;
            if is_taken && is_live || way == Handing::Fill {
                handover.saved.push(var);
            } else if is_taken && (is_noisy || lends || crossings.kept.iter().any(is_borrowed)) {
                handover.leftovers.push(var);
            }
        }
        // A `macro_rules!` stands after the variables that its rules name.
        for definition in &self.unknown.definitions {
            let is_seen = |(way, var): &(Handing, Var)| {
                *way != Handing::Guard && definition.sees.contains(var)
            };
            let after = handover.steps.iter().rposition(is_seen).map(|at| at + 1);
            let position = after.max(handover.definitions.last().copied());
            handover.definitions.push(position.unwrap_or(0));
        }
        // After `both!(a, b)`, the block can drop `a` only once it has dropped `b`. If `a = ..` may
        // come first, `a` must go back to the frame.
        for position in (0..handover.leftovers.len()).rev().skip(1) {
            if facts.may_end_early(self.node(), handover.leftovers[position]) {
                handover.saved.push(handover.leftovers.remove(position));
            }
        }
        let is_guess = |site: &&Site| {
            !matches!(site.kind, Move::Receiver | Move::Pattern { .. })
                && !facts.usages.is_value(site.mention)
                && facts.moves.may_be(site.node, self.slot, Fact::Full)
        };
        let guessed = facts.moving_sites().filter(is_guess);
        handover.guessed.extend(guessed.map(|it| it.mention.var));
        // A copy in the block ends before its variable does, and what goes back to the frame moves.
        let moves = !handover.saved.is_empty() || handover.those(Handing::Copy).next().is_some();
        handover.lends = lends && may_lend && !moves;
        handover
    }

    /// Whether the value may borrow a temporary or a variable, as in `must!(parse(&read()))`.
    fn seems_to_lend(&self) -> bool {
        let computes = |token: TokenTree| match token {
            TokenTree::Punct(punct) => punct.as_char() != ',',
            token => matches!(token, TokenTree::Group(_)),
        };
        let is_taken = |&var: &Var| self.handing(var, false) == Handing::Take;
        !self.unknown.statement
            && (self.facts[self.slot].is_extended
                || self.is_list()
                || self.facts[self.slot].is_held && self.facts.named_at(self.label).is_empty()
                || self.unknown.call.tokens.clone().into_iter().any(computes)
                || self.facts.named_at(self.label).iter().any(is_taken))
    }

    fn handing(&self, var: Var, lends: bool) -> Handing {
        let (facts, variable, shape) = (self.facts, &self.facts[var], &self.facts[var].shape);
        let holders = facts.scopes[self.label].iter().copied();
        let holders = holders.filter(|&holder| holder != self.slot);
        let is_reference = |&it: &Var| {
            let is_view = facts[it]
                .origin
                .as_deref()
                .is_some_and(methods::seems_borrowed);
            (is_view || !matches!(facts[it].shape, Shape::Unknown | Shape::Owned(_)))
                && self.is_live(it)
                || is_guard_of(&facts[it], &variable.ident)
        };
        let held = facts.held_at(self.node(), holders.clone().filter(is_reference));
        let may_be_held = facts.held_at(self.node(), holders).contains(var.0);
        // A macro cannot need mutably what is still borrowed, or the source would not compile.
        let is_borrowed = match self.seems(var, methods::seems_to_read) {
            Seems::Read => may_be_held,
            Seems::Changed if variable.mutable => false,
            _ => held.contains(var.0),
        };
        let (is_live, is_whole) = (self.is_live(var), facts.is_whole(self.node(), var));
        let is_fixed = !variable.mutable && shape.is_copy();
        let can_copy = !variable.mutable && (shape.is_copy() || shape.is_reference());
        let method = tokens::only_method(self.unknown.call.tokens.clone(), &variable.ident);
        let method =
            method.filter(|it| self.unknown.definitions.is_empty() && !lists(UNIVERSAL, it));
        // After `let (key, _) = must!(line.split_once('='));`, `must!(line.find(' '))` cannot take `line`.
        let has = |it: Var, source: Var| facts.loans.sources[it.0].contains(source.0);
        let is_made_before = |&it: &Var| self.is_live(it) && has(it, var) && !has(it, self.slot);
        let is_source = facts.scopes[self.label].iter().any(is_made_before);
        let seems_kept = |it: &Ident| is_source && methods::seems_to_borrow(&Shape::string(), it);
        let is_aliased =
            method.is_some_and(|it| is_live || shape.is_reference() || seems_kept(&it));
        let is_cell =
            variable.is_one_of(CELLS) && (is_live || may_be_held || !self.unknown.statement);
        let is_kept =
            is_live && (may_be_held || variable.is_quiet() || variable.is_one_of("Rc Arc"));
        // A guard can only read what is being matched, and its bindings point into that.
        let mut views =
            (facts.scopes[self.label].iter()).filter(|&&it| facts[it].role == Role::View);
        match () {
            () if views.any(|&it| it == var || facts[it].begun_on.contains(&var)) => Handing::Read,
            () if self.is_cloned(var) => Handing::Read,
            () if facts.graph.filled_by_macro.get(&var) == Some(&self.label) => Handing::Fill,
            () if is_aliased && lends && is_whole && !can_copy => Handing::Alias,
            () if is_borrowed || lends && is_fixed || self.value_may_borrow(var) => Handing::Read,
            // The check could not name it, to ask whether it is borrowed.
            () if facts.is_shadowed(var, self.label) && !can_copy => Handing::Read,
            // There may be nothing to copy yet.
            () if variable.deferred && !is_whole => Handing::Read,
            // Or only some of its fields are left.
            () if facts.moves.taken(self.node(), var).next().is_some() => Handing::Read,
            () if can_copy => Handing::Copy,
            () if !variable.mutable && (is_cell || is_kept) => Handing::Read,
            () => Handing::Take,
        }
    }

    /// Whether the macro seems only to read the variable. Its value can then borrow that, as in
    /// `let word = or_return!(line.trim());`, which it could not if the block had a copy. So can
    /// the guard that `defer! { remove(&path) }` declares.
    fn value_may_borrow(&self, var: Var) -> bool {
        let (variable, shape, unknown) = (&self.facts[var], &self.facts[var].shape, &self.unknown);
        let is_last_use = unknown.statement && !self.is_live(var);
        let is_moved = !self.is_live(var) && methods::macro_seems_to_spawn(unknown.name());
        if is_last_use || is_moved || shape.is_reference() || !unknown.definitions.is_empty() {
            return false;
        }
        let seems = self.seems(var, |method| match variable.mutable {
            true => methods::seems_to_read(method) && methods::is_standard(shape, method),
            false => methods::seems_to_read(method) || methods::seems_to_borrow(shape, method),
        });
        let is_kept = self.is_live(var) && variable.written_type.iter().any(shape::has_no_lifetime);
        let is_query = methods::macro_seems_to_borrow(unknown.name()) && seems != Seems::Changed;
        match () {
            () if variable.mutable => seems == Seems::Read || is_query && !unknown.statement,
            // Few values point into a number, unless they are futures.
            () if shape.is_copy() => self.facts[self.slot].is_held,
            () => seems == Seems::Read || is_kept || is_query,
        }
    }
}

/// Whether the `holder` evidently borrows the variable of this name until it is dropped, as after `let _span = Span(&log);`
/// or `let _entered = log.enter();`.
fn is_guard_of(holder: &Variable, name: &Ident) -> bool {
    let is_it = |value: &Expr| ident_of(value) == Some(name);
    let is_borrow = |value: &Expr| matches!(value, Expr::Reference(it) if is_it(&it.expr));
    holder.ident.to_string().starts_with('_')
        && match holder.origin.as_deref() {
            Some(Expr::Call(it)) => is_constructor(&it.func) && it.args.iter().any(is_borrow),
            Some(Expr::Struct(it)) => it.fields.iter().any(|it| is_borrow(&it.expr)),
            Some(Expr::MethodCall(it)) => is_it(&it.receiver),
            _ => false,
        }
}
