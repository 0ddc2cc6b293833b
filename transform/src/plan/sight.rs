//! What inspection may read at each label.
//!
//! The loans of `flow` rest on guesses, which rustc checks for the machine but not for a reader
//! of its frame. So this pass guesses nothing: whatever a statement names may end up pointing
//! into whatever else it names.

use fixedbitset::FixedBitSet;
use syn::Stmt;

use super::crossing::{Crossings, Doubt};
use super::facts::Facts;
use super::modes::Mode;
use crate::flow::liveness::Liveness;
use crate::flow::merge;
use crate::flow::moves::Fact;
use crate::ir::marker::Marker;
use crate::ir::tree::{Block, Construct, Statement, Target};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Shape, Use, Var};
use crate::lower::arms::Resumption;

/// What each variable may hold at some time.
#[derive(Clone, Default)]
struct Holds {
    /// It may point into these.
    shared: FixedBitSet,
    /// It may point to what these point to.
    behind: FixedBitSet,
    /// It may have a `&mut` to these, or to what they point to.
    unique: FixedBitSet,
    /// The same for a field of these, which a variable without `mut` can give if that is a `&mut`.
    part: FixedBitSet,
}

impl Holds {
    fn add(&mut self, more: &Holds) -> bool {
        merge(&mut self.shared, &more.shared)
            | merge(&mut self.behind, &more.behind)
            | merge(&mut self.unique, &more.unique)
            | merge(&mut self.part, &more.part)
    }
}

/// One statement: what it names, and the variables that it gives a value.
struct Meeting<'a> {
    usages: Vec<&'a Usage>,
    declared: Vec<Var>,
}

impl<'a> Facts<'a> {
    pub fn note_doubts(
        &self,
        root: &Block,
        arms: &[Resumption],
        modes: &[Mode],
        crossings: &mut [Crossings],
    ) {
        let mut meetings = Vec::new();
        self.meetings(root, &mut Vec::new(), &mut meetings);
        let (holds, with_cells) = (self.holds(&meetings, false), self.holds(&meetings, true));
        // A macro may throw its arguments away, so a mention there keeps nothing alive.
        let is_outside_macros = |mention: Use| {
            self.usages
                .get(mention)
                .is_some_and(|usage| !usage.around.in_macro)
        };
        let proven = Liveness::counting(self.graph, modes.len(), &is_outside_macros);
        let mut ever = Holds::default();
        meetings
            .iter()
            .for_each(|meeting| _ = ever.add(&self.own(meeting)));

        for (label, (crossings, arm)) in crossings.iter_mut().zip(arms).enumerate().skip(1) {
            let (node, mut crossing) = (self.graph.labels[&label], Holds::default());
            let awaited = arm.from.iter().map(|from| from.slot);
            for holder in crossings.kept.iter().map(|kept| kept.var).chain(awaited) {
                crossing.add(&holds[holder.0]);
            }
            for kept in &mut crossings.kept {
                let (var, variable) = (kept.var, &self.program[kept.var]);
                // What rustc let the machine move into its slot is whole and not borrowed.
                let may_be_lent = modes[var.0] != Mode::Stack;
                let is_live = proven.is_live(node, var);
                let is_lent = may_be_lent && crossing.unique.contains(var.0);
                // A dead `&mut` may have been given away for good.
                let is_given = |set: &FixedBitSet| may_be_lent && !is_live && set.contains(var.0);
                let is_partial = self.moves.taken(node, var).next().is_some();
                let mut doubts = Vec::new();
                if variable.role == Role::View || is_partial {
                    doubts.push(Doubt::Moved);
                } else if is_lent && (variable.mutable || !variable.is_named()) {
                    doubts.push(Doubt::Lent);
                } else {
                    let may_be_unique = !variable.shape.is_closed() && !variable.shape.is_copy();
                    doubts.extend(
                        (may_be_unique && (is_lent || is_given(&ever.unique)))
                            .then_some(Doubt::Reborrowed),
                    );
                    let holds = if is_live {
                        &holds[var.0]
                    } else {
                        &with_cells[var.0]
                    };
                    match may_be_lent && crossing.part.contains(var.0) || is_given(&ever.part) {
                        true => doubts.push(Doubt::Stale),
                        false => doubts.extend(self.staleness(var, holds, label, modes, &ever)),
                    }
                }
                kept.doubts = doubts;
            }
        }
    }

    /// Whether what the variable points into may have gone or changed. rustc rules that out while
    /// the variable is live, but a read after `exit(1);` does not make it so.
    fn staleness(
        &self,
        var: Var,
        holds: &Holds,
        label: usize,
        modes: &[Mode],
        ever: &Holds,
    ) -> Vec<Doubt> {
        let (node, mut doubts) = (self.graph.labels[&label], Vec::new());
        // rustc itself keeps the frame from pointing into the stack.
        let sources = holds
            .shared
            .union(&holds.behind)
            .map(Var)
            .filter(|&source| {
                source != var && matches!(modes[source.0], Mode::InPlace | Mode::Copied)
            });
        for source in sources {
            let owner = &self.program[source];
            let is_there = owner.in_scope_at(label)
                && self.is_whole(node, source)
                && self.moves.may_be(node, source, Fact::Full);
            let is_borrowed = holds.shared.contains(source.0) && modes[source.0] == Mode::InPlace;
            let is_reused = is_borrowed || self.reused.contains(source.0);
            match owner.shape {
                _ if is_borrowed && (!is_there || owner.mutable)
                    || ever.part.contains(source.0) && is_reused =>
                {
                    return vec![Doubt::Stale];
                }
                Shape::Unique(_) => return vec![Doubt::Stale],
                _ if !is_reused || owner.shape.is_closed() || owner.shape.is_copy() => {}
                _ if owner.age() > self.program[var].age() => return vec![Doubt::Stale],
                _ => doubts.push(Doubt::Behind(source)),
            }
        }
        doubts
    }

    /// `targets` are the variables that the constructs around the block give their values to.
    fn meetings(&self, block: &Block, targets: &mut Vec<Var>, meetings: &mut Vec<Meeting<'a>>) {
        for statement in &block.statements {
            let mut declared = statement.declares();
            let is_tail = matches!(statement, Statement::Plain(Stmt::Expr(_, None)));
            if is_tail || !statement.breaks().is_empty() {
                declared.extend(&*targets);
            }
            match statement {
                Statement::Suspend(suspend) => {
                    if let Some(Marker::Unknown(unknown)) =
                        self.program.marker(&suspend.awaited).as_deref()
                    {
                        declared.extend(&unknown.declares);
                    }
                }
                Statement::Nested(nested) => {
                    let outside = targets.len();
                    if let Target::Let(var) = nested.target {
                        targets.push(var);
                        declared.retain(|&other| {
                            other != var || matches!(nested.construct, Construct::LetElse(..))
                        });
                    }
                    for inner in nested.construct.blocks() {
                        declared.extend(&inner.bindings);
                        self.meetings(inner, targets, meetings);
                    }
                    targets.truncate(outside);
                }
                _ => {}
            }
            let usages = statement
                .uses()
                .into_iter()
                .filter_map(|mention| self.usages.get(mention));
            meetings.push(Meeting {
                usages: usages.collect(),
                declared,
            });
        }
    }

    /// What a statement's own uses can lend.
    fn own(&self, meeting: &Meeting) -> Holds {
        let mut own = Holds::default();
        for usage in &meeting.usages {
            let (var, is_whole) = (usage.place.root.var, usage.place.is_whole());
            let shape = &self.program[var].shape;
            // `Iterator::next` cannot lend: the item of a `for` never points into its iterator.
            if self.program[var].role == Role::Temporary && self.program[var].ident == "iterator" {
                own.behind.grow_and_insert(var.0);
                continue;
            }
            let only_reads = match &usage.how {
                How::Formatted => continue,
                How::Value | How::Assigned if shape.is_closed() => continue,
                How::Assigned if is_whole => continue,
                How::Receiver(Some(method)) if shape.is_closed() => {
                    crate::guess::methods::seems_to_read(method)
                }
                how => {
                    matches!(how, How::Shared)
                        || matches!(shape, Shape::Shared(_)) && !self.program[var].mutable
                }
            };
            let is_copy =
                matches!(usage.how, How::Value) && is_whole || shape.is_reference() && !is_whole;
            if is_copy {
                &mut own.behind
            } else {
                &mut own.shared
            }
            .grow_and_insert(var.0);
            if !only_reads {
                own.unique.grow_and_insert(var.0);
                let takes_part = !is_whole
                    || matches!(usage.how, How::Matched { .. } | How::Tokens | How::Base(..));
                if takes_part && !shape.is_closed() && !shape.is_reference() {
                    own.part.grow_and_insert(var.0);
                }
            }
        }
        own
    }

    /// With `cells`, a variable without `mut` can be given something too, as by `cell.set(&x)`.
    fn holds(&self, meetings: &[Meeting], cells: bool) -> Vec<Holds> {
        let program = self.program;
        let mut holds = vec![Holds::default(); program.variables.len()];
        let receives = |usage: &&&Usage| {
            let variable = &program[usage.place.root.var];
            let is_argument = variable.in_scope_at(0);
            let may_change = variable.mutable
                || variable.deferred
                || !variable.is_named()
                || !is_argument && (cells || matches!(variable.shape, Shape::Unique(_)));
            may_change && !matches!(usage.how, How::Formatted)
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for meeting in meetings {
                let mut flowing = self.own(meeting);
                for usage in meeting
                    .usages
                    .iter()
                    .filter(|usage| !matches!(usage.how, How::Formatted))
                {
                    flowing.add(&holds[usage.place.root.var.0]);
                }
                let received = meeting
                    .usages
                    .iter()
                    .filter(receives)
                    .map(|usage| usage.place.root.var);
                for holder in received.chain(meeting.declared.iter().copied()) {
                    if !program[holder].shape.is_closed() || program[holder].role == Role::Temporary
                    {
                        let mut others = flowing.clone();
                        for set in [&mut others.unique, &mut others.part]
                            .into_iter()
                            .filter(|set| set.contains(holder.0))
                        {
                            set.remove(holder.0);
                        }
                        changed |= holds[holder.0].add(&others);
                    }
                }
            }
        }
        holds
    }
}
