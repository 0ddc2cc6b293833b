//! The guesses that the passes make, each with how rustc is asked about it.
//!
//! A guess that moves, copies or borrows something needs no entry. It is an explicit step in the
//! tree, and the check is printed from that tree too.

use proc_macro2::Span;
use syn::Ident;

use super::Var;

pub enum Guess {
    /// A name that one macro wrote means a variable that another wrote.
    /// Checked by a `let` and a mention with their spans.
    SameVariable { var: Var, mention: Span },
    /// This statement, a `pin!` or a `pin_mut!`, pins. Checked by calling it on a `()`.
    Pins(Ident),
    /// This `matches!` or the like is the one of `core`. Checked by a glob that imports that one, and
    /// is ambiguous beside any other.
    Standard(syn::Path),
    /// No `macro_rules!` of the crate has this name, so an await may be lifted out of the macro.
    /// Checked by importing a macro under that name, which would then be ambiguous.
    NotOwnMacro(Ident),
    /// An item that moves to the top of the function hides nothing from a macro there.
    /// Checked by importing that name from a glob, which is ambiguous if it is in scope.
    HidesNothing(Ident),
    /// A `use` in a block hides none of the variables from outside it. Each comes with whether the
    /// block names it. Checked by that `use` in a function whose parameters have their names.
    NotImported(syn::ItemUse, Vec<(Var, bool)>),
    /// No statement macro declares an item under the name of this function, which the body calls.
    /// Checked by a variable of that name, which such an item would hide.
    NotDeclared(Ident),
    /// The closure with this span captures single fields, although a macro of 2018 may have written it.
    /// Checked by two closures with that span, which change two fields of one variable.
    PreciseClosure(Span),
    /// `let kept = Some(&make());` keeps the temporary, as it does from Rust 1.89 on.
    /// Checked by such a `let`.
    ConstructorExtends,
    /// The function has the edition that was assumed. Checked by a temporary in a block's tail.
    Edition,
}
