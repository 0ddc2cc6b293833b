//! Closures and async blocks: bodies that see only the places chosen for them to capture.

use super::ownership::{Access, Kind, Loan, Ownership, Place, Variable, WHOLE};
use super::{Body, Writer};
use crate::construct::Construct as C;
use crate::tree::Node;
use crate::ty::Ty;
use std::mem;

/// Statements by which a body reads what it has captured.
const READS: &[(u32, C)] = &[
    (3, C::Inspect),
    (2, C::FieldPattern),
    (2, C::FieldMatch),
    (2, C::FamiliarBorrow),
    (2, C::MacroBorrow),
    (2, C::Json),
    (1, C::Log),
    (1, C::MacroDiscard),
];

const WRITES: &[(u32, C)] = &[
    (3, C::Mutate),
    (2, C::FamiliarMutate),
    (2, C::MacroMutate),
    (1, C::FieldPattern),
    (1, C::AssignCompound),
    (1, C::Inspect),
];

const MOVES: &[(u32, C)] = &[
    (4, C::Consume),
    (4, C::FamiliarConsume),
    (3, C::FieldPattern),
    (2, C::FieldMatch),
    (2, C::LetPattern),
    (3, C::MacroConsume),
    (1, C::Inspect),
];

/// Expressions that may be all of a closure's body, as in `|p| conn.upgrade(p)`.
const BARE_BODIES: &[(u32, C)] = &[
    (4, C::FamiliarConsume),
    (2, C::FamiliarBorrow),
    (2, C::MethodSelf),
    (2, C::FieldMatch),
    (2, C::MacroValue),
    (2, C::Call),
    (4, C::Json),
    (4, C::Tuple),
    (4, C::Variant),
    (4, C::ClosureCall),
];

/// A closure or an async block. Its borrows are held until the rule that asked for it ends.
pub struct Capturing {
    pub node: Node,
    /// What a call does to the closure: `Fn`, `FnMut` or `FnOnce`.
    pub access: Access,
    /// Whether it may own something with a destructor.
    pub owns: bool,
}

/// What a body has captured, and how.
struct Captures {
    /// The captured variables, as the body sees them.
    variables: Vec<Variable>,
    by_move: bool,
    /// The most that the body may do to them.
    access: Access,
}

impl Writer {
    /// A closure from `parameter` to `ty`. `annotation` follows the parameter's name.
    pub(super) fn closure(&mut self, parameter: Ty, annotation: &str, ty: Ty) -> Capturing {
        let captures = self.captures(false);
        let is_captured = |name: &str| captures.variables.iter().any(|v| v.name == name);
        let mut names = self.names_around();
        names.retain(|name| !is_captured(name));
        let name = match self.rng.choice(names) {
            Some(name) if self.chance(35) => {
                self.note(C::ClosureShadow);
                name
            }
            _ => format!("v{}", self.serial()),
        };
        let parameter = Variable::new(&name, parameter, Kind::Owned, false);
        let keyword = if captures.by_move { "move " } else { "" };
        let head = format!("{keyword}|{name}{annotation}|");
        self.capturing(&head, captures, Some(parameter), ty)
    }

    /// An async block whose output is `ty`.
    pub(super) fn async_block(&mut self, ty: Ty) -> Capturing {
        let captures = self.captures(true);
        let keyword = if captures.by_move { " move" } else { "" };
        self.capturing(&format!("async{keyword}"), captures, None, ty)
    }

    /// A call of a stored closure that returns `ty`.
    pub(super) fn closure_call(&mut self, ty: Ty) -> Option<Node> {
        let index = self.find_variable(|v| matches!(v.kind, Kind::Closure(_)) && v.ty == ty)?;
        let Kind::Closure(access) = self.state.own.variables[index].kind else {
            return None;
        };
        let closure = self.state.own.whole(index);
        self.state.own.hold(&closure, access)?;
        Some(self.apply(&format!("{}($)", closure.text), &[Ty::Number]))
    }

    /// `head` and a body: a closure's if there is a parameter, or else an async block's.
    fn capturing(
        &mut self,
        head: &str,
        captures: Captures,
        parameter: Option<Variable>,
        ty: Ty,
    ) -> Capturing {
        let (count, access) = (captures.variables.len(), captures.access);
        let body = Body {
            returns: Some(ty),
            may_await: parameter.is_none(),
            declared: false,
        };
        let inner = Ownership {
            variables: captures.variables.into_iter().chain(parameter).collect(),
            ..Ownership::default()
        };
        let around = self.names_around();
        let around = mem::replace(&mut self.state.around, around);
        let own = mem::replace(&mut self.state.own, inner);
        let targets = mem::take(&mut self.state.targets);
        let outer_body = mem::replace(&mut self.state.body, body);
        let contents = self.focused(0, |w| w.body(count, ty));
        self.state.around = around;
        self.state.own = own;
        self.state.targets = targets;
        self.state.body = outer_body;
        Capturing {
            node: Node::new(format!("{head} $"), [contents]),
            access,
            owns: captures.by_move || access == Access::Move,
        }
    }

    /// A body that begins with a use of each of the first `count` variables, which it captures.
    fn body(&mut self, count: usize, ty: Ty) -> Node {
        if !self.state.body.may_await
            && self.chance(35)
            && let Some(bare) = self.any_of(BARE_BODIES, |w, c| w.expression(c, ty))
        {
            return bare.with_value(ty);
        }
        let uses = (0..count).map(|index| {
            let variable = &self.state.own.variables[index];
            let table = match (variable.kind, variable.limit) {
                (Kind::Closure(_), _) => &[(1, C::ClosureCall)],
                (Kind::Future, _) => &[(1, C::AwaitStored)],
                _ if variable.ty == Ty::Packed => &[(1, C::PackedField)],
                (_, Access::Read) => READS,
                (_, Access::Write) => WRITES,
                (_, Access::Move) => MOVES,
            };
            self.focused(index, |w| w.statement_from(table, false))
        });
        let uses = Node::list(uses.collect());
        let rest = match self.chance(30) {
            true => self.block_contents(Some(ty)),
            false => self.leaf(ty),
        };
        Node::new("{ $ $ }", [uses, rest])
    }

    /// The names that a closure written here could shadow.
    fn names_around(&self) -> Vec<String> {
        let variables = self.state.own.variables.iter().map(|v| &v.name);
        let names = variables.chain(&self.state.around);
        names.filter(|name| *name != "self").cloned().collect()
    }

    fn captures(&mut self, may_await: bool) -> Captures {
        let mut captures = Captures {
            variables: Vec::new(),
            by_move: self.chance(45),
            access: self.weighted(&[(3, Access::Read), (2, Access::Write), (4, Access::Move)]),
        };
        for _ in 0..self.pick(&[1, 1, 2, 2, 3]) {
            let before = self.state.clone();
            let captured = match self.chance(70) {
                true => self.capture_callable(&captures, may_await),
                false => None,
            };
            match captured.or_else(|| self.capture_data(&captures)) {
                Some(variable) => captures.variables.push(variable),
                None => self.state = before,
            }
        }
        captures
    }

    /// Captures a stored closure or future, and returns it as the body sees it.
    fn capture_callable(&mut self, captures: &Captures, may_await: bool) -> Option<Variable> {
        let needs = |variable: &Variable| match variable.kind {
            Kind::Closure(access) => Some(access),
            Kind::Future if may_await => Some(Access::Move),
            _ => None,
        };
        let index = self.find_variable(|v| {
            needs(v).is_some_and(|access| access <= captures.access) && captures.lacks(v)
        })?;
        let variable = self.state.own.variables[index].clone();
        let limit = needs(&variable)?;
        let access = if captures.by_move {
            Access::Move
        } else {
            limit
        };
        // Even once it has moved, what it borrows must stay borrowed.
        let whole = self.state.own.whole(index);
        self.state.own.hold(&whole, access)?;
        self.note(C::CaptureCallable);
        Some(variable.captured(limit, WHOLE))
    }

    /// Captures a variable or some fields of one, and returns it as the body sees it.
    fn capture_data(&mut self, captures: &Captures) -> Option<Variable> {
        let place = self.place_to_capture(captures)?;
        let variable = self.state.own.variables[place.variable].clone();
        let is_movable = variable.kind == Kind::Owned && !place.ty.is_copy();
        let mut limit = captures.access;
        if limit == Access::Move && !is_movable {
            limit = Access::Write;
        }
        if limit == Access::Write && !(variable.mutable && variable.limit >= Access::Write) {
            limit = Access::Read;
        }
        let access = match captures.by_move {
            true if is_movable => Access::Move,
            true => Access::Read,
            false => limit,
        };
        self.state.own.access(&place, access)?;
        // Without `move`, a body that may consume a variable might only borrow it.
        if !captures.by_move || variable.kind == Kind::Shared {
            self.state.own.held.push(Loan {
                owner: place.variable,
                mutable: access != Access::Read,
            });
        }
        self.note(match limit {
            Access::Move => C::CaptureConsume,
            _ if captures.by_move => C::CaptureMove,
            _ => C::CaptureBorrow,
        });
        match place.parts {
            WHOLE => {}
            0 => self.note(C::CaptureCopy),
            _ => self.note(C::CapturePart),
        }
        Some(variable.captured(limit, place.parts))
    }

    /// A whole variable, or from 2021 on a field of one. The body may read copied fields besides.
    fn place_to_capture(&mut self, captures: &Captures) -> Option<Place> {
        let variables = self.state.own.variables.clone();
        let is_free = |place: &Place| {
            let variable = &variables[place.variable];
            captures.lacks(variable) && !(captures.by_move && variable.kind == Kind::Mutable)
        };
        let is_field = |place: &Place| {
            place.pattern.is_some() && variables[place.variable].kind == Kind::Owned
        };
        let field = (self.edition >= 2021 && self.chance(65))
            .then(|| self.find(Access::Read, |place| is_free(place) && is_field(place)));
        let is_whole = |place: &Place| place.parts == WHOLE && !place.indexed;
        let whole = || self.find(Access::Read, |place| is_free(place) && is_whole(place));
        field.flatten().or_else(whole)
    }
}

impl Captures {
    fn lacks(&self, variable: &Variable) -> bool {
        self.variables.iter().all(|seen| seen.name != variable.name)
    }
}
