//! Chooses the values that inspection shows at each label.
//!
//! | | |
//! | --- | --- |
//! | the source | `save(&name).await` |
//! | the table | `"name: borrowed 2"`, with no word that hides it |
//! | rustc checks | `shown(save(&name), _ = &name).await` |
//!
//! A value that has moved, is borrowed mutably or points to what is gone cannot be borrowed there.
//! So a wrong choice refuses the function, and this pass is cautious: whatever a statement names may
//! end up pointing into whatever else it names.

mod holds;

use std::collections::HashMap;

use fixedbitset::FixedBitSet;

use super::actions::{Action, Actions};
use super::crossing::{Crossing, Crossings};
use super::facts::Facts;

use super::modes::Mode;
use super::release::Release;
use crate::flow::graph::Move;
use crate::flow::liveness::Liveness;
use crate::flow::merge;
use crate::flow::moves::Fact;
use crate::guess::methods;
use crate::ir::tree::{Block, Kind, Label, Statement, Target};
use crate::ir::{Role, Shape, Use, Var};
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

/// What the other passes have decided.
pub struct Decided<'a> {
    pub labels: &'a [Label],
    pub crossings: &'a [Crossings],
    pub modes: &'a [Mode],
    pub released: &'a HashMap<usize, Vec<Release>>,
    pub actions: &'a Actions,
    /// The machine stops at the heads of its loops too.
    pub is_traced: bool,
}

/// By label, one for each variable that crosses it.
pub fn sights(facts: &Facts, root: &Block, decided: &Decided) -> Vec<Vec<Sight>> {
    let count = facts.program.variables.len();
    // A macro may throw its arguments away, so a mention there keeps nothing alive. `println!` does not.
    // Nor does one after `exit(1)`.
    let has_exit = methods::EXITS
        .split(' ')
        .any(|name| facts.program.names.is_written(name));
    // A log line looks like a `println!`, but may be compiled out.
    let logs = ["trace", "debug", "info", "warn", "log"]
        .iter()
        .any(|name| facts.program.names.is_written(name));
    let counts = |mention: Use| {
        !has_exit
            && facts
                .usages
                .get(mention)
                .is_some_and(|it| !it.around.in_macro || it.around.is_shown && !logs)
    };
    let mut reader = Reader {
        facts,
        decided,
        proven: Liveness::counting(facts.graph, count, &counts, &facts.graph.may_exit),
        captured_twice: facts
            .graph
            .sites
            .iter()
            .filter(|site| matches!(site.kind, Move::InnerCapture))
            .map(|site| site.mention.var.0)
            .collect(),
        holds: vec![Holds::default(); count],
        ever: Holds::default(),
        stale: vec![Vec::new(); count],
        targets: Vec::new(),
        changes: 0,
        sights: vec![Vec::new(); decided.labels.len()],
    };
    // Before the first poll, nothing has touched the arguments.
    reader.sights[0] = vec![Sight::default(); decided.crossings[0].kept.len()];
    reader.block(root, false);
    reader.sights
}

/// What one value may point into.
#[derive(Clone, Default)]
struct Holds {
    any: FixedBitSet,
    /// Those of them that it may have borrowed mutably.
    mutably: FixedBitSet,
    /// Those of which that may be a field, which can be a `&mut` in a variable that is not `mut`.
    in_part: FixedBitSet,
}

impl Holds {
    fn add(&mut self, more: &Holds) -> bool {
        merge(&mut self.any, &more.any)
            | merge(&mut self.mutably, &more.mutably)
            | merge(&mut self.in_part, &more.in_part)
    }
}

/// Reads the function from its start.
struct Reader<'a> {
    facts: &'a Facts<'a>,
    decided: &'a Decided<'a>,
    proven: Liveness,
    /// What a closure inside a closure may take.
    captured_twice: FixedBitSet,
    holds: Vec<Holds>,
    /// All that has been lent to anything.
    ever: Holds,
    /// For each variable, why what it points into may have changed so far.
    stale: Vec<Vec<Unless>>,
    /// The variables that the open constructs give their values to.
    targets: Vec<Var>,
    changes: usize,
    sights: Vec<Vec<Sight>>,
}

impl Reader<'_> {
    fn block(&mut self, block: &Block, in_loop: bool) {
        for statement in &block.statements {
            self.statement(statement);
            let Statement::Nested(nested) = statement else {
                continue;
            };
            let outside = self.targets.len();
            if let Target::Let(var) = nested.target {
                self.targets.push(var);
            }
            // An outermost loop is read until no round gives the next anything new.
            let is_loop = !in_loop && matches!(nested.name, "For" | "While" | "Loop");
            loop {
                let before = self.changes;
                nested
                    .construct
                    .blocks()
                    .into_iter()
                    .for_each(|inner| self.block(inner, in_loop || is_loop));
                if !is_loop || self.changes == before {
                    break;
                }
            }
            self.targets.truncate(outside);
        }
    }

    fn is_plain(&self, var: Var) -> bool {
        let variable = &self.facts.program[var];
        variable.shape.is_closed() && !variable.has_guessed_shape()
    }

    fn sight(&self, kept: &Crossing, label: usize, awaited: Option<Var>) -> Sight {
        let (facts, decided, var) = (self.facts, self.decided, kept.var);
        let (variable, node, mode) = (
            &facts.program[var],
            facts.graph.labels[&label],
            decided.modes[var.0],
        );
        // The machine does not stop at a jump, and the table says so.
        let is_passed = !decided.is_traced && !decided.labels[label].kind.is_suspension_point();
        // An argument that is `Copy` and not `mut` stays as good as it was at the start.
        if mode == Mode::Copied && variable.in_scope_at(0) || is_passed {
            return Sight::default();
        }
        let taken = Vec::from_iter(
            facts
                .moves
                .taken(node, var)
                .map(|site| facts.graph.sites[site].mention),
        );
        let is_moved = variable.role == Role::View
            || self.captured_twice.contains(var.0)
            || facts.moves.may_be(node, var, Fact::Moved)
            || !taken
                .iter()
                .all(|it| matches!(decided.actions.of_use.get(it), Some(Action::LastCall(_))));
        let mut doubts = self.loans_of(var, label, awaited);
        doubts.extend(is_moved.then_some((Hidden::Moved, Unless::Never)));
        let is_read_again = self.proven.is_live(node, var);
        if !is_read_again && !self.is_plain(var) {
            let has_ended =
                |source: usize| source != var.0 && !self.outlives(Var(source), var, label);
            let ended = self.holds[var.0]
                .any
                .ones()
                .any(has_ended)
                .then_some(Unless::Never);
            let given_away = self.ever.in_part.contains(var.0)
                || self.ever.mutably.contains(var.0) && variable.shape.is_reference();
            let stale = self.stale[var.0]
                .iter()
                .copied()
                .chain(ended)
                .chain(given_away.then_some(Unless::Never));
            doubts.extend(stale.map(|unless| {
                (
                    Hidden::Stale,
                    if unless == Unless::Never {
                        Unless::Plain(var)
                    } else {
                        unless
                    },
                )
            }));
            doubts.extend(
                (!matches!(variable.shape, Shape::Unique(_)))
                    .then_some((Hidden::Lent, Unless::Shared(var))),
            );
        }
        if wrong::is(Answer::Sight, var.0) {
            doubts.clear();
        }
        // The check has no future there to hold its borrows against.
        let is_named = facts.named_at(label).contains(&var)
            && mode != Mode::Copied
            && (variable.mutable || !variable.shape.is_copy());
        let is_unchecked = match &decided.labels[label].kind {
            Kind::Await | Kind::Loop => false,
            Kind::Opaque(_)
                if awaited.is_some_and(|slot| facts.program[slot].role == Role::Macro) =>
            {
                let is_argument = variable.in_scope_at(0) && !variable.mutable;
                doubts.extend((!is_argument).then_some((Hidden::Stale, Unless::Plain(var))));
                is_named
            }
            Kind::Opaque(_) => is_named,

            _ => true,
        };
        // Where a macro has its name, the check cannot reach a variable that a younger one hides.
        let is_unnamed = variable.role == Role::Macro
            || facts.is_shadowed(var, label) && facts.is_in_tokens(var);
        doubts.extend((is_unchecked || is_unnamed).then_some((Hidden::Lent, Unless::Never)));
        // Only a slot can be asked about its type.
        for (_, unless) in &mut doubts {
            if matches!(*unless, Unless::Plain(it) | Unless::Shared(it) if decided.modes[it.0] == Mode::Local)
            {
                *unless = Unless::Plain(var);
            }
        }
        doubts.sort_by_key(|&(_, unless)| unless);
        doubts.dedup_by_key(|&mut (_, unless)| unless);

        let outright = doubts.iter().find(|(_, unless)| *unless == Unless::Never);
        let outright = outright
            .or(doubts.get(MOST_CONDITIONS))
            .map(|(hidden, _)| *hidden);
        // A plain value needs no claim if it cannot be borrowed mutably: its slot knows whether it is whole.
        let is_fixed = variable.role != Role::View
            && (mode != Mode::InPlace
                || matches!(variable.role, Role::Operand | Role::Iterator)
                || variable.is_named() && !variable.mutable);
        let needs_plain = doubts
            .iter()
            .find(|(_, unless)| *unless == Unless::Plain(var))
            .map(|(hidden, _)| *hidden);
        let doubt = |hidden, unless| Sight {
            doubts: vec![(hidden, unless)],
            ..Sight::default()
        };
        match outright
            .or(needs_plain)
            .or(variable.shape.is_closed().then_some(Hidden::Stale))
        {
            Some(hidden)
                if is_fixed
                    && (outright.is_some() || needs_plain.is_some() || !variable.is_named()) =>
            {
                doubt(hidden, Unless::Plain(var))
            }
            Some(hidden) if outright.is_some() => doubt(hidden, Unless::Never),
            _ => Sight {
                doubts,
                is_claimed: true,
                follows_last_call: !taken.is_empty() || facts.moves.may_be(node, var, Fact::Empty),
            },
        }
    }

    /// Whether `source` has been in scope for as long as `var` has pointed into it.
    fn outlives(&self, source: Var, var: Var, label: usize) -> bool {
        let [source, variable] = [source, var].map(|it| &self.facts.program[it]);
        let block = |it: &crate::ir::Variable| it.scope.as_ref().map(|scope| scope.block);
        source.in_scope_at(label) && (source.encloses(variable) || block(source) == block(variable))
    }

    /// Who may have a `&mut` to the variable, or through it.
    fn loans_of(&self, var: Var, label: usize, awaited: Option<Var>) -> Vec<(Hidden, Unless)> {
        let variable = &self.facts.program[var];
        // What rustc let the machine move into its slot is not borrowed.
        if self.decided.modes[var.0] != Mode::InPlace || !self.ever.mutably.contains(var.0) {
            return Vec::new();
        }
        let is_mutable =
            variable.mutable || !variable.is_named() || matches!(variable.shape, Shape::Unique(_));
        let holders = self.decided.crossings[label]
            .kept
            .iter()
            .map(|kept| kept.var)
            .chain(awaited);
        let holders =
            holders.filter(|&holder| holder != var && self.holds[holder.0].mutably.contains(var.0));
        let mut doubts = Vec::from_iter(holders.map(|holder| match () {
            () if !is_mutable && !self.holds[holder.0].in_part.contains(var.0) => {
                Unless::Shared(var)
            }
            () if Some(holder) == awaited => Unless::Never,
            () => Unless::Plain(holder),
        }));
        // A field of a `&'a mut State` can be given away for all of `'a`.

        doubts.extend(
            (self.ever.in_part.contains(var.0)
                && variable
                    .written_type
                    .as_ref()
                    .is_some_and(crate::syntax::names_lifetime))
            .then_some(Unless::Never),
        );
        doubts
            .into_iter()
            .map(|unless| (Hidden::Lent, unless))
            .collect()
    }
}
