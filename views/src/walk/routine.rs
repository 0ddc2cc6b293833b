//! One function, ready to be walked.

use anyhow::Result;
use unawait_transform::{Kept, Lifted};

use super::steps::{self, Callee, Step};
use crate::explain::listed;
use crate::source::{Function, Owner, Source};

pub struct Routine<'a> {
    pub function: &'a Function,
    pub lifted: Lifted,
    pub steps: Vec<Step>,
    /// For each [`Step::Mark`], its position among the steps.
    pub marks: Vec<usize>,
    /// For each variable, whether it crosses a label, and so has a field.
    pub is_promoted: Vec<bool>,
}

impl<'a> Routine<'a> {
    pub fn of(source: &Source, function: &'a Function) -> Result<Routine<'a>> {
        let lifted = source.view(function, unawait_transform::lifted)?;
        let (steps, count) = steps::of(source, function, &lifted);
        let mut marks = vec![0; count];
        for (at, step) in steps.iter().enumerate() {
            if let Step::Mark(mark) = step {
                marks[*mark] = at;
            }
        }
        let mut is_promoted = vec![false; lifted.variables.len()];
        for &(var, _) in lifted.kept.iter().flatten() {
            is_promoted[var] = true;
        }
        Ok(Routine {
            function,
            lifted,
            steps,
            marks,
            is_promoted,
        })
    }

    /// What the plan says of a variable at a label that it crosses.
    pub fn kept(&self, label: usize, var: usize) -> Option<&Kept> {
        let at = self.lifted.kept[label].iter().position(|it| it.0 == var)?;
        Some(&self.lifted.states[label].kept[at])
    }

    /// Why a variable has a field, or why it crosses `label` if the frame `waits` there.
    pub fn why(&self, var: usize, label: usize, waits: bool) -> String {
        if let Some(kept) = self.kept(label, var).filter(|_| waits) {
            return format!("{}: {}", kept.reason, kept.why);
        }
        let states = &self.lifted.states;
        let mut crossed = Vec::from_iter((1..states.len()).filter_map(|at| {
            self.kept(at, var)?;
            Some(&states[at])
        }));
        let is_for_a_wait = crossed.iter().any(|it| it.kind.is_suspension_point());
        if is_for_a_wait {
            crossed.retain(|it| it.kind.is_suspension_point());
        }
        let labels = Vec::from_iter(crossed.iter().map(|it| format!("`{}`", it.label)));
        match labels.is_empty() {
            true => "an argument".to_owned(),
            false if is_for_a_wait => format!("kept for the wait at {}", listed(&labels)),
            false => format!("kept on the way through {}", listed(&labels)),
        }
    }

    /// The one function of the same text that the callee can mean.
    pub fn find(&self, source: &'a Source, callee: &Callee) -> Option<&'a Function> {
        let owner = match callee.owner.as_deref() {
            Some("Self") => self.function.context.self_type.as_deref(),
            owner => owner,
        };
        let path = owner.map(|owner| format!("::{owner}::{}", callee.name));
        let mut found = source.functions.iter().filter(|it| {
            it.item.sig.ident == callee.name
                && match &path {
                    Some(path) => {
                        format!("::{}", it.name).ends_with(path)
                            || it.context.self_type.as_deref() == owner
                    }
                    None => matches!(it.context.owner, Owner::None),
                }
        });
        found.next().filter(|_| found.next().is_none())
    }
}
