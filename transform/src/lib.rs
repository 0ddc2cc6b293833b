//! The compiler behind `#[suspend]`, as a plain library.
//!
//! [`expand`] is the attribute. [`compile`] gives the same machine, with what the passes found out
//! about it. The passes run in the order of `Plan::of`, and each is a module.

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
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;

pub use ir::tree::Kind;
use parse::configure;
pub use parse::nesting::check_nesting;
use parse::options::{Options, compiler_edition};
pub use plan::{Absence, Reason};
use plan::{Naming, Plan};
pub use report::model::{Kept, Left, Machine, State, Variable};

/// The attribute: the function's machine, or an error beside the function as it was.
pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let expansion = || {
        let (options, function) = (
            Options::parse(arguments.clone())?,
            parse::parse(item.clone())?,
        );
        if let Some(versions) = configure::split(&arguments, &function) {
            return Ok(versions);
        }
        let plan = Plan::of(
            function,
            &options,
            options.edition.unwrap_or_else(compiler_edition),
        )?;
        emit::emit(&plan, &Naming::of(&plan), true)
    };
    expansion().unwrap_or_else(|error| {
        [error.into_compile_error(), item.clone()]
            .into_iter()
            .collect()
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
    let (options, mut function) = (Options::parse(arguments)?, parse::parse(item)?);
    configure::assume(&mut function);
    let plan = Plan::of(function, &options, options.edition.unwrap_or(edition))?;
    let naming = Naming::of(&plan);
    Ok(report::machine(
        &plan,
        &naming,
        emit::emit(&plan, &naming, false)?,
    ))
}
