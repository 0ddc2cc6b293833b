//! What users stored with an earlier release. That release wrote every file in `tests/released/`
//! but `texts.rs`, so none of them is ever renewed.

use std::fs;

use crate::case::{Case, folder, scratch};
use crate::compiler::Compiler;
use crate::program::Program;

#[test]
fn snapshots_and_outlines_stay_the_same() {
    let read = |name| fs::read_to_string(folder("released").join(name)).unwrap();
    let (compiler, work) = (Compiler::new(), scratch("released/texts"));
    for program in ["texts.rs", "texts_expanded.rs"] {
        let printed = compiler.run_alone(&read(program), &work, &[]);
        assert_eq!(
            printed,
            read("texts.txt").replace("\r\n", "\n"),
            "{program}"
        );
    }
}

/// Between them, these files call nearly all that the release's machines could.
#[test]
#[ignore = "builds many cases again"]
fn expanded_files_still_build_and_run() {
    let (compiler, work) = (Compiler::new(), scratch("released/expanded"));
    let expanded = Case::every_one_in("released/expanded");
    let mut natives = Vec::from_iter(Case::every_one_in("same").iter().map(Case::native));
    natives.retain(|case| expanded.iter().any(|other| other.name == case.name));
    let native = Program::build(&compiler, &natives, &work.join("native"));
    let old = Program::build(&compiler, &expanded, &work.join("old"));
    for case in &expanded {
        assert_eq!(old.refusal(case), None);
        assert_eq!(old.run(case), native.run(case), "{}", case.name);
    }
}
