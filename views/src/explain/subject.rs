//! One body with all that is known of it, and the list of all of them.

use std::cell::OnceCell;

use quote::{ToTokens, quote};
use syn::{Meta, Type};
use unawait_transform::{Absence, Kept, Kind, State, Variable};

use super::temporaries;
use crate::facts::{self, Facts, Field, Owners, Place, Report, Role};
use crate::source::{Body, Call, Extent, Form, Outline, Root, Usage, Value, Wait, abridged, lists};

/// Every body of the project. One function's notes may rest on the functions that it awaits.
pub struct Subjects<'a> {
    /// In the order of the source, and then the functions that are not `async`.
    pub all: Vec<Subject<'a>>,
    /// Finds one of them by a place in it.
    pub owners: Owners,
    /// What rustc says, under `--rustc`.
    pub report: Option<&'a Report>,
    /// Tells whether code in a file is compiled for the target, given the inside of each `#[cfg]` on it.
    /// `None` if it is not compiled for any other platform either.
    pub is_native: &'a dyn Fn(usize, &[Meta]) -> Option<bool>,
}

/// One `async fn`, block or closure, or a plain function that those may call.
pub struct Subject<'a> {
    /// Its position in [`Subjects::all`].
    pub index: usize,
    /// Its source.
    pub body: Body<'a>,
    /// Its variables and awaits.
    pub outline: Outline,
    /// What rustc says about it, under `--rustc`.
    pub facts: Option<&'a Facts>,
    /// Whether it is compiled for the target. If so, another platform's code is no part of it.
    pub is_native: bool,
    /// The positions of its calls that look like `self.reconnect().await`.
    pub reconnections: Vec<usize>,
    machine: OnceCell<Result<Vec<State>, String>>,
    /// The place of each suspension point, in the order of the source, and its position among those states.
    points: OnceCell<Vec<(Extent, usize)>>,
}

/// One await, as rustc has it and as our machine has it.
pub struct Suspension<'a> {
    /// rustc's state.
    pub theirs: &'a facts::State,
    /// Ours, unless a macro that we do not know hides the await.
    pub ours: Option<&'a State>,
    /// The `.await` or the macro.
    pub wait: Option<&'a Wait>,
    /// The line of that, or else the function's.
    pub line: usize,
}

impl<'a> Subjects<'a> {
    /// Calls are also followed into the `plain` functions. Compiles no machine yet: in a large project
    /// most are never needed.
    pub fn new(
        bodies: &[Body<'a>],
        plain: &[Body<'a>],
        report: Option<&'a Report>,
        is_native: &'a dyn Fn(usize, &[Meta]) -> Option<bool>,
    ) -> Self {
        let subject = |(index, &body): (usize, &Body<'a>)| {
            let (context, item) = (&body.function.context, &body.function.item);
            let outline = Outline::under(&context.imports, &item.sig, &item.block);
            let reconnects = |&at: &usize| {
                outline.calls[at].is_awaited && lists("connect reconnect", &outline.calls[at].name)
            };
            Subject {
                index,
                body,
                facts: report.and_then(|report| report.facts.get(index)),
                is_native: is_native(body.file, &context.conditions) == Some(true),
                reconnections: (0..outline.calls.len()).filter(reconnects).collect(),
                outline,
                machine: OnceCell::new(),
                points: OnceCell::new(),
            }
        };
        Subjects {
            all: bodies
                .iter()
                .chain(plain)
                .enumerate()
                .map(subject)
                .collect(),
            owners: Owners::new(bodies),
            report,
            is_native,
        }
    }
}

impl Subject<'_> {
    /// The states of its machine, or why the transform refuses it.
    pub fn machine(&self) -> Result<&[State], &str> {
        let compile = || {
            let (source, function) = (self.body.source, self.body.function);
            let states = source.view(function, unawait_transform::states);
            let mut states = states.map_err(|it| it.to_string())?;
            temporaries::find_origins(function, &mut states);
            Ok(states)
        };
        self.machine
            .get_or_init(compile)
            .as_deref()
            .map_err(String::as_str)
    }

    /// The suspension points of its machine, in the order of the source.
    pub fn points(&self) -> Vec<&State> {
        let states = self.machine().unwrap_or_default();
        self.places().iter().map(|it| &states[it.1]).collect()
    }

    fn places(&self) -> &[(Extent, usize)] {
        self.points.get_or_init(|| {
            let states = self.machine().unwrap_or_default().iter().enumerate();
            let points = states.filter(|(_, it)| it.kind.is_suspension_point());
            let mut places = Vec::from_iter(points.map(|(at, it)| (it.span.into(), at)));
            places.sort();
            places
        })
    }

    /// The suspension points that can come after the one at `wait`. In a loop that is among them.
    pub fn points_after(&self, wait: &Wait) -> Vec<&State> {
        let states = self.machine().unwrap_or_default();
        let mut reached = vec![false; states.len()];
        let mut waiting = self.point_at(wait).map_or(Vec::new(), |it| it.next.clone());
        while let Some(at) = waiting.pop() {
            if !std::mem::replace(&mut reached[at], true) {
                waiting.extend(&states[at].next);
            }
        }
        let mut places = Vec::from_iter(self.places().iter().filter(|it| reached[it.1]));
        places.sort_by_key(|it| it.0 <= wait.at);
        places.into_iter().map(|it| &states[it.1]).collect()
    }

    /// The suspension point that a wait became.
    pub fn point_at(&self, wait: &Wait) -> Option<&State> {
        let places = self.places();
        let &(place, at) = places.get(places.partition_point(|it| it.0 < wait.at))?;
        Some(&self.machine().ok()?[at]).filter(|_| place == wait.at)
    }

    /// Whether rustc compiled it, so that its types are known.
    pub fn has_types(&self) -> bool {
        self.facts.is_some_and(|facts| facts.states().is_some())
    }

    /// rustc's states in the order of the source. Without `--rustc` there are none.
    pub fn suspensions(&self) -> Vec<Suspension<'_>> {
        let states = self.facts.and_then(Facts::states).unwrap_or_default();
        let mut all: Vec<_> = states.iter().map(|it| self.suspension(it)).collect();
        all.sort_by_key(|it| (it.line, it.wait.map(|wait| wait.at)));
        all
    }

    /// Sets one of rustc's states beside ours.
    pub fn suspension<'s>(&'s self, theirs: &'s facts::State) -> Suspension<'s> {
        let wait = facts::wait_of(theirs, &self.outline);
        Suspension {
            theirs,
            ours: wait.and_then(|wait| self.point_at(wait)),
            wait,
            line: wait.map_or(self.line(), |wait| wait.at.line()),
        }
    }

    /// Whether a call of it gives a future.
    pub fn is_async(&self) -> bool {
        self.body.function.item.sig.asyncness.is_some()
    }

    /// Its braces, and all between them.
    pub fn block(&self) -> Extent {
        self.body.function.item.block.brace_token.span.join().into()
    }

    /// A stretch of its file.
    pub fn place(&self, extent: Extent) -> Place {
        let file = self.body.file;
        Place { file, extent }
    }

    /// The text of the type or the first value of a variable, or of the file's fields of that name.
    pub fn declaration_of(&self, value: &Value) -> String {
        match (&value.root, value.path.iter().rfind(|it| *it != "*")) {
            (_, Some(name)) => {
                let fields = self.body.source.fields.iter().filter(|it| *name == it.1);
                fields
                    .map(|it| it.2.to_token_stream().to_string() + " ")
                    .collect()
            }
            (&Root::Variable(variable), _) => {
                let binding = &self.outline.bindings[variable];
                let (ty, value) = (&binding.written_type, &binding.written_value);
                quote!(#ty #value).to_string()
            }
            _ => self.body.source.excerpt(value.extent).to_owned(),
        }
    }

    /// Whether a value is `&mut x`, or a variable whose written type is `&mut T`.
    pub fn is_lent_mutably(&self, value: &Value) -> bool {
        let ty = (value.variable()).and_then(|it| self.outline.bindings[it].written_type.as_ref());
        value.usage == Usage::BorrowMut
            || matches!(ty, Some(Type::Reference(it)) if it.mutability.is_some())
    }

    /// What a call reads from or writes to: `socket` in `socket.read(buffer)`, in
    /// `AsyncReadExt::read(socket, buffer)` and in `read_frame(&mut socket)`. `fs::read(path)` has none.
    pub fn source_of<'c>(&self, call: &'c Call) -> Option<&'c Value> {
        let receiver =
            call.receiver("AsyncBufReadExt AsyncReadExt AsyncWriteExt ReadExt StreamExt WriteExt");
        receiver.or_else(|| call.operands.iter().find(|it| self.is_lent_mutably(it)))
    }

    /// Its first line.
    pub fn line(&self) -> usize {
        *self.body.function.lines().start()
    }

    /// What to call it in a sentence.
    pub fn title(&self) -> String {
        match self.body.function.form {
            Form::Function => format!("`{}`", self.body.function.name),
            Form::Block => format!("the async block at line {}", self.line()),
            Form::Closure => format!("the async closure at line {}", self.line()),
        }
    }

    /// `line 12`, or `src/a.rs:12` for a reader who is looking at another file.
    pub fn line_for(&self, reader: &Subject, line: usize) -> String {
        match self.body.file == reader.body.file {
            true => format!("line {line}"),
            false => format!("{}:{line}", self.body.source.path.display()),
        }
    }

    /// Where one of rustc's fields is declared or made, if that is in this body or is captured by it.
    pub fn extent_of(&self, field: &Field) -> Option<Extent> {
        let place = field.place.filter(|it| it.file == self.body.file)?;
        let is_own = self.body.function.extent().contains(place.extent);
        (is_own || field.role == Role::Capture).then_some(place.extent)
    }

    /// The type of one of our variables, under `--rustc`.
    pub fn type_of(&self, variable: &Variable) -> Option<&str> {
        let facts = self.facts?;
        let saved = facts.states()?.iter().flat_map(|state| &state.fields);
        let mut all = saved.chain(facts.unsaved());
        Some(&all.find(|field| is_same(variable, field))?.ty)
    }

    /// What to call one of rustc's fields in a sentence.
    pub fn describe(&self, field: &Field) -> String {
        match (&field.name, self.extent_of(field)) {
            (Some(name), Some(_)) => format!("`{name}`"),
            (Some(name), None) => format!("a macro's `{name}`"),
            (None, Some(extent)) => format!(
                "the value of `{}`",
                abridged(self.body.source.excerpt(extent))
            ),
            (None, None) => "a macro's temporary".to_owned(),
        }
    }
}

impl<'a> Suspension<'a> {
    /// Whether this is rustc's state for one of our points.
    pub fn is_at(&self, point: &State) -> bool {
        self.ours.is_some_and(|ours| std::ptr::eq(ours, point))
    }

    /// The name of the macro that waits here, if our machine takes that as one step.
    pub fn opaque_macro(&self) -> Option<&'a str> {
        match &self.ours?.kind {
            Kind::Opaque(name) => Some(name),
            _ => None,
        }
    }

    /// What our frame keeps here of one of rustc's fields.
    pub fn kept(&self, field: &Field) -> Option<&'a Kept> {
        (self.ours?.kept.iter()).find(|kept| is_same(&kept.variable, field))
    }

    /// Why our frame omits one of rustc's fields here, if it is a variable that we know.
    pub fn absence(&self, field: &Field) -> Option<Absence> {
        let mut left = self.ours?.left.iter();
        Some(left.find(|left| is_same(&left.variable, field))?.absence)
    }

    /// rustc's field for one of our variables.
    pub fn field(&self, variable: &Variable) -> Option<&'a Field> {
        (self.theirs.fields.iter()).find(|field| is_same(variable, field))
    }
}

fn is_same(variable: &Variable, field: &Field) -> bool {
    let extent = field.place.map(|place| place.extent);
    match (field.role, field.name.as_deref()) {
        // A closure of 2021 captures `a.b` alone, under the name `a__b`.
        (Role::Capture, Some(name)) if !variable.temporary => {
            name.split("__").next() == Some(&variable.name)
        }
        // rustc's place for `mut x` begins at `mut`.
        (Role::Variable, _) if !variable.temporary => {
            extent.is_some_and(|it| it.contains(variable.span.into()))
        }
        // rustc's place for the value of `format!(..)` lies in the macro's definition.
        (Role::Temporary, _) if variable.temporary && extent.is_none() => {
            let origin = variable.origin.clone();
            origin.is_some_and(|it| syn::parse2::<syn::ExprMacro>(it).is_ok())
        }
        (Role::Variable | Role::Temporary, _) if variable.temporary => {
            let origin = variable.origin.as_ref().map(Extent::of);
            extent.is_some_and(|it| origin == Some(it) || Extent::from(variable.span) == it)
        }
        _ => false,
    }
}
