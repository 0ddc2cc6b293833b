//! The suspension points themselves: `.await`, and a macro whose expansion is unknown.

use syn::{Expr, Ident, parse_quote};

use super::{Context, Lowerer, names};
use crate::guess::methods;
use crate::ir::marker::{Marker, Unknown};
use crate::ir::tree::{Kind, Statement, Suspend};
use crate::ir::{Role, Shape, Use, Var, Variable, query, take_tag};
use crate::syntax;

impl Lowerer<'_> {
    pub(super) fn suspend(&mut self, mut wait: syn::ExprAwait, result: Option<Var>, is_unit: bool) {
        let (span, name) = (wait.await_token.span, self.name_of_future(&wait.base));
        let marker = self.program.marker(&wait.base);
        // In `{ let db = ..; db.load().boxed().await }`, a temporary for `db.load()` would outlive `db`.
        let is_stream = methods::is_stream_chain(&wait.base, true)
            || self.in_long_tail && methods::adapts_future(&wait.base);
        let awaited = self.value(*wait.base, Context::HOISTING.of_stream(is_stream));
        let slot = (self.program).declare(Ident::new(&name, span), Role::Future, Shape::Unknown);
        let text = self.untag(&mut wait.attrs, slot);
        let label = match marker.as_deref() {
            Some(Marker::Combinator(called)) => self.label_of_macro(called),
            _ => self.label(&name, Kind::Await, span, text),
        };
        self.out.push(Statement::Suspend(Suspend {
            label,
            slot,
            awaited,
            result,
            is_unit,
            declares: Vec::new(),
        }));
    }

    /// Notes the variable that an await or a `for` loop has got, and gives its text in the source.
    pub(super) fn untag(&mut self, attributes: &mut Vec<syn::Attribute>, var: Var) -> String {
        take_tag(attributes).map_or_else(String::new, |tag| {
            self.program.tags[tag].var = Some(var);
            self.program.tags[tag].text.clone()
        })
    }

    fn label_of_macro(&mut self, name: &Ident) -> usize {
        let kind = Kind::Opaque(name.to_string());
        self.label(&names::label(name), kind, name.span(), format!("{name}!"))
    }

    /// Whether it is a macro that can stay in the frame for as long as its `let` does.
    ///
    /// In `let rows = rows!();` that may be `&mut *ROWS.lock()`, whose guard the `let` extends. A
    /// variable that moves into the macro's block would be stuck there all that time.
    pub(super) fn can_extend_macro(&self, value: &Expr) -> bool {
        let value = syntax::bare(value);
        let marker = self.program.marker(value);
        let Some(Marker::Unknown(unknown)) = marker.as_deref() else {
            return false;
        };
        let borrows = methods::macro_seems_to_borrow(unknown.name());
        query::mentions(value).iter().all(|mention| {
            let Variable { mutable, shape, .. } = &self.program[mention.var];
            !mutable && (borrows || shape.is_copy() || shape.is_reference())
        })
    }

    /// Runs the macro as one step. Gives the code that takes its value, or the jump that it made.
    pub(super) fn unknown_macro(
        &mut self,
        unknown: &Unknown,
        call: syn::ExprCall,
        context: Context,
    ) -> Expr {
        // The marker's arguments are the variables that it names, and then the jumps that it may make.
        let is_variable = |argument: &Expr| Use::of(argument).is_some();
        let (named, jumps): (Vec<_>, Vec<_>) = call.args.into_iter().partition(is_variable);
        for mention in named.iter().filter_map(Use::of) {
            self.program[mention.var].needs_place = true;
        }
        let (span, name) = (unknown.name().span(), names::label(unknown.name()));
        let slot = (self.program).declare(Ident::new(&name, span), Role::Macro, Shape::Unknown);
        self.program[slot].is_held = context.hoists;
        self.program[slot].is_extended = std::mem::take(&mut self.extends_macro);
        if !unknown.statement && !self.program[slot].is_extended {
            self.temporaries.push(slot);
            self.ends_macro_early |= context.extends;
        }
        let has_result = !unknown.statement || !jumps.is_empty();
        let result = has_result.then(|| self.hidden(Some(name), "ended", span, Role::Operand));
        let label = self.label_of_macro(unknown.name());
        self.out.push(Statement::Suspend(Suspend {
            label,
            slot,
            awaited: syntax::call(*call.func, named),
            result,
            is_unit: false,
            declares: unknown.declares.clone(),
        }));
        let Some(result) = result else {
            return parse_quote!(());
        };
        let arguments = [vec![self.program.mention(result)], jumps].concat();
        self.program
            .mark(Marker::Outcome(unknown.clone()), arguments)
    }
}
