//! Macros that the attribute cannot look into. Each does something else with its arguments.
//!
//! Most take any number of expressions, so that a case can import one under a name of std's and
//! call it as that one is called: `use probe::eat as println;`, then `println!("{:?}", value)`.
//! Those give `()`, as `println!` and `info!` do, so that no check of a type sees through the name.

use crate::trace::event;
use crate::values::show;
use std::fmt::Debug;

/// Writes source text to the trace. Its spaces are left out, as rustc does not promise them.
pub fn quoted(source: &str) {
    let text: String = source.split_whitespace().collect();
    event(format_args!("quote {text}"));
}

/// Needs a mutable borrow, and shows the value.
pub fn touch(value: &mut dyn Debug) {
    show(value);
}

/// Borrows each argument.
#[macro_export]
macro_rules! peek {
    ($($value:expr),* $(,)?) => {{ $($crate::show(&$value);)* }};
}

/// Borrows each argument mutably.
#[macro_export]
macro_rules! poke {
    ($($value:expr),* $(,)?) => {{ $($crate::touch(&mut $value);)* }};
}

/// Consumes each argument.
#[macro_export]
macro_rules! eat {
    ($($value:expr),* $(,)?) => {{ $($crate::consume($value);)* }};
}

/// Drops each argument unread.
#[macro_export]
macro_rules! release {
    ($($value:expr),* $(,)?) => {{ $(drop($value);)* }};
}

/// Evaluates and consumes its arguments, last to first.
#[macro_export]
macro_rules! backwards {
    () => { () };
    ($value:expr $(, $rest:expr)* $(,)?) => {{
        $crate::backwards!($($rest),*);
        $crate::consume($value);
    }};
}

/// Consumes its arguments, or by a coin flip does not evaluate them.
#[macro_export]
macro_rules! perhaps {
    ($($value:expr),* $(,)?) => { if $crate::flip() { $crate::eat!($($value),*) } };
}

/// Writes its tokens to the trace, and evaluates nothing.
#[macro_export]
macro_rules! quote {
    ($($token:tt)*) => { $crate::quoted(::std::stringify!($($token)*)) };
}

/// Throws its tokens away, as logging does that is compiled out.
#[macro_export]
macro_rules! ignore {
    ($($token:tt)*) => {
        ()
    };
}

/// Quotes its argument, and then gives its value, as `dbg!` does.
#[macro_export]
macro_rules! echo {
    ($value:expr) => {
        ($crate::quote!($value), $value).1
    };
}

/// Gives its argument's value.
#[macro_export]
macro_rules! pass {
    ($value:expr) => {
        ::std::convert::identity($value)
    };
}

/// Gives its argument's value, after an await that the attribute cannot see.
#[macro_export]
macro_rules! wait {
    ($value:expr) => {
        $crate::later($value).await
    };
}

/// Declares a variable.
#[macro_export]
macro_rules! bind {
    ($name:ident = $value:expr) => {
        let $name = $value;
    };
}

/// Returns if the condition holds.
#[macro_export]
macro_rules! return_if {
    ($condition:expr, $value:expr) => {
        if $condition {
            return $value;
        }
    };
}

/// `format!` under a name that the attribute does not know.
#[macro_export]
macro_rules! say {
    ($($token:tt)*) => { ::std::format!($($token)*) };
}

/// As log's: it borrows its logger, and evaluates the message only if that is wanted.
#[macro_export]
macro_rules! info {
    (logger: $logger:expr, $($message:tt)+) => {{
        $crate::show(&$logger);
        $crate::info!($($message)+)
    }};
    ($($message:tt)+) => { if $crate::flip() { $crate::show(&::std::format_args!($($message)+)); } };
}

/// As serde_json's for an object: it borrows each value, in a statement of its own.
#[macro_export]
macro_rules! json {
    ({ $($key:literal : $value:expr),* $(,)? }) => {{
        let mut object = String::new();
        $($crate::insert(&mut object, $key, &$value);)*
        object
    }};
}

/// [`json!`] under a name that the attribute does not know.
#[macro_export]
macro_rules! object {
    ($($token:tt)*) => { $crate::json!($($token)*) };
}
