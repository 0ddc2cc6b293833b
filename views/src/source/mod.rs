//! A Rust file, and the `async fn`s in it.

mod allowances;
mod attributes;
mod blocks;
mod exits;
mod expressions;
mod extent;
mod finder;
mod functions;
mod imports;
mod macros;
mod mistake;
mod outline;
mod select;
mod walker;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use unawait_transform::Machine;

pub use allowances::{Allowance, WHOLE_FILE};
pub use attributes::take_attribute;
pub use blocks::INFERRED;
pub use exits::Exit;
pub use expressions::Expressions;
pub use extent::{Extent, Lines, Position};
pub use finder::{Module, Unread, type_name};
pub use functions::{Form, Function, Owner};
pub use imports::{Imports, last_name, lists, type_argument};
pub use macros::Arguments as MacroArguments;
pub use mistake::Mistake;
pub use outline::{Binding, Call, MAX_STEPS, Outline, Root, Usage, Value, Wait};
pub use select::select;

/// A parsed file. Its spans mean something only on the thread that read it.
pub struct Source {
    /// The path as the user gave it.
    pub path: PathBuf,
    /// The text as rustc sees it: no byte order mark, and `\n` for `\r\n`.
    pub text: String,
    /// Where in `text` the shebang and the inner attributes end.
    pub header_end: usize,
    /// The year of its crate's edition.
    pub edition: u16,
    /// Each `async fn` that has a body, in the order in which they begin.
    pub functions: Vec<Function>,
    /// Each `async` block and closure, in that order too.
    pub blocks: Vec<Function>,
    /// Each `fn` that is not `async`.
    pub plain: Vec<Function>,
    /// The macros whose asynchronous code is in none of those.
    pub unread: Vec<Unread>,
    /// Each `macro_rules!`, by its name, with all the words in it.
    pub macros: Vec<(String, Vec<String>)>,
    /// Where notes are allowed.
    pub allowances: Vec<Allowance>,
    /// The modules that it declares and other files hold.
    pub modules: Vec<Module>,
    /// Each field of its structs: the struct, the field, and its type. A static is a field of no struct.
    pub fields: Vec<(String, String, syn::Type)>,
    lines: Lines,
}

impl Source {
    /// Parses a text, and touches no file: `path` is only what messages call it.
    pub fn parse(path: &Path, text: &str, edition: u16, module: &[String]) -> Result<Source> {
        Source::parse_with(syn::parse2, path, text, edition, module)
    }

    /// The same for a text that need not be a file: `file` makes one of its tokens.
    pub fn parse_with(
        file: impl FnOnce(TokenStream) -> syn::Result<syn::File>,
        path: &Path,
        text: &str,
        edition: u16,
        module: &[String],
    ) -> Result<Source> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = text.replace("\r\n", "\n");
        let lines = Lines::of(&text);
        let mistake = |error| Mistake::new(path, &text, &error);
        let tokens = tokens(&text).map_err(mistake)?;
        let syntax = file(tokens.clone()).map_err(mistake)?;
        let found = finder::find(&syntax, module);
        Ok(Source {
            path: path.to_owned(),
            header_end: match syntax.attrs.last() {
                Some(attribute) => attribute.span().byte_range().end,
                None if text.starts_with("#!") => text.lines().next().map_or(0, str::len),
                None => 0,
            },
            edition,
            functions: found.functions,
            blocks: found.blocks,
            plain: found.plain,
            unread: found.unread,
            macros: found.macros,
            allowances: allowances::find(&text, &lines, tokens),
            modules: found.modules,
            fields: found.fields,
            lines,
            text,
        })
    }

    /// Whether the kind of note, or the lint, of this name is allowed at a line.
    pub fn allows(&self, name: &str, line: usize) -> bool {
        let covers = |it: &&Allowance| it.name == name && it.lines.contains(&line);
        let innermost = self
            .allowances
            .iter()
            .rfind(covers)
            .filter(|it| it.is_valid);
        innermost.inspect(|it| it.is_used.set(true)).is_some()
    }

    /// One line of the text. The first is 1.
    pub fn line(&self, line: usize) -> &str {
        self.lines.line(&self.text, line)
    }

    /// The text within an extent.
    pub fn excerpt(&self, extent: Extent) -> &str {
        let byte = |position| self.lines.byte(&self.text, position);
        let bytes = byte(extent.start).zip(byte(extent.end));
        let text = bytes.and_then(|(start, end)| self.text.get(start..end));
        text.unwrap_or_default()
    }

    /// The `async fn`s that `name` means: at least one.
    pub fn select(&self, name: &str) -> Result<Vec<&Function>> {
        let all = self.functions.iter().map(|each| (&*self.path, each));
        let found = select(&all.collect::<Vec<_>>(), name, &self.path)?;
        Ok(found.into_iter().map(|at| &self.functions[at]).collect())
    }

    /// The one `async fn` that `name` means.
    pub fn select_one(&self, name: &str) -> Result<&Function> {
        match self.select(name)?[..] {
            [function] => Ok(function),
            ref several => bail!(
                "{} has several async fns named `{name}`; give a longer name or a line number:{}",
                self.path.display(),
                select::list(several.iter().map(|&each| (&*self.path, each)), &self.path),
            ),
        }
    }

    /// The machine of one of this file's functions, whatever other attributes it has.
    pub fn compile(&self, function: &Function) -> Result<Machine> {
        self.view(function, unawait_transform::compile)
    }

    /// What one of the transform's views, such as `short`, gives for a function.
    pub fn view<T>(
        &self,
        function: &Function,
        view: fn(TokenStream, TokenStream, u16) -> syn::Result<T>,
    ) -> Result<T> {
        let arguments = function.attribute.clone().unwrap_or_default();
        let mut item = function.item.clone();
        item.attrs.clear();
        view(arguments, item.into_token_stream(), self.edition).map_err(|error| self.error(&error))
    }

    /// The function that `#[suspend]` writes, with its other attributes.
    pub fn expansion(&self, function: &Function) -> Result<syn::ItemFn> {
        let (arguments, mut item) = (
            function.attribute.clone().unwrap_or_default(),
            function.item.clone(),
        );
        item.attrs = [&function.implied[..], &function.item.attrs].concat();
        let machine = unawait_transform::compile(arguments, item.into_token_stream(), self.edition);
        let code = machine.map_err(|error| self.error(&error))?.code;
        let mut item: syn::ItemFn = syn::parse2(code).map_err(|error| self.error(&error))?;
        item.attrs.drain(..function.implied.len());
        Ok(item)
    }

    /// An error that begins with its place in this file. It holds a [`Mistake`].
    pub fn error(&self, error: &syn::Error) -> anyhow::Error {
        Mistake::new(&self.path, &self.text, error).into()
    }
}

/// An `async fn`, block or closure of a project.
#[derive(Clone, Copy)]
pub struct Body<'project> {
    /// The position of its file among the project's sources.
    pub file: usize,
    /// That file.
    pub source: &'project Source,
    /// The name of its crate, or nothing for a file that was read alone.
    pub home: &'project str,
    /// The body, as a function.
    pub function: &'project Function,
}

/// Source text made safe to show: a control character could command a terminal or break XML.
pub fn printable(text: &str) -> String {
    let hidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('\t', "    ").replace(hidden, "\u{fffd}")
}

/// The start of a piece of source, on one line.
pub fn abridged(text: &str) -> String {
    const MAX_CHARS: usize = 44;
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let closed_up = [("\n.", "."), ("(\n", "("), (",\n)", ")"), ("\n", " ")];
    let close_up = |text: String, (open, closed): (&str, &str)| text.replace(open, closed);
    let text = printable(&closed_up.into_iter().fold(lines.join("\n"), close_up));
    shortened(&text, MAX_CHARS)
}

/// At most `max_chars` of a text, the last of them `…` if it is longer.
pub fn shortened(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        return text.to_owned();
    }
    text.chars().take(max_chars - 1).chain(['…']).collect()
}

fn tokens(text: &str) -> syn::Result<TokenStream> {
    // As a comment of the same length, a shebang leaves every span where it is in `text`.
    let text = match text.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => {
            let end = rest.find('\n').unwrap_or(rest.len());
            &format!("//{}{}", rest[..end].replace(['/', '!'], " "), &rest[end..])
        }
        _ => text,
    };
    let tokens = mistake::tokens(text)?;
    unawait_transform::check_nesting(&tokens)?;
    Ok(tokens)
}
