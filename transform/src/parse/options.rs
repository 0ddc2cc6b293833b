//! The attribute's arguments.

use proc_macro2::TokenStream;
use syn::parse::Parser;

pub struct Options {
    /// The path of the `unawait` crate.
    pub krate: syn::Path,
    pub release_dead: bool,
    pub impl_future: bool,
    /// Set by the attribute as `unawait` exports it with its feature `trace`.
    pub is_traced: bool,
    pub edition: Option<u16>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            krate: syn::parse_quote!(::unawait),
            release_dead: false,
            impl_future: false,
            is_traced: false,
            edition: None,
        }
    }
}

const EDITIONS: [u16; 3] = [2018, 2021, 2024];

impl Options {
    pub fn parse(arguments: TokenStream) -> syn::Result<Options> {
        let mut options = Options::default();
        let parser = syn::meta::parser(|argument| {
            if argument.path.is_ident("release_dead") {
                options.release_dead = true;
            } else if argument.path.is_ident("impl_future") {
                options.impl_future = true;
            } else if argument.path.is_ident("traced") {
                options.is_traced = true;
            } else if argument.path.is_ident("crate") {
                let value = argument.value()?;
                options.krate = match value.parse::<Option<syn::LitStr>>()? {
                    Some(quoted) => quoted.parse_with(syn::Path::parse_mod_style)?,
                    None => value.call(syn::Path::parse_mod_style)?,
                };
            } else if argument.path.is_ident("edition") {
                let year = argument
                    .value()?
                    .parse::<syn::LitInt>()?
                    .base10_parse()
                    .ok();
                options.edition = year.filter(|year| EDITIONS.contains(year));
                options
                    .edition
                    .ok_or_else(|| argument.error("unknown edition: write 2018, 2021 or 2024"))?;
            } else {
                let message = "unknown argument: `#[suspend]` takes `release_dead`, `impl_future`, `edition = ..` and `crate = ..`";
                return Err(argument.error(message));
            }
            Ok(())
        });
        parser.parse2(arguments)?;
        Ok(options)
    }
}

/// The edition on the command line of the compiler that is running this macro.
///
/// No interface tells a macro the edition, so this is a guess, and the source check tests it.
pub fn compiler_edition() -> u16 {
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let expanded = arguments.map(|argument| match argument.strip_prefix('@') {
        Some(file) => std::fs::read_to_string(file).unwrap_or_default(),
        None => argument,
    });
    let line = expanded
        .collect::<Vec<_>>()
        .join("\n")
        .replace("--edition\n", "--edition=");
    let named = |year: &u16| {
        line.lines()
            .any(|argument| argument == format!("--edition={year}"))
    };
    EDITIONS.into_iter().find(named).unwrap_or(2024)
}
