//! `passes`: the function after each stage of the compiler.

use anyhow::Result;

use crate::input::Input;

/// Show the compiler at work: one async fn after each of its stages
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// One async fn, with #[suspend] or without: `greet`, `Type::method`, or a line number
    name: String,
}

/// Runs the subcommand.
pub fn run(arguments: Arguments) -> Result<()> {
    let source = arguments.input.read()?;
    let function = source.select_one(&arguments.name)?;
    crate::output::print(&unawait_views::expansion::passes(&source, function)?)
}
