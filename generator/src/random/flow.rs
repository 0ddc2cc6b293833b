//! Blocks, branches, loops and jumps. With a type each is an expression, and without a statement.
//!
//! Every loop asks `more()` or walks a collection, in text that the shrinker cannot remove, so
//! every program ends.

use super::Writer;
use super::ownership::{Access, Kind, Loan, Moves};
use super::pattern::{REFUTABLE, Source};
use crate::construct::Construct as C;
use crate::tree::{Node, Role};
use crate::ty::Ty;
use std::mem;

/// A loop or a labelled block.
#[derive(Clone)]
pub struct Target {
    label: Option<String>,
    is_loop: bool,
    ty: Option<Ty>,
    /// How many loops enclose it.
    outer_loops: usize,
    /// The moves at each `break`.
    breaks: Vec<Moves>,
}

impl Writer {
    /// An instance of `construct`, if it is one of control flow.
    pub(super) fn flow(&mut self, construct: C, ty: Option<Ty>) -> Option<Node> {
        match construct {
            C::Block => Some(self.block(ty)),
            C::If | C::IfLet => self.conditional(&[construct == C::IfLet], ty),
            C::LetChain if self.edition >= 2024 => {
                let links = [
                    &[true, false][..],
                    &[false, true],
                    &[true, true],
                    &[true, false, true],
                ];
                let links = self.pick(&links);
                self.conditional(links, ty)
            }
            C::Match => self.matching(ty),
            C::FieldMatch => self.field_match(ty),
            C::EarlyExit => self.early_exit(),
            C::LabelledBlock => self.target(false, ty, |w| {
                w.scoped(|w| {
                    let opening = w.statements(0..2, false);
                    let condition = w.value(Ty::Bool);
                    let exit = w.leave(Some(w.state.targets.len() - 1))?;
                    let exit = Node::new("if $ $", [condition, exit]).role(Role::Statement);
                    Some(Node::new(
                        "{ $ $ $ }",
                        [opening, exit, w.block_contents(ty)],
                    ))
                })
            }),
            C::Loop => self.target(true, ty, |w| {
                let exit = w.leave(Some(w.state.targets.len() - 1))?;
                Some(Node::new(
                    "loop { if !more() $ $ }",
                    [exit, w.block_contents(None)],
                ))
            }),
            C::While => self.target(true, None, |w| {
                let condition = w.without_jumps(|w| w.value(Ty::Bool));
                Some(Node::new("while more() && # $", [condition, w.block(None)]))
            }),
            C::WhileLet => self.target(true, None, |w| {
                let mut next = w.without_jumps(|w| w.apply("next($)", &[Ty::Noisy]));
                if w.state.body.may_await && w.chance(50) {
                    next = w.awaited(Node::new("later($)", [next]))?;
                }
                w.scoped(|w| {
                    let outer = w.state.own.variables.len();
                    let pattern = w.pattern(Ty::Maybe, &Source::Temporary, outer);
                    Some(Node::new(
                        format!("while let {pattern} = $ $"),
                        [next, w.block(None)],
                    ))
                })
            }),
            C::For => self.for_loop(),
            _ => None,
        }
    }

    pub(super) fn block(&mut self, ty: Option<Ty>) -> Node {
        Node::new("{ $ }", [self.block_contents(ty)])
    }

    /// What stands between a block's braces.
    pub(super) fn block_contents(&mut self, ty: Option<Ty>) -> Node {
        self.scoped(|w| match ty {
            Some(ty) => Node::new("$ $", [w.statements(0..3, false), w.tail(ty)]),
            None => w.statements(1..4, true),
        })
    }

    /// Joins another path with this one.
    pub(super) fn join(&mut self, other: &Moves) {
        let variables = &self.state.own.variables;
        let differs = (variables.iter().zip(other))
            .any(|(v, moved)| v.kind == Kind::Owned && v.moved != *moved);
        if differs {
            self.note(C::MoveConditional);
        }
        self.state.own.join(other);
    }

    /// Runs `rule` where no `break` or `continue` may leave it.
    pub(super) fn without_jumps<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let targets = mem::take(&mut self.state.targets);
        let result = rule(self);
        self.state.targets = targets;
        result
    }

    /// An `if` whose condition has these links, of which the true ones are `let`s.
    fn conditional(&mut self, links: &[bool], ty: Option<Ty>) -> Option<Node> {
        let mut parts = Vec::new();
        let mut failures = Vec::new();
        self.scoped(|w| {
            for &is_let in links {
                parts.push(match is_let {
                    true => w.let_pattern(REFUTABLE)?,
                    false => w.value(Ty::Bool),
                });
                failures.push(w.state.own.moves());
            }
            parts.push(w.block(ty));
            Some(())
        })?;
        let taken = self.state.own.moves();
        self.state.own.rewind(&failures[0]);
        for failure in &failures {
            self.state.own.join(failure);
        }

        let condition = match links.len() {
            1 => "$".to_owned(),
            count => vec!["#"; count].join(" && "),
        };
        if ty.is_some() && self.chance(15) {
            parts.push(Node::new("else $", [self.exit()?]));
            self.state.own.rewind(&taken);
        } else {
            let otherwise = ty.is_some() || self.chance(45);
            let otherwise = otherwise.then(|| Node::new("else $", [self.else_branch(ty)]));
            parts.push(
                otherwise
                    .unwrap_or_default()
                    .role(Role::Optional(self.serial())),
            );
            self.join(&taken);
        }
        Some(Node::new(format!("if {condition} $ $"), parts))
    }

    fn else_branch(&mut self, ty: Option<Ty>) -> Node {
        let chained = self.state.fuel > 0 && self.chance(15);
        let table = [(2, C::If), (1, C::IfLet)];
        let chained = chained.then(|| self.any_of(&table, |w, construct| w.flow(construct, ty)));
        chained.flatten().unwrap_or_else(|| self.block(ty))
    }

    fn matching(&mut self, ty: Option<Ty>) -> Option<Node> {
        let types = [REFUTABLE, &[Ty::Tuple, Ty::Pair, Ty::Job]].concat();
        let (scrutinee, matched, source) = self.scrutinee(&types)?;
        let outer = self.state.own.variables.len();
        let mut arms = Vec::new();
        let mut ends = Vec::new();
        for _ in 0..self.rng.usize(1..3) {
            let arm = self.scoped(|w| {
                let pattern = w.pattern(matched, &source, outer);
                let guard = w.chance(45).then(|| w.guard(&source, outer)).flatten();
                let unmatched = w.state.own.moves();
                let body = w.arm(ty);
                ends.push(w.state.own.moves());
                w.state.own.rewind(&unmatched);
                Node::new(
                    format!("{pattern} $ => $,"),
                    [guard.unwrap_or_default(), body],
                )
            });
            arms.push(arm.role(Role::Optional(self.serial())));
        }
        let mut rest = "_".to_owned();
        let last = if self.chance(15) {
            let exit = self.exit()?;
            self.state.own.rewind(&ends[0]);
            exit
        } else {
            self.scoped(|w| {
                if matches!(source, Source::Temporary | Source::Moved(_)) && w.chance(30) {
                    rest = w.declare(outer, matched, Kind::Owned);
                }
                w.arm(ty)
            })
        };
        for end in &ends {
            self.join(end);
        }
        Some(Node::new(
            format!("match # {{ $ {rest} => $, }}"),
            [scrutinee, Node::list(arms), last],
        ))
    }

    /// The body of an arm.
    pub(super) fn arm(&mut self, ty: Option<Ty>) -> Node {
        match ty {
            Some(ty) if self.chance(60) => self.value(ty),
            _ => self.block(ty),
        }
    }

    /// A guard may only read the scrutinee and the bindings, and an or-pattern may repeat it.
    fn guard(&mut self, source: &Source, outer: usize) -> Option<Node> {
        self.attempt(|w| {
            w.note(C::Guard);
            let before = w.state.own.moves();
            let bindings = (outer..before.len()).map(|owner| Loan {
                owner,
                mutable: false,
            });
            w.state.own.held.extend(bindings.chain(source.loan()));
            w.state.own.loops.push(before.clone());
            let condition = w.value(Ty::Bool);
            w.state.own.loops.pop();
            // What the guard moved, it had first to assign.
            w.state.own.rewind(&before);
            Some(Node::new("if $", [condition]).role(Role::Optional(w.serial())))
        })
    }

    fn for_loop(&mut self) -> Option<Node> {
        let collection = self.pick(&[Ty::Numbers, Ty::Many, Ty::Array]);
        let mut element = collection.element()?;
        let held = self.state.own.held.len();
        let (iterator, kind) = match self.rng.u32(..5) {
            0 | 1 => {
                element = Ty::Number;
                (self.apply("0..1 + (# & 1)", &[Ty::Number]), Kind::Owned)
            }
            2 => (self.apply("#", &[collection]), Kind::Owned),
            3 => (
                self.reference(collection, Access::Read, true)?,
                Kind::Shared,
            ),
            _ => (
                self.reference(collection, Access::Write, true)?,
                Kind::Mutable,
            ),
        };
        let loans = self.state.own.held[held..].to_vec();
        self.target(true, None, |w| {
            w.scoped(|w| {
                let binding = w.declare(w.state.own.variables.len(), element, kind);
                w.newest().loans = loans;
                Some(Node::new(
                    format!("for {binding} in $ $"),
                    [iterator, w.block(None)],
                ))
            })
        })
    }

    /// Writes a loop or a labelled block with `rule`, which may break out of it.
    fn target(
        &mut self,
        is_loop: bool,
        ty: Option<Ty>,
        rule: impl FnOnce(&mut Self) -> Option<Node>,
    ) -> Option<Node> {
        let label = (!is_loop || self.chance(40)).then(|| format!("'l{}", self.serial()));
        let entry = self.state.own.moves();
        let outer_loops = self.state.own.loops.len();
        self.state.targets.push(Target {
            label,
            is_loop,
            ty,
            outer_loops,
            breaks: Vec::new(),
        });
        self.state.own.loops.extend(is_loop.then(|| entry.clone()));
        let mut node = rule(self)?;
        self.state.own.loops.truncate(outer_loops);
        let target = self.state.targets.pop()?;
        if is_loop {
            self.state.own.rewind(&entry);
        }
        for moves in &target.breaks {
            self.join(moves);
        }
        if let Some(label) = target.label {
            node.template = format!("{label}: {}", node.template);
        }
        Some(node)
    }

    fn early_exit(&mut self) -> Option<Node> {
        let condition = self.value(Ty::Bool);
        Some(Node::new("if $ $", [condition, self.exit()?]))
    }

    /// A block that ends in a jump. What it moves is still there for the code after it.
    pub(super) fn exit(&mut self) -> Option<Node> {
        let count = self.state.targets.len();
        if count == 0 || self.chance(20) {
            return self.leave(None);
        }
        let index = self.rng.usize(..count);
        if !self.state.targets[index].is_loop || self.chance(50) {
            return self.leave(Some(index));
        }
        self.attempt(|w| {
            w.note(C::Continue);
            let label = w.label(index)?;
            let before = w.state.own.moves();
            let statements = w.scoped(|w| w.statements(0..2, false));
            w.state.own.rewind(&before);
            Some(Node::new(
                format!("{{ $ continue {label}; }}"),
                [statements],
            ))
        })
    }

    /// A block that ends by breaking out of the target with this index, or else by returning.
    fn leave(&mut self, target: Option<usize>) -> Option<Node> {
        self.attempt(|w| {
            let (keyword, ty, outer_loops) = match target {
                Some(index) => {
                    let Target {
                        ty, outer_loops, ..
                    } = w.state.targets[index];
                    w.note(ty.map_or(C::Break, |_| C::BreakValue));
                    (format!("break {}", w.label(index)?), ty, outer_loops)
                }
                None => {
                    w.note(C::Return);
                    ("return".to_owned(), w.state.body.returns, 0)
                }
            };
            let before = w.state.own.moves();
            // The loops that are left will not run again, so what they need may be moved.
            let left = w.state.own.loops.split_off(outer_loops);
            let parts = w.without_jumps(|w| {
                w.scoped(|w| {
                    let statements = w.statements(0..2, false);
                    let value = ty.map(|ty| match target {
                        Some(_) => w.value(ty),
                        None => w.returned(ty),
                    });
                    [statements, value.unwrap_or_default()]
                })
            });
            w.state.own.loops.extend(left);
            if let Some(index) = target {
                w.state.targets[index].breaks.push(w.state.own.moves());
            }
            w.state.own.rewind(&before);
            Some(Node::new(format!("{{ $ {keyword} #; }}"), parts))
        })
    }

    /// How a jump names the target with this index, if it can.
    fn label(&mut self, index: usize) -> Option<String> {
        let Target { label, is_loop, .. } = self.state.targets[index].clone();
        let is_innermost = is_loop && index + 1 == self.state.targets.len();
        if is_innermost && (label.is_none() || self.chance(40)) {
            return Some(String::new());
        }
        self.note(C::LabelledJump);
        label
    }
}
