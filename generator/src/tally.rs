//! Counts verdicts, and groups the failures by kind.

use crate::verdict::{Class, Failure, Runs, Verdict};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

/// The verdicts so far.
#[derive(Default)]
pub struct Tally {
    cases: usize,
    runs: Runs,
    /// How many cases had a run that differed after a destructor's panic.
    unwound: usize,
    /// How many had one that dropped an array in the other order.
    reordered: usize,
    /// The failures of each kind, smallest case first.
    groups: BTreeMap<(Class, String), Vec<Example>>,
}

/// A case that failed.
pub struct Example {
    pub seed: u64,
    pub failure: Failure,
    size: usize,
}

impl Tally {
    /// Counts the verdict on a case whose source has `size` bytes.
    pub fn add(&mut self, seed: u64, size: usize, verdict: Verdict) {
        self.cases += 1;
        match verdict {
            Verdict::Same(runs) => {
                self.runs.equal += runs.equal;
                self.runs.unwound += runs.unwound;
                self.runs.reordered += runs.reordered;
                self.unwound += usize::from(runs.unwound > 0);
                self.reordered += usize::from(runs.reordered > 0);
            }
            Verdict::Failed(failure) => {
                let key = (failure.class, failure.kind.clone());
                let group = self.groups.entry(key).or_default();
                let index = group.partition_point(|other| (other.size, other.seed) < (size, seed));
                group.insert(
                    index,
                    Example {
                        seed,
                        failure,
                        size,
                    },
                );
            }
        }
    }

    /// The failures of each kind that fail the run: worst class first, and within it the most frequent.
    pub fn faults(&self, is_allowed: impl Fn(&Example) -> bool) -> Vec<Vec<&Example>> {
        let is_fault = |it: &&Example| it.failure.class != Class::Disguised && !is_allowed(it);
        let groups = self
            .sorted()
            .into_iter()
            .map(|group| Vec::from_iter(group.iter().filter(is_fault)));
        groups.filter(|group| !group.is_empty()).collect()
    }

    /// The counts, in one line.
    pub fn totals(&self) -> String {
        let count = |class| -> usize {
            let groups = self.groups.iter().filter(|(key, _)| key.0 == class);
            groups.map(|(_, group)| group.len()).sum()
        };
        let failed: usize = Class::ALL.map(count).iter().sum();
        let classes = Class::ALL.map(|class| format!("{} {class}", count(class)));
        let (cases, same) = (self.cases, self.cases - failed);
        format!("{cases} cases: {same} same, {}", classes.join(", "))
    }

    fn sorted(&self) -> Vec<&[Example]> {
        let mut groups: Vec<_> = self.groups.values().map(Vec::as_slice).collect();
        groups.sort_by_key(|group| (group[0].failure.class, Reverse(group.len())));
        groups
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for group in self.sorted() {
            let (count, seed) = (group.len(), group[0].seed);
            let Failure { class, kind, .. } = &group[0].failure;
            writeln!(f, "{count:6} {class}, {kind} (smallest: seed {seed})")?;
        }
        writeln!(f, "{} pairs of traces are equal", self.runs.equal)?;
        writeln!(
            f,
            "{} pairs in {} cases differ after a destructor's panic, as docs/limits.md allows",
            self.runs.unwound, self.unwound
        )?;
        writeln!(
            f,
            "{} pairs in {} cases drop an array in the other order, as it also allows",
            self.runs.reordered, self.reordered
        )?;
        f.write_str(&self.totals())
    }
}
