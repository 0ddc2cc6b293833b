//! The notes on a future that loses a `select!` or runs out of time: it is dropped, or left standing.

use std::collections::{HashSet, VecDeque};

use syn::Expr;
use unawait_transform::Absence;

use super::calls::{Calls, Step};
use super::effects::{Deed, Effect, Effects};
use super::note::{Note, Topic};
use super::received;
use super::subject::Subject;
use crate::source::{
    Exit, Extent, INFERRED, Usage, Value, Wait, abridged, last_name, lists, type_name,
};

/// Both kinds, for one function.
pub fn notes<'a>(calls: &Calls<'a>, losses: &Effects<'a>, subject: &Subject) -> Vec<Note> {
    let (outline, mut notes) = (&subject.outline, Vec::new());
    for wait in &outline.waits {
        // Once the program is told to stop, nobody misses what was on its way.
        let stops = |future: &Value| {
            let text = subject.body.source.excerpt(future.extent);
            ["cancelled", "ctrl_c", "shutdown"]
                .iter()
                .any(|it| text.contains(it))
        };
        let exits = wait.exits.iter().zip(&wait.futures).enumerate();
        let exits =
            exits.map(|(at, (&exit, future))| (if stops(future) { Exit::Fails } else { exit }, at));
        let mut exits = Vec::from_iter(exits);
        exits.sort();
        for (index, future) in wait.futures.iter().enumerate() {
            let handler = wait.handlers.get(index).copied();
            notes.extend(handler.and_then(|it| left_standing(calls, subject, wait, future, it)));
            let makers = || outline.makers(future).map(|it| &outline.calls[it]);
            let (dropper, exit) = match exits.iter().find(|it| it.1 != index) {
                Some(&(exit, _)) => ("select!", exit),
                None if makers().any(|it| it.is_timeout()) => (
                    "timeout",
                    wait.exits.first().copied().unwrap_or(Exit::Stays),
                ),
                None => continue,
            };
            let step = makers()
                .last()
                .and_then(|call| calls.steps_in(subject, call.extent).last());
            let race = step.map(|&step| Race {
                step,
                wait,
                future,
                handler,
                dropper,
                exit,
            });
            notes.extend(race.and_then(|it| it.note(calls, losses)));
        }
    }
    notes
}

/// A future that a `select!` or a `timeout` may drop.
struct Race<'a, 'w> {
    /// The call that makes it.
    step: Step<'a>,
    wait: &'w Wait,
    future: &'w Value,
    /// What runs if it wins a `select!`.
    handler: Option<Extent>,
    dropper: &'static str,
    /// How the code goes on if it loses.
    exit: Exit,
}

impl<'a> Race<'a, '_> {
    /// A note if it loses data then, and is made again.
    fn note(&self, calls: &Calls<'a>, losses: &Effects<'a>) -> Option<Note> {
        let Race {
            step,
            wait,
            future,
            dropper,
            ..
        } = *self;
        let (subject, outline) = (step.caller, &step.caller.outline);
        // One that is only borrowed goes on, in the next turn of the loop or further down.
        let variable = borrowed(subject, future);
        let is_named_later = variable.is_some_and(|it| {
            outline
                .mentions_of(it)
                .any(|it| it.extent.end > future.extent.end)
        });
        if is_named_later
            || wait
                .loops
                .last()
                .is_some_and(|it| !it.contains(step.call.extent))
        {
            return None;
        }
        let turn = match self.exit {
            Exit::Stays => wait.loops.last(),
            Exit::Breaks => wait.loops.iter().nth_back(1),
            Exit::Returns => None,
            Exit::Fails => return None,
        };
        let round = turn.copied().unwrap_or(subject.block());
        // A new connection helps, unless it is opened only when the future has won.
        let own = self.handler.unwrap_or(future.extent);
        let others = [
            Extent {
                end: own.start,
                ..round
            },
            Extent {
                start: own.end,
                ..round
            },
        ];
        let is_lost = |it: &Effect| match it.deed {
            // To give up on a message is what such a timeout is for.
            Deed::Sends => dropper != "timeout",
            _ => {
                it.origin.outlasts(step, round)
                    && !others
                        .iter()
                        .any(|&part| it.origin.is_reopened(subject, part))
            }
        };
        let loss = losses
            .behind(step, round)
            .chain(received::own(step, round))
            .find(is_lost)?;
        let (what, help) = describe(subject, &loss);
        let message = match turn {
            Some(_) => format!("`{dropper}` in a loop can drop {what}"),
            None => {
                let again = repeating(calls, subject, loss.clone())?;
                let (title, line) = (
                    again.caller.title(),
                    again.caller.line_for(subject, again.at().line()),
                );
                format!("`{dropper}`, which {title} repeats in a loop at {line}, can drop {what}")
            }
        };
        Some(loss.note(Topic::Cancel, future.extent, message, help))
    }
}

/// The nearest step that comes back to `subject` in a loop with the same source.
fn repeating<'a>(calls: &Calls<'a>, subject: &Subject, loss: Effect<'a>) -> Option<Step<'a>> {
    let (mut waiting, mut seen) = (VecDeque::from([(subject.index, loss)]), HashSet::new());
    while let Some((callee, loss)) = waiting.pop_front() {
        for &step in &calls.callers[callee] {
            let turn = step
                .wait
                .and_then(|it| it.loops.last())
                .filter(|it| it.contains(step.call.extent));
            let round = turn.copied().unwrap_or(step.caller.block());
            let is_lost = |it: &Effect| it.deed == Deed::Sends || it.origin.outlasts(step, round);
            match loss.seen_from(step, round).filter(is_lost) {
                Some(_) if turn.is_some() => return Some(step),
                Some(loss) if seen.insert(step.caller.index) => {
                    waiting.push_back((step.caller.index, loss))
                }
                _ => {}
            }
        }
    }
    None
}

/// What is dropped, and what to do about that.
fn describe(reader: &Subject, loss: &Effect) -> (String, &'static str) {
    const RECEIVED: &str = "What it has received is then lost, and a next turn would start in the middle. \
                            Keep that outside the future, as in a field of `self`. Or make the future \
                            once before the loop, pin it, and race `&mut` it until it ends.";
    const WRITTEN: &str = "A next turn would write on from the wrong place. \
                           `write_all_buf` keeps the place in its buffer.";
    const SENT: &str = "Race `reserve()` instead, and send with the permit that it gives. Or keep \
                        the message outside the future until it has been sent.";
    let Step { caller, call, .. } = loss.cause;
    let (way, line, method) = (loss.way("awaits"), loss.line_for(reader), &call.name);
    let message = || abridged(caller.body.source.excerpt(call.operands[1].extent));
    let (done, help) = match method.starts_with("write") {
        true => ("written", WRITTEN),
        false => ("read", RECEIVED),
    };
    match (&loss.deed, loss.depth) {
        (Deed::Holds(name, later), _) => {
            let later = caller.line_for(reader, *later);
            (
                format!(
                    "{way}, which holds `{name}` across {later} after it has received at {line}"
                ),
                RECEIVED,
            )
        }
        (Deed::Sends, 0) => (
            format!("`{method}` with its message, `{}`", message()),
            SENT,
        ),
        (Deed::Sends, _) => (
            format!("{way}, which has yet to send `{}` at {line}", message()),
            SENT,
        ),
        (_, 0) => (format!("`{method}` when it has {done} only a part"), help),
        _ => (
            format!("{way}, whose `{method}` at {line} may have {done} only a part"),
            help,
        ),
    }
}

/// The variable in `&mut future` or `future.as_mut()`. futures' `select!` borrows one by its name alone.
fn borrowed(subject: &Subject, future: &Value) -> Option<usize> {
    let call = subject
        .outline
        .call(future)
        .filter(|it| it.name == "as_mut");
    call.and_then(|it| it.operands.first())
        .unwrap_or(future)
        .variable()
}

/// A note if `future` only borrows a future, which is still there at a later await that does not poll it.
fn left_standing(
    calls: &Calls,
    subject: &Subject,
    select: &Wait,
    future: &Value,
    handler: Extent,
) -> Option<Note> {
    let outline = &subject.outline;
    let binding = borrowed(subject, future)?;
    let is_pinned = outline
        .mentions_of(binding)
        .any(|it| it.usage == Usage::Pinned)
        || matches!(&outline.bindings[binding].written_value, Some(Expr::Macro(it)) if last_name(&it.mac.path) == "pin");
    if select.futures.len() < 2 || needs_no_polling(subject, binding, future) {
        return None;
    }
    let later = subject.points_after(select).into_iter().find_map(|point| {
        let wait = outline
            .wait_at(point.span)
            .filter(|it| calls.may_wait(it))?;
        let is_it = |span| outline.binding_at(span) == Some(binding);
        // To drop the pointer that `pin!` gives leaves the future where it is.
        let is_alive = point.kept.iter().any(|it| is_it(it.variable.span))
            || (point.left.iter())
                .any(|it| is_it(it.variable.span) && (is_pinned || it.absence != Absence::Empty));
        let is_polled = outline.is_awaited_by(binding, wait);
        (is_alive && !is_polled && can_follow_a_loss(subject, select, handler, wait, binding))
            .then_some(wait)
    })?;
    let name = &outline.bindings[binding].name;
    let message = format!(
        "if `{name}` loses this `select!`, it stays alive and is not polled during the await at line {}",
        later.at.line()
    );
    let help = format!(
        "It keeps each lock that it has, and its place in each queue, so that await may wait for \
         it for ever. Spawn `{name}` as a job of its own, or end its scope before that await."
    );
    Some(Note::new(Topic::Cancel, future.extent, message, help))
}

/// Whether `later` can be reached with the future unfinished, given that its branch has `handler`.
fn can_follow_a_loss(
    subject: &Subject,
    select: &Wait,
    handler: Extent,
    later: &Wait,
    binding: usize,
) -> bool {
    let outline = &subject.outline;
    let is_before_later =
        |at: Extent| select.extent.end <= at.start && at.end <= later.extent.start;
    let mut between = outline
        .waits
        .iter()
        .filter(|it| it.macro_name.is_none() && is_before_later(it.extent));
    let is_finished = between.any(|wait| outline.is_awaited_by(binding, wait));
    // A variable that a loop declares is another future in each turn.
    let declared = Extent::of(&outline.bindings[binding].name);
    let is_new = later.at < select.at
        && !select
            .loops
            .iter()
            .any(|it| it.contains(later.at) && !it.contains(declared));

    let mut others = (select.handlers.iter().zip(&select.exits)).filter(|it| *it.0 != handler);
    let breaks_in = |within: Extent| {
        outline
            .breaks
            .iter()
            .filter(move |&&it| within.contains(it))
    };
    let is_reached = match select.loops.last().filter(|it| !it.contains(later.at)) {
        _ if select.extent.contains(later.at) => others.any(|it| it.0.contains(later.at)),
        // Perhaps only the future's own branch leaves `loop { select! { .. } }`.
        Some(around) if outline.endless.contains(around) => {
            breaks_in(*around).any(|&it| !handler.contains(it))
        }
        Some(_) => true,
        None => others.any(|it| *it.1 == Exit::Stays),
    };
    is_reached && !is_finished && !is_new
}

/// A timer, a signal, a channel or a job's handle holds nothing that others wait for.
fn needs_no_polling(subject: &Subject, binding: usize, future: &Value) -> bool {
    const MAKERS: &str = "cancelled closed ctrl_c delay launch pending ready sleep sleep_until spawn \
                          spawn_blocking spawn_local terminated";
    let outline = &subject.outline;
    let maker = outline
        .makers(future)
        .map(|it| &outline.calls[it].name)
        .last();
    match maker.filter(|it| !lists("as_mut pin", it)) {
        Some(maker) => lists(MAKERS, maker),
        // A part of a pattern, as in `let (sender, receiver) = channel()`, or a capture.
        None => (outline.bindings[binding]
            .written_type
            .as_ref()
            .map(type_name))
        .is_none_or(|ty| ty == INFERRED || lists("Job JoinHandle Receiver Sleep", &ty)),
    }
}
