//! Tells which function of the project an awaited expression calls, from names alone.
//!
//! Where the names leave a doubt there is no answer: a note about the wrong function would be false.

use std::collections::HashMap;

use syn::{Expr, GenericArgument, Member, PathArguments, Type};

use super::subject::{Subject, Subjects};
use crate::facts::Place;
use crate::source::{Extent, Form, MacroArguments, last_name, type_name};

/// Methods that libraries have too, so that the name alone does not point to this project's.
const COMMON: &str = "accept call close connect flush get lock next read read_buf read_exact read_line \
                      read_to_end ready recv send shutdown tick try_next wait write write_all";

/// The project's functions, by their last names.
pub struct Calls<'a> {
    subjects: &'a Subjects<'a>,
    by_name: HashMap<String, Vec<&'a Subject<'a>>>,
    /// The type of each field, by the names of its struct and of itself.
    fields: HashMap<(&'a str, &'a str), &'a Type>,
}

impl<'a> Calls<'a> {
    /// Indexes all the functions.
    pub fn new(subjects: &'a Subjects<'a>, sources: &'a [crate::source::Source]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for subject in subjects
            .all
            .iter()
            .filter(|it| it.body.function.form == Form::Function)
        {
            let name = subject.body.function.name.rsplit("::").next();
            by_name
                .entry(name.unwrap_or_default().to_owned())
                .or_default()
                .push(subject);
        }
        let fields = sources.iter().flat_map(|source| &source.fields);
        let fields = fields.map(|(owner, name, ty)| ((owner.as_str(), name.as_str()), ty));
        Calls {
            subjects,
            by_name,
            fields: fields.collect(),
        }
    }

    /// The function or block whose future `future` is, as `caller` writes it.
    pub fn callee(&self, caller: &Subject, future: &Expr) -> Option<&'a Subject<'a>> {
        match &unwrapped(caller, future) {
            Expr::Async(block) => {
                let (file, extent) = (caller.body.file, Extent::of(block));
                Some(&self.subjects.all[self.subjects.owners.of(Place { file, extent })?])
            }
            Expr::Call(call) => match &*call.func {
                Expr::Path(function) => self.function(caller, &function.path),
                _ => None,
            },
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let methods = self.by_name.get(&name)?.iter().copied().filter(|it| {
                    let signature = &it.body.function.item.sig;
                    signature.receiver().is_some() && signature.inputs.len() == call.args.len() + 1
                });
                match self.type_of(caller, &call.receiver) {
                    Some(ty) => nearest(
                        caller,
                        methods
                            .filter(|it| it.body.function.context.self_type.as_ref() == Some(&ty)),
                    ),
                    None if COMMON.split(' ').any(|it| it == name) => None,
                    None => only(methods),
                }
            }
            _ => None,
        }
    }

    fn function(&self, caller: &Subject, path: &syn::Path) -> Option<&'a Subject<'a>> {
        let context = &caller.body.function.context;
        if path
            .get_ident()
            .is_some_and(|it| caller.outline.binding_at(it.span()).is_some())
        {
            return None;
        }
        let written = context.imports.resolve(path).replace("r#", "");
        let mut written: Vec<_> = written.split("::").collect();
        let is_relative = |it: &&str| matches!(*it, "crate" | "self" | "super");
        let is_own = written.first().is_some_and(is_relative);
        written.retain(|it| !is_relative(it));
        if written.first() == Some(&"Self") {
            written[0] = context.self_type.as_deref()?;
        }
        let candidates = self.by_name.get(*written.last()?)?.iter().copied();
        let candidates = candidates.filter(|it| {
            let function = it.body.function;
            let name: Vec<_> = function.name.split("::").collect();
            // A method is never called by its name alone. A file that is read alone has no module path.
            let is_named_enough = function.context.self_type.is_none() || written.len() > 1;
            is_named_enough
                && (name.ends_with(&written)
                    || is_own && written.ends_with(&name)
                    || self.is_in_crate(it, &written))
        });
        nearest(caller, candidates)
    }

    /// Whether `path` is the name of the function's crate, and then its own name or the end of that.
    fn is_in_crate(&self, subject: &Subject, path: &[&str]) -> bool {
        let name: Vec<_> = subject.body.function.name.split("::").collect();
        path.split_first()
            .is_some_and(|(home, rest)| subject.body.home == *home && name.ends_with(rest))
    }

    /// The name of a receiver's type, where a declaration spells that out.
    fn type_of(&self, caller: &Subject, receiver: &Expr) -> Option<String> {
        let context = &caller.body.function.context;
        let name = match receiver {
            Expr::Paren(outer) => return self.type_of(caller, &outer.expr),
            Expr::Reference(outer) => return self.type_of(caller, &outer.expr),
            Expr::Try(outer) => return self.type_of(caller, &outer.expr),
            Expr::Await(outer) => return self.type_of(caller, &outer.base),
            Expr::Struct(literal) => last_name(&literal.path),
            Expr::Field(field) => {
                let (owner, Member::Named(name)) =
                    (self.type_of(caller, &field.base)?, &field.member)
                else {
                    return None;
                };
                pointee(
                    self.fields
                        .get(&(owner.as_str(), name.to_string().as_str()))?,
                )
            }
            // `Connection::new(socket)`, and `Arc::new(connection)`
            Expr::Call(call) => {
                let Expr::Path(function) = &*call.func else {
                    return None;
                };
                let owner = function.path.segments.iter().nth_back(1)?.ident.to_string();
                if is_pointer(&owner) {
                    return self.type_of(caller, call.args.first()?);
                }
                Some(owner).filter(|it| it.starts_with(char::is_uppercase))?
            }
            _ => {
                let binding = &caller.outline.bindings[caller.outline.variable(receiver)?];
                match &binding.written_type {
                    _ if binding.name == "self" => "Self".to_owned(),
                    Some(ty) => pointee(ty),
                    None => return self.type_of(caller, binding.value.as_ref()?),
                }
            }
        };
        match name.as_str() {
            "Self" => context.self_type.clone(),
            crate::source::INFERRED => None,
            _ => Some(name),
        }
    }
}

/// The future inside `timeout(limit, future)`, `Box::pin(future)`, `future.fuse()` or a variable.
pub fn unwrapped(caller: &Subject, future: &Expr) -> Expr {
    const METHODS: [&str; 6] = [
        "boxed",
        "boxed_local",
        "fuse",
        "in_current_span",
        "instrument",
        "timeout",
    ];
    let inner = match future {
        Expr::Paren(outer) => Some((*outer.expr).clone()),
        Expr::MethodCall(call) if METHODS.iter().any(|it| call.method == it) => {
            Some((*call.receiver).clone())
        }
        Expr::Call(call) => match &*call.func {
            Expr::Path(it) if last_name(&it.path) == "pin" => call.args.first().cloned(),
            _ => timed(future).cloned(),
        },
        Expr::Macro(call) if last_name(&call.mac.path) == "pin" => {
            match MacroArguments::of(&call.mac) {
                MacroArguments::List(list) => list.into_iter().next(),
                _ => None,
            }
        }
        _ => caller
            .outline
            .variable(future)
            .and_then(|it| caller.outline.bindings[it].value.clone()),
    };
    inner.map_or_else(|| future.clone(), |inner| unwrapped(caller, &inner))
}

/// The future that `timeout(limit, future)` or `future.timeout(limit)` drops when time is up.
pub fn timed(future: &Expr) -> Option<&Expr> {
    let is_timeout = |name: &str| matches!(name, "timeout" | "timeout_at" | "with_timeout");
    match future {
        Expr::Call(call) if call.args.len() == 2 => match &*call.func {
            Expr::Path(function) if is_timeout(&last_name(&function.path)) => call.args.last(),
            _ => None,
        },
        Expr::MethodCall(call) if call.args.len() == 1 && is_timeout(&call.method.to_string()) => {
            Some(&call.receiver)
        }
        _ => None,
    }
}

/// The only candidate, or else the only one in the caller's file.
fn nearest<'a>(
    caller: &Subject,
    candidates: impl Iterator<Item = &'a Subject<'a>> + Clone,
) -> Option<&'a Subject<'a>> {
    let here = candidates
        .clone()
        .filter(|it| it.body.file == caller.body.file);
    only(candidates).or_else(|| only(here))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn is_pointer(name: &str) -> bool {
    matches!(name, "Arc" | "Box" | "Pin" | "Rc")
}

/// `Pool` for `&Arc<Pool<T>>`.
fn pointee(ty: &Type) -> String {
    match ty {
        Type::Reference(reference) => return pointee(&reference.elem),
        Type::Path(path) if is_pointer(&last_name(&path.path)) => {
            if let Some(PathArguments::AngleBracketed(list)) =
                path.path.segments.last().map(|it| &it.arguments)
                && let Some(GenericArgument::Type(inner)) = list.args.first()
            {
                return pointee(inner);
            }
        }
        _ => {}
    }
    type_name(ty)
}
