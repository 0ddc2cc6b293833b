//! The suspension points themselves: `.await`, and a macro whose expansion is unknown.

use heck::ToSnakeCase;
use syn::ext::IdentExt;
use syn::{Expr, Ident, parse_quote};

use super::{Context, Lowerer};
use crate::guess::methods;
use crate::ir::Shape;
use crate::ir::marker::{Marker, Unknown};
use crate::ir::tree::Kind;
use crate::ir::tree::{Statement, Suspend};
use crate::ir::{Role, Use, Var};
use crate::syntax::{self};

impl Lowerer<'_> {
    pub(super) fn suspend(&mut self, mut wait: syn::ExprAwait, result: Option<Var>, is_unit: bool) {
        let tag = crate::ir::take_tag(&mut wait.attrs);
        let (span, name) = (wait.await_token.span, self.name_of(&wait.base));
        let (kind, text) = match self.program.marker(&wait.base).as_deref() {
            Some(Marker::Combinator(name)) => (Kind::Opaque(name.to_string()), format!("{name}!")),
            _ => (
                Kind::Await,
                tag.map(|tag| self.program.tags[tag].text.clone())
                    .unwrap_or_default(),
            ),
        };

        let awaited = self.value(*wait.base, Context::HOISTING);
        let slot = self.hidden(&name, span, Role::Future, Shape::Unknown);
        tag.into_iter()
            .for_each(|tag| self.program.tags[tag].var = Some(slot));
        let label = self.label(&name, kind, span, text);
        self.out.push(Statement::Suspend(Suspend {
            label,
            slot,
            awaited,
            result,
            is_unit,
            declares: Vec::new(),
        }));
    }

    /// What to call the label of an await: the function that made the future, or its variable.
    fn name_of(&self, future: &Expr) -> String {
        let Some(name) = syntax::maker_of(future) else {
            return "future".to_owned();
        };
        let call = syntax::call(syntax::path(name.clone()), []);
        match (Use::of_ident(name), self.program.marker(&call).as_deref()) {
            (Some(mention), _) => snake(&self.program[mention.var].ident),
            (_, Some(Marker::Combinator(name))) => snake(name),
            (_, Some(Marker::Unknown(unknown))) => snake(unknown.name()),
            (_, Some(_)) => "future".to_owned(),
            (_, None) => snake(name),
        }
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
        let stays = |mention: Use| {
            let variable = &self.program[mention.var];
            !variable.mutable
                && (variable.shape.is_copy()
                    || variable.shape.is_reference()
                    || methods::macro_seems_to_borrow(unknown.name()))
        };
        syntax::arguments(value)
            .into_iter()
            .filter_map(Use::of)
            .all(stays)
    }

    /// Runs the macro as one step. Gives the code that takes its value, or the jump that it made.
    pub(super) fn unknown_macro(
        &mut self,
        unknown: &Unknown,
        mut awaited: Expr,
        context: Context,
    ) -> Expr {
        let Expr::Call(call) = &mut awaited else {
            return awaited;
        };
        let mut mentions: Vec<Expr> = std::mem::take(&mut call.args).into_iter().collect();
        let jumps = mentions.split_off(mentions.len() - 2 * unknown.loops.len());
        for mention in mentions.iter().filter_map(Use::of) {
            self.program[mention.var].needs_place = true;
        }
        call.args.extend(mentions);
        let (name, span) = (snake(unknown.name()), unknown.name().span());
        let slot = self.hidden(&name, span, Role::Macro, Shape::Unknown);
        self.program[slot].is_held = context.hoists;
        self.program[slot].is_extended = std::mem::take(&mut self.extends_macro);
        if !unknown.statement && !self.program[slot].is_extended {
            self.temporaries.push(slot);
        }
        let label = self.label(
            &name,
            Kind::Opaque(unknown.name().to_string()),
            span,
            format!("{}!", unknown.name()),
        );
        let result = (!unknown.statement || !jumps.is_empty())
            .then(|| self.hidden("ended", span, Role::Operand, Shape::Unknown));

        self.out.push(Statement::Suspend(Suspend {
            label,
            slot,
            awaited,
            result,
            is_unit: false,
            declares: unknown.declares.clone(),
        }));
        let Some(result) = result else {
            return parse_quote!(());
        };
        let result = self.program.mention(result);
        let outcome = Marker::Outcome(unknown.clone());
        self.program
            .mark(outcome, std::iter::once(result).chain(jumps))
    }
}

fn snake(name: &Ident) -> String {
    let name = name.unraw().to_string().to_snake_case();
    if name.starts_with(char::is_alphabetic) && syn::parse_str::<Ident>(&name).is_ok() {
        name
    } else {
        "future".to_owned()
    }
}
