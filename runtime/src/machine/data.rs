//! The types of std's that are only data.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ops::{Range, RangeInclusive};

use super::sugar::Never;

/// A type that borrows nothing and minds no thread, and whose drop only frees memory.
#[diagnostic::on_unimplemented(
    message = "`#[suspend]` took `{Self}` for the standard library's type of that name",
    note = "write the type with its module in front, or give it an alias"
)]
pub trait Data {}

macro_rules! data {
    ($([$($parameter:ident),*] $type:ty),*) => {
        $(impl<$($parameter: Data),*> Data for $type {})*
    };
    ($($type:ty),*) => { $(impl Data for $type {})* };
}
data!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char
);
data!(
    (),
    Never,
    String,
    std::time::Duration,
    std::time::Instant,
    std::path::PathBuf
);
data!([T] Vec<T>, [T] VecDeque<T>, [T] Option<T>, [T] HashSet<T>, [T] BTreeSet<T>);
data!([T] Range<T>, [T] RangeInclusive<T>, [K, V] HashMap<K, V>, [K, V] BTreeMap<K, V>);
data!([T, E] Result<T, E>, [A] (A,), [A, B] (A, B), [A, B, C] (A, B, C));
impl<T: Data, const N: usize> Data for [T; N] {}
impl<T: Data + ?Sized> Data for Box<T> {}
data!([T] [T], [] str, [] std::path::Path, [A, B, C, D] (A, B, C, D));
data!([T] Cell<T>, [T] RefCell<T>);
