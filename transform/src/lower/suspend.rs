//! The suspension points themselves: `.await`, and a macro whose expansion is unknown.

use heck::ToSnakeCase;
use syn::ext::IdentExt;
use syn::{Expr, Ident, parse_quote};

use super::{Context, Lowerer};
use crate::ir::Shape;
use crate::ir::marker::{Marker, Unknown};
use crate::ir::tree::Kind;
use crate::ir::tree::{Statement, Suspend};
use crate::ir::{Role, Use, Var};
use crate::syntax::{self};

impl Lowerer<'_> {
    pub(super) fn suspend(&mut self, wait: syn::ExprAwait, result: Option<Var>) {
        let (span, name) = (wait.await_token.span, self.name_of(&wait.base));
        let (kind, text) = match self.program.marker(&wait.base).as_deref() {
            Some(Marker::Combinator(name)) => (Kind::Opaque(name.to_string()), format!("{name}!")),
            _ => (Kind::Await, quoted(&wait).unwrap_or_default()),
        };
        if kind != Kind::Await {
            self.rearranges();
        }
        let awaited = self.value(*wait.base, Context::HOISTING);
        let slot = self.hidden(&name, span, Role::Future, Shape::Unknown);
        let label = self.label(&name, kind, span, text);
        self.out.push(Statement::Suspend(Suspend {
            label,
            slot,
            awaited,
            result,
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
        // `params![a, b]` borrows temporaries of its own, which last while its value is awaited.
        self.program[slot].lends = context.hoists
            && !context.extends
            && matches!(unknown.call.delimiter, syn::MacroDelimiter::Bracket(_));
        self.program[slot].is_held = context.hoists;
        if self.program[slot].lends {
            self.rearranges();
        }
        if !unknown.statement {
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
        self.declare_at(self.out.len(), &unknown.declares);
        self.out.push(Statement::Suspend(Suspend {
            label,
            slot,
            awaited,
            result,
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

/// The text that name resolution has noted on an await.
fn quoted(wait: &syn::ExprAwait) -> Option<String> {
    match &wait.attrs.first()?.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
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
