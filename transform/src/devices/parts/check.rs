//! An assignment to a field, in the check.

use quote::quote;
use syn::Expr;
use syn::visit_mut::visit_expr_assign_mut;

use crate::emit::check::lifted::Lifted;
use crate::ir::place::Place;
use crate::plan::Action;
use crate::syntax;

impl Lifted<'_> {
    /// Unless it is a refill, an arm's `cart.items = more` drops an old value. So there must be one.
    pub fn assignment(&mut self, it: &mut syn::ExprAssign) {
        let plan = self.plan;
        let is_doubted = Place::of(&plan.program, &it.left).is_some_and(|place| {
            let is_refill = matches!(plan.actions.get(&place.root), Some(Action::Refill(..)));
            let has_flags = plan.flags.of_variable.contains_key(&place.root.var);
            has_flags && !is_refill && !place.path.is_empty() && !place.indexed
        });
        visit_expr_assign_mut(self, it);
        if is_doubted && self.depth == 0 {
            let (value, old) = (syntax::take(&mut it.right), &it.left);
            *it.right = plan.helper("first", [value, Expr::Verbatim(quote!(&raw const #old))]);
        }
    }
}
