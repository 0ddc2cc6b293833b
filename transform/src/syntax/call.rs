//! Calls, whether they have a dot or not.

use syn::{Expr, Ident, Token, punctuated::Punctuated};

use super::take;

/// A call of a method, or of a closure or a function, taken apart.
#[derive(Clone)]
pub struct Call {
    /// What stands before the dot, or what is called.
    pub receiver: Expr,
    pub arguments: Vec<Expr>,
    /// The call without those. A `#[track_caller]` method sees the spans of its tokens.
    rest: Expr,
}

fn parts_mut(call: &mut Expr) -> Option<(&mut Expr, &mut Punctuated<Expr, Token![,]>)> {
    match call {
        Expr::MethodCall(call) => Some((&mut call.receiver, &mut call.args)),
        Expr::Call(call) => Some((&mut call.func, &mut call.args)),
        _ => None,
    }
}

impl Call {
    /// Takes the call out of the tree, if it is one.
    pub fn take(expr: &mut Expr) -> Option<Call> {
        let (receiver, arguments) = parts_mut(expr)?;
        Some(Call {
            receiver: take(receiver),
            arguments: std::mem::take(arguments).into_iter().collect(),
            rest: take(expr),
        })
    }

    pub fn name(&self) -> Option<&Ident> {
        call_parts(&self.rest)?.1
    }

    /// The same call on another receiver, with other arguments.
    pub fn with(&self, receiver: Expr, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        let mut call = self.rest.clone();
        let parts = parts_mut(&mut call).expect("it was a call");
        (*parts.0, *parts.1) = (receiver, arguments.into_iter().collect());
        call
    }

    pub fn into_expr(mut self) -> Expr {
        let receiver = take(&mut self.receiver);
        let arguments = std::mem::take(&mut self.arguments);
        self.with(receiver, arguments)
    }
}

/// What a call is made on, its method if it has one, and its arguments.
pub fn call_parts(call: &Expr) -> Option<(&Expr, Option<&Ident>, Vec<&Expr>)> {
    match call {
        Expr::MethodCall(call) => Some((
            &call.receiver,
            Some(&call.method),
            call.args.iter().collect(),
        )),
        Expr::Call(call) => Some((&call.func, None, call.args.iter().collect())),
        _ => None,
    }
}
