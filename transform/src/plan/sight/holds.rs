//! What each variable may point to, with no guess.
//!
//! The loans of `flow` rest on guesses, which rustc checks for the machine but not for a reader of
//! its frame. Here, whatever a statement names may end up pointing into whatever else it names.

use fixedbitset::FixedBitSet;
use syn::Stmt;

use crate::flow::merge;
use crate::guess::methods;
use crate::ir::marker::Marker;
use crate::ir::place::Place;
use crate::ir::tree::{Block, Statement, Target};
use crate::ir::usage::{How, Usage};
use crate::ir::{Program, Role, Shape, Use, Var, Variable, pattern, query};
use crate::plan::facts::Facts;
use crate::plan::modes::Mode;
use crate::syntax;

/// What one variable may hold.
#[derive(Clone, Default)]
pub struct Holds {
    /// It may point into these, as after `let x = &y;`.
    pub inside: FixedBitSet,
    /// It may have reborrowed what these point to, as after `let x = first(y);`.
    pub behind: FixedBitSet,
    /// It may be a copy of these or of their parts, as after `let x = y;`, and so share a cell.
    pub alike: FixedBitSet,
    /// It may have a `&mut` to these, or to what they point to.
    pub unique: FixedBitSet,
    /// It may have a `&mut` to what these point to, as after `let x = wrap(y);`.
    pub reborrowed: FixedBitSet,
    /// The same for a field of these, which a variable without `mut` can give if that is a `&mut`.
    pub part: FixedBitSet,
}

impl Holds {
    pub fn add(&mut self, more: &Holds) -> bool {
        let theirs = [
            &more.inside,
            &more.behind,
            &more.alike,
            &more.unique,
            &more.reborrowed,
            &more.part,
        ];
        self.sets()
            .into_iter()
            .zip(theirs)
            .fold(false, |changed, (set, more)| merge(set, more) | changed)
    }

    fn sets(&mut self) -> [&mut FixedBitSet; 6] {
        let Holds {
            inside,
            behind,
            alike,
            unique,
            reborrowed,
            part,
        } = self;
        [inside, behind, alike, unique, reborrowed, part]
    }

    fn without(&self, var: Var) -> Holds {
        let mut others = self.clone();
        others
            .sets()
            .into_iter()
            .filter(|set| set.contains(var.0))
            .for_each(|set| set.remove(var.0));
        others
    }

    pub fn may_change(&self, var: Var) -> bool {
        self.unique.contains(var.0) || self.reborrowed.contains(var.0)
    }

    pub fn may_change_any(&self) -> bool {
        !self.unique.is_clear() || !self.reborrowed.is_clear()
    }

    fn sources(&self) -> impl Iterator<Item = Var> {
        self.inside
            .union(&self.behind)
            .chain(self.alike.ones())
            .map(Var)
    }
}

/// One statement: what it names, and the variables that it gives a value.
pub struct Step<'a> {
    usages: Vec<&'a Usage>,
    pub declared: Vec<Var>,
    /// Those among them that hold nothing of an earlier round of their loop.
    fresh: Vec<Var>,
    /// What those uses themselves lend.
    lent: Holds,
    /// The variables in the arguments of its last calls: see `plan::erased`.
    erased: Vec<Use>,
    /// Those arguments may borrow what is gone after the statement, as in `pick(&make())`.
    may_dangle: bool,
    /// The receivers of the calls that it finishes, which began before an await.
    pub finished: Vec<Var>,
    /// Its last node in the graph.
    pub end: usize,
}

/// A statement outside loops, or all the statements of a loop.
pub type Stretch<'a> = Vec<Step<'a>>;

/// What the variables hold so far, as the function is read from its start.
pub struct Holdings<'a> {
    program: &'a Program,
    pub of: Vec<Holds>,
    /// All that has been lent to anything.
    pub ever: Holds,
    /// The variables that evidently borrow nothing.
    is_closed: Vec<bool>,
}

impl<'a> Holdings<'a> {
    pub fn new(program: &'a Program) -> Holdings<'a> {
        let variables = program.variables.iter();
        let is_closed = variables
            .map(|it| it.shape.is_closed() && !it.has_guessed_shape())
            .collect();
        Holdings {
            program,
            of: vec![Holds::default(); program.variables.len()],
            ever: Holds::default(),
            is_closed,
        }
    }

    /// Goes round a loop until no round gives the next anything new.
    pub fn settle(&mut self, stretch: &[Step]) {
        let fresh: FixedBitSet = stretch
            .iter()
            .flat_map(|step| &step.fresh)
            .map(|var| var.0)
            .collect();
        let mut changed = stretch.len() > 1;
        while std::mem::take(&mut changed) {
            stretch
                .iter()
                .for_each(|step| changed |= !self.pass(step).is_subset(&fresh));
        }
    }

    /// Gives the variables that have been given something.
    pub fn pass(&mut self, step: &Step) -> FixedBitSet {
        step.fresh
            .iter()
            .for_each(|var| self.of[var.0] = Holds::default());
        let mut changed = FixedBitSet::new();
        loop {
            let more = self.give(step);
            if more.is_clear() {
                return changed;
            }
            changed.union_with(&more);
        }
    }

    fn give(&mut self, step: &Step) -> FixedBitSet {
        let mut flowing = step.lent.clone();
        self.ever.add(&step.lent);
        for usage in &step.usages {
            flowing.add(&self.of[usage.place.root.var.0]);
        }
        let receivers = self.receivers(step).into_iter();
        receivers
            .filter(|&holder| self.of[holder.0].add(&flowing.without(holder)))
            .map(|holder| holder.0)
            .collect()
    }

    /// The variables that a last call of the statement may leave pointing to what is gone: to a
    /// temporary, or to a variable on the stack, whose end nothing here follows.
    pub fn left_dangling(&self, step: &Step, modes: &[Mode]) -> Vec<Var> {
        let is_on_stack = |var: usize| modes[var] != Mode::InPlace;
        let borrows_stack = |mention: &Use| self.of[mention.var.0].inside.ones().any(is_on_stack);
        match step.may_dangle || step.erased.iter().any(borrows_stack) {
            true => self.receivers(step),
            false => Vec::new(),
        }
    }

    /// The variables to which the statement can give a borrow.
    fn receivers(&self, step: &Step) -> Vec<Var> {
        let (program, mut reached) = (self.program, FixedBitSet::new());
        for usage in &step.usages {
            let var = usage.place.root.var;
            // After `let view = &mut list;`, `view.push(&x)` gives `x` to `list`.
            if !matches!(usage.how, How::Assigned) || !usage.place.is_whole() {
                reached.extend(self.of[var.0].sources().map(|source| source.0));
            }
            reached.grow_and_insert(var.0);
        }
        // Even a variable without `mut` can be given something, as by `cell.set(&x)`. An argument
        // cannot, since `x` would have to outlive the call, and a `&str` has no cell.
        let can_receive = |&var: &Var| {
            let variable = &program[var];
            let has_no_cell = variable.in_scope_at(0) || variable.shape.target().is_closed();
            variable.role != Role::Operand
                && !is_iterator(variable)
                && (variable.mutable || !has_no_cell)
        };
        let receivers = reached
            .ones()
            .map(Var)
            .filter(can_receive)
            .chain(step.declared.iter().copied());
        receivers
            .filter(|holder| !self.is_closed[holder.0])
            .collect()
    }

    /// The variables through which `source` can be reached, also by way of each other.
    pub fn pointing_to(&self, source: Var, counts: impl Fn(&Holds) -> bool) -> FixedBitSet {
        let holders = || {
            self.of
                .iter()
                .enumerate()
                .filter(|&(holder, _)| holder != source.0)
        };
        let mut found: FixedBitSet = holders()
            .filter(|(_, holds)| counts(holds))
            .map(|(holder, _)| holder)
            .collect();
        while !found.is_clear() {
            let shares = |holds: &Holds| {
                [&holds.inside, &holds.behind, &holds.alike]
                    .iter()
                    .any(|set| !set.is_disjoint(&found))
            };
            let more = holders()
                .filter(|(_, holds)| shares(holds))
                .map(|(holder, _)| holder)
                .collect();
            if !merge(&mut found, &more) {
                break;
            }
        }
        found
    }
}

/// `Iterator::next` neither keeps anything nor lends: an item never points into its iterator.
fn is_iterator(variable: &Variable) -> bool {
    variable.role == Role::Temporary && variable.ident == "iterator"
}

fn is_loop(statement: &Statement) -> bool {
    matches!(statement, Statement::Nested(nested) if matches!(nested.name, "For" | "While" | "Loop"))
}

/// Reads a function into stretches.
struct Reader<'f, 'a> {
    facts: &'f Facts<'a>,
    receivers: &'f [Use],
    stretches: Vec<Stretch<'a>>,
    current: Stretch<'a>,
    /// The variables that the open constructs give their values to.
    targets: Vec<Var>,
    /// How many statements without blocks there have been.
    count: usize,
}

impl<'a> Reader<'_, 'a> {
    /// A variable that a loop declares starts afresh, unless an inner loop could carry it round.
    fn block(&mut self, block: &Block, in_loop: bool, is_innermost: bool) {
        for statement in &block.statements {
            let mut step = self.step(statement);
            step.fresh.retain(|_| is_innermost);
            if let Statement::Nested(nested) = statement {
                self.current.push(step);
                let outside = self.targets.len();
                if let Target::Let(var) = nested.target {
                    self.targets.push(var);
                }
                let mut loops = 0;
                statement.each(&mut |inner| loops += usize::from(is_loop(inner)));
                let is_innermost = if is_loop(statement) {
                    loops == 1
                } else {
                    is_innermost
                };
                nested.construct.blocks().into_iter().for_each(|inner| {
                    self.block(inner, in_loop || is_loop(statement), is_innermost)
                });
                self.targets.truncate(outside);
            } else {
                step.end = self.facts.graph.after[self.count];
                self.count += 1;
                self.current.push(step);
            }
            if !in_loop {
                self.stretches.push(std::mem::take(&mut self.current));
            }
        }
    }

    fn step(&self, statement: &Statement) -> Step<'a> {
        let (facts, program) = (self.facts, self.facts.program);
        let (mut fresh, mut lent) = (statement.declares(), Holds::default());
        if let Statement::Nested(nested) = statement {
            fresh.extend(
                nested
                    .construct
                    .blocks()
                    .into_iter()
                    .flat_map(|inner| &inner.bindings),
            );
        }
        // The two halves of `let (sender, receiver) = channel();` may share a cell.
        lent.alike
            .extend(fresh.iter().filter(|_| fresh.len() > 1).map(|var| var.0));
        let mut declared = fresh.clone();
        if matches!(statement, Statement::Plain(Stmt::Expr(_, None)))
            || !statement.breaks().is_empty()
        {
            declared.extend(&self.targets);
        }
        let usages = statement
            .uses()
            .into_iter()
            .filter_map(|mention| facts.usages.get(mention));
        let usages = Vec::from_iter(usages.filter(|usage| !matches!(usage.how, How::Formatted)));
        let mut lends = true;
        match statement {
            Statement::Suspend(suspend) => {
                if let Some(Marker::Unknown(unknown)) = program.marker(&suspend.awaited).as_deref()
                {
                    declared.extend(&unknown.declares);
                    lent.inside
                        .extend(program[suspend.slot].lends.then_some(suspend.slot.0));
                }
            }
            // With no type to convert to, `let body = message.body;` moves or copies, and never reborrows.
            Statement::Plain(Stmt::Local(syn::Local {
                pat: pat @ syn::Pat::Ident(_),
                init: Some(init),
                ..
            })) => {
                lends = pattern::simple(pat).is_none()
                    || usages.len() > 1
                    || Place::of(program, &init.expr).is_none();
                lent.alike.extend(
                    usages
                        .iter()
                        .map(|usage| usage.place.root.var.0)
                        .filter(|_| !lends),
                );
            }
            Statement::Plain(Stmt::Expr(start, _))
                if matches!(program.marker(start).as_deref(), Some(Marker::Iterate)) =>
            {
                declared.extend(Use::of(syntax::arguments(start)[0]).map(|iterator| iterator.var));
            }
            _ => {}
        }
        usages
            .iter()
            .filter(|_| lends)
            .for_each(|usage| facts.lend(usage, &mut lent));
        let arguments = facts.erased_arguments(statement, self.receivers);
        let erased = arguments
            .iter()
            .flat_map(|argument| query::mentions(*argument))
            .collect();
        // A block in the statement may have variables of its own, which end with it.
        let has_block = statement
            .code()
            .iter()
            .any(|code| query::contains(code, syntax::is_construct));
        let may_dangle = !matches!(statement, Statement::Suspend(_))
            && arguments
                .iter()
                .any(|it| has_block || Place::of(program, it).is_none());
        let calls = facts.erased_calls(statement, self.receivers).into_iter();
        let finished = calls
            .filter_map(|call| call.begun.map(|_| call.receiver.var))
            .collect();
        Step {
            finished,
            usages,
            declared,
            fresh,
            lent,
            erased,
            may_dangle,
            end: 0,
        }
    }
}

impl<'a> Facts<'a> {
    pub(super) fn stretches(&self, root: &Block, receivers: &[Use]) -> Vec<Stretch<'a>> {
        let (stretches, current, targets) = Default::default();
        let mut reader = Reader {
            facts: self,
            receivers,
            stretches,
            current,
            targets,
            count: 0,
        };
        reader.block(root, false, false);
        reader.stretches
    }

    /// The variables that the arguments of last calls may point into.
    pub fn behind_erased(&self, root: &Block, receivers: &[Use]) -> FixedBitSet {
        let (mut holdings, mut found) = (Holdings::new(self.program), FixedBitSet::new());
        let stretches = if receivers.is_empty() {
            Vec::new()
        } else {
            self.stretches(root, receivers)
        };
        for stretch in &stretches {
            holdings.settle(stretch);
            for step in stretch {
                for mention in &step.erased {
                    found.union_with(&holdings.of[mention.var.0].inside);
                    found.extend(
                        self.graph
                            .borrows
                            .contains(mention)
                            .then_some(mention.var.0),
                    );
                }
                holdings.pass(step);
            }
        }
        found.intersect_with(&self.ever_borrowed());
        found
    }

    /// Notes what the rest of a statement can get from one use.
    fn lend(&self, usage: &Usage, lent: &mut Holds) {
        let (var, is_whole) = (usage.place.root.var, usage.place.is_whole());
        let (variable, shape) = (&self.program[var], &self.program[var].shape);
        let is_captured = usage.around.closures > 0;
        if is_iterator(variable) || usage.around.in_move {
            return lent.alike.grow_and_insert(var.0);
        }
        match &usage.how {
            How::Assigned | How::Updated if !is_captured => return,
            How::Receiver(Some(method))
                if !is_captured && is_whole && methods::keeps_no_borrow(variable, method) =>
            {
                return;
            }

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
