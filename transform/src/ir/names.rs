//! Names for what the attribute adds, chosen so that none hides a name of the user's.
//!
//! Hygiene would do that for variables alone, and would be lost when the expansion is printed.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::Ident;
use syn::ext::IdentExt;

pub struct Names {
    /// Every identifier in the user's function.
    written: HashSet<String>,
    /// Those that stand somewhere but after a dot, so that a name of ours could hide them.
    visible: HashSet<String>,
    /// The identifiers that stand for an item where a variable could.
    free: HashSet<String>,
    /// Each name that was handed out.
    taken: HashSet<String>,
    /// The last number that was put after each name.
    counts: HashMap<String, usize>,
}

impl Names {
    pub fn new(function: TokenStream) -> Names {
        let (written, visible, free, taken, counts) = Default::default();
        let mut names = Names {
            written,
            visible,
            free,
            taken,
            counts,
        };
        names.read(function);
        names
    }

    fn read(&mut self, tokens: TokenStream) {
        let mut dots = 0;
        for token in tokens {
            let is_member = dots == 1;
            let is_dot = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.');
            dots = if is_dot { dots + 1 } else { 0 };
            match token {
                TokenTree::Ident(ident) => {
                    let name = ident.unraw().to_string();
                    self.visible.extend((!is_member).then(|| name.clone()));
                    self.written.insert(name);
                }
                TokenTree::Group(group) => self.read(group.stream()),
                _ => {}
            }
        }
    }

    pub fn is_written(&self, name: &str) -> bool {
        self.written.contains(name)
    }

    pub fn note_free(&mut self, ident: &Ident) {
        self.free.insert(ident.unraw().to_string());
    }

    pub fn is_free(&self, name: &str) -> bool {
        self.free.contains(name)
    }

    /// `name`, or else `name_2` and so on: a name that nothing else has.
    pub fn fresh(&mut self, name: &str) -> Ident {
        self.numbered(name, |names, candidate| names.is_written(candidate))
    }

    /// The same for a variable of the machine, which may share its name with a method or a field.
    pub fn variable(&mut self, name: &str) -> Ident {
        self.numbered(name, |names, candidate| {
            names.is_free(candidate) || candidate != name && names.is_written(candidate)
        })
    }

    /// The same for a variable that is named after a method, and that no code of the user's may see.
    pub fn beside_methods(&mut self, name: &str) -> Ident {
        const OURS: &str = "call frame state wait label continuation returns rows it later this exit block given future whole gone left right never moved first second any drop forget bound rest pause";
        self.numbered(name, |names, candidate| {
            names.is_visible(candidate)
                || names.is_free(candidate)
                || crate::syntax::lists(OURS, candidate)
        })
    }

    /// Keeps [`Names::word`] from giving these, which a macro's expansion may need.
    pub fn reserve(&mut self, names: &[&str]) {
        self.visible
            .extend(names.iter().map(|&name| name.to_owned()));
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    fn numbered(&mut self, name: &str, unfit: impl Fn(&Names, &str) -> bool) -> Ident {
        let separator = if name.starts_with(char::is_uppercase) {
            ""
        } else {
            "_"
        };
        let mut number = self.counts.get(name).copied().unwrap_or(1);
        let mut candidate = name.to_owned();
        while self.is_taken(&candidate) || unfit(self, &candidate) || is_keyword(&candidate) {
            number += 1;
            candidate = format!("{name}{separator}{number}");
        }
        self.counts.insert(name.to_owned(), number);
        self.taken.insert(candidate.clone());
        Ident::new(&candidate, Span::call_site())
    }

    /// What the whole machine calls one of its own things, such as `frame` or `Done`.
    ///
    /// If the user has that name, it gets a `_` at its end, which no fresh name has.
    pub fn word(&self, name: &str) -> Ident {
        let mut word = match name {
            "frame" if self.visible.contains(name) => "state".to_owned(),
            _ => name.to_owned(),
        };
        while self.visible.contains(&word) {
            word.push('_');
        }
        Ident::new(&word, Span::call_site())
    }

    /// Whether the user has this name anywhere but after a dot.
    pub fn is_visible(&self, name: &str) -> bool {
        self.visible.contains(name)
    }
}

pub fn is_keyword(name: &str) -> bool {
    const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do \
        dyn else enum extern false final fn for gen if impl in let loop macro match mod move mut \
        override priv pub ref return self static struct super trait true try type typeof unsafe \
        unsized use virtual where while yield";
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}
