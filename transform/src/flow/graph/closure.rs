//! What a closure or an `async` block captures, judged by how its body uses each variable.

use syn::Expr;

use super::{Builder, Event, Loan, Loans, Move};
use crate::guess::methods;
use crate::ir::place::{Path, Place, Step};
use crate::ir::query;
use crate::ir::{Use, Var};

/// What the body of a closure has done so far.
#[derive(Default)]
pub struct Enclosure {
    captures: Vec<Capture>,
    pub lent: Loans,
    /// The variables that a pattern which cannot fail moves something out of.
    pub taken_apart: Vec<Var>,
}

struct Capture {
    var: Var,
    /// The parts that the body names.
    parts: Vec<Path>,
    /// The body uses the whole variable by value.
    taken: bool,
    /// It does so itself, and not only in an inner closure.
    taken_directly: bool,
    /// It drops a part, or calls a method that seems to consume the variable or a part.
    guessed: bool,
    /// Its uses of a field by value, each with its position among the parts.
    fields: Vec<(Use, usize)>,
    /// It is the receiver of a call that may consume it.
    is_receiver: bool,
}

impl Builder<'_> {
    /// Notes a use if it is inside a closure, and says whether it is.
    pub(super) fn capture(&mut self, mention: Use, path: &[Step], kind: Option<&Move>) -> bool {
        let Some(Enclosure { captures, .. }) = &mut self.enclosure else {
            return false;
        };
        let index = captures
            .iter()
            .position(|capture| capture.var == mention.var)
            .unwrap_or_else(|| {
                captures.push(Capture {
                    var: mention.var,
                    parts: Vec::new(),
                    taken: false,
                    taken_directly: false,
                    guessed: false,
                    fields: Vec::new(),
                    is_receiver: false,
                });
                captures.len() - 1
            });
        let capture = &mut captures[index];
        capture.parts.push(
            path.iter()
                .take_while(|step| **step != Step::Deref)
                .cloned()
                .collect(),
        );
        let is_value = matches!(kind, Some(Move::Value { .. }));
        if (is_value || matches!(kind, Some(Move::GuessedCapture | Move::Emptied)))
            && !path.is_empty()
            && !path.contains(&Step::Deref)
        {
            capture.fields.push((mention, capture.parts.len() - 1));
        }
        capture.is_receiver |= path.is_empty() && matches!(kind, Some(Move::Receiver));
        capture.taken_directly |=
            path.is_empty() && (is_value || matches!(kind, Some(Move::Capture | Move::Emptied)));
        capture.taken |= capture.taken_directly || matches!(kind, Some(Move::InnerCapture));
        capture.guessed |= matches!(
            kind,
            Some(Move::GuessedCapture | Move::Value { dropped: true })
        );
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
    pub(super) fn closure(&mut self, expr: &Expr) -> Loans {
        let before = self.add(Event::Pass);
        let outside = self.enclosure.replace(Enclosure::default());
        let (frontier, exits) = (
            std::mem::take(&mut self.frontier),
            std::mem::take(&mut self.exits),
        );
        let (moves, mut loans) = match expr {
            Expr::Closure(closure) => (closure.capture.is_some(), self.value(&closure.body)),
            Expr::Async(block) => (block.capture.is_some(), self.plain_block(&block.block)),
            _ => (false, Loans::new()),
        };
        let inside = std::mem::replace(&mut self.enclosure, outside).unwrap_or_default();
        (self.frontier, self.exits) = (frontier, exits);
        let mentions = query::mentions(expr);
        for capture in inside.captures {
            let first = mentions.iter().find(|mention| mention.var == capture.var);
            let Some(&first) = first else { continue };
            loans.extend(self.captured(first, &capture, moves));
            if moves || self.enclosure.is_some() || capture.taken || capture.guessed {
                continue;
            }
            let whole = Place {
                root: first,
                path: Vec::new(),
                indexed: false,
            };
            if inside.taken_apart.contains(&capture.var)
                && !capture.parts.iter().any(Vec::is_empty)
                && capture.fields.is_empty()
            {
                self.site(first, Move::Patterned, Vec::new(), capture.parts.clone());
            } else if capture.is_receiver {
                self.take(whole, Move::Receiver);
            }
        }
        // What a `move` closure borrows is its own copy.
        let own = |loan: Loan| if moves { Loan::From(loan.var()) } else { loan };
        self.lend(&Vec::from_iter(inside.lent.into_iter().map(own)));
        let after = self.add(Event::Pass);
        self.graph
            .closures
            .extend(mentions.first().map(|&first| (first, (before, after))));
        loans.extend(
            mentions
                .iter()
                .flat_map(|mention| self.copy_of(mention.var)),
        );
        loans.into_iter().map(own).collect()
    }

    fn captured(&mut self, root: Use, capture: &Capture, moves: bool) -> Loans {
        let whole = Place {
            root,
            path: Vec::new(),
            indexed: false,
        };
        let shape = &self.program[root.var].shape;
        let is_whole = self.program.edition.captures_whole()
            || shape.is_quiet()
            || capture.parts.iter().any(Vec::is_empty);
        if moves && is_whole {
            return self.take(whole, Move::Capture);
        }
        if moves {
            self.site(
                root,
                Move::CaptureOfParts,
                Vec::new(),
                capture.parts.clone(),
            );
            return Loans::new();
        }
        if !is_whole && capture.guessed && capture.fields.len() == capture.parts.len() {
            self.captured_fields(capture);
            return Loans::new();
        }
        let parts = if is_whole {
            vec![Vec::new()]
        } else {
            capture.parts.clone()
        };
        let loans = parts
            .into_iter()
            .flat_map(|path| {
                self.borrow_place(&Place {
                    path,
                    ..whole.clone()
                })
            })
            .collect();
        if !is_whole {
            self.captured_fields(capture);
        } else if capture.guessed || capture.taken {
            let kind = match () {
                () if capture.taken_directly && self.enclosure.is_none() => Move::Capture,
                () if capture.guessed => Move::GuessedCapture,
                () => Move::InnerCapture,
            };
            self.take(whole, kind);
        }
        loans
    }

    /// A field that the closure uses by value is taken when the closure is made. If it uses what
    /// is around that field too, it takes all of that.
    fn captured_fields(&mut self, capture: &Capture) {
        let mut taken: Vec<&Path> = Vec::new();
        for &(root, index) in &capture.fields {
            let around =
                (capture.parts.iter()).filter(|other| capture.parts[index].starts_with(other));
            let Some(path) = around
                .min_by_key(|path| path.len())
                .filter(|path| !taken.contains(path))
            else {
                continue;
            };
            taken.push(path);
            let field = Place {
                root,
                path: path.clone(),
                indexed: false,
            };
            self.take(field, Move::Value { dropped: false });
        }
    }
}
