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
    /// It borrows nothing, and minds no thread.
    const IS_DATA: bool = true;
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

enum Piece {
    /// Such as `Some(`.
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
        self.pieces[pieces]
            .iter()
            .try_for_each(|piece| match piece {
                Piece::Word(word) => f.write_str(word),
                Piece::Text(bytes) => self.text[bytes.clone()].fmt(f),
                Piece::Signed(number) => number.fmt(f),
                Piece::Unsigned(number) => number.fmt(f),
                Piece::Single(number) => number.fmt(f),
                Piece::Double(number) => number.fmt(f),
                Piece::Letter(letter) => letter.fmt(f),
                Piece::Time(duration) => duration.fmt(f),
            })
    }

    #[inline]
    fn word(&mut self, word: &'static str) {
        self.pieces.push(Piece::Word(word));
    }

    fn between(&mut self, before: &'static str, value: &impl Plain, after: &'static str) {
        self.word(before);
        value.copy_to(self);
        self.word(after);
    }

    fn list<'item, T: Plain + 'item>(&mut self, items: impl Iterator<Item = &'item T>) {
        self.word("[");
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.word(", ");
            }
            if index == FIRST_ITEMS || self.items_left == 0 {
                self.word("…");
                break;
            }
            self.items_left -= 1;
            item.copy_to(self);
        }
        self.word("]");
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
            copies.word("…");
        }
    }
}

/// Each line is the type's parameters, the type, and how to copy it.
macro_rules! plain {
    ($([$($part:ident),*] $type:ty: |$value:pat_param, $copies:ident| $copy:expr;)*) => {$(
        impl<$($part: Plain),*> Plain for $type {
            const IS_DATA: bool = true $(&& $part::IS_DATA)*;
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
    [] PathBuf: |path, copies| path.as_path().copy_to(copies);
    [] Path: |path, copies| {
        let bytes = path.as_os_str().as_encoded_bytes();
        String::from_utf8_lossy(&bytes[..bytes.len().min(ROOM.1 + 1)]).copy_to(copies);
    };
    [T] [T]: |items, copies| copies.list(items.iter());
    [T] Vec<T>: |items, copies| copies.list(items.iter());
    [T] VecDeque<T>: |items, copies| copies.list(items.iter());
    [T] Range<T>: |range, copies| {
        copies.between("", &range.start, "..");
        range.end.copy_to(copies);
    };
    [T] Option<T>: |option, copies| match option {
        Some(value) => copies.between("Some(", value, ")"),
        None => copies.word("None"),
    };
    [T, E] Result<T, E>: |result, copies| match result {
        Ok(value) => copies.between("Ok(", value, ")"),
        Err(error) => copies.between("Err(", error, ")"),
    };
    [A] (A,): |(a,), copies| copies.between("(", a, ",)");
    [A, B] (A, B): |(a, b), copies| {
        copies.between("(", a, ", ");
        copies.between("", b, ")");
    };
    [A, B, C] (A, B, C): |(a, b, c), copies| {
        copies.between("(", a, ", ");
        b.copy_to(copies);
        copies.between(", ", c, ")");
    };
    [A, B, C, D] (A, B, C, D): |(a, b, c, d), copies| {
        copies.between("(", a, ", ");
        copies.between("", b, ", ");
        c.copy_to(copies);
        copies.between(", ", d, ")");
    };
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    const IS_DATA: bool = T::IS_DATA;
    const IS_SYNC: bool = T::IS_SYNC;

    fn copy_to(&self, copies: &mut Copies) {
        copies.list(self.iter());
    }
}

impl<T: Plain + Copy> Plain for Cell<T> {
    const IS_DATA: bool = T::IS_DATA;
    const IS_SYNC: bool = false;

    fn copy_to(&self, copies: &mut Copies) {
        copies.between("Cell { value: ", &self.get(), " }");
    }
}

impl Plain for Cow<'_, str> {
    const IS_DATA: bool = false;

    fn copy_to(&self, copies: &mut Copies) {
        (**self).copy_to(copies);
    }
}

/// A pointer shows what it points to.
macro_rules! pointers {
    ($($type:ty: data $data:expr, sync $sync:expr, unique $unique:expr;)*) => {$(
        impl<T: Plain + ?Sized> Plain for $type {
            const IS_DATA: bool = $data;
            const IS_SYNC: bool = $sync;
            const IS_UNIQUE: bool = $unique;

            fn copy_to(&self, copies: &mut Copies) {
                (**self).copy_to(copies);
            }
        }
    )*};
}

pointers! {
    &T: data false, sync T::IS_SYNC, unique false;
    &mut T: data false, sync T::IS_SYNC, unique true;
    Box<T>: data T::IS_DATA, sync T::IS_SYNC, unique T::IS_UNIQUE;
    Rc<T>: data false, sync false, unique false;
    Arc<T>: data false, sync T::IS_SYNC, unique false;
}
