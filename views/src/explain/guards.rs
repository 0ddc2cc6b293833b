//! Recognises guards: by their types where rustc gives those, and otherwise by names.

use quote::ToTokens;
use syn::{ReturnType, Type};
use unawait_transform::Variable;

use super::note::{Note, Topic};
use super::subject::Subject;
use crate::facts::types::Shape;
use crate::source::{Call, Extent, Usage, last_name, lists, type_argument};

/// A value that keeps others out for as long as it lives, and must not be held across an await.
///
/// The guard of a lock that is awaited is none: to be held so is its purpose.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    /// Of a lock that blocks, such as std's `Mutex`.
    Blocking,
    /// Of a lock that may be either.
    Lock,
    /// Of a `RefCell`.
    Cell,
    /// Of a `tracing` span that has been entered.
    Span,
    /// Of a type that the project's `clippy.toml` forbids to hold across an await.
    Forbidden,
}

/// Types that own what their parameters name, as `Option<T>` does and `Sender<T>` does not.
const OWNERS: &str = "Arc Box Cell ControlFlow IntoIter Option Pin PoisonError Poll Rc RefCell Result \
                      TryLockError Vec VecDeque BTreeMap HashMap";

/// Crates whose locks are awaited.
const AWAITED: &str = "async_lock async_std embassy_sync futures futures_intrusive futures_locks futures_util smol tokio unawait";

impl Guard {
    /// The guard that a value of this type is or owns. `forbidden` holds the paths of more types.
    pub fn by_type(ty: &str, forbidden: &[String]) -> Option<Guard> {
        let shape = Shape::of(ty);
        let path = shape.path();
        let (home, name) = (path.split("::").next()?, path.rsplit("::").next()?);
        let is_lock = name.ends_with("Guard")
            && ["Mutex", "RwLock", "ReentrantLock"]
                .iter()
                .any(|it| name.contains(it));
        let is_std = matches!(home, "std" | "core" | "alloc");
        // rustc prints `lock_api::Guard` as `parking_lot::lock_api::Guard`.
        let is_forbidden =
            |it: &String| it == path || it.contains("::") && path.ends_with(&format!("::{it}"));
        match name {
            _ if path.starts_with(['&', '*']) => None,
            _ if forbidden.iter().any(is_forbidden) => Some(Guard::Forbidden),
            _ if is_lock && lists(AWAITED, home) => None,
            _ if is_lock && (is_std || path.contains("lock_api::")) => Some(Guard::Blocking),
            _ if is_lock => Some(Guard::Lock),
            "Ref" | "RefMut" if is_std => Some(Guard::Cell),
            "Ref" | "RefMut" if home == "dashmap" || path.contains("::watch::") => {
                Some(Guard::Blocking)
            }
            "Entered" | "EnteredSpan" if path.contains("tracing::") => Some(Guard::Span),
            _ if matches!(name, "()" | "[]") || is_std && lists(OWNERS, name) => {
                (shape.parts.iter()).find_map(|part| Guard::by_type(part, forbidden))
            }
            _ => None,
        }
    }

    /// What the variable looks like, from the call that gave it or else from its written type.
    pub fn by_name(subject: &Subject, variable: &Variable) -> Option<Guard> {
        let outline = &subject.outline;
        let by_call = match outline
            .binding_at(variable.span)
            .filter(|_| !variable.temporary)
        {
            // `let turn = mutex.lock();` is a future, if it is pinned.
            Some(it) if outline.mentions_of(it).any(|it| it.usage == Usage::Pinned) => None,
            Some(it) => {
                let values = outline.bindings[it]
                    .values()
                    .filter(|it| it.usage == Usage::Value);
                let mut calls = values.filter_map(|it| outline.call(outline.resolved(it)));
                calls.find_map(|it| Guard::given_by(subject, it))
            }
            None => (variable.origin.as_ref())
                .and_then(|it| Guard::given_by(subject, outline.result_at(Extent::of(it))?)),
        };
        by_call.or_else(|| Guard::of_type(subject, variable.written_type.as_ref()?))
    }

    /// The guard that a plain function's result is, or holds as a `Result` does.
    pub fn returned_by(function: &Subject) -> Option<Guard> {
        let ReturnType::Type(_, ty) = &function.body.function.item.sig.output else {
            return None;
        };
        let ty = match &**ty {
            _ if function.is_async() => return None,
            Type::Path(it) if last_name(&it.path).ends_with("Result") => type_argument(&it.path)?,
            other => other,
        };
        Guard::of_type(function, ty)
    }

    fn given_by(subject: &Subject, call: &Call) -> Option<Guard> {
        let receiver = call.receiver("Mutex RefCell RwLock Span")?;
        let (source, declared) = (&subject.body.source.text, || {
            subject.declaration_of(receiver)
        });
        let generics = &subject.body.function.context.generics;
        match call.name.as_str() {
            // `file.read(&mut buffer)` takes no lock.
            _ if call.operands.len() > 1 || call.wait.is_some() && !call.is_unwrapped => None,
            "lock" | "read" | "write" => Some(Guard::Blocking),
            "try_lock" | "try_read" | "try_write" => {
                (!is_awaited_lock(subject, &declared())).then_some(Guard::Lock)
            }
            "entered" | "enter"
                if declared().contains("Handle") || declared().contains("Runtime") =>
            {
                None
            }
            "entered" | "enter" => Some(Guard::Span),
            "borrow" | "borrow_mut" if !declared().contains("RefCell") => match declared() {
                // tokio's `watch` holds a read lock for that.
                it if it.contains("watch") || it.contains("Receiver") => Some(Guard::Blocking),
                // With that trait in sight, every type has the method.
                _ if source.contains("Borrow") && !source.contains("RefCell") => None,
                it if it.contains("Borrow") || generics.iter().any(|name| lists(&it, name)) => None,
                _ => Some(Guard::Cell),
            },
            "borrow" | "borrow_mut" | "try_borrow" | "try_borrow_mut" => Some(Guard::Cell),
            _ => None,
        }
    }

    fn of_type(subject: &Subject, ty: &Type) -> Option<Guard> {
        let Type::Path(ty) = ty else { return None };
        let (name, path) = (last_name(&ty.path), ty.to_token_stream().to_string());
        let is_lock = ["MutexGuard", "ReadGuard", "WriteGuard"]
            .iter()
            .any(|end| name.ends_with(end));
        match name.as_str() {
            "Ref" | "RefMut" => Some(Guard::Cell),
            _ => (is_lock && !is_awaited_lock(subject, &path)).then_some(Guard::Lock),
        }
    }

    /// The note that says `message` of it.
    pub fn note(self, extent: Extent, message: String) -> Note {
        let lint = Some(match self {
            Guard::Blocking | Guard::Lock => "clippy::await_holding_lock",
            Guard::Cell => "clippy::await_holding_refcell_ref",
            Guard::Span | Guard::Forbidden => "clippy::await_holding_invalid_type",
        });
        Note {
            lint,
            ..Note::new(Topic::Guard, extent, message, self.help())
        }
    }

    /// What to call it in a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Guard::Blocking | Guard::Lock => "a lock guard",
            Guard::Cell => "a `RefCell` guard",
            Guard::Span => "the guard of an entered span",
            Guard::Forbidden => "a value that clippy.toml forbids here",
        }
    }

    /// What holding it across a suspension point does.
    fn help(self) -> &'static str {
        match self {
            Guard::Blocking => {
                "A job that wants the lock meanwhile blocks its thread, perhaps for ever, and \
                 std's guards are not `Send`. End the guard's scope before the await."
            }
            Guard::Lock => {
                "Every job that wants the lock waits for as long as this one does. \
                 Unless that is the aim, end the guard's scope before the await."
            }
            Guard::Cell => {
                "A job that makes a conflicting borrow meanwhile panics. \
                 End the guard's scope before the await."
            }
            Guard::Span => {
                "The thread stays in the span while it runs other jobs, so their events land in it. \
                 Use `.instrument(span)` on the future, or `span.in_scope(..)` between awaits."
            }
            Guard::Forbidden => "End its scope with a block before the await.",
        }
    }
}

/// Whether the tokens of a type name a lock that is awaited. If they name no lock, whether the file does.
fn is_awaited_lock(subject: &Subject, tokens: &str) -> bool {
    let imports = &subject.body.function.context.imports;
    let is_awaited = |word: &str| {
        let home = imports.get(word).unwrap_or(word).split("::").next();
        home.is_some_and(|it| lists(AWAITED, it))
    };
    match tokens.contains("Mutex") || tokens.contains("RwLock") {
        true => tokens.split(' ').any(is_awaited),
        false => is_awaited("Mutex") || is_awaited("RwLock"),
    }
}
