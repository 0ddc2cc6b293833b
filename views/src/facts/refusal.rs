//! Why rustc says that a future is not `Send`.

use serde::{Deserialize, Serialize};

use super::owners::Place;
use super::types;

/// One reason why a future is not `Send`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Refusal {
    /// The body that was asked about, unless the user's own code asked.
    pub probe: Option<usize>,
    /// Where the user's own code asked, such as the call of `spawn`.
    pub asked: Option<Place>,
    /// The type of the value that the future holds.
    pub ty: Option<String>,
    /// The type inside that which is to blame, such as `Cell<u8>` for `&Cell<u8>`.
    pub inner: Option<String>,
    /// The value, which may be in a function that this one awaits.
    pub value: Option<Place>,
    /// The await that it crosses, unless it is an argument, a capture, or what is awaited.
    pub wait: Option<Place>,
    /// Where the value is in another crate: what holds it, from the inside out.
    pub holders: Vec<Place>,
}

impl Refusal {
    /// Those of a body's `generics` that are to blame, so that another choice of them would do.
    pub fn parameters(&self, generics: &[String]) -> Vec<String> {
        let Some(blamed) = self.inner.as_ref().or(self.ty.as_ref()) else {
            return Vec::new();
        };
        if types::is_parameter(blamed, generics) {
            return vec![blamed.clone()];
        }
        // rustc names no inner type where it could suggest a bound, as for the `T` of `&Pool<T>`.
        // And it sees through each `impl Future`, but for that of a trait's method on a parameter.
        if self.inner.is_some() && !blamed.starts_with("impl ") {
            return Vec::new();
        }
        let words = || blamed.split(|it: char| !it.is_alphanumeric() && it != '_');
        let named = generics.iter().filter(|name| words().any(|it| it == *name));
        match named.cloned().collect::<Vec<_>>() {
            none if none.is_empty() => generics.to_vec(),
            named => named,
        }
    }
}
