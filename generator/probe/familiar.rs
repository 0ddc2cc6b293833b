//! Methods of [`Noisy`] that have the names of std's, but mostly not their receivers or results.

// To mislead whoever goes by a name is what these are for.
#![allow(clippy::should_implement_trait, clippy::wrong_self_convention)]
#![allow(clippy::boxed_local)]

use crate::values::{Noisy, noisy};

macro_rules! methods {
    ($($name:ident)*: |$this:ident: $receiver:ty| -> $result:ty $body:block) => {
        impl Noisy {$(
            /// Not the method of std's that has this name.
            pub fn $name($this: $receiver) -> $result $body
        )*}
    };
    ($($name:ident)*: |$this:ident: $receiver:ty, $n:ident| $body:block) => {
        impl Noisy {$(
            /// Not the method of std's that has this name.
            pub fn $name($this: $receiver, $n: i32) -> i32 $body
        )*}
    };
}

methods!(is_empty as_str to_string next read: |self: Self| -> i32 { self.close(0) });
methods!(clone to_vec take lock get_mut: |self: Self| -> Noisy { self });
methods!(push write contains set upgrade: |self: Self, n| { self.close(n) });

methods!(count sum unwrap into_inner last: |self: &Self| -> i32 { self.get() });
methods!(iter into_iter len chars collect: |self: &Self| -> Noisy { noisy(self.get() + 2000) });
methods!(map expect fold unwrap_or into_parts: |self: &Self, n| { self.get() + n });

methods!(is_some ok capacity product: |self: &mut Self| -> i32 { self.bump(1) });
methods!(keys rev abs into_keys: |self: &mut Self| -> Noisy { noisy(self.bump(1) + 2000) });
methods!(max and_then starts_with: |self: &mut Self, n| { self.bump(n) });

methods!(first pop: |self: Box<Self>| -> Noisy { *self });
methods!(insert join: |self: Box<Self>, n| { self.close(n) });
