//! Finds the variables of which the table must not ask whether they are `Sync`.
//!
//! rustc learns what a closure captures only at the end of the function. Until then it takes
//! `rows.iter().filter(|it| seen.borrow().contains(it))` to be `Sync`, and then reports that it is not.

use std::collections::HashSet;

use syn::{Expr, Stmt};

use crate::guess::methods;
use crate::ir::marker::Marker;
use crate::ir::tree::Statement;
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Use, Var, pattern, query};
use crate::plan::Plan;
use crate::syntax::{self, bare};

/// The iterators and streams that hold a closure, which captures something that may not be `Sync`.
pub fn with_closures(plan: &Plan) -> HashSet<Var> {
    let mut found = HashSet::new();
    for (var, value) in plan.lifted.root.all().flat_map(|it| values(plan, it)) {
        let is_stepped = |it: &Usage| matches!(&it.how, How::Receiver(Some(name)) if syntax::lists("next try_next", name));
        let is_iterator = plan[var].role == Role::Iterator
            || methods::seems_to_iterate(value)
            || plan.usages.of_variable(var).any(is_stepped);
        if is_iterator && holds_closure(plan, value, &found) {
            found.insert(var);
        }
    }
    found
}

/// The variables that a statement gives a value, each with that.
fn values<'a>(plan: &Plan, statement: &'a Statement) -> Vec<(Var, &'a Expr)> {
    let stores = |it: &Marker| matches!(it, Marker::Iterate | Marker::Hold);
    let markers = statement
        .expressions()
        .into_iter()
        .filter(|it| plan.program.marks(it, stores));
    let mut all = Vec::from_iter(
        markers
            .map(syntax::arguments)
            .filter_map(|it| Some((Use::of(it[0])?.var, it[1]))),
    );
    if let Statement::Plain(Stmt::Local(local)) = statement {
        all.extend(pattern::simple(&local.pat).zip(local.init.as_ref().map(|it| &*it.expr)));
    }
    all
}

fn holds_closure(plan: &Plan, value: &Expr, found: &HashSet<Var>) -> bool {
    let may_not_be_sync =
        |it: Use| plan[it.var].depth == 0 && !plan[it.var].shape.target().is_closed();
    let captures =
        |it: &Expr| syntax::is_closure(it) && query::mentions(it).into_iter().any(may_not_be_sync);
    match bare(value) {
        Expr::MethodCall(call) if methods::seems_to_adapt(&call.method) => {
            call.args.iter().any(captures) || holds_closure(plan, &call.receiver, found)
        }
        // A marker's last argument is its value, and so is that of `pin!`.
        Expr::Call(call) if plan.program.marker(value).is_some() => call
            .args
            .last()
            .is_some_and(|it| holds_closure(plan, it, found)),
        Expr::Reference(it) => holds_closure(plan, &it.expr, found),
        Expr::Block(it) => syntax::tail(&it.block).is_some_and(|it| holds_closure(plan, it, found)),
        other => Use::of(other).is_some_and(|it| found.contains(&it.var)),
    }
}
