//! A last method call on a variable in the frame, which may consume it or only borrow it.
//!
//! The call goes into a closure, and what that closure captures tells the runtime which it is.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Expr;

use super::rewrite::{Access, Rewriter};
use crate::emit::Emitter;
use crate::emit::spelling::Spelling;
use crate::flow::graph::Move;
use crate::ir::marker::Method;
use crate::ir::place::{Place, follow};
use crate::ir::{Use, query};
use crate::plan::Action;
use crate::syntax;

impl Emitter<'_> {
    /// `let lasting1 = Lasting::NEW;` for each argument that needs one.
    pub(in crate::emit) fn lasting(self) -> TokenStream {
        let (names, ty) = (
            (0..self.lasting.len()).map(|number| self.lasting_name(number)),
            self.word("Lasting"),
        );
        quote!(#(let #names = #ty::NEW;)*)
    }

    fn lasting_name(self, number: usize) -> syn::Ident {
        format_ident!("{}{}", self.word("lasting"), number + 1)
    }

    /// The argument at this position of a last call, with the check that the plan asks for.
    pub(super) fn checked_argument(self, receiver: &Expr, position: usize, argument: Expr) -> Expr {
        let call = Place::of(&self.program, receiver).map(|place| (place.root, position));
        match self.lasting.iter().position(|&it| Some(it) == call) {
            Some(number) => {
                let name = self.lasting_name(number);
                syn::parse_quote!(#name.check(#argument))
            }
            None => argument,
        }
    }
}

impl Rewriter<'_> {
    pub(super) fn last_call(&mut self, call: &mut Expr) -> Option<Expr> {
        let (receiver, method, arguments) = match call {
            Expr::MethodCall(call) => {
                let method = Method {
                    name: call.method.clone(),
                    turbofish: call.turbofish.clone(),
                };
                (&mut *call.receiver, Some(method), &mut call.args)
            }
            Expr::Call(call) => (&mut *call.func, None, &mut call.args),
            _ => return None,
        };
        let root = Place::of(&self.emitter.program, receiver)?.root;
        let position = match (self.access(root.var), self.action(root)) {
            (Access::Receiver { calls, .. }, _) => {
                Some(calls.iter().position(|&call| call == root)?)
            }
            (_, Some(Action::LastCall)) => None,
            (_, Some(&Action::Part(site)))
                if matches!(self.emitter.graph.sites[site].kind, Move::Receiver { .. }) =>
            {
                None
            }
            _ => return None,
        };
        let (mut inside, mut outside, mut needs_frame) = (Vec::new(), Vec::new(), false);
        let is_inert = |later: &Expr| {
            matches!(later, Expr::Closure(_)) || query::only_builds(later, &|_| true)
        };
        let last_to_run = arguments.iter().rposition(|argument| !is_inert(argument));
        for (index, argument) in std::mem::take(arguments).into_iter().enumerate() {
            // There it is made after the other arguments, which matters if it takes something.
            let can_wait = last_to_run < Some(index)
                || self.emitter.captures.only_borrows(&argument, self.depth);
            // A closure must stand in the call itself for its parameters to be inferred.
            let captured: Vec<Use> = query::mentions(&argument)
                .into_iter()
                .filter(|mention| self.emitter.program[mention.var].depth == 0)
                .collect();
            let is_inlined = syntax::infers_parameters(&argument)
                && (can_wait || captured.is_empty())
                && captured
                    .iter()
                    .all(|mention| self.access(mention.var) == Access::Frame);
            needs_frame |= is_inlined && !captured.is_empty();
            let argument = self.rewritten(argument);
            inside.push(is_inlined.then(|| argument.clone()));
            outside.extend(
                (!is_inlined).then(|| self.emitter.checked_argument(receiver, index, argument)),
            );
        }
        let written = receiver.clone();
        let mut begun = self.begin_call(receiver, method.as_ref(), inside, needs_frame);
        if let Some(position) = position.map(Literal::usize_unsuffixed) {
            let ([call, never], name) = (self.emitter.words(["call", "never"]), self.name(root));
            let is_moved = matches!(
                self.access(root.var),
                Access::Receiver { is_moved: true, .. }
            );
            let taken = is_moved.then(|| {
                syntax::statement(
                    self.emitter
                        .program
                        .helper("moved", [syntax::path(name.clone())]),
                )
            });
            begun = quote!((match #begun { #call => { if false { #name.calls(#never()).#position = #call; #taken } #call } }));
        }
        Some(Expr::Verbatim(self.finish_call(
            &written,
            &begun,
            &outside,
            needs_frame,
        )))
    }

    /// The site at which the call may consume a field, if its receiver is one.
    fn site_of_field(&self, receiver: &Expr) -> Option<usize> {
        match self.action_at(receiver)? {
            (_, &Action::Part(site)) => Some(site),
            _ => None,
        }
    }

    pub(super) fn finish_call(
        &self,
        receiver: &Expr,
        begun: &TokenStream,
        arguments: &[Expr],
        needs_frame: bool,
    ) -> TokenStream {
        let (frame, arguments) = (self.emitter.word("frame"), quote!((#(#arguments,)*)));
        match (needs_frame, self.site_of_field(receiver)) {
            (true, _) => quote!(#begun.call(#frame, #arguments)),
            (false, Some(_)) => quote!(#begun.call((), #arguments)),
            (false, None) => quote!(#begun(#arguments)),
        }
    }

    /// An argument that is `None` is given when the call is finished.
    pub(super) fn begin_call(
        &mut self,
        receiver: &mut Expr,
        method: Option<&Method>,
        arguments: Vec<Option<Expr>>,
        needs_frame: bool,
    ) -> TokenStream {
        let (emitter, site) = (self.emitter, self.site_of_field(receiver));
        let Some(place) = Place::of(&emitter.program, receiver) else {
            return quote!(#receiver);
        };
        let [this, stem, never, frame, second] =
            emitter.words(["it", "arg", "never", "frame", "second"]);
        let frame = if needs_frame {
            quote!(#frame)
        } else {
            quote!(())
        };
        let mut parameters = Vec::new();
        let mut parameter = || {
            parameters.push(format_ident!("{stem}{}", parameters.len() + 1));
            syntax::path(parameters[parameters.len() - 1].clone())
        };
        let arguments: Vec<Expr> = arguments
            .into_iter()
            .map(|argument| argument.unwrap_or_else(&mut parameter))
            .collect();
        let callee = method.map_or("the call".to_owned(), |method| format!("`{}`", method.name));
        let note = syntax::doc(&format!(
            "Only the closure's type is used: it tells whether {callee} takes its receiver."
        ));
        // A `#[track_caller]` method sees the span of these parentheses.
        let span = method.map_or(emitter.program.span_of(place.root), |method| {
            method.name.span()
        });
        let (arguments, is_method) = (quote_spanned!(span=> (#(#arguments),*)), method.is_some());
        let method = method.map(|Method { name, turbofish }| quote!(.#name #turbofish));
        let first = (needs_frame || site.is_some()).then(|| quote!(#frame,));
        let call = |part: TokenStream| {
            let part = if is_method {
                part
            } else {
                quote_spanned!(span=> (#part))
            };
            quote!(|mut #this| { #note #never(); |#first (#(#parameters,)*)| #second(_ = &*#this, #part #method #arguments) })
        };
        let (slot, whole) = (self.slot(receiver, place.root), quote!((*#this)));
        let (direct, part) = (call(whole.clone()), follow(whole, &place.path));
        let Some(site) = site else {
            return if needs_frame {
                quote!(#slot.last_use(#frame, #direct))
            } else {
                quote!(#slot.lend_or_give(#direct))
            };
        };
        let (replaying, index, find) = (
            self.replaying(&[site]),
            self.flag(site),
            quote!(|#this| &raw const #part),
        );
        if !emitter.graph.sites[site].is_loose() {
            return quote!(#slot #replaying.last_use_of_part(#index, #find, #frame, #direct));
        }
        let (root, through_whole) = (self.slot_of(place.root), call(part));
        quote!(#slot #replaying.last_use_of_field(#index, #root.boxed(), #find, #through_whole, #direct))
    }
}
