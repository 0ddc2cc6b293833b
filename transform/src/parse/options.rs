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

const EDITIONS: [u16; 3] = [2018, 2021, 2024];
const UNKNOWN: &str = "unknown argument: `#[suspend]` takes `release_dead`, `impl_future`, \
    `edition = ..` and `crate = ..`";

impl Options {
    pub fn parse(arguments: TokenStream) -> syn::Result<Options> {
        let mut options = Options {
            krate: syn::parse_quote!(::unawait),
            release_dead: false,
            impl_future: false,
            is_traced: false,
            edition: None,
        };
        let parser = syn::meta::parser(|argument| {
            let name = argument.path.get_ident().map(ToString::to_string);
            match name.as_deref() {
                Some("release_dead") => options.release_dead = true,
                Some("impl_future") => options.impl_future = true,
                Some("traced") => options.is_traced = true,
                Some("crate") => {
                    let value = argument.value()?;
                    options.krate = match value.parse::<Option<syn::LitStr>>()? {
                        Some(quoted) => quoted.parse_with(syn::Path::parse_mod_style)?,
                        None => value.call(syn::Path::parse_mod_style)?,
                    };
                }
                Some("edition") => match argument.value()?.parse::<syn::LitInt>()?.base10_parse() {
                    Ok(year) if EDITIONS.contains(&year) => options.edition = Some(year),
                    _ => return Err(argument.error("unknown edition: write 2018, 2021 or 2024")),
                },
                _ => return Err(argument.error(UNKNOWN)),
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
    // It is `--edition=2021` or `--edition 2021`, or the same on the lines of an `@file`.
    let text = Vec::from_iter(expanded).join("\n");
    let text = text.replace("--edition\n", "--edition=");
    let year = |line: &str| line.strip_prefix("--edition=")?.parse().ok();
    let mut years = text.lines().filter_map(year);
    years.find(|it| EDITIONS.contains(it)).unwrap_or(2024)
}
