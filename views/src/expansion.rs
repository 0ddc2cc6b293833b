//! The code that the attribute writes, formatted.

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};

use crate::source::{Function, Source, take_attribute};

/// The expansion of one function as formatted Rust, unindented, with a newline at its end.
pub fn formatted(source: &Source, function: &Function) -> Result<String> {
    let item = source.expansion(function)?;
    let mut file: syn::File = syn::parse_quote!(#item);
    let mut nested = Nested {
        edition: source.edition,
        error: None,
    };
    nested.visit_file_mut(&mut file);
    match nested.error {
        Some(error) => Err(source.error(&error)),
        None => Ok(unawait_transform::formatted(file)),
    }
}

/// The same machine as notation that fits a slide.
pub fn short(source: &Source, function: &Function) -> Result<String> {
    source.view(function, unawait_transform::short)
}

/// The function after each stage of the compiler, each under its number, title and summary.
pub fn passes(source: &Source, function: &Function) -> Result<String> {
    let stages = source.view(function, unawait_transform::passes)?;
    let sections = stages.iter().zip(1..).map(|(stage, number)| {
        format!(
            "{number}. {}\n{}\n\n{}",
            stage.title, stage.summary, stage.text
        )
    });
    Ok(Vec::from_iter(sections).join("\n"))
}

/// Expands the annotated functions that are declared inside an expansion.
struct Nested {
    edition: u16,
    error: Option<syn::Error>,
}

impl Nested {
    fn expand<F: ToTokens + syn::parse::Parse>(&mut self, arguments: TokenStream, item: &mut F) {
        let machine = unawait_transform::compile(arguments, item.to_token_stream(), self.edition);
        match machine.and_then(|machine| syn::parse2(machine.code)) {
            Ok(expanded) => *item = expanded,
            Err(error) => self.error = self.error.take().or(Some(error)),
        }
    }
}

impl VisitMut for Nested {
    fn visit_item_fn_mut(&mut self, item: &mut syn::ItemFn) {
        if let Some(arguments) = take_attribute(&mut item.attrs) {
            self.expand(arguments, item);
        }
        visit_mut::visit_item_fn_mut(self, item);
    }

    fn visit_impl_item_fn_mut(&mut self, item: &mut syn::ImplItemFn) {
        if let Some(arguments) = take_attribute(&mut item.attrs) {
            self.expand(arguments, item);
        }
        visit_mut::visit_impl_item_fn_mut(self, item);
    }

    fn visit_trait_item_fn_mut(&mut self, item: &mut syn::TraitItemFn) {
        if item.default.is_some()
            && let Some(arguments) = take_attribute(&mut item.attrs)
        {
            self.expand(arguments, item);
        }
        visit_mut::visit_trait_item_fn_mut(self, item);
    }
}
