//! The intermediate representation: the tables of variables, and the syntax that points into them.
//!
//! After name resolution each mention of a variable is an identifier of its own, such as
//! `__unawait_v3_17`: mention 17, of variable 3. What Rust has no syntax for is a call of a
//! marker, such as `__unawait_m2(a, b)`. So every pass can work on ordinary `syn` trees, and
//! only [`Use::of_ident`] and [`Program::marker`] know that spelling.

mod guesses;
pub mod marker;
pub mod names;
pub mod pattern;
pub mod place;
pub mod query;
pub mod reach;
mod search;
mod shape;
pub mod tree;
pub mod usage;

use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;

use proc_macro2::Span;
use quote::format_ident;
use syn::{Expr, Ident, Lifetime, parse_quote, visit_mut::VisitMut};

use crate::syntax::{self, call, last_name, lists, path};
pub use guesses::Guess;
use marker::Marker;
use names::Names;
pub use shape::Shape;

/// Everything known about one function, but its body.
pub struct Program {
    pub variables: Vec<Variable>,
    pub names: Names,
    pub edition: Edition,
    /// The attribute says which it is, and may be wrong.
    pub edition_is_given: bool,
    /// Guesses that must be put to rustc.
    pub guesses: Vec<Guess>,
    /// The function's result, with `_` for what cannot be named.
    pub output: syn::Type,
    /// Each copy of the body may have types of its own, as it has of a closure.
    pub has_own_types: bool,
    /// It may return one of those, as an `impl Trait`.
    pub has_own_results: bool,
    pub choices: Vec<Choice>,
    /// The bare names that a `match` chooses among, as it does after `use Command::*`.
    pub variants: Vec<Ident>,
    /// A side of a `+=` is written twice, and only one of the two runs. These are its mentions in both.
    pub twins: Vec<(Use, Use)>,
    /// The receivers that the machine names after an await, and that their calls must therefore only borrow.
    pub late_receivers: Vec<Use>,
    /// The `.await`s and the `for` loops of the source, each of which has its position here as an attribute.
    pub tags: Vec<Tag>,
    markers: Vec<Rc<Marker>>,
    /// Where each mention stands.
    mentions: Vec<Span>,
    error: Option<syn::Error>,
}

/// A variable, by its position in [`Program::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub usize);

/// One mention of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use {
    pub var: Var,
    pub id: usize,
}

pub struct Variable {
    /// As the source has it, or a suggestion if the source has none.
    pub ident: Ident,
    pub role: Role,
    /// Of an operand or a temporary, the two halves of `lock_temporary`. The first may be missing.
    pub words: Option<(Option<String>, &'static str)>,
    pub mutable: bool,
    /// It is declared without a value.
    pub deferred: bool,
    /// It stands in a pattern that may fail, where a constant could have stood.
    pub refutable: bool,
    /// It is the `c` of `Some(&c)`, and so is `Copy`.
    pub is_copied_out: bool,
    pub shape: Shape,
    pub written_type: Option<syn::Type>,
    /// Nothing is left to infer of its type: that is written, or it is a part of such a variable.
    pub has_known_type: bool,
    /// The value that its pattern matches, as the source has it.
    pub origin: Option<Rc<Expr>>,
    /// How many closures and `async` blocks are around its declaration.
    pub depth: usize,
    /// Some pass needs it to have an address in the frame.
    pub needs_place: bool,
    /// It is a call that has been begun on these variables, as `list.push(..)` is before `next().await`.
    /// Or it is a binding that a guard sees in this variable.
    pub begun_on: Vec<Var>,
    /// It borrows a temporary that no suspension outlasts, and that is therefore on the stack.
    pub borrows_stack: bool,
    /// A `macro_rules!` of the function names it, so no other variable may hide it.
    pub seen_by_macro: bool,
    pub is_declared_by_macro: bool,
    /// It is a macro that is all that a `let` is given, which may extend its temporaries.
    pub is_extended: bool,
    /// It is a macro whose value is awaited, or waits for an await in the same statement.
    pub is_held: bool,
    /// It is a temporary for a macro that may stand for a place. The check has it behind a `*`.
    pub may_be_place: bool,
    /// `None` if its whole scope lies inside a statement that does not suspend.
    pub scope: Option<Scope>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The user named it.
    Named,
    /// An argument that a pattern takes apart.
    Argument,
    /// A value on its way to the expression that consumes it.
    Operand,
    /// A value that something borrows until its statement ends.
    Temporary,
    /// The iterator of a `for` loop.
    Iterator,
    /// The future of an `.await`.
    Future,
    /// A running macro whose expansion is unknown.
    Macro,
    /// A pattern's binding, as a match guard that awaits sees it.
    View,
}

/// Where a variable stands among the labels.
#[derive(Clone)]
pub struct Scope {
    /// The block that declares it.
    pub block: usize,
    /// Variables are dropped in the reverse of this order.
    pub age: usize,
    /// The age of the first variable that is declared after its scope has ended.
    pub until: usize,
    /// The labels at which it is in scope.
    pub labels: Range<usize>,
}

/// What `select!` is made to give: an enum with a variant for each branch.
pub struct Choice {
    pub name: Ident,
    pub span: Span,
    /// Each with whether it holds an output.
    pub variants: Vec<(Ident, bool)>,
    /// The line of each one's branch.
    pub lines: Vec<usize>,
}

/// An `.await` or a `for` loop of the source.
pub struct Tag {
    /// The await as it was written.
    pub text: String,
    /// How many mentions of variables come before it.
    pub mentions: usize,
    /// Its future or its iterator, once it has been lowered.
    pub var: Option<Var>,
}

/// The edition of the user's code.
#[derive(Clone, Copy)]
pub struct Edition(pub u16);

impl Edition {
    /// Whether the temporaries of a block's tail and of `if let` outlive that construct.
    pub fn has_long_temporaries(self) -> bool {
        self.0 < 2024
    }

    /// Whether a closure captures a whole variable when it mentions one field.
    pub fn captures_whole(self) -> bool {
        self.0 < 2021
    }
}

const VARIABLE: &str = "__unawait_v";
const TAG: &str = "__unawait_tag";
const MARKER: &str = "__unawait_m";

impl Program {
    pub fn new(names: Names, given: Option<u16>, year: u16, output: syn::Type) -> Program {
        Program {
            variables: Vec::new(),
            names,
            edition: Edition(given.unwrap_or(year)),
            edition_is_given: given.is_some(),
            guesses: Vec::new(),
            output,
            has_own_types: false,
            has_own_results: false,
            markers: Vec::new(),
            mentions: Vec::new(),
            choices: Vec::new(),
            variants: Vec::new(),
            twins: Vec::new(),
            late_receivers: Vec::new(),
            tags: Vec::new(),
            error: None,
        }
    }

    pub fn declare(&mut self, ident: Ident, role: Role, shape: Shape) -> Var {
        self.variables.push(Variable {
            ident,
            role,
            words: None,
            mutable: false,
            deferred: false,
            refutable: false,
            is_copied_out: false,
            shape,
            written_type: None,
            has_known_type: false,
            origin: None,
            depth: 0,
            begun_on: Vec::new(),
            borrows_stack: false,
            needs_place: !matches!(role, Role::Named | Role::Argument | Role::Operand),
            seen_by_macro: false,
            is_declared_by_macro: false,
            is_extended: false,
            is_held: false,
            may_be_place: false,
            scope: None,
        });
        Var(self.variables.len() - 1)
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        (0..self.variables.len()).map(Var)
    }

    /// A new mention of `var`, which resolves names as `span` does.
    pub fn mention_at(&mut self, var: Var, span: Span) -> Ident {
        let id = self.mentions.len();
        self.mentions.push(span);
        format_ident!("{VARIABLE}{}_{id}", var.0, span = span)
    }

    /// Makes each mention in `expr` a new one, of the variable that `to` gives for the old.
    pub fn remention(&mut self, expr: &mut Expr, to: impl Fn(Var) -> Option<Var>) {
        struct Renumber<'a, F>(&'a mut Program, F);
        impl<F: Fn(Var) -> Option<Var>> VisitMut for Renumber<'_, F> {
            fn visit_ident_mut(&mut self, ident: &mut Ident) {
                if let Some(var) = Use::of_ident(ident).and_then(|old| (self.1)(old.var)) {
                    *ident = self.0.mention_at(var, ident.span());
                }
            }
        }
        Renumber(self, to).visit_expr_mut(expr);
    }

    pub fn span_of(&self, mention: Use) -> Span {
        self.mentions[mention.id]
    }

    pub fn mention(&mut self, var: Var) -> Expr {
        path(self.mention_at(var, self[var].ident.span()))
    }

    pub fn mark(&mut self, marker: Marker, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        self.markers.push(Rc::new(marker));
        let function = format_ident!("{MARKER}{}", self.markers.len() - 1);
        call(path(function), arguments)
    }

    /// The marker that `expr` calls, if it is such a call.
    pub fn marker(&self, expr: &Expr) -> Option<Rc<Marker>> {
        let Expr::Call(call) = expr else { return None };
        self.marker_named(syntax::ident_of(&call.func)?)
    }

    pub fn marker_named(&self, name: &Ident) -> Option<Rc<Marker>> {
        let number: usize = name.to_string().strip_prefix(MARKER)?.parse().ok()?;
        self.markers.get(number).cloned()
    }

    /// Whether `expr` is the known macro with this name.
    pub fn is_macro(&self, expr: &Expr, name: &str) -> bool {
        matches!(self.marker(expr).as_deref(), Some(Marker::Known(it)) if it.call.path.is_ident(name))
    }

    /// Whether `expr` is an unknown macro.
    pub fn is_unknown(&self, expr: &Expr) -> bool {
        matches!(self.marker(expr).as_deref(), Some(Marker::Unknown(_)))
    }

    /// Numbers an `.await` or a `for` loop, so that the check can find what it was lowered to.
    pub fn tag(&mut self, attributes: &mut Vec<syn::Attribute>, text: String) {
        marker::note(attributes, TAG, self.tags.len());
        self.tags.push(Tag {
            text,
            mentions: self.mentions.len(),
            var: None,
        });
    }

    /// An expression that stands where control never arrives.
    pub fn never(&mut self) -> Expr {
        self.mark(Marker::Never, [])
    }

    /// A call of one of the runtime's helpers for generated code.
    pub fn helper(&self, name: &'static str, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        call(path(self.names.word(name)), arguments)
    }

    /// `let var = value;`
    pub fn binding(&mut self, var: Var, value: Expr) -> syn::Stmt {
        let name = self.mention_at(var, self[var].ident.span());
        let mutable = self[var].mutable.then(<syn::Token![mut]>::default);
        let pat = match &self[var].written_type {
            Some(ty) => syn::Pat::Type(parse_quote!(#mutable #name: #ty)),
            None => parse_quote!(#mutable #name),
        };
        syntax::local(pat, value)
    }

    pub fn block_label(&mut self, name: &str) -> Lifetime {
        Lifetime::new(&format!("'{}", self.names.fresh(name)), Span::call_site())
    }

    /// Notes that the function cannot be compiled. Only the first cause is reported.
    pub fn refuse(&mut self, span: Span, message: impl std::fmt::Display) {
        self.error.get_or_insert(syn::Error::new(span, message));
    }

    pub fn refusal(&mut self) -> syn::Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }
}

/// Takes off what [`Program::tag`] has put there, and gives the position.
pub fn take_tag(attributes: &mut Vec<syn::Attribute>) -> Option<usize> {
    (marker::take_note::<syn::LitInt>(attributes, TAG)?.base10_parse()).ok()
}

impl Use {
    pub fn of_ident(ident: &Ident) -> Option<Use> {
        let name = ident.to_string();
        let (var, id) = name.strip_prefix(VARIABLE)?.split_once('_')?;
        Some(Use {
            var: Var(var.parse().ok()?),
            id: id.parse().ok()?,
        })
    }

    pub fn of(expr: &Expr) -> Option<Use> {
        Use::of_ident(syntax::ident_of(expr)?)
    }
}

impl Variable {
    /// Calls a variable of ours `lock_temporary`, or `temporary` if there is no `stem`.
    pub fn name_after(&mut self, stem: Option<String>, kind: &'static str) {
        let name = (stem.as_ref()).map_or(kind.to_owned(), |stem| format!("{stem}_{kind}"));
        (self.ident, self.words) = (Ident::new(&name, self.ident.span()), Some((stem, kind)));
    }

    /// Whether it is one of ours, of this kind.
    pub fn is(&self, kind: &str) -> bool {
        self.words.as_ref().is_some_and(|words| words.1 == kind)
    }

    pub fn is_named(&self) -> bool {
        self.role == Role::Named
    }

    /// Whether it is declared at the start of its statement, and dropped at the end.
    pub fn is_temporary(&self) -> bool {
        matches!(self.role, Role::Temporary | Role::Iterator)
    }

    pub fn age(&self) -> usize {
        self.scope.as_ref().map_or(usize::MAX, |scope| scope.age)
    }

    /// Whether it is in scope where `other` is declared.
    pub fn encloses(&self, other: &Variable) -> bool {
        (self.scope.as_ref()).is_some_and(|scope| (scope.age..scope.until).contains(&other.age()))
    }

    /// Whether its written type is one of these, or else its value is made by such a type's `new`.
    pub fn is_one_of(&self, types: &str) -> bool {
        match (&self.written_type, self.origin.as_deref()) {
            (Some(syn::Type::Path(written)), _) => lists(types, last_name(&written.path)),
            (None, Some(Expr::Call(call))) => syntax::owner_and_name(&call.func)
                .is_some_and(|(owner, name)| lists("new clone", name) && lists(types, owner)),
            _ => false,
        }
    }

    /// Whether it is evidently one of std's collections, or a reference to one. Their `Deref` does nothing.
    pub fn is_collection(&self) -> bool {
        const COLLECTIONS: &str =
            "Vec VecDeque String HashMap HashSet BTreeMap BTreeSet BinaryHeap";
        let mut written = self.written_type.as_ref();
        while let Some(syn::Type::Reference(reference)) = written {
            written = Some(&reference.elem);
        }
        match (written, self.origin.as_deref()) {
            (Some(syn::Type::Path(written)), _) => lists(COLLECTIONS, last_name(&written.path)),
            (Some(written), _) => matches!(written, syn::Type::Slice(_) | syn::Type::Array(_)),
            (None, Some(Expr::Call(call))) => {
                syntax::owner_and_name(&call.func).is_some_and(|(it, _)| lists(COLLECTIONS, it))
            }
            _ => self.is_made_by("vec"),
        }
    }

    /// Whether its value is that of the macro with this name.
    pub fn is_made_by(&self, name: &str) -> bool {
        matches!(self.origin.as_deref(), Some(Expr::Macro(it)) if last_name(&it.mac.path) == name)
    }

    /// Whether its shape may come from a name, as in `let n = rows.len();` or `let n: u8`, which
    /// the user may have given to something else. That of `&rows` or `0` cannot.
    pub fn has_guessed_shape(&self) -> bool {
        match (&self.written_type, self.origin.as_deref().map(syntax::bare)) {
            (Some(written), _) => !matches!(written, syn::Type::Reference(_)),
            (None, origin) => !matches!(origin, Some(Expr::Reference(_) | Expr::Lit(_))),
        }
    }

    /// Nobody can see it being dropped.
    pub fn is_quiet(&self) -> bool {
        self.role == Role::View || self.shape.is_quiet()
    }

    pub fn in_scope_at(&self, label: usize) -> bool {
        (self.scope.as_ref()).is_some_and(|scope| scope.labels.contains(&label))
    }
}

impl Index<Var> for Program {
    type Output = Variable;
    fn index(&self, var: Var) -> &Variable {
        &self.variables[var.0]
    }
}

impl IndexMut<Var> for Program {
    fn index_mut(&mut self, var: Var) -> &mut Variable {
        &mut self.variables[var.0]
    }
}
