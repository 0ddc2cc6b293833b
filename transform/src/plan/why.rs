//! What is known of why a variable crosses a label, in more detail than its [`Reason`].

use std::collections::{HashMap, VecDeque};
use std::iter::successors;

use fixedbitset::FixedBitSet;
use syn::Expr;

use super::Plan;
use super::crossing::{Crossing, Reason};
use crate::flow::graph::{Event, Loan, Move};
use crate::ir::marker::Marker;
use crate::ir::place::Place;
use crate::ir::tree::Kind;
use crate::ir::{Role, Use, Var};
use crate::syntax::{self, bare, line};

/// Of the causes that apply, the one that teaches most: a certain one comes before a guess.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Why {
    /// The function has not started.
    Argument,
    /// As `name` in `save(&name).await`.
    AwaitedBorrows,
    /// As `job` in `job.run().await`, where `run` may take `self` or `&self`.
    AwaitedReceives,
    /// As `name` in `save(key(&name)).await`.
    AwaitedMayBorrow,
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
    /// It is a temporary that lasts as long as this variable, as in `let name = &String::new();`.
    Extended(Var),
    /// It is a macro that has ended, and whose block holds what the macro declared.
    MacroLeft,
    /// It is what a parameter's pattern, such as `_`, has not bound.
    Unbound,
    /// Its type is written, and is not one of those whose drop nobody can see.
    WrittenType,
    UnknownType,
}

impl Plan {
    /// Why each of `kept` crosses the label.
    pub fn whys(&self, label: usize, kept: &[&Crossing]) -> Vec<Why> {
        let live = kept.iter().filter(|kept| kept.is_live);
        let reads = self.next_reads(label, live.map(|kept| kept.var.0).collect());
        let from = self.arms[label].from.as_ref();
        let (awaited, mut lent) = (from.map(|from| from.slot), Vec::new());
        if let Some(from) = from {
            self.lent_to(&from.awaited, &mut lent);
            // `self.queue.pop()` borrows what `&self` points to, and not the variable.
            lent.retain(|mention| self.graph.borrows.contains(mention));
        }
        let named = self.graph.named_by_macro.get(&label);
        let loans = &self.graph.holds;
        let why = |kept: &&Crossing| {
            let variable = &self[kept.var];
            let is_written = matches!(variable.role, Role::Named | Role::View);
            let has_type = variable.written_type.is_some() || variable.ident == "self";
            let is_borrowed = kept.reason == Reason::Borrowed;
            let loan = lent.iter().find(|it| is_borrowed && it.var == kept.var);
            // A loan that is handed on from value to value is a thinner guess than a destructor.
            let holder = kept.holder.filter(|&holder| {
                variable.is_quiet() || loans.contains(&(holder, Loan::Of(kept.var)))
            });
            match (loan, reads.get(&kept.var), holder) {
                _ if label == 0 => Why::Argument,
                _ if named.is_some_and(|named| named.contains(&kept.var)) => Why::MacroNames,
                (Some(&it), None, _) if self.may_be_consumed(it) => Why::AwaitedReceives,
                (Some(_), ..) => Why::AwaitedBorrows,
                _ if variable.role == Role::Iterator && kept.is_live => Why::NextItem,
                (_, Some(&line), _) if is_written => Why::ReadAt(line),
                (_, Some(_), _) => Why::Operand,
                _ if variable.role == Role::Argument => Why::Unbound,
                _ if variable.role == Role::Macro => Why::MacroLeft,
                _ if !variable.is_named() => self.why_temporary(kept.var, label),
                (.., Some(holder)) if Some(holder) == awaited => Why::AwaitedMayBorrow,
                (.., Some(holder)) => Why::HeldBy(holder),
                _ if variable.is_quiet() => Why::LentAt(self.lent_at(kept.var, label)),
                _ if has_type => Why::WrittenType,
                _ => Why::UnknownType,
            }
        };
        kept.iter().map(why).collect()
    }

    /// The variables whose address the call itself is given: its receiver, and each `&argument`.
    fn lent_to(&self, future: &Expr, lent: &mut Vec<Use>) {
        let (future, marker) = (bare(future), self.program.marker(bare(future)));
        let (receiver, arguments) = match (future, marker.as_deref()) {
            // The futures of a `select!` or a `join!`.
            (_, Some(Marker::Combinator(_) | Marker::Known(_))) => {
                let futures = syntax::arguments(future).into_iter();
                return futures.for_each(|future| self.lent_to(future, lent));
            }
            (Expr::MethodCall(call), _) => (Some(&*call.receiver), Vec::from_iter(&call.args)),
            (Expr::Call(call), _) => (None, Vec::from_iter(&call.args)),
            _ => (None, vec![future]),
        };
        let referents = arguments.into_iter().filter_map(|it| match bare(it) {
            Expr::Reference(reference) => Some(&*reference.expr),
            _ => None,
        });
        let places = receiver.into_iter().chain(referents);
        lent.extend(places.filter_map(|it| Some(Place::of(&self.program, it)?.root)));
    }

    /// A temporary lasts longer if a variable beside it, in the same block, borrows it.
    fn why_temporary(&self, temporary: Var, label: usize) -> Why {
        let block = |var: Var| self[var].scope.as_ref().map(|scope| scope.block);
        let extends = |&&(holder, ref loan): &&(Var, Loan)| {
            let is_beside = self[holder].in_scope_at(label) && block(holder) == block(temporary);
            *loan == Loan::Of(temporary) && self[holder].is_named() && is_beside
        };
        let extender = self.graph.holds.iter().find(extends);
        extender.map_or(Why::Temporary, |it| Why::Extended(it.0))
    }

    fn may_be_consumed(&self, receiver: Use) -> bool {
        let mut sites = self.graph.sites.iter();
        sites.any(|site| site.mention == receiver && matches!(site.kind, Move::Receiver))
    }

    /// The line of the nearest read of the value that each `wanted` variable has at the label.
    fn next_reads(&self, label: usize, mut wanted: FixedBitSet) -> HashMap<Var, usize> {
        let (graph, mut lines) = (&self.graph, HashMap::new());
        let mut seen: HashMap<usize, FixedBitSet> = HashMap::new();
        let mut pending = VecDeque::from([(graph.labels[&label], wanted.clone())]);
        while let Some((node, mut intact)) = pending.pop_front() {
            let seen = seen.entry(node).or_default();
            intact.intersect_with(&wanted);
            intact.difference_with(seen);
            seen.union_with(&intact);
            if let Some(mention) = graph.read_at(node).filter(|it| intact.contains(it.var.0)) {
                wanted.remove(mention.var.0);
                lines.insert(mention.var, self.line_of(mention, node));
            } else if let Event::Reset(var) | Event::Write(Use { var, .. }, _) =
                graph.nodes[node].event
                && intact.contains(var.0)
            {
                intact.remove(var.0);
            }
            if !intact.is_clear() {
                let next = graph.nodes[node].next.iter();
                pending.extend(next.map(|&next| (next, intact.clone())));
            }
        }
        lines
    }

    /// A mention in an unknown macro has the span of the declaration, so the macro's label stands
    /// in.
    fn line_of(&self, mention: Use, node: usize) -> usize {
        let span = self.program.span_of(mention);
        if span.start() != self[mention.var].ident.span().start() {
            return line(span);
        }
        let nodes = &self.graph.nodes;
        let ahead = successors(Some(&nodes[node]), |at| Some(&nodes[*at.next.first()?]));
        let label = ahead.take(nodes.len()).find_map(|at| match at.event {
            Event::Label(label) => Some(&self.labels[label]),
            _ => None,
        });
        let of_macro = label.filter(|label| matches!(label.kind, Kind::Opaque(_)));
        line(of_macro.map_or(span, |label| label.span))
    }

    /// The line of the last borrow before the label, or else of the first after it, in a loop.
    fn lent_at(&self, var: Var, label: usize) -> usize {
        let borrows = self.graph.borrows.iter().filter(|it| it.var == var);
        let lines: Vec<usize> = borrows.map(|&it| line(self.program.span_of(it))).collect();
        let here = line(self.labels[label].span);
        let before = lines.iter().filter(|&&at| at <= here).max();
        let found = before.or(lines.iter().min()).copied();
        found.unwrap_or(line(self[var].ident.span()))
    }

    /// The sentence, and the loan if that alone would not account for `borrowed`.
    pub fn account(&self, why: Why, kept: &Crossing, label: usize) -> String {
        let mut sentence = self.sentence(why);
        if kept.reason == Reason::Borrowed
            && matches!(why, Why::ReadAt(_) | Why::WrittenType | Why::UnknownType)
        {
            sentence += &format!("; lent at line {}", self.lent_at(kept.var, label));
        }
        sentence
    }

    /// The cause as a student reads it, without the variable's name.
    pub fn sentence(&self, why: Why) -> String {
        let gist = self.gist(why);
        let whole = match why {
            Why::Argument => "an argument, kept until the first poll",
            Why::AwaitedBorrows => "the awaited call borrows it",
            Why::AwaitedReceives => "the awaited call borrows it, or has taken it",
            Why::AwaitedMayBorrow => "the awaited call may borrow it",
            Why::MacroNames => "the running macro names it",
            Why::ReadAt(_) => &gist,
            Why::NextItem => "the loop takes its next item from it",
            Why::Operand => "it waits for the rest of its expression",
            Why::HeldBy(holder) => &format!("{} may borrow it", self.holder(holder)),
            Why::LentAt(_) => &format!("{gist}, so it stays to the end of its scope"),
            Why::Temporary => "a temporary, which Rust drops only when its statement ends",
            Why::Extended(it) => &format!("{gist}, which lasts as long as {}", self.holder(it)),
            Why::MacroLeft => "kept in case the macro has made something to drop later",
            Why::Unbound => "an argument, which Rust drops only when the function ends",
            Why::WrittenType => &format!("{gist}, which would run when its scope ends"),
            Why::UnknownType => &format!("{gist}, since its type is not written"),
        };
        whole.to_owned()
    }

    /// The same in a few words, which can stand before a list of names.
    pub fn gist(&self, why: Why) -> String {
        let gist = match why {
            Why::Argument => "passed in",
            Why::AwaitedBorrows => "lent to the call",
            Why::AwaitedReceives => "lent or given to the call",
            Why::AwaitedMayBorrow => "perhaps lent to the call",
            Why::MacroNames => "named by the macro",
            Why::ReadAt(line) => &format!("read again at line {line}"),
            Why::NextItem => "gives the next item",
            Why::Operand => "an operand",
            Why::HeldBy(holder) => &format!("perhaps lent to {}", self.holder(holder)),
            Why::LentAt(line) => &format!("lent at line {line}"),
            Why::Temporary | Why::Extended(_) => "a temporary",
            Why::MacroLeft => "left by a macro",
            Why::Unbound => "an unnamed argument",
            Why::WrittenType | Why::UnknownType => "kept in case it has a destructor",
        };
        gist.to_owned()
    }

    /// With its line, since it may shadow what it borrows: `let path = path.as_ref();`
    fn holder(&self, holder: Var) -> String {
        let variable = &self[holder];
        let line = line(variable.ident.span());
        match variable.role {
            Role::Named | Role::View => format!("`{}` of line {line}", variable.ident),
            Role::Iterator => format!("the loop of line {line}"),
            _ => format!("a temporary of line {line}"),
        }
    }
}
