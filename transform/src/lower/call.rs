//! Calls of functions, constructors and known macros.

use syn::{Expr, Ident, parse_quote};

use super::{Context, Lowerer};
use crate::ir::marker::{Assumption, Family, Known, Marker};
use crate::ir::{Guess, Shape, Use};
use crate::syntax::{self, bare, take};

impl Lowerer<'_> {
    pub(super) fn call(&mut self, mut expr: Expr, context: Context) -> Expr {
        let marker = self.program.marker(&expr);
        let Expr::Call(call) = &mut expr else {
            return expr;
        };
        match (marker.as_deref(), bare(&call.func)) {
            (Some(Marker::Unknown(it)), _) => return self.unknown_macro(it, call.clone(), context),
            (Some(Marker::Known(known)), _) => {
                return self.inside_macro(|this| this.known_macro(known, call.clone(), context));
            }
            (Some(_), _) => {}
            // `let kept = Some(&make());` extends the temporary, and `let kept = some(&make());` does not.
            (None, Expr::Path(name)) if syntax::is_camel_case(syntax::last_name(&name.path)) => {
                let (before, name) = (self.extended.len(), name.path.clone());
                self.operands(&mut call.args, context);
                if self.extended.len() > before {
                    self.program.guesses.push(Guess::ConstructorExtends);
                    return self.assumed(Assumption::Constructor(name), expr);
                }
            }
            (None, function @ Expr::Path(_)) if Use::of(function).is_none() => {
                self.late_statics(Vec::from_iter(&call.args));
                self.operands(&mut call.args, context.of_call());
            }
            (None, _) => return self.invocation(expr, context.of_call(), false),
        }
        expr
    }

    pub(super) fn assumed(&mut self, assumption: Assumption, value: Expr) -> Expr {
        self.program.mark(Marker::Assumed(assumption), [value])
    }

    fn known_macro(&mut self, known: &Known, mut call: syn::ExprCall, context: Context) -> Expr {
        // The macro may be anybody's, so the check asks whether it evaluates what is lifted out of it.
        let last = call.args.iter().rposition(|it| self.suspends(it));
        let mut known = known.clone();
        known.lifted = last.map_or(0, |last| last + 1);
        // Crates for small devices wrap `assert!` and the like, to choose who prints the message.
        let asserts = |name: &Ident| name.to_string().contains("assert") || name == "ensure";
        if let Some(name) = known.call.path.get_ident().filter(|name| !asserts(name)) {
            (self.program.guesses).extend(last.map(|_| Guess::NotOwnMacro(name.clone())));
        }
        let is_statement = known.result == Shape::Scalar;
        match known.family {
            Family::Pin => self.operands(&mut call.args, context),
            Family::Open => self.operands(&mut call.args, context.inner()),
            Family::Write => {
                let waits = known.lifted > 1;
                call.args[0] = self.place(take(&mut call.args[0]), context.inner().hoisting(waits));
                if waits {
                    self.keeps_its_way(call.args.first(), &Vec::from_iter(&call.args)[1..]);
                    self.late_receiver(&mut call.args[0]);
                }
                self.operands(call.args.iter_mut().skip(1), context.inner());
            }
            _ if last.is_none() => {}
            Family::Assert => call.args[0] = self.condition(take(&mut call.args[0])),
            _ => {
                return self.closed(|this| {
                    this.operands(&mut call.args, Context::ALONE);
                    let call = this.program.mark(Marker::Known(known), call.args);
                    // `println!` has no value to keep while its temporaries are dropped.
                    if !is_statement || this.temporaries.is_empty() {
                        return call;
                    }
                    this.plain(syntax::statement(call));
                    parse_quote!(())
                });
            }
        }
        self.program.mark(Marker::Known(known), call.args)
    }
}
