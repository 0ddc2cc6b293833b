//! The arguments of a last call stand in both branches. This pass finds the calls where that takes
//! more.

use std::collections::BTreeMap;

use syn::ext::IdentExt;
use syn::{Expr, Ident};

use crate::devices::closures::{find, plan::Captures, ways::Way};
use crate::guess::temporaries::may_borrow_temporaries;
use crate::guess::{closures::seems_open, methods};
use crate::ir::marker::Marker;
use crate::ir::place::{self, Place};
use crate::ir::tree::{Block, Statement};
use crate::ir::{Program, Use, query};
use crate::plan::{Action, Actions};
use crate::syntax::{self, bare, is_closure};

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
    /// `timeout(limit, pool.run(|it| ..)).await`: the same, unless both have one type after all.
    Merged,
    /// `retry.when(|error| ..).notify(..)`: they have one type, or else the call consumes.
    Chained,
    /// `text.map(|it| it.parse())`: a second closure would not learn its type, or would give another. So
    /// there is one branch, and rustc checks that the call consumes.
    Taken,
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
            let by_use = |program: &Program| results_by_use(program, root, statement, expr);
            planned.extend(call(program, (&receivers, actions, captures), expr, by_use));
        }
    }
    planned
}

/// What the use of a call's value suggests about the two results, if the call has a closure.
fn results_by_use(program: &Program, root: &Block, statement: &Statement, call: &Expr) -> Results {
    let is_this = |value: &Expr| std::ptr::eq(bare(value), call);
    let goes_on = |next: &Expr| match next {
        Expr::MethodCall(next) => {
            place::hold(program, &next.receiver).is_some_and(|(_, value)| is_this(value))
        }
        _ => false,
    };
    let is_link =
        |it: &Expr| program.marks(it, Marker::is_taken) && is_this(syntax::arguments(it)[0]);
    let (declared, is_await) = (statement.declares(), |it: &&Statement| {
        matches!(it, Statement::Suspend(_))
    });
    let is_called = |it: &Expr| {
        syntax::call::call_parts(it)
            .and_then(|it| Use::of(it.0))
            .is_some_and(|it| declared.contains(&it.var) && !is_await(&statement))
    };
    let mut awaited = root.all().filter(is_await).flat_map(Statement::mentions);
    match statement {
        Statement::Suspend(it) if is_this(&it.awaited) => Results::Either,
        _ if statement.contains(is_link) => Results::Taken,
        _ if statement.contains(goes_on) => Results::Chained,
        // An `Either` would not have the methods of the future itself.
        _ if root.all().any(|it| it.contains(is_called)) => Results::Same,
        _ if is_await(&statement) || awaited.any(|it| declared.contains(&it)) => Results::Merged,
        _ => Results::Same,
    }
}

fn call(
    program: &mut Program,
    (receivers, actions, captures): (&Receivers, &Actions, &Captures),
    expr: &Expr,
    by_use: impl FnOnce(&Program) -> Results,
) -> Option<(Use, LastCall)> {
    let marker = program.marker(expr);
    let (receiver, method, arguments) = match marker.as_deref() {
        Some(Marker::BeginCall(call)) => (&call.receiver, call.name(), Vec::new()),
        Some(_) => return None,
        None => syntax::call::call_parts(expr)?,
    };
    let (&root, &field) = receivers.get_key_value(&Place::of(program, receiver)?.root)?;
    let (outside, inside) = place_arguments(program, receivers, captures, &arguments);
    let closures = Vec::from_iter(
        inside
            .iter()
            .map(|&at| bare(arguments[at]))
            .filter(|it| is_closure(it)),
    );
    let (is, is_open) = (
        |test: fn(&Ident) -> bool| method.is_some_and(test),
        |it: &&Expr| {
            seems_open(it)
                || method.is_some_and(|it| it == "map") && !find::inside(program, it).is_empty()
        },
    );
    let can_take = is(methods::seems_to_adapt) && actions.contains_key(&root) && outside.is_empty();
    let results = match closures.first().map(|_| by_use(program)) {
        None => Results::Same,
        Some(Results::Either) => Results::Either,
        Some(by_use) if can_take && (by_use == Results::Taken || closures.iter().any(is_open)) => {
            Results::Taken
        }
        // In `text.and_then(|it| decode(it))`, the second closure may get its type only from the first.
        _ if is(|it| it == "and_then") => Results::Chained,
        _ if is(methods::seems_to_adapt) => Results::Agreeing,
        _ if is(methods::seems_to_run_closure) => Results::Same,
        Some(Results::Taken) => Results::Chained,
        Some(other) => other,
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

/// The positions of the arguments that stand outside the two branches, and of those inside.
fn place_arguments(
    program: &mut Program,
    receivers: &Receivers,
    captures: &Captures,
    arguments: &[&Expr],
) -> (Vec<usize>, Vec<usize>) {
    // A branch would drop its temporaries early, and give an `async` block or a nested closure two
    // types. With last calls inside last calls, the code would double each time.
    let is_unfit = |it: &Expr| {
        may_borrow_temporaries(program, it)
            || query::contains(it, |part| matches!(part, Expr::Closure(_) | Expr::Async(_)))
            || query::mentions(it)
                .iter()
                .any(|it| receivers.contains_key(it))
    };
    let has_one_type = |it: &Expr| {
        captures
            .of(bare(it), 0)
            .is_some_and(|it| it.erased.is_some())
    };
    let first_unfit = (arguments.iter()).position(|it| {
        if is_closure(it) {
            has_one_type(it)
        } else {
            is_unfit(it)
        }
    });
    // A closure must stand in the call itself for its parameters to be inferred. So does what comes
    // before it, if that can.
    let fit = arguments[..first_unfit.unwrap_or(0)]
        .iter()
        .take_while(|it| !query::contains(**it, syntax::is_jump));
    let start = fit
        .enumerate()
        .filter(|it| syntax::infers_parameters(it.1))
        .last()
        .map_or(0, |it| it.0);
    let is_outside = |&at: &usize| {
        first_unfit.is_some() && at >= start && !syntax::infers_parameters(arguments[at])
    };
    let (outside, inside): (Vec<_>, Vec<_>) = (0..arguments.len()).partition(is_outside);
    for &at in inside
        .iter()
        .filter(|&at| outside.first().is_some_and(|first| first < at))
    {
        for &later in outside.iter().filter(|&&it| it > at) {
            made_late(program, arguments[at], arguments[later]);
        }
    }
    (outside, inside)
}

/// A closure between two arguments that stand outside is made after both. This refuses it if somebody
/// could tell: the `later` one names what it captures, or leaves early and so should drop that.
fn made_late(program: &mut Program, closure: &Expr, later: &Expr) {
    let can_tell = |captured: &Use| {
        let variable = &program[captured.var];
        let may_panic = !variable.is_quiet() && !query::only_builds(later, &|_| true);
        let is_named = query::mentions(later)
            .iter()
            .any(|it| it.var == captured.var);
        variable.depth == 0
            && (variable.mutable || !variable.shape.is_copy())
            && (may_panic || is_named || query::contains(later, syntax::is_jump))
    };
    if let Some(captured) = query::mentions(closure).into_iter().find(can_tell) {
        let message = "`#[suspend]` would make this closure after the next argument: give its parameters types";
        program.refuse(program.span_of(captured), message);
    }
}
