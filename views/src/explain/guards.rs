//! Recognises guards: by their types where rustc gives those, and otherwise by names.

use syn::{Expr, Type};
use unawait_transform::Variable;

use crate::facts::types::Shape;

/// A value that keeps others out for as long as it lives.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    /// Of a lock that blocks, such as std's `Mutex`.
    Blocking,
    /// Of a lock that is awaited.
    Awaited,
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
const AWAITED: &str = "async_lock async_std embassy_sync futures futures_util smol tokio unawait";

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
        // rustc leaves the crate's own name out of a path.
        let is_forbidden = |it: &String| {
            it.split_once("::").is_some_and(|(first, rest)| {
                rest == path || first == home && rest.rsplit("::").next() == Some(name)
            })
        };
        match name {
            _ if path.starts_with(['&', '*']) => None,
            _ if forbidden.iter().any(is_forbidden) => Some(Guard::Forbidden),
            _ if is_lock && AWAITED.split(' ').any(|it| it == home) => Some(Guard::Awaited),
            _ if is_lock && (is_std || path.contains("lock_api::")) => Some(Guard::Blocking),
            _ if is_lock => Some(Guard::Lock),
            "Ref" | "RefMut" if is_std => Some(Guard::Cell),
            "Ref" | "RefMut" if home == "dashmap" || path.contains("::watch::") => {
                Some(Guard::Blocking)
            }
            "Entered" | "EnteredSpan" if path.contains("tracing::") => Some(Guard::Span),
            _ if matches!(name, "()" | "[]")
                || is_std && OWNERS.split(' ').any(|it| it == name) =>
            {
                (shape.parts.iter()).find_map(|part| Guard::by_type(part, forbidden))
            }
            _ => None,
        }
    }

    /// What the variable looks like, from the call that gave it or else from its written type.
    pub fn by_name(variable: &Variable) -> Option<Guard> {
        let origin = variable.origin.clone().and_then(|o| syn::parse2(o).ok());
        let by_origin = origin.and_then(|origin| Guard::given_by(&origin, false));
        by_origin.or_else(|| Guard::of_type(variable.written_type.as_ref()?))
    }

    fn given_by(expression: &Expr, awaited: bool) -> Option<Guard> {
        let call = match expression {
            Expr::Await(outer) => return Guard::given_by(&outer.base, true),
            Expr::Try(outer) => return Guard::given_by(&outer.expr, awaited),
            Expr::Paren(outer) => return Guard::given_by(&outer.expr, awaited),
            Expr::Group(outer) => return Guard::given_by(&outer.expr, awaited),
            Expr::MethodCall(call) => call,
            _ => return None,
        };
        match call.method.to_string().as_str() {
            "unwrap" | "expect" | "unwrap_or_else" | "map_err" | "ok" if !awaited => {
                Guard::given_by(&call.receiver, false)
            }
            // `file.read(&mut buffer)` takes no lock.
            _ if !call.args.is_empty() => None,
            "lock" | "read" | "write" | "lock_owned" | "read_owned" | "write_owned" if awaited => {
                Some(Guard::Awaited)
            }
            _ if awaited => None,
            "lock" | "read" | "write" => Some(Guard::Blocking),
            "try_lock" | "try_read" | "try_write" => Some(Guard::Lock),
            "entered" | "enter" => Some(Guard::Span),
            "borrow" | "borrow_mut" | "try_borrow" | "try_borrow_mut" => Some(Guard::Cell),
            _ => None,
        }
    }

    fn of_type(ty: &Type) -> Option<Guard> {
        let Type::Path(ty) = ty else { return None };
        let name = ty.path.segments.last()?.ident.to_string();
        let locks = ["MutexGuard", "ReadGuard", "WriteGuard"];
        match name.as_str() {
            "Ref" | "RefMut" => Some(Guard::Cell),
            _ => locks
                .iter()
                .any(|end| name.ends_with(end))
                .then_some(Guard::Lock),
        }
    }

    /// What to call it in a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Guard::Blocking | Guard::Lock => "a lock guard",
            Guard::Awaited => "an async lock's guard",
            Guard::Cell => "a `RefCell` guard",
            Guard::Span => "the guard of an entered span",
            Guard::Forbidden => "a value that clippy.toml forbids here",
        }
    }

    /// What holding it across a suspension point does.
    pub fn help(self) -> &'static str {
        match self {
            Guard::Blocking => {
                "A job that wants the lock meanwhile blocks its thread, perhaps for ever, and \
                 std's guards are not `Send`. End the guard's scope before the await."
            }
            Guard::Awaited | Guard::Lock => {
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
