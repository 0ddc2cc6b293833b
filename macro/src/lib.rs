//! The `#[suspend]` attribute. Depend on `unawait`, which re-exports it.

use proc_macro::TokenStream;

/// Rewrites an `async fn` into an explicit state machine that behaves exactly as the function does.
///
/// The function then returns a `Coroutine`, which is an ordinary future. `cargo expand` shows its
/// `Label` enum, its `Frame` struct and the `match` that resumes it.
///
/// Put it above any attribute that rewrites the function, such as `#[tokio::main]` or
/// `#[tracing::instrument]`. Inside an `#[async_trait]` block, put it on the method.
///
/// | argument | effect |
/// | --- | --- |
/// | `release_dead` | Kotlin's rule: a variable that is never read again is dropped before the next suspension, unless its name starts with `_` |
/// | `impl_future` | returns `impl Future`, so that a plain `async fn` can override a trait's default method |
/// | `edition = 2021` | names the edition of the function's body, if that is not the edition of the crate being compiled |
#[proc_macro_attribute]
pub fn suspend(arguments: TokenStream, item: TokenStream) -> TokenStream {
    unawait_transform::expand(arguments.into(), item.into()).into()
}

/// `#[suspend]` in a build for `cargo unawait trace`, whose machines report each label and exit.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn traced_suspend(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let traced: TokenStream = "traced,".parse().expect("these are tokens");
    suspend(traced.into_iter().chain(arguments).collect(), item)
}

/// Takes an `async fn` whose parameters are variables that are in scope, and gives its machine as
/// an expression. `cargo unawait trace` writes this in its copy, for an `async` block.
#[doc(hidden)]
#[proc_macro]
pub fn traced_block(function: TokenStream) -> TokenStream {
    let body = traced_suspend(TokenStream::new(), function)
        .into_iter()
        .last();
    body.into_iter().collect()
}
