//! Before `main`, tells a program that was built from a copy where its package really is.
//!
//! `cargo run` has set `CARGO_MANIFEST_DIR` to the copy, which the command deletes after the run.

use std::env;
use std::path::Path;

/// The loader calls each function in this section before `main`.
// SAFETY: the section holds pointers to C functions, which may ignore their arguments.
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
#[cfg_attr(
    all(unix, not(target_vendor = "apple")),
    unsafe(link_section = ".init_array")
)]
#[used]
static START: extern "C" fn() = leave_the_copy;

/// What the command has set for its build. A cargo that the program starts must not see these.
const OURS: [&str; 3] = [
    "UNAWAIT_TRACE_PACKAGE",
    "UNAWAIT_TRACE_COPY",
    "RUSTC_WORKSPACE_WRAPPER",
];

extern "C" fn leave_the_copy() {
    // A build script inherits the command's variables too, but is not run with `UNAWAIT_TRACE`.
    let (Some(package), Some(_)) = (env::var_os(OURS[0]), env::var_os("UNAWAIT_TRACE")) else {
        return;
    };
    // SAFETY: the program has not begun, so it has no other thread that could read the environment.
    unsafe {
        env::set_var(
            "CARGO_MANIFEST_PATH",
            Path::new(&package).join("Cargo.toml"),
        );
        env::set_var("CARGO_MANIFEST_DIR", package);
        OURS.iter().for_each(|name| env::remove_var(name));
    }
}
