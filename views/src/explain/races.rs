//! The notes on a future that loses a `select!` or runs out of time: it is dropped, or left standing.

use std::collections::{HashSet, VecDeque};

use syn::Expr;
use unawait_transform::Absence;

use super::calls::{Calls, timed, unwrapped};
use super::note::{Note, Topic, chain};
use super::received::{Held, Loss, Losses};
use super::subject::Subject;
use crate::source::{Exit, Extent, Usage, Wait, abridged, last_name, type_name};

/// Both kinds, for one function.
pub fn notes(losses: &Losses, subject: &Subject) -> Vec<Note> {
    let mut notes = Vec::new();
    for wait in &subject.outline.waits {
        // Once the program is told to stop, nobody misses what was on its way.
        let stops = |future: &Expr| {
            let text = subject.body.source.excerpt(Extent::of(future));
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
            let handler = wait.handlers.get(index);
            notes.extend(
                handler.and_then(|&it| left_standing(losses.calls, subject, wait, future, it)),
            );
            let made = subject
                .outline
                .variable(future)
                .map(|it| &subject.outline.bindings[it]);
            let made = made.and_then(|it| it.value.as_ref()).unwrap_or(future);
            let other = exits
                .iter()
                .find(|it| it.1 != index)
                .filter(|_| handler.is_some());
            let (dropper, exit) = match other {
                Some(&(exit, _)) => ("select!", exit),
                None if timed(made).is_some() => (
                    "timeout",
                    wait.exits.first().copied().unwrap_or(Exit::Stays),
                ),
                None => continue,
            };
            notes.extend(lost(losses, subject, wait, future, dropper, exit));
        }
    }
    notes
}

/// A note if `future` loses data when it is dropped, and after the `exit` that follows it is made again.
fn lost(
    losses: &Losses,
    subject: &Subject,
    wait: &Wait,
    future: &Expr,
    dropper: &str,
    exit: Exit,
) -> Option<Note> {
    let round = match exit {
        Exit::Stays => wait.loops.last(),
        Exit::Breaks => wait.loops.iter().nth_back(1),
        Exit::Returns => None,
        Exit::Fails => return None,
    };
    let loss = losses.of(subject, future, round.copied().unwrap_or(subject.block()))?;
    let help = match loss.held {
        // To give up on a message is what such a timeout is for.
        Held::Message(_) if dropper == "timeout" => return None,
        Held::Message(_) => {
            "Race `reserve()` instead, and send with the permit that it gives. Or keep \
                             the message outside the future until it has been sent."
        }
        Held::Inside(ref name) if name.starts_with("write") => {
            "A next turn would write on from the wrong place. `write_all_buf` keeps the place in its buffer."
        }
        _ => {
            "What it has received is then lost, and a next turn would start in the middle. \
              Keep that outside the future, as in a field of `self`. Or make the future \
              once before the loop, pin it, and race `&mut` it until it ends."
        }
    };
    let what = describe(losses, subject, &loss);
    let message = match round {
        Some(_) => format!("`{dropper}` in a loop can drop {what}"),
        None => {
            let (caller, call) = repeating(losses, subject, loss.clone())?;
            let (title, line) = (caller.title(), caller.line_for(subject, call.at.line()));
            format!("`{dropper}`, which {title} repeats in a loop at {line}, can drop {what}")
        }
    };
    Some(
        Note::new(Topic::Cancel, Extent::of(future), message, help)
            .caused_by(loss.place, loss.way.len()),
    )
}

/// The nearest caller that comes back to `subject` in a loop with the same source, and its await.
fn repeating<'a>(
    losses: &Losses<'a>,
    subject: &Subject,
    loss: Loss,
) -> Option<(&'a Subject<'a>, &'a Wait)> {
    let (mut waiting, mut seen) = (VecDeque::from([(subject.index, loss)]), HashSet::new());
    while let Some((callee, loss)) = waiting.pop_front() {
        let callee = &losses.calls.subjects.all[callee];
        for &(caller, wait, future) in losses.calls.callers(callee) {
            let round = wait.loops.last().copied();
            match losses.seen_from(
                caller,
                future,
                callee,
                loss.clone(),
                round.unwrap_or(caller.block()),
            ) {
                Some(_) if round.is_some() => return Some((caller, wait)),
                Some(loss) if seen.insert(caller.index) => waiting.push_back((caller.index, loss)),
                _ => {}
            }
        }
    }
    None
}

fn describe(losses: &Losses, reader: &Subject, loss: &Loss) -> String {
    let all = &losses.calls.subjects.all;
    let way = chain(
        &Vec::from_iter(loss.way.iter().map(|&it| all[it].title())),
        "awaits",
    );
    let holder = loss.way.last().map_or(reader, |&it| &all[it]);
    let line = holder.line_for(reader, loss.place.extent.line());
    let text = |extent| abridged(holder.body.source.excerpt(extent));
    let done = |method: &str| {
        if method.starts_with("write") {
            "written"
        } else {
            "read"
        }
    };
    match &loss.held {
        Held::Variable(name, later) => format!(
            "{way}, which holds `{name}` across {} after it has received at {line}",
            holder.line_for(reader, *later)
        ),
        Held::Inside(method) if way.is_empty() => {
            format!("`{method}` when it has {} only a part", done(method))
        }
        Held::Inside(method) => format!(
            "{way}, whose `{method}` at {line} may have {} only a part",
            done(method)
        ),
        Held::Message(it) if way.is_empty() => format!(
            "`{}` with its message, `{}`",
            text(loss.place.extent),
            text(*it)
        ),
        Held::Message(it) => format!("{way}, which has yet to send `{}` at {line}", text(*it)),
    }
}

/// A note if `future` only borrows a future, which is still there at a later await that does not poll it.
fn left_standing(
    calls: &Calls,
    subject: &Subject,
    select: &Wait,
    future: &Expr,
    handler: Extent,
) -> Option<Note> {
    let outline = &subject.outline;
    let borrowed = match future {
        Expr::Reference(reference) => &reference.expr,
        Expr::MethodCall(call) if call.method == "as_mut" => &call.receiver,
        // futures' `select!` borrows a future that is given by its name.
        _ => future,
    };
    let binding = outline.variable(borrowed)?;
    let is_pinned = outline
        .mentions_of(binding)
        .any(|it| it.usage == Usage::Pinned)
        || matches!(&outline.bindings[binding].value, Some(Expr::Macro(it)) if last_name(&it.mac.path) == "pin");
    if select.futures.len() < 2 || needs_no_polling(subject, binding, borrowed) {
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
        let is_polled = outline
            .mentions_of(binding)
            .any(|it| wait.awaits(it.extent));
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
    Some(Note::new(Topic::Cancel, Extent::of(future), message, help))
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
    let is_finished = between.any(|wait| {
        outline
            .mentions_of(binding)
            .any(|it| wait.awaits(it.extent))
    });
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
fn needs_no_polling(subject: &Subject, binding: usize, variable: &Expr) -> bool {
    const MAKERS: &str = "cancelled closed ctrl_c delay launch pending ready sleep sleep_until spawn \
                          spawn_blocking spawn_local terminated";
    const TYPES: [&str; 4] = ["Job", "JoinHandle", "Receiver", "Sleep"];
    let binding = &subject.outline.bindings[binding];
    let maker = match unwrapped(subject, variable) {
        Expr::MethodCall(call) => call.method.to_string(),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => last_name(&function.path),
            _ => String::new(),
        },
        Expr::Async(_) => String::new(),
        // A part of a pattern, as in `let (sender, receiver) = channel()`, or a capture.
        _ => {
            let ty = binding.written_type.as_ref().map(type_name);
            return ty
                .is_none_or(|ty| ty == crate::source::INFERRED || TYPES.contains(&ty.as_str()));
        }
    };
    MAKERS.split(' ').any(|it| it == maker)
}
