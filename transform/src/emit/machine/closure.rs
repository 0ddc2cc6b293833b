//! Closures and `async` blocks that capture variables of the frame.
//!
//! Such a closure may outlive the arm that makes it, so it gets references into the frame, or the values.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut;
use syn::{Expr, Ident, Stmt};

use super::Emitter;
use super::rewrite::{Access, Rewriter};

use crate::flow::graph::Site;
use crate::ir::place::{Step, follow};
use crate::ir::{Use, Var};
use crate::plan::{Closure, Reference, Way};
use crate::syntax::{self, doc};

/// What surrounds a closure.
#[derive(Default)]
struct Around {
    /// Statements before it.
    before: TokenStream,

    /// The receivers that it drops when a call of it ends.
    guarded: Vec<Var>,
    /// Names, and the places that they stand for while it is made.
    read: Vec<(TokenStream, TokenStream)>,
}

impl<'a> Rewriter<'a> {
    pub(super) fn closure(&mut self, mut expr: Expr) -> Expr {
        let (emitter, nothing) = (self.emitter, Closure::default());
        let planned = emitter.0.captures.of(&expr, self.depth);
        let (closure, mut around, fields) = (
            planned.unwrap_or(&nothing),
            Around::default(),
            self.fields.len(),
        );
        let owned = self.owned.len();
        let ways = planned.into_iter().flat_map(|closure| &closure.ways);
        let sites = &emitter.0.graph.sites;
        for group in closure
            .fields
            .chunk_by(|&a, &b| sites[a].mention.var == sites[b].mention.var)
        {
            self.fields_of_one(group, &mut around);
        }
        let changes = ways
            .map(|(first, way)| (first.var, self.capture(*first, way, closure, &mut around)))
            .collect();
        if let (
            true,
            Expr::Closure(syn::ExprClosure { capture, .. })
            | Expr::Async(syn::ExprAsync { capture, .. }),
        ) = (closure.adds_move, &mut expr)
        {
            *capture = Some(Default::default());
        }
        let owns = syntax::is_move(&expr);
        self.depth += 1;
        self.with_access(changes, |this| visit_mut::visit_expr_mut(this, &mut expr));
        self.depth -= 1;
        self.fields.truncate(fields);
        self.owned.truncate(owned);
        if let Some(&first) = around.guarded.first() {
            let (guard, names) = (
                emitter.naming.guard(first),
                around.guarded.iter().map(|&var| emitter.naming.local(var)),
            );
            syntax::prepend(
                &mut expr,
                quote!(let #guard = (#(#names.until_return(),)*);),
            );
        }

        if !around.read.is_empty() {
            expr = emitter.reading(around.read, &quote!(), &quote!(#expr));
        }
        if closure
            .ways
            .iter()
            .any(|(_, way)| matches!(way, Way::Duplicated(_)))
        {
            expr = emitter.leaking(&around.before, &quote!(#expr));
        } else if !around.before.is_empty() {
            expr = syntax::block(syntax::braces(vec![
                syntax::verbatim(around.before),
                Stmt::Expr(expr, None),
            ]));
        }
        emitter.in_block(closure.those(&Way::InBlock).collect(), expr, owns)
    }

    /// Gives the closure one variable, and says how its code then reaches that.
    fn capture(
        &mut self,
        first: Use,
        way: &'a Way,
        closure: &Closure,
        around: &mut Around,
    ) -> Access {
        let (emitter, var) = (self.emitter, first.var);
        let (name, pat, slot) = (
            emitter.0.naming.local(var),
            emitter.binding(var),
            self.slot_of(first),
        );
        let place = match self.access(var) {
            Access::Direct => quote!(#name),
            _ => [quote!(*), self.address(first)].into_iter().collect(),
        };
        let (statement, access) = match way {
            Way::Lent(Reference::Mutable) => (quote!(let #name = &mut #place;), Access::Reference),
            Way::Lent(Reference::Shared) => (quote!(let #name = &#place;), Access::Reference),
            Way::Lent(Reference::ByType) => (quote!(let #name = #slot.lent();), Access::Reference),
            Way::Slot => (quote!(let #name = &#slot;), Access::Slot),
            Way::InFrame => (quote!(), Access::Frame),
            Way::Taken if self.depth > 0 => (quote!(let #pat = #place;), Access::Direct),
            Way::Taken => (quote!(let #pat = #slot.take();), Access::Direct),
            Way::Reused => (quote!(let #pat = #slot.copy_or_take();), Access::Direct),
            Way::Copied => (quote!(let #pat = #slot.get();), Access::Direct),
            Way::Read => {
                around.read.push((quote!(#name), place));
                (quote!(), Access::Direct)
            }
            Way::Duplicated(site) => {
                let duplicate = self.duplicate(&slot, *site);
                (quote!(let #pat = #duplicate;), Access::Direct)
            }
            Way::Used => {
                let (note, captured) = (used_note(&name.to_string()), emitter.captured(var));
                (
                    quote!(#note let #pat = #slot.used().#captured();),
                    Access::Reference,
                )
            }
            Way::Receiver(calls) => {
                let receiver = if syntax::has_impl(&emitter.function.output) {
                    quote!(returned_receiver)
                } else {
                    quote!(receiver)
                };
                let calls = calls.iter().map(|call| &emitter.last_calls[call].name);
                self.owned.extend((!closure.adds_move).then_some(var));
                around
                    .guarded
                    .extend((closure.adds_move && closure.is_stored).then_some(var));
                let note = doc(&format!(
                    "Has `{name}` if a call below consumes it, and else points to it."
                ));
                (
                    quote!(#note let #name = #slot.#receiver(false #(|| #calls.takes())*);),
                    Access::Slot,
                )
            }
            Way::InBlock => (quote!(), Access::Direct),
        };
        around.before.extend(statement);
        access
    }

    /// Gives the closure the fields of one variable that it uses by value.
    ///
    /// rustc drops those together, in the order of the struct, so they share a tuple.
    fn fields_of_one(&mut self, sites: &[usize], around: &mut Around) {
        let (emitter, whole) = (self.emitter, self.emitter.word("whole"));
        let mut parts: Vec<(&'a Site, Ident)> = Vec::new();
        for &site in sites {
            let (taken, number) = (self.site(site), self.fields.len() + parts.len() + 1);
            let (var, name) = (
                taken.mention.var,
                format_ident!("{}_{number}", emitter.word("field")),
            );
            let (slot, index) = (emitter.slot(var), self.flag(site));
            let (field, local) = (
                follow(quote!((*#whole)), &taken.path),
                emitter.naming.local(var),
            );
            let note = used_note(&syntax::text::spaced(
                follow(quote!(#local), &taken.path),
                1,
            ));
            around.before.extend(quote! {
                #note
                let #name = #slot.used_part(#index, #slot.boxed(), |#whole| &#field);
            });
            parts.push((taken, name));
        }
        parts.sort_by_key(|(taken, _)| Vec::from_iter(taken.path.iter().map(Step::as_position)));
        let (var, names) = (parts[0].0.mention.var, parts.iter().map(|(_, name)| name));
        let (tuple, captured) = (&parts[0].1, emitter.captured(var));
        around
            .before
            .extend(quote!(let mut #tuple = (#(#names.#captured(),)*);));
        for (position, (taken, _)) in (0..).map(Literal::usize_unsuffixed).zip(&parts) {
            self.fields
                .push((var, &taken.path, quote!(#tuple.#position)));
        }
    }
}

fn used_note(what: &str) -> TokenStream {
    doc(&format!(
        "The closure borrows `{what}` if that is `Copy`, and else takes it."
    ))
}

impl Emitter<'_> {
    fn captured(self, var: Var) -> TokenStream {
        if self.program[var].mutable {
            quote!(captured_mut)
        } else {
            quote!(captured)
        }
    }

    /// Gives `value`, which has each name for its place. In a match guard a binding is the matched
    /// place itself, and can be read or borrowed but neither moved nor changed.
    pub(super) fn reading(
        self,
        places: Vec<(TokenStream, TokenStream)>,
        items: &TokenStream,
        value: &TokenStream,
    ) -> Expr {
        let (label, never) = (self.block_label("read"), self.word("never"));
        let guarded = |inside, (name, place)| quote!(match #place { #name if #inside => #never(), _ => #never() });
        let run = places
            .into_iter()
            .rfold(quote!({ #items break #label (#value) }), guarded);
        Expr::Verbatim(quote!((#label: { #run })))
    }

    /// Makes the closure in a block that has the `leftovers` as variables, and drops each in its turn.
    fn in_block(self, mut leftovers: Vec<Var>, closure: Expr, owns: bool) -> Expr {
        if leftovers.is_empty() {
            return closure;
        }
        leftovers.sort_by_key(|&var| self.program[var].age());
        let [closure_in, made, pause, it, never] =
            self.words(["closure_in", "made", "pause", "it", "never"]);
        let give = match owns {
            true => quote!(#made.put(#closure).await;),
            false => quote!(#made.lend(#closure, |#it| (#never(), #it).1).await;),
        };
        let scoped = |inside: TokenStream, (older, &var): (usize, &Var)| {
            let (pat, slot) = (self.binding(var), self.slot(var));
            let scope = quote!(let #pat = #slot.take(); #inside);
            if older == 0 {
                scope
            } else {
                quote!({ #scope } #pause().await;)
            }
        };
        let (block, slots) = (
            leftovers.iter().enumerate().rfold(give, scoped),
            leftovers.iter().map(|&var| self.slot(var)),
        );
        Expr::Verbatim(
            quote!(#closure_in(&[#(#slots.leftover()),*], |#made| async { let #made = #made; #block })),
        )
    }
}
