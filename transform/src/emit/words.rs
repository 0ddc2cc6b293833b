//! The small spellings that all printers share.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Ident};

use crate::guess::shape;
use crate::ir::{Role, Shape, Use, Var, place};
use crate::plan::{Mode, Plan};
use crate::syntax;

impl Plan {
    /// One of the machine's own names, such as `frame` or `Done`.
    pub fn word(&self, name: &str) -> Ident {
        self.program.names.word(name)
    }

    pub fn words<const N: usize>(&self, names: [&str; N]) -> [Ident; N] {
        names.map(|name| self.word(name))
    }

    /// A call of a function of `unawait::machine`.
    pub fn helper<const N: usize>(&self, name: &str, arguments: [Expr; N]) -> Expr {
        syntax::call(syntax::path(self.word(name)), arguments)
    }

    /// Whether it is a temporary whose parts take their types from the call, as in `query(&[&id, &name])`.
    ///
    /// `lend(value)` passes the expected type on, but it also coerces the value itself, which `&call()`
    /// does not. So it is only for what no coercion changes, and for what rustc coerces too: a block, a
    /// branch, and an `.await` or a `?`, each of which is a `match`.
    pub fn has_coerced_parts(&self, place: &Expr) -> bool {
        let Some((_, value)) = place::hold(&self.program, place) else {
            return false;
        };
        let is_built = match syntax::bare(value) {
            Expr::Array(_)
            | Expr::Tuple(_)
            | Expr::Repeat(_)
            | Expr::Struct(_)
            | Expr::Closure(_)
            | Expr::Try(_) => true,
            Expr::Path(_) => Use::of(value)
                .is_some_and(|it| self[it.var].is("output") || self[it.var].is("value")),
            Expr::Call(call) => {
                syntax::is_constructor(&call.func) || self.program.is_macro(value, "vec")
            }
            other => syntax::is_construct(other),
        };
        is_built && !Shape::of(&self.program, value).is_closed()
    }

    /// rustc and clippy warn of the source, and so must not warn of its other copies too.
    pub fn silence(&self) -> TokenStream {
        let has_pointers = self.fields().any(|var| self.mode(var) == Mode::InPlace);
        let autorefs = has_pointers.then(|| quote!(dangerous_implicit_autorefs,));
        let has_unsafe = self.program.names.is_written("unsafe");
        let statics = has_unsafe.then(|| quote!(static_mut_refs,));
        quote!(#[allow(warnings, #autorefs #statics clippy::all, clippy::pedantic)])
    }

    /// One of its block labels, such as `'arm`.
    pub fn block_label(&self, name: &str) -> syn::Lifetime {
        syn::Lifetime::new(&format!("'{}", self.word(name)), Span::call_site())
    }

    /// The variables of the frame, in the order in which Rust drops them.
    pub fn fields(&self) -> impl DoubleEndedIterator<Item = Var> {
        let promoted = self.promoted().into_iter();
        promoted.filter(|&var| self[var].role != Role::Future)
    }

    pub fn futures(&self) -> impl Iterator<Item = Var> {
        let slots = self.suspensions().map(|from| from.slot);
        slots.filter(|&var| self[var].role == Role::Future)
    }

    /// The type that the frame can name for a variable, if there is one.
    pub fn printable_type(&self, var: Var) -> Option<TokenStream> {
        let written = self[var].written_type.as_ref()?;
        shape::is_printable(written).then(|| quote!(#written))
    }

    /// `frame.field`. An awaited future is `wait.field`, or `wait` if there is no other.
    pub fn slot(&self, var: Var) -> TokenStream {
        let (frame, wait, field) = (self.word("frame"), self.wait(), self.naming.field(var));
        match self[var].role {
            Role::Future if self.futures().nth(1).is_none() => quote!(#wait),
            Role::Future => quote!(#wait.#field),
            _ => quote!(#frame.#field),
        }
    }

    /// With a span of the user's, a `?` after it has the user's line and not the attribute's.
    pub fn wait(&self) -> Ident {
        let mut wait = self.word("wait");
        wait.set_span(self.function.item.sig.ident.span());
        wait
    }

    /// The pattern that declares a variable on the stack.
    pub fn binding(&self, var: Var) -> TokenStream {
        let name = self.naming.local(var);
        let mutable = self[var].mutable.then(|| quote!(mut));
        quote!(#mutable #name)
    }

    /// A copy of a variable that stays in the frame too. rustc checks that it is `Copy`, unless it
    /// is evidently a `&mut`.
    pub fn copy(&self, var: Var) -> TokenStream {
        let slot = self.slot(var);
        match self[var].shape.is_copy() {
            true => quote!(#slot.get()),
            false => quote!(#slot.copy_or_take()),
        }
    }

    /// `Label::Name`
    pub fn label_path(&self, label: usize) -> TokenStream {
        let (name, variant) = (self.word("Label"), self.variant(label));
        quote!(#name::#variant)
    }

    pub fn variant(&self, label: usize) -> Ident {
        Ident::new(&self.labels[label].name, Span::call_site())
    }

    /// The machine is a closure, in which no variable can be called `self`.
    pub fn without_self(&self, code: &impl ToTokens) -> TokenStream {
        syntax::tokens::rename_self(code.to_token_stream(), &self.word("this"))
    }
}
