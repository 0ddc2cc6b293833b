//! Gives an `async` block a machine in the copy.
//!
//! The block stays, and captures what it did. It hands each capture to a machine that has its body.
//! `async { total += load(&self.url).await }` becomes this, whose macro leaves only the machine:
//!
//! ```text
//! async {
//!     let total = &mut total;
//!     let self_url = &self.url;
//!     traced_block!(async fn async_block(self_url: _, total: _) -> _ {
//!         (*total) += load(&(*self_url)).await
//!     }).await
//! }
//! ```
//!
//! Only types tell whether `list.push(1)` needs `&list`, `&mut list` or `list`. So each capture
//! begins as the least that it can be, and rustc's errors [`raise`](Block::raise) it.

use std::ops::Range;

use syn::spanned::Spanned;
use unawait_views::source::{Function, Source};

use super::captures::{self, Form, Place, Use};
use crate::copy::Edit;

/// How the machine has a place. Each allows all that those before it do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Mode {
    Shared,
    Mutable,
    Owned,
}

pub struct Block {
    /// From its opening brace to its closing one.
    body: Range<usize>,
    /// Its machine's name.
    name: String,
    is_move: bool,
    uses: Vec<Use>,
    /// In the order of their first uses, in which the block drops them.
    captures: Vec<Capture>,
}

struct Capture {
    place: Place,
    /// Its name in the machine.
    name: String,
    mode: Mode,
}

impl Block {
    pub fn new(source: &Source, block: &Function) -> Block {
        let after_keyword = source.text[block.bytes()]["async".len()..].trim_start();
        let mut block = Block {
            body: block.item.block.span().byte_range(),
            name: frame_name(source, block),
            is_move: after_keyword.starts_with("move"),
            uses: captures::uses(source, block),
            captures: Vec::new(),
        };
        // `move` takes a reference whole, whichever of its target's fields are used.
        let taken = |it: &Use| match source.edition < 2021
            || (block.is_move || it.is_moved) && it.place.variable.is_reference
        {
            true => whole(&it.place),
            false => it.place.clone(),
        };
        let places = Vec::from_iter(block.uses.iter().map(taken));
        for place in &places {
            let around = places.iter().filter(|it| it.holds(place));
            let widest = around.min_by_key(|it| it.fields.len()).unwrap_or(place);
            if block.capture_of(widest).is_none() {
                let is_moved = |it: &Use| it.is_moved && widest.holds(&it.place);
                let is_owned =
                    block.is_move && widest.fields.is_empty() || block.uses.iter().any(is_moved);
                block.captures.push(Capture {
                    place: widest.clone(),
                    name: name_for(widest, &source.text),
                    mode: if is_owned { Mode::Owned } else { Mode::Shared },
                });
            }
        }
        block
    }

    /// Why the machine might not do just what the block does, if that is so.
    pub fn doubt(&self) -> Option<String> {
        self.captures.iter().enumerate().find_map(|(at, capture)| {
            let (place, is_owned) = (&capture.place, capture.mode == Mode::Owned);
            let uses = || self.uses.iter().filter(|it| place.holds(&it.place));
            let is_respelled = capture.spelled() != place.joined(".");
            let is_renamed = capture.name != place.joined(".");
            // The machine drops what it owns before the block drops what it has only lent.
            let follows_a_loan = self.captures[..at].iter().any(|it| it.mode != Mode::Owned);
            // `move || point.x` takes that field if `point` is a struct, and all if it is an `Rc`.
            let is_moved_in_part = !place.fields.is_empty() && uses().any(|it| it.is_moved);
            let may_be_part = |it: &Use| it.may_be_part || it.place != *place;
            let is_unclear = uses().any(|it| it.place == *place) && uses().all(may_be_part);
            // If it is `Copy`, a `move` closure gets a copy, while the rest changes the original.
            let may_be_copied = uses().any(|it| it.is_moved) && !uses().all(|it| it.is_moved);
            let why = if uses().any(|it| it.form == Form::Name && is_renamed)
                || uses().any(|it| it.is_quoted && is_respelled)
            {
                "would be spelled otherwise in a macro that may print it"
            } else if is_moved_in_part || (self.is_move || is_owned) && is_unclear {
                "may be captured whole or in part, which only its type tells"
            } else if may_be_copied && !self.is_move && place.variable.is_mutable {
                "may be moved or copied, which only its type tells"
            } else if self.is_move && is_owned && follows_a_loan {
                "would be dropped before a field that the block uses first"
            } else {
                return None;
            };
            Some(format!("`{}` {why}", place.joined(".")))
        })
    }

    /// rustc has refused the use at this byte for want of `mode`. False if that is none of this block's.
    pub fn raise(&mut self, byte: usize, mode: Mode) -> bool {
        let is_there =
            |it: &&Use| it.form != Form::Name && (it.bytes.start..=it.bytes.end).contains(&byte);
        let Some(refused) = self.uses.iter().find(is_there) else {
            return false;
        };
        match self
            .captures
            .iter_mut()
            .find(|it| it.place.holds(&refused.place))
        {
            Some(capture) if capture.mode < mode => {
                capture.mode = mode;
                true
            }
            _ => false,
        }
    }

    /// `all` are the blocks of the file that get machines. An inner one's uses are its own to edit.
    pub fn edits(&self, all: &[&Block]) -> Vec<Edit> {
        let innermost = |bytes: &Range<usize>| {
            let around = |it: &&&Block| it.body.start < bytes.start && bytes.end < it.body.end;
            all.iter().filter(around).max_by_key(|it| it.body.start)
        };
        let outer = innermost(&self.body);
        let mut start = "{ ".to_owned();
        for capture in &self.captures {
            let place = outer.and_then(|it| it.spelled(&capture.place));
            let place = place.unwrap_or_else(|| capture.place.joined("."));
            start += &format!("let {} = {}{place}; ", capture.name, capture.borrow());
        }
        // A function drops its parameters last to first.
        let parameters = self.captures.iter().rev();
        let parameters = String::from_iter(parameters.map(Capture::parameter));
        let name = &self.name;
        start += &format!("::unawait::traced_block!(async fn {name}({parameters}) -> _ ");

        let mut edits = vec![Edit::insertion(self.body.start, start)];
        for each in &self.uses {
            let is_own = innermost(&each.bytes).is_some_and(|it| it.body == self.body);
            if let Some(spelled) = self.spelled(&each.place).filter(|_| is_own) {
                edits.extend(respell(each, spelled));
            }
        }
        edits.push(Edit::insertion(self.body.end, ").await }"));
        edits
    }

    fn capture_of(&self, place: &Place) -> Option<&Capture> {
        self.captures.iter().find(|it| it.place.holds(place))
    }

    /// How the machine says `place`, if that lies outside the block.
    fn spelled(&self, place: &Place) -> Option<String> {
        let capture = self.capture_of(place)?;
        let rest = place.fields[capture.place.fields.len()..].iter();
        Some(capture.spelled() + &String::from_iter(rest.map(|field| format!(".{field}"))))
    }
}

impl Capture {
    /// What stands before the place where the block hands it over. A variable that is a reference
    /// already is lent on as one of the same type.
    fn borrow(&self) -> &'static str {
        let variable = &self.place.variable;
        let is_fixed = self.place.fields.is_empty() && !variable.is_mutable;
        match self.mode {
            Mode::Shared if is_fixed && variable.is_shared_reference => "&*",
            Mode::Shared => "&",
            Mode::Mutable if is_fixed => "&mut *",
            Mode::Mutable => "&mut ",
            Mode::Owned => "",
        }
    }

    /// A needless `mut` would hide the value, since the attribute could not tell that it is never lent.
    fn parameter(&self) -> String {
        let is_mutable = self.mode == Mode::Owned && self.place.variable.is_mutable;
        format!("{}{}: _, ", if is_mutable { "mut " } else { "" }, self.name)
    }

    fn spelled(&self) -> String {
        match self.borrow() {
            "&" | "&mut " => format!("(*{})", self.name),
            _ => self.name.clone(),
        }
    }
}

/// `"{x}"` needs no edit, since a reference prints as its target does.
fn respell(at: &Use, spelled: String) -> Option<Edit> {
    let (bytes, text) = match at.form {
        Form::Name => return None,
        Form::Shorthand => (at.bytes.end..at.bytes.end, format!(": {spelled}")),
        Form::Expression => (at.bytes.clone(), spelled + &"\n".repeat(at.breaks)),
    };
    let probe = None;
    Some(Edit { bytes, text, probe })
}

/// A frame tells its name and its line, so the second block that begins in a line is `async_block_2`.
pub fn frame_name(source: &Source, block: &Function) -> String {
    let line = |it: &Function| it.item.sig.ident.span().start().line;
    let is_before =
        |it: &&Function| line(it) == line(block) && it.bytes().start < block.bytes().start;
    match source.blocks.iter().filter(is_before).count() {
        0 => "async_block".to_owned(),
        earlier => format!("async_block_{}", earlier + 1),
    }
}

fn whole(place: &Place) -> Place {
    Place {
        variable: place.variable.clone(),
        fields: Vec::new(),
    }
}

/// A variable keeps its name. `self` and a field get one that the file has nowhere.
fn name_for(place: &Place, file: &str) -> String {
    let mut name = place.joined("_");
    if name == "self" || !place.fields.is_empty() {
        name = name.replace("r#", "");
        let words = || file.split(|it: char| !it.is_alphanumeric() && it != '_');
        while words().any(|word| word == name) {
            name.push('_');
        }
    }
    name
}
