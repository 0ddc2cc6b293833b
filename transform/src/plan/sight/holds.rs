//! What each variable may point to, with no guess.
//!
//! The loans of `flow` rest on guesses, which rustc checks for the machine but not for a reader of
//! its frame. Here, whatever a statement names may end up pointing into whatever else it names.

use fixedbitset::FixedBitSet;
use syn::Stmt;

use crate::flow::merge;
use crate::guess::methods;
use crate::ir::marker::Marker;
use crate::ir::tree::{Block, Construct, Statement, Target};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Shape, Var};
use crate::plan::facts::Facts;

/// What one variable may hold at some time.
#[derive(Clone, Default)]
pub struct Holds {
    /// It may point into these, as after `let x = &y;`.
    pub inside: FixedBitSet,
    /// It may point to what these point to, as after `let x = y;`.
    pub behind: FixedBitSet,
    /// It may have a `&mut` to these, or to what they point to.
    pub unique: FixedBitSet,
    /// It may have a `&mut` to what these point to, as after `let x = wrap(y);`.
    pub reborrowed: FixedBitSet,
    /// The same for a field of these, which a variable without `mut` can give if that is a `&mut`.
    pub part: FixedBitSet,
}

impl Holds {
    pub fn add(&mut self, more: &Holds) -> bool {
        merge(&mut self.inside, &more.inside)
            | merge(&mut self.behind, &more.behind)
            | merge(&mut self.unique, &more.unique)
            | merge(&mut self.reborrowed, &more.reborrowed)
            | merge(&mut self.part, &more.part)
    }

    pub fn may_change(&self, var: Var) -> bool {
        self.unique.contains(var.0) || self.reborrowed.contains(var.0)
    }

    pub fn sources(&self) -> impl Iterator<Item = Var> {
        self.inside.union(&self.behind).map(Var)
    }
}

/// One statement: what it names, and the variables that it gives a value.
struct Step<'a> {
    usages: Vec<&'a Usage>,
    declared: Vec<Var>,
    /// What those uses themselves lend.
    lent: Holds,
}

impl<'a> Facts<'a> {
    /// For each variable, and for all that the function ever lends.
    pub(super) fn holds(&self, root: &Block) -> (Vec<Holds>, Holds) {
        let (program, mut steps) = (self.program, Vec::new());
        self.steps(root, &mut Vec::new(), &mut steps);
        let mut holds = vec![Holds::default(); program.variables.len()];
        let is_closed = Vec::from_iter(
            program
                .variables
                .iter()
                .map(|it| it.shape.is_closed() && !it.has_guessed_shape()),
        );
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for step in &steps {
                let (mut flowing, mut reached) = (step.lent.clone(), FixedBitSet::new());
                for usage in &step.usages {
                    let var = usage.place.root.var;
                    flowing.add(&holds[var.0]);
                    // After `let view = &mut list;`, `view.push(&x)` gives `x` to `list`.
                    if !matches!(usage.how, How::Assigned) || !usage.place.is_whole() {
                        reached.extend(holds[var.0].inside.ones());
                    }
                    reached.extend((program[var].role != Role::Operand).then_some(var.0));
                }
                // An argument cannot be given what lives for less long than the call.
                let receivers = reached
                    .ones()
                    .map(Var)
                    .filter(|&var| program[var].mutable || !program[var].in_scope_at(0));
                for holder in receivers.chain(step.declared.iter().copied()) {
                    if !is_closed[holder.0] {
                        let mut others = flowing.clone();
                        for set in [
                            &mut others.inside,
                            &mut others.behind,
                            &mut others.unique,
                            &mut others.reborrowed,
                            &mut others.part,
                        ] {
                            set.grow(holder.0 + 1);
                            set.remove(holder.0);
                        }
                        changed |= holds[holder.0].add(&others);
                    }
                }
            }
        }
        let mut ever = Holds::default();
        steps.iter().for_each(|step| _ = ever.add(&step.lent));
        (holds, ever)
    }

    /// `targets` are the variables that the constructs around the block give their values to.
    fn steps(&self, block: &Block, targets: &mut Vec<Var>, steps: &mut Vec<Step<'a>>) {
        for statement in &block.statements {
            let (mut declared, mut lent) = (statement.declares(), Holds::default());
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
                        lent.inside
                            .extend(self.program[suspend.slot].lends.then_some(suspend.slot.0));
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
                        self.steps(inner, targets, steps);
                    }
                    targets.truncate(outside);
                }
                _ => {}
            }
            let usages = statement
                .uses()
                .into_iter()
                .filter_map(|mention| self.usages.get(mention));
            let usages =
                Vec::from_iter(usages.filter(|usage| !matches!(usage.how, How::Formatted)));
            usages.iter().for_each(|usage| self.lend(usage, &mut lent));
            steps.push(Step {
                usages,
                declared,
                lent,
            });
        }
    }

    /// Notes what the rest of a statement can get from one use.
    fn lend(&self, usage: &Usage, lent: &mut Holds) {
        let (var, is_whole) = (usage.place.root.var, usage.place.is_whole());
        let (variable, shape) = (&self.program[var], &self.program[var].shape);
        let is_captured = usage.around.closures > 0;
        // `Iterator::next` cannot lend: the item of a `for` never points into its iterator.
        let is_iterator = variable.role == Role::Temporary && variable.ident == "iterator";
        if is_iterator || usage.around.in_move {
            return lent.behind.grow_and_insert(var.0);
        }
        match usage.how {
            How::Assigned | How::Updated if !is_captured => return,

            _ => {}
        }
        let is_copy =
            matches!(usage.how, How::Value) && (is_whole || shape.is_closed()) && !is_captured
                || shape.is_reference() && !is_whole;
        if is_copy {
            &mut lent.behind
        } else {
            &mut lent.inside
        }
        .grow_and_insert(var.0);
        // A macro gives back what it may change, which rustc lets it do only if nothing borrows that.
        let is_given_back =
            matches!(usage.how, How::Tokens) && !is_captured && !matches!(shape, Shape::Unique(_));
        let is_copied =
            variable.role == Role::Operand || matches!(usage.how, How::Value) && shape.is_closed();
        if !self.only_reads(usage) && !usage.around.is_shown && !is_given_back && !is_copied {
            // By value, only a `&mut` is lent, and not the variable that has it.
            if matches!(usage.how, How::Value) {
                &mut lent.reborrowed
            } else {
                &mut lent.unique
            }
            .grow_and_insert(var.0);
            let takes_part =
                !is_whole || matches!(usage.how, How::Matched { .. } | How::Tokens | How::Base(..));
            if takes_part && !shape.is_closed() && !shape.is_reference() {
                lent.part.grow_and_insert(var.0);
            }
        }
    }

    /// Whether the use neither changes nor moves the variable, or anything that it points to.
    pub(super) fn only_reads(&self, usage: &Usage) -> bool {
        let variable = &self.program[usage.place.root.var];
        match &usage.how {
            How::Shared | How::Formatted => true,
            _ if usage.around.is_shown
                && !variable.mutable
                && usage.place.is_whole()
                && !matches!(variable.shape, Shape::Unique(_)) =>
            {
                true
            }
            How::Value if variable.shape.is_copy() => true,
            How::Receiver(Some(method)) if variable.shape.is_closed() => {
                methods::is_standard(&variable.shape, method) && methods::seems_to_read(method)
            }
            _ => variable.shape.is_copy() && !variable.mutable && variable.is_named(),
        }
    }
}
