//! Structs and enums of noisy values, which can be moved and captured field by field.

use crate::trace::coin;
use crate::values::{Noisy, noisy};
use std::fmt::{self, Debug, Write};
use std::mem::ManuallyDrop;
use std::ops::AddAssign;

/// A struct with named fields.
#[derive(Debug)]
pub struct Pair {
    /// The field that is dropped first.
    pub a: Noisy,
    /// The field that is dropped second.
    pub b: Noisy,
    /// A field that is copied.
    pub n: i32,
}

/// A tuple struct, of which one field is copied.
#[derive(Debug)]
pub struct Job(pub i32, pub Noisy, pub Noisy);

/// A struct that has fields of fields.
#[derive(Debug)]
pub struct Nest {
    /// The field that has fields.
    pub pair: Pair,
    /// The field that is dropped last.
    pub c: Noisy,
}

/// An enum.
#[derive(Debug)]
pub enum Shape {
    /// Two fields.
    Two(Noisy, Noisy),
    /// One field.
    One(Noisy),
    /// No field.
    Zero,
}

/// A struct whose fields are not aligned, so that they can be moved but never borrowed.
#[repr(C, packed)]
pub struct Packed {
    /// Puts the other fields at odd addresses.
    pub tag: u8,
    /// A field that is copied.
    pub n: i32,
    /// A field that a method can consume.
    pub a: Noisy,
    /// A field that a call copies.
    pub function: fn(i32) -> i32,
    /// A field that a call consumes.
    pub call: Box<dyn FnOnce(i32) -> i32>,
}

/// A mutable reference, in a type whose name does not say so.
#[derive(Debug)]
pub struct Holder<'a> {
    /// The reference.
    pub value: &'a mut Noisy,
}

/// Methods that take a number by value, and that the attribute does not know.
pub trait Plus: Sized {
    /// The sum.
    fn plus(self, other: i32) -> i32;

    /// The same under a name that says that it consumes, though a number is only copied.
    fn into_sum(self, other: i32) -> i32 {
        self.plus(other)
    }
}

/// What a generic function may add to. rustc orders `+=` otherwise when it knows of a number.
pub trait Amount: AddAssign<i32> + Debug + 'static {
    /// An amount that traces call `n`.
    fn new(n: i32) -> Self;
}

/// Values called `n` and `n + 1000`.
pub fn pair(n: i32) -> Pair {
    let (a, b) = (noisy(n), noisy(n + 1000));
    Pair { a, b, n }
}

/// Values called `n` and `n + 1000`.
pub fn job(n: i32) -> Job {
    Job(n, noisy(n), noisy(n + 1000))
}

/// A [`pair`], and a value called `n + 2000`.
pub fn nest(n: i32) -> Nest {
    let (pair, c) = (pair(n), noisy(n + 2000));
    Nest { pair, c }
}

/// A variant chosen by coin.
pub fn shape(n: i32) -> Shape {
    match (coin(), coin()) {
        (true, _) => Shape::Two(noisy(n), noisy(n + 1000)),
        (false, true) => Shape::One(noisy(n)),
        (false, false) => Shape::Zero,
    }
}

/// A value called `n`, and a closure that owns one called `n + 1000`.
pub fn packed(n: i32) -> Packed {
    let (a, owned) = (noisy(n), noisy(n + 1000));
    let call = Box::new(move |argument| owned.close(argument));
    Packed {
        tag: 0,
        n,
        a,
        function: |n| n + 1,
        call,
    }
}

/// Keeps `value`.
pub fn holder(value: &mut Noisy) -> Holder<'_> {
    Holder { value }
}

/// Amounts called `n` and `n + 1000`.
pub fn amounts<T: Amount>(n: i32) -> [T; 2] {
    [T::new(n), T::new(n + 1000)]
}

/// Adds an entry to the text of an object, for `json!`.
pub fn insert(object: &mut String, key: &str, value: &dyn Debug) {
    write!(object, "{key}: {value:?}, ").expect("a string takes any text");
}

impl Debug for Packed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the field holds a value. The copy is only read, and never dropped.
        let a = ManuallyDrop::new(unsafe { (&raw const self.a).read_unaligned() });
        write!(f, "Packed({}, {:?})", { self.n }, *a)
    }
}

impl Plus for i32 {
    fn plus(self, other: i32) -> i32 {
        self + other
    }
}

impl Amount for i32 {
    fn new(n: i32) -> Self {
        n
    }
}

impl Amount for Noisy {
    fn new(n: i32) -> Self {
        noisy(n)
    }
}
