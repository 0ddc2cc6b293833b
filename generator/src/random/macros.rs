//! Calls of macros: those of `probe/macros.rs`, and std's `format!` and `assert!`.
//!
//! No `break` or `continue` leaves a macro: docs/limits.md lists one with a value as refused.

use super::Writer;
use super::operand::named;
use super::ownership::{Access, Kind, Place, Variable};
use crate::construct::Construct as C;
use crate::tree::{Alias, Node, Role};
use crate::ty::Ty;

/// The macros that can be disguised, by what they do.
const MACROS: &[(C, &str)] = &[
    (C::MacroBorrow, "peek"),
    (C::MacroMutate, "poke"),
    (C::MacroConsume, "eat"),
    (C::MacroConsume, "release"),
    (C::MacroConsume, "backwards"),
    (C::MacroConsume, "perhaps"),
    (C::MacroDiscard, "ignore"),
    (C::MacroDiscard, "quote"),
    (C::MacroValue, "pass"),
    (C::MacroValue, "echo"),
    (C::MacroValue, "wait"),
];

/// Names that the attribute knows, and the arguments that make a call look genuine.
const KNOWN_NAMES: &[(Layout, &str)] = &[
    (Layout::Format, "println format format_args panic"),
    (Layout::Format, "todo unreachable bail"),
    (Layout::Format, "trace debug info warn error"),
    (Layout::Leading, "assert debug_assert write log ensure"),
    (Layout::List, "vec assert_eq dbg pin stringify join"),
    (Layout::Object, "json"),
];

/// How the operands `a` and `b` stand between a macro's brackets.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// `a, b`
    List,
    /// `"{:?} {:?}", a, b`
    Format,
    /// `a, "{:?}", b`
    Leading,
    /// `{ "k0": a, "k1": b }`
    Object,
}

/// A macro of the probe's that a case imports under a known name.
#[derive(Clone, Copy)]
pub struct Disguise {
    pub construct: C,
    alias: Alias,
    layout: Layout,
}

impl Writer {
    /// Chooses a disguise for this case, and returns its `use`.
    pub(super) fn disguise(&mut self) -> Node {
        let (construct, real, layout, names) = loop {
            let ((construct, real), (layout, names)) = (self.pick(MACROS), self.pick(KNOWN_NAMES));
            let fits = match construct {
                C::MacroValue => layout == Layout::List,
                C::MacroDiscard => true,
                _ => layout != Layout::Object,
            };
            if fits {
                break (construct, real, layout, names);
            }
        };
        // Before 2021, std's `assert!` calls whichever `panic!` is in scope.
        let is_free = |name: &&str| *name != "panic" || self.edition >= 2021;
        let name = self.pick(&names.split(' ').filter(is_free).collect::<Vec<_>>());
        let alias = Alias { real, name };
        self.disguise = Some(Disguise {
            construct,
            alias,
            layout,
        });
        Node {
            alias: Some(alias),
            constructs: vec![C::Disguise],
            ..Node::text(format!("use probe::{real} as {name};"))
        }
        .role(Role::Optional(self.serial()))
    }

    /// An instance of `construct` with type `ty`, if it is a macro that has one.
    pub(super) fn macro_expression(&mut self, construct: C, ty: Ty) -> Option<Node> {
        match construct {
            C::Json => (ty == Ty::Text).then(|| self.without_jumps(Self::json)),
            C::MacroValue => self.unknown_macro(construct, ty),
            _ => {
                let call = self.unknown_macro(construct, ty)?;
                Some(Node::new("second($, $)", [call, self.value(ty)]))
            }
        }
    }

    /// A call of one of [`MACROS`]. It gives `()`, or else its argument, which is a `ty`.
    fn unknown_macro(&mut self, construct: C, ty: Ty) -> Option<Node> {
        let name = self.macro_name(construct)?;
        let operands = self.without_jumps(|w| w.operands(construct, name, ty))?;
        Some(self.macro_call(name, operands))
    }

    /// An instance of `construct`, if it is a macro that stands as a statement.
    pub(super) fn macro_statement(&mut self, construct: C) -> Option<Node> {
        self.without_jumps(|w| match construct {
            C::MacroBind => {
                let ty = w.ty();
                let (value, name) = (w.value(ty), format!("v{}", w.serial()));
                let variable = Variable::new(&name, ty, Kind::Owned, false);
                w.state.own.variables.push(variable);
                Some(Node::new(format!("bind!({name} = $)"), [value]))
            }
            C::MacroReturn => {
                let returns = w.state.body.returns?;
                let operands = [w.value(Ty::Bool), w.diverging(|w| w.value(returns))];
                Some(Node::new("return_if!($, $)", operands))
            }
            C::Assert => {
                let ty = w.ty();
                let operands = [w.value(Ty::Bool), w.diverging(|w| w.lent(ty))];
                let template = "assert!(# || flip(), \"asserted {:?}\", $)";
                Some(Node::new(template, operands))
            }
            C::Log => {
                let logger = w.chance(50).then(|| w.borrow_any(Access::Read)).flatten();
                let logger = logger.map(|place| format!("logger: {},", place.receiver()));
                let logger = Node::text(logger.unwrap_or_default());
                let logger = logger.role(Role::Optional(w.serial()));
                let message = w.skippable(Self::format_arguments);
                Some(Node::new("info!($ $)", [logger, message]))
            }
            _ => w.unknown_macro(construct, Ty::Number),
        })
    }

    /// `format!`, or the same under an unknown name.
    pub(super) fn format(&mut self) -> Node {
        match self.chance(25) {
            true => Node::new("say!($)", [self.without_jumps(Self::format_arguments)]),
            false => Node::new("format!($)", [self.format_arguments()]),
        }
    }

    /// A format string and its operands. It may capture a variable, and `self` for choice.
    fn format_arguments(&mut self) -> Node {
        let count = self.pick(&[0, 1, 1, 2]);
        let operands: Vec<_> = (0..count).map(|_| self.lent_any()).collect();
        let is_name = |place: &Place| place.receiver().chars().all(char::is_alphanumeric);
        let receiver = self.find(Access::Read, |place| place.receiver() == "self");
        let captured = receiver.or_else(|| self.find(Access::Read, is_name));
        let mut text = "{:?} ".repeat(count);
        if let Some(place) = captured.filter(|_| count == 0 || self.chance(65))
            && self.state.own.access(&place, Access::Read).is_some()
        {
            self.note(match place.receiver() {
                "self" => C::FormatSelf,
                _ => C::FormatCapture,
            });
            text = format!("{{{}:?}} {text}", place.receiver());
        }
        let holes = ", $".repeat(count);
        Node::new(format!("\"{}\"{holes}", text.trim_end()), operands)
    }

    fn json(&mut self) -> Node {
        let values = (0..self.rng.usize(1..3)).map(|_| match self.chance(25) {
            true => self.format().with_value(Ty::Text),
            false => self.lent_any(),
        });
        let values = values.collect();
        let name = self.pick(&["json", "json", "object"]);
        Node::new(
            format!("{name}!($)"),
            [self.laid_out(Layout::Object, values)],
        )
    }

    /// A macro that does what `construct` says: the disguised one, if that does.
    pub(super) fn macro_name(&mut self, construct: C) -> Option<&'static str> {
        match self.disguise {
            Some(disguise) if disguise.construct == construct => Some(disguise.alias.real),
            _ => {
                let names = MACROS.iter().filter(|row| row.0 == construct);
                self.rng.choice(names.map(|row| row.1).collect::<Vec<_>>())
            }
        }
    }

    fn operands(&mut self, construct: C, name: &str, ty: Ty) -> Option<Vec<Node>> {
        let count = self.pick(&[1, 1, 2, 2, 3]);
        let consumed = |w: &mut Self| (0..count).map(|_| w.consumed()).collect::<Vec<_>>();
        Some(match (construct, name) {
            (C::MacroBorrow, _) => (0..count).map(|_| self.lent_any()).collect(),
            (C::MacroMutate, _) => vec![named(&self.borrow_any(Access::Write)?)],
            (C::MacroDiscard, _) => (0..count).map(|_| self.discarded()).collect(),
            (_, "backwards") => consumed(self).into_iter().rev().collect(),
            (_, "perhaps") => self.skippable(consumed),
            (C::MacroConsume, _) => consumed(self),
            (_, "wait") => self.state.body.may_await.then(|| vec![self.value(ty)])?,
            _ => vec![self.value(ty)],
        })
    }

    /// A call of the macro `name`, laid out as its disguise demands.
    pub(super) fn macro_call(&mut self, name: &str, operands: Vec<Node>) -> Node {
        let disguise = self.disguise.filter(|disguise| disguise.alias.real == name);
        let layout = disguise.map_or(Layout::List, |disguise| disguise.layout);
        Node::new(format!("{name}!($)"), [self.laid_out(layout, operands)])
    }

    fn laid_out(&mut self, layout: Layout, mut operands: Vec<Node>) -> Node {
        let count = operands.len();
        let message = |count| format!("\"{}\"{}", "{:?}".repeat(count), ", $".repeat(count));
        let template = match layout {
            Layout::List => vec!["$"; count].join(", "),
            Layout::Format => message(count),
            Layout::Leading => format!("$, {}", message(count - 1)),
            Layout::Object => {
                // The real `json!` would read `[a, b]` and `{ a }` as JSON, and not as Rust.
                for operand in &mut operands {
                    operand.form.loose |= operand.source().starts_with('[');
                }
                let entries: Vec<_> = (0..count).map(|n| format!("\"k{n}\": #")).collect();
                format!("{{ {} }}", entries.join(", "))
            }
        };
        Node::new(template, operands)
    }

    /// An operand that is moved: a variable, if one can be.
    fn consumed(&mut self) -> Node {
        let place = self.find(Access::Move, |place| !place.ty.is_copy());
        let ty = place.map_or(Ty::Noisy, |place| place.ty);
        let variable = self.attempt(|w| w.chance(65).then(|| w.take(ty))?);
        variable.unwrap_or_else(|| self.value(ty))
    }

    /// An operand that is never evaluated, so it may name what has moved or dangles.
    fn discarded(&mut self) -> Node {
        let variables = &self.state.own.variables;
        let gone = variables.iter().filter(|v| v.moved != 0).map(|v| &v.name);
        let all = variables.iter().map(|v| &v.name).chain(&self.state.around);
        let names: Vec<_> = gone.clone().chain(gone).chain(all).cloned().collect();
        if let Some(name) = self.rng.choice(names)
            && self.chance(65)
        {
            return Node::text(name).place();
        }
        let before = self.state.own.clone();
        let operand = self.consumed();
        self.state.own = before;
        operand
    }

    /// Writes operands that the macro may not evaluate.
    fn skippable<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let skipped = self.state.own.moves();
        let operands = rule(self);
        self.join(&skipped);
        operands
    }

    /// Writes an operand after which control does not go on, so that what it moves is still there.
    fn diverging(&mut self, rule: impl FnOnce(&mut Self) -> Node) -> Node {
        let before = self.state.own.moves();
        let operand = rule(self);
        self.state.own.rewind(&before);
        operand
    }
}
