//! Calls, whether they have a dot or not.

use syn::{Expr, Ident};

use super::take;

/// A call of a method, or of a closure or a function, taken apart.
#[derive(Clone)]
pub struct Call {
    /// What stands before the dot, or what is called.
    pub receiver: Expr,
    pub method: Option<Method>,
    pub arguments: Vec<Expr>,
    /// A `#[track_caller]` method sees their span.
    pub parentheses: syn::token::Paren,
}

/// What follows the dot in a method call, up to the arguments.
#[derive(Clone)]
pub struct Method {
    pub name: Ident,
    pub turbofish: Option<syn::AngleBracketedGenericArguments>,
}

impl Call {
    #[expect(clippy::result_large_err, reason = "it gives back what is no call")]
    pub fn of(expr: Expr) -> Result<Call, Expr> {
        let (receiver, method, arguments, parentheses) = match expr {
            Expr::MethodCall(call) => {
                let (name, turbofish) = (call.method, call.turbofish);
                (
                    call.receiver,
                    Some(Method { name, turbofish }),
                    call.args,
                    call.paren_token,
                )
            }
            Expr::Call(call) => (call.func, None, call.args, call.paren_token),
            other => return Err(other),
        };
        Ok(Call {
            receiver: *receiver,
            method,
            arguments: arguments.into_iter().collect(),
            parentheses,
        })
    }

    pub fn name(&self) -> Option<&Ident> {
        self.method.as_ref().map(|method| &method.name)
    }

    /// The same call on another receiver, with other arguments.
    pub fn with(&self, receiver: Expr, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        let attrs = Vec::new();
        let args = arguments.into_iter().collect();
        let paren_token = self.parentheses;
        let receiver = Box::new(receiver);
        match self.method.clone() {
            None => Expr::Call(syn::ExprCall {
                attrs,
                func: receiver,
                paren_token,
                args,
            }),
            Some(Method { name, turbofish }) => Expr::MethodCall(syn::ExprMethodCall {
                attrs,
                receiver,
                dot_token: syn::Token![.](name.span()),
                method: name,
                turbofish,
                paren_token,
                args,
            }),
        }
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
