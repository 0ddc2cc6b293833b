//! What the source shows of one variable that a closure names.

use std::ops::Range;

use syn::{Expr, Pat};

use super::find::{self, Calls, Found};
use crate::flow::{graph::Move, moves::Fact};
use crate::guess::methods::{self, Passing};
use crate::guess::{closures, shape};
use crate::ir::marker::Marker;
use crate::ir::place::{Place, Step};
use crate::ir::usage::{How, Usage};
use crate::ir::{Role, Shape, Use, Variable, pattern, query};
use crate::plan::Facts;
use crate::syntax::tokens;
use crate::syntax::{call::call_parts, infers_parameters, is_move};

pub const POINTERS: &str = "Arc Box Rc";

pub struct Named<'a> {
    pub facts: &'a Facts<'a>,
    closure: &'a Expr,
    found: &'a Found<'a>,
    pub first: Use,
    usages: Vec<&'a Usage>,
    /// The sites at which the closure may take something of it.
    pub sites: Vec<usize>,
}

impl<'a> Named<'a> {
    pub fn by(facts: &'a Facts, found: &'a Found) -> Vec<Named<'a>> {
        let closure = found.expr;
        let moving = Vec::from_iter(sites_of(facts, closure).filter(|&site| facts.moving[site]));
        let named = |first: Use| {
            let is_its = |&site: &usize| facts.site(site).mention.var == first.var;
            Named {
                facts,
                closure,
                found,
                first,
                usages: facts.usages.within(closure, first.var),
                sites: moving.iter().copied().filter(is_its).collect(),
            }
        };
        let firsts = find::captured(facts.program, closure);
        firsts.into_iter().map(named).collect()
    }

    pub fn any(&self, test: impl Fn(&Usage) -> bool) -> bool {
        self.usages.iter().copied().any(test)
    }

    pub fn all(&self, test: impl Fn(&Usage) -> bool) -> bool {
        self.usages.iter().copied().all(test)
    }

    pub fn places(&self, test: impl Fn(&Usage) -> bool) -> Vec<Place> {
        let usages = self.usages.iter().filter(|it| test(it));
        usages.map(|it| it.place.clone()).collect()
    }

    fn variable(&self) -> &'a Variable {
        &self.facts[self.first.var]
    }

    /// Whether only rustc can tell what a `move` closure leaves of it, and its drop can be seen.
    pub fn is_opaque(&self) -> bool {
        let (facts, it) = (self.facts, self.variable());
        let is_taken =
            is_move(self.closure) && self.sites.iter().any(|&at| !facts.site(at).is_partial());
        is_taken && !it.is_quiet() && !self.any(|usage| names_whole(facts, usage))
    }

    /// An unknown macro in the closure may declare something else under its name, for the other uses.
    pub fn may_be_hidden(&self) -> bool {
        query::has_unknown(self.facts.program, self.closure)
    }

    /// Whether the closure has `unknown!(job.text)`, or a pattern such as `Job(0, text, ..)`.
    pub fn may_be_part(&self) -> bool {
        let may_be_struct = |usage: &Usage| match &usage.how {
            How::Matched { patterns, .. } => !patterns.iter().any(pattern::names_variant),
            _ => false,
        };
        self.any(may_be_struct) || self.has_field_in_macro()
    }

    pub fn has_field_in_macro(&self) -> bool {
        let names_field = |it: &Marker| matches!(it, Marker::Unknown(it) if tokens::names_field(it.call.tokens.clone(), &self.variable().ident));
        let has_field = |it: &Expr| self.facts.program.marks(it, names_field);
        query::expressions(self.closure).into_iter().any(has_field)
    }

    /// Whether it is the `config` of `move |row| row.len() < config.limit`, and seems to be an `Arc` or the
    /// like. The closure then takes all of it, and needs no block of ours, where `row` would have no type.
    pub fn is_pointer_to_fields(&self) -> bool {
        let is_used = |it: &Usage| !matches!(it.how, How::Matched { .. } | How::Base(..));
        self.variable().is_one_of(POINTERS)
            && closures::needs_its_call(self.closure)
            && self.all(is_used)
    }

    /// Whether the closure has `list.push(list.len())`, which compiles only with no `DerefMut` in between.
    pub fn is_in_own_call(&self) -> bool {
        let is_it = |it: Use| it.var == self.first.var;
        let mut calls = query::expressions(self.closure)
            .into_iter()
            .filter_map(call_parts);
        calls.any(|(receiver, method, arguments)| {
            Use::of(receiver).is_some_and(is_it)
                && !method.is_some_and(methods::seems_to_read)
                && arguments
                    .into_iter()
                    .flat_map(|it| query::mentions(it))
                    .any(is_it)
        })
    }

    /// Whether a label in its scope comes after the closure.
    pub fn meets_label(&self) -> bool {
        let (graph, made) = (self.facts.graph, nodes_of(self.facts, self.closure).1);
        let scope = self.variable().scope.as_ref();
        let mut labels = scope.map_or(0..0, |scope| scope.labels.clone());
        labels.any(|label| graph.reaches(made, graph.labels[&label]))
    }

    /// See `Way::InBlock`.
    pub fn can_go_in_block(&self) -> bool {
        let (facts, var, closure) = (self.facts, self.first.var, self.closure);
        // A call that has been begun on it points to its slot.
        if (facts.program.variables.iter()).any(|call| call.begun_on.contains(&var)) {
            return false;
        }
        // In a block of ours, `|item| ..` is not told the type of `item`. So it goes there only if it must.
        let needs_call = !self.found.is_free && infers_parameters(closure);
        if is_move(closure) {
            return self.may_be_part() || !needs_call;
        }
        let (before, after) = nodes_of(facts, closure);
        facts[var].role != Role::View
            && facts[var].scope.is_some()
            && !needs_call
            && facts.is_whole(before, var)
            && !facts.liveness.is_live(after, var)
            && !facts.held_at(before, facts.program.vars()).contains(var.0)
    }

    /// Whether a closure without `move` may take something of it in a way that only rustc can follow, as
    /// `|| job.reply.send(1)` may. To move it then shows to nobody, since nobody has had its address.
    pub fn may_lose_part(&self) -> bool {
        let (facts, variable, calls) = (self.facts, self.variable(), self.found.calls);
        let may_take = |Usage { place, how, around }: &Usage| match how {
            _ if place.indexed => false,
            How::Receiver(_)
                if place.is_whole() && around.closures < 2 && calls < Calls::Unseen =>
            {
                false
            }
            How::Receiver(method) => {
                methods::is_undecided(&variable.shape, place.is_whole(), method.as_ref())
            }
            How::Matched { patterns, .. } => {
                patterns.iter().any(|it| !pattern::moved_by(it).is_empty())
            }
            How::Value => {
                !place.is_whole() && variable.is_one_of("Box") || place.path == [Step::Deref]
            }
            how => matches!(how, How::Base(..) | How::Tokens),
        };
        let is_taken = self.sites.iter().any(|&it| {
            !facts.site(it).is_partial() && !matches!(facts.site(it).kind, Move::Receiver)
        });
        let before = nodes_of(facts, self.closure).0;
        !is_move(self.closure)
            && calls != Calls::Often
            && !facts.program.has_own_results
            && !facts.program.edition.captures_whole()
            && !variable.shape.is_copy()
            && !variable.shape.is_reference()
            && (!is_taken || self.all(|it| matches!(it.how, How::Tokens)))
            && self.any(may_take)
            && (self.found.is_free || !may_need_its_bound(facts, self.closure))
            && !facts.moves.may_be(before, self.first.var, Fact::Lent)
            && self.can_go_in_block()
    }

    /// The receivers of the calls that may consume it, if rustc can be asked about each.
    pub fn undecided_calls(&self) -> Option<Vec<Use>> {
        let (parts, mut receivers) = (query::expressions(self.closure), Vec::new());
        for (receiver, method, arguments) in parts.into_iter().filter_map(call_parts) {
            if let Some(mention) = Use::of(receiver).filter(|it| it.var == self.first.var)
                && methods::passing(self.facts.program, receiver, method) != Passing::Borrows
            {
                let is_nested = self.facts.usages.get(mention)?.around.closures > 1;
                if is_nested || arguments.into_iter().any(infers_parameters) {
                    return None;
                }
                receivers.push(mention);
            }
        }
        Some(receivers)
    }
}

/// Whether this use makes a `move` closure take all of the variable: `job`, and not `job.text`.
pub fn names_whole(facts: &Facts, Usage { place, how, .. }: &Usage) -> bool {
    let is_name = |pat| pattern::simple(pat).is_some();
    match how {
        How::Tokens => false,
        _ if facts.program.edition.captures_whole() => true,
        _ if facts[place.root.var].shape.is_reference() => true,
        How::Matched { patterns, .. } => place.path.is_empty() && patterns.iter().any(is_name),
        How::Base(..) => false,
        _ => place.path.is_empty(),
    }
}

/// Only its call's bound tells rustc that `|text: &str| text.trim()` gives what it is lent, or that
/// `|| job.text_mut()` is an `FnOnce`, and so may give away a `&mut`.
fn may_need_its_bound(facts: &Facts, closure: &Expr) -> bool {
    let may_lend_mutably = |mention: &Use| {
        let variable = &facts[mention.var];
        let is_mutable = variable.mutable || matches!(variable.shape, Shape::Unique(_));
        let may_lend =
            |it: &Usage| !it.only_reads() && !matches!(it.how, How::Assigned | How::Updated);
        variable.depth == 0 && is_mutable && facts.usages.get(*mention).is_some_and(may_lend)
    };
    let is_owned = |it: &Pat| matches!(it, Pat::Type(it) if shape::has_no_lifetime(&it.ty));
    matches!(closure, Expr::Closure(it) if !it.inputs.iter().all(is_owned))
        || query::mentions(closure).iter().any(may_lend_mutably)
}

/// The nodes of the graph before and after the closure is made.
pub fn nodes_of(facts: &Facts, closure: &Expr) -> (usize, usize) {
    let first = query::mentions(closure).first().copied();
    let nodes = first.and_then(|first| facts.graph.closures.get(&first));
    nodes.copied().unwrap_or_default()
}

pub fn sites_of(facts: &Facts, closure: &Expr) -> Range<usize> {
    let (before, after) = nodes_of(facts, closure);
    let position = |node| facts.graph.sites.partition_point(|site| site.node < node);
    position(before)..position(after)
}
