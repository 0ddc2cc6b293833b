//! The lowered function: every suspension point is a statement of its own.
//!
//! Only constructs that hold a suspension point are opened up. Everything else is the user's code,
//! whole. A loop is a block that starts with a label and ends by going to it.

use proc_macro2::Span;
use syn::{Expr, Lifetime, Pat};

use super::query::{self, Code};
use super::{Use, Var, pattern::bindings};

/// The function as a tree of statements, and the labels that they refer to.
pub struct Lowered {
    pub root: Block,
    pub labels: Vec<Label>,
    /// The variables in code that comes after some label in the source, and before it in the arms.
    pub overtaking: Vec<Var>,
    /// The labels of the blocks that each loop has become, by the number of its head.
    pub loops: std::collections::HashMap<usize, LoopLabels>,
}

pub struct LoopLabels {
    /// A `break` leaves this block.
    pub done: Lifetime,
    /// A `continue` leaves this one.
    pub next: Option<Lifetime>,
}

#[derive(Clone, Default)]
pub struct Block {
    pub id: usize,
    /// The user's braces, whose edition says when the tail's temporaries are dropped.
    pub braces: Option<syn::token::Brace>,
    /// An arm enters it in the middle.
    pub resumed: bool,
    /// The arm can reach its end.
    pub passes: bool,
    /// The variables that a pattern has bound on the way in.
    pub bindings: Vec<Var>,
    /// The block's own `use` items, which each arm that enters the block repeats.
    pub imports: Vec<syn::Item>,
    pub statements: Vec<Statement>,
}

#[derive(Clone)]
pub enum Statement {
    /// A statement or a tail that does not suspend.
    Plain(syn::Stmt),
    /// Declares an argument, which is in the frame from the start.
    Parameter(Var),
    /// Declares a variable that is filled later, inside an expression.
    Declare(Var),
    /// Drops these temporaries, the last one first.
    End(Vec<Var>),
    Suspend(Suspend),
    Nested(Nested),
    /// A label that is no suspension point.
    Label(usize),
    Goto(usize),
    /// Goes round a loop that starts with this suspension point, and so needs no label of its own.
    Again(Suspend),
    /// A statement that only the check has.
    Proof(syn::Stmt),
    /// What the plan adds to an arm, to move variables between the frame and the stack.
    Op(Op),
}

#[derive(Clone)]
pub enum Op {
    /// Moves a variable from the frame to the stack.
    Take(Var),
    /// Copies it there.
    Copy(Var),
    /// Names the pointer to a variable that stays in the frame.
    Point { var: Var, is_full: bool },
    /// Names a reference to it, for a format string such as `"{name}"`.
    Lend(Var),
    /// Declares a variable, on the stack or in the frame, with a value or without.
    Define(Var, Option<Box<Expr>>),
    /// Tells rustc the types of what this `let`, which has no value, declares in the frame.
    Typed(Box<syn::Local>),
    /// Declares it with what a pattern has just bound under its name.
    Rebind(Var),
    /// Declares it with the output of the await that the arm resumes from.
    Receive(Var),
    /// Makes the value that drops a variable of the frame in its turn among those on the stack.
    Guard(Var),
    /// Forgets that value, since the variable's scope goes on at the next label.
    Keep(Var),
    /// Moves a variable from the stack to the frame.
    Save(Var),
    /// Drops variables of the frame, first to last. With several, each is dropped even if an
    /// earlier one panics, and before anything on the stack.
    Clear(Vec<Var>),
    /// Drops a variable on the stack.
    Drop(Var),
    /// Goes to a label. The last thing in an arm can do so by being the arm's value.
    Goto { label: usize, is_last: bool },
}

#[derive(Clone)]
pub struct Suspend {
    pub label: usize,
    /// Holds the future or the macro.
    pub slot: Var,
    /// The future, or the marker of an unknown macro.
    pub awaited: Expr,
    pub result: Option<Var>,
    /// It stands where `()` is expected, which may be all that decides the future's type.
    pub is_unit: bool,
    /// The variables that a macro declares.
    pub declares: Vec<Var>,
}

/// A construct that holds a suspension point.
#[derive(Clone)]
pub struct Nested {
    pub target: Target,
    pub construct: Construct,
    /// What to call a join after it, and the keyword to point at.
    pub name: &'static str,
    pub span: Span,
}

/// Where a construct's value goes.
#[derive(Clone, Copy)]
pub enum Target {
    Discard,
    /// It is the value of the block around it.
    Tail,
    Let(Var),
}

#[derive(Clone)]
pub enum Construct {
    Block(Option<Lifetime>, Block),
    If {
        keyword: syn::Token![if],
        condition: Expr,
        then: Block,
        otherwise: Option<Block>,
    },
    Match(Expr, Vec<Arm>),
    LetElse(Pat, Expr, Block),
}

#[derive(Clone)]
pub struct Arm {
    pub pat: Pat,
    pub guard: Option<Expr>,
    pub body: Block,
}

/// A variant of the `Label` enum.
#[derive(Clone)]
pub struct Label {
    pub name: String,
    pub kind: Kind,
    pub span: Span,
    /// What stands there in the source.
    pub text: String,
    /// Its number in the lifted function.
    pub draft: usize,
    /// The way to its statement: at each level a statement's position, and one of its blocks.
    pub way: Vec<(usize, usize)>,
}

impl Label {
    /// Adds one to the `drafts`, and gives its number there. It has no place in the tree yet.
    pub fn draft(
        drafts: &mut Vec<Label>,
        name: String,
        kind: Kind,
        span: Span,
        text: String,
    ) -> usize {
        let draft = drafts.len();
        drafts.push(Label {
            name,
            kind,
            span,
            text,
            draft,
            way: Vec::new(),
        });
        draft
    }
}

impl Block {
    /// Whether its last statement gives its value.
    pub fn has_tail(&self) -> bool {
        match self.statements.last() {
            Some(Statement::Plain(stmt)) => matches!(stmt, syn::Stmt::Expr(_, None)),
            Some(Statement::Nested(nested)) => matches!(nested.target, Target::Tail),
            _ => false,
        }
    }

    /// The same block with other statements.
    pub fn with(&self, statements: Vec<Statement>) -> Block {
        Block {
            statements,
            bindings: self.bindings.clone(),
            imports: self.imports.clone(),
            ..*self
        }
    }
}

impl Nested {
    /// The same statement with another construct, which has no value unless control `passes` it.
    pub fn with(&self, construct: Construct, passes: bool) -> Statement {
        Statement::Nested(Nested {
            construct,
            target: if passes { self.target } else { Target::Discard },
            ..*self
        })
    }
}

impl Construct {
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Construct::Block(_, block) | Construct::LetElse(_, _, block) => vec![block],
            Construct::If {
                then, otherwise, ..
            } => std::iter::once(then).chain(otherwise).collect(),
            Construct::Match(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Construct::Block(_, block) | Construct::LetElse(_, _, block) => vec![block],
            Construct::If {
                then, otherwise, ..
            } => std::iter::once(then).chain(otherwise).collect(),
            Construct::Match(_, arms) => arms.iter_mut().map(|arm| &mut arm.body).collect(),
        }
    }

    /// The expressions that choose among the blocks.
    pub fn heads(&self) -> Vec<&Expr> {
        match self {
            Construct::Block(..) => Vec::new(),
            Construct::If { condition, .. } => vec![condition],
            Construct::LetElse(_, value, _) => vec![value],
            Construct::Match(scrutinee, arms) => {
                let guards = arms.iter().filter_map(|arm| arm.guard.as_ref());
                std::iter::once(scrutinee).chain(guards).collect()
            }
        }
    }

    /// Whether control can pass it without entering any of its blocks.
    pub fn can_be_skipped(&self) -> bool {
        match self {
            Construct::If { otherwise, .. } => otherwise.is_none(),
            other => matches!(other, Construct::LetElse(..)),
        }
    }

    pub fn label(&self) -> Option<&Lifetime> {
        match self {
            Construct::Block(label, _) => label.as_ref(),
            _ => None,
        }
    }
}

impl Statement {
    /// The statement's own code, without that in its blocks.
    pub fn code(&self) -> Vec<&dyn Code> {
        match self {
            Statement::Plain(stmt) => vec![stmt],
            Statement::Suspend(suspend) => vec![&suspend.awaited],
            Statement::Op(Op::Define(_, Some(value))) => vec![&**value],
            Statement::Nested(it) => it.construct.heads().into_iter().map(|it| it as _).collect(),
            _ => Vec::new(),
        }
    }

    pub fn uses(&self) -> Vec<Use> {
        self.code().into_iter().flat_map(query::mentions).collect()
    }

    pub fn mentions(&self) -> Vec<Var> {
        self.uses().into_iter().map(|mention| mention.var).collect()
    }

    /// The labelled blocks that its own code breaks out of.
    pub fn breaks(&self) -> Vec<Lifetime> {
        self.code().into_iter().flat_map(query::breaks).collect()
    }

    /// The label at which the machine goes on after it.
    pub fn goes_to(&self) -> Option<usize> {
        match self {
            Statement::Suspend(Suspend { label, .. })
            | Statement::Again(Suspend { label, .. })
            | Statement::Label(label)
            | Statement::Goto(label)
            | Statement::Op(Op::Goto { label, .. }) => Some(*label),
            _ => None,
        }
    }

    /// The variables that the statement declares in its own block.
    pub fn declares(&self) -> Vec<Var> {
        match self {
            Statement::Plain(syn::Stmt::Local(local)) => bindings(&local.pat),
            Statement::Parameter(var) | Statement::Declare(var) => vec![*var],
            Statement::Suspend(it) => [&[it.slot][..], &it.declares, it.result.as_slice()].concat(),
            Statement::Nested(nested) => match (&nested.construct, nested.target) {
                (Construct::LetElse(pat, ..), _) => bindings(pat),
                (_, Target::Let(var)) => vec![var],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }
}

/// Why a label exists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The function has not run yet.
    Start,
    /// A suspension point: an `.await`.
    Await,
    /// A suspension point: the macro of this name, which runs as one opaque step.
    Opaque(String),
    /// The head of a loop that holds a suspension point.
    Loop,
    /// Where the branches of a construct that holds a suspension point meet.
    Join,
}

impl Kind {
    /// Whether the function can be suspended at this label, as against only passing through it.
    pub fn is_suspension_point(&self) -> bool {
        matches!(self, Kind::Await | Kind::Opaque(_))
    }
}
