//! Turns markers back into Rust: the user's macros, and the calls that stand for sugar.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;
use syn::ext::IdentExt;

use super::{Access, Rewriter};
use crate::ir::Use;
use crate::ir::marker::{Family, Known, Marker, Piece, Unknown};
use crate::ir::place::{self, Place};
use crate::syntax::{self, take};

impl Rewriter<'_> {
    pub(super) fn marker(&mut self, marker: &Marker, call: &mut Expr) -> Expr {
        let Expr::Call(call) = call else {
            unreachable!("a marker is a call")
        };
        let mut arguments: Vec<Expr> = std::mem::take(&mut call.args).into_iter().collect();
        let slot = |this: &Self, index: usize| {
            Use::of(&arguments[index]).map(|mention| this.slot_of(mention))
        };
        Expr::Verbatim(match marker {
            Marker::Known(known) => return self.known(known, arguments),
            Marker::Unknown(unknown) => return self.unknown(unknown, &arguments),
            Marker::Combinator(_) => return self.combinator(arguments.remove(0)),
            Marker::Iterate => {
                let (iterator, items) = (slot(self, 0), self.rewritten(arguments[1].clone()));
                quote!(#iterator.iterate(#items))
            }
            Marker::Next => slot(self, 0).into_iter().chain([quote!(.next())]).collect(),
            Marker::BeginCall { method, arity, .. } => {
                let place = Place::of(self.emitter.program, &arguments[0])
                    .expect("lowering has made it a place");
                self.begin_call(
                    &mut arguments[0],
                    &place,
                    method.as_ref(),
                    vec![None; *arity],
                    &quote!(()),
                )
            }
            Marker::FinishCall => {
                let mut operands = arguments.into_iter().map(|operand| self.rewritten(operand));
                let begun = operands.next();
                quote!(#begun.call((), (#(#operands,)*)))
            }
            Marker::ValueComesFirst => {
                let (question, place, value) = (
                    self.emitter.import("value_comes_first"),
                    slot(self, 0),
                    slot(self, 1),
                );
                quote!(#question(&#place, &#value))
            }
            Marker::See => {
                let (see, view, binding) = (
                    self.emitter.import("See"),
                    slot(self, 0),
                    self.rewritten(arguments[1].clone()),
                );
                quote!(#view.save(#see(&#binding).seen()))
            }
            Marker::Never | Marker::Hold | Marker::Goto(_) => {
                return self.emitter.program.helper("never", []);
            }
        })
    }

    fn known(&mut self, known: &Known, mut arguments: Vec<Expr>) -> Expr {
        let program = self.emitter.program;
        if let (Family::Pin, [Expr::Reference(pinned)]) = (known.family, arguments.as_slice())
            && place::is_hold(program, &pinned.expr)
        {
            let pinned = self.rewritten(arguments.remove(0));
            return Expr::Verbatim(quote!(::core::pin::Pin::new_unchecked(#pinned)));
        }
        let mut call = known.call.clone();
        call.tokens = known
            .pieces
            .iter()
            .map(|piece| self.piece(piece, &mut arguments))
            .collect();
        let (output, done) = (&program.output, self.emitter.import("Done"));
        match known.family {
            // The closure gives the hidden `return` its type, and the `let` proves that there is one.
            Family::Bail if self.depth == 0 => {
                let (never, stop) = (self.emitter.import("Never"), self.emitter.shared("stop"));
                let returned = quote!((|| -> #output { let #stop: #never = #call; #stop })());
                syntax::give_back(Some(Expr::Verbatim(quote!(#done(#returned)))))
            }
            Family::Ensure if self.depth == 0 => {
                let [returned, any, rest] =
                    ["returned", "any", "rest"].map(|name| self.emitter.import(name));
                let value = self.emitter.shared("returned");
                Expr::Verbatim(quote! {
                    if let #done(#value) = #returned(async {
                        if false { return #any::<#output>(); }
                        let () = #call;
                        #rest().await
                    }) {
                        return #done(#value);
                    }
                })
            }
            _ => Expr::Macro(syn::ExprMacro {
                attrs: Vec::new(),
                mac: call,
            }),
        }
    }

    fn piece(&mut self, piece: &Piece, arguments: &mut [Expr]) -> TokenStream {
        match piece {
            Piece::Tokens(tokens) => tokens.clone(),
            Piece::Value(index) => {
                arguments[*index] = self.rewritten(take(&mut arguments[*index]));
                arguments[*index].to_token_stream()
            }
            Piece::Place(index) => self
                .borrowed(take(&mut arguments[*index]))
                .into_token_stream(),
            Piece::Capture(name, index) => match self.borrowed(take(&mut arguments[*index])) {
                same if syntax::ident_of(&same)
                    .is_some_and(|same| same.unraw() == name.unraw()) =>
                {
                    TokenStream::new()
                }
                place => quote!(, #name = #place),
            },
            Piece::Field {
                name,
                sigil,
                argument,
            } => match self
                .borrowed(take(&mut arguments[*argument]))
                .into_token_stream()
            {
                same if same.to_string() == name.to_string() => quote!(#sigil #same),
                place => quote!(#name = #sigil #place),
            },
            Piece::Message { original, text } => {
                let is_changed = arguments[0].to_token_stream().to_string() != *original;
                if is_changed {
                    quote!(, "{}", #text)
                } else {
                    TokenStream::new()
                }
            }
        }
    }

    /// The place that a macro is to borrow.
    fn borrowed(&mut self, reference: Expr) -> Expr {
        match reference {
            Expr::Reference(reference) => self.rewritten(*reference.expr),
            saved => syntax::dereference(self.rewritten(saved)),
        }
    }

    /// An unknown macro inside a closure. It reads a variable of the frame through a match guard,
    /// where a binding is the matched place itself.
    fn unknown(&mut self, unknown: &Unknown, arguments: &[Expr]) -> Expr {
        let emitter = self.emitter;
        let is_elsewhere = |mention: &Use| {
            let name = &emitter.program[mention.var].ident;
            self.access(mention.var) != Access::Direct
                || name != "self" && emitter.naming.local(mention.var).unraw() != name.unraw()
        };
        let aliased: Vec<&Expr> = arguments
            .iter()
            .filter(|argument| Use::of(argument).as_ref().is_some_and(is_elsewhere))
            .collect();
        let mut call = unknown.call.clone();
        call.tokens = emitter.without_self(call.tokens);
        if aliased.is_empty() && unknown.definitions.is_empty() {
            return Expr::Macro(syn::ExprMacro {
                attrs: Vec::new(),
                mac: call,
            });
        }
        let definitions = unknown
            .definitions
            .iter()
            .map(|definition| emitter.without_self(definition.item.to_token_stream()));
        if aliased.is_empty() {
            return Expr::Verbatim(quote!(({ #(#definitions)* (#call) })));
        }
        let never = emitter.import("never");
        let run = aliased.into_iter().rfold(
            quote!({ #(#definitions)* break 'called #call }),
            |inside, variable| {
                let name = Use::of(variable).map(|mention| {
                    emitter.without_self(emitter.program[mention.var].ident.to_token_stream())
                });
                let place = self.rewritten(variable.clone());
                quote!(match #place { #name if #inside => #never(), _ => #never() })
            },
        );
        Expr::Verbatim(quote!(('called: { #run })))
    }
}
