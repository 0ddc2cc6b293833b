//! Prints a closure with the statements that give it its variables.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut;
use syn::{Expr, Ident, Stmt};

use super::ways::{Closure, Reference, Way};
use crate::emit::machine::rewrite::{Access, Rewriter};
use crate::ir::place::{Step, follow};
use crate::ir::{Use, Var, query, usage::How, usage::Usage};
use crate::plan::Plan;
use crate::syntax::{self, doc};

impl Rewriter<'_> {
    pub fn closure(&mut self, mut expr: Expr) -> Expr {
        let (plan, nothing, sites) = (self.plan, Closure::default(), &self.plan.graph.sites);
        let closure = plan.captures.of(&expr, self.depth).unwrap_or(&nothing);
        let (fields, owned) = (self.fields.len(), self.owned.len());
        let is_same = |&a: &usize, &b: &usize| sites[a].mention.var == sites[b].mention.var;

        let groups = closure.fields.chunk_by(is_same);
        let mut before =
            TokenStream::from_iter(groups.map(|group| self.fields_of_one(group, closure)));
        let (mut changes, mut read, mut receivers, mut ending) = (vec![], vec![], vec![], vec![]);
        for &(first @ Use { var, .. }, ref way) in &closure.ways {
            let (name, address) = (plan.naming.local(var), self.address(first));
            let place = match self.access(var) {
                Access::Direct => quote!(#name),
                _ => quote!(*#address),
            };
            let (statement, access) = self.capture(
                first,
                way,
                &place,
                in_move(closure, closure.guessed.contains(&var)),
            );
            before.extend(statement);
            changes.push((var, access));
            read.extend((*way == Way::InFrame).then(|| (quote!(#name), self.slot_of(first))));
            read.extend((*way == Way::Read).then(|| (quote!(#name), place)));
            receivers.extend(matches!(way, Way::Receiver(_)).then_some(var));
            // A closure drops what it has in the order in which it first names each.
            let parts = self.fields[fields..].iter().filter(|it| it.0 == var);
            ending.extend(parts.map(|(.., part)| quote!(_ = &#part)));
            ending.extend((*way == Way::Used).then(|| quote!(_ = &#name)));
            ending.extend((receivers.last() == Some(&var)).then(|| quote!(#name.until_return())));
        }
        if !closure.adds_move || !closure.is_stored {
            self.owned.append(&mut receivers);
        }
        match &mut expr {
            _ if !closure.adds_move => {}
            Expr::Closure(it) => it.capture = Some(Default::default()),
            Expr::Async(it) => it.capture = Some(Default::default()),
            _ => {}
        }
        let mentions = query::mentions(&expr);
        self.depth += 1;
        self.with_access(changes, |this| {
            visit_mut::visit_expr_mut(this, &mut expr);
            syntax::prepend(&mut expr, this.held_for_inner_macros(mentions));
        });
        self.depth -= 1;
        self.fields.truncate(fields);
        self.owned.truncate(owned);
        // In the source, a closure that has taken a receiver is an `FnOnce`, and drops that when its
        // call ends. One of ours that is stored is an `Fn`, which a call does not use up.
        if let Some(&first) = receivers.first() {
            let guard = plan.naming.guard(first);
            syntax::prepend(&mut expr, quote!(let #guard = (#(#ending,)*);));
        }
        if !read.is_empty() {
            expr = self.reading(read, &quote!(), &quote!(#expr));
        }
        let is_duplicated = |(_, way): &(Use, Way)| matches!(way, Way::Duplicated(_));
        if closure.ways.iter().any(is_duplicated) {
            expr = self.leaking(&before, &quote!(#expr));
        } else if !before.is_empty() {
            let stmts = vec![syntax::verbatim(before), Stmt::Expr(expr, None)];
            expr = syntax::block(syntax::braces(stmts));
        }
        let (blocks, erased) = (closure.those(&Way::InBlock), closure.erased.as_ref());
        blocks.fold(expr, |it, var| in_block(plan, var, it, erased))
    }

    /// In `|row| row.map(|cell| note!("{name}"))` the inner closure copies our reference `name`, for
    /// which the outer one would only borrow that. This makes it hold a copy too.
    fn held_for_inner_macros(&self, mentions: Vec<Use>) -> TokenStream {
        let (plan, never) = (self.plan, self.plan.word("never"));
        let usages = mentions.into_iter().filter_map(|it| plan.usages.get(it));
        let inner =
            usages.filter(|it| matches!(it.how, How::Tokens) && it.around.closures > self.depth);
        let vars = inner
            .map(|it| it.place.root.var)
            .filter(|&it| matches!(self.access(it), Access::Reference | Access::Alias));
        let names = vars.map(|var| plan.naming.local(var));
        quote!(#(if false { match *#names { _held if #never() => {} _ => {} } })*)
    }

    /// The statement that gives the closure one variable, and how its code then reaches that.
    fn capture(
        &self,
        first: Use,
        way: &Way,
        place: &TokenStream,
        in_move: Option<TokenStream>,
    ) -> (TokenStream, Access) {
        let (plan, var, slot) = (self.plan, first.var, self.slot_of(first));
        let (name, pat) = (plan.naming.local(var), plan.binding(var));
        match way {
            Way::Lent(Reference::Mutable) => (quote!(let #name = &mut #place;), Access::Reference),
            Way::Lent(Reference::Shared) => (quote!(let #name = &#place;), Access::Reference),
            Way::Lent(Reference::ByType) => (quote!(let #name = #slot.lent();), Access::Reference),
            Way::Lent(Reference::ByUse) => (quote!(let #name = #slot.alias();), Access::Alias),
            Way::Slot => (quote!(let #name = &#slot;), Access::Slot),
            Way::InFrame => (quote!(), Access::Slot),
            Way::Read | Way::InBlock => (quote!(), Access::Direct),
            Way::Taken if self.depth > 0 => (quote!(let #pat = #place;), Access::Direct),
            Way::Taken => (quote!(let #pat = #slot.take();), Access::Direct),
            Way::Reused => (quote!(let #pat = #slot.copy_or_take();), Access::Direct),
            Way::Copied => (quote!(let #pat = #slot.get();), Access::Direct),
            Way::Duplicated(site) => {
                let index = self.flag(*site);
                (quote!(let #pat = #slot.duplicate(#index);), Access::Direct)
            }
            Way::Used => {
                let ending = if plan[var].mutable { "_mut" } else { "" };
                let (note, captured) =
                    (used_note(quote!(#name)), format_ident!("captured{ending}"));
                let statement = quote!(#note let #pat = #slot.used() #in_move.#captured(););
                (statement, Access::Reference)
            }
            Way::Receiver(calls) => {
                let calls = calls.iter().map(|call| &plan.last_calls[call].name);
                let note = doc(&format!(
                    "Has `{name}` if a call below consumes it, and else points to it."
                ));
                let value = quote!(#slot.receiver(false #(|| #calls.takes_self())*));
                (quote!(#note let #name = #value;), Access::Slot)
            }
        }
    }

    /// Gives the closure the fields of one variable that it uses by value.
    ///
    /// rustc drops those together, in the order of the struct, so they share a tuple.
    fn fields_of_one(&mut self, sites: &[usize], closure: &Closure) -> TokenStream {
        let (plan, [whole, stem]) = (self.plan, self.plan.words(["whole", "field"]));
        let var = plan.graph.sites[sites[0]].mention.var;
        let (slot, local) = (plan.slot(var), plan.naming.local(var));
        let (mut parts, mut lets) = (Vec::new(), Vec::new());
        for (number, &site) in (self.fields.len() + 1..).zip(sites) {
            let (path, index) = (&plan.graph.sites[site].path, self.flag(site));
            let name = format_ident!("{stem}_{number}");
            let field = follow(quote!((*#whole)), path);
            let note = used_note(follow(quote!(#local), path));
            lets.push(quote!(#note let #name = #slot.used_part(#index, |#whole| &#field);));
            let usage = plan.usages.get(plan.graph.sites[site].mention);
            let in_move = in_move(closure, !usage.is_some_and(Usage::is_evident_value));
            parts.push((path, quote!(#name #in_move.captured()), name));
        }
        parts.sort_by_key(|(path, ..)| Vec::from_iter(path.iter().map(Step::as_position)));
        let (tuple, values) = (&parts[0].2, parts.iter().map(|it| &it.1));
        for (position, (path, ..)) in (0..).map(Literal::usize_unsuffixed).zip(&parts) {
            self.fields.push((var, path, quote!(#tuple.#position)));
        }
        quote!(#(#lets)* let mut #tuple = (#(#values,)*);)
    }

    /// Gives `value`, which has each name for its place. In a match guard a binding is the matched
    /// place itself, and can be read or borrowed but neither moved nor changed.
    pub fn reading(
        &self,
        places: Vec<(TokenStream, TokenStream)>,
        items: &TokenStream,
        value: &TokenStream,
    ) -> Expr {
        let (label, never) = (self.plan.block_label("read"), self.plan.word("never"));
        let mut run = quote!({ #items break #label (#value) });
        for (name, place) in places.into_iter().rev() {
            run = quote!(match #place { #name if #run => #never(), _ => #never() });
        }
        Expr::Verbatim(quote!((#label: { #run })))
    }
}

/// A closure that we have made `move` points to a `&mut` that it only reborrows. But what the machine
/// `is_guessed` to take, the check's closure owns, and so must this one.
fn in_move(closure: &Closure, is_guessed: bool) -> Option<TokenStream> {
    (closure.adds_move && !is_guessed).then(|| quote!(.in_move()))
}

fn used_note(place: TokenStream) -> TokenStream {
    let place = syntax::text::spaced(place, 1);
    doc(&format!(
        "The closure borrows `{place}` if that is `Copy`, and else takes it."
    ))
}

/// Makes the closure in a block that has `var` as a variable, and later drops what is left of that.
///
/// A closure that may borrow `var` gets the `erased` type. That is settled outside the arms, so no borrow of
/// an arm's stack can get into the closure or out of it.
fn in_block(plan: &Plan, var: Var, closure: Expr, erased: Option<&Ident>) -> Expr {
    let [closure_in, made, it, never] = plan.words(["closure_in", "made", "it", "never"]);
    let (pat, slot, name) = (plan.binding(var), plan.slot(var), plan.naming.local(var));
    let hand_out = match erased {
        None => quote!(#made.put(#closure)),
        Some(_) => quote!(#made.lend(#closure, |#it| (#never(), #it).1)),
    };
    let note = doc(&format!(
        "Only rustc knows what this takes of `{name}`. The block stays suspended, and keeps the rest."
    ));
    let block =
        quote!(async { let #made = #made; #note let #pat = #slot.take(); #hand_out.await; });
    let made = quote!(#closure_in(#slot.leftover(), |#made| #block));
    Expr::Verbatim(erased.map_or(made.clone(), |ty| quote!(#ty.is(#made))))
}
