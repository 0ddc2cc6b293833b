//! The graph of statements, lowered or not.

use syn::Stmt;

use super::{Builder, Event, Graph, Loan, Loans};
use crate::guess::methods::EXITS;
use crate::ir::marker::{Marker, Unknown};
use crate::ir::tree::{Block, Construct, Nested, Statement, Suspend, Target};
use crate::ir::{pattern, query};
use crate::syntax::{self, tokens::Seems, tokens::seems};

impl Builder<'_> {
    pub(super) fn function(mut self, root: &Block) -> Graph {
        for statement in &root.statements {
            if let Statement::Parameter(var) = statement {
                self.define(*var, &[]);
            }
        }
        self.label(0);
        self.block(root);
        self.graph
    }

    fn label(&mut self, label: usize) {
        let node = self.add(Event::Label(label));
        self.graph.labels.insert(label, node);
    }

    fn block(&mut self, block: &Block) -> Loans {
        let mut loans = Loans::new();
        for statement in &block.statements {
            match statement {
                Statement::Plain(stmt) => loans = self.plain(stmt),
                Statement::Parameter(_) | Statement::Proof(_) | Statement::Op(_) => {}
                Statement::Declare(var) => self.reset(*var),
                Statement::End(vars) => vars.iter().for_each(|var| self.reset(*var)),
                Statement::Suspend(suspend) => self.suspend(suspend),
                Statement::Nested(nested) => loans = self.nested(nested),
                Statement::Again(first) => self.jump(self.starts[&first.label]),
                Statement::Label(label) => self.label(*label),
                Statement::Goto(label) => self.jump(self.graph.labels[label]),
            }
            if !matches!(statement, Statement::Nested(_)) {
                let after = self.add(Event::Pass);
                self.graph.after.push(after);
            }
        }
        let mut statements = block.statements.iter();
        let is_outcome = |marker: &Marker| matches!(marker, Marker::Outcome(_));
        let is_ours = |statement: &Statement| match statement {
            Statement::Plain(Stmt::Expr(expr, _)) => self.program.marks(expr, is_outcome),
            _ => matches!(statement, Statement::End(_)),
        };
        match statements.rfind(|it| !is_ours(it)) {
            Some(Statement::Plain(last)) => self.note_exit(last),
            Some(Statement::Suspend(it)) if self.program.is_unknown(&it.awaited) => {
                self.graph.may_exit.insert(self.graph.labels[&it.label]);
                self.graph.has_likely_exit |= block.id > 0;
            }
            _ => {}
        }
        let declared = block.statements.iter().flat_map(Statement::declares);
        for var in declared.chain(block.bindings.iter().copied()) {
            self.reset(var);
        }
        loans
    }

    fn suspend(&mut self, suspend: &Suspend) {
        let start = self.add(Event::Pass);
        self.starts.insert(suspend.label, start);
        let marker = self.program.marker(&suspend.awaited);
        if let Some(Marker::Unknown(unknown)) = marker.as_deref() {
            self.note_filled(suspend, unknown);
        }
        let loans = self.operand(&suspend.awaited);
        if marker.as_deref().is_some_and(Marker::is_opaque) {
            let mut named =
                Vec::from_iter(query::mentions(&suspend.awaited).iter().map(|it| it.var));
            named.retain(|&var| self.follows(var));
            named.sort_by_key(|&var| self.program[var].age());
            named.dedup();
            self.graph.named_by_macro.insert(suspend.label, named);
        }
        self.define(suspend.slot, &loans);
        self.label(suspend.label);
        for &var in suspend.declares.iter().chain(&suspend.result) {
            self.define(var, &[Loan::From(suspend.slot)]);
        }
    }

    /// After `let port;`, the first code that assigns `port` may be a macro's.
    fn note_filled(&mut self, suspend: &Suspend, unknown: &Unknown) {
        for mention in query::mentions(&suspend.awaited) {
            let (var, tokens) = (mention.var, unknown.call.tokens.clone());
            let is_empty = self.program[var].deferred && !self.graph.stored_into.contains(&var);
            if is_empty && seems(tokens, &self.program[var].ident, &|_| false) == Seems::Changed {
                self.graph.filled_by_macro.insert(var, suspend.label);
                self.write(mention, Vec::new(), &[Loan::From(suspend.slot)]);
            }
        }
    }

    fn nested(&mut self, nested: &Nested) -> Loans {
        let loans = match &nested.construct {
            Construct::Block(label, block) => {
                self.breakable(label.clone(), None, |this| this.block(block))
            }
            Construct::If {
                condition,
                then,
                otherwise,
                ..
            } => self.either(
                condition,
                |this| this.block(then),
                |this| otherwise.iter().flat_map(|it| this.block(it)).collect(),
            ),
            Construct::Match(scrutinee, arms) => {
                let heads = Vec::from_iter(arms.iter().map(|arm| (&arm.pat, arm.guard.as_ref())));
                self.choice(scrutinee, &heads, |this, at| this.block(&arms[at].body))
            }
            Construct::LetElse(pat, value, otherwise) => {
                self.let_else(pat, value, |this| this.block(otherwise))
            }
        };
        match nested.target {
            Target::Tail => return loans,
            Target::Let(var) => self.define(var, &loans),
            Target::Discard => {}
        }
        Loans::new()
    }

    pub(super) fn plain_block(&mut self, block: &syn::Block) -> Loans {
        let loans = (block.stmts.iter()).fold(Loans::new(), |_, stmt| self.plain(stmt));
        block.stmts.last().inspect(|last| self.note_exit(last));
        loans
    }

    /// Notes the last statement of a block, if it calls a function.
    fn note_exit(&mut self, last: &Stmt) {
        if let Stmt::Expr(expr @ syn::Expr::Call(call), _) = last
            && self.program.marker(expr).is_none()
            && !syntax::is_constructor(&call.func)
            && self.enclosure.is_none()
        {
            self.graph.may_exit.extend(&self.frontier);
            self.graph.has_likely_exit |=
                syntax::name_of(&call.func).is_some_and(|it| syntax::lists(EXITS, it));
        }
    }

    pub(super) fn plain(&mut self, stmt: &Stmt) -> Loans {
        match stmt {
            Stmt::Expr(expr, None) => return self.value(expr),
            Stmt::Expr(expr, Some(_)) => drop(self.value(expr)),
            Stmt::Local(local) => self.local(local),
            Stmt::Item(_) | Stmt::Macro(_) => {}
        }
        Loans::new()
    }

    fn local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else {
            return (pattern::bindings(&local.pat).iter()).for_each(|&var| self.reset(var));
        };
        match (pattern::simple(&local.pat), &init.diverge) {
            (_, Some((_, otherwise))) => {
                drop(self.let_else(&local.pat, &init.expr, |this| this.value(otherwise)))
            }
            (Some(var), None) => {
                let loans = match self.program[var].shape.is_copy() {
                    true => self.copied(&init.expr),
                    false => self.value(&init.expr),
                };
                self.define(var, &loans);
            }
            (None, None) => self.destructure(&local.pat, &init.expr),
        }
    }

    fn let_else(
        &mut self,
        pat: &syn::Pat,
        value: &syn::Expr,
        otherwise: impl FnOnce(&mut Self) -> Loans,
    ) -> Loans {
        let missed = self.test(pat, value);
        let matched = std::mem::replace(&mut self.frontier, missed);
        otherwise(self);
        self.frontier = matched;
        Loans::new()
    }
}
