//! What the source makes evident about types, and what names suggest.
//!
//! A macro sees no types. Whatever is guessed here may cost a compile error, and never more.

pub mod closures;
pub mod constant;
pub mod methods;
pub mod shape;
pub mod temporaries;
