//! Patterns: what they read of a matched place, and what they move out of it.

use std::mem::{replace, take};
use std::rc::Rc;

use syn::{Expr, Pat};

use super::{Builder, Loan, Loans, Move};
use crate::ir::pattern;
use crate::ir::place::{Path, Place, Step};

type Matched = Result<Place, Loans>;

impl Builder<'_> {
    /// `let pat = value;`
    pub(super) fn destructure(&mut self, pat: &Pat, value: &Expr) {
        let matched = self.locate(value);
        // No variant is tested, so only the bindings are read.
        self.inspect(&matched, pattern::parts(pat, !pattern::borrows(pat)));
        self.note_taken_apart(&matched, pat);
        let emptied = self.enter(&matched, pat, None);
        self.note_emptied(&matched, emptied);
    }

    /// Goes on where the pattern matches, and gives the nodes after which it has not.
    pub(super) fn test(&mut self, pat: &Pat, value: &Expr) -> Vec<usize> {
        let matched = self.locate(value);
        self.inspect(&matched, pattern::parts(pat, false));
        let tested = self.frontier.clone();
        let emptied = self.enter(&matched, pat, Some(0)) && pattern::misses_only_none(pat);
        let entered = replace(&mut self.frontier, tested);
        if let (Ok(place), true) = (&matched, emptied) {
            self.take(place.clone(), Move::Emptied);
        }
        self.note_emptied(&matched, emptied);
        replace(&mut self.frontier, entered)
    }

    pub(super) fn choice(
        &mut self,
        scrutinee: &Expr,
        arms: &[(&Pat, Option<&Expr>)],
        mut body: impl FnMut(&mut Self, usize) -> Loans,
    ) -> Loans {
        let matched = self.locate(scrutinee);
        let (mut ends, mut loans, mut emptied) = (Vec::new(), Loans::new(), true);
        for (index, (pat, guard)) in arms.iter().enumerate() {
            // A `match` with one arm tests no variant, which matters to what a closure captures.
            let is_let = self.enclosure.is_some()
                && arms.len() == 1
                && !pattern::borrows(pat)
                && !pattern::chooses_bindings(pat);
            self.inspect(&matched, pattern::parts(pat, is_let));
            if is_let {
                self.note_taken_apart(&matched, pat);
            }
            let mut missed = self.frontier.clone();
            if let Some(guard) = guard {
                // The guard sees the bindings before they are made.
                self.bind(pat, &[]);
                missed.extend(self.condition(guard));
            }
            emptied &=
                self.enter(&matched, pat, (arms.len() > 1).then_some(index)) && guard.is_none();
            loans.extend(body(self, index));
            ends.extend(take(&mut self.frontier));
            self.join(missed);
        }
        self.note_emptied(&matched, emptied);
        self.frontier.clear();
        self.join(ends);
        loans
    }

    fn inspect(&mut self, matched: &Matched, parts: Vec<Path>) {
        let Ok(place) = matched else { return };
        for part in parts {
            self.read(place.root, within(place, &part));
        }
    }

    fn note_taken_apart(&mut self, matched: &Matched, pat: &Pat) {
        if let (Ok(place), Some(enclosure)) = (matched, &mut self.enclosure)
            && !pattern::moved_by(pat).is_empty()
        {
            enclosure.taken_apart.push(place.root.var);
        }
    }

    fn note_emptied(&mut self, matched: &Matched, emptied: bool) {
        if let (Ok(place), true) = (matched, emptied) {
            self.graph.emptied.insert(place.root);
        }
    }

    /// Makes the bindings of a pattern that has matched. Says whether it leaves nothing behind.
    /// It is that of an `arm` unless it cannot fail.
    fn enter(&mut self, matched: &Matched, pat: &Pat, arm: Option<usize>) -> bool {
        let place = match matched {
            Ok(place) => place,
            Err(loans) => {
                self.bind(pat, loans);
                return false;
            }
        };
        let mut loans = self.copy_of(place.root.var);
        if pattern::borrows(pat) {
            self.graph.borrows.insert(place.root);
            loans.push(Loan::Of(place.root.var));
        }
        let moves = self.can_move(place)
            && self.follows(place.root.var)
            && !self.program[place.root.var].shape.is_reference();
        if moves {
            self.moves_of(place, pat, arm);
        }
        let emptied = moves && place.is_whole() && pattern::is_complete(self.program, pat);
        if emptied {
            self.take(place.clone(), Move::Emptied);
        }
        self.bind(pat, &loans);
        emptied && self.enclosure.is_none()
    }

    fn moves_of(&mut self, place: &Place, pat: &Pat, arm: Option<usize>) {
        let (before, mut ends) = (self.frontier.clone(), Vec::new());
        let is_mutable = self.program[place.root.var].mutable;
        for (alternative, pat) in pattern::alternatives(pat).into_iter().enumerate() {
            self.frontier = before.clone();
            let outer = (Rc::new(pattern::bare(pat).clone()), place.path.len());
            for (path, part) in pattern::groups(self.program, pat, is_mutable, arm.is_some()) {
                let (path, inner) = (within(place, &path), pattern::parts(part, true));
                let takes = inner.iter().map(|it| [&path[..], it].concat()).collect();
                let (pat, case) = (Box::new(part.clone()), (arm.unwrap_or(0), alternative));
                let outer = outer.clone();
                self.site(place.root, Move::Pattern { case, pat, outer }, path, takes);
            }
            ends.extend(take(&mut self.frontier));
        }
        self.join(ends);
    }

    pub(super) fn bind(&mut self, pat: &Pat, loans: &[Loan]) {
        for var in pattern::bindings(pat) {
            self.define(var, loans);
        }
    }
}

/// The path of a part of the place. Past an index, parts are not told apart.
fn within(place: &Place, part: &[Step]) -> Path {
    match place.indexed {
        true => place.path.clone(),
        false => [&place.path, part].concat(),
    }
}
