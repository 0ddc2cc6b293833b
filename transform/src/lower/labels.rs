//! Adds the joins that are needed, puts the labels in the order of the source, and notes which of
//! them each variable's scope covers. Code that control cannot reach is dropped.

use std::collections::{BTreeSet, HashMap};

use heck::ToUpperCamelCase;
use proc_macro2::Span;
use syn::{Expr, Lifetime, Stmt};

use crate::ir::Shape;
use crate::ir::query;
use crate::ir::tree::Kind;
use crate::ir::tree::Lowered;
use crate::ir::tree::{Block, Construct, Label, Nested, Statement, Suspend};
use crate::ir::{Program, Role, Scope, Use, Var};
use crate::syntax::{self, bare};

/// The labels from whose arms control arrives somewhere.
type Reach = BTreeSet<usize>;

pub fn place_labels(program: &mut Program, lowered: &Lowered) -> (Block, Vec<Label>) {
    let mut root = lowered.root.clone();
    let mut placer = Placer {
        program,
        drafts: lowered.labels.clone(),
        numbers: HashMap::new(),
        labels: Vec::new(),
        names: HashMap::new(),
        way: Vec::new(),
        exits: Vec::new(),
        blocks: Vec::new(),
        age: 0,
    };
    let start = placer.number(0);
    let reach = placer.block(&mut root, Reach::from([start]));
    let labels = placer.labels;
    // A `match` whose arms all return has no way out, though the loop for its awaiting guards has.
    if !reach.is_empty() {
        root.statements
            .push(Statement::Plain(syntax::statement(program.never())));
    }
    (root, labels)
}

struct Placer<'a> {
    program: &'a mut Program,
    /// The labels as lowering numbered them, and the numbers that they have now.
    drafts: Vec<Label>,
    numbers: HashMap<usize, usize>,
    labels: Vec<Label>,
    names: HashMap<String, usize>,
    way: Vec<(usize, usize)>,
    /// The labelled blocks that are open, each with what reaches a `break` out of it.
    exits: Vec<(Lifetime, Reach)>,
    /// The variables of each block.
    blocks: Vec<Vec<Var>>,
    age: usize,
}

/// The construct that control has just left.
#[derive(Clone)]
struct Passed {
    name: &'static str,
    span: Span,
    /// Its code may settle the type of a variable, so rustc must see it before what follows.
    infers: bool,
}

impl Placer<'_> {
    fn block(&mut self, block: &mut Block, mut reach: Reach) -> Reach {
        block.id = self.blocks.len();
        self.blocks.push(Vec::new());
        let first_label = self.labels.len();
        self.declare(block.id, &block.bindings);
        let mut passed: Option<Passed> = None;
        let mut statements = std::mem::take(&mut block.statements);
        let is_headless = self.remove_head(&mut statements);
        let mut last_mentions = HashMap::new();
        for mut statement in statements {
            let Some(&latest) = reach.last() else { break };
            if let (true, Statement::Goto(_), Some(Statement::Nested(body))) =
                (is_headless, &statement, block.statements.last())
                && let Some(first) = first_await(body)
            {
                block.statements.push(Statement::Again(first.clone()));
                reach.clear();
                break;
            }
            if !is_trivial(self.program, &statement)
                && let Some(Passed { name, span, infers }) = passed.take()
                && (reach.len() > 1 || infers && latest + 1 < self.labels.len())
            {
                let text = name.to_lowercase();
                self.drafts.push(Label {
                    name: format!("After{name}"),
                    kind: Kind::Join,
                    span,
                    text,
                    draft: self.drafts.len(),
                    way: Vec::new(),
                });
                let mut join = Statement::Label(self.drafts.len() - 1);
                reach = self.statement(&mut join, block, reach);
                block.statements.push(join);
            }
            reach = self.statement(&mut statement, block, reach);
            if let Statement::Nested(Nested { name, span, .. }) = statement {
                passed = Some(Passed {
                    name,
                    span,
                    infers: self.infers(&statement),
                });
            }
            statement.each(&mut |inner| {
                last_mentions.extend(
                    inner
                        .mentions()
                        .into_iter()
                        .map(|var| (var, self.labels.len())),
                )
            });
            block.statements.push(statement);
        }
        for var in self.blocks[block.id].clone() {
            self.close(var);
            // An operand is gone once its expression has taken it.
            let variable = &mut self.program[var];
            if let (Role::Operand, Some(scope)) = (variable.role, &mut variable.scope) {
                scope.labels.end = last_mentions
                    .get(&var)
                    .map_or(scope.labels.end, |&end| end.max(scope.labels.start));
            }
            if self.labels.len() == first_label && block.id > 0 && self.program[var].is_named() {
                self.program[var].scope = None;
            }
        }
        reach
    }

    /// Takes the label out of a `loop` that starts by awaiting something small enough to write twice.
    fn remove_head(&self, statements: &mut Vec<Statement>) -> bool {
        let [
            Statement::Label(_),
            Statement::Nested(body),
            Statement::Goto(_),
        ] = statements.as_slice()
        else {
            return false;
        };
        let is_large = |part: &Expr| match part {
            Expr::Call(_) => self.program.marker(part).is_some(),
            _ => !matches!(
                part,
                Expr::MethodCall(_)
                    | Expr::Field(_)
                    | Expr::Path(_)
                    | Expr::Lit(_)
                    | Expr::Reference(_)
            ),
        };
        let is_small =
            first_await(body).is_some_and(|first| !query::contains(&first.awaited, is_large));
        if is_small {
            statements.remove(0);
        }
        is_small
    }

    fn statement(&mut self, statement: &mut Statement, block: &Block, reach: Reach) -> Reach {
        for label in statement.breaks() {
            let exit = self.exits.iter_mut().rfind(|(name, _)| *name == label);
            exit.into_iter().for_each(|(_, exit)| exit.extend(&reach));
        }
        let (mut declared, position) = (statement.declares(), block.statements.len());
        self.way.push((position, 0));
        let after = match statement {
            Statement::Plain(stmt) if crate::ir::reach::diverges(self.program, stmt) => {
                Reach::new()
            }
            Statement::Suspend(suspend) => {
                self.declare(block.id, &[declared.remove(0)]);
                suspend.label = self.number(suspend.label);
                if self.program[suspend.slot].role == Role::Future {
                    self.close(suspend.slot);
                }
                Reach::from([suspend.label])
            }
            Statement::Label(label) => {
                *label = self.number(*label);
                Reach::from([*label])
            }
            Statement::Goto(label) => {
                *label = self.numbers[label];
                Reach::new()
            }
            Statement::Nested(nested) => self.nested(nested, &reach),
            Statement::End(vars) => {
                let own: Vec<Var> = vars
                    .iter()
                    .copied()
                    .filter(|var| self.blocks[block.id].contains(var))
                    .collect();
                own.into_iter().for_each(|var| self.close(var));
                reach
            }
            _ => reach,
        };
        self.way.pop();
        self.declare(block.id, &declared);
        if let Statement::Parameter(var) = statement {
            self.program[*var]
                .scope
                .iter_mut()
                .for_each(|scope| scope.labels.start = 0);
        }
        after
    }

    fn nested(&mut self, nested: &mut Nested, reach: &Reach) -> Reach {
        let label = nested.construct.label().cloned();
        self.exits
            .extend(label.clone().map(|label| (label, Reach::new())));
        let mut after = if nested.construct.can_be_skipped() {
            reach.clone()
        } else {
            Reach::new()
        };
        for (index, block) in nested.construct.blocks_mut().into_iter().enumerate() {
            self.way
                .last_mut()
                .into_iter()
                .for_each(|step| step.1 = index);
            after.extend(self.block(block, reach.clone()));
        }
        after.extend(
            label
                .and_then(|_| self.exits.pop())
                .into_iter()
                .flat_map(|(_, exit)| exit),
        );
        after
    }

    fn number(&mut self, draft: usize) -> usize {
        let label = self.drafts[draft].clone();
        let stem = label.name.to_upper_camel_case();
        let mut name = stem.clone();
        while self.names.contains_key(&name) {
            let count = self.names.entry(stem.clone()).or_default();
            *count += 1;
            let separator = if stem.ends_with(|last: char| last.is_numeric()) {
                "No"
            } else {
                ""
            };
            name = format!("{stem}{separator}{count}");
        }
        self.names.insert(name.clone(), 1);
        self.numbers.insert(draft, self.labels.len());
        self.labels.push(Label {
            name,
            way: self.way.clone(),
            ..label
        });
        self.labels.len() - 1
    }

    fn declare(&mut self, block: usize, vars: &[Var]) {
        for &var in vars {
            let labels = self.labels.len()..usize::MAX;
            self.program[var].scope = Some(Scope {
                block,
                age: self.age,
                until: usize::MAX,
                labels,
            });
            self.blocks[block].push(var);
            self.age += 1;
        }
    }

    fn close(&mut self, var: Var) {
        if let Some(scope) = self.program[var]
            .scope
            .as_mut()
            .filter(|scope| scope.until == usize::MAX)
        {
            (scope.until, scope.labels.end) = (self.age, self.labels.len());
        }
    }

    /// Whether the construct mentions a variable from outside whose type may still be open.
    fn infers(&self, construct: &Statement) -> bool {
        let mut found = false;
        construct.each(&mut |statement| {
            found |= statement
                .mentions()
                .into_iter()
                .map(|var| &self.program[var])
                .any(|variable| {
                    let is_open = variable
                        .scope
                        .as_ref()
                        .is_some_and(|scope| scope.until == usize::MAX);
                    let is_vague = matches!(variable.shape, Shape::Unknown | Shape::Scalar)
                        && variable.written_type.is_none();
                    is_open
                        && is_vague
                        && variable.is_named()
                        && (variable.mutable || variable.deferred)
                });
        });
        found
    }
}

fn first_await(body: &Nested) -> Option<&Suspend> {
    match &body.construct {
        Construct::Block(
            _,
            Block {
                statements,
                imports,
                ..
            },
        ) if imports.is_empty() => match statements
            .iter()
            .find(|first| !matches!(first, Statement::Proof(_)))?
        {
            Statement::Suspend(first) => Some(first),
            _ => None,
        },
        _ => None,
    }
}

/// Whether the statement is so small that each arm that reaches it may have a copy.
fn is_trivial(program: &Program, statement: &Statement) -> bool {
    let is_small = |value: &Expr| {
        query::only_builds(value, &|leaf| Use::of(leaf).is_none()) || Use::of(value).is_some()
    };
    match statement {
        Statement::Plain(Stmt::Expr(expr, semicolon)) => match bare(expr) {
            Expr::Return(syn::ExprReturn { expr: value, .. })
            | Expr::Break(syn::ExprBreak { expr: value, .. }) => {
                value.as_deref().is_none_or(is_small)
            }
            _ if matches!(
                program.marker(expr).as_deref(),
                Some(crate::ir::marker::Marker::Never)
            ) =>
            {
                true
            }
            value => semicolon.is_none() && is_small(value),
        },
        Statement::Plain(_) | Statement::Suspend(_) | Statement::Nested(_) => false,
        _ => true,
    }
}
