//! Turns markers back into Rust: the user's macros, and the calls that stand for sugar.

use proc_macro2::Literal;
use quote::{ToTokens, quote};
use syn::Expr;
use syn::ext::IdentExt;

use super::rewrite::{Access, Rewriter};
use crate::emit::output::Body;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker::{Assumption, Family, Known, Marker, Unknown};
use crate::ir::{Use, place};
use crate::plan::Returning;
use crate::syntax;

impl Rewriter<'_> {
    pub(super) fn marker(&mut self, marker: &Marker, call: &Expr) -> Expr {
        let (emitter, mut arguments) = (
            self.emitter,
            Vec::from_iter(syntax::arguments(call).into_iter().cloned()),
        );
        let slot = |index: usize| {
            Use::of(syntax::arguments(call)[index]).map(|mention| emitter.slot(mention.var))
        };
        Expr::Verbatim(match marker {
            Marker::Known(known) => return self.known(known, arguments),
            Marker::Unknown(unknown) => return self.unknown(unknown, &arguments),
            Marker::Combinator(_) => {
                let running = self.rewritten(arguments.remove(0));
                quote!(async move { #running })
            }
            Marker::Moved => return syntax::braced(self.rewritten(arguments.remove(0))),
            // Its `unwrap` takes the variable anyway, and so do the patterns that outlast the arm.
            Marker::Assumed(assumption) => {
                let value = self.rewritten(arguments.remove(0));
                return match assumption {
                    Assumption::TakenApart {
                        leaves_some: true, ..
                    } if syntax::ident_of(&value).is_some() => syntax::braced(value),
                    _ => value,
                };
            }
            Marker::Iterate => {
                let (iterator, items) = (slot(0), self.rewritten(arguments.remove(1)));
                quote!(#iterator.iterate(#items))
            }
            Marker::Next => slot(0).into_iter().chain([quote!(.next())]).collect(),
            Marker::FinishCall(call) => self.finish_call(call, arguments),
            Marker::Outcome(unknown) => return self.outcome(unknown, arguments),
            Marker::ValueComesFirst { .. } => slot(0)
                .into_iter()
                .chain([quote!(.value_comes_first())])
                .collect(),
            Marker::Order => {
                let (settled, place, value) = (emitter.word("settled"), slot(0), slot(1));
                quote!(#settled(#place.and(&#value).order()))
            }
            Marker::See => {
                let (see, view, binding) = (
                    emitter.word("See"),
                    slot(0),
                    self.rewritten(arguments.remove(1)),
                );
                quote!(#view.save(#see(&#binding).seen()))
            }
            Marker::Never | Marker::Hold | Marker::Goto(_) | Marker::BeginCall(_) => {
                return emitter.program.helper("never", []);
            }
        })
    }

    fn known(&mut self, known: &Known, arguments: Vec<Expr>) -> Expr {
        let emitter = self.emitter;
        let is_held = matches!(arguments.as_slice(), [Expr::Reference(pinned)] if place::is_hold(&emitter.program, &pinned.expr));
        let arguments: Vec<Expr> = arguments
            .into_iter()
            .map(|argument| self.rewritten(argument))
            .collect();
        if known.family == Family::Pin && is_held {
            return Expr::Verbatim(quote!(::core::pin::Pin::new_unchecked(#(#arguments)*)));
        }
        let mut call = template::known(known, &arguments);
        let is_in_block = known.family.may_return()
            && self.depth == 0
            && !matches!(emitter.returning, Returning::Inside { .. });
        if known.family == Family::Bail && is_in_block {
            call = emitter
                .program
                .helper("diverges", [Expr::Verbatim(quote!({ #call; }))]);
        }
        if !is_in_block {
            return call;
        }
        // The macro hides a `return` of the function's result, which only a block of its own can take.
        let ([done, returned, stay, result], typed) = (
            emitter.words(["Done", "returned", "stay", "result"]),
            emitter.typed_return(Body::Machine),
        );
        let ran = quote!(#returned(async { #typed let () = #call; #stay().await }));
        let never = emitter.word("never");
        Expr::Verbatim(match known.family {
            Family::Bail => {
                quote!(match #ran { #done(#result) => return #done(#result), _ => #never() })
            }
            _ => quote!(if let #done(#result) = #ran { return #done(#result); }),
        })
    }

    /// The value of a macro that has ended, or the jump that it made.
    fn outcome(&mut self, unknown: &Unknown, arguments: Vec<Expr>) -> Expr {
        let [ended, given, never] = self.emitter.words(["Ended", "given", "never"]);
        let mut arguments = arguments
            .into_iter()
            .map(|argument| self.rewritten(argument));
        let result = arguments.next().unwrap_or(Expr::PLACEHOLDER);
        if unknown.loops.is_empty() {
            return syn::parse_quote!(#result.value());
        }
        let value = if unknown.statement {
            quote!(())
        } else {
            quote!(#given)
        };
        let mut arms = vec![syn::parse_quote!(#ended::Value(#value) => #value,)];
        for (number, jump) in (0..).map(Literal::usize_unsuffixed).zip(arguments) {
            arms.push(syntax::arm(
                syn::parse_quote!(#ended::Jump(#number)),
                None,
                jump,
            ));
        }
        arms.push(syn::parse_quote!(_ => #never(),));
        syntax::choice(result, arms)
    }

    /// An unknown macro inside a closure. It reads a variable of the frame through a match guard,
    /// where a binding is the matched place itself.
    fn unknown(&mut self, unknown: &Unknown, arguments: &[Expr]) -> Expr {
        let emitter = self.emitter;
        let is_elsewhere = |(mention, _): &(Use, &Expr)| {
            let name = &emitter.program[mention.var].ident;
            self.access(mention.var) != Access::Direct
                || name != "self" && emitter.naming.local(mention.var).unraw() != name.unraw()
        };
        let aliased: Vec<(Use, &Expr)> = arguments
            .iter()
            .filter_map(|argument| Some((Use::of(argument)?, argument)))
            .filter(is_elsewhere)
            .collect();
        let mut call = unknown.call.clone();
        call.tokens = emitter.without_self(&call.tokens);
        let definitions = unknown
            .definitions
            .iter()
            .map(|definition| emitter.without_self(&definition.item));
        match (aliased.is_empty(), unknown.definitions.is_empty()) {
            (true, true) => Expr::Macro(syn::ExprMacro {
                attrs: Vec::new(),
                mac: call,
            }),
            (true, false) => Expr::Verbatim(quote!(({ #(#definitions)* (#call) }))),
            (false, _) => {
                let places = aliased.into_iter().map(|(mention, variable)| {
                    // With `match list { name => .. }`, the closure would take `list` and not borrow it.
                    let borrowed = (self.access(mention.var) == Access::Direct).then(|| quote!(*&));
                    let place = self.rewritten(variable.clone());
                    (
                        emitter.without_self(&emitter.0.program[mention.var].ident),
                        quote!(#borrowed #place),
                    )
                });
                emitter.reading(
                    places.collect(),
                    &quote!(#(#definitions)*),
                    &call.into_token_stream(),
                )
            }
        }
    }
}
