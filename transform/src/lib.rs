//! The compiler behind `#[suspend]`, as a plain library.
//!
//! [`expand`] is the attribute. [`compile`] gives the same machine, with what the passes found out
//! about it. The passes run in the order of `Plan::of`, and each is a module.

mod devices;
mod emit;
mod flow;
mod guess;
mod ir;
mod lower;
mod parse;
mod plan;
mod report;
mod resolve;
mod syntax;
#[cfg(all(test, feature = "views"))]
mod tests;
mod wrong;

use proc_macro2::TokenStream;
use syn::ext::IdentExt;

#[cfg(feature = "views")]
pub use emit::{layout::formatted, passes::Stage};
pub use ir::tree::Kind;
use parse::configure;
pub use parse::nesting::check_nesting;
use parse::options::{Options, compiler_edition};
use plan::Plan;
pub use plan::{Absence, Reason};
#[cfg(feature = "views")]
pub use report::lifted::Lifted;
pub use report::model::{Exit, Kept, Left, Machine, State, Variable};
pub use report::steps::{Taken, Word};

/// The attribute: the function's machine, or an error beside the function as it was.
pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let expansion = || {
        let options = Options::parse(arguments.clone())?;
        let function = parse::parse(item.clone())?;
        if let Some(versions) = configure::split(&options.krate, &arguments, &function) {
            return Ok(versions);
        }
        let plan = Plan::of(function, options, compiler_edition())?;
        Ok(emit::function(&plan, true))
    };
    wrong::in_effect(&item, expansion).unwrap_or_else(|error: syn::Error| {
        TokenStream::from_iter([error.into_compile_error(), item.clone()])
    })
}

/// Compiles one `async fn`, given the attribute's `arguments` and the `item` below the attribute.
///
/// The item is a function or a method with a body. `edition` is the year of its crate's edition.
/// Code under a `#[cfg]` inside the function counts as switched on, and under a `not` as off.
///
/// # Errors
/// Gives the error that the attribute would.
pub fn compile(arguments: TokenStream, item: TokenStream, edition: u16) -> syn::Result<Machine> {
    let plan = view(arguments, item, edition)?;
    let name = plan.function.item.sig.ident.unraw().to_string();
    let (states, code) = (report::states(&plan), emit::function(&plan, false));
    Ok(Machine { name, states, code })
}

/// The [`Machine::states`] alone, without printing the machine.
///
/// # Errors
/// Gives the error that the attribute would.
pub fn states(arguments: TokenStream, item: TokenStream, edition: u16) -> syn::Result<Vec<State>> {
    Ok(report::states(&view(arguments, item, edition)?))
}

/// The machine as notation that fits a slide. It takes what [`compile`] does.
///
/// # Errors
/// Gives the error that the attribute would.
#[cfg(feature = "views")]
pub fn short(arguments: TokenStream, item: TokenStream, edition: u16) -> syn::Result<String> {
    Ok(emit::short::text(&view(arguments, item, edition)?))
}

/// The function after each stage of the compiler, the last being its [`short`] view.
///
/// # Errors
/// Gives the error that the attribute would.
#[cfg(feature = "views")]
pub fn passes(arguments: TokenStream, item: TokenStream, edition: u16) -> syn::Result<Vec<Stage>> {
    view(arguments, item, edition).map(|plan| emit::passes::stages(&plan))
}

/// The function as its machine runs it, for a view that steps through it.
///
/// # Errors
/// Gives the error that the attribute would.
#[cfg(feature = "views")]
pub fn lifted(arguments: TokenStream, item: TokenStream, edition: u16) -> syn::Result<Lifted> {
    view(arguments, item, edition).map(|plan| report::lifted::lifted(&plan))
}

/// The plan for a view, which has no compiler to ask about a `#[cfg]`.
fn view(arguments: TokenStream, item: TokenStream, edition: u16) -> syn::Result<Plan> {
    let (options, mut function) = (Options::parse(arguments)?, parse::parse(item)?);
    configure::assume(&mut function);
    Plan::of(function, options, edition)
}
