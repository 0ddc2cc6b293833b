//! Programs that must not compile. A snapshot for each folder lists their errors.
//!
//! rustc rewords its errors from one release to the next, so those are listed by line and code
//! alone. Our own are listed in full, with the tokens that they point at.

use std::collections::BTreeSet;
use std::fs;

use insta::assert_snapshot;

use crate::case::{Case, folder, scratch};
use crate::compiler::{Compiler, Diagnostic, predates_the_cases};

#[test]
fn mistakes() {
    assert_snapshot!(errors(&Compiler::new(), "errors"));
}

#[test]
fn limits() {
    assert_snapshot!(errors(&Compiler::new(), "limits"));
}

#[test]
fn wrong_guesses() {
    assert_snapshot!(errors(&Compiler::new(), "guesses"));
}

#[test]
fn wrong_guesses_in_2021() {
    let compiler = Compiler::new().edition(2021);
    assert_snapshot!(errors(&compiler, "guesses/edition_2021"));
}

/// Unlike a `macro_rules!`, it can name a variable that is not among its tokens.
#[test]
fn a_procedural_macro_cannot_borrow_from_the_stack() {
    const MACRO: &str = r#"
        extern crate proc_macro;
        #[proc_macro]
        pub fn greet(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
            "drop(name.len())".parse().unwrap()
        }"#;
    const PROGRAM: &str = "
        #[unawait::suspend]
        async fn subject() {
            let text = String::new();
            let name = text.as_str();
            unseen::greet!();
        }
        fn main() {}";
    let (compiler, work) = (Compiler::new(), scratch("procedural"));
    let compile = |name: &str, source: &str, flags: &[&str]| {
        fs::write(work.join(name), source).unwrap();
        let said = compiler.compile(&work.join(name), flags).into_iter();
        Vec::from_iter(said.filter(|it| it.is_error).map(|it| it.code))
    };
    assert!(compile("unseen.rs", MACRO, &["--crate-type=proc-macro"]).is_empty());
    let flags = ["--extern=unseen", "-L", work.to_str().unwrap()];
    assert_eq!(compile("program.rs", PROGRAM, &flags), ["E0597"]);
}

#[test]
fn values_that_are_not_send() {
    assert_snapshot!(errors(&Compiler::new(), "not_send"));
}

#[test]
#[ignore = "builds tokio"]
fn attributes_in_the_wrong_order() {
    assert_snapshot!(errors(&Compiler::with_crates(), "ecosystem/order"));
}

#[test]
fn each_limit_is_in_the_manual_and_has_a_rewrite_that_runs() {
    let manual = fs::read_to_string("docs/limits.md").unwrap();
    let rewrites = fs::read_to_string(folder("limits/rewritten/all.rs")).unwrap();
    let ran = Compiler::new().run_alone(&rewrites, &scratch("rewritten"), &[]);
    for entry in fs::read_dir(folder("limits")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if let Some(name) = file.strip_suffix(".rs") {
            assert!(manual.contains(&format!("tests/limits/{file})")), "{name}");
            assert!(ran.contains(&format!("::{name}\n")), "{name}");
        }
    }
}

fn errors(compiler: &Compiler, folder: &str) -> String {
    let (work, mut list) = (
        scratch(&format!("refused/{}", folder.replace('/', "_"))),
        String::new(),
    );
    fs::copy(self::folder("same/probe/mod.rs"), work.join("probe.rs")).unwrap();
    for case in Case::every_one_in(folder) {
        let file = work.join(format!("{}.rs", case.name));
        fs::write(&file, &case.source).unwrap();
        // A `const` assertion in a generic function fails only when code is made for it.
        let mut errors = compiler.compile(&file, &["-Awarnings", "--emit=obj"]);
        // The rest are notes, in rustc's words.
        errors.retain(|it| it.is_error);
        // An older rustc also says that a feature, such as an `if let` guard, is unstable.
        errors.retain(|it| !(it.code == "E0658" && predates_the_cases()));
        assert!(!errors.is_empty(), "{} compiles", case.name);
        for (line, error) in BTreeSet::from_iter(errors.iter().map(summary)) {
            let line = line.map_or(String::new(), |line| format!(":{line}"));
            list += &format!("{}{line}: {error}\n", case.name);
        }
    }
    list
}

fn summary(error: &Diagnostic) -> (Option<u64>, String) {
    let line = error.place.as_ref().map(|place| place.line);
    let (code, message) = (&error.code, &error.message);
    // Ours has no code, unless rustc reports it for us, as it does a failed `const` assertion.
    let quoted = error
        .text
        .lines()
        // A numbered line quotes source, where the message is still a string literal.
        .filter(|it| !it.trim_start().starts_with(char::is_numeric))
        .find_map(|it| it.find("`#[suspend]`").map(|at| &it[at..]));
    let summary = match (&error.place, quoted) {
        (_, Some(ours)) if !code.is_empty() => format!("{code}\n    {ours}"),
        _ if !code.is_empty() => code.clone(),
        _ if message.contains("between threads safely") => "not Send".to_owned(),
        (Some(place), _) => format!("at `{}`\n    {message}", place.tokens),
        (None, _) => message.clone(),
    };
    (line, summary)
}
