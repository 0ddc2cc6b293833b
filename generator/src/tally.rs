//! Counts verdicts, and groups the failures by kind.

use crate::verdict::{Class, Failure, Runs, Verdict};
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
    groups: BTreeMap<(Class, String), Group>,
}

/// The failures of one kind, and the smallest of them.
pub struct Group {
    count: usize,
    size: usize,
    pub seed: u64,
    pub failure: Failure,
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
                let mut group = Group {
                    count: 1,
                    size,
                    seed,
                    failure,
                };
                if let Some(earlier) = self.groups.remove(&key) {
                    let count = earlier.count + 1;
                    group = std::cmp::min_by_key(group, earlier, |g| (g.size, g.seed));
                    group.count = count;
                }
                self.groups.insert(key, group);
            }
        }
    }

    /// The groups that fail the run: worst class first, and within it the most frequent.
    pub fn faults(&self, allowed: &[String]) -> Vec<&Group> {
        let mut groups = self.sorted();
        groups.retain(|Group { failure, .. }| {
            let line = format!("{}, {}", failure.class, failure.kind);
            failure.class != Class::Disguised && !allowed.iter().any(|text| line.contains(text))
        });
        groups
    }

    /// The counts, in one line.
    pub fn totals(&self) -> String {
        let count = |class| -> usize {
            let groups = self.groups.values().filter(|g| g.failure.class == class);
            groups.map(|group| group.count).sum()
        };
        let failed: usize = Class::ALL.map(count).iter().sum();
        let classes = Class::ALL.map(|class| format!("{} {class}", count(class)));
        let (cases, same) = (self.cases, self.cases - failed);
        format!("{cases} cases: {same} same, {}", classes.join(", "))
    }

    fn sorted(&self) -> Vec<&Group> {
        let mut groups: Vec<_> = self.groups.values().collect();
        groups.sort_by_key(|group| (group.failure.class, usize::MAX - group.count));
        groups
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for group in self.sorted() {
            let (count, seed, Failure { class, kind, .. }) =
                (group.count, group.seed, &group.failure);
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
