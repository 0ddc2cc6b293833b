//! The operations that Rust has no syntax for. Each is written as a call: see [`super::Program::mark`].

use proc_macro2::TokenStream;
use syn::{Ident, Lifetime, parse::Parse};

use super::{Shape, Var};
use crate::syntax::call::Call;

pub enum Marker {
    /// A macro whose meaning is known. The arguments are its expressions, in the order of their
    /// evaluation, and one that the macro borrows has a `&` in front.
    Known(Known),
    /// A macro that could do anything. The arguments are the variables that it names.
    Unknown(Unknown),
    /// `(macro)`: the future that runs `select!` or `join!`.
    Combinator(Ident),
    /// `(temporary, value)`: stores the value in the frame, and is that place.
    Hold,
    /// `(operand)`: its value, as against its place, so that the statement drops what it leaves.
    Moved,
    /// `(value)`: that value, about which the check asks something.
    Assumed(Assumption),
    /// `(iterator, items)`: starts a `for` loop.
    Iterate,
    /// `(iterator)`: its next item.
    Next,
    /// `(receiver)`: evaluates the receiver of this call, whose arguments await.
    BeginCall(Box<Call>),
    /// `(begun, arguments..)`: the rest of that call.
    FinishCall(Box<Call>),
    /// `(ended, jumps..)`: the value of an unknown macro that has ended, or the jump that it made.
    Outcome(Unknown),
    /// `(place)`: whether a compound assignment evaluates its value first. It is asked twice.
    ValueComesFirst,
    /// `(place, value)`: has rustc answer that question, now that it knows both types.
    Order,
    /// `(view, binding)`: lets a guard see a binding while it awaits.
    See,
    /// `()`: goes to the loop head with this number.
    Goto(usize),
    /// `()`: control never gets here.
    Never,
}

/// What lowering has taken for granted of a value.
pub enum Assumption {
    /// It is an `Option` or a `Result`, which its `unwrap` uses up.
    Consumed,
    /// It is an `Iterator`, which its `map` or its `count` uses up.
    Iterator,
    /// The method that is called on it uses it up, as one of a stream does.
    Taken,
    /// It is a macro's, and nothing changes it if it is `Copy`. For `stats!().hits += 1` the macro
    /// may stand for a place, of which the machine would change a copy.
    NoChangedCopy {
        at: proc_macro2::Span,
        /// It goes in a temporary, which then [`may_be_place`](super::Variable::may_be_place).
        is_held: bool,
    },
    /// This path is a tuple struct or a variant, so a `let` extends the temporaries in its fields.
    Constructor(syn::Path),
    /// It is matched, and what the patterns for its `enums` find has no `impl Drop`.
    TakenApart {
        enums: Vec<syn::Pat>,
        /// An arm that does not outlive the statement leaves something of it.
        leaves_some: bool,
    },
}

#[derive(Clone)]
pub struct Known {
    /// The call as it was written, for its path and its brackets.
    pub call: syn::Macro,
    /// Its tokens, with holes for the arguments.
    pub pieces: Vec<Piece>,
    pub family: Family,
    /// The arguments from this one on may be skipped.
    pub lazy_from: usize,
    /// How many arguments, from the first, lowering has evaluated ahead of the macro.
    pub lifted: usize,
    /// If it is another macro than its name says, it may hide a `let`.
    pub is_statement: bool,
    /// It stands in a loop, which it could `continue` if it is not what its name says.
    pub in_loop: bool,
    pub result: Shape,
    /// It formats with `{:p}`, which lets an address out.
    pub shows_address: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Like a function call: the temporaries of its arguments outlive it.
    Open,
    /// Drops the temporaries of its arguments itself.
    Closed,
    /// As `Closed`, and the first argument is a condition.
    Assert,
    /// As `Closed`, but known only by a name that a user's own macro might have.
    Log,
    /// Never returns.
    Panic,
    /// Returns from the function.
    Bail,
    /// May return from the function.
    Ensure,
    /// `pin!`, whose temporary a `let` extends.
    Pin,
    /// `write!`, whose first argument is a method's receiver.
    Write,
}

#[derive(Clone)]
pub enum Piece {
    Tokens(TokenStream),
    /// These brackets around more pieces.
    Group(proc_macro2::Group, Vec<Piece>),
    /// The argument with this number, as it is.
    Value(usize),
    /// The argument without its `&`, which the macro adds.
    Place(usize),
    /// A variable that a format string names. It is passed by name if its name or place changes.
    Capture(Ident, usize),
    /// A field of a log line that is named after its value, as in `?request.id`.
    Field {
        name: TokenStream,
        sigil: TokenStream,
        argument: usize,
    },
    /// The message of an `assert!`, to be spelled out if its condition changes.
    Message {
        original: TokenStream,
        text: String,
    },
}

#[derive(Clone)]
pub struct Unknown {
    pub call: syn::Macro,
    /// It is a statement, and so may declare variables.
    pub statement: bool,
    /// The variables that it seems to declare, since later code uses their names.
    pub declares: Vec<Var>,
    /// The names in it that later code calls, and that are taken for functions.
    pub called: Vec<Ident>,
    /// The names of variables that it seems to have only as fields, as the `b` of `add!(a.b)`.
    pub unseen: Vec<Ident>,
    /// The `macro_rules!` of this function that mention its variables, if it may use them.
    pub definitions: Vec<Definition>,
    /// The loops that it could leave or continue, outermost first.
    pub loops: Vec<Exit>,
    /// It is an `ensure!` whose message quotes a condition with `self` in it.
    pub quotes_self: bool,
    /// The `u16` of `let port: u16 = must!(text.parse());`, which its own code may need to know.
    pub expected: Option<syn::Type>,
}

#[derive(Clone)]
pub struct Definition {
    pub item: syn::ItemMacro,
    /// The variables that its rules name, as they were in scope where it is defined.
    pub sees: Vec<Var>,
}

/// A loop around a macro.
#[derive(Clone)]
pub struct Exit {
    pub label: Option<Lifetime>,
    /// It is a `loop` whose `break` has a value.
    pub valued: bool,
}

impl Unknown {
    pub fn name(&self) -> &Ident {
        crate::syntax::last_name(&self.call.path)
    }
}

impl Marker {
    /// Whether it runs `join!` or `try_join!`.
    pub fn is_join(&self) -> bool {
        matches!(self, Marker::Combinator(name) if name.to_string().ends_with("join"))
    }

    /// Whether it is a macro that may await by itself.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Marker::Unknown(_) | Marker::Combinator(_))
    }

    pub fn is_taken(&self) -> bool {
        matches!(self, Marker::Assumed(Assumption::Taken))
    }

    /// Whether control cannot go on after it.
    pub fn diverges(&self) -> bool {
        match self {
            Marker::Known(known) => matches!(known.family, Family::Panic | Family::Bail),
            marker => matches!(marker, Marker::Never | Marker::Goto(_)),
        }
    }
}

// What a pass has to say of a node that stays plain Rust, it notes in an attribute.
/// On a `match` that was written as a `matches!`, with that macro's path.
pub const MATCHES: &str = "__unawait_matches";
const LASTING: &str = "__unawait_lasting";

/// Puts the attribute `#[name(content)]` on a node.
pub fn note(attributes: &mut Vec<syn::Attribute>, name: &str, content: impl quote::ToTokens) {
    let name = quote::format_ident!("{name}");
    attributes.push(syn::parse_quote!(#[#name(#content)]));
}

/// Takes it off again, and gives its content.
pub fn take_note<T: Parse>(attributes: &mut Vec<syn::Attribute>, name: &str) -> Option<T> {
    let note = attributes.pop_if(|last| last.path().is_ident(name))?;
    note.parse_args().ok()
}

/// Notes that a borrow of this path is taken to last: it is a `static`, or a constant that rustc
/// makes one of. A `const` with a destructor is a temporary instead.
pub fn note_lasting(path: &mut syn::ExprPath) {
    path.attrs.clear();
    note(&mut path.attrs, LASTING, TokenStream::new());
}

pub fn take_lasting(path: &mut syn::ExprPath) -> bool {
    take_note::<TokenStream>(&mut path.attrs, LASTING).is_some()
}

impl Family {
    pub fn may_return(self) -> bool {
        matches!(self, Family::Bail | Family::Ensure)
    }
}

/// These evaluate nothing.
pub const INERT_MACROS: &str = "cfg column compile_error concat env file include_bytes include_str line \
    module_path offset_of option_env stringify";
