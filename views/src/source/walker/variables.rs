//! Variables: where each is declared, named and given a value.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Ident, Pat, Type};

use super::Walker;
use crate::source::imports::{last_name, lists, type_argument};
use crate::source::outline::{Binding, Mention, Root, Store, Usage, Value};

impl Walker {
    pub(super) fn declare(&mut self, name: Ident, value: Option<Value>) {
        let (index, text) = (self.outline.bindings.len(), name.unraw().to_string());
        self.meanings.entry(text.clone()).or_default().push(index);
        self.in_scope.push(text);
        self.outline.named.insert(name.span().into(), index);
        let end = self.around.variables_end;
        if let Some(call) = value.as_ref().and_then(Value::call) {
            self.outline.calls[call].held = Some((end, Some(index)));
        }
        self.outline.bindings.push(Binding {
            name,
            written_type: None,
            written_value: None,
            stores: Vec::new(),
            parameter: None,
            mentions: Vec::new(),
        });
        if let Some(value) = value {
            self.store(
                &Value::new(Root::Variable(index), value.extent),
                true,
                value,
            );
        }
    }

    /// Declares the variables of a pattern, which takes `value` apart.
    pub(super) fn bind(&mut self, pattern: &Pat, mut value: Option<Value>) {
        struct Names(Vec<Ident>);
        impl Visit<'_> for Names {
            fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
                // `None` is a variant, and `A(x) | B(x)` declares one variable.
                let is_variant = pattern.ident.to_string().starts_with(char::is_uppercase);
                if !is_variant && !self.0.contains(&pattern.ident) {
                    self.0.push(pattern.ident.clone());
                }
                visit::visit_pat_ident(self, pattern);
            }
        }
        if let (Pat::TupleStruct(_) | Pat::Wild(_), Some(value)) = (pattern, &value) {
            self.unwrap(value);
        }
        match pattern {
            Pat::Type(typed) => {
                self.bind(&typed.pat, value);
                let (pattern, ty) = extracted(typed).unwrap_or((&typed.pat, &typed.ty));
                if let Some(only) = self.only_variable(pattern) {
                    only.written_type = Some(ty.clone());
                }
                return;
            }
            Pat::TupleStruct(it)
                if it.elems.len() == 1 && lists("Ok Some", &last_name(&it.path)) =>
            {
                return self.bind(&it.elems[0], value);
            }
            Pat::Ident(it) if it.subpat.is_none() => {}
            _ => value.iter_mut().for_each(|it| it.path.push("?".to_owned())),
        }
        let mut names = Names(Vec::new());
        names.visit_pat(pattern);
        (names.0.into_iter()).for_each(|name| self.declare(name, value.clone()));
    }

    /// What has just been declared, if the pattern is a name alone.
    pub(super) fn only_variable(&mut self, pattern: &Pat) -> Option<&mut Binding> {
        match pattern {
            Pat::Type(typed) => self.only_variable(&typed.pat),
            Pat::Ident(it) if it.by_ref.is_none() => {
                (self.outline.bindings.last_mut()).filter(|last| last.name == it.ident)
            }
            _ => None,
        }
    }

    pub(super) fn mention(&mut self, name: &str, span: Span, usage: Usage) -> Option<usize> {
        let binding = *self.meanings.get(name)?.last()?;
        self.outline.mentions.push(Mention {
            binding,
            extent: span.into(),
            usage,
            reach: self.around.reach,
            is_captured: self.around.within.is_some(),
        });
        Some(binding)
    }

    pub(super) fn store(&mut self, target: &Value, replaces: bool, value: Value) {
        if let Root::Variable(variable) = target.root {
            self.outline.bindings[variable].stores.push(Store {
                target: replaces.then(|| target.path.clone()),
                value,
                block_end: self.around.variables_end,
            });
        }
    }
}

/// `app` and `App` for `State(app): State<App>`, which is how web frameworks pass arguments.
fn extracted(typed: &syn::PatType) -> Option<(&Pat, &Type)> {
    let (Pat::TupleStruct(pattern), Type::Path(ty)) = (&*typed.pat, &*typed.ty) else {
        return None;
    };
    let is_wrapper = pattern.elems.len() == 1 && last_name(&pattern.path) == last_name(&ty.path);
    Some((pattern.elems.first()?, type_argument(&ty.path)?)).filter(|_| is_wrapper)
}
