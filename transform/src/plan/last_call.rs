//! The last method call on a variable in the frame, which may consume it or only borrow it.
//!
//! | | |
//! | --- | --- |
//! | the source | `response.text()` |
//! | the arm | `if frame.response.is_taken_by(text) { .. take().text() } else { .. (*pointer).text() }` |
//! | rustc checks | which of the two it is, in `emit::check::question`, and then that branch in full |
//!
//! The arguments stand in both branches. This pass finds the calls where that takes more.

use std::collections::BTreeMap;

use syn::ext::IdentExt;
use syn::{Expr, Ident};

use super::actions::{Action, Actions};
use super::captures::{Captures, Way};
use crate::guess::methods;
use crate::guess::temporaries::may_borrow_temporaries;
use crate::ir::marker::Marker;
use crate::ir::place::Place;
use crate::ir::query::{self, Piece};
use crate::ir::tree::{Block, Statement};
use crate::ir::{Program, Use};
use crate::syntax::{self, bare};

/// By the mention of the variable that each is made on.
pub type LastCalls = BTreeMap<Use, LastCall>;

pub struct LastCall {
    /// The variable whose type says whether the call takes its receiver.
    pub name: Ident,
    /// The site at which it may take a field, if it is made on one.
    pub field: Option<usize>,
    /// The positions of the arguments that are written once, outside the two branches.
    pub outside: Vec<usize>,
    pub results: Results,
}

/// How the two branches come to have one type. Each has its own copy of a closure among the arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Results {
    Same,
    /// `lines.map(|line| ..)`: the result seems to hold the closure, and the call to consume.
    Agreeing,
    /// `stream.for_each(|item| ..).await`: either future will do.
    Either,
}

pub fn last_calls(
    program: &mut Program,
    root: &Block,
    actions: &Actions,
    captures: &Captures,
) -> LastCalls {
    let mut receivers: BTreeMap<Use, Option<usize>> = BTreeMap::new();
    for (&mention, action) in &actions.of_use {
        if let Action::LastCall(field) = action {
            receivers.insert(mention, *field);
        }
    }
    for (_, way) in captures.all().flat_map(|closure| &closure.ways) {
        if let Way::Receiver(calls) = way {
            receivers.extend(calls.iter().map(|&mention| (mention, None)));
        }
    }
    let mut calls: Vec<(&Expr, bool)> = Vec::new();
    root.each(&mut |statement| {
        let awaited = match statement {
            Statement::Suspend(suspend) => Some(bare(&suspend.awaited)),
            _ => None,
        };
        let mut note = |expr| calls.push((expr, awaited.is_some_and(|it| std::ptr::eq(it, expr))));
        for code in statement
            .code()
            .into_iter()
            .filter(|_| !receivers.is_empty())
        {
            match code {
                Piece::Expr(expr) => query::each(expr, &mut note),
                Piece::Stmt(stmt) => query::each(stmt, &mut note),
            }
        }
    });

    let mut planned = LastCalls::new();
    for (expr, is_awaited) in calls {
        let marker = program.marker(expr);
        let parts = match marker.as_deref() {
            Some(Marker::BeginCall(call)) => Some((&call.receiver, call.name(), Vec::new())),
            Some(_) => None,
            None => syntax::call::call_parts(expr),
        };
        let Some((receiver, method, arguments)) = parts else {
            continue;
        };
        let root = Place::of(program, receiver).map(|place| place.root);
        let Some((&root, &field)) = root.and_then(|root| receivers.get_key_value(&root)) else {
            continue;
        };
        let is_closure = |argument: &Expr| matches!(bare(argument), Expr::Closure(_));
        // A branch would drop its temporaries early, and give an `async` block or a nested closure two
        // types. With last calls inside last calls, the code would double each time.
        let is_unfit = |argument: &&Expr| {
            let has_own_type = |part: &Expr| matches!(part, Expr::Closure(_) | Expr::Async(_));
            !is_closure(argument)
                && (may_borrow_temporaries(program, argument)
                    || query::contains(*argument, has_own_type)
                    || query::mentions(*argument)
                        .iter()
                        .any(|it| receivers.contains_key(it)))
        };
        // A closure must stand in the call itself for its parameters to be inferred.
        let outside = match arguments.iter().any(is_unfit) {
            true => Vec::from_iter(
                (0..arguments.len()).filter(|&at| !syntax::infers_parameters(arguments[at])),
            ),
            false => Vec::new(),
        };
        let has_closure =
            (0..arguments.len()).any(|at| is_closure(arguments[at]) && !outside.contains(&at));
        let results = match () {
            () if has_closure && is_awaited => Results::Either,
            () if has_closure && method.is_some_and(methods::seems_to_adapt) => Results::Agreeing,
            () => Results::Same,
        };
        let stem = method.map_or("call".to_owned(), |method| method.unraw().to_string());
        let name = program.names.beside_methods(&stem);
        planned.insert(
            root,
            LastCall {
                name,
                field,
                outside,
                results,
            },
        );
    }
    planned
}
