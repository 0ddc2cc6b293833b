//! The attribute raises no lint that the source would not.

use std::collections::BTreeSet;

use crate::assert_none;
use crate::case::{Case, scratch};
use crate::compiler::Compiler;
use crate::program::{self, is_about};

const FLAGS: [&str; 4] = [
    "-Wclippy::pedantic",
    "-Wunsafe-code",
    "--cap-lints=warn",
    "--emit=metadata",
];

#[test]
#[ignore = "runs clippy"]
fn clippy_pedantic() {
    let (clippy, work) = (Compiler::with_crates().clippy(), scratch("lints"));
    let check = |cases, folder| clippy.compile(&program::write(cases, &work.join(folder)), &FLAGS);
    let cases = [Case::all_in("same"), Case::all_in("ecosystem")].concat();
    let natives: Vec<Case> = cases.iter().map(Case::native).collect();
    let (native, ours) = (check(&natives, "native"), check(&cases, "ours"));

    let mut faults = Vec::new();
    for case in &cases {
        let about_case = native.iter().filter(|lint| is_about(lint, case));
        let mut seen: BTreeSet<&str> = about_case.map(|lint| lint.code.as_str()).collect();
        let new = ours
            .iter()
            .filter(|lint| is_about(lint, case) && (lint.is_error || seen.insert(&lint.code)));
        faults.extend(new.map(|lint| format!("{}: {}", lint.code, lint.text)));
    }
    assert_none(&faults);
}
