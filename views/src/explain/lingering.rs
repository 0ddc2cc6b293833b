//! Without a build: the variables that our frame omits and that rustc is likely to keep.
//!
//! Once a local has been borrowed, rustc keeps its bytes until its scope ends, in case a raw pointer
//! to it remains. Neither its last use nor `drop` changes that.

use std::collections::HashSet;

use syn::{Expr, Type};
use unawait_transform::{Absence, Left, State};

use super::calls::Calls;
use super::guards::Guard;
use super::note::{Note, Topic};
use super::subject::Subject;
use crate::facts::types;
use crate::source::{Binding, Position, Usage, last_name, lists, type_name};

/// An array of fewer elements is not worth a note.
const MANY_ELEMENTS: u64 = 256;

/// Those that `point` omits.
pub fn at<'a>(subject: &Subject, point: &'a State) -> Vec<&'a Left> {
    let wait = subject.outline.wait_at(point.span);
    let end = wait.map_or(point.span.into(), |wait| wait.extent).end;
    let omitted = point.left.iter();
    omitted
        .filter(|it| lingers(subject, it, end) == Some(true))
        .collect()
}

/// Whether rustc is likely to keep it at an await that has this `end`. `None` for a temporary.
fn lingers(subject: &Subject, left: &Left, end: Position) -> Option<bool> {
    let index = subject.outline.binding_at(left.variable.span)?;
    let (binding, mentions) = (&subject.outline.bindings[index], || {
        subject.outline.mentions_of(index)
    });
    let is_guard = || Guard::by_name(subject, &left.variable).is_some();
    let mut earlier = mentions().take_while(|it| it.extent.start < end);
    let is_borrowed = earlier.any(|mention| match &mention.usage {
        Usage::Borrow | Usage::BorrowMut => !binding.is_reference(),
        // Such a method may also have taken it by value, and then that is why it is empty.
        Usage::Receiver(_) if left.absence == Absence::Empty => {
            is_guard() || mentions().any(|it| it.usage == Usage::Value)
        }
        Usage::Receiver(_) => !binding.is_reference() && !is_number(binding),
        Usage::Deref | Usage::Part => is_guard() || made_by(binding, "Rc Arc"),
        Usage::Value | Usage::Assigned | Usage::Called | Usage::Pinned => false,
    });
    // We let these go early because nobody can see them being freed. rustc does not.
    let owns_memory = || made_by(binding, "Box String Vec format vec");
    Some(is_borrowed || left.absence == Absence::Dead && owns_memory())
}

/// A note for each of them that looks large, or not `Send`.
pub fn notes(calls: &Calls, subject: &Subject) -> Vec<Note> {
    let (mut notes, mut seen) = (Vec::new(), HashSet::new());
    for point in calls.points(subject) {
        for left in at(subject, point) {
            let (variable, label) = (&left.variable, &point.label);
            let binding = subject.outline.binding_at(variable.span);
            let Some(binding) = binding.filter(|&binding| seen.insert(binding)) else {
                continue;
            };
            let binding = &subject.outline.bindings[binding];
            let guard = Guard::by_name(subject, variable);
            let is_guard = matches!(guard, Some(Guard::Blocking | Guard::Cell));
            let (topic, cost) = if is_guard || made_by(binding, "Rc") {
                (Topic::Send, "it looks like a value that is not `Send`")
            } else if is_large_array(binding) {
                (Topic::Size, "it looks large")
            } else {
                continue;
            };
            let state = match left.absence {
                Absence::Empty => "has been moved or dropped",
                Absence::Dead => "is not read again",
            };
            let name = &variable.name;
            let message =
                format!("`{name}` {state}, but rustc may keep it across {label}, and {cost}");
            let help = format!(
                "rustc keeps a variable that was borrowed until its scope ends, even after \
                 `drop`. Declare `{name}` in a block that ends before the await."
            );
            notes.push(Note::new(topic, variable.span.into(), message, help).guessed());
        }
    }
    notes
}

/// Whether its written type, or the function or macro that made it, has one of these names.
fn made_by(binding: &Binding, names: &str) -> bool {
    let maker = match (&binding.written_type, &binding.written_value) {
        (Some(ty @ Type::Path(_)), _) => type_name(ty),
        (_, Some(Expr::Macro(call))) => last_name(&call.mac.path),
        (_, Some(Expr::Call(call))) => match &*call.func {
            Expr::Path(it) => it
                .path
                .segments
                .iter()
                .nth_back(1)
                .map_or_else(String::new, |it| it.ident.to_string()),
            _ => return false,
        },
        _ => return false,
    };
    lists(names, &maker)
}

/// Whether its declaration shows that it has no destructor.
pub fn is_plain(binding: &Binding) -> bool {
    is_number(binding)
        || matches!(&binding.written_value, Some(Expr::Repeat(it)) if matches!(*it.expr, Expr::Lit(_)))
}

/// Whether its declaration shows a number, a `bool`, a `char` or a `&str`.
fn is_number(binding: &Binding) -> bool {
    let is_primitive = |ty: &Type| matches!(ty, Type::Path(_)) && types::is_plain(&type_name(ty));
    matches!(binding.written_value, Some(Expr::Lit(_)))
        || binding.written_type.as_ref().is_some_and(is_primitive)
}

fn is_large_array(binding: &Binding) -> bool {
    let length = match (&binding.written_type, &binding.written_value) {
        (Some(Type::Array(array)), _) => &array.len,
        (_, Some(Expr::Repeat(repeat))) => &repeat.len,
        _ => return false,
    };
    match length {
        Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Int(length),
            ..
        }) => length
            .base10_parse()
            .is_ok_and(|it: u64| it >= MANY_ELEMENTS),
        // A constant, or a product such as `16 * 1024`.
        _ => true,
    }
}
