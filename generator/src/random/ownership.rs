//! A cautious borrow checker, consulted before each use of a variable is written.
//!
//! Whatever it allows, rustc allows on every edition. As in rustc, a borrow lasts only until its
//! last use: a use of the owner that conflicts with it retires the borrower for good.

use crate::ty::Ty;

/// The variables in scope and the borrows in force.
#[derive(Clone, Default)]
pub struct Ownership {
    pub variables: Vec<Variable>,
    /// Borrows by operands that are evaluated but not yet used.
    pub held: Vec<Loan>,
    /// Borrows by temporaries with destructors, which last to the end of the statement.
    pub temporaries: Vec<Loan>,
    /// How many variables outlive those temporaries, on every edition.
    pub outliving: usize,
    /// The moves on entry to each enclosing loop. An iteration may not end with more.
    pub loops: Vec<Moves>,
}

/// A set of parts of a variable, one bit each.
pub type Parts = u8;
pub const FIRST: Parts = 1;
pub const SECOND: Parts = 2;
const THIRD: Parts = 4;
/// What is left of `nest.pair` without its fields. It is gone only once the pair is moved whole.
const INNER_SHELL: Parts = 8;
/// The same for the variable itself.
const SHELL: Parts = 16;
pub const WHOLE: Parts = FIRST | SECOND | THIRD | INNER_SHELL | SHELL;

/// The parts of each variable that may have been moved.
pub type Moves = Vec<Parts>;

/// What a use does to a place, weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    Read,
    Write,
    Move,
}

/// A borrow of the variable with index `owner`.
#[derive(Clone, Copy)]
pub struct Loan {
    pub owner: usize,
    pub mutable: bool,
}

/// How a variable relates to a value of its type.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Owned,
    Shared,
    Mutable,
    Guard,
    /// A closure that returns the value. A call needs this access.
    Closure(Access),
    Future,
}

/// What a mutable reference is kept in. Only a bare one has a type that begins with `&`.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapper {
    Bare,
    Boxed,
    /// The probe's `Holder`, which is only for a `Noisy`.
    Holder,
}

/// A local variable or a parameter.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Ty,
    pub kind: Kind,
    pub mutable: bool,
    /// The strongest access allowed: a reference or a capture may allow less than a move.
    pub limit: Access,
    pub moved: Parts,
    /// The parts that the enclosing closure has not captured.
    pub hidden: Parts,
    pub wrapper: Wrapper,
    pub loans: Vec<Loan>,
    /// Whether a destructor keeps the loans until the end of the scope.
    pub lasting: bool,
    /// Whether an await was written since the declaration.
    pub crossed: bool,
}

/// A variable, or a field or element of one.
#[derive(Clone)]
pub struct Place {
    pub variable: usize,
    pub ty: Ty,
    pub parts: Parts,
    pub text: String,
    pub indexed: bool,
    /// The shells that must still be there.
    pub within: Parts,
    /// For a field, a pattern for the whole variable in which `X` binds that field.
    pub pattern: Option<String>,
}

impl Variable {
    /// An initialised variable that borrows nothing.
    pub fn new(name: &str, ty: Ty, kind: Kind, mutable: bool) -> Self {
        Variable {
            name: name.to_owned(),
            ty,
            kind,
            mutable: mutable || kind == Kind::Mutable,
            limit: match kind {
                Kind::Shared => Access::Read,
                Kind::Mutable => Access::Write,
                _ => Access::Move,
            },
            moved: 0,
            hidden: 0,
            wrapper: Wrapper::Bare,
            loans: Vec::new(),
            lasting: false,
            crossed: false,
        }
    }

    /// The variable as a closure sees it that has captured these parts.
    pub fn captured(self, limit: Access, parts: Parts) -> Self {
        Variable {
            limit,
            hidden: self.hidden | (WHOLE & !parts),
            loans: Vec::new(),
            ..self
        }
    }
}

impl Wrapper {
    /// The expression that wraps the reference `$`.
    pub fn template(self) -> &'static str {
        match self {
            Wrapper::Bare => "$",
            Wrapper::Boxed => "Box::new($)",
            Wrapper::Holder => "holder($)",
        }
    }
}

impl Place {
    /// The place as a method's receiver, where dereferencing is implicit.
    pub fn receiver(&self) -> &str {
        self.text.trim_start_matches('*')
    }
}

impl Ownership {
    /// Whether `place` holds a value and may be accessed so.
    pub fn allows(&self, place: &Place, access: Access) -> bool {
        let Variable { moved, hidden, .. } = self.variables[place.variable];
        let filled = moved & (place.parts | place.within) == 0 && hidden & place.parts == 0;
        let movable = !place.indexed && self.may_lose(place.variable, place.parts);
        filled && (access != Access::Move || movable) && self.permits(place.variable, access)
    }

    /// Records an access, if it is allowed.
    pub fn access(&mut self, place: &Place, access: Access) -> Option<()> {
        self.allows(place, access).then_some(())?;
        self.retire_borrowers(place.variable, access);
        if access == Access::Move {
            self.variables[place.variable].moved |= place.parts;
        }
        Some(())
    }

    /// Records a borrow by an operand, if it is allowed.
    pub fn hold(&mut self, place: &Place, access: Access) -> Option<()> {
        self.access(place, access)?;
        self.held.push(Loan {
            owner: place.variable,
            mutable: access != Access::Read,
        });
        Some(())
    }

    /// Records an assignment, if it is allowed. Unlike other writes, it may fill a moved place.
    pub fn assign(&mut self, place: &Place) -> Option<()> {
        if !place.indexed && self.variables[place.variable].kind == Kind::Owned {
            self.variables[place.variable].moved &= !place.parts;
        }
        self.access(place, Access::Write)
    }

    /// Whether no later variable shadows this one.
    pub fn is_visible(&self, index: usize) -> bool {
        let name = &self.variables[index].name;
        self.variables[index + 1..].iter().all(|v| v.name != *name)
    }

    /// The whole of a variable, or what it refers to.
    pub fn whole(&self, index: usize) -> Place {
        let variable = &self.variables[index];
        let is_reference = matches!(variable.kind, Kind::Shared | Kind::Mutable);
        let name = &variable.name;
        let text = match variable.wrapper {
            Wrapper::Bare if is_reference => format!("*{name}"),
            Wrapper::Bare => name.clone(),
            Wrapper::Boxed => format!("**{name}"),
            Wrapper::Holder => format!("*{name}.value"),
        };
        Place {
            variable: index,
            ty: variable.ty,
            parts: WHOLE,
            text,
            indexed: false,
            within: SHELL,
            pattern: None,
        }
    }

    /// Every place that can be named, usable or not.
    pub fn places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for (index, variable) in self.variables.iter().enumerate() {
            let is_data = matches!(variable.kind, Kind::Owned | Kind::Shared | Kind::Mutable);
            if !is_data || !self.is_visible(index) {
                continue;
            }
            let whole = self.whole(index);
            places.extend(parts_of(&whole));
            places.push(whole);
        }
        places
    }

    /// The moves so far.
    pub fn moves(&self) -> Moves {
        self.variables.iter().map(|v| v.moved).collect()
    }

    /// Goes back to an earlier point, to write another branch.
    pub fn rewind(&mut self, moves: &Moves) {
        for (variable, moved) in self.variables.iter_mut().zip(moves) {
            variable.moved = *moved;
        }
    }

    /// Joins another path with this one.
    pub fn join(&mut self, moves: &Moves) {
        for (variable, moved) in self.variables.iter_mut().zip(moves) {
            variable.moved |= moved;
        }
    }

    fn permits(&self, index: usize, access: Access) -> bool {
        let variable = &self.variables[index];
        access <= variable.limit
            && (access != Access::Write || variable.mutable)
            && self.can_be_freed(index, access)
    }

    /// Whether every borrow that conflicts with the access can end here.
    fn can_be_freed(&self, index: usize, access: Access) -> bool {
        let mut fixed = self.held.iter().chain(&self.temporaries);
        !fixed.any(|loan| loan.forbids(index, access))
            && self.borrowers(index, access).into_iter().all(|borrower| {
                !self.variables[borrower].lasting
                    && self.may_lose(borrower, WHOLE)
                    && self.can_be_freed(borrower, Access::Move)
            })
    }

    fn retire_borrowers(&mut self, index: usize, access: Access) {
        for borrower in self.borrowers(index, access) {
            self.variables[borrower].moved = WHOLE;
            self.retire_borrowers(borrower, Access::Move);
        }
    }

    fn borrowers(&self, index: usize, access: Access) -> Vec<usize> {
        let conflicts = |v: &Variable| v.loans.iter().any(|loan| loan.forbids(index, access));
        (0..self.variables.len())
            .filter(|&borrower| conflicts(&self.variables[borrower]))
            .collect()
    }

    /// Whether the next iteration of each enclosing loop can do without these parts.
    fn may_lose(&self, index: usize, parts: Parts) -> bool {
        let spare = |entry: &Moves| entry.get(index).is_none_or(|moved| moved & parts == parts);
        self.loops.iter().all(spare)
    }
}

/// The fields of a variable, what its box holds, or one of its elements.
fn parts_of(whole: &Place) -> Vec<Place> {
    let name = whole.receiver();
    let part = |ty, parts, text| Place {
        ty,
        parts,
        text,
        indexed: parts == WHOLE,
        ..whole.clone()
    };
    let field = |ty, parts, path: &str, pattern: &str| Place {
        pattern: Some(pattern.to_owned()),
        ..part(ty, parts, format!("{name}.{path}"))
    };
    let named_fields = [
        (Ty::Noisy, FIRST, "a"),
        (Ty::Noisy, SECOND, "b"),
        (Ty::Number, 0, "n"),
    ];
    match whole.ty {
        Ty::Pair | Ty::Host => Vec::from(named_fields.map(|(ty, parts, path)| {
            let pattern = format!("{} {{ {path}: X, .. }}", whole.ty.name());
            field(ty, parts, path, &pattern)
        })),
        Ty::Tuple => vec![
            field(Ty::Noisy, FIRST, "0", "(X, _)"),
            field(Ty::Noisy, SECOND, "1", "(_, X)"),
        ],
        Ty::Job => vec![
            field(Ty::Number, 0, "0", "Job(X, _, _)"),
            field(Ty::Noisy, FIRST, "1", "Job(_, X, ..)"),
            field(Ty::Noisy, SECOND, "2", "Job(.., X)"),
        ],
        Ty::Nest => {
            let mut fields = Vec::from(named_fields.map(|(ty, parts, path)| {
                let pattern = format!("Nest {{ pair: Pair {{ {path}: X, .. }}, .. }}");
                Place {
                    within: SHELL | INNER_SHELL,
                    ..field(ty, parts, &format!("pair.{path}"), &pattern)
                }
            }));
            let pair = FIRST | SECOND | INNER_SHELL;
            fields.push(field(Ty::Pair, pair, "pair", "Nest { pair: X, .. }"));
            fields.push(field(Ty::Noisy, THIRD, "c", "Nest { c: X, .. }"));
            fields
        }
        Ty::Boxed => vec![part(Ty::Noisy, FIRST, format!("*{}", whole.text))],
        Ty::Array | Ty::Many => vec![part(Ty::Noisy, WHOLE, format!("{name}[1]"))],
        Ty::Numbers => vec![part(Ty::Number, WHOLE, format!("{name}[0]"))],
        _ => Vec::new(),
    }
}

impl Loan {
    fn forbids(self, index: usize, access: Access) -> bool {
        self.owner == index && (self.mutable || access != Access::Read)
    }
}
