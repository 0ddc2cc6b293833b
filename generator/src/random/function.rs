//! Functions, their parameters, and calls of them.

use super::ownership::{Access, Kind, Variable, Wrapper};
use super::pattern::Source;
use super::statement::FOLLOW_UPS;
use super::{Body, State, Writer};
use crate::construct::Construct;
use crate::tree::{Node, Role};
use crate::ty::Ty;

/// What a caller must know of a function.
#[derive(Clone)]
pub struct Signature {
    name: String,
    parameters: Vec<Parameter>,
    returns: Option<Ty>,
}

#[derive(Clone, Copy)]
struct Parameter {
    ty: Ty,
    kind: Kind,
    wrapper: Wrapper,
    /// Ties the parameter to its arguments, for the shrinker.
    key: usize,
}

impl Parameter {
    /// What a call passes for `value`, with its comma.
    fn argument(self, value: Node) -> Node {
        let template = format!("{},", self.wrapper.template());
        Node::new(template, [value]).role(Role::Optional(self.key))
    }
}

/// What sets the function under test apart from a free function.
#[derive(Clone, Copy, Default)]
struct Head {
    /// How it takes `self`, if it is a method of `Host`.
    receiver: Option<Kind>,
    /// Whether it has the type parameter `T`.
    is_generic: bool,
    /// The shrinker's key for all the text that makes it a method.
    method_key: usize,
    /// The same for its type parameter.
    generic_key: usize,
}

impl Head {
    /// `text`, if the function is a method.
    fn for_method(self, text: &str) -> Node {
        let node = self.receiver.map(|_| Node::text(text));
        node.unwrap_or_default()
            .role(Role::Optional(self.method_key))
    }

    /// `text`, if the function is generic.
    fn for_generic(self, text: &str) -> Node {
        let node = self.is_generic.then(|| Node::text(text));
        node.unwrap_or_default()
            .role(Role::Optional(self.generic_key))
    }
}

const HOST: &str = "#[derive(Debug)] struct Host { a: Noisy, b: Noisy, n: i32 }";

impl Writer {
    /// A whole case.
    pub(super) fn program(&mut self, has_disguise: bool) -> Node {
        let mut items = Vec::from_iter(has_disguise.then(|| self.disguise()));
        for index in 0..self.weighted(&[(44, 0), (5, 1), (1, 2)]) {
            let fuel = self.rng.usize(1..5);
            let name = format!("callee{index}");
            let (callee, signature) = self.function(&name, Head::default(), fuel);
            items.push(callee.role(Role::Optional(self.serial())));
            self.callees.push(signature);
        }
        let receiver = self.pick(&[Kind::Owned, Kind::Shared, Kind::Mutable]);
        let head = Head {
            receiver: self.chance(15).then_some(receiver),
            is_generic: self.chance(6),
            method_key: self.serial(),
            generic_key: self.serial(),
        };
        // The time to compile and to run grows faster than a function, so most are small.
        let most_fuel = self.weighted(&[(19, 7), (1, 24)]);
        let fuel = self.rng.usize(2..most_fuel);
        let (subject, signature) = self.function("subject", head, fuel);

        let parts = [
            head.for_method(&format!("{HOST} impl Host {{")),
            subject,
            head.for_method("}"),
        ];
        let mut subject = Node::list(parts.into());
        subject
            .constructs
            .extend(head.receiver.map(|_| Construct::Method));
        items.push(subject);
        items.push(head.for_generic(self.pick(&["type T = i32;", "type T = Noisy;"])));

        let host = head.for_method(&(Ty::Host.literal(self.serial()) + "."));
        let arguments = signature.parameters.iter().map(|parameter| {
            let literal = parameter.ty.literal(self.serial());
            parameter.argument(Node::text(format!("{}{literal}", sigil(parameter.kind))))
        });
        let arguments = Node::list(arguments.collect());
        let run = "pub fn run() { start!($subject$($)); }";
        items.push(Node::new(run, [host, head.for_generic("::<T>"), arguments]));
        Node::list(items)
    }

    fn function(&mut self, name: &str, head: Head, fuel: usize) -> (Node, Signature) {
        let returns = match self.rng.u32(..10) {
            0..4 => None,
            4..6 => Some(self.pick(&[Ty::Outcome, Ty::Outcome, Ty::Maybe])),
            _ => Some(self.weighted(Ty::WEIGHTED)),
        };
        self.state = State {
            body: Body {
                returns,
                may_await: true,
                declared: true,
            },
            fuel,
            ..State::default()
        };
        let receiver = head.receiver.map(|kind| self.receiver_parameter(kind));
        let count = self.pick(&[0, 1, 1, 2, 2, 2, 3]);
        let mut types: Vec<_> = (0..count).map(|_| self.weighted(Ty::WEIGHTED)).collect();
        types.extend(head.is_generic.then_some(Ty::Amounts));
        let (nodes, parameters) = types.into_iter().map(|ty| self.parameter(ty)).unzip();
        let mut statements = Vec::new();
        while self.state.fuel > 0 {
            statements.push(self.statement(false));
        }
        if !statements.iter().any(Node::awaits) || self.chance(25) {
            statements.push(self.pause().role(Role::Statement));
        }
        // A closure or a future that is never used shows only how it is made and dropped.
        if self.has_stored() && self.chance(70) {
            statements.push(self.statement_from(FOLLOW_UPS, false));
        }
        if self.chance(65) {
            let look = self.any_of(&[(1, Construct::LastLook)], Self::statement_of);
            statements.extend(look.map(|look| look.role(Role::Statement)));
        }
        if returns.is_none() && self.chance(25) {
            self.state.fuel = 3;
            statements.push(self.statement(true));
        }

        let result = Role::Optional(self.serial());
        let (arrow, tail) = match returns {
            Some(ty) => {
                self.state.fuel = self.rng.usize(..2);
                let arrow = Node::text(format!("-> {}", ty.name()));
                (arrow, Node::new("$", [self.returned(ty)]))
            }
            None => Default::default(),
        };
        let parts = [
            head.for_generic("<T: Amount>"),
            head.for_method(&receiver.unwrap_or_default()),
            Node::list(nodes),
            arrow.role(result),
            Node::list(statements),
            tail.role(result),
        ];
        let signature = Signature {
            name: name.to_owned(),
            parameters,
            returns,
        };
        let template = format!("async fn {name}$($ $) $ {{ $ $ }}");
        (Node::new(template, parts), signature)
    }

    /// Declares `self`, and returns it as the first parameter.
    fn receiver_parameter(&mut self, kind: Kind) -> String {
        let mutable = kind == Kind::Owned && self.chance(50);
        let variable = Variable::new("self", Ty::Host, kind, mutable);
        self.state.own.variables.push(variable);
        format!("{}self,", if mutable { "mut " } else { sigil(kind) })
    }

    fn parameter(&mut self, ty: Ty) -> (Node, Parameter) {
        let mutable = if ty == Ty::Noisy { 3 } else { 1 };
        let kind = self.weighted(&[
            (6, Kind::Owned),
            (1, Kind::Shared),
            (mutable, Kind::Mutable),
        ]);
        let has_fields = matches!(ty, Ty::Pair | Ty::Tuple | Ty::Array | Ty::Job);
        let pattern = if kind != Kind::Owned {
            self.note(Construct::ParameterRef);
            self.declare(0, ty, kind)
        } else if has_fields && self.chance(20) {
            self.note(Construct::ParameterPattern);
            self.pattern(ty, &Source::Temporary, 0)
        } else if self.chance(5) {
            self.note(Construct::ParameterPattern);
            "_".to_owned()
        } else {
            self.declare(0, ty, kind)
        };
        self.note(Construct::Parameter);
        let key = self.serial();
        let wrapper = self.wrapper(ty, kind);
        if kind == Kind::Mutable {
            self.newest().wrapper = wrapper;
        }
        let spelled = match wrapper {
            Wrapper::Bare => format!("{}{}", sigil(kind), ty.name()),
            Wrapper::Boxed => format!("Box<&mut {}>", ty.name()),
            Wrapper::Holder => "Holder<'_>".to_owned(),
        };
        let mut node = Node::text(format!("{pattern}: {spelled},"));
        node.constructs = std::mem::take(&mut self.state.notes);
        (
            node.role(Role::Optional(key)),
            Parameter {
                ty,
                kind,
                wrapper,
                key,
            },
        )
    }

    /// The value that the innermost body returns.
    pub(super) fn returned(&mut self, ty: Ty) -> Node {
        if ty == Ty::Outcome && self.state.body.declared && self.chance(70) {
            let variant = self.pick(&["Ok($)", "Ok($)", "Err($)"]);
            return Node::new(variant, [self.tail(Ty::Noisy)]).role(Role::Value(ty));
        }
        self.tail(ty)
    }

    /// A call of an earlier function that suits, not yet awaited, and the type of its result.
    ///
    /// A future that is `stored` outlives the statement, so it cannot borrow a temporary.
    pub(super) fn call(
        &mut self,
        stored: bool,
        suits: impl Fn(Option<Ty>) -> bool,
    ) -> Option<(Node, Option<Ty>)> {
        let callees = self.callees.iter().filter(|callee| suits(callee.returns));
        let callee = self.rng.choice(callees.cloned().collect::<Vec<_>>())?;
        let mut arguments = Vec::new();
        for parameter @ Parameter { ty, kind, .. } in callee.parameters {
            let argument = match kind {
                Kind::Shared => self.reference(ty, Access::Read, !stored)?,
                Kind::Mutable => self.reference(ty, Access::Write, !stored)?,
                _ => self.value(ty),
            };
            arguments.push(parameter.argument(argument));
        }
        let call = Node::new(format!("{}($)", callee.name), [Node::list(arguments)]);
        Some((call, callee.returns))
    }
}

fn sigil(kind: Kind) -> &'static str {
    match kind {
        Kind::Shared => "&",
        Kind::Mutable => "&mut ",
        _ => "",
    }
}
