//! The call graph: which function of the project a call means, from names alone.
//!
//! Where the names leave a doubt there is no answer: a note about the wrong function would be false.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use syn::{Expr, GenericArgument, Member, PathArguments, Type, TypeParamBound};
use unawait_transform::State;

use super::sites::{self, Site};
use super::subject::{Subject, Subjects};
use crate::source::{Extent, Form, INFERRED, MacroArguments, Owner, Source, Usage, Wait};
use crate::source::{last_name, lists, type_name};

/// Methods that libraries have too, so that the name alone does not point to this project's.
const COMMON: &str = "accept add append build call clear clone close cmp connect contains create default \
    delete drain drop eq execute extend filter find finish flush fmt get get_mut hash insert into \
    is_empty iter join len load lock map metadata next open parse path poll pop push read read_buf \
    read_exact read_line read_to_end ready recv remove replace reset send set shutdown spawn split \
    start status store take tick to_string try_into try_next update wait write write_all";

/// Types that stand for what they hold, and the methods that lead from them to it.
const WRAPPERS: &str =
    "Arc AsRef Box Cow LazyLock Mutex MutexGuard Option Pin Rc RefCell Result RwLock";
const THROUGH: &str =
    "as_mut as_ref borrow borrow_mut clone iter iter_mut lock read to_owned write";

/// Parts of the names of other crates' macros that await.
const WAITING: [&str; 8] = [
    "join", "pending", "poll", "race", "select", "sleep", "wait", "yield",
];

/// A type is followed through at most so many calls and variables.
const MAX_STEPS: usize = 32;

/// The body that is awaited or that awaits, the await, and its future.
pub type Await<'a, 'caller> = (&'a Subject<'a>, &'caller Wait, &'caller Expr);

/// The project's functions, by their last names.
pub struct Calls<'a> {
    /// All of them.
    pub subjects: &'a Subjects<'a>,
    by_name: HashMap<&'a str, Vec<&'a Subject<'a>>>,
    /// The type of each field, by the names of its struct and of itself.
    fields: HashMap<(&'a str, &'a str), &'a Type>,
    /// The project's own macros, and whether each may await.
    macros: HashMap<&'a str, bool>,
    sites: Vec<OnceCell<Vec<Site>>>,
    callers: OnceCell<Vec<Vec<Await<'a, 'a>>>>,
}

impl<'a> Calls<'a> {
    /// Indexes all the functions.
    pub fn new(subjects: &'a Subjects<'a>, sources: &'a [Source]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for subject in &subjects.all {
            let name = subject.body.function.name.rsplit("::").next();
            if let Some(name) = name.filter(|_| subject.body.function.form == Form::Function) {
                by_name.entry(name).or_default().push(subject);
            }
        }
        let fields = sources.iter().flat_map(|source| &source.fields);
        let fields = fields.map(|(owner, name, ty)| ((owner.as_str(), name.as_str()), ty));
        let macros = || sources.iter().flat_map(|source| &source.macros);
        let mut waiting = HashSet::from(["await", "join", "select", "select_biased", "try_join"]);
        while let Some((name, _)) = macros().find(|(name, words)| {
            !waiting.contains(&**name) && words.iter().any(|it| waiting.contains(&**it))
        }) {
            waiting.insert(name);
        }
        Calls {
            subjects,
            by_name,
            fields: fields.collect(),
            macros: macros()
                .map(|(name, _)| (&**name, waiting.contains(&**name)))
                .collect(),
            sites: subjects.all.iter().map(|_| OnceCell::new()).collect(),
            callers: OnceCell::new(),
        }
    }

    /// Whether a job can be suspended there. Our machine allows for that at `dbg!(x)` too.
    pub fn may_wait(&self, wait: &Wait) -> bool {
        let name = wait.macro_name.as_deref().unwrap_or_default();
        let by_name = || name.split('_').any(|word| WAITING.contains(&word));
        wait.has_await || self.macros.get(name).copied().unwrap_or_else(by_name)
    }

    /// The suspension points of a body at which that is so.
    pub fn points<'s>(&self, subject: &'s Subject) -> Vec<&'s State> {
        let mut points = subject.points();
        points.retain(|it| {
            subject
                .outline
                .wait_at(it.span)
                .is_none_or(|it| self.may_wait(it))
        });
        points
    }

    /// The calls that a body makes, in the order of their names in the source.
    pub fn sites(&self, subject: &Subject) -> &[Site] {
        // `retry(|| load())` runs its closure, if `retry` is ours and calls that parameter.
        let runs = |call: &Expr, index: usize| {
            self.called(subject, call, false).is_some_and(|callee| {
                let position = index + usize::from(matches!(call, Expr::MethodCall(_)));
                let mut mentions = callee.outline.mentions.iter();
                mentions.any(|it| {
                    it.usage == Usage::Called && position_of(callee, it.binding) == Some(position)
                })
            })
        };
        self.sites[subject.index].get_or_init(|| {
            let mut all = sites::of(subject, &runs);
            let counts = |it: &Site| (self.subjects.counts)(subject.body.file, &it.conditions);
            all.retain(|it| it.conditions.is_empty() || counts(it));
            all
        })
    }

    /// Those within `extent`.
    pub fn sites_in(
        &self,
        subject: &Subject,
        extent: Extent,
    ) -> impl Iterator<Item = &Site> + use<'_> {
        let all = self.sites(subject);
        let first = all.partition_point(|it| it.at.start < extent.start);
        all[first..]
            .iter()
            .take_while(move |it| extent.contains(it.at))
    }

    /// The bodies that `caller` awaits.
    pub fn awaited<'c>(&self, caller: &'c Subject) -> impl Iterator<Item = Await<'a, 'c>> {
        let waits = caller.outline.waits.iter().filter(|it| self.may_wait(it));
        let futures = waits.flat_map(|wait| wait.futures.iter().map(move |it| (wait, it)));
        futures.filter_map(|(wait, future)| Some((self.callee(caller, future)?, wait, future)))
    }

    /// The bodies that await `callee`.
    pub fn callers(&self, callee: &Subject) -> &[Await<'a, 'a>] {
        let all = self.callers.get_or_init(|| {
            let mut all = vec![Vec::new(); self.subjects.all.len()];
            for caller in self.subjects.all.iter().filter(|it| it.is_async()) {
                for (callee, wait, future) in self.awaited(caller) {
                    all[callee.index].push((caller, wait, future));
                }
            }
            all
        });
        &all[callee.index]
    }

    /// The function or block whose future `future` is, as `caller` writes it.
    pub fn callee(&self, caller: &Subject, future: &Expr) -> Option<&'a Subject<'a>> {
        match &unwrapped(caller, future) {
            Expr::Async(block) => {
                let place = caller.place(Extent::of(block));
                Some(&self.subjects.all[self.subjects.owners.of(place)?])
            }
            call => self.called(caller, call, true).filter(|it| it.is_async()),
        }
    }

    /// The function that a call means, or a path that is passed as one.
    pub fn called(
        &self,
        caller: &Subject,
        call: &Expr,
        is_awaited: bool,
    ) -> Option<&'a Subject<'a>> {
        match call {
            Expr::Call(call) => self.function(caller, &call.func),
            Expr::MethodCall(call) if self.by_name.contains_key(&*call.method.to_string()) => self
                .method(
                    caller,
                    call,
                    self.type_of(caller, &call.receiver),
                    is_awaited,
                ),
            _ => self.function(caller, call),
        }
    }

    fn method(
        &self,
        caller: &Subject,
        call: &syn::ExprMethodCall,
        ty: Option<String>,
        is_awaited: bool,
    ) -> Option<&'a Subject<'a>> {
        let name = call.method.to_string();
        let methods = self.by_name.get(&*name)?.iter().copied().filter(|it| {
            let signature = &it.body.function.item.sig;
            signature.receiver().is_some() && signature.inputs.len() == call.args.len() + 1
        });
        let is_common = lists(COMMON, &name) || lists(THROUGH, &name);
        let context = |it: &Subject<'a>| &it.body.function.context;
        match ty {
            None if is_common => None,
            None => only(methods.filter(|it| it.is_async() || !is_awaited)),
            ty => {
                let own = methods
                    .clone()
                    .filter(|it| context(it).self_type == ty || context(it).implements == ty);
                let provided = || {
                    only(methods)
                        .filter(|it| matches!(context(it).owner, Owner::Trait) && !is_common)
                };
                nearest(caller, own).or_else(provided)
            }
        }
    }

    fn function(&self, caller: &Subject, function: &Expr) -> Option<&'a Subject<'a>> {
        let (Expr::Path(path), None) = (function, caller.outline.variable(function)) else {
            return None;
        };
        let context = &caller.body.function.context;
        let written = context.imports.resolve(&path.path).replace("r#", "");
        let mut written: Vec<_> = written.split("::").collect();
        if written.first() == Some(&"Self") {
            written[0] = context.self_type.as_deref()?;
        }
        let mut whole = Vec::from_iter(context.module.iter().map(String::as_str));
        for &segment in &written {
            match segment {
                "crate" => whole.clear(),
                "super" => drop(whole.pop()),
                "self" => {}
                _ => whole.push(segment),
            }
        }
        let candidates = self.by_name.get(written.last()?)?.iter().copied();
        let exact = candidates.clone().filter(|it| {
            it.body.home == caller.body.home
                && it.body.function.name.split("::").eq(whole.iter().copied())
        });
        let is_relative = |it: &&str| matches!(*it, "crate" | "self" | "super");
        let is_own = written.first().is_some_and(is_relative);
        written.retain(|it| !is_relative(it));
        // A re-export, a glob import, another crate, or a file that is read without its module's path.
        let near = candidates.filter(|it| {
            let function = it.body.function;
            let name: Vec<_> = function.name.split("::").collect();
            let in_crate = written
                .split_first()
                .is_some_and(|(home, rest)| it.body.home == *home && name.ends_with(rest));
            // A method is never called by its name alone.
            (matches!(function.context.owner, Owner::None) || written.len() > 1)
                && (name.ends_with(&written) && it.body.home == caller.body.home
                    || (is_own
                        || caller.body.home.is_empty()
                            && written.len() == 2
                            && it
                                .body
                                .source
                                .path
                                .file_stem()
                                .is_some_and(|it| it == written[0]))
                        && written.ends_with(&name)
                    || in_crate)
        });
        nearest(caller, exact).or_else(|| nearest(caller, near))
    }

    /// The name of an expression's type, where a declaration spells that out.
    pub fn type_of(&self, caller: &Subject, expression: &Expr) -> Option<String> {
        self.type_within(MAX_STEPS, caller, expression)
    }

    fn type_within(&self, steps: usize, caller: &Subject, expression: &Expr) -> Option<String> {
        let type_of = |inner| self.type_within(steps.checked_sub(1)?, caller, inner);
        let result_of = |callee: &Subject| match &callee.body.function.item.sig.output {
            syn::ReturnType::Type(_, ty) => named(callee, pointee(ty)),
            syn::ReturnType::Default => None,
        };
        let name = match sites::bare(expression) {
            Expr::Reference(outer) => return type_of(&outer.expr),
            Expr::Struct(literal) => last_name(&literal.path),
            Expr::Field(field) => {
                let (owner, Member::Named(name)) = (type_of(&field.base)?, &field.member) else {
                    return None;
                };
                pointee(
                    self.fields
                        .get(&(owner.as_str(), name.to_string().as_str()))?,
                )
            }
            Expr::MethodCall(call) => {
                let (ty, name) = (type_of(&call.receiver), call.method.to_string());
                let is_path = ty.as_ref().is_some_and(|it| lists("Path PathBuf", it))
                    && lists(
                        "as_path join parent to_path_buf with_extension with_file_name",
                        &name,
                    );
                return match self.method(caller, call, ty.clone(), false) {
                    Some(callee) => result_of(callee),
                    None if name == "path" && call.args.is_empty() => Some("Path".to_owned()),
                    None => ty.filter(|_| is_path || lists(THROUGH, &name) && call.args.is_empty()),
                };
            }
            // `Connection::new(socket)`, and `Arc::new(connection)`
            Expr::Call(call) => {
                if let Some(callee) = self.function(caller, &call.func) {
                    return result_of(callee);
                }
                let Expr::Path(function) = &*call.func else {
                    return None;
                };
                let owner = function.path.segments.iter().nth_back(1)?.ident.to_string();
                if lists(WRAPPERS, &owner) {
                    return type_of(call.args.first()?);
                }
                Some(owner).filter(|it| it.starts_with(char::is_uppercase))?
            }
            other => {
                let binding = &caller.outline.bindings[caller.outline.variable(other)?];
                match &binding.written_type {
                    _ if binding.name == "self" => "Self".to_owned(),
                    Some(ty) => pointee(ty),
                    None => match (&binding.value, &binding.source) {
                        (Some(value), _) => return type_of(value),
                        (_, source) => type_of(source.as_ref()?)?.strip_prefix("[]")?.to_owned(),
                    },
                }
            }
        };
        named(caller, name)
    }
}

/// The type that a name means in a function, unless it may be any.
fn named(subject: &Subject, name: String) -> Option<String> {
    let context = &subject.body.function.context;
    match name.as_str() {
        "Self" => context.self_type.clone(),
        _ => Some(name).filter(|it| it != INFERRED && !context.generics.contains(it)),
    }
}

/// What a call passes for the parameter of `callee` that is this variable.
pub fn argument<'e>(call: &'e Expr, callee: &Subject, variable: usize) -> Option<&'e Expr> {
    let position = position_of(callee, variable)?;
    match call {
        Expr::Call(call) => call.args.iter().nth(position),
        Expr::MethodCall(call) => [&*call.receiver]
            .into_iter()
            .chain(&call.args)
            .nth(position),
        _ => None,
    }
}

fn position_of(function: &Subject, variable: usize) -> Option<usize> {
    let name = Extent::of(&function.outline.bindings[variable].name);
    let mut inputs = function.body.function.item.sig.inputs.iter();
    inputs.position(|it| Extent::of(it).contains(name))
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

/// The only candidate, or else the only one in the caller's file. Of the versions of one function
/// for several platforms, the first.
fn nearest<'a>(
    caller: &Subject,
    candidates: impl Iterator<Item = &'a Subject<'a>>,
) -> Option<&'a Subject<'a>> {
    let mut all = Vec::from_iter(candidates);
    all.dedup_by(|a, b| {
        let (a, b) = (a.body.function, b.body.function);
        a.name == b.name && a.context.implements.is_none() && !a.context.conditions.is_empty()
    });
    let here = all.iter().filter(|it| it.body.file == caller.body.file);
    only(all.iter()).or_else(|| only(here)).copied()
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// `Pool` for `&Arc<Pool<T>>`, `Store` for `Box<dyn Store>`, and `[]Job` for `Vec<Job>`.
fn pointee(ty: &Type) -> String {
    let path = match ty {
        Type::Reference(reference) => return pointee(&reference.elem),
        Type::Slice(it) => return format!("[]{}", pointee(&it.elem)),
        Type::Path(it) => &it.path,
        Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
        | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => match bounds.first() {
            Some(TypeParamBound::Trait(bound)) => &bound.path,
            _ => return type_name(ty),
        },
        _ => return type_name(ty),
    };
    let is_list = lists("BTreeSet HashSet Vec VecDeque", &last_name(path));
    if (is_list || lists(WRAPPERS, &last_name(path)))
        && let Some(PathArguments::AngleBracketed(list)) =
            path.segments.last().map(|it| &it.arguments)
        && let Some(GenericArgument::Type(inner)) = list
            .args
            .iter()
            .find(|it| matches!(it, GenericArgument::Type(_)))
    {
        return format!("{}{}", if is_list { "[]" } else { "" }, pointee(inner));
    }
    last_name(path)
}
