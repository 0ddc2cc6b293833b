//! Turns rustc's reasons why a future is not `Send` into notes: the value, the way to it, and the cure.

use std::collections::{HashMap, VecDeque};

use unawait_transform::Absence;

use super::calls::Calls;
use super::note::{Note, Topic};
use super::subject::{Subject, Subjects};
use crate::facts::{Refusal, Role, types};
use crate::source::{Extent, Form, Wait, abridged};

/// One note for each value that keeps the future from being `Send`.
pub fn notes<'a>(calls: &Calls<'a>, subject: &'a Subject<'a>) -> Vec<Note> {
    let subjects = calls.subjects;
    let mut notes: Vec<Note> = Vec::new();
    for refusal in subject.facts.iter().flat_map(|facts| &facts.refusals) {
        let mut places = refusal.value.iter().chain(&refusal.holders);
        let owner = refusal
            .wait
            .iter()
            .chain(&mut places)
            .find_map(|&it| subjects.owners.of(it));
        let holder = owner.map_or(subject, |owner| &subjects.all[owner]);
        let (way, first) = way_down(subjects, calls, subject, holder);
        let depth = way.matches(", which ").count();
        for culprit in culprits(holder, refusal, subject) {
            let own = first
                .or(culprit.extent)
                .filter(|&it| subject.body.function.extent().contains(it));
            let message = format!(
                "{} is not `Send`: it {way}{}",
                subject.title(),
                culprit.deed
            );
            if notes.iter().all(|note| note.message != message) {
                let name = |it: &Subject| Extent::of(&it.body.function.item.sig.ident);
                let note = Note::new(
                    Topic::Send,
                    own.unwrap_or(name(subject)),
                    message,
                    culprit.cure,
                );
                notes.push(
                    note.caused_by(holder.place(culprit.extent.unwrap_or(name(holder))), depth),
                );
            }
        }
    }
    notes
}

/// "awaits `a`, which awaits `b`, which ", and the first of those awaits.
fn way_down<'a>(
    subjects: &'a Subjects<'a>,
    calls: &Calls<'a>,
    from: &'a Subject<'a>,
    to: &Subject,
) -> (String, Option<Extent>) {
    let (mut came_from, mut waiting) = (HashMap::new(), VecDeque::from([from]));
    while let Some(caller) = waiting.pop_front().filter(|it| it.index != to.index) {
        for (callee, at) in awaited(subjects, calls, caller) {
            let may_lead_there = callee.facts.is_some_and(|facts| facts.send != Some(true));
            if may_lead_there
                && callee.index != from.index
                && !came_from.contains_key(&callee.index)
            {
                came_from.insert(callee.index, (caller.index, at));
                waiting.push_back(callee);
            }
        }
    }
    let (mut way, mut first, mut step) = (String::new(), None, to.index);
    while let Some(&(caller, at)) = came_from.get(&step) {
        way = format!("awaits {}, which {way}", subjects.all[step].title());
        (step, first) = (caller, Some(at));
    }
    if step != from.index {
        way = format!("holds a future of {}, which ", to.title());
    }
    (way, first)
}

/// The bodies that `caller` awaits, each with the await: by rustc's types, or else by names.
fn awaited<'a>(
    subjects: &'a Subjects<'a>,
    calls: &Calls<'a>,
    caller: &Subject,
) -> Vec<(&'a Subject<'a>, Extent)> {
    let mut found = Vec::new();
    for suspension in caller.suspensions() {
        for field in &suspension.theirs.fields {
            let futures = subjects
                .report
                .iter()
                .flat_map(|it| it.futures_in(&field.ty));
            found.extend(
                futures.filter_map(|(body, _)| Some((&subjects.all[body], suspension.wait?.at))),
            );
        }
    }
    let steps = calls.steps[caller.index].iter();
    found.extend(steps.filter_map(|it| Some((it.callee?, it.wait?.at))));
    found
}

/// A value that is not `Send`, in the function that holds it.
struct Culprit {
    extent: Option<Extent>,
    /// Such as "holds `guard` (`MutexGuard<'_, u8>`) across the await at line 12".
    deed: String,
    cure: String,
}

/// The value that rustc names, and those of the same type that it would name once that is gone.
fn culprits(holder: &Subject, refusal: &Refusal, reader: &Subject) -> Vec<Culprit> {
    let blamed = refusal.inner.as_ref().or(refusal.ty.as_ref());
    let blamed = types::short(blamed.map_or("", String::as_str));
    let (Some(value), Some(ty)) = (refusal.value, &refusal.ty) else {
        return vec![Culprit {
            extent: None,
            deed: format!("holds `{blamed}`, inside a future or a value from another crate"),
            cure: format!("Where that is made, {}", other_type(&blamed)),
        }];
    };
    let ty = types::short(ty);
    let at = refusal.wait.map(|wait| wait.extent);
    let mut waits = holder.outline.waits.iter();
    let wait = at
        .and_then(|at| waits.find(|it| it.at == at || it.macro_name.is_some() && it.extent == at));
    let named = Value {
        holder,
        extent: value.extent,
        ty: &ty,
        blamed: &blamed,
    };
    let mut culprits = vec![named.culprit(wait, at.map(Extent::line), reader)];

    let suspensions = holder.suspensions();
    let mut fields = suspensions.iter().flat_map(|it| &it.theirs.fields);
    let same = fields.find(|it| it.place == Some(value)).map(|it| &it.ty);
    let mut seen = vec![value.extent];
    for suspension in &suspensions {
        let fields = suspension.theirs.fields.iter();
        for field in fields.filter(|it| {
            Some(&it.ty) == same && matches!(it.role, Role::Variable | Role::Temporary)
        }) {
            if let Some(extent) = holder.extent_of(field).filter(|it| !seen.contains(it)) {
                seen.push(extent);
                let other = Value { extent, ..named };
                culprits.push(other.culprit(suspension.wait, Some(suspension.line), reader));
            }
        }
    }
    culprits
}

#[derive(Clone, Copy)]
struct Value<'a> {
    holder: &'a Subject<'a>,
    extent: Extent,
    ty: &'a str,
    /// The part of `ty` that is not `Send`, or not `Sync`.
    blamed: &'a str,
}

impl Value<'_> {
    fn culprit(self, wait: Option<&Wait>, line: Option<usize>, reader: &Subject) -> Culprit {
        let Value {
            holder,
            extent,
            ty,
            blamed,
        } = self;
        let (outline, text) = (
            &holder.outline,
            abridged(holder.body.source.excerpt(extent)),
        );
        // rustc points to where a variable is declared, but to where a capture is used.
        let declared = outline.declared_in(extent);
        let used = outline
            .mentions_in(extent)
            .next()
            .filter(|it| line.is_none() && it.extent.start == extent.start);
        let awaited = outline
            .waits
            .iter()
            .find(|it| line.is_none() && it.futures.iter().any(|it| it.extent == extent));
        let binding = declared.or(used.map(|it| it.binding));
        let at = |line| holder.line_for(reader, line);
        let inside = match ty.contains(blamed) {
            true => String::new(),
            false => format!(", with `{blamed}` in it"),
        };
        let ty = format!("(`{ty}`{inside})");

        let (deed, cure) = match (awaited, binding, line) {
            (Some(wait), ..) => (
                format!("awaits `{text}` {ty} at {}", at(wait.at.line())),
                format!("Where that is made, {}", other_type(blamed)),
            ),
            (_, Some(binding), _) if outline.bindings[binding].parameter.is_some() => {
                let name = &outline.bindings[binding].name;
                let is_captured = holder.body.function.form != Form::Function && declared.is_none();
                let verb = if is_captured { "captures" } else { "takes" };
                let across = line.map_or_else(String::new, |it| {
                    format!(", and holds it across the await at {}", at(it))
                });
                let cure = format!(
                    "A future holds `{name}` before it starts, so no block or `drop` in it helps:"
                );
                (
                    format!("{verb} `{name}` {ty}{across}"),
                    format!("{cure} {}", other_type(blamed)),
                )
            }
            (_, Some(binding), Some(line)) => {
                let name = &outline.bindings[binding].name;
                (
                    format!("holds `{name}` {ty} across the await at {}", at(line)),
                    self.cure(binding, wait),
                )
            }
            (_, None, Some(line)) => (
                format!(
                    "holds the value of `{text}` {ty} across the await at {}",
                    at(line)
                ),
                format!(
                    "A temporary lasts to the end of its statement, which may be a whole `match`, \
                     `if let` or `for`. Take an owned result from it in a `let` of its own, before \
                     the statement that awaits. Or else {}",
                    other_type(blamed)
                ),
            ),
            (.., None) => (
                format!("holds `{text}` {ty} from {}", at(extent.line())),
                format!("Where that is made, {}", other_type(blamed)),
            ),
        };
        let extent = Some(extent);
        Culprit { extent, deed, cure }
    }

    /// For a local variable: a block, unless it is needed after the await.
    fn cure(self, binding: usize, wait: Option<&Wait>) -> String {
        let outline = &self.holder.outline;
        let name = &outline.bindings[binding].name;
        let point = wait.and_then(|wait| self.holder.point_at(wait));
        let mut left = point.into_iter().flat_map(|point| &point.left);
        let is_moved = left.any(|it| {
            it.absence == Absence::Empty && outline.binding_at(it.variable.span) == Some(binding)
        });
        let is_needed = wait.is_some_and(|wait| {
            outline.is_awaited_by(binding, wait)
                || !is_moved && outline.is_used_after(binding, wait)
        });
        let block = format!(
            "Declare `{name}` in a block that ends before the await: `{{ let {name} = …; … }}`."
        );
        match (is_needed, is_moved) {
            (true, _) => format!(
                "`{name}` is used in or after that await. If a copy of its content will do, take that \
                 in a block that ends before the await. Or else {}",
                other_type(self.blamed)
            ),
            (false, true) => format!(
                "{block} To move or `drop` it is not enough: rustc keeps a variable that was borrowed until its scope ends."
            ),
            (false, false) => block,
        }
    }
}

/// The end of a sentence that says what to use in place of a type that is not `Send`.
fn other_type(blamed: &str) -> String {
    let name = blamed.split('<').next().unwrap_or_default();
    match name {
        "Rc" | "Weak" => "use `Arc` in place of `Rc`.".to_owned(),
        "Cell" | "RefCell" | "Ref" | "RefMut" | "UnsafeCell" => {
            "use a `Mutex` or an atomic in place of the cell, and hold no guard across an await.".to_owned()
        }
        "ThreadRng" => "call `rng()` anew after the await, or use an `StdRng`.".to_owned(),
        _ if blamed.trim_start_matches('(').starts_with("dyn ") => {
            format!("write `{} + Send`, and `+ Sync` too if it is shared.", blamed.trim_start_matches('(').trim_end_matches(" + 'static)"))
        }
        _ if name.ends_with("Guard") => {
            "lock again after the await, or use a lock that is awaited, such as `tokio::sync::Mutex`.".to_owned()
        }
        _ => format!("use a type that other threads may have in place of `{blamed}`, or keep the job on one thread, as `spawn_local` does."),
    }
}
