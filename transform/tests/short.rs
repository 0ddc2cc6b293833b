//! The short view has the machine's labels, fields and jumps. Both are read back from their text.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use unawait_transform::{compile, short};
use walkdir::WalkDir;

#[derive(Debug, Default, PartialEq)]
struct Outline {
    labels: Vec<String>,
    fields: BTreeSet<String>,
    /// For each arm, its label and those that it goes to.
    arms: Vec<(String, BTreeSet<String>)>,
}

#[test]
fn on_every_conformance_case() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests");
    let mut count = 0;
    for file in ["same", "editions", "ecosystem"]
        .into_iter()
        .flat_map(|it| WalkDir::new(tests.join(it)))
    {
        let path = file.unwrap().into_path();
        if path.is_dir() || path.iter().any(|part| part == "order") {
            continue;
        }
        let mut functions = Annotated(Vec::new());
        functions.visit_file(&syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap());
        for function in functions.0 {
            let machine = compile(quote!(), function.clone(), 2024).unwrap();
            let mut view = of_view(&short(quote!(), function, 2024).unwrap());
            let (real, lone_future) = of_machine(machine.code);
            // With one await the machine has no union, and so no name for that future.
            let unnamed = Vec::from_iter(view.fields.difference(&real.fields).cloned());
            assert_eq!(
                unnamed.len(),
                usize::from(lone_future),
                "{path:?}: {unnamed:?}"
            );
            view.fields.retain(|field| !unnamed.contains(field));
            assert_eq!(view, real, "{} in {path:?}", machine.name);
            count += 1;
        }
    }
    assert!(count > 400, "{count}");
}

struct Annotated(Vec<TokenStream>);

impl Annotated {
    fn note(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
    ) {
        if attributes.iter().any(|it| it.path().is_ident("suspend")) {
            self.0.push(quote!(#signature #body));
        }
    }
}

impl Visit<'_> for Annotated {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.note(&item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.note(&item.attrs, &item.sig, &item.block);
    }
}

fn of_view(text: &str) -> Outline {
    let tokens = Vec::from_iter(text.parse::<TokenStream>().unwrap());
    let [labels, fields, body] = &Vec::from_iter(tokens.iter().filter_map(braces))[..] else {
        panic!("{text}");
    };
    // A comma may also stand in a type, as in `HashMap<u32, u32>`.
    let names = |list: &TokenStream| {
        let list = list.to_string();
        let names = list.split(',').filter_map(|item| {
            item.split(':')
                .next()
                .filter(|name| !name.contains(['<', '>', ')']))
        });
        Vec::from_iter(
            names
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty()),
        )
    };
    let choice: syn::ExprMatch = syn::parse2(body.clone()).unwrap();
    let label = choice.expr.to_token_stream().to_string();
    Outline {
        labels: names(labels),
        fields: BTreeSet::from_iter(names(fields)),
        arms: arms(&choice, &[&label, "="]),
    }
}

fn braces(token: &TokenTree) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream()),
        _ => None,
    }
}

/// Also says whether the machine has exactly one future.
fn of_machine(code: TokenStream) -> (Outline, bool) {
    let mut reader = Reader::default();
    reader.visit_item_fn(&syn::parse2(code).unwrap());
    (reader.outline, reader.lone_future)
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    lone_future: bool,
    label: String,
}

/// The user's items have no doc comment that says this.
fn says(attributes: &[syn::Attribute], words: &str) -> bool {
    attributes
        .iter()
        .any(|it| it.to_token_stream().to_string().contains(words))
}

impl Visit<'_> for Reader {
    fn visit_item(&mut self, item: &syn::Item) {
        let name = |field: &syn::Field| field.ident.to_token_stream().to_string();
        match item {
            syn::Item::Enum(it) if says(&it.attrs, "when it is resumed") => {
                self.label = it.ident.to_string();
                self.outline.labels = it.variants.iter().map(|it| it.ident.to_string()).collect();
            }
            syn::Item::Struct(it) if says(&it.attrs, "while it is suspended") => {
                self.outline.fields.extend(it.fields.iter().map(name))
            }
            syn::Item::Union(it) if says(&it.attrs, "waits for") => {
                self.outline.fields.extend(it.fields.named.iter().map(name))
            }
            _ => {}
        }
    }

    fn visit_angle_bracketed_generic_arguments(
        &mut self,
        list: &syn::AngleBracketedGenericArguments,
    ) {
        let second = list.args.get(1).to_token_stream().to_string();
        self.lone_future |= list.args.len() == 4 && second.starts_with("Awaited");
    }

    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        match choice
            .arms
            .first()
            .map(|arm| arm.pat.to_token_stream().to_string())
        {
            Some(first) if first == format!("{} :: Start", self.label) => {
                self.outline.arms = arms(choice, &[&self.label, ":", ":"])
            }
            _ => visit::visit_expr_match(self, choice),
        }
    }
}

/// A jump is the word that follows the tokens `before`.
fn arms(choice: &syn::ExprMatch, before: &[&str]) -> Vec<(String, BTreeSet<String>)> {
    let arm = |arm: &syn::Arm| {
        let body = words(arm.body.to_token_stream());
        let jumps = body
            .windows(before.len() + 1)
            .filter(|run| run[..before.len()] == *before);
        let label = words(arm.pat.to_token_stream()).pop().unwrap();
        (label, jumps.map(|run| run[before.len()].clone()).collect())
    };
    choice.arms.iter().map(arm).collect()
}

fn words(tokens: TokenStream) -> Vec<String> {
    let words = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => words(group.stream()),
        token => vec![token.to_string()],
    });
    words.collect()
}
