//! How the arms give back the function's result, so that the user's `?` can stay as it is.

use syn::visit::Visit;
use syn::{Expr, Type};

use crate::ir::marker::Marker;
use crate::ir::tree::Block;
use crate::ir::{Program, Shape, query};
use crate::parse::Function;
use crate::syntax::{self, bare};

#[derive(Clone, PartialEq, Eq)]
pub enum Returning {
    /// `Done(value)` or `Suspended`. A `?` is spelled out as a `match`.
    Plain,
    /// The same, where a `?` is a mistake, since the result is a number or the like. rustc says so
    /// of the source, and the machine does not repeat it.
    Infallible,
    /// Both stand inside this variant, `Ok` or `Some`, so that `?` can return the other.
    Inside { variant: &'static str },
}

impl Returning {
    pub fn of(program: &Program, root: &Block) -> Returning {
        let (mut may_fail, mut returned) = (false, Vec::new());
        let mut note = |expr: &Expr| {
            may_fail |= match (expr, program.marker(expr).as_deref()) {
                (_, Some(Marker::Known(known))) => known.family.may_return(),
                (_, Some(Marker::Unknown(unknown))) => unknown.quotes_self,
                (expr, _) => matches!(expr, Expr::Try(_)),
            };
            if let Expr::Return(syn::ExprReturn {
                expr: Some(value), ..
            }) = expr
            {
                returned.extend(variant_of(value).map(ToString::to_string));
            }
            false
        };
        root.each(&mut |statement| {
            statement
                .code()
                .iter()
                .for_each(|code| _ = query::contains(code, &mut note))
        });
        let name = match &program.output {
            Type::Path(output) => syntax::last_name(&output.path).to_string(),
            _ => String::new(),
        };
        let returns = |variant: &str| returned.iter().any(|name| name == variant);
        let variant = match () {
            () if !may_fail => return Returning::Plain,
            () if returns("Ok") || returns("Err") || name == "Result" => "Ok",
            () if returns("Some") || name == "Option" => "Some",
            () if Shape::of_type(&program.output).is_quiet() => return Returning::Infallible,
            () => return Returning::Plain,
        };
        Returning::Inside { variant }
    }
}

/// The name in `Ok(value)` or `None`.
pub fn variant_of(value: &Expr) -> Option<&syn::Ident> {
    match bare(value) {
        Expr::Call(call) if call.args.len() == 1 => syntax::ident_of(&call.func),
        value => syntax::ident_of(value),
    }
}

/// Whether each copy of the body may return a type of its own: an `impl Trait` that is a closure.
pub fn has_own_results(function: &Function) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= matches!(expr, Expr::Closure(_) | Expr::Async(_));
            syn::visit::visit_expr(self, expr);
        }

        fn visit_macro(&mut self, _: &syn::Macro) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_block(&function.body);
    finder.0 && syntax::has_impl(&function.output)
}
