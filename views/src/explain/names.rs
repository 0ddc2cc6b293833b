//! Which function of the project a call means, from names and declarations alone.
//!
//! Where those leave a doubt there is no answer: a note about the wrong function would be false.

use std::collections::HashMap;

use syn::{ReturnType, Type, TypeParamBound};

use super::subject::{Subject, Subjects};
use crate::source::{Call, Form, INFERRED, MAX_STEPS, Owner, Root, Source, Value};
use crate::source::{last_name, lists, type_argument, type_name};

/// Methods that libraries have too, so that the name alone does not point to this project's.
const COMMON: &str = "accept add append build call clear clone close cmp connect contains create default \
    delete drain drop eq execute extend filter find finish flush fmt get get_mut hash insert into \
    is_empty iter join len load lock map metadata next open parse path poll pop push read read_buf \
    read_exact read_line read_to_end ready recv remove replace reset send set shutdown spawn split \
    start status store take tick to_string try_into try_next update wait write write_all";

/// Types that stand for what they hold, and the methods that lead from them to it.
const WRAPPERS: &str = "Arc AsRef Box BufReader BufWriter Cow Data Lazy LazyLock Mutex MutexGuard \
    Option Pin Rc RefCell Result RwLock";
const THROUGH: &str =
    "as_mut as_ref borrow borrow_mut clone into_iter iter iter_mut lock read to_owned write";

/// The project's functions and fields.
pub struct Names<'a> {
    subjects: &'a Subjects<'a>,
    /// By their type or trait, and their name. The first is empty for a function that has none, and
    /// each method is also found under `.`.
    functions: HashMap<(&'a str, &'a str), Vec<&'a Subject<'a>>>,
    /// The file and the type of each field, by the names of its struct and of itself.
    fields: HashMap<(&'a str, &'a str), Vec<(usize, &'a Type)>>,
}

impl<'a> Names<'a> {
    /// Indexes them.
    pub fn new(subjects: &'a Subjects<'a>, sources: &'a [Source]) -> Self {
        let mut functions: HashMap<_, Vec<_>> = HashMap::new();
        for subject in (subjects.all.iter()).filter(|it| it.body.function.form == Form::Function) {
            let function = subject.body.function;
            let mut path = function.name.rsplit("::");
            let name = path.next().unwrap_or_default();
            let owner = path
                .next()
                .filter(|_| !matches!(function.context.owner, Owner::None));
            let owners = [
                owner.or(Some("")),
                function.context.implements.as_deref(),
                function.item.sig.receiver().map(|_| "."),
            ];
            for owner in owners.into_iter().flatten() {
                functions.entry((owner, name)).or_default().push(subject);
            }
        }
        let mut fields: HashMap<_, Vec<_>> = HashMap::new();
        for (file, source) in sources.iter().enumerate() {
            for (owner, name, ty) in &source.fields {
                fields
                    .entry((&**owner, &**name))
                    .or_default()
                    .push((file, ty));
            }
        }
        Names {
            subjects,
            functions,
            fields,
        }
    }

    /// The function or the `async` block that a call means.
    pub fn called(&self, caller: &Subject, call: &Call) -> Option<&'a Subject<'a>> {
        match &call.path {
            Some(path) => self.function(caller, call, path),
            None if call.name == "async" => {
                let block =
                    &self.subjects.all[self.subjects.owners.of(caller.place(call.extent))?];
                Some(block).filter(|it| it.body.function.extent() == call.extent)
            }
            None if !self.functions.contains_key(&(".", &call.name)) => None,
            None => {
                let ty = self.type_of(caller, &call.operands[0]);
                self.method(caller, call, ty.as_deref())
            }
        }
    }

    /// Those of an owner with the name of `call`, but for another platform's.
    fn candidates<'s>(
        &'s self,
        caller: &Subject,
        call: &'s Call,
        owner: &'s str,
    ) -> impl Iterator<Item = &'a Subject<'a>> + Clone + use<'a, 's> {
        let (all, is_foreign) = (self.functions.get(&(owner, &call.name)), !caller.is_native);
        let all = all
            .into_iter()
            .flatten()
            .map(|it| &self.subjects.all[it.index]);
        all.filter(move |it| it.is_native || is_foreign)
    }

    fn method(&self, caller: &Subject, call: &Call, ty: Option<&str>) -> Option<&'a Subject<'a>> {
        let fits = |it: &&Subject| it.body.function.item.sig.inputs.len() == call.operands.len();
        let methods = |owner| self.candidates(caller, call, owner).filter(fits);
        let is_common = lists(COMMON, &call.name) || lists(THROUGH, &call.name);
        let by_name = || {
            only(methods(".").filter(|it| it.is_async() || !call.is_awaited)).filter(|_| !is_common)
        };
        let is_provided = |it: &&Subject| matches!(it.body.function.context.owner, Owner::Trait);
        match ty {
            Some(ty) => nearest(caller, methods(ty)).or_else(|| by_name().filter(is_provided)),
            None => by_name(),
        }
    }

    fn function(&self, caller: &Subject, call: &Call, path: &str) -> Option<&'a Subject<'a>> {
        let context = &caller.body.function.context;
        let mut written = Vec::from_iter(path.split("::"));
        if written[0] == "Self" {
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
        let owner = call.owner().map_or("", |_| written[written.len() - 2]);
        let candidates = self.candidates(caller, call, owner);
        let exact = candidates.clone().filter(|it| {
            it.body.home == caller.body.home
                && it.body.function.name.split("::").eq(whole.iter().copied())
        });
        let is_own = lists("crate self super", written[0]);
        written.retain(|it| !lists("crate self super", it));
        // `a::f` may be `a::b::f` that is exported again, and `f` may come from a glob import.
        let near = candidates.filter(|it| {
            let (body, name) = (it.body, Vec::from_iter(it.body.function.name.split("::")));
            // A file that is read alone has no module's path in its names.
            let file = body.source.path.file_stem().and_then(|it| it.to_str());
            let home = file.filter(|_| body.home.is_empty()).unwrap_or(body.home);
            let mut segments = [&home].into_iter().chain(&name);
            let by_trait = body.function.context.implements.as_deref() == Some(owner);
            let is_ours = |glob: &str| {
                let first = glob.split("::").next().unwrap_or(glob);
                lists("crate self super", first) || first == home || name.contains(&first)
            };
            let is_in_sight = match path.contains("::") {
                true => body.home == caller.body.home || body.home == written[0],
                false => body.file == caller.body.file || context.imports.globs().any(is_ours),
            };
            is_in_sight
                && (by_trait
                    || written.iter().all(|each| segments.any(|it| it == each))
                    || is_own && written.ends_with(&name))
        });
        nearest(caller, exact).or_else(|| nearest(caller, near))
    }

    /// The name of a value's type, where a declaration spells that out.
    pub fn type_of(&self, caller: &Subject, value: &Value) -> Option<String> {
        self.type_within(MAX_STEPS, caller, value)
    }

    /// The type of a field. Of two structs with one name, that in the caller's file is meant.
    fn field(&self, caller: &Subject, owner: &str, name: &str) -> Option<String> {
        let all = self.fields.get(&(owner, name))?;
        let here = all.iter().filter(|it| it.0 == caller.body.file);
        Some(pointee(only(all.iter()).or_else(|| only(here))?.1))
    }

    fn type_within(&self, steps: usize, caller: &Subject, value: &Value) -> Option<String> {
        let type_of = |inner| self.type_within(steps.checked_sub(1)?, caller, inner);
        let mut ty = match &value.root {
            Root::Struct(name) => name.clone(),
            &Root::Variable(variable) => match &caller.outline.bindings[variable] {
                binding if binding.name == "self" => "Self".to_owned(),
                binding => (binding.written_type.as_ref().map(pointee))
                    .or_else(|| type_of(binding.values().next()?))?,
            },
            &Root::Call(call) => {
                let call = &caller.outline.calls[call];
                let first = call.operands.first().and_then(type_of);
                let callee = match &call.path {
                    Some(path) => self.function(caller, call, path),
                    None => self.method(caller, call, first.as_deref()),
                };
                let is_path = first.as_ref().is_some_and(|it| lists("Path PathBuf", it))
                    && lists(
                        "as_path join parent to_path_buf with_extension with_file_name",
                        &call.name,
                    );
                match (callee, call.owner()) {
                    (Some(callee), _) => named(callee, result_of(callee))?,
                    // `Arc::new(connection)`, and `Connection::new(socket)`
                    (_, Some(owner)) if lists(WRAPPERS, owner) => first?,
                    (_, Some(owner)) => owner.to_owned(),
                    _ if call.name == "path" && call.operands.len() == 1 => "Path".to_owned(),
                    _ if is_path || lists(THROUGH, &call.name) && call.operands.len() == 1 => {
                        first?
                    }
                    _ => return None,
                }
            }
            // A static, or a unit struct such as `Disk`.
            Root::Item(path) => {
                let name = path.rsplit("::").next()?;
                let is_type = name == path && name.contains(char::is_lowercase);
                self.field(caller, "", name)
                    .or(is_type.then(|| path.clone()))?
            }
            Root::Closure(_) | Root::Other => return None,
        };
        for step in &value.path {
            ty = match step.as_str() {
                "*" => ty,
                "[]" | ".." => ty.strip_prefix("[]")?.to_owned(),
                field => self.field(caller, &named(caller, ty)?, field)?,
            };
        }
        named(caller, ty)
    }
}

/// The name of the type that a function gives, inside any `Result` or `Option`.
pub fn result_of(function: &Subject) -> String {
    match &function.body.function.item.sig.output {
        ReturnType::Type(_, ty) => pointee(ty),
        ReturnType::Default => "()".to_owned(),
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
    match type_argument(path) {
        Some(item) if is_list => format!("[]{}", pointee(item)),
        Some(inner) if lists(WRAPPERS, &last_name(path)) => pointee(inner),
        _ => last_name(path),
    }
}
