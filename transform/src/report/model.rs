//! What the passes found out about one function, for views to show.

use proc_macro2::{Span, TokenStream};

use crate::ir::tree::Kind;
use crate::plan::{Absence, Reason};

/// One `async fn` as a state machine.
#[derive(Clone)]
#[non_exhaustive]
pub struct Machine {
    /// The function's name.
    pub name: String,
    /// One state for each label, in the order of the `Label` enum. The first is `Start`.
    pub states: Vec<State>,
    /// The function that the attribute writes.
    pub code: TokenStream,
}

/// One label, and the arm of the `match` that runs from it.
#[derive(Clone)]
#[non_exhaustive]
pub struct State {
    /// The name of the `Label` variant.
    pub label: String,
    /// Why there is a label here.
    pub kind: Kind,
    /// The function's name, the `await` keyword, the macro's name, or the keyword of the loop or
    /// branch.
    pub span: Span,
    /// The variables that cross this label, oldest first, without the awaited future.
    pub kept: Vec<Kept>,
    /// The user's variables that are in scope here and do not cross, oldest first.
    pub left: Vec<Left>,
    /// The states that the arm can go on to, by their positions in [`Machine::states`].
    pub next: Vec<usize>,
    /// Whether the arm can return from the function.
    pub returns: bool,
    /// The arm's ways out, in the order of the source. `Suspended` is not among them.
    pub exits: Vec<Exit>,
}

/// A way out of an arm.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exit {
    /// The state that it goes on to, or `None` if it returns from the function.
    pub to: Option<usize>,
    /// The branches that lead to it, outermost first: `true`, `false`, a pattern, or `Err` for a `?`.
    pub branches: Vec<String>,
}

/// A variable of the function, or a value that the source gives no name.
#[derive(Clone)]
#[non_exhaustive]
pub struct Variable {
    /// Its name in the source, or for a temporary the name of its field.
    pub name: String,
    /// Whether the source gives it no name: a temporary, an operand, a loop's iterator.
    pub temporary: bool,
    /// Whether it stands for what an opaque macro has declared or made. Its span is the macro's name.
    pub of_macro: bool,
    /// Whether the source shows that it has no destructor, as of a number or a reference.
    pub plain: bool,
    /// Where it is declared or made.
    pub span: Span,
    /// Its type, if the source spells that out.
    pub written_type: Option<syn::Type>,
    /// The expression that gave it, or the value that its pattern took apart, as in the source.
    /// Only the variables of a [`State`] have it.
    pub origin: Option<TokenStream>,
}

/// A variable that crosses a label.
#[derive(Clone)]
#[non_exhaustive]
pub struct Kept {
    /// The variable.
    pub variable: Variable,
    /// Why it crosses.
    pub reason: Reason,
    /// What is known of that, for a person to read, such as "read again at line 7".
    pub why: String,
    /// The same in a few words, which can stand before a list of names.
    pub gist: String,
}

/// A variable that is in scope at a label and does not cross it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Left {
    /// The variable.
    pub variable: Variable,
    /// Why it need not cross.
    pub absence: Absence,
}
