//! The explanation as JSON. Within a version, fields are only ever added.

use serde::Serialize;
use syn::spanned::Spanned;
use unawait_transform::{Absence, Kind, State};

use super::explanation::Explanation;
use super::gate::Remark;
use super::note::{self, Topic};
use super::subject::{Subject, Suspension};
use super::{compare, dropped, lingering, temporaries};
use crate::facts::Role;
use crate::source::{Extent, Form, Source};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    edition: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    compiler: Option<&'a str>,
    functions: Vec<Function<'a>>,
    notes: Vec<Note<'a>>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    file: String,
    line: usize,
    form: Form,
    annotated: bool,
    /// Whether `destructor` and `dropped_on_cancel` only say that a value may have a destructor.
    guessed: bool,
    points: Vec<Point<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rustc: Option<Rustc<'a>>,
    notes: Vec<Note<'a>>,
}

#[derive(Serialize)]
struct Point<'a> {
    label: &'a str,
    line: usize,
    column: usize,
    #[serde(rename = "macro", skip_serializing_if = "Option::is_none")]
    opaque_macro: Option<&'a str>,
    variables: Vec<Variable<'a>>,
    temporaries: Vec<Variable<'a>>,
    not_kept: Vec<Variable<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rustc_may_keep: Option<Vec<&'a str>>,
    dropped_on_cancel: Vec<Dropped<'a>>,
}

#[derive(Serialize)]
struct Variable<'a> {
    name: &'a str,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'a str>,
    line: usize,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    written_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
}

#[derive(Serialize)]
struct Note<'a> {
    kind: Topic,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    line: usize,
    message: &'a str,
    help: &'a str,
    guessed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    callers: Vec<Caller<'a>>,
}

#[derive(Serialize)]
struct Caller<'a> {
    name: &'a str,
    file: &'a str,
    line: usize,
}

#[derive(Serialize)]
struct Dropped<'a> {
    name: &'a str,
    line: usize,
    moved_into_awaited: bool,
}

#[derive(Serialize)]
struct Rustc<'a> {
    bytes: Option<u64>,
    least_bytes: u64,
    send: Option<bool>,
    generic: bool,
    instance: Option<&'a str>,
    instances: usize,
    cause: Option<&'a str>,
    points: Vec<RustcPoint<'a>>,
}

#[derive(Serialize)]
struct RustcPoint<'a> {
    line: usize,
    label: Option<&'a str>,
    bytes: Option<u64>,
    kept: Vec<Field<'a>>,
    not_kept: Vec<Difference<'a>>,
}

#[derive(Serialize)]
struct Field<'a> {
    name: String,
    #[serde(rename = "type")]
    ty: &'a str,
    bytes: Option<u64>,
    role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<&'a str>,
}

#[derive(Serialize)]
struct Difference<'a> {
    name: &'a str,
    difference: &'a str,
}

/// The document, with a newline at its end.
pub fn render(
    edition: u16,
    compiler: Option<&str>,
    explanations: &[Explanation],
    remarks: &[Remark],
    sources: &[Source],
) -> serde_json::Result<String> {
    let remark = |(file, _): &Remark| Some(sources[*file].path.display().to_string());
    let document = Document {
        version: VERSION,
        edition,
        compiler,
        functions: explanations.iter().map(function).collect(),
        notes: remarks.iter().map(|it| note(&it.1, remark(it))).collect(),
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

fn function<'a>(explanation: &'a Explanation) -> Function<'a> {
    let subject = explanation.subject;
    let notes = explanation.notes.iter().map(|it| note(it, None));
    let points = subject.points().into_iter();
    Function {
        name: &subject.body.function.name,
        file: subject.body.source.path.display().to_string(),
        line: subject.line(),
        form: subject.body.function.form,
        annotated: subject.body.function.attribute.is_some(),
        guessed: !subject.has_types(),
        points: points.map(|state| point(subject, state)).collect(),
        rustc: rustc(explanation),
        notes: notes.collect(),
    }
}

fn note(note: &note::Note, file: Option<String>) -> Note<'_> {
    let callers = note.callers.iter().map(|it| Caller {
        name: &it.name,
        file: &it.path,
        line: it.place.extent.line(),
    });
    Note {
        kind: note.topic,
        file,
        line: note.extent.line(),
        message: &note.message,
        help: &note.help,
        guessed: note.is_guess,
        callers: callers.collect(),
    }
}

fn rustc<'a>(explanation: &'a Explanation) -> Option<Rustc<'a>> {
    let subject = explanation.subject;
    let facts = subject.facts.filter(|_| subject.has_types())?;
    let point = |suspension: Suspension<'a>| {
        let kept = suspension.theirs.fields.iter().map(|field| Field {
            name: compare::name(subject, field),
            ty: &field.ty,
            bytes: field.bytes,
            role: field.role,
            line: subject.extent_of(field).map(Extent::line),
            difference: compare::why_only_theirs(subject, &suspension, field),
        });
        let not_kept = compare::only_ours(subject, &suspension).into_iter();
        let not_kept = not_kept.map(|(kept, difference)| Difference {
            name: &kept.variable.name,
            difference,
        });
        RustcPoint {
            line: suspension.line,
            label: suspension.ours.map(|ours| ours.label.as_str()),
            bytes: suspension.theirs.bytes(),
            kept: kept.collect(),
            not_kept: not_kept.collect(),
        }
    };
    Some(Rustc {
        bytes: facts.bytes(),
        least_bytes: facts.bytes().unwrap_or(facts.least_bytes()),
        send: facts.send,
        generic: !subject.body.function.context.generics.is_empty(),
        instance: facts.instances.first().map(|it| it.name.as_str()),
        instances: facts.instances.len(),
        cause: explanation.size_cause.as_deref(),
        points: subject.suspensions().into_iter().map(point).collect(),
    })
}

fn point<'a>(subject: &Subject, state: &'a State) -> Point<'a> {
    let dropped::Dropped { moved, own } = dropped::at(subject, state);
    let dropped = moved
        .into_iter()
        .map(|it| (it, true))
        .chain(own.into_iter().map(|it| (it, false)));
    let dropped = dropped.map(|(variable, moved_into_awaited)| Dropped {
        name: &variable.name,
        line: variable.span.start().line,
        moved_into_awaited,
    });
    let lingering = lingering::at(subject, state).into_iter();
    let lingering = lingering.map(|left| left.variable.name.as_str());
    let kept = |temporary| {
        let those = state
            .kept
            .iter()
            .filter(|kept| kept.variable.temporary == temporary);
        those
            .map(|kept| Variable {
                why: Some(&kept.why),
                ..variable(&kept.variable, kept.reason)
            })
            .collect()
    };
    let left = state.left.iter().map(|left| match left.absence {
        Absence::Empty => variable(&left.variable, "empty"),
        Absence::Dead => variable(&left.variable, "dead"),
    });
    Point {
        label: &state.label,
        line: state.span.start().line,
        column: state.span.start().column + 1,
        opaque_macro: match &state.kind {
            Kind::Opaque(name) => Some(name),
            _ => None,
        },
        variables: kept(false),
        temporaries: kept(true),
        not_kept: left.collect(),
        rustc_may_keep: (!subject.has_types()).then(|| lingering.collect()),
        dropped_on_cancel: dropped.collect(),
    }
}

fn variable(variable: &unawait_transform::Variable, reason: impl ToString) -> Variable<'_> {
    let written_type = variable.written_type.as_ref();
    Variable {
        name: &variable.name,
        reason: reason.to_string(),
        why: None,
        line: variable.span.start().line,
        written_type: written_type.and_then(|ty| ty.span().source_text()),
        description: variable.temporary.then(|| temporaries::describe(variable)),
    }
}
