//! What the source reads before an await, and the machine after it, must not change in between.
//!
//! With `input: &mut &str`, `token(input, word(input).await)` passes the text as it was before `word`
//! advanced it. Only the parameter's type says so. So the check borrows `input` all through the await,
//! and rustc refuses an argument that may change it.

use quote::quote;
use syn::{Expr, Ident, parse_quote};

use super::Lowerer;
use crate::ir::place::{self, Place};
use crate::ir::tree::Statement;
use crate::ir::usage::{How, Usage};
use crate::syntax;

impl Lowerer<'_> {
    /// Whether one of the `later` uses may change the place, or something behind it.
    pub(super) fn may_change(&self, place: &Place, later: &[Usage]) -> bool {
        let variable = &self.program[place.root.var];
        let is_copied = |it: &Usage| {
            variable.shape.is_copy() && (!variable.mutable || matches!(it.how, How::Value))
        };
        let mut same = later
            .iter()
            .filter(|it| it.place.root.var == place.root.var);
        same.any(|it| {
            !it.only_reads() && !is_copied(it) && place::overlap(&it.place.path, &place.path)
        })
    }

    /// The uses of variables in code that is not lowered yet.
    pub(super) fn uses_in<'e>(&self, code: impl IntoIterator<Item = &'e Expr>) -> Vec<Usage> {
        let mentions = code
            .into_iter()
            .flat_map(|it| crate::ir::query::mentions(it));
        mentions
            .filter_map(|it| self.usages.get(it).cloned())
            .collect()
    }

    /// Begins such a borrow. If it is `for_index`, there is one only of a shared reference, since rustc
    /// itself finds an array or a `Box` after the index.
    pub(super) fn borrow_meanwhile(&mut self, place: &Place, for_index: bool) -> Ident {
        let (name, root) = (
            self.program.names.fresh("meanwhile"),
            self.program.mention(place.root.var),
        );
        let place = place::follow(quote!(#root), &place.path);
        let [unchanged, late] = ["unchanged", "late"].map(|it| self.program.names.word(it));
        self.out.push(Statement::Proof(match for_index {
            true => {
                parse_quote!(let #name = #late(&raw const #place).unchanged_if_shared(&#place);)
            }
            false => parse_quote!(let #name = #unchanged(&#place);),
        }));
        name
    }

    pub(super) fn end_borrows(&mut self, names: impl IntoIterator<Item = Ident>) {
        for name in names {
            let end = self.program.helper("drop", [syntax::path(name)]);
            self.out.push(Statement::Proof(syntax::statement(end)));
        }
    }
}
