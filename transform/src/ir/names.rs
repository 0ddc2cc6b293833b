//! Names for what the attribute adds, chosen so that none hides a name of the user's.
//!
//! Hygiene would do that for variables alone, and would be lost when the expansion is printed.

use std::collections::{HashMap, HashSet};

use heck::ToUpperCamelCase;
use proc_macro2::{Span, TokenStream};
use syn::{Ident, ext::IdentExt};

use crate::syntax::{lists, tokens};

/// The items of `unawait::machine` that a machine names.
pub const ITEMS: &str = "Alias Aligned Awaited Done Edition Either Ended Joined LastCall Left \
    Parts Replay Returned Returns Same See Slot Stays Suspended Type alias any any_order as_is \
    borrowed_side bound boxed closure_in clear consumed diverges drop first forget forget_part \
    late leaking left left_side lent lent_mut like moved never no_tail nothing pause pinned plain \
    reference requoted returned right second settled shown stay taken_apart unchanged unit_call \
    used_up";

#[derive(Default)]
pub struct Names {
    /// The function's name, as a type would have it.
    function: String,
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
    has_reserved: bool,
}

impl Names {
    pub fn new(function: TokenStream) -> Names {
        let mut names = Names::default();
        for cursor in tokens::cursors(function) {
            let name = cursor.word(0).map(|word| word.unraw().to_string());
            if names.function.is_empty() && cursor.word(-1).is_some_and(|word| word == "fn") {
                names.function = name.clone().unwrap_or_default().to_upper_camel_case();
            }
            names.written.extend(name.clone());
            names.visible.extend(name.filter(|_| !cursor.is_member()));
        }
        names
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
        const OURS: &str = "block call code continuation coroutine exit frame fsm future given gone held it \
            label later rest returns rows state stays this wait whole";
        self.numbered(name, |names, candidate| {
            let is_ours = lists(OURS, candidate) || lists(ITEMS, candidate);
            names.is_visible(candidate) || names.is_free(candidate) || is_ours
        })
    }

    /// Keeps [`Names::word`] from giving what a macro's expansion may name: a function `first` of the
    /// user's, or one of these `types`.
    pub fn reserve(&mut self, types: &str) {
        self.visible
            .extend(types.split_whitespace().map(str::to_owned));
        if !std::mem::replace(&mut self.has_reserved, true) {
            let functions = ITEMS
                .split(' ')
                .filter(|it| it.starts_with(char::is_lowercase));
            self.visible.extend(functions.map(str::to_owned));
        }
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    fn numbered(&mut self, name: &str, unfit: impl Fn(&Names, &str) -> bool) -> Ident {
        let is_camel_case = name.starts_with(char::is_uppercase);
        let separator = if is_camel_case { "" } else { "_" };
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
    /// If the user has that name, the `Label` of `greet` becomes `LabelOfGreet`. Most others get a
    /// `_` at their end, which no fresh name has.
    pub fn word(&self, name: &str) -> Ident {
        Ident::new(&self.spelling(name), Span::call_site())
    }

    /// The same as text.
    pub fn spelling(&self, name: &str) -> String {
        let mut word = match name {
            _ if !self.visible.contains(name) => return name.to_owned(),
            "Frame" | "Label" | "Wait" => format!("{name}Of{}", self.function),
            "frame" => "state".to_owned(),
            // After a longer name, `cargo expand` would indent the arms once more.
            "code" => "fsm".to_owned(),
            _ => name.to_owned(),
        };
        while self.visible.contains(&word) {
            word.push('_');
        }
        word
    }

    /// Whether the user has this name anywhere but after a dot.
    pub fn is_visible(&self, name: &str) -> bool {
        self.visible.contains(name)
    }
}

/// Whether it is one in any edition.
pub fn is_keyword(name: &str) -> bool {
    name == "gen" || tokens::is_keyword(name)
}
