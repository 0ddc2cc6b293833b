//! Adds the joins that are needed, puts the labels in the order of the source, and notes which of
//! them each variable's scope covers. Code that control cannot reach is dropped.

use std::collections::{BTreeSet, HashMap};

use heck::ToUpperCamelCase;
use syn::{Expr, Lifetime, Stmt};

use crate::ir::tree::{Block, Construct, Kind, Label, Lowered, Nested, Statement, Suspend};
use crate::ir::{Program, Role, Scope, Shape, Use, Var, marker::Marker, query, reach::diverges};
use crate::syntax::{self, bare};

/// The labels from whose arms control arrives somewhere.
type Reach = BTreeSet<usize>;

pub fn place_labels(program: &mut Program, lowered: &mut Lowered) -> (Block, Vec<Label>) {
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
        overtaking: &mut lowered.overtaking,
        unshared: Vec::new(),
    };
    let start = placer.number(&mut 0);
    let reach = placer.block(&mut root, start);
    let labels = placer.labels;
    // An argument is in the frame from the start.
    for statement in &root.statements {
        if let Statement::Parameter(var) = statement {
            (program[*var].scope.iter_mut()).for_each(|scope| scope.labels.start = 0);
        }
    }
    // A `match` whose arms all return has no way out, though the loop for its awaiting guards has.
    if !reach.is_empty() {
        (root.statements).push(Statement::Plain(syntax::statement(program.never())));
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
    overtaking: &'a mut Vec<Var>,
    /// What such code has declared since the last label. No code that it overtakes can name those.
    unshared: Vec<Var>,
}

impl Placer<'_> {
    fn block(&mut self, block: &mut Block, mut reach: Reach) -> Reach {
        block.id = self.blocks.len();
        self.blocks.push(Vec::new());
        let first_label = self.labels.len();
        self.declare(block.id, &block.bindings);
        let mut statements = std::mem::take(&mut block.statements);
        let is_headless = self.remove_head(&mut statements);
        // The construct that control has just left, and whether it may settle a variable's type.
        let mut passed = None;
        let mut last_mentions = HashMap::new();
        let mut statements = statements.into_iter();
        while let Some(&latest) = reach.last()
            && let Some(mut statement) = statements.next()
        {
            if let (true, Statement::Goto(_)) = (is_headless, &statement) {
                let first = block.statements.last().and_then(first_await).cloned();
                statement = first.map_or(statement, Statement::Again);
            }
            // Code that two arms reach would be written twice, so it gets a label: a join.
            if !is_trivial(self.program, &statement)
                && let Some((name, span, infers)) = passed.take()
                && (reach.len() > 1 || infers && latest + 1 < self.labels.len())
            {
                let (name, text) = (format!("After{name}"), str::to_lowercase(name));
                let join = Label::draft(&mut self.drafts, name, Kind::Join, span, text);
                reach = self.add(Statement::Label(join), block, reach);
            }
            reach = self.add(statement, block, reach);
            let statement = block.statements.last().expect("it was just added");
            let mentioned = statement.all_mentions();
            if let Statement::Nested(Nested { name, span, .. }) = *statement {
                passed = Some((name, span, mentioned.iter().any(|&it| self.is_vague(it))));
            }
            last_mentions.extend(mentioned.into_iter().map(|var| (var, self.labels.len())));
        }
        for var in self.blocks[block.id].clone() {
            self.close(var);
            let variable = &mut self.program[var];
            // An operand is gone once its expression has taken it.
            if let (Role::Operand, Some(scope), Some(&end)) =
                (variable.role, &mut variable.scope, last_mentions.get(&var))
            {
                scope.labels.end = end.max(scope.labels.start);
            }
            // The variables of a block without a label are left to rustc.
            if self.labels.len() == first_label && block.id > 0 && variable.is_named() {
                variable.scope = None;
            }
        }
        reach
    }

    /// Takes the label out of a `loop` that starts by awaiting something small enough to write twice.
    fn remove_head(&self, statements: &mut Vec<Statement>) -> bool {
        use Expr::{Call, Field, Lit, MethodCall, Path, Reference};
        let is_large = |part: &Expr| match part {
            Call(_) => self.program.marker(part).is_some(),
            _ => !matches!(
                part,
                MethodCall(_) | Field(_) | Path(_) | Lit(_) | Reference(_)
            ),
        };
        let is_small = matches!(statements.as_slice(), [Statement::Label(_), body, Statement::Goto(_)]
            if first_await(body).is_some_and(|first| !query::contains(&first.awaited, is_large)));
        statements.drain(..usize::from(is_small));
        is_small
    }

    /// Numbers the labels in a statement and adds it to the block. Gives what reaches its end.
    fn add(&mut self, mut statement: Statement, block: &mut Block, mut reach: Reach) -> Reach {
        for label in statement.breaks() {
            let exit = self.exits.iter_mut().rfind(|(name, _)| *name == label);
            exit.into_iter().for_each(|(_, exit)| exit.extend(&reach));
        }
        // An `else` stands in the arm of its `if`, and the guards of a `match` in that of its value.
        let has_guards =
            matches!(&statement, Statement::Nested(it) if it.construct.heads().len() > 1);
        let mut declared = statement.declares();
        if has_guards
            || reach.first().is_some_and(|arm| arm + 1 < self.labels.len())
                && !is_trivial(self.program, &statement)
        {
            let is_shared = |var: &Var| {
                self.program[*var].scope.is_some() && (has_guards || !self.unshared.contains(var))
            };
            (self.overtaking).extend(statement.mentions().into_iter().filter(is_shared));
            if let Statement::Plain(_) = statement {
                self.unshared.extend(&declared);
            }
        }
        self.way.push((block.statements.len(), 0));
        match &mut statement {
            Statement::Plain(stmt) if diverges(self.program, stmt) => reach.clear(),
            Statement::Suspend(suspend) => {
                // The future is there at its label, and what it gives only afterwards.
                self.declare(block.id, &[declared.remove(0)]);
                reach = self.number(&mut suspend.label);
                if self.program[suspend.slot].role == Role::Future {
                    self.close(suspend.slot);
                }
            }
            Statement::Label(label) => reach = self.number(label),
            Statement::Goto(label) => (*label, reach) = (self.numbers[label], Reach::new()),
            Statement::Again(_) => reach.clear(),
            Statement::Nested(nested) => reach = self.nested(nested, &reach),
            // At the start of an `else`, these end early on one path only, and their scope goes on.
            Statement::End(vars) => {
                for &var in vars.iter() {
                    if (self.program[var].scope.as_ref()).is_some_and(|it| it.block == block.id) {
                        self.close(var);
                    }
                }
            }
            _ => {}
        }
        self.way.pop();
        self.declare(block.id, &declared);
        block.statements.push(statement);
        reach
    }

    fn nested(&mut self, nested: &mut Nested, reach: &Reach) -> Reach {
        let (outside, label) = (self.exits.len(), nested.construct.label());
        (self.exits).extend(label.map(|label| (label.clone(), Reach::new())));
        let mut after = reach.clone();
        after.retain(|_| nested.construct.can_be_skipped());
        for (index, block) in nested.construct.blocks_mut().into_iter().enumerate() {
            self.way.last_mut().expect("it is in a statement").1 = index;
            after.extend(self.block(block, reach.clone()));
        }
        after.extend(self.exits.drain(outside..).flat_map(|(_, exit)| exit));
        after
    }

    /// Gives a draft its number and a name of its own. From here on, only its arm reaches the code.
    fn number(&mut self, draft: &mut usize) -> Reach {
        let mut label = self.drafts[*draft].clone();
        let stem = label.name.to_upper_camel_case();
        // The second `step1().await` is `Step1No2`.
        let separator = if stem.ends_with(char::is_numeric) {
            "No"
        } else {
            ""
        };
        (label.name, label.way) = (stem.clone(), self.way.clone());
        while self.names.contains_key(&label.name) {
            let count = self.names.entry(stem.clone()).or_default();
            *count += 1;
            label.name = format!("{stem}{separator}{count}");
        }
        self.names.insert(label.name.clone(), 1);
        self.numbers.insert(*draft, self.labels.len());
        *draft = self.labels.len();
        self.labels.push(label);
        self.unshared.clear();
        Reach::from([*draft])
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
        let open = (self.program[var].scope.as_mut()).filter(|scope| scope.until == usize::MAX);
        if let Some(scope) = open {
            (scope.until, scope.labels.end) = (self.age, self.labels.len());
        }
    }

    /// Whether the variable is in scope and its type may still be open, as after `let mut last = None;`.
    /// rustc reads the arms in order, so it must see a branch that settles that type before what follows.
    fn is_vague(&self, var: Var) -> bool {
        let variable = &self.program[var];
        variable.is_named()
            && (variable.scope.as_ref()).is_some_and(|scope| scope.until == usize::MAX)
            && (variable.mutable || variable.deferred)
            && matches!(variable.shape, Shape::Unknown | Shape::Scalar)
            && variable.written_type.is_none()
    }
}

/// The await that a loop's body starts with.
fn first_await(body: &Statement) -> Option<&Suspend> {
    if let Statement::Nested(body) = body
        && let Construct::Block(_, body) = &body.construct
        && let Statement::Suspend(first) =
            (body.statements.iter()).find(|it| !matches!(it, Statement::Proof(_)))?
    {
        return body.imports.is_empty().then_some(first);
    }
    None
}

/// Whether the statement is so small that each arm that reaches it may have a copy.
fn is_trivial(program: &Program, statement: &Statement) -> bool {
    let is_small = |value: &Expr| {
        query::only_builds(value, &|leaf| Use::of(leaf).is_none()) || Use::of(value).is_some()
    };
    match statement {
        Statement::Plain(Stmt::Expr(expr, semicolon)) => match bare(expr) {
            Expr::Return(jump) => jump.expr.as_deref().is_none_or(is_small),
            Expr::Break(jump) => jump.expr.as_deref().is_none_or(is_small),
            _ if matches!(program.marker(expr).as_deref(), Some(Marker::Never)) => true,
            value => semicolon.is_none() && is_small(value),
        },
        Statement::Plain(_) | Statement::Suspend(_) | Statement::Nested(_) => false,
        _ => true,
    }
}
