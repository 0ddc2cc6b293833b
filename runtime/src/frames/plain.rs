//! Copies std's plain values out of a frame, to be printed later.
//!
//! A copy runs none of the user's code and takes no lock. It keeps only the beginning of a text or a
//! list, so it takes the same short time whatever the value's size.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::VecDeque;
use std::fmt::{self, Debug};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// How many items of one list are copied.
const FIRST_ITEMS: usize = 8;
/// How many items, and how many bytes of text, are copied of one value in all.
const ROOM: (usize, usize) = (16, 200);

/// A type of std's that can be copied without calling `Debug`. No other crate can name this trait.
pub trait Plain: Debug {
    /// It is `Sync`.
    const IS_SYNC: bool = true;
    /// It is a `&mut`.
    const IS_UNIQUE: bool = false;

    /// Adds the pieces of what `Debug` would print.
    fn copy_to(&self, copies: &mut Copies);
}

/// The pieces of some values. It is used again and again, so that copying seldom allocates.
#[derive(Default)]
pub struct Copies {
    pieces: Vec<Piece>,
    text: String,
    items_left: usize,
    bytes_left: usize,
}

/// Commas are left out. One stands between any two pieces, but after an opening or before a closing.
enum Piece {
    /// Such as `Some(`.
    Opening(&'static str),
    Closing(&'static str),
    /// Both at once.
    Joint(&'static str),
    /// Such as `None`.
    Word(&'static str),
    /// Where it lies in [`Copies::text`].
    Text(Range<usize>),
    Signed(i128),
    Unsigned(u128),
    Single(f32),
    Double(f64),
    Letter(char),
    Time(Duration),
}

impl Copies {
    /// Has `copy` add one value, and says which pieces are its own.
    pub(super) fn add(&mut self, copy: impl FnOnce(&mut Self)) -> Range<usize> {
        let first = self.pieces.len();
        (self.items_left, self.bytes_left) = ROOM;
        copy(self);
        first..self.pieces.len()
    }

    pub(super) fn clear(&mut self) {
        self.pieces.clear();
        self.text.clear();
    }

    pub(super) fn write(&self, pieces: Range<usize>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut is_first = true;
        for piece in &self.pieces[pieces] {
            if !is_first && !matches!(piece, Piece::Closing(_) | Piece::Joint(_)) {
                f.write_str(", ")?;
            }
            is_first = matches!(piece, Piece::Opening(_) | Piece::Joint(_));
            match piece {
                Piece::Opening(word) | Piece::Closing(word) => f.write_str(word),
                Piece::Joint(word) | Piece::Word(word) => f.write_str(word),
                Piece::Text(bytes) => self.text[bytes.clone()].fmt(f),
                Piece::Signed(number) => number.fmt(f),
                Piece::Unsigned(number) => number.fmt(f),
                Piece::Single(number) => number.fmt(f),
                Piece::Double(number) => number.fmt(f),
                Piece::Letter(letter) => letter.fmt(f),
                Piece::Time(duration) => duration.fmt(f),
            }?;
        }
        Ok(())
    }

    #[inline]
    fn word(&mut self, word: &'static str) {
        self.pieces.push(Piece::Word(word));
    }

    #[inline]
    fn between(
        &mut self,
        opening: &'static str,
        inside: impl FnOnce(&mut Self),
        closing: &'static str,
    ) {
        self.pieces.push(Piece::Opening(opening));
        inside(self);
        self.pieces.push(Piece::Closing(closing));
    }

    #[inline]
    fn list<'item, T: Plain + 'item>(&mut self, items: impl ExactSizeIterator<Item = &'item T>) {
        let all = items.len();
        let shown = all.min(FIRST_ITEMS).min(self.items_left);
        self.items_left -= shown;
        self.pieces.push(Piece::Opening("["));
        items.take(shown).for_each(|item| item.copy_to(self));
        if shown < all {
            self.word("…");
        }
        self.pieces.push(Piece::Closing("]"));
    }
}

impl Plain for str {
    fn copy_to(&self, copies: &mut Copies) {
        let most = copies.bytes_left.min(self.len());
        let kept = (0..=most).rev().find_map(|end| self.get(..end));
        let (kept, start) = (kept.unwrap_or_default(), copies.text.len());
        copies.bytes_left -= kept.len();
        copies.text.push_str(kept);
        copies.pieces.push(Piece::Text(start..copies.text.len()));
        if kept.len() < self.len() {
            copies.pieces.push(Piece::Closing("…"));
        }
    }
}

/// Each line is the type's parameters, the type, and how to copy it.
macro_rules! plain {
    ($([$($part:ident),*] $type:ty: |$value:pat_param, $copies:ident| $copy:expr;)*) => {$(
        impl<$($part: Plain),*> Plain for $type {
            const IS_SYNC: bool = true $(&& $part::IS_SYNC)*;

            #[inline]
            fn copy_to(&self, $copies: &mut Copies) {
                let $value = self;
                $copy
            }
        }
    )*};
    ($piece:ident: $($type:ty),*) => {
        plain!($([] $type: |&value, copies| copies.pieces.push(Piece::$piece(value as _));)*);
    };
}

plain!(Signed: i8, i16, i32, i64, i128, isize);
plain!(Unsigned: u8, u16, u32, u64, u128, usize);
plain!(Single: f32);
plain!(Double: f64);
plain!(Letter: char);
plain!(Time: Duration);
plain! {
    [] (): |(), copies| copies.word("()");
    [] bool: |&value, copies| copies.word(if value { "true" } else { "false" });
    [] String: |text, copies| text.as_str().copy_to(copies);
    [] Cow<'_, str>: |text, copies| (**text).copy_to(copies);
    [] PathBuf: |path, copies| path.as_path().copy_to(copies);
    [] Path: |path, copies| {
        let bytes = path.as_os_str().as_encoded_bytes();
        String::from_utf8_lossy(&bytes[..bytes.len().min(ROOM.1 + 1)]).copy_to(copies);
    };
    [T] [T]: |items, copies| copies.list(items.iter());
    [T] Vec<T>: |items, copies| copies.list(items.iter());
    [T] VecDeque<T>: |items, copies| copies.list(items.iter());
    [T] Range<T>: |range, copies| {
        range.start.copy_to(copies);
        copies.pieces.push(Piece::Joint(".."));
        range.end.copy_to(copies);
    };
    [T] Option<T>: |option, copies| match option {
        Some(value) => copies.between("Some(", |to| value.copy_to(to), ")"),
        None => copies.word("None"),
    };
    [T, E] Result<T, E>: |result, copies| match result {
        Ok(value) => copies.between("Ok(", |to| value.copy_to(to), ")"),
        Err(error) => copies.between("Err(", |to| error.copy_to(to), ")"),
    };
    [A] (A,): |(only,), copies| copies.between("(", |to| only.copy_to(to), ",)");
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {
        plain!($([$($part),*] ($($part),*): |tuple, copies| {
            copies.between("(", |to| { $(tuple.$index.copy_to(to);)* }, ")")
        };)*);
    };
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    const IS_SYNC: bool = T::IS_SYNC;

    fn copy_to(&self, copies: &mut Copies) {
        copies.list(self.iter());
    }
}

impl<T: Plain + Copy> Plain for Cell<T> {
    const IS_SYNC: bool = false;

    fn copy_to(&self, copies: &mut Copies) {
        copies.between("Cell { value: ", |to| self.get().copy_to(to), " }");
    }
}

/// A pointer shows what it points to.
macro_rules! pointers {
    ($($type:ty: sync $sync:expr, unique $unique:expr;)*) => {$(
        impl<T: Plain + ?Sized> Plain for $type {
            const IS_SYNC: bool = $sync;
            const IS_UNIQUE: bool = $unique;

            #[inline]
            fn copy_to(&self, copies: &mut Copies) {
                (**self).copy_to(copies);
            }
        }
    )*};
}

pointers! {
    &T: sync T::IS_SYNC, unique false;
    &mut T: sync T::IS_SYNC, unique true;
    Box<T>: sync T::IS_SYNC, unique T::IS_UNIQUE;
    Rc<T>: sync false, unique false;
    Arc<T>: sync T::IS_SYNC, unique false;
}
