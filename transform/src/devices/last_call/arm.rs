//! Prints a last call, and a call that evaluates its receiver before its arguments await.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, Stmt, parse_quote};

use super::plan::{LastCall, Results};
use crate::emit::machine::rewrite::{Access, Rewriter};
use crate::emit::spelling::Spelling;
use crate::ir::marker::Marker;
use crate::ir::place::{self, Place};
use crate::ir::{Use, Var, query};
use crate::syntax::call::{Call, call_parts};
use crate::syntax::{self, doc};

impl<'a> Rewriter<'a> {
    fn planned(&self, receiver: &Expr) -> Option<(Use, &'a LastCall)> {
        let root = Place::of(&self.plan.program, receiver)?.root;
        Some((root, self.plan.last_calls.get(&root)?))
    }

    /// For `request(url).send().await`, saves `request(url)` in a statement before the last call.
    pub fn receiver_first(&mut self, mut awaited: Expr, out: &mut Vec<Stmt>) -> Expr {
        if let Expr::MethodCall(call) = &mut awaited
            && let Some((root, last)) = self.planned(&call.receiver)
            && last.outside.is_empty()
            && let Some(value) = self.held_value(place::root_mut(&mut call.receiver))
        {
            self.define(root.var, value, out);
        }
        awaited
    }

    /// `response.text()`, if that is a last call.
    pub fn last_call(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (root, LastCall { outside, .. }) = self.planned(call_parts(expr)?.0)?;
        let mut call = Call::take(expr)?;
        let is_filled_here = place::is_hold(&self.plan.program, place::root(&call.receiver));
        let slot = self.slot(&mut call.receiver, root);
        let mut arguments = self.all_rewritten(std::mem::take(&mut call.arguments));
        in_their_order(&mut arguments);
        if outside.is_empty() {
            return Some(self.both_ways(is_filled_here.then_some(&slot), &call, &arguments));
        }
        let ((declared, stand_ins), later) = (self.later(outside.len()), self.plan.word("later"));
        let swap =
            |(&at, stand_in): (&usize, Expr)| std::mem::replace(&mut arguments[at], stand_in);
        let given = tuple(outside.iter().zip(stand_ins).map(swap).collect());
        let both = self.both_ways(None, &call, &arguments);
        Some(parse_quote!(#slot.room().begin(|#later| async { #declared #both }).finish(#given)))
    }

    /// `rows().buffered(4)`, where lowering has taken for granted that the call consumes.
    pub fn on_taken(&mut self, expr: &mut Expr) -> Option<Expr> {
        let mut call = Call::take(expr)?;
        (call.receiver, call.arguments) = (
            self.rewritten(call.receiver),
            self.all_rewritten(call.arguments),
        );
        in_their_order(&mut call.arguments);
        Some(call.into_expr())
    }

    /// The call once by value and once by reference. Its arguments have been rewritten.
    /// If its receiver is a temporary, that may still have to be `held`.
    fn both_ways(&mut self, held: Option<&TokenStream>, call: &Call, arguments: &[Expr]) -> Expr {
        let (plan, place) = (self.plan, self.rewritten(call.receiver.clone()));
        let lent = call.with(place.clone(), arguments.to_vec());
        let Some((root, last @ LastCall { name, .. })) = self.planned(&call.receiver) else {
            return lent;
        };
        let whole = held
            .filter(|_| last.results == Results::Taken)
            .cloned()
            .unwrap_or_else(|| self.slot_of(root));
        let value = match last.field.map(|site| self.flag(site)) {
            Some(index) => parse_quote!(#whole.take_part(#index, &raw const #place)),
            None => parse_quote!(#whole.take()),
        };
        let taken = call.with(value, arguments.to_vec());
        let (taken, lent) = match last.results {
            Results::Taken => return taken,
            Results::Same => (taken, lent),
            Results::Agreeing => (taken, parse_quote!(#name.agreeing(#lent))),
            Results::Either => (plan.helper("left", [taken]), plan.helper("right", [lent])),
            Results::Merged | Results::Chained => {
                let either = plan.word("Either");
                (
                    parse_quote!(#either::Left(#taken)),
                    parse_quote!(#either::Right(#lent)),
                )
            }
        };
        // A closure that is called once owns what it has for the variable, as it may own the
        // variable.
        let ([never, moved], local) = (plan.words(["never", "moved"]), plan.naming.local(root.var));
        let is_owned = self.owned.contains(&root.var);
        let owns = is_owned.then(|| quote!(if false { #never(); #moved((#local, #name)); }));
        let is_taken = match held {
            Some(slot) => quote!(#slot.is_taken_by(#name)),
            None => quote!(#name.takes_self()),
        };
        let branch = |gate, call| vec![syntax::verbatim(gate), Stmt::Expr(call, None)];
        let then = branch(quote!(#name.by_value(); #owns), taken);
        let otherwise = syntax::braces(branch(quote!(#name.by_reference();), lent));
        let mut both: syn::ExprIf = parse_quote!(if #is_taken {});
        both.then_branch = syntax::braces(then);
        both.else_branch = Some((Default::default(), Box::new(syntax::block(otherwise))));
        match last.results {
            Results::Merged => parse_quote!((#both).merged()),
            Results::Chained => parse_quote!((#both).agreed(#name)),
            _ => Expr::If(both),
        }
    }

    /// What stands for so many arguments in a call that waits for them, and the `let` that it
    /// needs.
    fn later(&self, count: usize) -> (TokenStream, Vec<Expr>) {
        let [later, stem] = self.plan.words(["later", "arg"]);
        if count == 1 {
            return (quote!(), vec![parse_quote!(#later.await)]);
        }
        let names = Vec::from_iter((1..=count).map(|number| format_ident!("{stem}{number}")));
        let mut stand_ins = Vec::from_iter(names.iter().cloned().map(syntax::path));
        if let Some(first) = stand_ins.first_mut() {
            *first = parse_quote!({ (#(#names),*) = #later.await; #first });
        }
        (quote!(let (#(#names),*);), stand_ins)
    }

    /// The statement that puts a call in the slot of `begun`, if `value` begins one.
    pub fn begin_call(&mut self, begun: Var, value: &Expr) -> Option<TokenStream> {
        let (plan, marker) = (self.plan, self.plan.program.marker(value)?);
        let Marker::BeginCall(call) = &*marker else {
            return None;
        };
        // The block is a part of the frame's type, and so cannot hold all of `frame`.
        let named = query::mentions(&call.receiver).into_iter().map(|it| it.var);
        let named = Vec::from_iter(named.filter(|&var| self.access(var) == Access::Frame));
        let names = named.iter().map(|&var| plan.naming.local(var));
        let slots = named.iter().map(|&var| plan.slot(var));
        let (declared, arguments) = self.later(call.arguments.len());
        let changes = named.iter().map(|&var| (var, Access::Slot)).collect();
        let made = self.with_access(changes, |this| this.both_ways(None, call, &arguments));
        let (slot, later) = (plan.slot(begun), plan.word("later"));
        let note =
            doc("Evaluates the receiver now. The call goes on once its arguments are there.");
        let begin = quote!(#slot.begin(|#later| async move { #declared #made }));
        Some(match named.is_empty() {
            true => quote!(#note #begin;),
            false => quote!(#note { #(let #names = &#slots;)* #begin; }),
        })
    }

    pub fn finish_call(&mut self, call: &Call, mut operands: Vec<Expr>) -> TokenStream {
        let slot = Use::of(&operands.remove(0)).map(|begun| self.plan.slot(begun.var));
        let arguments = tuple(self.all_rewritten(operands));
        let guard = self.planned(&call.receiver).map(|_| quote!(.scope()));
        quote!(#slot #guard.finish(#arguments))
    }
}

/// rustc infers a closure after the other arguments, but not one in a block or a tuple. Where either an
/// arm or the check has it so, both must.
pub fn in_their_order(arguments: &mut [Expr]) {
    let last = arguments
        .iter()
        .rposition(|it| !matches!(it, Expr::Lit(_)) && !syntax::is_closure(it));
    for closure in arguments[..last.unwrap_or(0)]
        .iter_mut()
        .filter(|it| syntax::is_closure(it))
    {
        *closure = syntax::braced(syntax::take(closure));
    }
}

fn tuple(values: Vec<Expr>) -> TokenStream {
    match values.as_slice() {
        [only] => quote!(#only),
        _ => quote!((#(#values),*)),
    }
}
