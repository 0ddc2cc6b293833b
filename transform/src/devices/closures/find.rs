//! Finds the function's closures and `async` blocks, and what is done with each.

use std::collections::HashMap;

use syn::Expr;
use syn::visit::{self, Visit};

use crate::guess::methods;
use crate::ir::tree::{Block, Statement};
use crate::ir::{Program, Role, Use, Var, pattern, query, reach};
use crate::syntax::{self, bare, block_of};

/// A closure or an `async` block that stands in no other.
pub struct Found<'a> {
    pub expr: &'a Expr,
    pub calls: Calls,
    /// It is a block, or the value of a `let` without a type. So no type is expected of it.
    pub is_free: bool,
}

/// How often a closure seems to be called. A wrong guess is a compile error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Calls {
    Once,
    /// It is given to a function, which may call it once or often.
    Unclear,
    /// It is kept in a variable, whose one use is to call it, perhaps in a loop.
    Directly,
    /// It is kept or `async`, so that no call of it is in sight.
    Unseen,
    /// It seems to be called often, and so to consume nothing.
    Often,
}

pub fn outermost<'a>(program: &Program, root: &'a Block) -> Vec<Found<'a>> {
    let mut finder = Finder::new(program);
    for var in root.all().flat_map(Statement::mentions) {
        finder.mentions[var.0] += 1;
    }
    for code in root.all().flat_map(Statement::code) {
        code.accept(&mut finder);
    }
    finder.found
}

/// The closures that stand directly inside this one.
pub fn inside<'a>(program: &Program, closure: &'a Expr) -> Vec<&'a Expr> {
    let mut finder = Finder::new(program);
    visit::visit_expr(&mut finder, closure);
    finder.found.iter().map(|found| found.expr).collect()
}

/// The first mention of each variable that is declared outside all closures.
pub fn captured(program: &Program, closure: &Expr) -> Vec<Use> {
    let (mut mentions, mut seen) = (query::mentions(closure), std::collections::HashSet::new());
    mentions.retain(|mention| program[mention.var].depth == 0 && seen.insert(mention.var));
    mentions
}

/// `|| { todo!(); job.finish() }` takes `job` all the same.
fn has_dead_code(program: &Program, closure: &Expr) -> bool {
    let blocks = query::expressions(closure).into_iter().filter_map(block_of);
    let mut followed = blocks.flat_map(|it| it.stmts.iter().rev().skip(1));
    followed.any(|it| reach::diverges(program, it))
}

struct Finder<'p, 'a> {
    program: &'p Program,
    found: Vec<Found<'a>>,
    /// How many each variable has.
    mentions: Vec<usize>,
    /// The variables with one use, and where in `found` the closure is that each holds.
    stored: HashMap<Var, usize>,
}

impl<'p, 'a> Finder<'p, 'a> {
    fn new(program: &'p Program) -> Self {
        Finder {
            program,
            found: Vec::new(),
            mentions: vec![0; program.variables.len()],
            stored: HashMap::new(),
        }
    }

    /// What is known of `expr`, in case it is the one use of a variable that holds a closure.
    fn used(&mut self, expr: &Expr, calls: Calls) {
        if let Some(at) = Use::of(expr).and_then(|it| self.stored.remove(&it.var)) {
            self.found[at].calls = calls;
        }
    }

    /// What is known of `expr`, in case it is a closure.
    fn note(&mut self, expr: &'a Expr, calls: Calls) {
        let (expr, is_unclear) = (bare(expr), calls == Calls::Unclear);
        match calls {
            Calls::Once => self.used(expr, Calls::Directly),
            _ => self.used(expr, calls.max(Calls::Unseen)),
        }
        let calls = match expr {
            Expr::Closure(_) if has_dead_code(self.program, expr) => Calls::Once,
            // A call of `async || job.run()` does not start its body, where the machine would drop `job`.
            Expr::Closure(it) if it.asyncness.is_some() && is_unclear => Calls::Unseen,
            Expr::Closure(_) => calls,
            Expr::Async(_) => Calls::Once,
            other => return self.visit_expr(other),
        };
        let is_free = matches!(expr, Expr::Async(_));
        self.found.push(Found {
            expr,
            calls,
            is_free,
        });
    }

    /// What a function of this name seems to do with a closure.
    fn calls_by(&self, name: &syn::Ident, receiver: Option<&Expr>) -> Calls {
        let is_awaited = |value: &Expr| {
            let value = syntax::arguments(value).first().copied().unwrap_or(value);
            Use::of(value).is_some_and(|mention| self.program[mention.var].role == Role::Operand)
        };
        match receiver {
            _ if methods::seems_to_repeat(name) || methods::seems_to_store(name) => Calls::Often,
            Some(receiver) if methods::seems_to_iterate(receiver) => Calls::Often,
            _ if methods::seems_to_call_once(name) => Calls::Once,
            Some(receiver) if name == "map" && is_awaited(receiver) => Calls::Once,
            _ => Calls::Unclear,
        }
    }
}

impl<'a> Visit<'a> for Finder<'_, 'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let (arguments, calls) = match expr {
            Expr::Async(_) | Expr::Closure(_) => return self.note(expr, Calls::Unseen),
            Expr::MethodCall(call) => {
                self.visit_expr(&call.receiver);
                (
                    &call.args,
                    self.calls_by(&call.method, Some(&call.receiver)),
                )
            }
            Expr::Call(syn::ExprCall { func, args, .. }) => {
                // In `finish(if late { break } else { 1 })` the call may never begin.
                let jumps = args.iter().any(|it| query::contains(it, is_break));
                self.note(func, if jumps { Calls::Often } else { Calls::Once });
                match &**func {
                    Expr::Path(it) => (args, self.calls_by(syntax::last_name(&it.path), None)),
                    _ => (args, Calls::Unclear),
                }
            }
            _ => {
                // It is returned, or goes to another variable.
                self.used(expr, Calls::Unclear);
                return visit::visit_expr(self, expr);
            }
        };
        arguments.iter().for_each(|it| self.note(it, calls));
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        // One mention declares it.
        if let Some(var) = pattern::simple(&local.pat).filter(|it| self.mentions[it.0] == 2)
            && let Some(Expr::Closure(it)) = local.init.as_ref().map(|it| bare(&it.expr))
            && it.asyncness.is_none()
        {
            self.stored.insert(var, self.found.len());
        }
        let next = self.found.len();
        visit::visit_local(self, local);
        let is_typed = matches!(local.pat, syn::Pat::Type(_));
        if !is_typed && local.init.iter().any(|it| syntax::is_closure(&it.expr)) {
            self.found[next].is_free = true;
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

fn is_break(expr: &Expr) -> bool {
    matches!(expr, Expr::Break(_) | Expr::Continue(_))
}
