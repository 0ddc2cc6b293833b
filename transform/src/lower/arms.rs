//! Cuts the lowered function into arms: what runs from each label up to the next ones.
//!
//! An arm opens again the blocks that its label stands in, so their scopes end as in the source.

use std::collections::{BTreeSet, HashSet};

use syn::Lifetime;

use crate::ir::tree::{Block, Construct, Label, Nested, Statement, Suspend};
use crate::ir::{Program, Var, reach::diverges};

/// One arm of the machine's `match`.
#[derive(Default)]
pub struct Resumption {
    /// The suspension point that it resumes from.
    pub from: Option<Suspend>,
    /// A `Suspend` in it is the last statement of its block, and only starts the wait.
    pub block: Block,
    pub mentioned: BTreeSet<Var>,
    pub declared: HashSet<Var>,
    /// The labels that it can go to.
    pub next: BTreeSet<usize>,
}

pub fn cut_arms(program: &Program, root: &Block, labels: &[Label]) -> Vec<Resumption> {
    let arm = |label: &Label| {
        let (breaks, arm) = Default::default();
        let mut cutter = Cutter {
            program,
            breaks,
            arm,
        };
        cutter.arm.block = cutter.resume(root, &label.way);
        cutter.arm
    };
    labels.iter().map(arm).collect()
}

struct Cutter<'a> {
    program: &'a Program,
    /// The labels that the statements so far break to.
    breaks: Vec<Lifetime>,
    arm: Resumption,
}

impl Cutter<'_> {
    /// The rest of a block from the end of `way`.
    fn resume(&mut self, block: &Block, way: &[(usize, usize)]) -> Block {
        let [(position, branch), way @ ..] = way else {
            return self.cut(block);
        };
        let mut rest = block.with(Vec::new());
        (rest.resumed, rest.passes, rest.bindings) = (true, true, Vec::new());
        match &block.statements[*position] {
            Statement::Suspend(suspend) => {
                self.arm.from = Some(suspend.clone());
                self.arm.declared.extend(suspend.result);
            }
            // Whether it was an `if` or a `match`, only the block that the label is in is left of it.
            Statement::Nested(nested) => {
                let inner = self.resume(nested.construct.blocks()[*branch], way);
                let label = self.used(nested.construct.label());
                self.add_nested(&mut rest, nested, Construct::Block(label, inner));
            }
            _ => {}
        }
        self.add_all(&mut rest, &block.statements[position + 1..]);
        rest
    }

    /// A block that the arm enters at its start.
    fn cut(&mut self, block: &Block) -> Block {
        let mut cut = block.with(Vec::new());
        cut.passes = true;
        self.arm.declared.extend(&block.bindings);
        self.add_all(&mut cut, &block.statements);
        cut
    }

    /// Adds the statements to `block` for as long as control passes them.
    fn add_all(&mut self, block: &mut Block, statements: &[Statement]) {
        let mut statements = statements.iter();
        while let (true, Some(statement)) = (block.passes, statements.next()) {
            self.breaks.extend(statement.breaks());
            match statement {
                Statement::Label(label) => self.add(block, Statement::Goto(*label)),
                Statement::Again(first) => self.add(block, Statement::Suspend(first.clone())),
                Statement::Nested(nested) => {
                    let construct = self.construct(&nested.construct);
                    self.add_nested(block, nested, construct);
                }
                other => self.add(block, other.clone()),
            }
        }
    }

    fn add(&mut self, block: &mut Block, statement: Statement) {
        self.arm.mentioned.extend(statement.mentions());
        self.arm.next.extend(statement.goes_to());
        match &statement {
            _ if statement.goes_to().is_some() => block.passes = false,
            Statement::Plain(stmt) if diverges(self.program, stmt) => block.passes = false,
            _ => {}
        }
        // What an await declares belongs to the arm that resumes from it.
        if !matches!(statement, Statement::Suspend(_)) {
            self.arm.declared.extend(statement.declares());
        }
        block.statements.push(statement);
    }

    fn add_nested(&mut self, block: &mut Block, nested: &Nested, construct: Construct) {
        block.passes = construct.can_be_skipped()
            || construct.label().is_some()
            || construct.blocks().iter().any(|inner| inner.passes);
        self.add(block, nested.with(construct, block.passes));
    }

    fn construct(&mut self, construct: &Construct) -> Construct {
        let mut cut = construct.clone();
        for block in cut.blocks_mut() {
            *block = self.cut(block);
        }
        if let Construct::Block(label, _) = &mut cut {
            *label = self.used(label.as_ref());
        }
        cut
    }

    /// The label of a block that has just been cut, if this arm breaks out of it.
    fn used(&mut self, label: Option<&Lifetime>) -> Option<Lifetime> {
        let before = self.breaks.len();
        self.breaks.retain(|target| Some(target) != label);
        label.filter(|_| self.breaks.len() < before).cloned()
    }
}
