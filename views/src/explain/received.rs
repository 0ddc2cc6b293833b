//! Finds the futures that lose data when they are cancelled: they take something from a source that
//! outlasts them, keep it in a variable of their own, and then await. What takes is known by its name.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use syn::Expr;
use unawait_transform::{Reason, State};

use super::calls::{Calls, argument, unwrapped};
use super::lingering;
use super::sites::Site;
use super::subject::Subject;
use crate::facts::Place;
use crate::source::{Extent, Form, Usage, Wait, last_name, lists};

/// These read or write piece by piece, and forget how far they came. tokio's docs say so of each
/// read and of `write_all`. They call `read_u8`, `read_until` and `write_all_buf` safe.
const PIECEMEAL: &str = "read_exact read_line read_to_end read_to_string write_all";
const NUMBERS: &str = "u16 u32 u64 u128 i16 i32 i64 i128 f32 f64";

/// These take a value out of a collection or a channel, and do not wait.
const TAKING: &str =
    "dequeue drain pop pop_back pop_first pop_front pop_last split_to take try_recv";
const LOCKING: &str = "lock lock_owned read write";
/// These give another way to their receiver, and make nothing new.
const PASSING: &str = "as_deref_mut as_mut as_ref borrow_mut by_ref deref_mut expect get_mut lines \
                       ok_or ok_or_else split take unwrap";

/// What a future loses if it is dropped at the wrong await.
#[derive(Clone)]
pub struct Loss {
    /// The bodies that lead there, by their positions. The last one holds the data.
    pub way: Vec<usize>,
    /// The data.
    pub held: Held,
    /// The call that takes it.
    pub place: Place,
    /// The variables that it comes from, in the function that is being looked at. None for a static.
    pub sources: Vec<usize>,
}

/// Where data is, while it can be lost.
#[derive(Clone)]
pub enum Held {
    /// In this variable or expression, across the await at this line.
    Variable(String, usize),
    /// In the future of this method, which has done only a part.
    Inside(String),
    /// In the future of `send`, which was given this.
    Message(Extent),
}

#[derive(Clone, Default)]
struct Summary {
    /// The sources that it takes from, if it takes anything.
    receives: Option<Vec<usize>>,
    loss: Option<Loss>,
}

/// Looks at each function once.
pub struct Losses<'a> {
    /// Who calls whom.
    pub calls: &'a Calls<'a>,
    known: RefCell<HashMap<usize, Summary>>,
}

impl<'a> Losses<'a> {
    /// Looks at none yet.
    pub fn new(calls: &'a Calls<'a>) -> Self {
        let known = RefCell::default();
        Losses { calls, known }
    }

    /// What is lost if `future` is dropped, and `round` runs again: a loop, or the caller's body.
    pub fn of(&self, caller: &Subject, future: &Expr, round: Extent) -> Option<Loss> {
        if let Some(callee) = self.calls.callee(caller, future)
            && let Some(loss) = self.summary(callee).loss
        {
            let mut loss = self.seen_from(caller, future, callee, loss, round)?;
            loss.way.insert(0, callee.index);
            return Some(loss);
        }
        let Expr::MethodCall(call) = unwrapped(caller, future) else {
            return None;
        };
        let name = call.method.to_string();
        let number = name.trim_end_matches("_le").split_once('_');
        let is_number = number.is_some_and(|it| lists("read write", it.0) && lists(NUMBERS, it.1));
        let (held, sources) = if self.calls.callee(caller, future).is_some() {
            return None;
        } else if lists(PIECEMEAL, &name) || is_number {
            (
                Held::Inside(name),
                self.sources(caller, Extent::of(&call.receiver), round)?,
            )
        } else if lists("send send_async feed", &name) && call.args.len() == 1 {
            let message = Extent::of(&call.args);
            (
                Held::Message(message),
                self.message(caller, message, round)?,
            )
        } else {
            return None;
        };
        let (way, place) = (Vec::new(), caller.place(Extent::of(&call.method)));
        Some(Loss {
            way,
            held,
            place,
            sources,
        })
    }

    /// A loss in `callee` with the sources that `caller` passes, if it is a loss to the caller too.
    pub fn seen_from(
        &self,
        caller: &Subject,
        future: &Expr,
        callee: &Subject,
        loss: Loss,
        round: Extent,
    ) -> Option<Loss> {
        let sources = passed(caller, future, callee, &loss.sources, |extent| {
            match loss.held {
                Held::Message(_) => self.message(caller, extent, round),
                _ => self.sources(caller, extent, round),
            }
        })?;
        Some(Loss { sources, ..loss })
    }

    fn summary(&self, subject: &Subject) -> Summary {
        if let Some(known) = self.known.borrow().get(&subject.index) {
            return known.clone();
        }
        // A function that calls itself learns nothing from that call.
        self.known
            .borrow_mut()
            .insert(subject.index, Summary::default());
        let (body, mut summary) = (subject.block(), Summary::default());
        let futures = || {
            let waits = subject
                .outline
                .waits
                .iter()
                .filter(|it| self.calls.may_wait(it));
            waits.flat_map(|wait| wait.futures.iter().map(move |it| (wait, it)))
        };
        let awaited = futures().filter_map(|(wait, future)| {
            Some((
                self.receives(subject, future)?,
                future,
                subject.points_after(wait),
                Some(wait),
            ))
        });
        let taken = self.calls.sites(subject).iter().filter_map(|site| {
            let sources = self.sources(subject, taken_from(site)?, body)?;
            let mut later = subject.points();
            later.retain(|it| Extent::from(it.span) > site.at);
            Some((sources, &site.call, later, None))
        });
        for (sources, call, later, wait) in awaited.chain(taken) {
            summary.receives.get_or_insert_default().extend(&sources);
            summary.loss = summary.loss.or_else(|| {
                let held = self.held(subject, call, wait, &later)?;
                let place = subject.place(wait.map_or(Extent::of(call), |it| it.at));
                Some(Loss {
                    way: Vec::new(),
                    held,
                    place,
                    sources,
                })
            });
        }
        summary.loss = summary.loss.or_else(|| {
            let mut losses = futures().filter_map(|(_, it)| self.of(subject, it, body));
            // A message that the function makes itself, it can make again.
            losses.find(|it| !matches!(it.held, Held::Message(_)) || !it.sources.is_empty())
        });
        self.known
            .borrow_mut()
            .insert(subject.index, summary.clone());
        summary
    }

    /// The sources that a future takes something from, if they are still there when `subject` is gone.
    fn receives(&self, subject: &Subject, future: &Expr) -> Option<Vec<usize>> {
        let sources = |extent| self.sources(subject, extent, subject.block());
        let callee = self.calls.callee(subject, future);
        if let Some(callee) = callee
            && let Some(inner) = self.summary(callee).receives
        {
            return passed(subject, future, callee, &inner, sources);
        }
        let (name, source, has_arguments) = match unwrapped(subject, future) {
            Expr::MethodCall(call) => (
                call.method.to_string(),
                *call.receiver,
                !call.args.is_empty(),
            ),
            // `read_frame(&mut socket)` takes something, and `fs::read(path)` does not.
            Expr::Call(call) => match (
                *call.func,
                call.args.into_iter().find(|it| is_mutable(subject, it)),
            ) {
                (Expr::Path(function), Some(source)) => (last_name(&function.path), source, true),
                _ => return None,
            },
            _ => return None,
        };
        let by_name = match name.split('_').next()? {
            _ if callee.is_some() => lists("recv receive next accept", &name),
            // `lock.read()` takes a lock.
            "read" => has_arguments || name != "read" && name != "read_owned",
            "recv" | "receive" | "next" | "accept" | "pop" | "dequeue" => true,
            _ => name == "try_next",
        };
        sources(Extent::of(&source)).filter(|_| by_name)
    }

    /// The variables from outside `round` that an expression leads to. `None` if it is new in each round.
    fn sources(&self, subject: &Subject, extent: Extent, round: Extent) -> Option<Vec<usize>> {
        let (outline, sites) = (&subject.outline, |it| self.calls.sites_in(subject, it));
        // `TcpStream::connect(address).await` makes a new source, and `shared.lock().await` does not.
        let opens = |it: &Site| it.is_awaited && !lists(LOCKING, &it.name);
        if sites(extent).any(opens) {
            return None;
        }
        let mut waiting = Vec::from_iter(outline.mentions_in(extent).map(|it| it.binding));
        let (mut is_static, mut found, mut seen) = (waiting.is_empty(), Vec::new(), Vec::new());
        while let Some(binding) = waiting.pop() {
            let mut values = outline
                .stores
                .iter()
                .filter(|it| it.0 == binding)
                .map(|it| it.1);
            let reconnects = |it: Extent| {
                let is_opening = |it: &Site| {
                    ["connect", "open", "accept"]
                        .iter()
                        .any(|word| it.name.contains(word))
                };
                round.contains(it) && it < extent && sites(it).any(|it| opens(it) && is_opening(it))
            };
            if seen.contains(&binding) || values.clone().any(reconnects) {
                continue;
            }
            seen.push(binding);
            if !round.contains(Extent::of(&outline.bindings[binding].name)) {
                found.push(binding);
            } else if let Some(value) = values.next() {
                let mentions = || outline.mentions_in(value);
                let wraps = mentions().any(|it| {
                    it.usage == Usage::BorrowMut || outline.bindings[it.binding].is_reference()
                });
                let passes = |it: &Site| {
                    lists(LOCKING, &it.name)
                        || lists(PASSING, &it.name)
                        || wraps && it.name.ends_with("::new")
                };
                if sites(value).all(passes) {
                    is_static |= mentions().count() == 0 && sites(value).count() > 0;
                    waiting.extend(mentions().map(|it| it.binding));
                }
            }
        }
        (is_static || !found.is_empty()).then_some(found)
    }

    /// The parameters among what an argument carries off. `None` if the next round has all of it again.
    fn message(&self, subject: &Subject, argument: Extent, round: Extent) -> Option<Vec<usize>> {
        let outline = &subject.outline;
        let is_taken = |value: Extent| {
            let mut sites = self.calls.sites_in(subject, value);
            outline.iterated.contains(&value)
                || sites.any(|it| {
                    taken_from(it).is_some()
                        || lists("next recv", &it.name)
                        || it.is_awaited && !lists(LOCKING, &it.name)
                })
        };
        let moved = |value| {
            let mentions = outline
                .mentions_in(value)
                .filter(|it| it.usage == Usage::Value);
            mentions
                .map(|it| it.binding)
                .filter(|&it| !outline.bindings[it].is_reference())
        };
        let (mut is_lost, mut found) = (is_taken(argument), Vec::new());
        // What is named again afterwards was copied.
        let is_last = |&binding: &usize| {
            outline
                .mentions_of(binding)
                .all(|it| it.extent.end <= argument.end)
        };
        let (mut waiting, mut seen) = (Vec::from_iter(moved(argument).filter(is_last)), Vec::new());
        while let Some(index) = waiting.pop() {
            let binding = &outline.bindings[index];
            if binding.parameter && round == subject.block() && binding.name != "self" {
                found.extend((!lingering::is_plain(binding)).then_some(index));
            } else if round.contains(Extent::of(&binding.name)) && !seen.contains(&index) {
                seen.push(index);
                for &(_, value) in outline.stores.iter().filter(|it| it.0 == index) {
                    is_lost |= is_taken(value);
                    waiting.extend(moved(value));
                }
            }
        }
        (is_lost || !found.is_empty()).then_some(found)
    }

    /// What holds the result of `call` across one of the `later` points. `wait` awaits the call.
    fn held(
        &self,
        subject: &Subject,
        call: &Expr,
        wait: Option<&Wait>,
        later: &[&State],
    ) -> Option<Held> {
        let (outline, extent) = (&subject.outline, Extent::of(call));
        let (holders, has_buffer) = holders(subject, call);
        later.iter().find_map(|point| {
            let later = outline
                .wait_at(point.span)
                .filter(|it| self.calls.may_wait(it))?;
            let is_same = wait.is_some_and(|it| it.at == later.at);
            let holds = |&(&binding, &is_buffer): &(&usize, &bool)| {
                let mut kept = point
                    .kept
                    .iter()
                    .filter(|it| outline.binding_at(it.variable.span) == Some(binding));
                let is_kept = kept
                    .any(|it| it.reason == Reason::Live || outline.is_used_after(binding, later));
                let is_handed_on = outline
                    .mentions_of(binding)
                    .any(|it| later.awaits(it.extent));
                // A buffer that is filled anew in each turn of a loop holds nothing while it waits.
                (is_kept || is_handed_on) && !(is_buffer && is_same)
            };
            let name = match holders.iter().find(holds) {
                Some((&binding, _)) => outline.bindings[binding].name.to_string(),
                // `tx.send(rx.recv().await).await`
                None if !is_same && !has_buffer && later.awaits(extent) => crate::source::abridged(
                    subject
                        .body
                        .source
                        .excerpt(wait.map_or(extent, |it| it.extent)),
                ),
                None => return None,
            };
            Some(Held::Variable(name, later.at.line()))
        })
    }
}

/// What `find` makes of the arguments that `future` gives for some variables of `callee`.
fn passed(
    caller: &Subject,
    future: &Expr,
    callee: &Subject,
    variables: &[usize],
    find: impl Fn(Extent) -> Option<Vec<usize>>,
) -> Option<Vec<usize>> {
    let call = unwrapped(caller, future);
    let extent = |&variable: &usize| match &call {
        // A capture has the name of the caller's own variable.
        Expr::Async(block) if callee.body.function.form == Form::Block => {
            let outer = caller
                .outline
                .binding_at(callee.outline.bindings[variable].name.span())?;
            let mut uses = caller.outline.mentions_in(Extent::of(block));
            uses.find(|it| it.binding == outer).map(|it| it.extent)
        }
        _ => argument(&call, callee, variable).map(Extent::of),
    };
    let found = Vec::from_iter(variables.iter().filter_map(extent).filter_map(find));
    let mut all = found.concat();
    all.sort();
    all.dedup();
    (variables.is_empty() || !found.is_empty()).then_some(all)
}

/// The collection, if the call takes something out of one without waiting.
fn taken_from(site: &Site) -> Option<Extent> {
    match &site.call {
        _ if site.is_awaited => None,
        // `iterator.take(3)` takes nothing out.
        Expr::MethodCall(call) if site.name == "take" && !call.args.is_empty() => None,
        Expr::MethodCall(call) if lists(TAKING, &site.name) => Some(Extent::of(&call.receiver)),
        Expr::Call(call) if site.name.ends_with("mem::take") => Some(Extent::of(&call.args)),
        _ => None,
    }
}

fn is_mutable(subject: &Subject, argument: &Expr) -> bool {
    let binding = subject
        .outline
        .variable(argument)
        .map(|it| &subject.outline.bindings[it]);
    matches!(argument, Expr::Reference(it) if it.mutability.is_some())
        || matches!(binding.and_then(|it| it.written_type.as_ref()), Some(syn::Type::Reference(it)) if it.mutability.is_some())
}

/// The function's own variables that get what `future` receives, and whether each is its buffer.
/// Also whether it has a buffer at all.
fn holders(subject: &Subject, future: &Expr) -> (BTreeMap<usize, bool>, bool) {
    const FILLING: &str = "read read_buf read_exact read_line read_to_end read_to_string read_until \
                           recv recv_from recv_many";
    let (outline, extent) = (&subject.outline, Extent::of(future));
    let is_own = |binding: usize| {
        let binding = &outline.bindings[binding];
        !binding.is_reference() && binding.name != "self"
    };
    // `socket.read(&mut buffer)` returns only a count. If the buffer is the caller's, nothing is lost.
    let buffer = match unwrapped(subject, future) {
        Expr::MethodCall(call) if lists(FILLING, &call.method.to_string()) => call
            .args
            .iter()
            .find(|it| !matches!(it, Expr::Lit(_)))
            .map(Extent::of),
        _ => None,
    };
    let mut holders: BTreeMap<_, _> = match buffer {
        Some(buffer) => {
            let filled = outline
                .mentions_in(buffer)
                .filter(|it| it.usage == Usage::BorrowMut);
            filled.map(|it| (it.binding, true)).collect()
        }
        None => {
            let stores = outline
                .stores
                .iter()
                .filter(|(_, value)| value.contains(extent));
            stores.map(|&(binding, _)| (binding, false)).collect()
        }
    };
    holders.retain(|&binding, _| is_own(binding));
    while let Some(&(binding, _)) = outline.stores.iter().find(|&&(binding, value)| {
        !holders.contains_key(&binding)
            && is_own(binding)
            && outline
                .mentions_in(value)
                .any(|it| holders.contains_key(&it.binding))
    }) {
        holders.insert(binding, false);
    }
    (holders, buffer.is_some())
}
