//! Finds the futures that lose data when they are cancelled: they take something from a source that
//! outlasts them, keep it in a variable of their own, and then await. What takes is known by its name.

use std::collections::HashMap;

use unawait_transform::Reason;

use super::calls::{Calls, Step};
use super::effects::{Deed, Effect, Effects};
use super::names::result_of;
use super::origins::{Origin, Sought, takes_at_once};
use super::subject::Subject;
use crate::source::{Extent, Root, Usage, Value, abridged, lists};

/// These read or write piece by piece, and forget how far they came. tokio's docs say so of each
/// read and of `write_all`. They call `read_u8`, `read_until` and `write_all_buf` safe.
const PIECEMEAL: &str = "read_exact read_line read_to_end read_to_string write_all";
const NUMBERS: &str = "u16 u32 u64 u128 i16 i32 i64 i128 f32 f64";

/// These put what they receive into their argument, and return only a count.
const FILLING: &str = "read read_buf read_exact read_line read_to_end read_to_string read_until \
                       recv recv_from recv_many";

/// What the future of each function can lose.
pub fn losses<'a>(calls: &Calls<'a>) -> Effects<'a> {
    let steps = |subject: &Subject| calls.steps[subject.index].iter().copied();
    let taking = Effects::spread(calls, |it| steps(it).filter_map(takes).collect());
    Effects::spread(calls, |subject| {
        let mut all = held(calls, &taking, subject);
        all.extend(steps(subject).filter_map(|it| own(it, subject.block())));
        all
    })
}

/// What the future of a library's method loses, if `round` then runs again.
pub fn own(step: Step, round: Extent) -> Option<Effect> {
    let Step { caller, call, .. } = step;
    let number = call.name.trim_end_matches("_le").split_once('_');
    let is_number = number.is_some_and(|it| lists("read write", it.0) && lists(NUMBERS, it.1));
    let (deed, origin) = match &call.operands[..] {
        _ if step.wait.is_none() || step.callee.is_some_and(Subject::is_async) => return None,
        _ if lists(PIECEMEAL, &call.name) || is_number => (
            Deed::Piecemeal,
            Origin::of(caller, caller.source_of(call)?, Sought::Source),
        ),
        [_, message]
            if lists("feed send send_async", &call.name)
                && call.receiver("Sender SinkExt").is_some() =>
        {
            (Deed::Sends, Origin::of_message(caller, message, round))
        }
        _ => return None,
    };
    Some(Effect::new(step, deed, origin?))
}

/// The effect of a step whose name says that it takes something.
fn takes(step: Step) -> Option<Effect> {
    let Step { caller, call, .. } = step;
    let name = call.name.as_str();
    let takes = match name.split('_').next()? {
        _ if step.wait.is_none() => takes_at_once(caller, call),
        _ if step.callee.is_some_and(Subject::is_async) => lists("recv receive next accept", name),
        // `lock.read()` takes a lock.
        "read" => call.operands.len() > 1 || !lists("read read_owned", name),
        "recv" | "receive" | "next" | "accept" | "pop" | "dequeue" => true,
        _ => name == "try_next",
    };
    let source = caller.source_of(call).filter(|_| takes)?;
    Some(Effect::new(
        step,
        Deed::Takes,
        Origin::of(caller, source, Sought::Source)?,
    ))
}

/// Each thing that a body takes, and holds across a later await.
fn held<'a>(calls: &Calls<'a>, taking: &Effects<'a>, subject: &'a Subject<'a>) -> Vec<Effect<'a>> {
    let (outline, body) = (&subject.outline, subject.block());
    // What is pushed to `self.list`, or read into the caller's buffer, is not lost.
    let is_own = |variable: usize| {
        let value = Value::new(Root::Variable(variable), body);
        let owner = Origin::of(subject, &value, Sought::Source).and_then(|it| it.variable);
        owner
            .map(|it| &outline.bindings[it])
            .is_some_and(|it| !it.is_reference() && it.name != "self")
    };
    let (mut results, mut holders) = (HashMap::new(), HashMap::new());
    for &step in calls.steps[subject.index]
        .iter()
        .filter(|_| !outline.waits.is_empty())
    {
        let mut all = taking.behind(step, body).chain(takes(step));
        let Some(Effect { origin, .. }) = all.find(|it| it.origin.outlasts(step, body)) else {
            continue;
        };
        let taken = Effect::new(step, Deed::Takes, origin);
        let buffer = (step.call.operands.get(1))
            .filter(|_| lists(FILLING, &step.call.name) && step.callee.is_none());
        if let Some(buffer) = buffer {
            let filled = (outline.mentions_in(buffer.extent))
                .filter(|it| it.usage == Usage::BorrowMut && is_own(it.binding));
            holders.extend(filled.map(|it| (it.binding, taken.clone())));
        } else if !step
            .callee
            .is_some_and(|it| lists("() bool usize", &result_of(it)))
        {
            results.insert(step.call.extent, taken);
        }
    }
    if results.is_empty() && holders.is_empty() {
        return Vec::new();
    }

    let results_in = |extent| {
        outline
            .calls_in(extent)
            .filter_map(|it| results.get(&it.extent))
    };
    let variables = outline.bindings.iter().enumerate();
    let mut stores = Vec::from_iter(
        variables.flat_map(|(at, it)| it.stores.iter().map(move |it| (it.value.extent, at))),
    );
    stores.sort_by_key(|it| it.0.end);
    for (value, variable) in stores {
        let earlier = outline
            .mentions_in(value)
            .find_map(|it| holders.get(&it.binding));
        if let Some(taken) = results_in(value)
            .next()
            .or(earlier)
            .cloned()
            .filter(|_| is_own(variable))
        {
            holders.entry(variable).or_insert(taken);
        }
    }

    let mut lost: Vec<Effect> = Vec::new();
    for point in calls.points(subject) {
        let Some(wait) = outline.wait_at(point.span) else {
            continue;
        };
        let kept = point.kept.iter().filter_map(|kept| {
            let variable = outline.binding_at(kept.variable.span)?;
            (kept.reason == Reason::Live || outline.is_used_after(variable, wait))
                .then_some(variable)
        });
        let futures = || wait.futures.iter().map(|it| it.extent);
        let handed_on = futures()
            .flat_map(|it| outline.mentions_in(it))
            .map(|it| it.binding);
        let named = kept.chain(handed_on).filter_map(|it| {
            let taken = holders.get(&it)?;
            let is_operand = outline
                .mentions_in(taken.cause.call.extent)
                .any(|each| each.binding == it);
            Some((outline.bindings[it].name.to_string(), taken, !is_operand))
        });
        // `tx.send(rx.recv().await).await`
        let unnamed = futures().flat_map(results_in).map(|it| {
            let extent = it.cause.wait.map_or(it.cause.call.extent, |it| it.extent);
            (abridged(subject.body.source.excerpt(extent)), it, false)
        });
        for (name, taken, is_gathered) in named.chain(unnamed) {
            let comes_later = || match taken.cause.wait {
                // A buffer that is filled anew in each turn of a loop holds nothing while it waits.
                Some(first) if first.at == wait.at && !is_gathered => false,
                Some(first) => {
                    (subject.points_after(first).into_iter()).any(|it| std::ptr::eq(it, point))
                }
                None => taken.cause.call.extent.end <= wait.extent.end,
            };
            if lost.iter().all(|it| it.origin != taken.origin) && comes_later() {
                let deed = Deed::Holds(name, wait.at.line());
                lost.push(Effect::new(taken.cause, deed, taken.origin.clone()));
            }
        }
    }
    lost
}
