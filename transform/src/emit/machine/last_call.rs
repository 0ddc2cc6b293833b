//! Prints the calls that need more than the user's own text: see `plan::last_call`, and
//! `Lowerer::begun_call`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, parse_quote};

use super::rewrite::{Access, Rewriter};
use crate::emit::spelling::Spelling;
use crate::ir::marker::Marker;
use crate::ir::place::{self, Place};
use crate::ir::{Use, Var, query};
use crate::plan::{LastCall, Results};
use crate::syntax::call::{Call, call_parts};
use crate::syntax::{self, doc};

impl<'a> Rewriter<'a> {
    fn planned(&self, receiver: &Expr) -> Option<(Use, &'a LastCall)> {
        let root = Place::of(&self.emitter.program, receiver)?.root;
        Some((root, self.emitter.0.last_calls.get(&root)?))
    }

    /// `response.text()`, if that is a last call.
    pub(super) fn last_call(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (root, plan) = self.planned(call_parts(expr)?.0)?;
        let mut call = Call::of(syntax::take(expr)).ok()?;
        let slot = self.slot(&mut call.receiver, root);
        let mut arguments = Vec::from_iter(
            std::mem::take(&mut call.arguments)
                .into_iter()
                .map(|it| self.rewritten(it)),
        );
        if plan.outside.is_empty() {
            return Some(self.both_ways(&slot, &call, &arguments));
        }
        let (declared, stand_ins) = self.later(plan.outside.len());
        let outside = plan.outside.iter().zip(stand_ins);
        let given = tuple(
            outside
                .map(|(&at, stand_in)| std::mem::replace(&mut arguments[at], stand_in))
                .collect(),
        );
        let (both, later) = (
            self.both_ways(&self.slot_of(root), &call, &arguments),
            self.emitter.word("later"),
        );
        Some(parse_quote!(#slot.room().begin(|#later| async { #declared #both }).finish(#given)))
    }

    /// The call once by value and once by reference. Its arguments have been rewritten.
    fn both_ways(&mut self, slot: &TokenStream, call: &Call, arguments: &[Expr]) -> Expr {
        let place = self.rewritten(call.receiver.clone());
        let lent = call.with(place.clone(), arguments.to_vec());
        let Some((root, plan)) = self.planned(&call.receiver) else {
            return lent;
        };
        let (name, whole) = (&plan.name, self.slot_of(root));
        let value = match plan.field.map(|site| self.flag(site)) {
            Some(index) => parse_quote!(#whole.take_part(#index, &raw const #place)),
            None => parse_quote!(#whole.take()),
        };
        let taken = call.with(value, arguments.to_vec());
        let (taken, lent) = match plan.results {
            Results::Same => (taken, lent),
            Results::Agreeing => (taken, parse_quote!(#name.agreeing(#lent))),
            Results::Either => (
                self.emitter.program.helper("left", [taken]),
                self.emitter.program.helper("right", [lent]),
            ),
        };
        // A closure that is called once owns what it has for the variable, as it may own the variable.
        let [never, moved, local] = [
            self.emitter.word("never"),
            self.emitter.word("moved"),
            self.emitter.naming.local(root.var).clone(),
        ];
        let owns = self
            .owned
            .contains(&root.var)
            .then(|| quote!(if false { #never(); #moved((#local, #name)); }));
        // Before rustc knows the answer, it takes a use of `name` by value for a move.
        let is_taken = match self.depth {
            0 => quote!(#slot.is_taken_by(#name)),
            _ => quote!(#name.takes()),
        };
        let branch = |gate: TokenStream, call: Expr| {
            vec![syntax::verbatim(gate), syn::Stmt::Expr(call, None)]
        };
        let otherwise = syntax::braces(branch(quote!(#name.by_reference();), lent));
        Expr::If(syn::ExprIf {
            else_branch: Some((Default::default(), Box::new(syntax::block(otherwise)))),
            then_branch: syntax::braces(branch(quote!(#name.by_value(); #owns), taken)),
            cond: Box::new(Expr::Verbatim(is_taken)),
            attrs: Vec::new(),
            if_token: Default::default(),
        })
    }

    /// What stands for so many arguments in a call that waits for them, and the `let` that it needs.
    fn later(&self, count: usize) -> (TokenStream, Vec<Expr>) {
        let [later, stem] = self.emitter.words(["later", "arg"]);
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
    pub(super) fn begin_call(&mut self, begun: Var, value: &Expr) -> Option<TokenStream> {
        let (emitter, marker) = (self.emitter, self.emitter.program.marker(value)?);
        let Marker::BeginCall(call) = &*marker else {
            return None;
        };
        // The block is a part of the frame's type, and so cannot hold all of `frame`.
        let mut named =
            Vec::from_iter(query::mentions(&call.receiver).into_iter().map(|it| it.var));
        named.retain(|&var| self.access(var) == Access::Frame);
        let (names, slots) = (
            named.iter().map(|&var| emitter.naming.local(var)),
            named.iter().map(|&var| emitter.slot(var)),
        );
        let (declared, arguments) = self.later(call.arguments.len());
        let made = self.with_access(
            named.iter().map(|&var| (var, Access::Slot)).collect(),
            |this| {
                let root = Use::of(place::root(&call.receiver)).map(|root| this.slot_of(root));
                this.both_ways(&root.unwrap_or_default(), call, &arguments)
            },
        );
        let (slot, later) = (emitter.slot(begun), emitter.word("later"));
        let note =
            doc("Evaluates the receiver now. The call goes on once its arguments are there.");
        let begin = quote!(#slot.begin(|#later| async move { #declared #made }));
        Some(match named.is_empty() {
            true => quote!(#note #begin;),
            false => quote!(#note { #(let #names = &#slots;)* #begin; }),
        })
    }

    pub(super) fn finish_call(&mut self, call: &Call, operands: Vec<Expr>) -> TokenStream {
        let slot = Use::of(&operands[0]).map(|begun| self.emitter.slot(begun.var));
        let arguments = tuple(
            operands
                .into_iter()
                .skip(1)
                .map(|it| self.rewritten(it))
                .collect(),
        );
        let guard = self.planned(&call.receiver).map(|_| quote!(.scope()));
        quote!(#slot #guard.finish(#arguments))
    }
}

fn tuple(values: Vec<Expr>) -> TokenStream {
    match values.as_slice() {
        [only] => quote!(#only),
        _ => quote!((#(#values),*)),
    }
}
