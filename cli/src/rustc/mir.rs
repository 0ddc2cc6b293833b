//! Reads what `-Zdump-mir` writes about one coroutine: where it stands, what it saves, and where it waits.
//!
//! These are the lines that matter, in their order:
//!
//! ```text
//!         _s0: CoroutineSavedTy {
//!                 span: a.rs:5:9: 5:14 (#0),
//!         Suspend0 (3): [_s0, _s1],
//! fn f::{closure#0}(_1: std::pin::Pin<&mut {async fn body of f()}>, _2: ..
//!     debug a => ((*_26).0: u8);           // in scope 0 at a.rs:4:12: 4:13
//!     let mut _0: Poll<()>;                // return place in scope 0 at a.rs:4:19: 9:2
//!         debug g => (((*_26) as variant#3).0: Guard); // in scope 1 at a.rs:5:9: 5:14
//!         let _5: u8;                      // in scope 1 at a.rs:6:9: 6:10
//!         debug n => _5;                   // in scope 2 at a.rs:6:9: 6:10
//!         _7 = &(((*_26) as variant#3).0: Guard); // scope 2 at a.rs:7:5: 7:6
//!         discriminant((*_26)) = 3;        // scope 4 at a.rs:8:17: 8:22
//! ```

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use unawait_views::facts::{Place, types};
use unawait_views::source::Extent;

use crate::copy::Origin;

/// The variants before the first that waits: not started, returned, and panicked.
const FIRST_SUSPENDED: usize = 3;

/// A coroutine as it is written, before any type is put in for a generic parameter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Coroutine {
    /// Its type, such as `{async fn body of f<T>()}`.
    pub name: String,
    /// Its body, if that is the user's text.
    pub place: Option<Place>,
    /// Its arguments or captures.
    pub upvars: Vec<Local>,
    /// The names of those upvars that are a closure's arguments. The dump does not tell.
    pub closure_arguments: Vec<String>,
    /// The locals that cross some await.
    pub saved: Vec<Local>,
    /// The variables that cross none.
    pub unsaved: Vec<Local>,
    /// One for each await: `Suspend0`, `Suspend1` and so on.
    pub suspensions: Vec<Suspension>,
}

/// A value that a coroutine stores.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Local {
    /// Its name, unless it is a temporary.
    pub name: Option<String>,
    /// Its type.
    pub ty: Option<String>,
    /// Its declaration or its expression, if that is the user's text.
    pub place: Option<Place>,
    /// Whether to cancel the coroutine can run a destructor on it.
    pub dropped: bool,
    /// Whether the body ever takes a reference to it, or to a part of it.
    pub borrowed: bool,
}

/// One await.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Suspension {
    /// The locals that cross it, by their positions in [`Coroutine::saved`].
    pub saved: Vec<usize>,
    /// The `await`. If a macro from elsewhere wrote that, the last of the body's own text before it.
    pub place: Option<Place>,
}

/// Reads the dumps of the function that resumes a coroutine and of the one that drops it.
pub fn parse(
    resume: &str,
    drop: &str,
    origin: &mut impl FnMut(&str, Extent) -> Origin,
) -> Result<Coroutine> {
    let mut place = |text: &str| match span(text).map(|(file, extent)| origin(file, extent)) {
        Some(Origin::Source(place)) => Some(place),
        _ => None,
    };
    let (layout, body) = resume
        .split_once("\nfn ")
        .context("a dump with no function")?;
    let (header, body) = body.split_once('\n').context("a dump with no body")?;
    let receiver = header
        .split_once("(_1: ")
        .and_then(|(_, rest)| rest.split_once("&mut "));
    let name = receiver.and_then(|(_, rest)| rest.split_once(">, _2: "));
    let mut coroutine = Coroutine {
        name: name
            .with_context(|| format!("the line `fn {header}`"))?
            .0
            .to_owned(),
        place: None,
        upvars: Vec::new(),
        closure_arguments: Vec::new(),
        saved: Vec::new(),
        unsaved: Vec::new(),
        suspensions: Vec::new(),
    };
    ensure!(layout.contains("Unresumed"), "a dump with no layout");
    for line in layout.lines().map(str::trim) {
        if let Some(span) = line.strip_prefix("span: ") {
            coroutine.saved.push(Local {
                place: place(span.rsplit_once(" (#").map_or(span, |(span, _)| span)),
                ..Local::default()
            });
        } else if line.starts_with("Suspend") {
            let saved = saved_list(line, coroutine.saved.len());
            coroutine.suspensions.push(Suspension {
                saved: saved.with_context(|| format!("the line `{line}`"))?,
                place: None,
            });
        }
    }

    let (mut latest, mut declared) = (None, HashMap::new());
    for line in body.lines().map(str::trim) {
        let Some((code, comment)) = line.rsplit_once(" // ") else {
            continue;
        };
        let here = comment.split_once(" at ").and_then(|(_, span)| place(span));
        if comment.starts_with("return place") {
            coroutine.place = here;
        }
        let is_inside = |here: &Place| coroutine.place.is_none_or(|body| may_hold(body, *here));
        latest = here.filter(is_inside).or(latest);
        let code = code.trim_end().trim_end_matches(';');
        match code.strip_prefix("let ") {
            Some(rest) => declared.extend(rest.trim_start_matches("mut ").split_once(": ")),
            None => coroutine.read_statement(code, &declared, here, latest),
        }
    }
    for line in drop.lines().map(str::trim) {
        // A `Box` whose content was moved out is freed by a call that gets `&mut` to it.
        if line.starts_with("drop(") || line.contains(" = &mut ") {
            for (saved, _) in coroutine.fields(line) {
                coroutine.saved[saved].dropped = true;
            }
        }
        // Before its first poll a coroutine drops each argument or capture that has a destructor.
        if let Some(ty) = line.strip_prefix("drop(").and_then(upvar_type) {
            for upvar in &mut coroutine.upvars {
                upvar.dropped |= upvar.ty.as_deref() == Some(ty);
            }
        }
    }
    let is_known = |local: &Local| local.ty.is_some();
    ensure!(
        coroutine.saved.iter().all(is_known),
        "a saved local with no type in `{}`",
        coroutine.name
    );
    Ok(coroutine)
}

impl Coroutine {
    /// `declared` has the type of each local so far, by its number.
    fn read_statement(
        &mut self,
        code: &str,
        declared: &HashMap<&str, &str>,
        here: Option<Place>,
        latest: Option<Place>,
    ) {
        let fields = self.fields(code);
        for &(saved, ty) in &fields {
            self.saved[saved].ty.get_or_insert_with(|| ty.to_owned());
        }
        if let Some((name, value)) = code
            .strip_prefix("debug ")
            .and_then(|it| it.split_once(" => "))
        {
            let local = |ty: &str| Local {
                name: Some(name.to_owned()),
                ty: Some(ty.to_owned()),
                place: here,
                ..Local::default()
            };
            match (&fields[..], declared.get(value)) {
                (&[(saved, _)], _) => _ = self.saved[saved].name.get_or_insert(name.to_owned()),
                (_, Some(ty)) => self.unsaved.push(local(ty)),
                _ => self.upvars.extend(upvar_type(value).map(local)),
            }
        } else if let Some((_, place)) = code.split_once(" = &")
            && let Some((before, _)) = place.split_once(" as variant#")
            && let Some(&(saved, _)) = self.fields(place).first()
        {
            // One `*` leads into the coroutine. A second one borrows what the local points to.
            self.saved[saved].borrowed |= before.matches("(*").count() == 1;
        } else if let Some(assignment) = code.strip_prefix("discriminant((*")
            && let Some((_, variant)) = assignment.rsplit_once(" = ")
            && let Some(index) = suspension_index(variant)
            && let Some(suspension) = self.suspensions.get_mut(index)
        {
            suspension.place = latest;
        }
    }

    /// The saved local and the type of each `(.. as variant#3).0: Type)` in a line.
    fn fields<'a>(&self, code: &'a str) -> Vec<(usize, &'a str)> {
        let field = |text: &'a str| {
            let (variant, rest) = text.split_once(").")?;
            let (field, rest) = rest.split_once(": ")?;
            let suspension = self.suspensions.get(suspension_index(variant)?)?;
            let saved = suspension.saved.get(field.parse::<usize>().ok()?)?;
            Some((*saved, up_to_closing(rest)?))
        };
        let starts = code.match_indices(" as variant#");
        starts
            .filter_map(|(at, start)| field(&code[at + start.len()..]))
            .collect()
    }

    /// `f` for the body of `async fn f`, and nothing for a block or a closure.
    pub fn function_name(&self) -> Option<String> {
        let path = self.name.strip_prefix("{async fn body of ")?;
        let text = types::Shape::of(path.strip_suffix("()}")?).text;
        let last = text.trim_end_matches("<>").rsplit("::").next()?;
        Some(last.trim_start_matches("r#").to_owned())
    }
}

fn suspension_index(variant: &str) -> Option<usize> {
    variant.parse::<usize>().ok()?.checked_sub(FIRST_SUSPENDED)
}

/// The numbers in `Suspend0 (3): [_s0, _s2],`. Rust 1.88 writes no `s`.
fn saved_list(line: &str, count: usize) -> Option<Vec<usize>> {
    let list = line.split_once('[')?.1.split_once(']')?.0;
    let number = |local: &str| local.trim_start_matches(['_', 's']).parse().ok();
    let locals = list.split(", ").filter(|local| !local.is_empty());
    locals
        .map(|it| number(it).filter(|&it| it < count))
        .collect()
}

/// The type in `((*_26).0: Type)`, and in `(*((*_26).0: &Type))` for a capture by reference.
fn upvar_type(place: &str) -> Option<&str> {
    let mut fields = place.match_indices(").").map(|(at, _)| &place[at + 2..]);
    fields.find_map(|rest| {
        let (field, rest) = rest.split_once(": ")?;
        field.parse::<usize>().ok().and(up_to_closing(rest))
    })
}

/// What stands before the first `)` that closes nothing.
fn up_to_closing(text: &str) -> Option<&str> {
    let mut depth = 0;
    let end = text.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth < 0
    })?;
    Some(&text[..end])
}

/// The file and the extent of `a.rs:5:9: 5:14`, whose columns count from 1.
fn span(text: &str) -> Option<(&str, Extent)> {
    let position = |line: &str, column: &str| {
        Some((
            line.parse().ok()?,
            column.parse::<usize>().ok()?.checked_sub(1)?,
        ))
    };
    let (start, end) = text.rsplit_once(": ")?;
    let (end_line, end_column) = end.split_once(':')?;
    let (start, column) = start.rsplit_once(':')?;
    let (file, line) = start.rsplit_once(':')?;
    let (start, end) = (position(line, column)?, position(end_line, end_column)?);
    Some((file, Extent { start, end }))
}

/// Whether `inner` can be text of the body that rustc says is here. For a body that an
/// attribute such as `#[tokio::main]` wrote, it names a single token, which rules nothing out.
fn may_hold(outer: Place, inner: Place) -> bool {
    let is_token = outer.extent.start.0 == outer.extent.end.0;
    outer.file == inner.file && (is_token || outer.extent.contains(inner.extent))
}
