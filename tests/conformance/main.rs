//! With `#[suspend]` or without, a program does the same, and rustc rejects the same programs.
//!
//! Each file in these folders is a whole program and one case. To add a case, add a file, with
//! each `#[suspend]` on a line of its own.
//!
//! | folder of `tests/` | its programs |
//! | --- | --- |
//! | `same/` | print the same, and raise no new lint |
//! | `editions/` | print the same on each edition |
//! | `ecosystem/` | print the same, and use the crates of `tests/crates/` |
//! | `rejected/` | fail to compile, with the same error |
//! | `errors/`, `ecosystem/order/` | misuse the attribute, and get the errors in `snapshots/` |
//! | `limits/` | are refused only with the attribute, likewise |
//! | `guesses/` | would go wrong if a guess of the attribute were not checked, and are refused, likewise |
//! | `not_send/` | give another thread what may not go there, likewise |
//!
//! A plain run takes only the `app_` cases of `same/`, and nothing that needs tokio or clippy.
//! `cargo test --test conformance -- --include-ignored` runs them all.
//!
//! On a Rust before 1.95, a case is left out if rustc refuses it even without the attribute.
//!
//! | variable | effect |
//! | --- | --- |
//! | `CASES=drop_,panic_` | only the cases whose names start so |
//! | `VALGRIND=dev` or `VALGRIND=release` | builds in that profile, and also checks memory |

mod case;
mod compiler;
mod lints;
mod program;
mod refused;
mod rejected;
mod same;

/// Fails with every fault at once, since each build is slow.
#[track_caller]
fn assert_none(faults: &[String]) {
    let (count, list) = (faults.len(), faults.join("\n\n"));
    assert!(faults.is_empty(), "{count} wrong:\n\n{list}\n");
}
