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
