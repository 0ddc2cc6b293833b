//! `graph`: the states of a machine, and the transitions between them.

use anyhow::Result;
use unawait_views::graph::{Graph, dot, mermaid, svg};

use crate::input::Input;

/// Draw the states of an async fn and the transitions between them
///
/// A filled box is a suspension point, and lists what crosses it. A dashed box is a label that the
/// machine only passes through: the head of a loop, or where branches meet. An arrow names the
/// branches that lead to it.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The async fn: `greet`, `Type::method`, or a line number
    name: String,
    /// The language of the drawing
    #[arg(long, value_enum, default_value_t = Format::Mermaid)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A Mermaid flowchart, for a Markdown page
    Mermaid,
    /// Input for Graphviz
    Dot,
    /// A finished picture
    Svg,
}

/// Runs the subcommand.
pub fn run(arguments: Arguments) -> Result<()> {
    let source = arguments.input.read()?;
    let function = source.select_one(&arguments.name)?;
    let graph = Graph::of(&source, function, &source.compile(function)?);
    crate::output::print(&match arguments.format {
        Format::Mermaid => mermaid::render(&graph),
        Format::Dot => dot::render(&graph),
        Format::Svg => svg::render(&graph),
    })
}
