//! The arguments of a last call stand in both branches. This pass finds the calls where that takes
//! more.

use std::collections::BTreeMap;

use syn::ext::IdentExt;
use syn::{Expr, Ident};

use crate::devices::closures::plan::{Captures, Way};
use crate::guess::methods;
use crate::guess::temporaries::may_borrow_temporaries;
use crate::ir::marker::Marker;
use crate::ir::place::Place;
use crate::ir::tree::{Block, Statement};
use crate::ir::{Program, Use, query};
use crate::plan::{Action, Actions};
use crate::syntax::{self, bare};

pub struct LastCall {
    /// The variable whose type says whether the call takes its receiver.
    pub name: Ident,
    /// The site at which it may take a field, if it is made on one.
    pub field: Option<usize>,
    /// The positions of the arguments that are written once, outside the two branches.
    pub outside: Vec<usize>,
    pub results: Results,
}

/// How the two branches come to have one type. Each has its own copy of a closure among the
/// arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Results {
    Same,
    /// `lines.map(|line| ..)`: the result seems to hold the closure, and the call to consume.
    Agreeing,
    /// `stream.for_each(|item| ..).await`: either future will do.
    Either,
}

/// The mention of the variable that each is made on, with its field's site.
type Receivers = BTreeMap<Use, Option<usize>>;

pub fn calls(
    program: &mut Program,
    root: &Block,
    actions: &Actions,
    captures: &Captures,
) -> BTreeMap<Use, LastCall> {
    let (mut receivers, mut planned) = (Receivers::new(), BTreeMap::new());
    for (&mention, action) in actions {
        if let Action::LastCall(field) = action {
            receivers.insert(mention, *field);
        }
    }
    for (_, way) in captures.all().flat_map(|closure| &closure.ways) {
        if let Way::Receiver(calls) = way {
            receivers.extend(calls.iter().map(|&mention| (mention, None)));
        }
    }
    for statement in root.all().filter(|_| !receivers.is_empty()) {
        for expr in statement.expressions() {
            let is_this = |awaited| std::ptr::eq(bare(awaited), expr);
            let is_awaited = matches!(statement, Statement::Suspend(it) if is_this(&it.awaited));
            planned.extend(call(program, &receivers, expr, is_awaited));
        }
    }
    planned
}

fn call(
    program: &mut Program,
    receivers: &Receivers,
    expr: &Expr,
    is_awaited: bool,
) -> Option<(Use, LastCall)> {
    let marker = program.marker(expr);
    let (receiver, method, arguments) = match marker.as_deref() {
        Some(Marker::BeginCall(call)) => (&call.receiver, call.name(), Vec::new()),
        Some(_) => return None,
        None => syntax::call::call_parts(expr)?,
    };
    let (&root, &field) = receivers.get_key_value(&Place::of(program, receiver)?.root)?;
    let is_closure = |argument: &Expr| matches!(bare(argument), Expr::Closure(_));
    // A branch would drop its temporaries early, and give an `async` block or a nested closure two
    // types. With last calls inside last calls, the code would double each time.
    let is_unfit = |it: &Expr| {
        may_borrow_temporaries(program, it)
            || query::contains(it, |part| matches!(part, Expr::Closure(_) | Expr::Async(_)))
            || query::mentions(it)
                .iter()
                .any(|it| receivers.contains_key(it))
    };
    let has_unfit = arguments.iter().any(|it| !is_closure(it) && is_unfit(it));
    // A closure must stand in the call itself for its parameters to be inferred.
    let is_outside = |&at: &usize| has_unfit && !syntax::infers_parameters(arguments[at]);
    let (outside, inside): (Vec<_>, Vec<_>) = (0..arguments.len()).partition(is_outside);
    // Such a closure between two of them is made after both, which they must not be able to tell.
    for &at in inside
        .iter()
        .filter(|&at| outside.first().is_some_and(|first| first < at))
    {
        let captured = query::mentions(arguments[at]);
        let later = outside
            .iter()
            .filter(|&&it| it > at)
            .map(|&it| arguments[it]);
        let can_tell = |it: &Expr, its: &Use| {
            query::contains(it, syntax::is_jump)
                || query::mentions(it).iter().any(|it| it.var == its.var)
        };
        let is_kept = |it: &&Use| {
            let variable = &program[it.var];
            variable.depth == 0 && (variable.mutable || !variable.shape.is_copy())
        };
        if let Some(&first) = captured
            .iter()
            .filter(is_kept)
            .find(|its| later.clone().any(|it| can_tell(it, its)))
        {
            let message = "`#[suspend]` would make this closure after the next argument: give its parameters types";
            program.refuse(program.span_of(first), message);
        }
    }
    let results = match inside.iter().any(|&at| is_closure(arguments[at])) {
        true if is_awaited => Results::Either,
        true if method.is_some_and(methods::seems_to_adapt) => Results::Agreeing,
        _ => Results::Same,
    };
    let stem = method.map_or("call".to_owned(), |method| method.unraw().to_string());
    let call = LastCall {
        name: program.names.beside_methods(&stem),
        field,
        outside,
        results,
    };
    Some((root, call))
}
