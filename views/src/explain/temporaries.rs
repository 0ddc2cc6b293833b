//! Finds the expression behind each value that the source gives no name.

use proc_macro2::Span;
use syn::spanned::Spanned;
use unawait_transform::{State, Variable};

use crate::source::{Expressions, Function, abridged};

/// Gives each kept temporary its `origin`: the innermost expression around its span.
pub fn find_origins(function: &Function, states: &mut [State]) {
    let expressions = Expressions::of(function);
    for kept in states.iter_mut().flat_map(|state| &mut state.kept) {
        let variable = &mut kept.variable;
        // One that the compiler made up from nothing has no place in the source.
        if variable.span.source_text().is_none() {
            let of_type = variable.written_type.as_ref().map(Spanned::span);
            variable.span = of_type.unwrap_or(function.item.sig.ident.span());
        } else if variable.temporary && variable.origin.is_none() {
            variable.origin = expressions.around(variable.span);
        }
    }
}

/// What to call a variable or a temporary in a sentence.
pub fn in_sentence(variable: &Variable) -> String {
    match variable.temporary {
        true => describe(variable),
        false => format!("`{}`", variable.name),
    }
}

/// What to call a temporary in a sentence.
pub fn describe(variable: &Variable) -> String {
    let text = |span: Span| span.source_text().map(|text| abridged(&text));
    let origin = variable.origin.as_ref();
    let token = text(variable.span).unwrap_or_default();
    let line = variable.span.start().line;
    match origin.and_then(|origin| text(origin.span())) {
        _ if variable.of_macro => format!("what `{token}!` has left"),
        _ if ["if", "loop", "match"].contains(&token.as_str()) => {
            format!("the result of the `{token}` at line {line}")
        }
        _ if token == "{" => format!("the result of the block at line {line}"),
        Some(origin) if token == "for" => {
            format!("the iterator over `{origin}`")
        }
        Some(origin) => format!("the value of `{origin}`"),
        None => match variable
            .written_type
            .as_ref()
            .and_then(|ty| text(ty.span()))
        {
            Some(ty) => format!("an unnamed `{ty}`"),
            None => "a temporary".to_owned(),
        },
    }
}
