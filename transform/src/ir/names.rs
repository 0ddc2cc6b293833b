//! Names for what the attribute adds, chosen so that none hides a name of the user's.
//!
//! Hygiene would do that for variables alone, and would be lost when the expansion is printed.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;
use syn::ext::IdentExt;

use crate::syntax::each_ident;

pub struct Names {
    /// Every identifier in the user's function.
    written: HashSet<String>,
    /// The identifiers that stand for an item where a variable could.
    free: RefCell<HashSet<String>>,
    /// Each name that was handed out.
    taken: RefCell<HashSet<String>>,
    /// The last number that was put after each name.
    counts: RefCell<HashMap<String, usize>>,
    shared: RefCell<HashMap<&'static str, Ident>>,
    imports: RefCell<BTreeMap<&'static str, Ident>>,
}

impl Names {
    pub fn new(function: TokenStream) -> Names {
        let mut written = HashSet::new();
        each_ident(function, &mut |ident| {
            written.insert(ident.unraw().to_string());
        });
        Names {
            written,
            free: RefCell::default(),
            taken: RefCell::default(),
            counts: RefCell::default(),
            shared: RefCell::default(),
            imports: RefCell::default(),
        }
    }

    pub fn is_written(&self, name: &str) -> bool {
        self.written.contains(name)
    }

    pub fn note_free(&self, ident: &Ident) {
        self.free.borrow_mut().insert(ident.unraw().to_string());
    }

    pub fn is_free(&self, name: &str) -> bool {
        self.free.borrow().contains(name)
    }

    /// `name`, or else `name_2` and so on: a name that nothing else has.
    pub fn fresh(&self, name: &str) -> Ident {
        self.numbered(name, |candidate| self.written.contains(candidate))
    }

    /// The same for a variable of the machine, which may share its name with a method or a field.
    pub fn variable(&self, name: &str) -> Ident {
        self.numbered(name, |candidate| {
            self.is_free(candidate) || candidate != name && self.is_written(candidate)
        })
    }

    pub fn reserve(&self, names: [&str; 2]) {
        self.taken.borrow_mut().extend(names.map(str::to_owned));
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.borrow().contains(name)
    }

    fn numbered(&self, name: &str, unfit: impl Fn(&str) -> bool) -> Ident {
        let (mut taken, mut counts) = (self.taken.borrow_mut(), self.counts.borrow_mut());
        let separator = if name.starts_with(char::is_uppercase) {
            ""
        } else {
            "_"
        };
        let mut number = counts.get(name).copied().unwrap_or(1);
        let mut candidate = name.to_owned();
        while taken.contains(&candidate) || unfit(&candidate) || is_keyword(&candidate) {
            number += 1;
            candidate = format!("{name}{separator}{number}");
        }
        counts.insert(name.to_owned(), number);
        taken.insert(candidate.clone());
        Ident::new(&candidate, Span::call_site())
    }

    /// The one name for something that the whole machine shares, such as `frame`.
    pub fn shared(&self, name: &'static str) -> Ident {
        let mut shared = self.shared.borrow_mut();
        shared
            .entry(name)
            .or_insert_with(|| self.fresh(name))
            .clone()
    }

    /// The name of an item of `unawait::machine`, which is then imported.
    pub fn import(&self, name: &'static str) -> Ident {
        let mut imports = self.imports.borrow_mut();
        imports
            .entry(name)
            .or_insert_with(|| self.fresh(name))
            .clone()
    }

    /// The standard `Some` or `drop`. If the user writes it too, a type error shows any difference.
    pub fn standard(&self, name: &'static str) -> Ident {
        match self.is_written(name) {
            true => Ident::new(name, Span::call_site()),
            false => self.import(name),
        }
    }

    pub fn is_import(&self, ident: &Ident, name: &str) -> bool {
        self.imports.borrow().get(name) == Some(ident)
    }

    /// The `use` of each imported item that `code` has.
    pub fn imports(&self, code: TokenStream) -> TokenStream {
        let mut used = HashSet::new();
        each_ident(code, &mut |ident| {
            used.insert(ident.to_string());
        });
        let imports = self.imports.borrow();
        let items = imports.iter().filter_map(|(name, local)| {
            let item = Ident::new(name, Span::call_site());
            let import = if *local == item {
                quote!(#item)
            } else {
                quote!(#item as #local)
            };
            used.contains(&local.to_string()).then_some(import)
        });
        let traits = [
            ("resume", quote!(Await)),
            ("show", quote!(Show)),
            ("seen", quote!(SeePart)),
            ("boxed", quote!(Unboxed)),
            ("after_release", quote!(Release)),
        ];
        let traits = traits
            .into_iter()
            .filter(|(method, _)| used.contains(*method))
            .map(|(_, name)| name);
        quote!(use ::unawait::machine::{#(#items,)* #(#traits as _),*};)
    }
}

fn is_keyword(name: &str) -> bool {
    const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do \
        dyn else enum extern false final fn for gen if impl in let loop macro match mod move mut \
        override priv pub ref return self static struct super trait true try type typeof unsafe \
        unsized use virtual where while yield";
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}
