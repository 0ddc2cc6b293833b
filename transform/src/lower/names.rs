//! What to call the things that the source has no name for. Each is named after the user's code.

use heck::ToSnakeCase;
use syn::{Expr, Ident, ext::IdentExt};

use super::Lowerer;
use crate::guess::methods;
use crate::ir::{Use, marker::Marker, place};
use crate::syntax::{self, bare, last_name};

impl Lowerer<'_> {
    /// The word that says most about a value: `lock` for `rows.lock().unwrap()`.
    pub(super) fn stem(&self, value: &Expr) -> Option<String> {
        let inner = match (bare(value), self.program.marker(bare(value)).as_deref()) {
            (_, Some(Marker::Known(known))) => return snake(last_name(&known.call.path)),
            (_, Some(Marker::Unknown(it) | Marker::Outcome(it))) => return snake(it.name()),
            (_, Some(Marker::BeginCall(call) | Marker::FinishCall(call))) => {
                return call.name().map_or_else(|| self.stem(&call.receiver), snake);
            }
            (marker, Some(_)) => *syntax::arguments(marker).last()?,
            (Expr::Struct(literal), _) => return snake(last_name(&literal.path)),
            (Expr::Call(call), _) => match syntax::owner_and_name(&call.func) {
                Some((owner, name)) if name == "new" => return snake(owner),
                _ => &call.func,
            },
            (Expr::MethodCall(call), _) if methods::unwraps(&call.method) => &call.receiver,
            (Expr::Await(syn::ExprAwait { base: inner, .. }), _)
            | (Expr::Binary(syn::ExprBinary { left: inner, .. }), _)
            | (Expr::Cast(syn::ExprCast { expr: inner, .. }), _)
            | (Expr::Reference(syn::ExprReference { expr: inner, .. }), _)
            | (Expr::Try(syn::ExprTry { expr: inner, .. }), _) => inner,
            (Expr::Array(syn::ExprArray { elems, .. }), _)
            | (Expr::Tuple(syn::ExprTuple { elems, .. }), _) => elems.first()?,
            (other, _) => match syntax::maker_of(other) {
                Some(name) => return self.stem_of_name(name),
                None => place::base(other)?,
            },
        };
        self.stem(inner)
    }

    /// A variable of ours hands on its own stem, so `fetch_output` gives `fetch`.
    fn stem_of_name(&self, name: &Ident) -> Option<String> {
        match Use::of_ident(name).map(|mention| &self.program[mention.var]) {
            Some(variable) if variable.is_named() => snake(&variable.ident),
            Some(ours) => ours.words.clone()?.0,
            None => snake(name).filter(|_| self.program.marker_named(name).is_none()),
        }
    }

    /// The label of an await: the function that made the future, or its variable.
    pub(super) fn name_of_future(&self, future: &Expr) -> String {
        let Some(name) = syntax::maker_of(future) else {
            return "future".to_owned();
        };
        let marker = self.program.marker_named(name);
        match (Use::of_ident(name), marker.as_deref()) {
            (Some(mention), _) => label(&self.program[mention.var].ident),
            (_, Some(Marker::Combinator(name))) => label(name),
            (_, Some(Marker::Unknown(unknown))) => label(unknown.name()),
            (_, Some(_)) => "future".to_owned(),
            (_, None) => label(name),
        }
    }
}

/// The name in a form that will do for a label and for a field: not `r#type`, and not `_0`.
pub fn label(name: &Ident) -> String {
    let name = snake(name).filter(|it| !syntax::tokens::is_keyword(it));
    name.unwrap_or("future".to_owned())
}

fn snake(name: &Ident) -> Option<String> {
    Some(name.unraw().to_string().to_snake_case()).filter(|it| it.starts_with(char::is_alphabetic))
}
