//! `exam`, as a teacher runs it.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use crate::{Scratch, stdout_of};

/// The code blocks of some sheets.
fn blocks(sheets: &str) -> Vec<&str> {
    let starts = sheets.split("```rust\n").skip(1);
    starts.map(|it| it.split("```").next().unwrap()).collect()
}

fn class_of(size: usize) -> Scratch {
    Scratch::new((0..size).map(|it| format!("s{it}\r\n")).collect::<String>())
}

#[test]
fn the_answers_to_one_sheet() {
    insta::assert_snapshot!(Scratch::new("").stdout("exam --seed spring <b>Zoë_1 --answers"));
}

#[test]
fn a_sheet_follows_from_the_seed_and_the_name() {
    let class = class_of(3);
    let all = class.stdout("exam --seed spring --class a.rs");
    let alone = class.stdout("exam --seed spring s1");
    assert!(all.contains(&alone));
    assert!(!alone.contains("(live)"));
    let answers = class.stdout("exam --seed spring s1 --answers");
    assert_eq!(blocks(&answers), blocks(&alone));
    assert_ne!(class.stdout("exam --seed autumn s1"), alone);
}

#[test]
fn a_large_class_gets_different_functions_that_all_compile() {
    let class = class_of(60);
    let sheets = class.stdout("exam --seed spring --class a.rs");
    let mut functions = blocks(&sheets);
    let mut program = functions[0].to_owned();
    functions.retain(|block| block.starts_with("#[suspend]"));
    assert_eq!(functions.iter().collect::<HashSet<_>>().len(), 4 * 60);

    for (number, function) in functions.iter().enumerate() {
        let function = function.replace("#[suspend]", "");
        program += &format!("mod m{number} {{ use super::*; {function} }}");
    }
    fs::write(class.path().join("all.rs"), program).unwrap();
    let flags = "--edition=2024 --crate-type=lib --emit=metadata -Awarnings all.rs";
    let mut rustc = Command::new("rustc");
    stdout_of(rustc.args(flags.split(' ')).current_dir(class.path()));
}

#[test]
fn a_class_list_may_have_any_line_ends() {
    let expected = Scratch::new("").stdout("exam --seed x ada bob");
    for list in ["ada\nbob", "\u{feff}ada\r\n\r\nbob\r\n", "ada\rbob\r"] {
        let sheets = Scratch::new(list).stdout("exam --seed x --class a.rs");
        assert_eq!(sheets, expected, "{list:?}");
    }
}

#[test]
fn a_class_list_that_would_mislead_is_refused() {
    let error = Scratch::new("ada\n ada \n").error("exam --seed x --class a.rs");
    assert!(
        error.starts_with("two students are called \"ada\""),
        "{error}"
    );
    let error = Scratch::new("\n").error("exam --seed x --class a.rs");
    assert!(error.starts_with("there is no student"), "{error}");
    let error = Scratch::new("").error("exam --seed x --class b.txt");
    assert!(error.starts_with("cannot read b.txt"), "{error}");
}

#[test]
fn a_class_list_may_come_from_a_spreadsheet() {
    let sheets = |list: &str| Scratch::new(list).stdout("exam --seed x --class a.rs");
    let quoted = sheets("\u{feff}\"Lovelace, Ada\",\r\n,\r\n\"Grace \"\"Amazing\"\" Hopper\",\r\n");
    assert!(quoted.starts_with("# Exam for Lovelace, Ada\n"), "{quoted}");
    assert_eq!(quoted, sheets("Lovelace, Ada\nGrace \"Amazing\" Hopper"));
    assert_eq!(sheets("Ada,1\nAda,2").matches("# Exam for Ada,").count(), 2);

    let error = Scratch::new("ada\n\"bob\neve\n").error("exam --seed x --class a.rs");
    assert!(error.contains("\"bob\" goes on past its line"), "{error}");
}

#[test]
fn a_class_list_in_another_encoding_is_told_how_to_be_saved() {
    for list in [&b"Jos\xe9\r\n"[..], b"\xff\xfeA\0d\0a\0"] {
        let error = Scratch::new(list).error("exam --seed x --class a.rs");
        assert!(error.starts_with("cannot read a.rs"), "{error}");
        assert!(error.contains("save it as \"CSV UTF-8\""), "{error}");
    }
}

#[test]
fn two_spellings_of_an_accent_are_the_same() {
    let class = Scratch::new("Jose\u{301}");
    assert_eq!(
        class.stdout("exam --seed e\u{301} --class a.rs"),
        class.stdout("exam --seed \u{e9} Jos\u{e9}"),
    );
    let error = class.error("exam --seed x --class a.rs Jos\u{e9}");
    assert!(error.starts_with("two students are called"), "{error}");
}

#[test]
fn an_empty_seed_is_refused() {
    for seed in ["", " "] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-unawait"));
        let output = command
            .args(["exam", "--seed", seed, "ada"])
            .output()
            .unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(error.contains("the seed is empty"), "{error}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    }
}
