//! The notes on a future that loses a `select!` or runs out of time: it is dropped, or left standing.

use syn::Expr;
use unawait_transform::Absence;

use super::calls::{timed, unwrapped};
use super::note::{Note, Topic};
use super::received::{Held, Loss, Losses};
use super::subject::{Subject, Subjects};
use crate::source::{Extent, Usage, Wait, last_name, type_name};

/// A note names at most this many calls between the first and the last.
const MAX_BETWEEN: usize = 3;

/// Both kinds, for one function.
pub fn notes(subjects: &Subjects, losses: &Losses, subject: &Subject) -> Vec<Note> {
    let mut notes = Vec::new();
    for wait in &subject.outline.waits {
        for (index, future) in wait.futures.iter().enumerate() {
            let handler = wait.handlers.get(index);
            notes.extend(handler.and_then(|&it| left_standing(subject, wait, future, it)));
            let made = subject
                .outline
                .variable(future)
                .map(|it| &subject.outline.bindings[it]);
            let made = made.and_then(|it| it.value.as_ref()).unwrap_or(future);
            let dropper = match handler {
                Some(_) if wait.futures.len() > 1 => "`select!`",
                _ if timed(made).is_some() => "`timeout`",
                _ => continue,
            };
            if let Some(loss) = losses
                .of(subject, future)
                .filter(|_| !wait.loops.is_empty())
            {
                notes.push(Note {
                    topic: Topic::Cancel,
                    extent: Extent::of(future),
                    message: format!("{dropper} in a loop can drop {}", describe(subjects, subject, &loss)),
                    help: "What it has received is then lost, and a next turn would start in the middle. \
                           Keep that outside the future, as in a field of `self`. Or make the future \
                           once before the loop, pin it, and race `&mut` it until it ends."
                        .to_owned(),
                });
            }
        }
    }
    notes
}

fn describe(subjects: &Subjects, reader: &Subject, loss: &Loss) -> String {
    let title = |&at: &usize| subjects.all[at].title();
    let way = match &loss.way[..] {
        [first, between @ .., last] if between.len() > MAX_BETWEEN => {
            let (first, count, last) = (title(first), between.len(), title(last));
            format!("{first}, which by way of {count} others awaits {last}")
        }
        all => Vec::from_iter(all.iter().map(title)).join(", which awaits "),
    };
    let holder = loss.way.last().map_or(reader, |&it| &subjects.all[it]);
    let received = holder.line_for(reader, loss.received);
    match &loss.held {
        Held::Variable(name, line) => format!(
            "{way}, which holds `{name}` across {} after it has received at {received}",
            holder.line_for(reader, *line)
        ),
        Held::Inside(method) if way.is_empty() => {
            format!("`{method}` when it has read only a part")
        }
        Held::Inside(method) => {
            format!("{way}, whose `{method}` at {received} may have read only a part")
        }
    }
}

/// A note if `future` only borrows a future, which is still there at a later await that does not poll it.
fn left_standing(subject: &Subject, select: &Wait, future: &Expr, handler: Extent) -> Option<Note> {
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
        let wait = outline.wait_at(point.span)?;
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
    Some(Note {
        topic: Topic::Cancel,
        extent: Extent::of(future),
        message: format!(
            "if `{name}` loses this `select!`, it stays alive and is not polled during the await at line {}",
            later.at.line()
        ),
        help: format!(
            "It keeps each lock that it has, and its place in each queue, so that await may wait for \
             it for ever. Spawn `{name}` as a job of its own, or end its scope before that await."
        ),
    })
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

    let mut others = select.handlers.iter().filter(|&&it| it != handler);
    let breaks_in = |within: Extent| {
        outline
            .breaks
            .iter()
            .filter(move |&&it| within.contains(it))
    };
    let is_reached = match select.loops.last().filter(|it| !it.contains(later.at)) {
        _ if select.extent.contains(later.at) => others.any(|it| it.contains(later.at)),
        // Perhaps only the future's own branch leaves `loop { select! { .. } }`.
        Some(around) if outline.endless.contains(around) => {
            breaks_in(*around).any(|&it| !handler.contains(it))
        }
        Some(_) => true,
        None => others.any(|other| !select.leaving.contains(other)),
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
