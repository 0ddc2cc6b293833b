//! Chooses the values that inspection shows at each label.
//!
//! A value that has moved, is borrowed mutably or points to what is gone cannot be borrowed there.
//! So a wrong choice refuses the function, and this pass is cautious: whatever a statement names
//! may end up pointing into whatever else it names.

use std::collections::HashSet;

use fixedbitset::FixedBitSet;

use super::holds::{Borrows, is_plain};
use crate::flow::graph::Move;
use crate::flow::liveness::Liveness;
use crate::flow::moves::Fact;
use crate::ir::marker::{Family, Marker};
use crate::ir::tree::{Block, Kind, Label, Statement, Target};
use crate::ir::usage::Usage;
use crate::ir::{Role, Shape, Use, Var, query};
use crate::plan::release::Released;
use crate::plan::{Action, Actions, Crossings, Facts, Mode};
use crate::syntax::names_lifetime;
use crate::wrong::{self, Answer};

/// With more conditions than this, a value is hidden outright.
const MOST_CONDITIONS: usize = 4;

/// What inspection may do with one variable at one label.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Sight {
    /// It is shown if none of these applies.
    pub doubts: Vec<(Hidden, Unless)>,
    /// The check borrows it there, under the same conditions.
    pub is_claimed: bool,
    /// It is hidden if one of the variable's last calls consumes it.
    pub follows_last_call: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    /// It may not be whole.
    Moved,
    /// Something may hold a `&mut` to it.
    Lent,
    /// What it points into may have gone or changed.
    Stale,
}

/// What a type can rule out. rustc tells the table and the check alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unless {
    Never,
    /// This variable is a number, a `String` or the like, which borrows nothing.
    Plain(Var),
    /// It is no `&mut`. Nor is it a `&Cell` or the like, a borrow of which would cost `Send`.
    Shared(Var),
}

impl Unless {
    /// The variable whose type is asked, and the question as the table and the check name it.
    pub fn question(self) -> Option<(Var, &'static str)> {
        match self {
            Unless::Never => None,
            Unless::Plain(var) => Some((var, "plain")),
            Unless::Shared(var) => Some((var, "shared")),
        }
    }
}

/// What the other passes have decided.
pub struct Decided<'a> {
    pub labels: &'a [Label],
    pub crossings: &'a [Crossings],
    pub modes: &'a [Mode],
    pub released: &'a Released,
    pub actions: &'a Actions,
    /// The variables that go to the block of a closure or a macro for good, each with the node where it does.
    pub leftovers: &'a [(Var, usize)],
    /// The machine stops at the heads of its loops too.
    pub is_traced: bool,
}

/// By label, one for each variable that crosses it.
pub fn sights(facts: &Facts, root: &Block, decided: &Decided) -> Vec<Vec<Sight>> {
    // A macro may throw its arguments away, so a mention there keeps nothing alive. `println!` does
    // not, but a log line may be compiled out. Nor does a mention after `exit(1)`.
    let is_log = |it: &Marker| matches!(it, Marker::Known(known) if known.family == Family::Log);
    let expressions = root.all().flat_map(Statement::expressions);
    let logs = expressions.filter(|expr| facts.program.marks(expr, is_log));
    let logged: HashSet<Use> = logs.flat_map(|it| query::mentions(it)).collect();
    let is_certain = |it: &Usage| (!it.around.in_macro || it.around.is_shown) && !facts.has_exit;
    let counts = |it: Use| !logged.contains(&it) && facts.usages.get(it).is_some_and(is_certain);
    let (count, sites) = (decided.modes.len(), facts.graph.sites.iter());
    let inner = sites.filter(|site| matches!(site.kind, Move::InnerCapture));
    let mut reader = Reader {
        facts,
        decided,
        proven: Liveness::counting(facts.graph, count, &counts, &facts.graph.may_exit),
        captured_twice: inner.map(|site| site.mention.var.0).collect(),
        borrows: Borrows::new(facts),
        sights: vec![Vec::new(); decided.labels.len()],
    };
    // Before the first poll, nothing has touched the arguments.
    reader.sights[0] = vec![Sight::default(); decided.crossings[0].kept.len()];
    reader.block(root, &[], false);
    reader.sights
}

/// Reads the function from its start.
struct Reader<'a> {
    facts: &'a Facts<'a>,
    decided: &'a Decided<'a>,
    /// What is certain to be read again, and so is still good.
    proven: Liveness,
    /// What a closure inside a closure may take.
    captured_twice: FixedBitSet,
    borrows: Borrows<'a>,
    sights: Vec<Vec<Sight>>,
}

impl Reader<'_> {
    /// The open constructs give their values to the `targets`.
    fn block(&mut self, block: &Block, targets: &[Var], in_loop: bool) {
        for statement in &block.statements {
            self.borrows.statement(statement, targets);
            match statement {
                Statement::Suspend(suspend) => self.label(suspend.label, Some(suspend.slot)),
                Statement::Label(label) => self.label(*label, None),
                Statement::Nested(nested) => {
                    let targets = match nested.target {
                        Target::Let(var) => &[targets, &[var]].concat(),
                        _ => targets,
                    };
                    // An outermost loop is read until no round gives the next anything new.
                    let is_loop = !in_loop && matches!(nested.name, "For" | "While" | "Loop");
                    let mut before = None;
                    while before.is_none_or(|before| is_loop && self.borrows.changes > before) {
                        before = Some(self.borrows.changes);
                        for inner in nested.construct.blocks() {
                            self.block(inner, targets, in_loop || is_loop);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn label(&mut self, label: usize, awaited: Option<Var>) {
        for release in self.decided.released.get(&label).into_iter().flatten() {
            self.borrows
                .outdate_holders(release.var, Unless::Never, &[], false);
        }
        let kept = self.decided.crossings[label].kept.iter();
        // At a macro, the check has no future to hold its borrows against. And it makes a begun call only
        // after the await, where the machine has run its `DerefMut`.
        let facts = self.facts;
        let has_unseen_borrows = awaited.is_some_and(|slot| facts[slot].role == Role::Macro)
            || facts.scopes[label]
                .iter()
                .any(|&it| facts[it].is("receiver"));
        let sights = kept.map(|it| self.sight(it.var, label, awaited, has_unseen_borrows));
        self.sights[label] = sights.collect();
    }

    /// If it `has_unseen_borrows`, the machine may hold borrows at this label that the check does not.
    fn sight(
        &self,
        var: Var,
        label: usize,
        awaited: Option<Var>,
        has_unseen_borrows: bool,
    ) -> Sight {
        let (facts, decided, mode) = (self.facts, self.decided, self.decided.modes[var.0]);
        let (variable, node) = (&facts[var], facts.graph.labels[&label]);
        // The machine does not stop at a jump, and the table says so.
        let is_passed = !decided.is_traced && !decided.labels[label].kind.is_suspension_point();
        // An argument that is `Copy` and not `mut` stays as good as it was at the start.
        if mode == Mode::Copied && variable.in_scope_at(0) || is_passed {
            return Sight::default();
        }
        let taken = Vec::from_iter(facts.moves.taken(node, var));
        let action = |site: usize| decided.actions.get(&facts.site(site).mention);
        let has_left = |it: &(Var, usize)| it.0 == var && facts.graph.reaches(it.1, node);
        let is_moved = variable.role == Role::View
            || self.captured_twice.contains(var.0)
            || !facts.liveness.is_live(node, var) && decided.leftovers.iter().any(has_left)
            || facts.moves.may_be(node, var, Fact::Moved)
            || !taken
                .iter()
                .all(|&it| matches!(action(it), Some(Action::LastCall(_))));
        let mut doubts = self.loans_of(var, label, awaited);
        doubts.extend(is_moved.then_some((Hidden::Moved, Unless::Never)));
        if !self.proven.is_live(node, var) && !is_plain(variable) {
            doubts.extend(self.staleness(var, label));
        }
        if wrong::is(Answer::Sight, var.0) {
            doubts.clear();
        }
        doubts.extend(self.unclaimable(var, label, has_unseen_borrows));
        // Only a slot can be asked about its type.
        for (_, unless) in &mut doubts {
            if let Unless::Plain(it) | Unless::Shared(it) = *unless
                && decided.modes[it.0] == Mode::Local
            {
                *unless = Unless::Plain(var);
            }
        }
        doubts.sort_by_key(|&(_, unless)| unless);
        doubts.dedup_by_key(|&mut (_, unless)| unless);

        let with = |wanted| doubts.iter().find(|(_, unless)| *unless == wanted);
        let outright = with(Unless::Never).or(doubts.get(MOST_CONDITIONS));
        // A plain value needs no claim if it cannot be borrowed mutably: its slot knows whether it
        // is whole.
        let is_fixed = match variable.role {
            Role::View => false,
            Role::Operand | Role::Iterator => true,
            _ => mode != Mode::InPlace || variable.is_named() && !variable.mutable,
        };
        let is_ours = variable.shape.is_closed() && !variable.is_named();
        let doubt = match outright.or(with(Unless::Plain(var))) {
            Some(&(hidden, _)) if is_fixed => Some((hidden, Unless::Plain(var))),
            None if is_fixed && is_ours => Some((Hidden::Stale, Unless::Plain(var))),
            _ => outright.map(|&(hidden, _)| (hidden, Unless::Never)),
        };
        let may_be_taken = !taken.is_empty() || facts.moves.may_be(node, var, Fact::Empty);
        Sight {
            doubts: doubt.map_or(doubts, |doubt| vec![doubt]),
            is_claimed: doubt.is_none(),
            follows_last_call: doubt.is_none() && may_be_taken,
        }
    }

    /// Why a value that is not read again may no longer be good.
    fn staleness(&self, var: Var, label: usize) -> Vec<(Hidden, Unless)> {
        let (variable, borrows) = (&self.facts[var], &self.borrows);
        let block = |var: Var| self.facts[var].scope.as_ref().map(|scope| scope.block);
        // It has been in scope for as long as `var` has pointed into it.
        let outlives = |source: Var| {
            let is_older = self.facts[source].encloses(variable) || block(source) == block(var);
            source == var || self.facts[source].in_scope_at(label) && is_older
        };
        let has_ended = !borrows.holds[var.0].any.ones().map(Var).all(outlives);
        let is_given_away = borrows.ever.in_part.contains(var.0)
            || borrows.ever.mutably.contains(var.0) && variable.shape.is_reference();
        let mut stale = borrows.stale[var.0].clone();
        stale.extend((has_ended || is_given_away).then_some(Unless::Never));
        let mut doubts = Vec::from_iter(stale.into_iter().map(|unless| match unless {
            Unless::Never => (Hidden::Stale, Unless::Plain(var)),
            unless => (Hidden::Stale, unless),
        }));
        let is_unique = matches!(variable.shape, Shape::Unique(_));
        doubts.extend((!is_unique).then_some((Hidden::Lent, Unless::Shared(var))));
        doubts
    }

    /// The doubts that stand only because the check has no way to borrow the variable at this
    /// label.
    fn unclaimable(
        &self,
        var: Var,
        label: usize,
        has_unseen_borrows: bool,
    ) -> Vec<(Hidden, Unless)> {
        let (facts, variable) = (self.facts, &self.facts[var]);
        let is_argument = variable.in_scope_at(0) && !variable.mutable;
        let is_fixed = !variable.mutable && variable.shape.is_copy();
        let is_unchecked = match &self.decided.labels[label].kind {
            Kind::Await | Kind::Loop => false,
            Kind::Opaque(_) => facts.named_at(label).contains(&var) && !is_fixed,
            _ => true,
        };
        // Where a macro has its name, the check cannot reach a variable that a younger one hides.
        let is_unnamed = variable.role == Role::Macro
            || facts.in_tokens.contains(&var) && facts.is_shadowed(var, label);
        let stale =
            (has_unseen_borrows && !is_argument).then_some((Hidden::Stale, Unless::Plain(var)));
        let lent = (is_unchecked || is_unnamed).then_some((Hidden::Lent, Unless::Never));
        stale.into_iter().chain(lent).collect()
    }

    /// Who may have a `&mut` to the variable, or through it.
    fn loans_of(&self, var: Var, label: usize, awaited: Option<Var>) -> Vec<(Hidden, Unless)> {
        let (it, ever, mut doubts) = (&self.facts[var], &self.borrows.ever, Vec::new());
        // What rustc let the machine move into its slot is not borrowed.
        if self.decided.modes[var.0] != Mode::InPlace || !ever.mutably.contains(var.0) {
            return doubts;
        }
        let is_mutable = it.mutable || !it.is_named() || matches!(it.shape, Shape::Unique(_));
        let kept = self.decided.crossings[label].kept.iter();
        for holder in kept.map(|kept| kept.var).chain(awaited) {
            let unless = match &self.borrows.holds[holder.0] {
                holds if holder == var || !holds.mutably.contains(var.0) => continue,
                holds if !is_mutable && !holds.in_part.contains(var.0) => Unless::Shared(var),
                _ if Some(holder) == awaited => Unless::Never,
                _ => Unless::Plain(holder),
            };
            doubts.push((Hidden::Lent, unless));
        }
        // A field of a `&'a mut State` can be given away for all of `'a`.
        if ever.in_part.contains(var.0) && it.written_type.iter().any(names_lifetime) {
            doubts.push((Hidden::Lent, Unless::Never));
        }
        doubts
    }
}
