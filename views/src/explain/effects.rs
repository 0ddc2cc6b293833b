//! Carries what a function does, such as to block or to take a lock, up to all that call it.

use std::collections::VecDeque;
use std::mem::discriminant;

use super::calls::{Calls, Step};
use super::note::{Note, Topic};
use super::origins::{Origin, Sought};
use super::subject::Subject;
use crate::source::Extent;

/// Calls on `self.left` and `self.right` would double a function's effects at each level.
const MAX_EFFECTS: usize = 64;
/// A longer way is told by its ends.
const MAX_WAY: usize = 8;

/// What a call does.
#[derive(Clone, PartialEq)]
pub enum Deed {
    /// It blocks the thread.
    Blocks,
    /// It takes a lock.
    Locks { is_shared: bool },
    /// It takes data out of a source.
    Takes,
    /// It does that, and this variable or expression holds the data across the await at this line.
    Holds(String, usize),
    /// It reads or writes piece by piece, and only its future knows how far it came.
    Piecemeal,
    /// Its future owns a message until that is sent.
    Sends,
}

/// A deed, as one function sees it.
#[derive(Clone)]
pub struct Effect<'a> {
    /// What is done.
    pub deed: Deed,
    /// To what, in the variables of the function that sees it.
    pub origin: Origin,
    /// The call that does it.
    pub cause: Step<'a>,
    /// How many calls away that is.
    pub depth: usize,
    /// The bodies that lead there.
    pub way: Vec<&'a Subject<'a>>,
}

/// The effects of one kind that each function has on its parameters and on statics.
pub struct Effects<'a>(Vec<Vec<Effect<'a>>>);

impl<'a> Effects<'a> {
    /// Begins with the `own` effects of each body, so that each effect comes by its shortest way.
    pub fn spread(calls: &Calls<'a>, own: impl Fn(&'a Subject<'a>) -> Vec<Effect<'a>>) -> Self {
        let mut known = vec![Vec::<Effect>::new(); calls.steps.len()];
        let reached = (calls.subjects.all.iter()).filter(|it| calls.is_reached[it.index]);
        let mut waiting = VecDeque::from_iter(reached.flat_map(own).map(|it| (it.cause, it)));
        while let Some((step, effect)) = waiting.pop_front() {
            let (subject, known) = (step.caller, &mut known[step.caller.index]);
            let is_same = |it: &Effect| match (&it.deed, &effect.deed) {
                _ if it.origin != effect.origin => false,
                (Deed::Locks { .. }, _) => {
                    it.deed == effect.deed
                        && it.cause.call.is_awaited == effect.cause.call.is_awaited
                }
                (one, other) => discriminant(one) == discriminant(other),
            };
            if !effect.leaves(step) || known.len() == MAX_EFFECTS || known.iter().any(is_same) {
                continue;
            }
            let callers = (calls.callers[subject.index].iter())
                .filter(|it| calls.is_reached[it.caller.index]);
            waiting.extend(
                callers.filter_map(|&it| Some((it, effect.seen_from(it, it.caller.block())?))),
            );
            known.push(effect);
        }
        Effects(known)
    }

    /// Those of the function that a step calls, for a caller that then repeats `round`.
    pub fn behind(&self, step: Step<'a>, round: Extent) -> impl Iterator<Item = Effect<'a>> {
        let all = step.callee.into_iter().flat_map(|it| &self.0[it.index]);
        all.filter_map(move |it| it.seen_from(step, round))
    }
}

impl<'a> Effect<'a> {
    /// What a step does itself.
    pub fn new(cause: Step<'a>, deed: Deed, origin: Origin) -> Self {
        Effect {
            deed,
            origin,
            cause,
            depth: 0,
            way: Vec::new(),
        }
    }

    /// Whether it matters to the callers of the function that has it at `step`.
    fn leaves(&self, step: Step) -> bool {
        let (subject, variable) = (step.caller, self.origin.variable);
        match self.deed {
            Deed::Blocks => {
                !subject.body.function.context.dispatched
                    && !subject.body.source.allows("blocking", step.at().line())
            }
            Deed::Locks { .. } => {
                variable.is_none_or(|it| subject.outline.bindings[it].parameter.is_some())
            }
            Deed::Sends => variable.is_some(),
            _ => self.origin.outlasts(step, subject.block()),
        }
    }

    /// An effect of the function that `step` calls, on what the step passes for that parameter.
    pub fn seen_from(&self, step: Step<'a>, round: Extent) -> Option<Effect<'a>> {
        let (callee, mut effect) = (step.callee?, self.clone());
        if let Some(variable) = self.origin.variable {
            let argument =
                (step.call.operands).get(callee.outline.bindings[variable].parameter?)?;
            effect.origin = match self.deed {
                Deed::Sends => Origin::of_message(step.caller, argument, round),
                Deed::Locks { .. } => Origin::of(step.caller, argument, Sought::Lock),
                _ if self.origin.is_locked => Origin::of(step.caller, argument, Sought::Locked),
                _ => Origin::of(step.caller, argument, Sought::Source),
            }?;
            effect.origin.path.extend(self.origin.path.iter().cloned());
            effect.origin.is_locked |= self.origin.is_locked;
        }
        if effect.way.len() == MAX_WAY {
            effect.way.remove(0);
        }
        effect.way.insert(0, callee);
        effect.depth += 1;
        // In a race, or under a timeout, nobody waits for a lock for ever.
        let is_raced = step.wait.is_some() && !step.call.is_awaited;
        (!(is_raced && matches!(self.deed, Deed::Locks { .. }))).then_some(effect)
    }

    /// "`a`, which awaits `b`", for the verb "awaits".
    pub fn way(&self, verb: &str) -> String {
        let titles = Vec::from_iter(self.way.iter().map(|it| it.title()));
        match &titles[..] {
            [first, .., last] if self.depth > MAX_WAY => {
                format!(
                    "{first}, which by way of {} others {verb} {last}",
                    self.depth - 2
                )
            }
            all => all.join(&format!(", which {verb} ")),
        }
    }

    /// The line of its cause, for a reader of this function.
    pub fn line_for(&self, reader: &Subject) -> String {
        (self.cause.caller).line_for(reader, self.cause.call.at.line())
    }

    /// A note that has this cause.
    pub fn note(&self, topic: Topic, extent: Extent, message: String, help: &str) -> Note {
        let cause = self.cause.caller.place(self.cause.call.at);
        Note::new(topic, extent, message, help).caused_by(cause, self.depth)
    }
}
