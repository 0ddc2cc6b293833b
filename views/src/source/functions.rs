//! An `async fn`, block or closure, with what stands around it.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use serde::Serialize;
use syn::{Attribute, FnArg, ItemFn, ItemImpl, Meta, PatType};

use super::attributes;
use super::extent::Extent;
use super::imports::{Imports, last_name, lists};

/// An `async fn` with a body, or an `async` block or closure in the form of one.
pub struct Function {
    /// Its path, such as `greet`, `server::Handler::run` or `main::{async block}`.
    pub name: String,
    /// How it is written.
    pub form: Form,
    /// The arguments of its `#[suspend]`, if it has that attribute.
    pub attribute: Option<TokenStream>,
    /// The function without that attribute.
    pub item: ItemFn,
    /// Attributes that act on it but are not written on it as such: those behind a `cfg_attr`, and
    /// the `#[async_trait]` around it. They decide whether it has to stay an `async fn`.
    pub implied: Vec<Attribute>,
    /// Each place that may apply `#[suspend]` to it, in whatever spelling.
    pub suspends: Vec<Span>,
    /// What stands around it.
    pub context: Context,
    /// Where it stands, from its first attribute or doc comment to its closing brace.
    pub(super) span: Span,
}

/// How an asynchronous body is written.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// `async fn f() {}`
    Function,
    /// `async {}`
    Block,
    /// `async || {}`
    Closure,
}

/// What holds at a place in a file, because of the items around it.
#[derive(Clone, Default)]
pub struct Context {
    /// The item that a function here belongs to.
    pub owner: Owner,
    /// The path of the module.
    pub module: Vec<String>,
    /// The name of `Self`.
    pub self_type: Option<String>,
    /// The trait that a function here implements a method of.
    pub implements: Option<String>,
    /// The `use` declarations.
    pub imports: Imports,
    /// The inside of each `#[cfg]`.
    pub conditions: Vec<Meta>,
    /// The type and const parameters in scope, with `impl` for any parameter of an `impl Trait` type.
    pub generics: Vec<String>,
    /// Whether this is an argument of a macro, which may leave it out.
    pub in_macro: bool,
    /// Whether this is handed to a thread that may block, as by `with_context` or `spawn_blocking`.
    pub dispatched: bool,
}

/// The item that holds a function.
#[derive(Clone, Default)]
pub enum Owner {
    /// A module or a block.
    #[default]
    None,
    /// A trait.
    Trait,
    /// An `impl`, without its items.
    Impl(Rc<ItemImpl>),
}

impl Function {
    /// Its bytes in the source's text, with its attributes.
    pub fn bytes(&self) -> Range<usize> {
        self.span.byte_range()
    }

    /// Where it stands, with its attributes.
    pub fn extent(&self) -> Extent {
        self.span.into()
    }

    /// Its lines, from `async fn` to the closing brace. The file's first line is 1.
    pub fn lines(&self) -> RangeInclusive<usize> {
        self.item.sig.fn_token.span.start().line..=self.span.end().line
    }

    /// A closure's own parameters, without what it captures.
    pub fn closure_arguments(&self) -> impl Iterator<Item = &PatType> {
        (self.item.sig.inputs.iter()).filter_map(|input| match input {
            FnArg::Typed(input) if self.form == Form::Closure => {
                Some(input).filter(|it| self.extent().contains(Extent::of(&it.pat)))
            }
            _ => None,
        })
    }

    /// Whether an attribute runs its future or boxes it, so that rustc itself asks for `Send` if it must.
    pub fn hides_its_future(&self) -> bool {
        (self.rewriters()).any(|it| lists("async_trait main test", &last_name(it.path())))
    }

    /// Its attributes that may be macros, but for `#[suspend]`.
    pub fn rewriters(&self) -> impl Iterator<Item = &Attribute> {
        let is_ours = |each: &Attribute| {
            let mut ours = self.suspends.iter();
            ours.any(|&span| Extent::from(span) == Extent::of(&each.meta))
        };
        let all = self.implied.iter().chain(&self.item.attrs);
        all.filter(move |each| attributes::may_rewrite(each) && !is_ours(each))
    }
}
