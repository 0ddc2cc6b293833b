//! Turns markers back into Rust: the user's macros, and the calls that stand for sugar.

use quote::quote;
use syn::Expr;

use super::rewrite::Rewriter;
use crate::emit::output::Body;
use crate::emit::spelling::Spelling;
use crate::emit::template;
use crate::ir::marker::{Assumption, Family, Known, Marker};
use crate::ir::{Role, Use};
use crate::plan::Returning;
use crate::syntax;

impl Rewriter<'_> {
    pub(super) fn marker(&mut self, marker: &Marker, mut arguments: Vec<Expr>) -> Expr {
        let (plan, [settled, see]) = (self.plan, self.plan.words(["settled", "See"]));
        let slot = |at: usize| Some(plan.slot(Use::of(arguments.get(at)?)?.var));
        let (first, second) = (slot(0), slot(1));
        let mut last = || self.rewritten(arguments.pop().unwrap_or(Expr::PLACEHOLDER));
        Expr::Verbatim(match marker {
            Marker::Known(known) => return self.known(known, arguments),
            Marker::Unknown(unknown) => return self.macro_in_closure(unknown, &arguments),
            Marker::Outcome(unknown) => return self.outcome(unknown, arguments),
            Marker::FinishCall(call) => self.finish_call(call, arguments),
            Marker::Combinator(_) => {
                let running = match marker.is_join() {
                    true => plan.helper("Joined", [last()]),
                    false => last(),
                };
                quote!(async move { #running })
            }
            Marker::Moved => return syntax::braced(last()),
            // Its `unwrap` takes the variable anyway, and so do the patterns that outlast the arm.
            Marker::Assumed(Assumption::TakenApart { leaves_some, .. }) if *leaves_some => {
                return match last() {
                    value if syntax::ident_of(&value).is_some() => syntax::braced(value),
                    value => value,
                };
            }
            Marker::Assumed(_) => return last(),
            Marker::Iterate => {
                let items = last();
                quote!(#first.iterate(#items))
            }
            Marker::Next => quote!(#first.next()),
            Marker::ValueComesFirst => quote!(#first.value_comes_first()),
            Marker::Order => quote!(#settled(#first.order(), #first.and(&#second).order())),
            Marker::See => {
                let binding = last();
                quote!(#first.save(#see(&#binding).seen()))
            }
            Marker::Never | Marker::Hold | Marker::Goto(_) | Marker::BeginCall(_) => {
                return plan.helper("never", []);
            }
        })
    }

    fn known(&mut self, known: &Known, arguments: Vec<Expr>) -> Expr {
        let plan = self.plan;
        let pins = template::pins_in_frame(self.plan, known, &arguments);
        // The check moves what was evaluated for the macro, even if that is one which only borrows it.
        let is_operand = |it: &Expr| {
            Use::of(it).is_some_and(|it| {
                plan[it.var].role == Role::Operand && !plan[it.var].shape.has_no_drop()
            })
        };
        let moves = !matches!(known.family, Family::Assert | Family::Write);
        let marked = arguments.into_iter().map(|it| {
            if moves && is_operand(&it) {
                syntax::braced(it)
            } else {
                it
            }
        });
        let arguments = self.all_rewritten(marked.collect());
        if pins {
            return Expr::Verbatim(quote!(::core::pin::Pin::new_unchecked(#(#arguments)*)));
        }
        let call = template::known(known, &arguments);
        if !known.family.may_return() || self.depth > 0 || plan.returning != Returning::Plain {
            return call;
        }
        // The macro hides a `return` of the function's result, which only a block of its own can
        // take.
        let [done, returned, stay, result] = plan.words(["Done", "returned", "stay", "result"]);
        let ([diverges, never], typed) =
            (plan.words(["diverges", "never"]), Body::Machine.typed(plan));
        let run = |call| quote!(#returned(async { #typed let () = #call; #stay().await }));
        let [bailed, ran] = [quote!(#diverges({ #call; })), quote!(#call)].map(run);
        Expr::Verbatim(match known.family {
            Family::Bail => {
                quote!(match #bailed { #done(#result) => return #done(#result), _ => #never() })
            }
            _ => quote!(if let #done(#result) = #ran { return #done(#result); }),
        })
    }
}
