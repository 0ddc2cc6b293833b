//! Cuts the lowered function into arms: what runs from each label up to the next ones.
//!
//! An arm opens again the blocks that its label stands in, so their scopes end as in the source.

use std::collections::{BTreeSet, HashSet};

use syn::Lifetime;

use crate::ir::tree::Label;
use crate::ir::tree::{Arm, Block, Construct, Nested, Statement, Suspend};
use crate::ir::{Program, Var};

/// One arm of the machine's `match`.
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
        let mut cutter = Cutter {
            program,
            breaks: Vec::new(),
            from: None,
        };
        let (block, _) = cutter.resume(root, &label.way);
        let mut declared: HashSet<Var> =
            cutter.from.iter().filter_map(|from| from.result).collect();
        let (mut mentions, mut next) = (Vec::new(), BTreeSet::new());
        for statement in &block.statements {
            statement.each(&mut |statement| {
                mentions.extend(statement.uses());
                next.extend(statement.goes_to());
                if !matches!(statement, Statement::Suspend(_)) {
                    declared.extend(statement.declares());
                }
                if let Statement::Nested(nested) = statement {
                    declared.extend(
                        nested
                            .construct
                            .blocks()
                            .into_iter()
                            .flat_map(|block| &block.bindings),
                    );
                }
            });
        }
        let mentioned = mentions.iter().map(|mention| mention.var).collect();
        Resumption {
            from: cutter.from,
            block,
            mentioned,
            declared,
            next,
        }
    };
    labels.iter().map(arm).collect()
}

struct Cutter<'a> {
    program: &'a Program,
    /// The labels that the statements so far break to.
    breaks: Vec<Lifetime>,
    from: Option<Suspend>,
}

impl Cutter<'_> {
    /// The rest of a block from the end of `way`, and whether control can reach its end.
    fn resume(&mut self, block: &Block, way: &[(usize, usize)]) -> (Block, bool) {
        let [(position, branch), way @ ..] = way else {
            return self.cut(block, 0, Vec::new());
        };
        let mut first = Vec::new();
        match &block.statements[*position] {
            Statement::Suspend(suspend) => self.from = Some(suspend.clone()),
            Statement::Nested(nested) => {
                let (inner, passes) = self.resume(nested.construct.blocks()[*branch], way);
                let label = self.used(nested.construct.label());
                let passes = passes || label.is_some();
                first.push(nested.with(Construct::Block(label, inner), passes));
                if !passes {
                    return (
                        Block {
                            resumed: true,
                            bindings: Vec::new(),
                            passes,
                            ..block.with(first)
                        },
                        false,
                    );
                }
            }
            _ => {}
        }
        let (rest, passes) = self.cut(block, position + 1, first);
        (
            Block {
                resumed: true,
                bindings: Vec::new(),
                ..rest
            },
            passes,
        )
    }

    fn cut(
        &mut self,
        block: &Block,
        start: usize,
        mut statements: Vec<Statement>,
    ) -> (Block, bool) {
        let passes = block.statements[start..].iter().all(|statement| {
            self.breaks.extend(statement.breaks());
            let (statement, passes) = match statement {
                Statement::Plain(stmt) => (
                    statement.clone(),
                    !crate::ir::reach::diverges(self.program, stmt),
                ),
                Statement::Label(label) => (Statement::Goto(*label), false),
                Statement::Again(first) => (Statement::Suspend(first.clone()), false),
                Statement::Nested(nested) => self.nested(nested),
                other => (other.clone(), other.goes_to().is_none()),
            };
            statements.push(statement);
            passes
        });
        (
            Block {
                passes,
                ..block.with(statements)
            },
            passes,
        )
    }

    fn nested(&mut self, nested: &Nested) -> (Statement, bool) {
        let mut passes = nested.construct.can_be_skipped();
        let mut cut = |block: &Block| {
            let (block, passed) = self.cut(block, 0, Vec::new());
            passes |= passed;
            block
        };
        let construct = match &nested.construct {
            Construct::Block(label, block) => {
                let block = cut(block);
                Construct::Block(self.used(label.as_ref()), block)
            }
            Construct::If {
                keyword,
                condition,
                then,
                otherwise,
            } => Construct::If {
                keyword: *keyword,
                condition: condition.clone(),
                then: cut(then),
                otherwise: otherwise.as_ref().map(cut),
            },
            Construct::Match(scrutinee, arms) => {
                let arm = |arm: &Arm| Arm {
                    pat: arm.pat.clone(),
                    guard: arm.guard.clone(),
                    body: cut(&arm.body),
                };
                Construct::Match(scrutinee.clone(), arms.iter().map(arm).collect())
            }
            Construct::LetElse(pat, value, otherwise) => {
                Construct::LetElse(pat.clone(), value.clone(), cut(otherwise))
            }
        };
        let passes = passes || construct.label().is_some();
        (nested.with(construct, passes), passes)
    }

    /// The label of a block that has just been cut, if this arm breaks out of it.
    fn used(&mut self, label: Option<&Lifetime>) -> Option<Lifetime> {
        let before = self.breaks.len();
        self.breaks.retain(|target| Some(target) != label);
        label.filter(|_| self.breaks.len() < before).cloned()
    }
}
