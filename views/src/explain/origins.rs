//! Tells which lock, socket or queue a value is, and whether a loop comes back to the same one.

use super::calls::Step;
use super::lingering;
use super::subject::Subject;
use crate::source::{Call, Extent, MAX_STEPS, Root, Usage, Value, lists};

const LOCKING: &str = "borrow_mut lock lock_owned read write";
/// These give another way to their receiver, and make nothing new. So does any `…_mut`.
const PASSING: &str = "by_ref lines ok_or ok_or_else split";

/// A variable or a static, and the fields that lead from there, as `self.state.jobs`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The variable. A static has none.
    pub variable: Option<usize>,
    /// The fields, after the name of the static.
    pub path: Vec<String>,
    /// Whether the way leads through a lock.
    pub is_locked: bool,
}

/// What is being followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Sought {
    /// One lock. That cannot be cloned, so a clone is another pointer to it.
    Lock,
    /// Something behind a lock.
    Locked,
    /// Any other source of data. Its clone is another one.
    Source,
}

impl Origin {
    /// That of a value, unless a call makes it anew.
    pub fn of(subject: &Subject, value: &Value, sought: Sought) -> Option<Origin> {
        Origin::within(MAX_STEPS, subject, value, sought)
    }

    fn within(steps: usize, subject: &Subject, value: &Value, sought: Sought) -> Option<Origin> {
        let of = |inner, sought| Origin::within(steps.checked_sub(1)?, subject, inner, sought);
        let mut origin = Origin::default();
        match &value.root {
            Root::Item(path) => origin.path.push(format!("{} {path}", subject.body.file)),
            &Root::Variable(variable) if value.awaited.is_none() => {
                origin.variable = Some(variable);
                // `let state = &self.state` is another name, unlike `let list = EMPTY`.
                let first = subject.outline.bindings[variable].value();
                let first = first
                    .filter(|it| !matches!(it.root, Root::Item(_)) || it.usage != Usage::Value);
                // After `let old = node.clone(); node = next;` the two differ.
                let alias = first.and_then(|first| {
                    let later = Extent {
                        start: first.extent.end,
                        ..value.extent
                    };
                    of(first, sought).filter(|it| it.replacements(subject, later).next().is_none())
                });
                origin = alias.unwrap_or(origin);
            }
            &Root::Call(call) => {
                let call = &subject.outline.calls[call];
                let (name, first) = (call.name.as_str(), call.operands.first()?);
                let is_lone = call.operands.len() == 1;
                let wraps = name == "new" && subject.is_lent_mutably(first)
                    || call
                        .owner()
                        .is_some_and(|it| lists("Box BufReader BufStream BufWriter", it));
                origin = match name {
                    "as_ref" | "deref" => of(first, sought)?,
                    "clone" if sought != Sought::Source => of(first, sought)?,
                    _ if sought == Sought::Lock => return None,
                    _ if lists(LOCKING, name) && is_lone => Origin {
                        is_locked: true,
                        ..of(first, Sought::Locked)?
                    },
                    // `socket.take(5)` limits its receiver, and `option.take()` empties it.
                    _ if name == "take" && !is_lone => of(first, sought)?,
                    _ if wraps || lists(PASSING, name) || name.ends_with("_mut") => {
                        of(first, sought)?
                    }
                    _ => return None,
                };
            }
            _ => return None,
        }
        // `list[i]` may be another one each time.
        let is_vague = |it: &String| lists(".. []", it) || sought == Sought::Lock && it == "?";
        (origin.path).extend(value.path.iter().filter(|it| *it != "*").cloned());
        (!value.path.iter().any(is_vague)).then_some(origin)
    }

    /// The values that are assigned to it, or to what it is a field of, within `extent`.
    pub fn replacements<'s>(
        &self,
        subject: &'s Subject,
        extent: Extent,
    ) -> impl Iterator<Item = &'s Value> {
        let stores = self
            .variable
            .map_or(&[][..], |it| &subject.outline.bindings[it].stores);
        let replaces = |target: &Vec<String>| {
            let mut path = self.path.iter();
            (target.iter().filter(|it| *it != "*")).all(|it| path.next() == Some(it))
        };
        let stores = extent.among(stores, |it| it.value.extent);
        stores
            .filter(move |it| it.target.as_ref().is_some_and(replaces))
            .map(|it| &it.value)
    }

    /// Whether `step` meets the same source each time that `round` runs: a loop, or the whole body.
    pub fn outlasts(&self, step: Step, round: Extent) -> bool {
        let (subject, end) = (step.caller, step.call.extent.start);
        let declared = (self.variable).map(|it| Extent::of(&subject.outline.bindings[it].name));
        !declared.is_some_and(|it| round.contains(it))
            && !self.is_reopened(subject, Extent { end, ..round })
    }

    /// Whether `extent` has `socket = connect().await` or `self.reconnect().await` for it.
    pub fn is_reopened(&self, subject: &Subject, extent: Extent) -> bool {
        let outline = &subject.outline;
        let opens =
            |it: &Call| it.is_awaited && !lists(LOCKING, &it.name) || it.name.contains("connect");
        let is_new = |it: &Value| outline.calls_in(outline.resolved(it).extent).any(opens);
        let reconnects = |call: &Call| {
            let owner = call
                .receiver("")
                .and_then(|it| Origin::of(subject, it, Sought::Source));
            owner.is_some_and(|it| it.variable == self.variable && self.path.starts_with(&it.path))
        };
        let mut reconnections = subject.reconnections.iter().map(|&it| &outline.calls[it]);
        self.replacements(subject, extent).any(is_new)
            || reconnections.any(|it| extent.contains(it.extent) && reconnects(it))
    }

    /// Where a message comes from, unless the next `round` has all of it again: a parameter, or no
    /// variable if it was received or taken here.
    pub fn of_message(subject: &Subject, message: &Value, round: Extent) -> Option<Origin> {
        let outline = &subject.outline;
        let is_got =
            |it: &Call| takes_at_once(subject, it) || it.is_awaited && !lists(LOCKING, &it.name);
        let (mut waiting, mut seen, mut parameter) = (vec![message], Vec::new(), None);
        while let Some(value) = waiting.pop().filter(|_| seen.len() <= MAX_STEPS) {
            let is_selected = value.awaited.is_some_and(|it| !value.extent.contains(it));
            if is_selected
                || value.path.iter().any(|it| it == "..")
                || outline.calls_in(value.extent).any(is_got)
            {
                return Some(Origin::default());
            }
            for mention in outline.mentions_in(value.extent) {
                let (index, binding) = (mention.binding, &outline.bindings[mention.binding]);
                let is_moved = match &mention.usage {
                    Usage::Receiver(name) => !lists("clone to_owned", name),
                    usage => matches!(usage, Usage::Value | Usage::Part),
                };
                // What is read again afterwards was copied.
                let mut later = outline
                    .mentions_of(index)
                    .rev()
                    .take_while(|it| it.extent.end > message.extent.end);
                let is_copied =
                    later.any(|it| it.usage != Usage::Assigned) || binding.is_reference();
                if !is_moved
                    || is_copied
                    || binding.name == "self"
                    || seen.contains(&mention.extent)
                {
                    continue;
                }
                seen.push(mention.extent);
                if binding.parameter.is_some()
                    && round == subject.block()
                    && !lingering::is_plain(binding)
                {
                    parameter.get_or_insert(index);
                }
                waiting.extend(binding.stores_for(round, mention.extent));
            }
        }
        parameter.map(|_| Origin {
            variable: parameter,
            ..Origin::default()
        })
    }
}

/// Whether a call takes a value out of its first operand, a collection or a channel, and does not wait.
pub fn takes_at_once(subject: &Subject, call: &Call) -> bool {
    const TAKING: &str =
        "dequeue drain pop pop_back pop_first pop_front pop_last split_to try_recv";
    match (call.name.as_str(), &call.operands[..]) {
        // `iterator.take(3)` takes nothing out.
        ("take", [_]) => true,
        ("replace", [_, _]) => call
            .path
            .as_ref()
            .is_some_and(|it| it.ends_with("mem::replace")),
        ("remove" | "swap_remove", [_, index]) => subject.body.source.excerpt(index.extent) == "0",
        (name, _) => lists(TAKING, name) && subject.source_of(call).is_some(),
    }
}
