//! What is known of why a variable crosses a label, in more detail than its [`Reason`].

use std::collections::{HashMap, VecDeque};

use fixedbitset::FixedBitSet;

use super::Plan;
use super::crossing::{Crossing, Reason};
use crate::ir::{Role, Shape, Var};
use crate::syntax::line;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Why {
    /// The function has not started.
    Argument,
    /// The future that the label waits for may point into it.
    AwaitedBorrows,
    /// The macro that runs at the label names it.
    MacroNames,
    ReadAt(usize),
    /// It is a loop's iterator.
    NextItem,
    /// It is a value that waits for the rest of its expression.
    Operand,
    /// This variable crosses too, and may point into it.
    HeldBy(Var),
    /// Code that the macro cannot see was given its address at this line.
    LentAt(usize),
    /// It is a temporary, which Rust drops at the end of its statement.
    Temporary,
    /// Its type is written, and is not one of those whose drop nobody can see.
    WrittenType,
    UnknownType,
}

impl Plan {
    /// Why each of `kept` crosses the label.
    pub fn whys(&self, label: usize, kept: &[&Crossing]) -> Vec<Why> {
        let reads = self.next_reads(
            label,
            kept.iter().filter(|kept| kept.is_live).map(|kept| kept.var),
        );
        let awaited = self.arms[label].from.as_ref().map(|from| from.slot);
        let why = |kept: &&Crossing| {
            let variable = &self.program[kept.var];
            let is_named = self
                .graph
                .named_by_macro
                .get(&label)
                .is_some_and(|named| named.contains(&kept.var));
            match (kept.holder, reads.get(&kept.var)) {
                _ if label == 0 => Why::Argument,
                _ if is_named => Why::MacroNames,
                (Some(holder), _) if Some(holder) == awaited => Why::AwaitedBorrows,
                (_, Some(_)) if !variable.is_named() && variable.ident == "iterator" => {
                    Why::NextItem
                }
                (_, Some(_)) if !variable.is_named() && variable.role != Role::View => Why::Operand,
                (_, Some(&line)) => Why::ReadAt(line),
                (Some(holder), _) => Why::HeldBy(holder),
                _ if matches!(variable.role, Role::Temporary | Role::Macro) => Why::Temporary,
                _ if kept.reason == Reason::Borrowed => Why::LentAt(self.lent_at(kept.var, label)),
                _ if variable.written_type.is_some() && variable.shape == Shape::Unknown => {
                    Why::WrittenType
                }
                _ => Why::UnknownType,
            }
        };
        kept.iter().map(why).collect()
    }

    /// The line of the nearest read of each variable after the label.
    fn next_reads(&self, label: usize, vars: impl Iterator<Item = Var>) -> HashMap<Var, usize> {
        let (graph, mut lines) = (&self.graph, HashMap::new());
        let mut wanted: FixedBitSet = vars.map(|var| var.0).collect();
        let (count, mut seen) = (
            wanted.count_ones(..),
            FixedBitSet::with_capacity(graph.nodes.len()),
        );
        let mut pending = VecDeque::from([graph.labels[&label]]);
        while let Some(node) = pending.pop_front().filter(|_| lines.len() < count) {
            if let Some(mention) = graph
                .read_at(node)
                .filter(|mention| wanted.contains(mention.var.0))
            {
                wanted.remove(mention.var.0);
                lines.insert(mention.var, line(self.program.span_of(mention)));
            }
            pending.extend(
                graph.nodes[node]
                    .next
                    .iter()
                    .filter(|&&next| !seen.put(next)),
            );
        }
        lines
    }

    /// The line of the last borrow before the label, or else of the first after it, in a loop.
    fn lent_at(&self, var: Var, label: usize) -> usize {
        let borrows = self
            .graph
            .borrows
            .iter()
            .filter(|mention| mention.var == var);
        let lines: Vec<usize> = borrows
            .map(|&mention| line(self.program.span_of(mention)))
            .collect();
        let before = lines
            .iter()
            .filter(|&&at| at <= line(self.labels[label].span))
            .max();
        before
            .or(lines.iter().min())
            .copied()
            .unwrap_or(line(self.program[var].ident.span()))
    }

    /// The reason as a student reads it, without the variable's name.
    pub fn sentence(&self, why: Why) -> String {
        match why {
            Why::Argument => "an argument, kept until the first poll".to_owned(),
            Why::AwaitedBorrows => "the awaited call borrows it".to_owned(),
            Why::MacroNames => "the running macro names it".to_owned(),
            Why::ReadAt(line) => format!("read again at line {line}"),
            Why::NextItem => "the loop takes its next item from it".to_owned(),
            Why::Operand => "it waits for the rest of its expression".to_owned(),
            Why::HeldBy(holder) => format!(
                "`{}` may point into it",
                self.naming.shown(&self.program, holder)
            ),
            Why::LentAt(line) => {
                format!("lent at line {line}, so it stays to the end of its scope")
            }
            Why::Temporary => {
                "a temporary, which Rust drops only when its statement ends".to_owned()
            }
            Why::WrittenType => {
                "kept in case its type has a destructor, which runs when its scope ends".to_owned()
            }
            Why::UnknownType => {
                "kept in case it has a destructor, since its type is not written".to_owned()
            }
        }
    }
}
