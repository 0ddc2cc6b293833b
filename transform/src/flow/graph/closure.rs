//! What a closure or an `async` block captures, judged by how its body uses each variable.

use std::mem::{replace, take};

use syn::Expr;

use super::{Builder, Event, Loan, Loans, Move};
use crate::guess::methods;
use crate::ir::place::{Path, Place, Step};
use crate::ir::{Use, Var, query};

/// What the body of a closure has done so far.
#[derive(Default)]
pub struct Enclosure {
    /// In the order of their first use.
    captures: Vec<(Var, Capture)>,
    pub lent: Loans,
    /// The variables that a pattern which cannot fail moves something out of.
    pub taken_apart: Vec<Var>,
}

/// What it has done with one variable.
#[derive(Default)]
struct Capture {
    /// The parts that the body names.
    parts: Vec<Path>,
    /// `|| send(job)`: the body uses the whole variable by value.
    taken: bool,
    /// `|| async { send(job) }`: an inner closure does.
    taken_inside: bool,
    /// `|| async move { job.text.len() }`: how many of the `parts` an inner closure takes.
    parts_inside: usize,
    /// `|| job.into_text()`: it drops a part, or calls a method that seems to consume one.
    guessed: bool,
    /// `|| send(job.text)`: its uses of a field by value.
    fields: Vec<(Use, Path)>,
    /// `|| job.finish()`: it is the receiver of a call that may consume it.
    is_receiver: bool,
}

impl Builder<'_> {
    /// Notes a use if it is inside a closure, and says whether it is.
    pub(super) fn capture(&mut self, mention: Use, path: &[Step], kind: Option<&Move>) -> bool {
        let Some(Enclosure { captures, .. }) = &mut self.enclosure else {
            return false;
        };
        let index = captures.iter().take_while(|it| it.0 != mention.var).count();
        if index == captures.len() {
            captures.push((mention.var, Capture::default()));
        }
        let capture = &mut captures[index].1;
        // `|| *job.count` captures `job.count`, as far as moves go.
        let part = Path::from_iter(path.iter().take_while(|it| **it != Step::Deref).cloned());
        match (kind, path) {
            (Some(Move::Receiver), []) => capture.is_receiver = true,
            (Some(Move::Value { .. } | Move::Capture | Move::Emptied), []) => capture.taken = true,
            (Some(Move::InnerCapture), _) => capture.taken_inside = true,
            (Some(Move::CaptureOfParts), _) => capture.parts_inside += 1,
            (Some(Move::Value { .. } | Move::GuessedCapture | Move::Emptied), [_, ..])
                if part == path =>
            {
                capture.fields.push((mention, part.clone()));
            }
            _ => {}
        }
        capture.guessed |= matches!(
            kind,
            Some(Move::GuessedCapture | Move::Value { dropped: true })
        );
        capture.parts.push(part);
        true
    }

    /// The move that a call may make of its receiver.
    pub(super) fn receiver(&self, method: Option<&syn::Ident>) -> Move {
        match self.enclosure.is_some() && method.is_some_and(methods::seems_to_consume) {
            true => Move::GuessedCapture,
            false => Move::Receiver,
        }
    }

    /// The site of each capture has the closure's first mention of that variable.
    pub(super) fn closure(&mut self, expr: &Expr, body: impl FnOnce(&mut Self) -> Loans) -> Loans {
        let (before, is_move) = (self.add(Event::Pass), crate::syntax::is_move(expr));
        let outside = self.enclosure.replace(Enclosure::default());
        let (frontier, exits) = (take(&mut self.frontier), take(&mut self.exits));
        let mut loans = body(self);
        let inside = replace(&mut self.enclosure, outside).unwrap_or_default();
        (self.frontier, self.exits) = (frontier, exits);
        let mentions = query::mentions(expr);
        for (var, capture) in &inside.captures {
            match mentions.iter().find(|mention| mention.var == *var) {
                Some(&first) if is_move => loans.extend(self.moved_in(first, capture)),
                Some(&first) => {
                    loans.extend(self.captured(first, capture));
                    self.perhaps_taken(first, capture, inside.taken_apart.contains(var));
                }
                None => {}
            }
        }
        // What a `move` closure borrows is its own copy.
        let own = |loan: Loan| {
            if is_move {
                Loan::From(loan.var())
            } else {
                loan
            }
        };
        self.lend(&Vec::from_iter(inside.lent.into_iter().map(own)));
        let nodes = (before, self.add(Event::Pass));
        (self.graph.closures).extend(mentions.first().map(|&first| (first, nodes)));
        loans.extend(mentions.iter().flat_map(|it| self.copy_of(it.var)));
        loans.into_iter().map(own).collect()
    }

    /// Whether the closure captures all of the variable, or nobody could tell if it did.
    fn is_whole(&self, var: Var, capture: &Capture) -> bool {
        self.program.edition.captures_whole()
            || self.program[var].shape.is_quiet()
            || capture.parts.iter().any(Vec::is_empty)
    }

    /// What a `move` closure does to one variable when it is made.
    fn moved_in(&mut self, root: Use, capture: &Capture) -> Loans {
        if self.is_whole(root.var, capture) {
            return self.take(Place::at(root, Path::new()), Move::Capture);
        }
        self.site(
            root,
            Move::CaptureOfParts,
            Path::new(),
            capture.parts.clone(),
        );
        Loans::new()
    }

    /// The same for any other, which borrows all that it does not use by value.
    fn captured(&mut self, root: Use, capture: &Capture) -> Loans {
        if !self.is_whole(root.var, capture) {
            let takes_all = capture.guessed && capture.fields.len() == capture.parts.len();
            let borrowed = capture.parts.iter().filter(|_| !takes_all);
            let loans = borrowed.flat_map(|it| self.borrow_place(&Place::at(root, it.clone())));
            let loans = loans.collect();
            self.captured_fields(capture);
            if capture.parts_inside == capture.parts.len() {
                self.moved_in(root, capture);
            }
            return loans;
        }
        let whole = Place::at(root, Path::new());
        let loans = self.borrow_place(&whole);
        match () {
            () if capture.taken && self.enclosure.is_none() => self.take(whole, Move::Capture),
            () if capture.guessed => self.take(whole, Move::GuessedCapture),
            () if capture.taken || capture.taken_inside => self.take(whole, Move::InnerCapture),
            () => Loans::new(),
        };
        loans
    }

    /// Only types tell whether `|| job.finish()` or `|| { let Job(text) = job; }` takes anything.
    fn perhaps_taken(&mut self, root: Use, capture: &Capture, is_taken_apart: bool) {
        if self.enclosure.is_some() || capture.taken || capture.taken_inside || capture.guessed {
            return;
        }
        if is_taken_apart && !capture.parts.iter().any(Vec::is_empty) && capture.fields.is_empty() {
            self.site(root, Move::Patterned, Path::new(), capture.parts.clone());
        } else if capture.is_receiver {
            self.take(Place::at(root, Path::new()), Move::Receiver);
        }
    }

    /// A field that the closure uses by value is taken when the closure is made, unless it goes with
    /// one that is around it.
    fn captured_fields(&mut self, capture: &Capture) {
        for (root, field) in &capture.fields {
            let around = capture.fields.iter().filter(|it| field.starts_with(&it.1));
            if around
                .min_by_key(|it| it.1.len())
                .is_some_and(|it| it.0 == *root)
            {
                self.take(Place::at(*root, field.clone()), Move::VALUE);
            }
        }
    }
}
