//! Who is declared, used, called and awaited where in one body, as far as the syntax tells.

use std::collections::HashMap;
use std::iter::successors;

use proc_macro2::Span;
use syn::{Expr, Ident, Meta, Type};

use super::exits::Exit;
use super::extent::{Extent, Position};
use super::imports::lists;

/// A value is followed back through at most so many variables and calls.
pub const MAX_STEPS: usize = 32;

/// The variables of a body, each use of them, each call, and each place where the body waits.
#[derive(Default)]
pub struct Outline {
    /// The parameters, and then the variables in the order of their declarations.
    pub bindings: Vec<Binding>,
    /// Each use of one of those, also in closures and `async` blocks, in the order of the source.
    pub mentions: Vec<Mention>,
    /// Each call, also in those, in the order in which they end.
    pub calls: Vec<Call>,
    /// Its own awaits and macro calls, without those of closures and `async` blocks, in that order too.
    pub waits: Vec<Wait>,
    /// Its own `break`s.
    pub breaks: Vec<Extent>,
    /// Each `loop`, which unlike a `for` or a `while` does not end by itself.
    pub endless: Vec<Extent>,
    /// The variable that is declared or named at each place.
    pub(super) named: HashMap<Extent, usize>,
    /// The wait whose keyword or name is at each place.
    pub(super) waiting: HashMap<Extent, usize>,
    /// The call whose result each expression is, as `m.lock().unwrap()` is that of `lock`.
    pub(super) results: HashMap<Extent, usize>,
}

/// A variable or a parameter.
pub struct Binding {
    /// Its name, where it is declared.
    pub name: Ident,
    /// Its type, if the declaration is `name: Type`.
    pub written_type: Option<Type>,
    /// Its first value, if the declaration is `let name = value`.
    pub written_value: Option<Expr>,
    /// All that is put into it, from its declaration on.
    pub stores: Vec<Store>,
    /// The position of its parameter, if it is one or a part of one. `self` has 0.
    pub parameter: Option<usize>,
    /// The positions of its uses in [`Outline::mentions`].
    pub(super) mentions: Vec<usize>,
}

/// A value that is put into a variable.
pub struct Store {
    /// The fields that lead to what it replaces. `None` if it is added, as by `list.push(value)`.
    pub target: Option<Vec<String>>,
    /// The value.
    pub value: Value,
    /// The end of the block around it. What runs between the two comes after it for sure.
    pub block_end: Position,
}

/// One use of a variable.
pub struct Mention {
    /// The variable, by its position in [`Outline::bindings`].
    pub binding: usize,
    /// The name, or the format string that holds it.
    pub extent: Extent,
    /// What is done with it.
    pub usage: Usage,
    /// The code behind this cannot run after it, since its block ends with `return`.
    pub reach: Position,
    /// Whether it stands in a closure or an `async` block, which may take the variable away.
    pub is_captured: bool,
}

/// What is done with a variable, or with a field of it.
#[derive(Clone, PartialEq)]
pub enum Usage {
    /// It is moved or copied whole.
    Value,
    /// A field or an element is read or written.
    Part,
    /// `x = value`.
    Assigned,
    /// `&x`, or an argument of a macro that formats.
    Borrow,
    /// `&mut x`.
    BorrowMut,
    /// `*x`.
    Deref,
    /// The method of this name is called on it.
    Receiver(String),
    /// `x()`, by the body itself.
    Called,
    /// `pin!(x)`, which hides it behind a pointer of the same name.
    Pinned,
}

/// Where an expression gets its value. Brackets, `&`, `.await`, `?` and `.unwrap()` change little of
/// that, so `&self.jobs.lock().await?.len` is the field `len` of the result of `lock`.
#[derive(Clone)]
pub struct Value {
    /// The whole expression.
    pub extent: Extent,
    /// What it begins with.
    pub root: Root,
    /// The fields that lead from there, with `*` for a dereference, `[]` for an index, `..` for an
    /// item of a `for` loop, and `?` for a part that a pattern takes.
    pub path: Vec<String>,
    /// `Value`, `Borrow` or `BorrowMut`.
    pub usage: Usage,
    /// The `await` or the `select!` that gave it.
    pub awaited: Option<Extent>,
}

/// The start of a [`Value`].
#[derive(Clone, PartialEq)]
pub enum Root {
    /// By its position in [`Outline::bindings`].
    Variable(usize),
    /// By its position in [`Outline::calls`].
    Call(usize),
    /// A static, a constant or a function, by its path.
    Item(String),
    /// `Name { .. }`
    Struct(String),
    /// The closure that stands there.
    Closure(Extent),
    /// Anything else.
    Other,
}

/// A call in any spelling: `m.lock()` and `Mutex::lock(m)` have the same name and operands.
///
/// An `async` block counts as a call of `async` with its captures, and `f(x)` on a variable as one of
/// `()` with `f` and `x`. A function that is passed, as in `.map(load)`, counts as a closure that calls it.
pub struct Call {
    /// The method's name, or the last of the function's path.
    pub name: String,
    /// The function's full path. A method has none.
    pub path: Option<String>,
    /// The receiver, and then the arguments.
    pub operands: Vec<Value>,
    /// The name or the path in the source.
    pub at: Extent,
    /// The whole call.
    pub extent: Extent,
    /// The innermost closure or `async` block around it.
    pub within: Option<Extent>,
    /// The inside of each `#[cfg]` on the statements and arms around it.
    pub conditions: Vec<Meta>,
    /// Whether `.await` follows it at once.
    pub is_awaited: bool,
    /// Whether its use shows that it gives no future, as do `?`, `Ok(x) =>` and `let _ =`.
    pub is_unwrapped: bool,
    /// The wait that may poll its result, by its position in [`Outline::waits`].
    pub wait: Option<usize>,
    /// Where its result is dropped, if a borrowed temporary or this variable holds that.
    pub held: Option<(Position, Option<usize>)>,
}

/// An `.await`, or a macro that may hold one.
pub struct Wait {
    /// The keyword, or the macro's name.
    pub at: Extent,
    /// The whole expression.
    pub extent: Extent,
    /// The awaited expression, or the futures or arguments of the macro.
    pub futures: Vec<Value>,
    /// For a `select!`, the handler of each of `futures`. For all else, nothing.
    pub handlers: Vec<Extent>,
    /// How each of `handlers` ends. For an `.await`, how the code goes on if that gives an `Err`.
    pub exits: Vec<Exit>,
    /// The macro's name.
    pub macro_name: Option<String>,
    /// Whether it is an `.await`, or has one among its tokens.
    pub has_await: bool,
    /// The loops around it, outermost first.
    pub loops: Vec<Extent>,
}

impl Outline {
    /// The variable that is declared or named at `span`.
    pub fn binding_at(&self, span: Span) -> Option<usize> {
        self.named.get(&span.into()).copied()
    }

    /// The variable whose name ends `extent`, as rustc gives it for `mut name`.
    pub fn declared_in(&self, extent: Extent) -> Option<usize> {
        let mut names = self.bindings.iter().map(|it| Extent::of(&it.name));
        names.position(|name| name.end == extent.end && extent.contains(name))
    }

    /// The await or the macro whose keyword or name is there.
    pub fn wait_at(&self, at: impl Into<Extent>) -> Option<&Wait> {
        Some(&self.waits[*self.waiting.get(&at.into())?])
    }

    /// The call whose result an expression is, with no await after it.
    pub fn result_at(&self, extent: Extent) -> Option<&Call> {
        Some(&self.calls[*self.results.get(&extent)?])
    }

    /// The call whose whole result a value is.
    pub fn call(&self, value: &Value) -> Option<&Call> {
        Some(&self.calls[value.call()?])
    }

    /// The uses of one variable.
    pub fn mentions_of(&self, binding: usize) -> impl DoubleEndedIterator<Item = &Mention> {
        (self.bindings[binding].mentions.iter()).map(|&index| &self.mentions[index])
    }

    /// The uses of any variable within `extent`.
    pub fn mentions_in(&self, extent: Extent) -> impl Iterator<Item = &Mention> {
        extent.among(&self.mentions, |it| it.extent)
    }

    /// The calls within `extent`.
    pub fn calls_in(&self, extent: Extent) -> impl Iterator<Item = &Call> {
        extent.among(&self.calls, |it| it.extent)
    }

    /// `make()` for `x`, after `let x = make();`.
    pub fn resolved<'a>(&'a self, value: &'a Value) -> &'a Value {
        let earlier = |it: &&Value| {
            let variable = it.variable().filter(|_| it.awaited.is_none())?;
            self.bindings[variable].value()
        };
        let all = successors(Some(value), earlier).take(MAX_STEPS);
        all.last().unwrap_or(value)
    }

    /// The calls that make a future, from the outside in: `timeout`, `pin` and `load` for
    /// `timeout(limit, Box::pin(load()))`. They are given by their positions.
    pub fn makers(&self, future: &Value) -> impl Iterator<Item = usize> {
        const WRAPPING: &str = "as_mut boxed boxed_local fuse in_current_span instrument pin";
        let maker = |value: &Value| {
            let value = self.resolved(value);
            value.call().filter(|_| value.awaited.is_none())
        };
        let inner = move |&outer: &usize| match &self.calls[outer] {
            call if call.is_timeout() => maker(&call.operands[usize::from(call.path.is_some())]),
            call if lists(WRAPPING, &call.name) => maker(call.operands.first()?),
            _ => None,
        };
        successors(maker(future), inner).take(MAX_STEPS)
    }

    /// Whether a variable may be used once `wait` is over: further down, or in a later turn of a loop.
    pub fn is_used_after(&self, binding: usize, wait: &Wait) -> bool {
        let declared = Extent::of(&self.bindings[binding].name);
        let repeated = wait.loops.iter().find(|each| !each.contains(declared));
        self.mentions_of(binding).rev().any(|mention| {
            mention.extent.start >= wait.at.end
                || repeated.is_some_and(|each| each.contains(mention.extent))
        })
    }

    /// Whether a variable is part of what `wait` awaits.
    pub fn is_awaited_by(&self, binding: usize, wait: &Wait) -> bool {
        let mut futures = wait.futures.iter();
        futures.any(|future| (self.mentions_in(future.extent)).any(|it| it.binding == binding))
    }
}

impl Binding {
    /// Whether its declaration shows that it is a reference.
    pub fn is_reference(&self) -> bool {
        matches!(self.written_type, Some(Type::Reference(_)))
            || matches!(self.written_value, Some(Expr::Reference(_)))
    }

    /// The values that it is given as a whole.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let whole = self.stores.iter().filter(|it| it.is_whole());
        whole.map(|it| &it.value)
    }

    /// What it may have been given within `round` when it is used at `at`: all of that, unless an
    /// assignment is sure to have come before.
    pub fn stores_for(&self, round: Extent, at: Extent) -> impl Iterator<Item = &Value> {
        let is_sure = |it: &&Store| {
            it.is_whole() && it.value.extent.end <= at.start && at.end <= it.block_end
        };
        let all = |extent: Extent| extent.among(&self.stores, |it| it.value.extent);
        let since = all(round).filter(is_sure).last();
        all(since.map_or(round, |it| it.value.extent.to(at))).map(|it| &it.value)
    }

    /// Its value, if it is only ever given one.
    pub fn value(&self) -> Option<&Value> {
        let mut values = self.values();
        (values.next()).filter(|_| self.parameter.is_none() && values.next().is_none())
    }
}

impl Store {
    fn is_whole(&self) -> bool {
        self.target.as_ref().is_some_and(Vec::is_empty)
    }
}

impl Value {
    /// All of `root`, written at `extent`.
    pub fn new(root: Root, extent: Extent) -> Value {
        Value {
            extent,
            root,
            path: Vec::new(),
            usage: Usage::Value,
            awaited: None,
        }
    }

    /// The variable that it is, or is a reference to.
    pub fn variable(&self) -> Option<usize> {
        match self.root {
            Root::Variable(variable) if self.path.is_empty() => Some(variable),
            _ => None,
        }
    }

    /// The call whose whole result it is.
    pub fn call(&self) -> Option<usize> {
        match self.root {
            Root::Call(call) if self.path.is_empty() => Some(call),
            _ => None,
        }
    }
}

impl Call {
    /// `Mutex` for `std::sync::Mutex::lock(m)`.
    pub fn owner(&self) -> Option<&str> {
        let owner = self.path.as_ref()?.rsplit("::").nth(1);
        owner.filter(|it| it.starts_with(char::is_uppercase))
    }

    /// The first operand, if this is a method: after a dot, or by a path through one of these `owners`.
    pub fn receiver(&self, owners: &str) -> Option<&Value> {
        let is_method = self.path.is_none() || self.owner().is_some_and(|it| lists(owners, it));
        self.operands.first().filter(|_| is_method)
    }

    /// Whether it is `timeout(limit, future)` or `future.timeout(limit)`.
    pub fn is_timeout(&self) -> bool {
        self.operands.len() == 2 && lists("timeout timeout_at with_timeout", &self.name)
    }
}
