//! What a closure's code suggests about the types that rustc has to infer for it.

use syn::{Expr, Ident};

use super::methods::{seems_to_store, unwraps};
use crate::ir::{Program, Use, pattern, place, query};
use crate::syntax::{bare, ident_of, lists, name_of, tail};

/// Whether the type of a closure's result is likely left to later code, as in `|it| it.parse()`.
pub fn seems_open(value: &Expr) -> bool {
    let has_open_tail = |block| tail(block).is_some_and(seems_open);
    match bare(value) {
        Expr::Closure(it) => matches!(it.output, syn::ReturnType::Default) && seems_open(&it.body),
        Expr::Async(syn::ExprAsync { block, .. }) | Expr::Block(syn::ExprBlock { block, .. }) => {
            has_open_tail(block)
        }
        Expr::Try(it) => seems_open(&it.expr),
        Expr::MethodCall(it) if unwraps(&it.method) || it.method == "ok" => {
            seems_open(&it.receiver)
        }
        Expr::MethodCall(it) if it.method == "map" => it
            .args
            .iter()
            .any(|it| name_of(it).is_some_and(|it| it == "Ok")),
        Expr::MethodCall(it) => {
            it.turbofish.is_none() && lists("collect into parse sum try_into", &it.method)
        }
        Expr::Call(it) => name_of(&it.func).is_some_and(|it| lists("Ok Err default", it)),
        _ => false,
    }
}

/// Whether a closure calls a method on a parameter without a type, or names a field of it. Only the call
/// that the closure stands in can give it that type.
pub fn needs_its_call(closure: &Expr) -> bool {
    let Expr::Closure(it) = bare(closure) else {
        return false;
    };
    let untyped = it
        .inputs
        .iter()
        .filter(|it| !matches!(it, syn::Pat::Type(_)));
    let untyped = Vec::from_iter(untyped.flat_map(pattern::bindings));
    query::expressions(closure).into_iter().any(|part| {
        let base = match part {
            Expr::MethodCall(call) => Some(&*call.receiver),
            part => place::base(part),
        };
        base.and_then(Use::of)
            .is_some_and(|it| untyped.contains(&it.var))
    })
}

/// Whether it is a closure that may put what it is given into a variable that it captures.
pub fn stores(argument: &Expr) -> bool {
    let is_store = |part: &Expr| {
        matches!(part, Expr::Assign(_))
            || matches!(part, Expr::MethodCall(call) if seems_to_store(&call.method))
    };
    matches!(bare(argument), Expr::Closure(closure) if query::contains(&*closure.body, is_store))
}

/// Whether it is a closure such as `|| log.push(1)`, which seems to hold a `&mut` and so is not `Copy`.
pub fn seems_unique(program: &Program, value: &Expr) -> bool {
    let is_captured = |name: &Ident| {
        let mut same = program
            .variables
            .iter()
            .filter(|it| it.ident == *name)
            .peekable();
        same.peek().is_some() && same.all(|it| it.depth == 0 && it.mutable)
    };
    let is_change =
        |method: &Ident| lists("push push_str push_back insert extend sort clear", method);
    let changes = |part: &Expr| {
        matches!(part, Expr::MethodCall(call)
        if ident_of(&call.receiver).is_some_and(is_captured) && is_change(&call.method))
    };
    matches!(value, Expr::Closure(it) if it.capture.is_none() && query::contains(&*it.body, changes))
}
