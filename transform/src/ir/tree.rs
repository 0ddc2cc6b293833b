//! The lowered function: every suspension point is a statement of its own.
//!
//! Only constructs that hold a suspension point are opened up. Everything else is the user's code,
//! whole. A loop is a block that starts with a label and ends by going to it.

use proc_macro2::Span;
use syn::{Expr, Lifetime, Pat};

use crate::ir::query::{self, Piece};
use crate::ir::{Use, Var};

/// The function as a tree of statements, and the labels that they refer to.
pub struct Lowered {
    pub root: Block,
    pub labels: Vec<Label>,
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
}

#[derive(Clone)]
pub struct Suspend {
    pub label: usize,
    /// Holds the future or the macro.
    pub slot: Var,
    /// The future, or the marker of an unknown macro.
    pub awaited: Expr,
    pub result: Option<Var>,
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
#[derive(Clone)]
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
    /// The way to its statement: at each level a statement's position, and one of its blocks.
    pub way: Vec<(usize, usize)>,
}

impl Block {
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
        let target = if passes {
            self.target.clone()
        } else {
            Target::Discard
        };
        Statement::Nested(Nested {
            construct,
            target,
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
            Construct::If {
                condition: head, ..
            }
            | Construct::LetElse(_, head, _) => vec![head],
            Construct::Match(scrutinee, arms) => {
                let guards = arms.iter().filter_map(|arm| arm.guard.as_ref());
                std::iter::once(scrutinee).chain(guards).collect()
            }
        }
    }

    /// Whether control can pass it without entering any of its blocks.
    pub fn can_be_skipped(&self) -> bool {
        matches!(
            self,
            Construct::LetElse(..)
                | Construct::If {
                    otherwise: None,
                    ..
                }
        )
    }

    pub fn label(&self) -> Option<&Lifetime> {
        match self {
            Construct::Block(label, _) => label.as_ref(),
            _ => None,
        }
    }
}

impl Statement {
    /// Calls `found` on this statement and on all inside it, in the order of the source.
    pub fn each<'tree>(&'tree self, found: &mut impl FnMut(&'tree Statement)) {
        found(self);
        if let Statement::Nested(nested) = self {
            for block in nested.construct.blocks() {
                block.statements.iter().for_each(|inner| inner.each(found));
            }
        }
    }

    /// The statement's own code, without that in its blocks.
    pub fn code(&self) -> Vec<Piece<'_>> {
        match self {
            Statement::Plain(stmt) => vec![Piece::Stmt(stmt)],
            Statement::Suspend(suspend) => vec![Piece::Expr(&suspend.awaited)],
            Statement::Nested(nested) => nested
                .construct
                .heads()
                .into_iter()
                .map(Piece::Expr)
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn uses(&self) -> Vec<Use> {
        self.code().iter().flat_map(query::mentions).collect()
    }

    pub fn mentions(&self) -> Vec<Var> {
        self.uses().into_iter().map(|mention| mention.var).collect()
    }

    /// The labelled blocks that its own code breaks out of.
    pub fn breaks(&self) -> Vec<Lifetime> {
        self.code().iter().flat_map(query::breaks).collect()
    }

    /// The label at which the machine goes on after it.
    pub fn goes_to(&self) -> Option<usize> {
        match self {
            Statement::Suspend(Suspend { label, .. })
            | Statement::Again(Suspend { label, .. })
            | Statement::Label(label)
            | Statement::Goto(label) => Some(*label),
            _ => None,
        }
    }

    /// The variables that the statement declares in its own block.
    pub fn declares(&self) -> Vec<Var> {
        use crate::ir::pattern::bindings;
        match self {
            Statement::Plain(syn::Stmt::Local(local)) => bindings(&local.pat),
            Statement::Parameter(var) | Statement::Declare(var) => vec![*var],
            Statement::Suspend(suspend) => {
                [suspend.slot].into_iter().chain(suspend.result).collect()
            }
            Statement::Nested(Nested {
                construct: Construct::LetElse(pat, ..),
                ..
            }) => bindings(pat),
            Statement::Nested(Nested {
                target: Target::Let(var),
                ..
            }) => vec![*var],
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
