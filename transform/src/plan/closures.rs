//! Finds the function's closures and `async` blocks, and what is done with each.

use syn::Expr;
use syn::visit::{self, Visit};

use crate::guess::methods;
use crate::ir::query::{self, Code, Piece};
use crate::ir::tree::Block;
use crate::ir::{Program, Role, Use, Var, pattern};
use crate::syntax::{self, bare};

/// A closure or an `async` block that stands in no other.
pub struct Found<'a> {
    pub expr: &'a Expr,
    pub calls: Calls,
    /// The variable that a `let` gives it to, if only one place uses that.
    pub stored: Option<Var>,
}

/// How often a closure seems to be called. A wrong guess is a compile error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Calls {
    Once,
    /// It is given to a function, which may call it once or often.
    Unclear,
    /// It is called often or is stored, and so seems to consume nothing.
    Often,
}

pub fn outermost<'a>(program: &Program, root: &'a Block) -> Vec<Found<'a>> {
    let mut finder = Finder {
        program,
        found: Vec::new(),
        mentions: vec![0; program.variables.len()],
    };
    root.each(&mut |statement| {
        statement
            .mentions()
            .iter()
            .for_each(|var| finder.mentions[var.0] += 1)
    });
    root.each(&mut |statement| {
        for code in statement.code() {
            match code {
                Piece::Expr(expr) => finder.visit_expr(expr),
                Piece::Stmt(stmt) => finder.visit_stmt(stmt),
            }
        }
    });
    finder.found
}

/// The closures that stand directly inside this one.
pub fn inside(closure: &Expr) -> Vec<&Expr> {
    struct Inner<'a>(Vec<&'a Expr>);
    impl<'a> Visit<'a> for Inner<'a> {
        fn visit_expr(&mut self, expr: &'a Expr) {
            match expr {
                Expr::Closure(_) | Expr::Async(_) => self.0.push(expr),
                _ => visit::visit_expr(self, expr),
            }
        }
    }
    let mut inner = Inner(Vec::new());
    visit::visit_expr(&mut inner, closure);
    inner.0
}

/// The first mention of each variable that is declared inside at most `depth` closures.
pub fn captured(program: &Program, closure: &Expr, depth: usize) -> Vec<Use> {
    let mut first: Vec<Use> = Vec::new();
    for mention in query::mentions(closure) {
        if program[mention.var].depth <= depth && first.iter().all(|known| known.var != mention.var)
        {
            first.push(mention);
        }
    }
    first
}

/// The calls in `code` that have the whole variable as their receiver, or that call it.
pub fn calls_on(code: &impl Code, var: Var) -> Vec<&Expr> {
    let mut calls = Vec::new();
    query::each(code, &mut |expr| {
        let receiver = syntax::call::call_parts(expr).and_then(|(receiver, ..)| Use::of(receiver));
        calls.extend(receiver.filter(|mention| mention.var == var).map(|_| expr));
    });
    calls
}

struct Finder<'p, 'a> {
    program: &'p Program,
    found: Vec<Found<'a>>,
    /// How many each variable has.
    mentions: Vec<usize>,
}

impl<'a> Finder<'_, 'a> {
    fn operand(&mut self, expr: &'a Expr, calls: Calls) {
        match bare(expr) {
            expr @ Expr::Closure(_) => self.found.push(Found {
                expr,
                calls,
                stored: None,
            }),
            _ => self.visit_expr(expr),
        }
    }

    fn calls_by(&self, function: &syn::Ident, receiver: Option<&Expr>) -> Calls {
        let is_awaited = |value: &Expr| {
            let value = syntax::arguments(value).first().copied().unwrap_or(value);
            Use::of(value).is_some_and(|mention| self.program[mention.var].role == Role::Operand)
        };
        match receiver {
            _ if methods::seems_to_repeat(function) || methods::seems_to_store(function) => {
                Calls::Often
            }
            Some(receiver) if methods::seems_to_iterate(receiver) => Calls::Often,
            _ if methods::seems_to_call_once(function) => Calls::Once,
            Some(receiver) if function == "map" && is_awaited(receiver) => Calls::Once,
            _ => Calls::Unclear,
        }
    }
}

impl<'a> Visit<'a> for Finder<'_, 'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Async(_) => self.found.push(Found {
                expr,
                calls: Calls::Once,
                stored: None,
            }),
            Expr::Closure(_) => self.found.push(Found {
                expr,
                calls: Calls::Often,
                stored: None,
            }),
            Expr::MethodCall(call) => {
                self.visit_expr(&call.receiver);
                let calls = self.calls_by(&call.method, Some(&call.receiver));
                call.args
                    .iter()
                    .for_each(|argument| self.operand(argument, calls));
            }
            Expr::Call(call) => {
                self.operand(&call.func, Calls::Once);
                let calls = match &*call.func {
                    Expr::Path(path) => self.calls_by(syntax::last_name(&path.path), None),
                    _ => Calls::Unclear,
                };
                call.args
                    .iter()
                    .for_each(|argument| self.operand(argument, calls));
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        match (pattern::simple(&local.pat), &local.init) {
            // One mention declares it.
            (Some(var), Some(init)) if self.mentions[var.0] <= 2 && init.diverge.is_none() => {
                match bare(&init.expr) {
                    expr @ Expr::Closure(_) => self.found.push(Found {
                        expr,
                        calls: Calls::Unclear,
                        stored: Some(var),
                    }),
                    other => self.visit_expr(other),
                }
            }
            _ => visit::visit_local(self, local),
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
