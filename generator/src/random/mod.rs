//! Writes random programs that are valid by construction.
//!
//! Code is written in the order it runs, so that [`ownership`] can approve each use of a variable.
//! A rule that finds no variable to suit it returns `None`, its effects are undone, and another
//! rule is tried.

mod capture;
mod expression;
mod familiar;
mod field;
mod flow;
mod function;
mod inspection;
mod macros;
mod operand;
mod ownership;
mod pattern;
mod statement;

use crate::construct::Construct;
use crate::tree::Node;
use crate::ty::Ty;
use fastrand::Rng;
use ownership::{Access, Kind, Ownership, Place, Variable, Wrapper};

/// The case for `seed`: the async fn `subject`, those it calls, and `run`, which drives it.
pub fn case(seed: u64, edition: u16) -> Node {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        edition,
        disguise: None,
        serial: 0,
        callees: Vec::new(),
        state: State::default(),
    };
    let mut case = writer.program(has_disguise(seed));
    let mut ids = 0..;
    case.visit_mut(&mut |node| node.id = ids.next().unwrap_or_default());
    case
}

/// Whether the case for `seed` gives one of its macros a name that the attribute knows.
pub fn has_disguise(seed: u64) -> bool {
    seed % 8 == 7
}

struct Writer {
    rng: Rng,
    edition: u16,
    disguise: Option<macros::Disguise>,
    serial: usize,
    callees: Vec<function::Signature>,
    state: State,
}

/// All that a failed rule must undo.
#[derive(Clone, Default)]
struct State {
    own: Ownership,
    /// Where `break` may go, innermost last.
    targets: Vec<flow::Target>,
    body: Body,
    /// The names of the variables outside the innermost closure or async block.
    around: Vec<String>,
    /// The variable that [`Writer::find`] takes a place from, if it can.
    focus: Option<usize>,
    /// How many more rules the function may use.
    fuel: usize,
    depth: usize,
    /// Constructs that the rules under way have used in passing.
    notes: Vec<Construct>,
}

/// The innermost function, closure or async block.
#[derive(Clone, Copy, Default)]
struct Body {
    returns: Option<Ty>,
    may_await: bool,
    /// Whether the return type is written out, as `?` and `Ok(..)` need.
    declared: bool,
}

impl Writer {
    /// Runs a rule, undoing its effects if it fails.
    fn attempt(&mut self, rule: impl FnOnce(&mut Self) -> Option<Node>) -> Option<Node> {
        let before = self.state.clone();
        let Some(mut node) = rule(self) else {
            self.state = before;
            return None;
        };
        let notes = self.state.notes.drain(before.notes.len()..);
        node.constructs.extend(notes);
        self.state.own.held.truncate(before.own.held.len());
        Some(node)
    }

    /// Tries random constructs from `table` until `rule` can write one.
    fn any_of(
        &mut self,
        table: &[(u32, Construct)],
        rule: impl Fn(&mut Self, Construct) -> Option<Node>,
    ) -> Option<Node> {
        (0..20).find_map(|_| {
            let construct = self.weighted(table);
            self.attempt(|w| {
                w.state.fuel = w.state.fuel.saturating_sub(1);
                w.state.depth += 1;
                w.note(construct);
                let node = rule(w, construct);
                w.state.depth -= 1;
                node
            })
        })
    }

    /// Runs `rule` in a scope of its own.
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state.own.variables.len();
        let result = rule(self);
        self.state.own.variables.truncate(outer);
        result
    }

    /// Runs `rule` so that it uses the variable with this index wherever that suits.
    fn focused<T>(&mut self, index: usize, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state.focus.replace(index);
        let result = rule(self);
        self.state.focus = outer;
        result
    }

    /// Awaits `future`, where that is allowed.
    fn awaited(&mut self, future: Node) -> Option<Node> {
        self.state.body.may_await.then_some(())?;
        for variable in &mut self.state.own.variables {
            variable.crossed = true;
        }
        Some(Node::new("#.await", [future]))
    }

    /// A name for a new variable. It may shadow any of the first `outer` variables.
    fn name(&mut self, outer: usize) -> String {
        let name = if outer > 0 && self.chance(12) {
            let index = self.rng.usize(..outer);
            self.state.own.variables[index].name.clone()
        } else if !self.state.around.is_empty() && self.chance(15) {
            self.note(Construct::ClosureShadow);
            let index = self.rng.usize(..self.state.around.len());
            self.state.around[index].clone()
        } else if self.chance(3) {
            self.pick(&["frame", "label", "continuation"]).to_owned()
        } else {
            format!("v{}", self.serial())
        };
        let siblings = &self.state.own.variables[outer..];
        if name == "self" || siblings.iter().any(|sibling| sibling.name == name) {
            return format!("v{}", self.serial());
        }
        name
    }

    /// Declares a variable, and returns its binding: `x` or `mut x`.
    fn declare(&mut self, outer: usize, ty: Ty, kind: Kind) -> String {
        let name = self.name(outer);
        if self.state.own.variables.iter().any(|v| v.name == name) {
            self.note(Construct::Shadow);
        }
        if kind == Kind::Owned {
            self.note(match ty {
                Ty::Number | Ty::Bool | Ty::Text | Ty::Numbers => Construct::PlainValue,
                _ => Construct::NoisyValue,
            });
        }
        let mutable = match kind {
            Kind::Owned => self.chance(55),
            Kind::Closure(access) => access != Access::Read,
            _ => false,
        };
        let variable = Variable::new(&name, ty, kind, mutable);
        self.state.own.variables.push(variable);
        format!("{}{name}", if mutable { "mut " } else { "" })
    }

    /// What a new variable keeps its reference in.
    fn wrapper(&mut self, ty: Ty, kind: Kind) -> Wrapper {
        match kind {
            Kind::Mutable if ty == Ty::Noisy && self.chance(40) => Wrapper::Holder,
            Kind::Mutable if self.chance(35) => Wrapper::Boxed,
            _ => Wrapper::Bare,
        }
    }

    /// The variable declared last.
    fn newest(&mut self) -> &mut Variable {
        let newest = self.state.own.variables.last_mut();
        newest.expect("a variable was just declared")
    }

    /// A random place that suits and allows `access`, which the caller must record.
    fn find(&mut self, access: Access, suits: impl Fn(&Place) -> bool) -> Option<Place> {
        let own = &self.state.own;
        let mut places = own.places();
        places.retain(|place| suits(place) && own.allows(place, access));
        let in_focus = |place: &Place| Some(place.variable) == self.state.focus;
        if places.iter().any(in_focus) {
            places.retain(in_focus);
        }
        let place = self.rng.choice(places)?;
        let variable = &own.variables[place.variable];
        match variable.kind {
            Kind::Shared if variable.crossed => self.note(Construct::SharedAcross),
            Kind::Mutable if variable.crossed => self.note(Construct::MutAcross),
            _ => {}
        }
        Some(place)
    }

    /// The index of a random variable that suits, and is neither shadowed nor moved.
    fn find_variable(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<usize> {
        let own = &self.state.own;
        let usable = |&index: &usize| {
            let variable = &own.variables[index];
            variable.moved == 0 && own.is_visible(index) && suits(variable)
        };
        let indices: Vec<_> = (0..own.variables.len()).filter(usable).collect();
        self.rng.choice(indices)
    }

    /// A type, often that of a variable, so that variables get used.
    fn ty(&mut self) -> Ty {
        let places = self.state.own.places();
        match self.rng.choice(places) {
            Some(place) if self.chance(35) => place.ty,
            _ => self.weighted(Ty::WEIGHTED),
        }
    }

    fn note(&mut self, construct: Construct) {
        self.state.notes.push(construct);
    }

    fn serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn weighted<T: Copy>(&mut self, table: &[(u32, T)]) -> T {
        let mut ticket = self.rng.u32(..table.iter().map(|row| row.0).sum::<u32>());
        for &(weight, option) in table {
            if ticket < weight {
                return option;
            }
            ticket -= weight;
        }
        unreachable!("the ticket is below the sum of the weights")
    }
}
