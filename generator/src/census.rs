//! The table that counts the constructs in generated cases.

use crate::construct::ALL;
#[cfg(test)]
use crate::construct::Construct;
use crate::tree::Node;
use std::fmt;

/// How often each construct was generated.
pub struct Census([Row; ALL.len()]);

#[derive(Clone, Copy, Default)]
struct Row {
    uses: usize,
    around_await: usize,
    cases: usize,
}

impl Census {
    /// A census of no cases.
    pub fn new() -> Self {
        Census([Row::default(); ALL.len()])
    }

    /// Counts the constructs of one case.
    pub fn add(&mut self, case: &Node) {
        let before = self.0;
        for node in case.nodes() {
            let around_await = node.children.iter().any(Node::awaits);
            for &construct in &node.constructs {
                let row = &mut self.0[construct as usize];
                row.uses += 1;
                row.around_await += usize::from(around_await);
                row.cases = before[construct as usize].cases + 1;
            }
        }
    }

    /// The constructs that were never generated.
    #[cfg(test)]
    pub fn missing(&self) -> Vec<Construct> {
        let unused = ALL.iter().zip(self.0).filter(|(_, row)| row.uses == 0);
        unused.map(|(entry, _)| entry.0).collect()
    }

    /// How many uses of `construct` have an await in an operand or a body.
    #[cfg(test)]
    pub fn around_await(&self, construct: Construct) -> usize {
        self.0[construct as usize].around_await
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:36}   cases    uses  with an await inside",
            "construct"
        )?;
        for ((_, name), row) in ALL.iter().zip(self.0) {
            let (cases, uses, around) = (row.cases, row.uses, row.around_await);
            writeln!(f, "{name:36}{cases:8}{uses:8}{around:22}")?;
        }
        Ok(())
    }
}
