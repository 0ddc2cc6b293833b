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

use super::Plan;
use super::modes::Mode;

use crate::ir::marker::Marker;
use crate::ir::tree::{Block, Construct, Nested, Op, Statement, Target};

use crate::ir::{Role, Shape, Use, Var, pattern, query};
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
        let arms: Vec<Script> = (0..plan.arms.len())
            .map(|label| Script::of(plan, label, Some(&reached)))
            .collect();
        Scripts { arms, reached }
    }
}

/// A jump that is not the arm's value needs the label. So does a macro in a loop: one called `info!`
/// could hide a `continue`, which rustc refuses in a labelled block.
fn needs_label(plan: &Plan, block: &Block) -> bool {
    let is_macro = |expr: &syn::Expr| matches!(plan.program.marker(expr).as_deref(), Some(Marker::Known(known)) if known.in_loop);
    let is_combinator = |expr: &syn::Expr| {
        matches!(
            plan.program.marker(expr).as_deref(),
            Some(Marker::Combinator(_))
        )
    };
    let mut found = false;
    block.each(&mut |statement| {
        found |= match statement {
            Statement::Op(Op::Goto { is_last, .. }) => !is_last,
            Statement::Suspend(suspend) if is_combinator(&suspend.awaited) => false,
            _ => statement
                .code()
                .iter()
                .any(|code| !plan.lifted.loops.is_empty() && query::contains(code, is_macro)),
        }
    });
    found
}

impl Script {
    /// The script of the short view, in which every promoted variable stays in the frame.
    #[cfg(feature = "views")]
    pub fn simplified(plan: &Plan, label: usize) -> Script {
        Script::of(plan, label, None)
    }

    fn of(plan: &Plan, label: usize, reached: Option<&HashMap<Use, Reached>>) -> Script {
        let (arm, mut guarded, mut pointers) = (&plan.arms[label], HashSet::new(), HashSet::new());
        let is_pointer = |mention: &Use| {
            reached.is_some_and(|reached| reached.get(mention) == Some(&Reached::Pointer))
        };
        arm.block.each(&mut |statement| {
            pointers.extend(
                statement
                    .uses()
                    .into_iter()
                    .filter(is_pointer)
                    .map(|mention| mention.var),
            )
        });
        // Only a variable's exits tell whether it needs a guard, so this tries until none asks for one.
        loop {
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
                guarded,
            };
            let count = writer.guarded.len();
            let block = writer.block(&arm.block);
            let receives = writer.receives;
            guarded = writer.guarded;
            if guarded.len() == count {
                let mut block = tidy::tidied(plan, block);
                return Script {
                    question: reached.and_then(|_| question::take(plan, label, &mut block)),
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
    guarded: HashSet<Var>,
    /// In the short view, the variables of a block with a value, which are dropped after it.
    late: Vec<Var>,
    receives: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    /// `None` is what a `match` keeps of its scrutinee.
    var: Option<Var>,
    home: Home,
    /// Somebody can see it being dropped when the stack unwinds.
    is_noisy: bool,
    /// It has been moved or dropped for certain.
    is_gone: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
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
        let variable = &self.plan.program[var];
        match self.is_short() {
            true => !variable.is_quiet() && !matches!(variable.shape, Shape::Iterator(_)),
            false => !variable.shape.has_no_drop() && variable.role != Role::View,
        }
    }

    fn push(&mut self, var: Var, home: Home) {
        let is_noisy = home != Home::Frame && !self.plan.program[var].is_quiet();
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
        self.named
            .retain(|var, reached| named.get(var) == Some(reached));
        block.with(out)
    }

    fn statement(&mut self, statement: &Statement, out: &mut Out) {
        if let Some(opened) = self.opened(statement) {
            return self.statement(&opened, out);
        }
        self.point(statement, out);
        self.before_jumps(statement, out);
        self.note_moves(statement);
        match statement {
            Statement::Plain(Stmt::Local(local)) => self.local(local, out),
            Statement::Plain(_) | Statement::Op(_) => out.push(statement.clone()),
            Statement::Proof(_) => {}
            Statement::Parameter(var) => self.restore(*var, out),
            Statement::Declare(var) if self.arm.mentioned.contains(var) => {
                self.enter_frame(*var, out)
            }
            Statement::Declare(_) => {}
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
        let mut written = nested.clone();
        self.open.extend(
            nested
                .construct
                .label()
                .map(|label| (label.clone(), self.entries.len())),
        );
        for (index, block) in written.construct.blocks_mut().into_iter().enumerate() {
            let keeps = self.keeps_temporaries(&nested.construct, index);
            self.entries.extend(keeps.then_some(Entry {
                var: None,
                home: Home::Stack,
                is_noisy: false,
                is_gone: false,
            }));
            *block = self.block(block);
            self.entries
                .truncate(self.entries.len() - usize::from(keeps));
        }
        self.open
            .truncate(self.open.len() - usize::from(nested.construct.label().is_some()));
        if let Target::Let(var) = nested.target {
            self.declared(var, true, out);
        }
        out.push(Statement::Nested(written));
        if let Construct::LetElse(pat, ..) = &nested.construct {
            self.bound(&pattern::bindings(pat), out);
        }
        if !matches!(nested.target, Target::Tail) {
            out.extend(
                self.late
                    .drain(..)
                    .map(|var| Statement::Op(Op::Clear(vec![var]))),
            );
        }
    }

    fn local(&mut self, local: &syn::Local, out: &mut Out) {
        let bindings = pattern::bindings(&local.pat);
        match (pattern::simple(&local.pat), &local.init) {
            (Some(var), Some(init))
                if init.diverge.is_none() && self.mode(var) == Mode::InPlace =>
            {
                self.declared(var, true, out);
                op(out, Op::Define(var, Some(init.expr.clone())));
            }
            (_, None) if bindings.iter().any(|&var| self.mode(var) == Mode::InPlace) => {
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
        self.enter_frame(var, out);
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
            if self.mode(var) == Mode::InPlace || is_overtaken && !self.plan.program[var].is_quiet()
            {
                op(out, Op::Rebind(var));
            }
            is_overtaken |= self
                .entries
                .last()
                .is_some_and(|entry| entry.home == Home::GuardedFrame);
        }
    }

    /// Saves at once a new variable that this arm does not use. On the stack it would make every
    /// younger variable in the frame need a guard.
    fn save_early(&mut self, vars: &[Var], out: &mut Out) {
        let is_unused = |var: Var| {
            let mut is_used = false;
            self.arm.block.each(&mut |statement| {
                let mut uses = statement.uses().into_iter();
                is_used |= uses
                    .any(|mention| mention.var == var && self.plan.usages.get(mention).is_some());
            });
            !is_used
        };
        let [.., var] = *vars else { return };
        let variable = &self.plan.program[var];
        let is_alone = self.noisy == 1
            && self
                .entries
                .last()
                .is_some_and(|entry| entry.var == Some(var) && entry.is_noisy);
        if self.mode(var) == Mode::Stack
            && is_alone
            && !variable.deferred
            && !variable.seen_by_macro
            && is_unused(var)
        {
            self.entries.pop();
            self.noisy = 0;
            self.push(var, Home::Frame);
            op(out, Op::Save(var));
        }
    }

    fn enter_frame(&mut self, var: Var, out: &mut Out) {
        let must_go_first = self.noisy > 0 && !self.plan.program[var].is_quiet();
        if !self.is_short() && self.has_drop(var) && (must_go_first || self.guarded.contains(&var))
        {
            op(out, Op::Guard(var));
            self.push(var, Home::GuardedFrame);
        } else {
            self.push(var, Home::Frame);
        }
    }

    /// Brings back the variables of a block that the arm enters in the middle.
    fn restore_block(&mut self, block: &Block, out: &mut Out) {
        let (plan, program) = (self.plan, &self.plan.program);
        let is_here = |var: &Var| {
            program[*var]
                .scope
                .as_ref()
                .is_some_and(|scope| scope.block == block.id)
        };
        for var in plan.scopes[self.label].iter().copied().filter(is_here) {
            if program[var].role != Role::Future {
                self.restore(var, out);
            }
        }
        let declared = self.arm.from.iter().flat_map(|from| &from.declares);
        for var in declared.copied().filter(is_here) {
            self.enter_frame(var, out);
        }
        let Some(result) = self
            .arm
            .from
            .as_ref()
            .and_then(|from| from.result)
            .filter(is_here)
        else {
            return;
        };
        // The arm declares `output` first, so it would be dropped last. With `let guard = lock().await;`
        // it must be dropped before the older variables, so it gets its name after those.
        let variable = &program[result];
        let first = block
            .statements
            .iter()
            .find(|statement| !matches!(statement, Statement::Proof(_)));
        let is_used_at_once =
            !variable.is_named() && first.is_some_and(|first| first.mentions().contains(&result));
        let is_overtaken = self.noisy > 0
            || self
                .entries
                .iter()
                .any(|entry| entry.home == Home::GuardedFrame);
        let is_misplaced = !self.is_short()
            && !variable.is_quiet()
            && !is_used_at_once
            && (is_overtaken || exits::is_left(block));
        self.declared(result, true, out);
        self.receives = is_misplaced || self.mode(result) == Mode::InPlace;
        out.extend(self.receives.then_some(Statement::Op(Op::Receive(result))));
    }

    fn restore(&mut self, var: Var, out: &mut Out) {
        let (plan, here) = (self.plan, &self.plan.crossings[self.label]);
        if !here.keeps(var) && plan.mode(var) != Mode::InPlace {
            return;
        }
        let is_mentioned = self.arm.mentioned.contains(&var);
        let dies = |next: &usize| {
            plan.program[var].in_scope_at(*next) && !plan.crossings[*next].keeps(var)
        };
        match self.mode(var) {
            Mode::InPlace
                if here.is_empty(var) && !is_mentioned && !plan.leftovers.contains(&var) => {}
            Mode::Stack if is_mentioned || self.has_drop(var) && self.arm.next.iter().any(dies) => {
                op(out, Op::Take(var));
                self.push(var, Home::Stack);
            }
            Mode::Copied if is_mentioned => op(out, Op::Copy(var)),
            Mode::InPlace | Mode::Stack => self.enter_frame(var, out),
            Mode::Copied | Mode::Local => {}
        }
    }
}
