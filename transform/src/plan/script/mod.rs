//! The script of each arm: its statements, and the steps that move variables between the frame
//! and the stack.
//!
//! rustc drops what is on the stack. A variable in the frame is cleared where its scope ends. It
//! needs a *guard* only if it must be dropped between two values on the stack.

mod exits;
mod moved;
mod pointers;
mod question;
mod tidy;

use std::collections::{HashMap, HashSet};

use syn::{Lifetime, Stmt};

use super::{Mode, Plan};
use crate::ir::marker::Marker;
use crate::ir::tree::{Block, Construct, Nested, Op, Statement, Target};
use crate::ir::{Role, Shape, Use, Var, pattern};
use crate::lower::arms::Resumption;
pub use pointers::Reached;
use question::Question;

#[derive(Default)]
pub struct Scripts {
    /// By label.
    pub arms: Vec<Script>,
    /// The mentions that go through a name which a step has bound.
    pub reached: HashMap<Use, Reached>,
}

pub struct Script {
    pub block: Block,
    /// The variables in the frame that it reaches through a pointer of their name.
    pub pointers: HashSet<Var>,
    /// The await's output gets its own name only after the older variables have theirs.
    pub receives: bool,
    /// The `?` that follows the await, if the resume has it.
    pub question: Option<Question>,
    /// Its block has a label, `'arm`.
    pub is_labelled: bool,
}

impl Scripts {
    pub fn of(plan: &Plan) -> Scripts {
        let reached = pointers::reached(plan);
        let script = |label| Script::of(plan, label, Some(&reached));
        let arms = (0..plan.arms.len()).map(script).collect();
        Scripts { arms, reached }
    }
}

/// A jump that is not the arm's value needs the label. So does a macro in a loop: one called
/// `info!` could hide a `continue`, which rustc refuses in a labelled block.
fn needs_label(plan: &Plan, block: &Block) -> bool {
    let in_loop = |marker: &Marker| matches!(marker, Marker::Known(known) if known.in_loop);
    let is_combinator = |marker: &Marker| matches!(marker, Marker::Combinator(_));
    block.all().any(|statement| match statement {
        Statement::Op(Op::Goto { is_last, .. }) => !is_last,
        Statement::Suspend(suspend) if plan.program.marks(&suspend.awaited, is_combinator) => false,
        _ if plan.lifted.loops.is_empty() => false,
        _ => statement.contains(|expr| plan.program.marks(expr, in_loop)),
    })
}

impl Script {
    /// The short view has nothing `reached`: there every promoted variable stays in the frame.
    pub fn of(plan: &Plan, label: usize, reached: Option<&HashMap<Use, Reached>>) -> Script {
        let (arm, mut guarded) = (&plan.arms[label], HashSet::new());
        let is_pointer = |it: &Use| reached.and_then(|all| all.get(it)) == Some(&Reached::Pointer);
        let uses = arm.block.all().flat_map(Statement::uses);
        let pointers = uses.filter(is_pointer).map(|it| it.var).collect();
        // Only a variable's exits tell whether it needs a guard, so this tries until none asks for
        // one.
        loop {
            let count = guarded.len();
            let mut writer = Writer {
                plan,
                label,
                arm,
                reached,
                pointers: &pointers,
                entries: Vec::new(),
                noisy: 0,
                open: Vec::new(),
                named: HashMap::new(),
                late: Vec::new(),
                receives: false,
                guarded: &mut guarded,
            };
            let (block, receives) = (writer.block(&arm.block), writer.receives);
            if guarded.len() == count {
                let mut block = tidy::tidied(plan, block);
                let receives = receives && !tidy::name_output_at_once(plan, &mut block);
                let question = reached.and_then(|_| question::take(plan, label, &mut block));
                return Script {
                    question,
                    is_labelled: needs_label(plan, &block),
                    block,
                    pointers,
                    receives,
                };
            }
        }
    }
}

struct Writer<'a> {
    plan: &'a Plan,
    label: usize,
    arm: &'a Resumption,
    /// The short view has none.
    reached: Option<&'a HashMap<Use, Reached>>,
    pointers: &'a HashSet<Var>,
    /// What is in scope, oldest first.
    entries: Vec<Entry>,
    /// How many of those are on the stack, and have a drop that somebody can see.
    noisy: usize,
    /// The labelled blocks that are open, each with the number of entries outside it.
    open: Vec<(Lifetime, usize)>,
    /// What the name of each variable in the frame stands for at present.
    named: HashMap<Var, Reached>,
    /// The variables that cannot be cleared at one of their exits.
    guarded: &'a mut HashSet<Var>,
    /// In the short view, the variables of a block with a value, which are dropped after it.
    late: Vec<Var>,
    receives: bool,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// `None` is what a `match` keeps of its scrutinee, or a temporary that a `let` extends.
    var: Option<Var>,
    home: Home,
    /// Somebody can see it being dropped when the stack unwinds.
    is_noisy: bool,
    /// It has been moved or dropped for certain.
    is_gone: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Home {
    #[default]
    Stack,
    Frame,
    GuardedFrame,
}

type Out = Vec<Statement>;

fn op(out: &mut Out, op: Op) {
    out.push(Statement::Op(op));
}

impl Writer<'_> {
    fn is_short(&self) -> bool {
        self.reached.is_none()
    }

    fn mode(&self, var: Var) -> Mode {
        match self.plan.mode(var) {
            Mode::Stack | Mode::Copied if self.is_short() => Mode::InPlace,
            mode => mode,
        }
    }

    fn has_drop(&self, var: Var) -> bool {
        let variable = &self.plan[var];
        match self.is_short() {
            true => !variable.is_quiet() && !matches!(variable.shape, Shape::Iterator(_)),
            false => !variable.shape.has_no_drop() && variable.role != Role::View,
        }
    }

    /// Whether a variable on the stack may have a destructor, even if its shape is a wrong guess.
    fn may_drop(&self, var: Var) -> bool {
        self.has_drop(var) || exits::is_unproven(self.plan, var)
    }

    fn has_guard(&self) -> bool {
        self.entries.iter().any(|it| it.home == Home::GuardedFrame)
    }

    fn push(&mut self, var: Var, home: Home) {
        let is_noisy = home != Home::Frame && !self.plan[var].is_quiet();
        self.noisy += usize::from(is_noisy);
        self.entries.push(Entry {
            var: Some(var),
            home,
            is_noisy,
            is_gone: false,
        });
    }

    fn block(&mut self, block: &Block) -> Block {
        let (outside, named) = ((self.entries.clone(), self.noisy), self.named.clone());
        let mut out = Out::new();
        if block.resumed {
            self.restore_block(block, &mut out);
        }
        self.bound(&block.bindings, &mut out);
        for (index, statement) in block.statements.iter().enumerate() {
            let spared = self.moved_into(statement, &block.statements[index..]);
            self.noisy -= spared;
            self.statement(statement, &mut out);
            self.noisy += spared;
        }
        if block.passes {
            self.end_of_block(outside.0.len(), block.has_tail(), &mut out);
        }
        (self.entries, self.noisy) = outside;
        self.named.retain(|var, how| named.get(var) == Some(how));
        block.with(out)
    }

    fn statement(&mut self, statement: &Statement, out: &mut Out) {
        if let Some(opened) = self.opened(statement) {
            return self.statement(&opened, out);
        }
        self.point(statement, out);
        self.before_jumps(statement, out);
        self.note_moves(statement);
        if exits::extends_temporary(&self.plan.program, statement) && !self.is_short() {
            self.entries.push(Entry::default());
            self.noisy += 1;
        }
        match statement {
            Statement::Plain(Stmt::Local(local)) => self.local(local, out),
            Statement::Plain(_) | Statement::Op(_) => out.push(statement.clone()),
            Statement::Parameter(var) => self.restore(*var, out),
            Statement::Declare(var) if self.arm.mentioned.contains(var) => self.enter(*var, out),
            Statement::Declare(_) | Statement::Proof(_) => {}
            Statement::End(vars) => self.end(vars, out),
            Statement::Suspend(suspend) | Statement::Again(suspend) => {
                out.push(statement.clone());
                self.goto(suspend.label, out);
            }
            Statement::Nested(nested) => self.nested(nested, out),
            Statement::Label(label) | Statement::Goto(label) => self.goto(*label, out),
        }
    }

    fn nested(&mut self, nested: &Nested, out: &mut Out) {
        let (mut written, outside, open) = (nested.clone(), self.entries.len(), self.open.len());
        let label = nested.construct.label().cloned();
        self.open.extend(label.map(|label| (label, outside)));
        for (index, block) in written.construct.blocks_mut().into_iter().enumerate() {
            let keeps = exits::keeps_temporaries(&self.plan.program, &nested.construct, index);
            self.entries.extend(keeps.then(Entry::default));
            *block = self.block(block);
            self.entries.truncate(outside);
        }
        self.open.truncate(open);
        if let Target::Let(var) = nested.target {
            self.declared(var, true, out);
        }
        out.push(Statement::Nested(written));
        if let Construct::LetElse(pat, ..) = &nested.construct {
            self.bound(&pattern::bindings(pat), out);
        }
        if !matches!(nested.target, Target::Tail) {
            exits::clear_each(self.late.drain(..), out);
        }
    }

    fn local(&mut self, local: &syn::Local, out: &mut Out) {
        let bindings = pattern::bindings(&local.pat);
        let is_in_place = bindings.iter().any(|&var| self.mode(var) == Mode::InPlace);
        match (pattern::simple(&local.pat), &local.init) {
            (Some(var), Some(init)) if is_in_place && init.diverge.is_none() => {
                self.declared(var, true, out);
                op(out, Op::Define(var, Some(init.expr.clone())));
            }
            (simple, None) if is_in_place => {
                // In `let (name, id): (&str, u64);` only this `let` can give each slot its type.
                let is_typed = simple.is_none() && matches!(local.pat, syn::Pat::Type(_));
                if is_typed && !self.is_short() {
                    op(out, Op::Typed(Box::new(local.clone())));
                }
                for var in bindings {
                    self.declared(var, false, out);
                    op(out, Op::Define(var, None));
                }
            }
            _ => {
                out.push(Statement::Plain(Stmt::Local(local.clone())));
                self.bound(&bindings, out);
                self.save_early(&bindings, out);
            }
        }
    }

    /// Notes a variable that the next statement declares. Its guard comes first, since that
    /// statement's temporaries are dropped when the variable is in the frame already.
    fn declared(&mut self, var: Var, has_value: bool, out: &mut Out) {
        if self.mode(var) != Mode::InPlace {
            return self.push(var, Home::Stack);
        }
        self.enter(var, out);
        if self.pointers.contains(&var) || !has_value {
            self.named.insert(var, Reached::Pointer);
        }
    }

    /// Takes over the variables that a pattern has just bound on the stack.
    fn bound(&mut self, vars: &[Var], out: &mut Out) {
        // A guard is declared after all of them, so those that are younger must follow it.
        let mut is_overtaken = false;
        for &var in vars {
            self.declared(var, true, out);
            if self.mode(var) == Mode::InPlace || is_overtaken && self.may_drop(var) {
                op(out, Op::Rebind(var));
            }
            is_overtaken |= self.entries.last().map(|it| it.home) == Some(Home::GuardedFrame);
        }
    }

    /// Saves at once a new variable that this arm does not use. On the stack it would make every
    /// younger variable in the frame need a guard.
    fn save_early(&mut self, vars: &[Var], out: &mut Out) {
        let (&[.., var], Some(last)) = (vars, self.entries.last()) else {
            return;
        };
        let is_alone = self.noisy == 1 && last.var == Some(var) && last.is_noisy;
        let is_alone = is_alone && !self.has_guard();
        let can_move = !self.plan[var].deferred && !self.plan[var].seen_by_macro;
        let is_use = |it: Use| it.var == var && self.plan.usages.get(it).is_some();
        let is_used = || self.arm.block.all().flat_map(Statement::uses).any(is_use);
        if self.mode(var) == Mode::Stack && is_alone && can_move && !is_used() {
            self.entries.pop();
            self.noisy = 0;
            self.push(var, Home::Frame);
            op(out, Op::Save(var));
        }
    }

    /// The scope of a variable in the frame begins, or goes on in this arm.
    fn enter(&mut self, var: Var, out: &mut Out) {
        // After `let name = format!(..); let span = Span(&name);`, a guard for `name` alone would
        // free it while `span` waits for the frame's drop.
        let goes_first = self.has_guard() || self.noisy > 0 && !self.plan[var].is_quiet();
        if !self.is_short() && self.has_drop(var) && (goes_first || self.guarded.contains(&var)) {
            op(out, Op::Guard(var));
            self.push(var, Home::GuardedFrame);
        } else {
            self.push(var, Home::Frame);
        }
    }

    /// Brings back the variables of a block that the arm enters in the middle.
    fn restore_block(&mut self, block: &Block, out: &mut Out) {
        let (plan, from) = (self.plan, self.arm.from.as_ref());
        let is_here = |var: &Var| plan[*var].scope.iter().any(|it| it.block == block.id);
        for var in plan.scopes[self.label].iter().copied().filter(is_here) {
            if plan[var].role != Role::Future {
                self.restore(var, out);
            }
        }
        let declared = from.iter().flat_map(|from| &from.declares);
        for var in declared.copied().filter(is_here) {
            self.enter(var, out);
        }
        let Some(result) = from.and_then(|from| from.result).filter(is_here) else {
            return;
        };
        // The arm declares `output` first, so it would be dropped last. With
        // `let guard = lock().await;` it must be dropped before the older variables, so it gets its
        // name after those.
        let mut statements = block.statements.iter();
        let first = statements.find(|statement| !matches!(statement, Statement::Proof(_)));
        let is_used_at_once = first.is_some_and(|first| first.mentions().contains(&result));
        let is_left = || block.passes || block.all().any(|it| !it.breaks().is_empty());
        let is_misplaced = !self.is_short()
            && (!plan[result].is_quiet() || self.has_guard() && self.may_drop(result))
            && (plan[result].is_named() || !is_used_at_once)
            && (self.noisy > 0 || self.has_guard() || is_left());
        self.declared(result, true, out);
        self.receives = is_misplaced || self.mode(result) == Mode::InPlace;
        out.extend(self.receives.then_some(Statement::Op(Op::Receive(result))));
    }

    fn restore(&mut self, var: Var, out: &mut Out) {
        let (plan, here) = (self.plan, &self.plan.crossings[self.label]);
        let is_mentioned = self.arm.mentioned.contains(&var);
        let dies = |&next: &usize| plan[var].in_scope_at(next) && !plan.crossings[next].keeps(var);
        // A macro called `eprintln!` may be one that skips `consume(job)`.
        let in_macro = || {
            plan.usages
                .of_variable(var)
                .any(|it| it.around.in_macro && !it.only_reads())
        };
        let may_be_left = || plan.leftovers.contains(&var) || !self.is_short() && in_macro();
        match self.mode(var) {
            _ if !here.keeps(var) && plan.mode(var) != Mode::InPlace => {}
            _ if here.empty.contains(var.0) && !is_mentioned && !may_be_left() => {}
            Mode::Stack if is_mentioned || self.has_drop(var) && self.arm.next.iter().any(dies) => {
                op(out, Op::Take(var));
                self.push(var, Home::Stack);
            }
            Mode::Copied if is_mentioned => op(out, Op::Copy(var)),
            Mode::InPlace | Mode::Stack => self.enter(var, out),
            Mode::Copied | Mode::Local => {}
        }
    }
}
