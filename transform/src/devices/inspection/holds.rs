//! Follows, statement by statement, what each variable may point into, and what has changed since.

use std::collections::HashSet;

use fixedbitset::FixedBitSet;

use super::plan::Unless;
use crate::flow::merge;
use crate::guess::methods;
use crate::ir::tree::Statement;
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Use, Var, Variable, query};
use crate::plan::Facts;
use crate::syntax;

/// What one value may point into.
#[derive(Clone, Default)]
pub struct Holds {
    pub any: FixedBitSet,
    /// Those of them that it may have borrowed mutably.
    pub mutably: FixedBitSet,
    /// Those of which that may be a field, which can be a `&mut` in a variable that is not `mut`.
    pub in_part: FixedBitSet,
}

impl Holds {
    fn add(&mut self, more: &Holds) -> bool {
        merge(&mut self.any, &more.any)
            | merge(&mut self.mutably, &more.mutably)
            | merge(&mut self.in_part, &more.in_part)
    }
}

/// What is known at one statement.
pub struct Borrows<'a> {
    facts: &'a Facts<'a>,
    /// The mentions that may move something.
    moving: HashSet<Use>,
    /// By variable.
    pub holds: Vec<Holds>,
    /// All that has been lent to anything.
    pub ever: Holds,
    /// For each variable, why what it points into may have changed so far.
    pub stale: Vec<Vec<Unless>>,
    /// How often any of this has grown.
    pub changes: usize,
}

/// Whether it is as good as certain to borrow nothing. What a `len()` gives may be anything.
pub fn is_plain(variable: &Variable) -> bool {
    let is_call = |part: &syn::Expr| matches!(part, syn::Expr::MethodCall(_));
    let is_evident =
        |it: &syn::Expr| !query::contains(it, is_call) && syntax::ident_of(it).is_none();
    let is_written = variable.written_type.is_some();
    variable.shape.is_closed() && (is_written || variable.origin.as_deref().is_some_and(is_evident))
}

impl<'a> Borrows<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let count = facts.program.variables.len();
        Borrows {
            facts,
            moving: facts.moving_sites().map(|site| site.mention).collect(),
            holds: vec![Holds::default(); count],
            ever: Holds::default(),
            stale: vec![Vec::new(); count],
            changes: 0,
        }
    }

    /// The open constructs give their values to the `targets`.
    pub fn statement(&mut self, statement: &Statement, targets: &[Var]) {
        let (facts, mut declared) = (self.facts, statement.declares());
        match statement {
            Statement::Nested(nested) => {
                let blocks = nested.construct.blocks();
                declared.extend(blocks.iter().flat_map(|block| &block.bindings));
            }
            Statement::Plain(syn::Stmt::Expr(_, None)) => declared.extend(targets),
            _ if !statement.breaks().is_empty() => declared.extend(targets),
            _ => {}
        }
        let (mut given, mut receivers, mut assigned) =
            (Holds::default(), FixedBitSet::new(), Vec::new());
        for usage in facts.usages.in_statement(statement) {
            let (var, is_assigned) = (usage.place.root.var, matches!(usage.how, How::Assigned));
            self.outdate(usage, &declared);
            given.add(&self.holds[var.0]);
            self.lend(usage, &mut given);
            assigned.extend(is_assigned.then_some(var));
            // After `let view = &mut list;`, `view.push(&x)` gives `x` to `list`.
            if !is_assigned || !usage.place.is_whole() {
                receivers.union_with(&self.holds[var.0].any);
            }
            if !matches!(usage.how, How::Formatted) || usage.around.closures > 0 {
                receivers.grow_and_insert(var.0);
            }
        }
        // A macro's value may borrow the macro's temporaries.
        if let Statement::Suspend(suspend) = statement
            && facts[suspend.slot].role == Role::Macro
        {
            given.any.grow_and_insert(suspend.slot.0);
        }
        // The two halves of `let (sender, receiver) = channel();` may share a cell.
        let halves = declared.iter().filter(|&&var| facts[var].is_named());
        if halves.clone().count() > 1 {
            given.any.extend(halves.map(|var| var.0));
        }
        self.changes += usize::from(self.ever.add(&given));
        let receives = |var: &Var| can_receive(facts, *var, statement) || assigned.contains(var);
        for holder in receivers.ones().map(Var).filter(receives).chain(declared) {
            if !is_plain(&facts[holder]) {
                self.changes += usize::from(self.holds[holder.0].add(&given));
            }
        }
    }

    /// Whether the use may borrow the variable, or something through it, mutably.
    fn may_change(&self, usage: &Usage) -> bool {
        let it = &self.facts[usage.place.root.var];
        let is_fixed = !it.mutable && it.is_named() && (it.shape.is_copy() || it.shape.is_closed());
        let is_copied = matches!(usage.how, How::Value) && it.shape.is_copy();
        !usage.only_reads() && !is_fixed && !is_copied
    }

    /// Notes what the rest of a statement can get from one use.
    fn lend(&self, usage @ Usage { place, how, around }: &Usage, given: &mut Holds) {
        let (var, it) = (place.root.var, &self.facts[place.root.var]);
        // `list.push(n)` on a `Vec<u32>` leaves no borrow of it anywhere.
        let is_detached =
            |name| methods::is_standard(&it.shape, name) && methods::seems_detached(name);
        let is_copied = match how {
            How::Value => it.shape.is_copy() || it.shape.is_closed() || it.role == Role::Operand,
            How::Assigned | How::Updated => true,
            How::Receiver(Some(method)) if is_plain(it) && is_detached(method) => true,
            _ if it.role == Role::Iterator => true,
            _ => it.shape.is_copy() && it.shape.is_reference() && !place.is_whole(),
        };
        if it.scope.is_none() || is_copied && around.closures == 0 {
            return;
        }
        given.any.grow_and_insert(var.0);
        if self.may_change(usage) {
            given.mutably.grow_and_insert(var.0);
            let may_be_part = matches!(how, How::Matched { .. } | How::Tokens | How::Base(..));
            if may_be_part || !place.is_whole() {
                given.in_part.grow_and_insert(var.0);
            }
        }
    }

    /// Notes whose borrows this use would end.
    fn outdate(&mut self, usage @ Usage { place, how, around }: &Usage, declared: &[Var]) {
        let (var, it) = (place.root.var, &self.facts[place.root.var]);
        // `log.clear()` on a variable that is not `mut` changes something only if that is a `&mut`.
        let may_be_unique = it.shape.is_reference() || self.ever.in_part.contains(var.0);
        let is_fixed = !it.mutable && it.is_named() && !may_be_unique;
        let is_hidden = around.closures > 0 || matches!(how, How::Tokens);
        let may_move = self.moving.contains(&place.root) || is_hidden || !place.is_whole();
        let reads = usage.only_reads() || !self.may_change(usage) && it.shape.is_copy();
        match is_fixed && (usage.only_reads() || !reads && !may_move) {
            true => self.outdate_holders(var, Unless::Shared(var), declared, reads),
            false => self.outdate_holders(var, Unless::Never, declared, reads),
        }
    }

    /// A use that only `reads` ends only the mutable borrows.
    pub fn outdate_holders(&mut self, source: Var, unless: Unless, spared: &[Var], reads: bool) {
        let is_lent = self.ever.any.contains(source.0);
        for holder in self.facts.program.vars().filter(|_| is_lent) {
            let (holds, stale) = (&self.holds[holder.0], &mut self.stale[holder.0]);
            let ended = if reads { &holds.mutably } else { &holds.any };
            let is_spared = holder == source || spared.contains(&holder);
            if ended.contains(source.0) && !is_spared && !stale.contains(&unless) {
                stale.push(unless);
                self.changes += 1;
            }
        }
    }
}

/// Even a variable without `mut` can be given a borrow, as by `cell.set(&x)`. An argument cannot,
/// since `x` would have to outlive the call. `Iterator::next` keeps nothing.
fn can_receive(facts: &Facts, var: Var, statement: &Statement) -> bool {
    let is_statement = matches!(statement, Statement::Plain(syn::Stmt::Expr(_, Some(_))));
    match &facts[var] {
        it if it.role == Role::Operand => false,
        it if it.role == Role::Iterator => {
            is_statement && statement.mentions().first() == Some(&var)
        }
        it => it.mutable || !it.in_scope_at(0) && !it.shape.target().is_closed(),
    }
}
