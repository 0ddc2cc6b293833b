//! Follows, statement by statement, what each variable may point into, and what has changed since.

use super::{Holds, Reader, Unless};
use crate::guess::methods;
use crate::ir::tree::Statement;
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Var};
use fixedbitset::FixedBitSet;

impl Reader<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        let (facts, program) = (self.facts, self.facts.program);
        let usages = Vec::from_iter(
            statement
                .uses()
                .into_iter()
                .filter_map(|it| facts.usages.get(it)),
        );
        let mut declared = statement.declares();
        match statement {
            Statement::Nested(nested) => declared.extend(
                nested
                    .construct
                    .blocks()
                    .into_iter()
                    .flat_map(|it| &it.bindings),
            ),
            Statement::Plain(syn::Stmt::Expr(_, None)) => declared.extend(&self.targets),
            _ if !statement.breaks().is_empty() => declared.extend(&self.targets),
            _ => {}
        }
        let (mut given, mut receivers) = (Holds::default(), FixedBitSet::new());
        for &usage in &usages {
            let var = usage.place.root.var;
            self.outdate(usage, &declared);
            given.add(&self.holds[var.0]);
            self.lend(usage, &mut given);
            // After `let view = &mut list;`, `view.push(&x)` gives `x` to `list`.
            let is_assigned = matches!(usage.how, How::Assigned) && usage.place.is_whole();
            receivers.extend(self.holds[var.0].any.ones().filter(|_| !is_assigned));
            receivers.extend(
                (!matches!(usage.how, How::Formatted) || usage.around.closures > 0)
                    .then_some(var.0),
            );
        }
        // A macro's value may borrow the macro's temporaries.
        if let Statement::Suspend(suspend) = statement
            && program[suspend.slot].role == Role::Macro
        {
            given.any.grow_and_insert(suspend.slot.0);
        }
        // The two halves of `let (sender, receiver) = channel();` may share a cell.
        let halves = Vec::from_iter(declared.iter().filter(|&&var| program[var].is_named()));
        given
            .any
            .extend(halves.iter().filter(|_| halves.len() > 1).map(|var| var.0));
        self.changes += usize::from(self.ever.add(&given));
        let is_assigned = |var: Var| {
            usages
                .iter()
                .any(|it| it.place.root.var == var && matches!(it.how, How::Assigned))
        };
        let receivers = receivers
            .ones()
            .map(Var)
            .filter(|&var| self.can_receive(var, statement) || is_assigned(var));
        for holder in Vec::from_iter(receivers).into_iter().chain(declared) {
            if !self.is_plain(holder) {
                self.changes += usize::from(self.holds[holder.0].add(&given));
            }
        }
        if let Statement::Suspend(crate::ir::tree::Suspend { label, .. })
        | Statement::Label(label) = *statement
        {
            let released = self.decided.released.get(&label).into_iter().flatten();
            released.for_each(|release| {
                self.outdate_holders(release.var, Unless::Never, &[], |holds| &holds.any)
            });
            let awaited = if let Statement::Suspend(suspend) = statement {
                Some(suspend.slot)
            } else {
                None
            };
            let kept = self.decided.crossings[label].kept.iter();
            self.sights[label] = kept.map(|kept| self.sight(kept, label, awaited)).collect();
        }
    }

    /// Even a variable without `mut` can be given a borrow, as by `cell.set(&x)`. An argument cannot,
    /// since `x` would have to outlive the call. `Iterator::next` keeps nothing.
    pub(super) fn can_receive(&self, var: Var, statement: &Statement) -> bool {
        let variable = &self.facts.program[var];
        match variable.role {
            Role::Operand => false,
            Role::Iterator => {
                matches!(statement, Statement::Plain(syn::Stmt::Expr(_, Some(_))))
                    && statement.mentions().first() == Some(&var)
            }
            _ => {
                variable.mutable || !variable.in_scope_at(0) && !variable.shape.target().is_closed()
            }
        }
    }

    /// Whether the use may borrow the variable, or something through it, mutably.
    pub(super) fn may_change(&self, usage: &Usage) -> bool {
        let variable = &self.facts.program[usage.place.root.var];
        let is_fixed = !variable.mutable
            && variable.is_named()
            && (variable.shape.is_copy() || variable.shape.is_closed());
        let is_copied = matches!(usage.how, How::Value) && variable.shape.is_copy();
        !usage.only_reads() && !is_fixed && !is_copied
    }

    /// Notes what the rest of a statement can get from one use.
    pub(super) fn lend(&self, usage: &Usage, given: &mut Holds) {
        let (var, is_captured) = (usage.place.root.var, usage.around.closures > 0);
        let variable = &self.facts.program[var];
        let is_copied = match usage.how {
            How::Value => {
                variable.shape.is_copy()
                    || variable.shape.is_closed()
                    || variable.role == Role::Operand
            }
            How::Assigned | How::Updated => true,
            // `list.push(n)` on a `Vec<u32>` leaves no borrow of it anywhere.
            How::Receiver(Some(ref method))
                if self.is_plain(var)
                    && methods::is_standard(&variable.shape, method)
                    && methods::seems_detached(method) =>
            {
                true
            }
            _ => {
                variable.role == Role::Iterator
                    || variable.shape.is_copy()
                        && variable.shape.is_reference()
                        && !usage.place.is_whole()
            }
        };
        if variable.scope.is_none() || is_copied && !is_captured {
            return;
        }
        given.any.grow_and_insert(var.0);
        if self.may_change(usage) {
            given.mutably.grow_and_insert(var.0);
            if !usage.place.is_whole()
                || matches!(usage.how, How::Matched { .. } | How::Tokens | How::Base(..))
            {
                given.in_part.grow_and_insert(var.0);
            }
        }
    }

    /// Notes whose borrows this use would end.
    pub(super) fn outdate(&mut self, usage: &Usage, declared: &[Var]) {
        let (var, variable) = (
            usage.place.root.var,
            &self.facts.program[usage.place.root.var],
        );
        // `log.clear()` on a variable that is not `mut` changes something only if that is a `&mut`.
        let is_fixed = !variable.mutable
            && variable.is_named()
            && !variable.shape.is_reference()
            && !self.ever.in_part.contains(var.0);
        let may_move = self.facts.may_move(usage.place.root)
            || usage.around.closures > 0
            || !usage.place.is_whole()
            || matches!(usage.how, How::Tokens);
        match () {
            () if usage.only_reads() && is_fixed => {
                self.outdate_holders(var, Unless::Shared(var), declared, |holds| &holds.mutably)
            }
            () if usage.only_reads() || !self.may_change(usage) && variable.shape.is_copy() => {
                self.outdate_holders(var, Unless::Never, declared, |holds| &holds.mutably)
            }
            () if is_fixed && !may_move => {
                self.outdate_holders(var, Unless::Shared(var), declared, |holds| &holds.any)
            }
            () => self.outdate_holders(var, Unless::Never, declared, |holds| &holds.any),
        }
    }

    pub(super) fn outdate_holders(
        &mut self,
        source: Var,
        unless: Unless,
        spared: &[Var],
        set: fn(&Holds) -> &FixedBitSet,
    ) {
        for holder in self
            .facts
            .program
            .vars()
            .filter(|_| self.ever.any.contains(source.0))
        {
            let stale = &mut self.stale[holder.0];
            if holder != source
                && set(&self.holds[holder.0]).contains(source.0)
                && !spared.contains(&holder)
                && !stale.contains(&unless)
            {
                stale.push(unless);
                self.changes += 1;
            }
        }
    }
}
