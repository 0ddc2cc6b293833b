//! What each closure and `async` block gets of the variables that stay in the frame.
//!
//! Rust decides what a closure captures from types, which a macro does not have. So each way
//! here either lets rustc make that decision again, or does not compile if it is the wrong one.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use fixedbitset::FixedBitSet;
use syn::Expr;

use super::closures::{self, Calls, Found};
use super::facts::Facts;
use super::modes::Mode;
use crate::flow::graph::Move;
use crate::guess::methods::{self, Passing};

use crate::ir::marker::Marker;
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Shape, Use, Var, pattern, query};
use crate::syntax::tokens;
use crate::syntax::tokens::Seems;
use crate::syntax::{self, infers_parameters, is_move};

#[derive(Default)]
pub struct Captures {
    /// By the closure's first mention, and the number of closures around it.
    closures: HashMap<(Use, usize), Closure>,
    /// The sites at which a closure is made.
    pub sites: HashSet<usize>,
    /// For each site of a [`Way::Duplicated`], the uses that decide what the closure takes.
    pub replays: HashMap<usize, Vec<Usage>>,
}

#[derive(Default)]
pub struct Closure {
    /// Each with the closure's first mention of the variable.
    pub ways: Vec<(Use, Way)>,
    /// The sites of the fields that it uses by value, as in `|_| Bad(request.id)`.
    pub fields: Vec<usize>,
    /// It is made `move`, so that it owns what it is given.
    pub adds_move: bool,
    /// It is in a variable, where a call does not use it up as it would the source's.
    pub is_stored: bool,
    /// The check has it borrow these variables themselves, and not only what they point to.
    pub borrows_whole: Vec<Var>,
    /// The variables that it takes although no syntax proves that. The check moves them.
    pub guessed: Vec<Var>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Way {
    /// `|| list.len()`: its name stands for a reference, through which the closure captures as the
    /// source does.
    Lent(Reference),
    /// The same where only its uses can tell a `&` from a `&mut`: its name stands for its slot.
    Slot,
    /// The same in 2018, where the closure goes to the frame: it would capture our reference's variable.
    InFrame,
    /// `move || send(job)`, where nothing reads `job` afterwards.
    Taken,
    /// `move || show(id)`, where something does: it is a copy, unless that read cannot be reached.
    Reused,
    /// `move || println!("{id}")` likewise. The macro might ignore `id`, so rustc checks that it is `Copy`.
    Copied,
    /// `move || unknown!(job.id)` likewise. The closure is made in a match guard, where it can copy
    /// parts of a place and move none.
    Read,
    /// `move || send(job.text)`: it takes parts from a copy that is never dropped, at this site.
    Duplicated(usize),
    /// `|| send(job)`, which borrows `job` exactly if it is `Copy`.
    Used,
    /// `|| job.finish()` at these mentions, which takes `job` exactly if one of the calls consumes it.
    Receiver(Vec<Use>),
    /// `move || unknown!(job.text)`: it moves into a block that makes the closure, and that drops
    /// what is left in its turn.
    InBlock,
}

/// A `&mut` that a closure does not need would end the other borrows of its variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    Shared,
    Mutable,
    /// Mutable only if the variable is a `&mut` itself.
    ByType,
}

impl Captures {
    pub fn of(&self, closure: &Expr, depth: usize) -> Option<&Closure> {
        self.closures
            .get(&(*query::mentions(closure).first()?, depth))
    }

    pub fn all(&self) -> impl Iterator<Item = &Closure> {
        self.closures.values()
    }

    pub fn leftovers(&self) -> impl Iterator<Item = Var> {
        self.all().flat_map(|closure| closure.those(&Way::InBlock))
    }

    /// The sites that need a drop flag.
    pub fn flagged(&self) -> Vec<usize> {
        let fields = self.all().flat_map(|closure| &closure.fields);
        fields.chain(self.replays.keys()).copied().collect()
    }
}

impl Closure {
    /// The variables that it gets in this way.
    pub fn those(&self, way: &Way) -> impl Iterator<Item = Var> {
        (self.ways.iter()).filter_map(move |(mention, other)| (other == way).then_some(mention.var))
    }
}

/// One variable that a closure names.
struct Captured<'a> {
    first: Use,
    usages: Vec<&'a Usage>,
    /// The sites at which the closure may take something of it.
    sites: Vec<usize>,
}

impl Facts<'_> {
    /// The variables that must stay in the frame, for the sake of a [`Way::InBlock`].
    pub fn wanted_as_variables(&self, closures: &[Found]) -> FixedBitSet {
        let mut wanted = FixedBitSet::with_capacity(self.program.variables.len());
        for &Found { expr, .. } in closures {
            // With no label after the closure, what it leaves of a variable can stay on the stack.
            let made = self.nodes_of(expr).1;
            let meets_label = |var: Var| {
                let mut labels = self.program[var]
                    .scope
                    .iter()
                    .flat_map(|scope| scope.labels.clone());
                labels.any(|label| self.graph.reaches(made, self.graph.labels[&label]))
            };
            let all = self.named_by(expr);
            if all.iter().any(|captured| {
                self.is_opaque_to(expr, captured)
                    && (self.can_go_in_block(expr, captured)
                        || self.may_name_a_part(expr, captured))
                    && meets_label(captured.first.var)
            }) {
                wanted.extend(all.iter().map(|captured| captured.first.var.0));
            }
        }
        wanted
    }

    pub fn captures(&self, closures: &[Found], modes: &[Mode]) -> syn::Result<Captures> {
        let mut captures = Captures::default();
        for found in closures {
            let Some(&key) = query::mentions(found.expr).first() else {
                continue;
            };
            captures.sites.extend(self.sites_of(found.expr));
            let is_framed = |captured: &Captured| {
                modes[captured.first.var.0] == Mode::InPlace
                    && !captured
                        .usages
                        .iter()
                        .any(|usage| usage.around.in_own_guard)
            };
            let (framed, direct): (Vec<_>, Vec<_>) =
                self.named_by(found.expr).into_iter().partition(is_framed);
            let closure = match is_move(found.expr) {
                true => self.owning(found.expr, &framed)?,
                false => self.borrowing(found, &framed, &direct),
            };
            for (first, way) in &closure.ways {
                if let Way::Duplicated(site) = way {
                    let usages = self.usages.within(found.expr, first.var);
                    captures
                        .replays
                        .insert(*site, usages.into_iter().cloned().collect());
                }
            }
            let is_indirect =
                |way: &Way| matches!(way, Way::Lent(_) | Way::Slot | Way::InFrame | Way::Used);
            let indirect = closure.ways.iter().filter(|(_, way)| is_indirect(way));
            self.inner(
                found.expr,
                1,
                &Vec::from_iter(indirect.map(|(first, _)| first.var)),
                &mut captures,
            );
            captures.closures.insert((key, 0), closure);
        }
        Ok(captures)
    }

    /// A `move` closure inside another must get the value, and not our reference to it.
    fn inner(&self, outer: &Expr, depth: usize, indirect: &[Var], captures: &mut Captures) {
        for expr in closures::inside(outer)
            .into_iter()
            .filter(|_| !indirect.is_empty())
        {
            let Some(&key) = query::mentions(expr).first() else {
                continue;
            };
            if !is_move(expr) {
                self.inner(expr, depth + 1, indirect, captures);
                continue;
            }
            let named = closures::captured(self.program, expr, 0).into_iter();
            let ways = named
                .filter(|first| indirect.contains(&first.var))
                .map(|first| {
                    let names_whole = self
                        .usages
                        .within(expr, first.var)
                        .into_iter()
                        .any(|usage| self.names_whole(usage));
                    (first, if names_whole { Way::Taken } else { Way::Read })
                });
            captures.closures.insert(
                (key, depth),
                Closure {
                    ways: ways.collect(),
                    ..Closure::default()
                },
            );
        }
    }

    fn nodes_of(&self, closure: &Expr) -> (usize, usize) {
        let first = query::mentions(closure).first().copied();
        first
            .and_then(|first| self.graph.closures.get(&first).copied())
            .unwrap_or_default()
    }

    fn sites_of(&self, closure: &Expr) -> Range<usize> {
        let (before, after) = self.nodes_of(closure);
        let position = |node| self.graph.sites.partition_point(|site| site.node < node);
        position(before)..position(after)
    }

    fn named_by(&self, closure: &Expr) -> Vec<Captured<'_>> {
        let sites = self.sites_of(closure);
        let captured = |first: Use| Captured {
            first,
            usages: self.usages.within(closure, first.var),
            sites: sites
                .clone()
                .filter(|&site| {
                    self.moving[site] && self.graph.sites[site].mention.var == first.var
                })
                .collect(),
        };
        closures::captured(self.program, closure, 0)
            .into_iter()
            .map(captured)
            .collect()
    }

    /// Whether this use makes a `move` closure take all of the variable: `job`, and not `job.text`.
    fn names_whole(&self, usage: &Usage) -> bool {
        let shape = &self.program[usage.place.root.var].shape;
        match &usage.how {
            How::Tokens => false,
            _ if self.program.edition.captures_whole() || shape.is_reference() => true,
            How::Matched { patterns, .. } => {
                usage.place.path.is_empty()
                    && patterns.iter().any(|pat| pattern::simple(pat).is_some())
            }
            How::Base(..) => false,
            _ => usage.place.path.is_empty(),
        }
    }

    /// Whether only rustc can tell what a `move` closure leaves of a variable whose drop can be seen.
    fn is_opaque_to(&self, closure: &Expr, captured: &Captured) -> bool {
        let (variable, usages) = (&self.program[captured.first.var], &captured.usages);
        if is_move(closure) {
            let is_taken = captured
                .sites
                .iter()
                .any(|&site| !self.graph.sites[site].is_partial());
            return is_taken
                && !variable.is_quiet()
                && !usages.iter().any(|usage| self.names_whole(usage));
        }
        let may_change = |expr: &Expr| match self.program.marker(expr).as_deref() {
            Some(Marker::Unknown(unknown)) => {
                tokens::seems(
                    unknown.call.tokens.clone(),
                    &variable.ident,
                    &methods::seems_to_read,
                ) != Seems::Read
            }
            _ => false,
        };
        query::contains(closure, may_change)
            && !variable.shape.is_copy()
            && !variable.shape.is_reference()
    }

    /// Whether the closure has `unknown!(job.text)`, or a pattern such as `Job(0, text, ..)`.
    fn may_name_a_part(&self, closure: &Expr, captured: &Captured) -> bool {
        let may_be_struct = |usage: &&Usage| matches!(&usage.how, How::Matched { patterns, .. } if !patterns.iter().any(pattern::names_variant));
        let mut found = captured.usages.iter().any(may_be_struct);
        query::each(closure, &mut |expr| {
            if let Some(Marker::Unknown(unknown)) = self.program.marker(expr).as_deref() {
                found |= tokens::names_field(
                    unknown.call.tokens.clone(),
                    &self.program[captured.first.var].ident,
                );
            }
        });
        found
    }

    fn can_go_in_block(&self, closure: &Expr, captured: &Captured) -> bool {
        let ((before, after), var) = (self.nodes_of(closure), captured.first.var);
        // The block drops its variables youngest first, so none may end before another.
        let has_others = closures::captured(self.program, closure, 0)
            .iter()
            .any(|other| {
                self.program[other.var].age() > self.program[var].age()
                    && !self.program[other.var].shape.has_no_drop()
            });
        // A call that has been begun on it points to its slot.
        let is_receiver = self
            .program
            .variables
            .iter()
            .any(|call| call.begun_on.contains(&var));
        if is_receiver || has_others && self.may_end_early.contains(var.0) {
            return false;
        }
        if is_move(closure) {
            // In a block of ours, `|item| ..` is not told the type of `item`. So it goes there only if it must.
            return self.may_name_a_part(closure, captured) || !infers_parameters(closure);
        }
        self.program[var].role != Role::View
            && self.program[var].scope.is_some()
            && !infers_parameters(closure)
            && self.is_whole(before, var)
            && !self.liveness.is_live(after, var)
            && !self.held_at(before, self.program.vars()).contains(var.0)
    }

    fn owning(&self, expr: &Expr, framed: &[Captured]) -> syn::Result<Closure> {
        let mut closure = Closure::default();
        for captured in framed {
            let whole = || {
                captured
                    .usages
                    .iter()
                    .filter(|usage| self.names_whole(usage))
            };
            let is_evident = whole().any(|usage| !usage.around.in_macro);
            let way = match captured.sites.first() {
                _ if self.program[captured.first.var].role == Role::View => Way::Read,
                _ if self.program[captured.first.var].shape.is_copy() => Way::Copied,
                Some(&site) if self.graph.sites[site].is_partial() => Way::Duplicated(site),
                Some(_)
                    if self.is_opaque_to(expr, captured)
                        && self.can_go_in_block(expr, captured) =>
                {
                    Way::InBlock
                }
                Some(_)
                    if self.is_opaque_to(expr, captured)
                        && self.may_name_a_part(expr, captured) =>
                {
                    let message = "`#[suspend]` cannot tell what this closure takes of the variable: move that part out with `let` first";
                    return Err(syn::Error::new(
                        self.program.span_of(captured.first),
                        message,
                    ));
                }
                Some(_) => Way::Taken,
                None if is_evident => Way::Reused,
                None if whole().next().is_some() => Way::Copied,
                None => Way::Read,
            };
            // That `move || pair.0` takes all of `pair` is true only if the edition is 2018.
            let is_certain = whole().any(|usage| {
                !usage.around.in_macro
                    && usage.place.path.is_empty()
                    && !matches!(usage.how, How::Matched { .. } | How::Base(..))
            });
            let is_guess = !is_evident || self.program.edition.captures_whole() && !is_certain;
            closure
                .guessed
                .extend((way == Way::Taken && is_guess).then_some(captured.first.var));
            closure.ways.push((captured.first, way));
        }
        Ok(closure)
    }

    fn borrowing(&self, found: &Found, framed: &[Captured], direct: &[Captured]) -> Closure {
        let mut closure = Closure {
            is_stored: found.stored.is_some(),
            ..Closure::default()
        };
        // With other things to drop beside a receiver, only rustc knows their order.
        let takes_more = framed.iter().chain(direct).any(|captured| {
            let is_value = |usage: &&Usage| matches!(usage.how, How::Value | How::Matched { .. });
            !self.program[captured.first.var].is_quiet() && captured.usages.iter().any(is_value)
        });
        let calls = if takes_more && found.stored.is_some_and(|var| self.has_last_call(var)) {
            Calls::Once
        } else {
            found.calls
        };
        let rebound: Option<Vec<_>> = direct
            .iter()
            .map(|captured| self.survives_move(captured))
            .collect();
        for captured in framed {
            let (first, mut way) = (captured.first, self.lent(captured));
            let has_inner_move = captured.usages.iter().any(|usage| usage.around.inner_move);

            let can_go_in_block =
                || direct.is_empty() && self.can_go_in_block(found.expr, captured);
            let mut fields = Vec::new();
            for &site in &captured.sites {
                match &self.graph.sites[site].kind {
                    // rustc cannot yet say of a block in the same function that it is not `Copy`.
                    Move::Capture | Move::InnerCapture
                        if self.program[first.var].is_async_block() =>
                    {
                        way = Way::Taken
                    }
                    Move::Capture | Move::InnerCapture | Move::GuessedCapture => way = Way::Used,
                    Move::Value { .. } if !has_inner_move => fields.push(site),
                    Move::Patterned
                        if rebound.is_some() && captured.usages.iter().all(only_moves) =>
                    {
                        way = Way::Duplicated(site)
                    }
                    Move::Receiver
                        if !has_inner_move
                            && calls != Calls::Often
                            && (rebound.is_some() || calls == Calls::Once) =>
                    {
                        way = self
                            .undecided_calls(found.expr, first.var)
                            .map_or(way, Way::Receiver);
                    }
                    Move::Value { .. } | Move::Patterned if can_go_in_block() => way = Way::InBlock,
                    _ => {}
                }
            }
            if matches!(way, Way::Lent(_) | Way::Slot | Way::InFrame)
                && self.is_opaque_to(found.expr, captured)
                && can_go_in_block()
            {
                way = Way::InBlock;
            }
            let is_value = |usage: &&Usage| {
                matches!(usage.how, How::Value) && usage.place.is_whole() && !usage.around.in_macro
            };
            closure.guessed.extend(
                (way == Way::Used && !captured.usages.iter().any(is_value)).then_some(first.var),
            );
            closure.fields.extend(
                fields
                    .into_iter()
                    .filter(|_| matches!(way, Way::Lent(_) | Way::Slot)),
            );
            closure.ways.push((first, way));
        }
        let wants_move = |way: &Way| match way {
            Way::Receiver(_) => calls != Calls::Once,
            way => matches!(way, Way::Duplicated(_) | Way::InFrame),
        };
        if let Some(rebound) =
            rebound.filter(|_| closure.ways.iter().any(|(_, way)| wants_move(way)))
        {
            closure.adds_move = true;
            closure.ways.extend(rebound.into_iter().flatten());
        }
        // In the source, `|| peer.name()` may outlive the variable `peer`, if that is a reference.
        let holds_slot = |way: &Way| {
            matches!(way, Way::Receiver(_) | Way::Slot)
                || closure.adds_move && matches!(way, Way::Lent(_) | Way::Used)
        };
        let in_doubt = closure
            .ways
            .iter()
            .filter(|(first, way)| holds_slot(way) && !self.program[first.var].shape.is_closed());
        closure.borrows_whole = in_doubt.map(|(first, _)| first.var).collect();
        closure
    }

    /// Whether the variable is called at a place after which nothing reads it.
    fn has_last_call(&self, var: Var) -> bool {
        let mut sites = self.graph.sites.iter().zip(&self.moving);
        sites.any(|(site, &moves)| {
            moves
                && site.mention.var == var
                && self.usages.get(site.mention).is_some_and(|usage| {
                    matches!(usage.how, How::Receiver(None)) && usage.around.closures == 0
                })
        })
    }

    fn lent(&self, captured: &Captured) -> Way {
        let variable = &self.program[captured.first.var];
        let mut unclear = captured
            .usages
            .iter()
            .filter(|usage| !usage.only_reads() && !matches!(usage.how, How::Tokens))
            .peekable();
        let is_fixed = variable.role == Role::View
            || !variable.mutable
                && variable.is_quiet()
                && !matches!(variable.shape, Shape::Unique(_));
        let is_call =
            |usage: &&Usage| matches!(usage.how, How::Receiver(_)) && usage.place.is_whole();
        match () {
            () if self.program.edition.captures_whole() => Way::InFrame,
            () if is_fixed || unclear.peek().is_none() => Way::Lent(Reference::Shared),
            () if variable.shape.is_reference() || !unclear.all(is_call) => {
                Way::Lent(Reference::Mutable)
            }
            () if variable.mutable
                && captured.usages.iter().all(|usage| usage.place.is_whole()) =>
            {
                Way::Slot
            }
            () if variable.mutable => Way::Lent(Reference::Mutable),
            () => Way::Lent(Reference::ByType),
        }
    }

    /// How a closure still gets the same of a variable on the stack once it is `move`, if it can.
    #[expect(clippy::option_option, reason = "most need nothing done")]
    fn survives_move(&self, captured: &Captured) -> Option<Option<(Use, Way)>> {
        let (variable, mut usages) = (&self.program[captured.first.var], captured.usages.iter());
        let is_value = |usage: &&Usage| matches!(usage.how, How::Value) && usage.place.is_whole();
        if !variable.mutable
            && (variable.shape.is_copy()
                || !variable.shape.is_reference() && usages.clone().any(is_value))
        {
            return Some(None);
        }
        let reads = |usage: &&Usage| matches!(usage.how, How::Shared | How::Formatted);
        usages
            .all(reads)
            .then_some(Some((captured.first, Way::Lent(Reference::Shared))))
    }

    /// The receivers of the calls that may consume the variable, if rustc can be asked about each.
    fn undecided_calls(&self, closure: &Expr, var: Var) -> Option<Vec<Use>> {
        let mut receivers = Vec::new();
        for call in closures::calls_on(closure, var) {
            let (receiver, method, arguments) = syntax::call::call_parts(call)?;
            if methods::passing(self.program, receiver, method) != Passing::Borrows {
                let mention = Use::of(receiver)?;
                if arguments.into_iter().any(infers_parameters)
                    || self.usages.get(mention)?.around.closures > 1
                {
                    return None;
                }
                receivers.push(mention);
            }
        }
        Some(receivers)
    }
}

/// Whether it is a pattern without `ref`, for which a closure takes the same with `move` or without.
fn only_moves(usage: &&Usage) -> bool {
    matches!(&usage.how, How::Matched { patterns, .. } if usage.place.is_whole() && !patterns.iter().any(pattern::borrows))
}
