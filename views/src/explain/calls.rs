//! The call graph: the calls that run when each body does, and the functions that they lead to.

use std::collections::{HashMap, HashSet};

use unawait_transform::State;

use super::names::Names;
use super::subject::{Subject, Subjects};
use crate::source::{Call, Extent, Root, Source, Usage, Wait, lists};

/// Methods of std's iterators, `Option`, `Result` and collections, which run their closure on the
/// caller's thread.
const RUN_AT_ONCE: &str = "all and_modify and_then any catch_unwind filter filter_map find find_map flat_map fold \
    for_each from_fn get_or_init get_or_insert_with in_scope inspect inspect_err is_none_or is_ok_and \
    is_some_and call_once map map_err map_or map_or_else map_while max_by max_by_key min_by \
    min_by_key ok_or_else or_else or_insert_with partition position reduce repeat_with retain \
    scan skip_while sort_by sort_by_cached_key sort_by_key take_while then try_fold try_for_each \
    unwrap_or_else with with_borrow with_borrow_mut";

/// Parts of the names of other crates' macros that await.
const WAITING: [&str; 8] = [
    "join", "pending", "poll", "race", "select", "sleep", "wait", "yield",
];

/// Who calls whom.
pub struct Calls<'a> {
    /// The bodies.
    pub subjects: &'a Subjects<'a>,
    /// What their names mean.
    pub names: Names<'a>,
    /// The steps of each body, in the order in which they end.
    pub steps: Vec<Vec<Step<'a>>>,
    /// The steps that lead to each body.
    pub callers: Vec<Vec<Step<'a>>>,
    /// Whether a body that was asked about leads to each.
    pub is_reached: Vec<bool>,
    /// The project's own macros, and whether each may await.
    macros: HashMap<&'a str, bool>,
}

/// A call that runs when a body does: none in its `async` blocks, nor in a closure that it only hands on.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// The body.
    pub caller: &'a Subject<'a>,
    /// The call.
    pub call: &'a Call,
    /// The await or the macro that polls its result.
    pub wait: Option<&'a Wait>,
    /// The function or block of the project that runs then.
    pub callee: Option<&'a Subject<'a>>,
}

impl<'a> Calls<'a> {
    /// The graph of all bodies, of which those at the `selected` positions were asked about.
    pub fn new(subjects: &'a Subjects<'a>, sources: &'a [Source], selected: &[usize]) -> Self {
        let macros = || sources.iter().flat_map(|source| &source.macros);
        let mut waiting = HashSet::from(["await", "join", "select", "select_biased", "try_join"]);
        while let Some((name, _)) = macros().find(|(name, words)| {
            !waiting.contains(&**name) && words.iter().any(|it| waiting.contains(&**it))
        }) {
            waiting.insert(name);
        }
        let macros = macros().map(|(name, _)| (&**name, waiting.contains(&**name)));
        let mut calls = Calls {
            subjects,
            names: Names::new(subjects, sources),
            steps: Vec::new(),
            callers: vec![Vec::new(); subjects.all.len()],
            is_reached: vec![false; subjects.all.len()],
            macros: macros.collect(),
        };
        calls.steps = subjects.all.iter().map(|it| calls.steps_of(it)).collect();
        for step in calls.steps.iter().flatten() {
            if let Some(callee) = step.callee {
                calls.callers[callee.index].push(*step);
            }
        }
        let mut waiting = selected.to_vec();
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut calls.is_reached[index], true) {
                waiting.extend(
                    calls.steps[index]
                        .iter()
                        .filter_map(|it| Some(it.callee?.index)),
                );
            }
        }
        calls
    }

    fn steps_of(&self, caller: &'a Subject<'a>) -> Vec<Step<'a>> {
        let (outline, mut steps) = (&caller.outline, Vec::new());
        let mut running = HashSet::from([None]);
        // A closure ends before the call that runs it, so this goes backwards.
        for call in outline.calls.iter().rev() {
            let is_native = || (self.subjects.is_native)(caller.body.file, &call.conditions);
            let is_compiled =
                call.conditions.is_empty() || is_native().is_some_and(|it| it || !caller.is_native);
            if !running.contains(&call.within) || !is_compiled {
                continue;
            }
            let wait = call
                .wait
                .map(|it| &outline.waits[it])
                .filter(|it| self.may_wait(it));
            let callee =
                (self.names.called(caller, call)).filter(|it| wait.is_some() || !it.is_async());
            for (position, operand) in call.operands.iter().enumerate() {
                let operand = outline.resolved(operand);
                let closure = match operand.root {
                    Root::Closure(extent) => extent,
                    Root::Item(_) => operand.extent,
                    _ => continue,
                };
                let runs = match callee {
                    Some(callee) => calls_parameter(callee, position),
                    None => lists(RUN_AT_ONCE, &call.name) || call.name == "()" && position == 0,
                };
                running.extend(runs.then_some(Some(closure)));
            }
            steps.push(Step {
                caller,
                call,
                wait,
                callee,
            });
        }
        steps.reverse();
        steps
    }

    /// The steps of a body within `extent`.
    pub fn steps_in(
        &self,
        subject: &Subject,
        extent: Extent,
    ) -> impl Iterator<Item = &Step<'a>> + use<'_, 'a> {
        extent.among(&self.steps[subject.index], |it| it.call.extent)
    }

    /// Whether a job can be suspended there. Our machine allows for that at `dbg!(x)` too.
    pub fn may_wait(&self, wait: &Wait) -> bool {
        let name = wait.macro_name.as_deref().unwrap_or_default();
        let by_name = || name.split('_').any(|word| WAITING.contains(&word));
        wait.has_await || self.macros.get(name).copied().unwrap_or_else(by_name)
    }

    /// The suspension points of a body at which that is so.
    pub fn points<'s>(&self, subject: &'s Subject) -> Vec<&'s State> {
        let mut points = subject.points();
        points.retain(|it| (subject.outline.wait_at(it.span)).is_none_or(|it| self.may_wait(it)));
        points
    }
}

impl Step<'_> {
    /// Where its work is done: at the await, or else at the call.
    pub fn at(&self) -> Extent {
        self.wait.map_or(self.call.at, |it| it.at)
    }
}

/// `retry(|| load())` runs its closure, if `retry` calls that parameter and never hands it on.
fn calls_parameter(function: &Subject, position: usize) -> bool {
    let outline = &function.outline;
    let mut parameters = (outline.bindings.iter()).take_while(|it| it.parameter.is_some());
    let variable = parameters.position(|it| it.parameter == Some(position));
    let is_used = |variable, usage| outline.mentions_of(variable).any(|it| it.usage == usage);
    variable.is_some_and(|it| is_used(it, Usage::Called) && !is_used(it, Usage::Value))
}
