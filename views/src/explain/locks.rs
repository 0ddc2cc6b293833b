//! Finds a lock that is taken again while its guard is held, so that the job waits for itself.

use std::cell::RefCell;
use std::collections::HashMap;

use quote::ToTokens;
use syn::Expr;

use super::calls::{Calls, argument};
use super::note::{Note, Topic};
use super::sites::Site;
use super::subject::Subject;
use crate::source::{Extent, Usage, abridged, lists};

/// Looks at each function once.
pub struct Locks<'a> {
    calls: &'a Calls<'a>,
    known: RefCell<HashMap<usize, Vec<Taken>>>,
}

/// A lock that a call takes.
#[derive(Clone, PartialEq)]
struct Taken {
    /// The variable that it is reached from, unless that is a static.
    root: Option<usize>,
    /// The static, and the fields that lead to the lock.
    path: String,
    is_shared: bool,
    is_awaited: bool,
}

impl<'a> Locks<'a> {
    /// Looks at none yet.
    pub fn new(calls: &'a Calls<'a>) -> Self {
        let known = RefCell::default();
        Locks { calls, known }
    }

    /// One note for each guard that is held while its lock is taken again.
    pub fn notes(&self, subject: &Subject) -> Vec<Note> {
        let (outline, sites) = (&subject.outline, self.calls.sites(subject));
        let note = |(index, first): (usize, &Site)| {
            let (end, held) = (first.held_until?, self.own(subject, first)?);
            // After `drop(guard)`, or any other move, the guard may be gone.
            let mentions = first
                .holder
                .into_iter()
                .flat_map(|it| outline.mentions_of(it));
            let moves = mentions.filter(|it| it.usage == Usage::Value);
            // So may the lock, after `node = next`.
            let stores = outline
                .stores
                .iter()
                .filter(|it| Some(it.0) == held.root && held.path.is_empty());
            let changes = moves
                .map(|it| it.extent.start)
                .chain(stores.map(|it| it.1.end));
            let end = changes.filter(|&it| it > first.at.end).fold(end, Ord::min);
            let conflicts = |it: &Taken| {
                (it.root, &it.path, it.is_awaited) == (held.root, &held.path, held.is_awaited)
                    && !(it.is_shared && held.is_shared)
            };
            let later = sites[index + 1..].iter().take_while(|it| it.at.end <= end);
            let second = later
                .filter(|it| it.extent.end <= end)
                .find(|it| self.taken(subject, it).iter().any(conflicts))?;
            let text = |site: &Site| abridged(subject.body.source.excerpt(site.extent));
            let message = format!(
                "`{}` takes the lock again while the guard of `{}` from line {} is held",
                text(second),
                text(first),
                first.at.line()
            );
            let help = "The job then waits for itself, for ever. \
                        Use the guard that it has, or end that guard's scope first.";
            Some(Note::new(Topic::Guard, second.at, message, help))
        };
        let mut notes = Vec::from_iter(sites.iter().enumerate().filter_map(note));
        notes.dedup_by_key(|note| note.extent);
        notes
    }

    /// The lock, if the site is `lock()`, `read()` or `write()` on a place.
    fn own(&self, subject: &Subject, site: &Site) -> Option<Taken> {
        let receiver = site.lone_receiver()?;
        let name = site.name.trim_start_matches("blocking_");
        if !lists("lock read write", name) {
            return None;
        }
        let (root, path) = place(subject, receiver)?;
        // One thread may lock these twice.
        let declared = subject.declaration_of(receiver).to_lowercase();
        let is_reentrant = ["stdout", "stderr", "reentrant"]
            .iter()
            .any(|it| declared.contains(it));
        let is_lock = !is_reentrant
            && self
                .calls
                .called(subject, &site.call, site.is_awaited)
                .is_none();
        is_lock.then_some(Taken {
            root,
            path,
            is_shared: name == "read",
            is_awaited: site.is_awaited,
        })
    }

    /// The locks that a site takes, itself or in the functions that it calls.
    fn taken(&self, subject: &Subject, site: &Site) -> Vec<Taken> {
        let callee = self.calls.called(subject, &site.call, site.is_awaited);
        let Some(callee) = callee.filter(|it| it.is_async() == site.is_awaited) else {
            return Vec::from_iter(self.own(subject, site));
        };
        let from_here = |taken: Taken| {
            let Some(parameter) = taken.root else {
                return Some(taken);
            };
            let (root, path) = place(subject, argument(&site.call, callee, parameter)?)?;
            Some(Taken {
                root,
                path: path + &taken.path,
                ..taken
            })
        };
        self.all(callee).into_iter().filter_map(from_here).collect()
    }

    fn all(&self, subject: &Subject) -> Vec<Taken> {
        if let Some(known) = self.known.borrow().get(&subject.index) {
            return known.clone();
        }
        // A function that calls itself learns nothing from that call.
        self.known.borrow_mut().insert(subject.index, Vec::new());
        let mut all = Vec::new();
        for taken in self
            .calls
            .sites(subject)
            .iter()
            .flat_map(|it| self.taken(subject, it))
        {
            if all.len() < MAX_LOCKS && !all.contains(&taken) {
                all.push(taken);
            }
        }
        self.known.borrow_mut().insert(subject.index, all.clone());
        all
    }
}

/// Calls on `self.left` and `self.right` would double the list at each level.
const MAX_LOCKS: usize = 64;

/// The `root` and the `path` of `&self.state.jobs`.
fn place(subject: &Subject, expression: &Expr) -> Option<(Option<usize>, String)> {
    match expression {
        Expr::Reference(it) => place(subject, &it.expr),
        Expr::Paren(it) => place(subject, &it.expr),
        Expr::Unary(it) => place(subject, &it.expr),
        Expr::Field(it) => {
            let (root, path) = place(subject, &it.base)?;
            Some((root, format!("{path}.{}", it.member.to_token_stream())))
        }
        // No lock can be cloned, so a clone is another pointer to the same one.
        Expr::MethodCall(it) if it.method == "clone" => place(subject, &it.receiver),
        Expr::Call(it) if it.func.to_token_stream().to_string().ends_with("clone") => {
            place(subject, it.args.first()?)
        }
        Expr::Path(it) => Some(match subject.outline.variable(expression) {
            Some(variable) => alias(subject, variable).unwrap_or((Some(variable), String::new())),
            None => (
                None,
                format!("{} {}", subject.body.file, it.to_token_stream()),
            ),
        }),
        _ => None,
    }
}

/// The place that a variable stands for, after `let state = &self.state`.
fn alias(subject: &Subject, variable: usize) -> Option<(Option<usize>, String)> {
    let value = subject.outline.bindings[variable].value.as_ref()?;
    let (root, path) = place(subject, value)?;
    // After `let old = node.clone(); node = next;` the two differ.
    let mut changes = (subject.outline.stores.iter()).filter(|it| it.1 > Extent::of(value));
    (!changes.any(|it| it.0 == variable || Some(it.0) == root)).then_some((root, path))
}
