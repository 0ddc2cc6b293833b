//! The notes that belong to no one body: on futures that macros wrote, on what could not be judged,
//! and on allowances that do nothing.

use super::guards::Guard;
use super::note::{Note, Topic};
use super::subject::{Subject, Subjects};
use crate::facts::{Place, Stray, in_bytes, types};
use crate::source::{Extent, Source, Unread, lists};

/// What a run is to vouch for.
pub struct Gate<'a> {
    /// Every body.
    pub subjects: &'a Subjects<'a>,
    /// Every file.
    pub sources: &'a [Source],
    /// The kinds of note that fail it.
    pub denied: &'a [Topic],
    /// A larger future gets a note.
    pub max_bytes: u64,
}

/// A note, and the position of its file.
pub type Remark = (usize, Note);

impl Gate<'_> {
    /// What is missing to judge one body.
    pub fn of_body(&self, subject: &Subject) -> Vec<Remark> {
        let (title, function) = (subject.title(), subject.body.function);
        let place = subject.place(Extent::of(&function.item.sig.ident));
        let mut remarks = Vec::new();
        if let Err(error) = subject.machine() {
            let topics = if subject.has_types() {
                "cancel"
            } else {
                "blocking cancel guard send size"
            };
            remarks.extend(self.unjudged(
                place,
                topics,
                &title,
                &format!("it has no machine of ours ({error})"),
            ));
        }
        let Some(facts) = subject.facts.filter(|_| subject.has_types()) else {
            return remarks;
        };
        if facts.bytes().is_none() && facts.least_bytes() <= self.max_bytes {
            let why = format!(
                "this build has no instance of it. It has at least {}",
                in_bytes(facts.least_bytes())
            );
            remarks.extend(self.unjudged(place, "size", &title, &why));
        }
        if facts.send.is_none() && facts.send_depends_on.is_empty() && !function.hides_its_future()
        {
            let why = facts
                .unasked
                .as_deref()
                .unwrap_or("rustc could not be asked whether it is `Send`");
            remarks.extend(self.unjudged(place, "send", &title, why));
        }
        remarks
    }

    /// What a macro in a file hides. Under `--rustc`, what needs only types is judged all the same.
    pub fn of_macro(&self, file: usize, unread: &Unread) -> Option<Remark> {
        let (topics, why) = match self.subjects.report {
            Some(report) if unread.is_whole && report.strays.is_empty() => return None,
            Some(_) => ("blocking cancel", "macros are not expanded"),
            None => (
                "blocking cancel guard send size",
                "macros are not expanded, and there is no --rustc",
            ),
        };
        let extent = unread.span.into();
        self.unjudged(Place { file, extent }, topics, &unread.what, why)
    }

    /// The notes on a future that rustc lists and the source does not show.
    pub fn of_stray(&self, stray: &Stray, forbidden: &[String]) -> Vec<Remark> {
        let title = format!("`{}`, which a macro wrote,", types::short(&stray.name));
        let Place { file, extent } = stray.place;
        let (mut notes, mut remarks) = (Vec::new(), Vec::new());
        if stray.bytes > self.max_bytes {
            let bound = if stray.is_exact { "" } else { "at least " };
            let message = format!("{title} is {bound}{}", in_bytes(stray.bytes));
            let help = "Keep its large values on the heap, in a `Vec` or a `Box`.";
            notes.push(Note::new(Topic::Size, extent, message, help));
        } else if !stray.is_exact {
            remarks.extend(self.unjudged(
                stray.place,
                "size",
                &title,
                "this build has no instance of it",
            ));
        }
        for ty in &stray.types {
            let message = format!("{title} holds `{}` across an await", types::short(ty));
            if let Some(guard) = Guard::by_type(ty, forbidden) {
                notes.push(guard.note(extent, message.clone()));
            }
            if ["std::rc::Rc<", "std::sync::MutexGuard<", "*"]
                .iter()
                .any(|it| ty.starts_with(it))
            {
                let help = "End that value's scope with a block before the await.";
                notes.push(Note::new(
                    Topic::Send,
                    extent,
                    message + ", so it is not `Send`",
                    help,
                ));
            }
        }
        // A block is judged with the function that awaits it, or by the `spawn` that takes it.
        if stray.name.starts_with("{async fn") && notes.iter().all(|it| it.topic != Topic::Send) {
            remarks.extend(self.unjudged(
                stray.place,
                "send",
                &title,
                "rustc could not be asked whether it is `Send`",
            ));
        }
        notes.retain(|note| !note.is_allowed(self.sources, file));
        remarks.extend(notes.into_iter().map(|note| (file, note)));
        remarks
    }

    /// A note, if one of the `topics` is denied, and not allowed at this place.
    fn unjudged(&self, place: Place, topics: &str, what: &str, why: &str) -> Option<Remark> {
        let allows = |name: &str| self.sources[place.file].allows(name, place.extent.line());
        let denied = self.denied.iter().map(|it| it.name());
        let open = Vec::from_iter(denied.filter(|name| lists(topics, name) && !allows(name)));
        let message = format!("{what} is not judged for {}: {why}", super::listed(&open));
        let help = "Check it yourself, and write `// unawait: allow(unjudged) REASON` above it.";
        let note = Note::new(Topic::Unjudged, place.extent, message, help);
        (!open.is_empty() && !allows("unjudged")).then_some((place.file, note))
    }

    /// The comments of a file that have allowed nothing. Ask this last.
    pub fn of_allowances(&self, file: usize) -> Vec<Remark> {
        let source = &self.sources[file];
        let is_compiled = |function| {
            self.subjects
                .all
                .iter()
                .any(|it| std::ptr::eq(it.body.function, function))
        };
        let remark = |it: &crate::source::Allowance| {
            let (extent, name) = (it.comment.filter(|_| !it.is_used.get())?, it.name.as_str());
            let mut functions = source.functions.iter().chain(&source.plain);
            let is_off = functions.any(|function| {
                let lines = function.lines();
                lines.start() <= it.lines.end()
                    && it.lines.start() <= lines.end()
                    && !is_compiled(function)
            });
            let fault = match Topic::ALL.into_iter().find(|topic| topic.name() == name) {
                None => "names no kind of note",
                Some(_) if !it.is_valid => "gives no reason, so it does not count",
                // Another run, with other flags, may need it.
                Some(Topic::Unjudged) => return None,
                Some(Topic::Size) if !self.denied.contains(&Topic::Size) => return None,
                Some(Topic::Size | Topic::Send | Topic::Destructor)
                    if self.subjects.report.is_none() =>
                {
                    return None;
                }
                Some(_) if is_off => return None,
                Some(_) => "covers no note",
            };
            let help = "`// unawait: allow(KIND) REASON` covers its own line, or from a line of its \
                        own the next statement or item. Mend it, or delete it.";
            Some((
                file,
                Note::new(
                    Topic::Allowance,
                    extent,
                    format!("`allow({name})` {fault}"),
                    help,
                ),
            ))
        };
        source.allowances.iter().filter_map(remark).collect()
    }
}
