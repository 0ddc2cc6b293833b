//! `expand`: the code that the attribute writes, formatted.

use anyhow::Result;
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::Visit;
use unawait_views::expansion::{formatted, short};
use unawait_views::source::{Function, Source};

use crate::input::Input;

/// Print the state machine that #[suspend] writes, as formatted Rust
///
/// Without NAME, prints the whole file with its #[suspend] functions expanded and all else as it
/// is. That file compiles and runs as the original does, so you can edit the machine by hand.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// One async fn, with #[suspend] or without: `greet`, `Type::method`, or a line number
    name: Option<String>,
    /// Print a simplified view that fits a slide. Without NAME, one for each #[suspend] function
    #[arg(long, conflicts_with = "rustc")]
    short: bool,
    /// Build the crate, and print rustc's own layout of the future as an enum
    #[arg(long)]
    rustc: bool,
    #[command(flatten)]
    cargo: crate::project::Flags,
}

/// Runs the subcommand.
pub fn run(arguments: Arguments) -> Result<()> {
    if arguments.rustc {
        let name = arguments.name.as_deref();
        return crate::layout::run(&arguments.input, name, &arguments.cargo);
    }
    let source = arguments.input.read()?;
    let annotated = source.functions.iter().filter(|it| it.attribute.is_some());
    let functions = match &arguments.name {
        Some(name) => source.select(name)?,
        None => annotated.collect(),
    };
    if functions.is_empty() {
        crate::output::warn(
            "no function here has #[suspend]; give a NAME to expand one all the same",
        );
    }
    let each = |view: fn(&Source, &Function) -> Result<String>| {
        let texts = functions.iter().map(|function| view(&source, function));
        anyhow::Ok(texts.collect::<Result<Vec<_>>>()?.join("\n"))
    };
    crate::output::print(&match arguments.name {
        _ if arguments.short => each(short)?,
        Some(_) => each(formatted)?,
        None if functions.is_empty() => source.text.clone(),
        None => with_version(whole_file(&source)?),
    })
}

/// A machine calls the runtime's hidden API, and is sound only with the runtime it was written for.
fn with_version(mut text: String) -> String {
    const LINE: &str = concat!(
        "// This expansion belongs to unawait ",
        env!("CARGO_PKG_VERSION"),
        ". For any other version, expand the original again.\n"
    );
    // `#!/usr/bin/env …` works only as the first line. `#![…]` is an attribute.
    let after_mark = text.strip_prefix("#!").map(str::trim_start);
    let start = match after_mark.is_some_and(|rest| !rest.starts_with('[')) {
        true => text.find('\n').map_or(0, |end| end + 1),
        false => 0,
    };
    text.insert_str(start, LINE);
    text
}

fn whole_file(source: &Source) -> Result<String> {
    // `suspend` is unused from here on, and rustc no longer sees that a macro wrote the others.
    let mut copied = source.header_end;
    let mut text = match &source.text[..copied] {
        "" => "#![allow(unused_doc_comments, unused_imports)]\n".to_owned(),
        header => format!("{header}\n#![allow(unused_doc_comments, unused_imports)]"),
    };
    for function in &source.functions {
        let bytes = function.bytes();
        // One that starts before `copied` was expanded with the function around it.
        if function.attribute.is_none() || bytes.start < copied {
            continue;
        }
        if has_cfg(function) {
            crate::output::warn(&format!(
                "`{}` is expanded with a guess for each `#[cfg]` in it, so it may run differently",
                function.name
            ));
        }
        if source.edition < 2024 && borrows(function) {
            crate::output::warn(&format!(
                "`{}` borrows an argument, so on edition {} the `impl` that it returns may have to \
                 list the lifetime, as in `+ use<'_>`",
                function.name, source.edition
            ));
        }
        text += &source.text[copied..bytes.start];
        let line = text.rsplit('\n').next().unwrap_or_default();
        let margin = &line[..line.len() - line.trim_start().len()];
        text += &indented(&formatted(source, function)?, margin);
        copied = bytes.end;
    }
    Ok(text + &source.text[copied..])
}

/// Whether an argument's type shows a lifetime. From 2024, a returned `impl` captures each by itself.
fn borrows(function: &Function) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_type_reference(&mut self, reference: &syn::TypeReference) {
            self.0 |= reference.lifetime.is_none();
            syn::visit::visit_type_reference(self, reference);
        }
        fn visit_lifetime(&mut self, lifetime: &syn::Lifetime) {
            self.0 |= lifetime.ident != "static";
        }
    }
    let mut finder = Finder(false);
    for argument in &function.item.sig.inputs {
        finder.visit_fn_arg(argument);
    }
    finder.0
}

/// Whether a part of the function stands under a `#[cfg]`, which only rustc can evaluate.
fn has_cfg(function: &Function) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_attribute(&mut self, attribute: &syn::Attribute) {
            self.0 |= attribute.path().is_ident("cfg");
        }
    }
    let mut finder = Finder(false);
    finder.visit_signature(&function.item.sig);
    finder.visit_block(&function.item.block);
    finder.0
}

/// Puts `margin` before each line but the first, except where that would change a string.
fn indented(code: &str, margin: &str) -> String {
    let mut in_literal = vec![false; code.lines().count()];
    mark_literals(code.parse().unwrap_or_default(), &mut in_literal);
    let lines = code.lines().zip(in_literal).enumerate();
    let lines = lines.map(|(index, (line, in_literal))| {
        let bare = index == 0 || in_literal || line.is_empty();
        format!("{}{line}", if bare { "" } else { margin })
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Marks the lines that begin inside a literal.
fn mark_literals(tokens: TokenStream, lines: &mut [bool]) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => mark_literals(group.stream(), lines),
            TokenTree::Literal(literal) => {
                lines[literal.span().start().line..literal.span().end().line].fill(true);
            }
            TokenTree::Ident(_) | TokenTree::Punct(_) => {}
        }
    }
}
