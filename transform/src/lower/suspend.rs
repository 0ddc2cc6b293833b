//! The suspension points themselves: `.await`, and a macro whose expansion is unknown.

use heck::ToSnakeCase;
use syn::ext::IdentExt;
use syn::{Expr, Ident, parse_quote};

use super::{Context, Lowerer};
use crate::ir::Shape;
use crate::ir::marker::{Marker, Unknown};
use crate::ir::tree::Kind;
use crate::ir::tree::{Statement, Suspend};
use crate::ir::{Role, Use, Var, key};
use crate::syntax::lists;
use crate::syntax::{self, bare, last_name};

impl Lowerer<'_> {
    pub(super) fn suspend(&mut self, wait: syn::ExprAwait, result: Option<Var>) {
        let (span, name) = (wait.await_token.span, self.name_of(&wait.base));
        let (kind, text) = match self.program.marker(&wait.base).as_deref() {
            Some(Marker::Combinator(name)) => (Kind::Opaque(name.to_string()), format!("{name}!")),
            _ => (
                Kind::Await,
                self.program
                    .awaits
                    .get(&key(span))
                    .cloned()
                    .unwrap_or_default(),
            ),
        };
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
        let name = match (bare(future), self.program.marker(bare(future)).as_deref()) {
            (_, Some(Marker::Combinator(name))) => return snake(name),
            (_, Some(Marker::Unknown(unknown))) => return snake(unknown.name()),
            (Expr::MethodCall(call), _)
                if lists("as_mut unwrap expect fuse", &call.method.to_string()) =>
            {
                return self.name_of(&call.receiver);
            }
            (Expr::MethodCall(call), _) => &call.method,
            (Expr::Call(call), None) => {
                let pins =
                    matches!(&*call.func, Expr::Path(path) if last_name(&path.path) == "pin");
                return self.name_of(call.args.first().filter(|_| pins).unwrap_or(&call.func));
            }
            (Expr::Path(path), _) => Use::of(future).map_or(last_name(&path.path), |found| {
                &self.program[found.var].ident
            }),
            (
                Expr::Field(syn::ExprField {
                    member: syn::Member::Named(name),
                    ..
                }),
                _,
            ) => name,
            (
                Expr::Reference(syn::ExprReference { expr, .. })
                | Expr::Try(syn::ExprTry { expr, .. }),
                _,
            ) => return self.name_of(expr),
            _ => return "future".to_owned(),
        };
        snake(name)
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
        let value = self.hidden("value", span, Role::Operand, Shape::Unknown);
        let [result, bound, value] = [result, value, value].map(|var| self.program.mention(var));
        let ended = self.program.names.import("Ended");
        let mut arms = vec![syntax::arm(
            parse_quote!(#ended::Value(#bound)),
            None,
            value,
        )];
        for (number, jump) in jumps.into_iter().enumerate() {
            let number = proc_macro2::Literal::usize_unsuffixed(number);
            arms.push(syntax::arm(parse_quote!(#ended::Jump(#number)), None, jump));
        }
        arms.push(syntax::arm(parse_quote!(_), None, self.program.never()));
        syntax::choice(syntax::braced(result), arms)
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
