//! The known macros, and the steps that Rust has no syntax for, as safe code.

use super::Lifted;
use crate::emit::Emitter;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::Use;
use crate::ir::marker::{Assumption, Family, Known, Marker};
use crate::ir::place::{self};
use crate::syntax::call::Call;
use crate::syntax::{self, verbatim};
use quote::{format_ident, quote};
use syn::Expr;

impl Lifted<'_> {
    pub(super) fn marker(&mut self, marker: &Marker, arguments: Vec<Expr>) -> Expr {
        let emitter = self.emitter;
        if let Marker::Known(known) = marker {
            return self.known(known, arguments);
        }
        self.has_pointers |= matches!(marker, Marker::Order);
        self.differs |= !matches!(
            marker,
            Marker::Moved | Marker::Iterate | Marker::Next | Marker::Never
        );
        match marker {
            // The source holds the receiver's borrow from here on, as the machine does.
            Marker::BeginCall(_) => return syn::parse_quote!(()),
            Marker::FinishCall(call) => {
                return self.call(Call {
                    arguments: arguments[1..].to_vec(),
                    ..(**call).clone()
                });
            }
            Marker::Outcome(_) => {
                if let Some(call) =
                    Use::of(&arguments[0]).and_then(|ended| self.deferred.remove(&ended.var))
                {
                    return Expr::Verbatim(call);
                }
            }
            _ => {}
        }
        let mut arguments = arguments
            .into_iter()
            .map(|argument| self.rewritten(argument));
        let mut next = || arguments.next().unwrap_or(Expr::PLACEHOLDER);
        Expr::Verbatim(match marker {
            Marker::Unknown(unknown) => {
                let (call, definitions) = (
                    emitter.without_self(&unknown.call),
                    unknown
                        .definitions
                        .iter()
                        .map(|definition| emitter.without_self(&definition.item)),
                );
                if unknown.definitions.is_empty() {
                    call
                } else {
                    quote!(({ #(#definitions)* (#call) }))
                }
            }
            Marker::Moved | Marker::Outcome(_) => return emitter.program.helper("moved", [next()]),
            Marker::Assumed(assumption) => return assumed(emitter, assumption, next()),
            Marker::Iterate => {
                let (iterator, items) = (next(), next());
                let iterate = emitter.word("iterate");
                quote!(#iterator = #iterate(#items))
            }
            Marker::Next => {
                let (iterator, next_of) = (next(), emitter.word("next_of"));
                quote!(#next_of(&mut #iterator))
            }
            Marker::See => {
                let (view, like, binding) = (next(), emitter.word("like"), next());
                quote!(#view = #like(&#binding))
            }
            Marker::Order => {
                return emitter
                    .program
                    .helper("unordered", [syntax::borrow(next(), false)]);
            }
            _ => return emitter.program.helper("never", []),
        })
    }

    /// A macro may be anybody's. If the machine has evaluated an argument for it, so must it.
    pub(super) fn known(&mut self, known: &Known, arguments: Vec<Expr>) -> Expr {
        let program = &self.emitter.0.program;
        let is_held = matches!(arguments.as_slice(), [Expr::Reference(pinned)] if place::is_hold(program, &pinned.expr));
        let mut arguments: Vec<Expr> = arguments
            .into_iter()
            .map(|argument| self.rewritten(argument))
            .collect();
        if known.family == Family::Pin && is_held {
            return program.helper("pinned", arguments);
        }
        if matches!(known.family, Family::Panic | Family::Bail)
            && self.emitter.proofs.doubts_divergence
            && known.lifted == 0
        {
            let call = template::known(known, &arguments);
            return program.helper("diverges", [Expr::Verbatim(quote!({ #call; }))]);
        }
        if known.is_log_line {
            // If the macro is no log line after all and hides a `let`, this does not parse.
            let call = template::known(known, &arguments);
            return Expr::Verbatim(quote!(() = #call));
        }
        let Some(last) = known
            .lifted
            .checked_sub(1)
            .filter(|_| !matches!(known.family, Family::Pin | Family::Ensure))
        else {
            return template::known(known, &arguments);
        };
        self.count += 1;
        self.differs = true;
        let evaluated = syntax::path(format_ident!(
            "{}_{}",
            self.emitter.word("evaluated"),
            self.count
        ));
        self.ahead.push(verbatim(quote!(let #evaluated;)));
        arguments[last] = program.helper(
            "first",
            [
                syntax::take(&mut arguments[last]),
                Expr::Verbatim(quote!(#evaluated = ())),
            ],
        );
        let mut call = template::known(known, &arguments);
        if matches!(known.family, Family::Panic | Family::Bail) {
            call = program.helper("diverges", [Expr::Verbatim(quote!({ #call; }))]);
        }
        program.helper("first", [call, evaluated])
    }
}

/// The value, in a form that compiles only if the assumption holds.
fn assumed(emitter: Emitter, assumption: &Assumption, value: Expr) -> Expr {
    let [it, ty, never] = emitter.words(["it", "Type", "never"]);
    match assumption {
        Assumption::Consumed => emitter.program.helper("consumed", [value]),
        // A function or a constant cannot stand in a pattern.
        Assumption::Constructor(path) => {
            let test = Expr::Verbatim(quote!(|#it| if let #path(..) = #it {}));
            emitter.program.helper("taken_apart", [value, test])
        }
        Assumption::TakenApart { enums, .. } if enums.is_empty() => {
            emitter.program.helper("moved", [value])
        }
        Assumption::TakenApart { enums, .. } => {
            let test = quote!(|#it| match #it { #(#enums => #ty::of(&#it).has_no_destructor(),)* _ => #never() });
            emitter
                .program
                .helper("taken_apart", [value, Expr::Verbatim(test)])
        }
    }
}
