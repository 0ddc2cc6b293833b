//! A last method call on a variable in the frame, which may consume it or only borrow it.
//!
//! The call goes into a closure, and what that closure captures tells the runtime which it is.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Expr;

use super::{Access, Rewriter};
use crate::flow::graph::Move;
use crate::ir::marker::Method;
use crate::ir::place::{Place, follow};
use crate::ir::query;
use crate::plan::Action;
use crate::syntax;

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
        let (place, action) = self.action_at(receiver)?;
        match action {
            Action::LastCall => {}
            Action::Part(site)
                if matches!(
                    self.emitter.plan.graph.sites[*site].kind,
                    Move::Receiver { .. }
                ) => {}
            _ => return None,
        }
        let (mut inside, mut outside, mut frame) = (Vec::new(), Vec::new(), quote!(()));
        for argument in std::mem::take(arguments) {
            // A closure must stand in the call itself for its parameters to be inferred.
            let is_inlined =
                syntax::infers_parameters(&argument) && self.needs_only_the_frame(&argument);
            if is_inlined
                && query::mentions(&argument)
                    .iter()
                    .any(|mention| self.emitter.program[mention.var].depth == 0)
            {
                frame = quote::ToTokens::into_token_stream(self.emitter.shared("frame"));
            }
            let argument = self.rewritten(argument);
            inside.push(is_inlined.then(|| argument.clone()));
            outside.extend((!is_inlined).then_some(argument));
        }
        let begun = self.begin_call(receiver, &place, method.as_ref(), inside, &frame);
        Some(Expr::Verbatim(quote!(#begun.call(#frame, (#(#outside,)*)))))
    }

    fn needs_only_the_frame(&self, closure: &Expr) -> bool {
        let mut captured = query::mentions(closure)
            .into_iter()
            .filter(|mention| self.emitter.program[mention.var].depth == 0);
        captured.all(|mention| self.access(mention.var) == Access::Frame && !self.is_detached)
    }

    /// An argument that is `None` is given when the call is finished.
    pub(super) fn begin_call(
        &mut self,
        receiver: &mut Expr,
        place: &Place,
        method: Option<&Method>,
        arguments: Vec<Option<Expr>>,
        frame: &TokenStream,
    ) -> TokenStream {
        let (this, stem, never) = (
            self.emitter.shared("receiver"),
            self.emitter.shared("arg"),
            self.emitter.import("never"),
        );
        let mut parameters = Vec::new();
        let arguments: Vec<Expr> = (arguments.into_iter())
            .map(|argument| {
                argument.unwrap_or_else(|| {
                    parameters.push(format_ident!("{stem}_{}", parameters.len()));
                    syntax::path(parameters[parameters.len() - 1].clone())
                })
            })
            .collect();
        let callee = method.map_or("the call".to_owned(), |method| format!("`{}`", method.name));
        let note = syntax::doc(&format!(
            "Never runs: the type below tells whether {callee} consumes its receiver."
        ));
        // A `#[track_caller]` method sees the span of these parentheses.
        let span = method.map_or(self.emitter.program.span_of(place.root), |method| {
            method.name.span()
        });
        let arguments = quote_spanned!(span=> (#(#arguments),*));
        let is_method = method.is_some();
        let method = method.map(|Method { name, turbofish }| quote!(.#name #turbofish));
        let call = |part: TokenStream| {
            let part = if is_method {
                part
            } else {
                quote_spanned!(span=> (#part))
            };
            quote!(|mut #this| {
                #note
                #never();
                |#frame, (#(#parameters,)*)| {
                    _ = &*#this;
                    #part #method #arguments
                }
            })
        };
        let (slot, whole) = (self.slot(receiver, place.root), quote!((*#this)));
        let (direct, part) = (call(whole.clone()), follow(whole, &place.path));
        let Some(&Action::Part(site)) = self.action(place.root) else {
            return quote!(#slot.last_use(#frame, #direct));
        };
        let (replaying, index, find) = (
            self.replaying(&[site]),
            self.flag(site),
            quote!(|#this| &raw const #part),
        );
        if !self.emitter.plan.graph.sites[site].is_loose() {
            return quote!(#slot #replaying.last_use_of_part(#index, #find, #frame, #direct));
        }
        let (root, through_whole) = (self.slot_of(place.root), call(part));
        quote!(#slot #replaying.last_use_of_field(#index, #root.boxed(), #find, #through_whole, #direct))
    }
}
