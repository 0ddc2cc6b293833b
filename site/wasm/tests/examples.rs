//! The page checks no types, so this does: each of its examples compiles, and shows what it says.

use serde_json::{Value, json};

/// What the examples call.
#[allow(dead_code, reason = "the examples are compiled, and not run")]
mod world {
    pub use std::sync::Mutex;

    pub use unawait::{Receiver, delay, suspend};
    pub use {fetch as ask_manager, fetch as charge, fetch as count_unread};

    pub type Error = Box<dyn std::error::Error>;
    pub const TICK: std::time::Duration = std::time::Duration::from_secs(1);

    pub struct Stopwatch;

    impl Stopwatch {
        pub fn start() -> Stopwatch {
            Stopwatch
        }
    }

    pub async fn fetch(n: u32) -> u32 {
        n
    }

    pub async fn fetch_name(id: u32) -> String {
        id.to_string()
    }

    pub async fn read_setting(id: u32) -> Result<String, Error> {
        Ok(id.to_string())
    }

    pub async fn print_line(_: &str) {}

    pub fn ping() {}
}

/// For each example, a module that compiles it, with a test that its Awaits view holds `$text`.
macro_rules! examples {
    ($($name:ident: $file:literal shows $text:literal,)*) => {$(
        #[allow(dead_code, unused_variables, clippy::await_holding_lock)]
        mod $name {
            use crate::world::*;

            include!(concat!("../../playground/examples/", $file));

            #[test]
            fn makes_its_point() {
                let shown = crate::awaits(include_str!(concat!("../../playground/examples/", $file)));
                assert!(shown.contains($text), "{shown}");
            }
        }
    )*};
}

examples! {
    two_awaits: "01_two_awaits.rs" shows "keeps name live",
    a_loop: "02_loop.rs" shows "keeps iterator",
    branch: "03_branch.rs" shows "keeps price live",
    question_mark: "04_question_mark.rs" shows "has 1 suspension point",
    dead: "05_dead.rs" shows "omits items, grams: dead",
    borrow: "06_borrow.rs" shows "keeps line borrowed",
    destructor: "07_destructor.rs" shows "keeps timer destructor",
    guard: "08_guard.rs" shows "`count` looks like a lock guard",
    operands: "09_operands.rs" shows "live the value of `fetch(a).await`",
    edition: "10_edition.rs" shows "keeps only what it awaits",
    recursion: "11_recursion.rs" shows "keeps n live",
    select: "12_select.rs" shows "`from`",
}

#[test]
fn statements_outside_a_function_are_the_body_of_a_main() {
    let spawn = "tokio::spawn(async move { let guard = m.lock().unwrap(); fetch().await; });";
    for code in [
        spawn,
        &format!("use a::b;\nfn idle() {{}}\n{spawn}\nstruct Last;"),
    ] {
        let shown = awaits(code);
        assert!(shown.starts_with("main::{async block}"), "{shown}");
        assert!(shown.contains("`guard` looks like a lock guard"), "{shown}");
    }
    let shown = awaits("let é: u32 = one().await;\ntwo().await;\né");
    assert!(shown.contains("has 2 suspension points"), "{shown}");
    assert!(shown.contains("keeps é live"), "{shown}");
}

#[test]
fn a_misplaced_await_is_told_where_it_belongs() {
    let said = |code| {
        let answer = ask(code);
        let sentence = answer["shown"]["sentence"].as_str();
        sentence
            .or(answer["problem"]["message"].as_str())
            .unwrap()
            .to_owned()
    };
    assert!(said("async fn f() { await g(); }").ends_with("as in `fetch().await`"));
    for code in [
        "fn f() {\n g().await; }",
        "async fn g() {}\nfn main() { g().await; }",
        "async fn f() {\n all.map(|x| g(x).await); }",
    ] {
        assert!(said(code).starts_with("Line 2 awaits in"), "{code}");
    }
    let good = "async fn f() { all.map(|x| async move { g(x).await }); run(async || h().await); }";
    assert!(said(good).contains("can stop at 1 await"));
}

fn ask(code: &str) -> Value {
    let question =
        json!({ "code": code, "edition": 2024, "releaseDead": false, "view": "awaits", "pass": 0 });
    let answer = unawait_playground::answer(&question.to_string());
    answer.parse().unwrap()
}

/// The Awaits view, with one space between words.
fn awaits(code: &str) -> String {
    let answer = ask(code);
    let text = answer["shown"]["text"].as_str();
    let text = anstream::adapter::strip_str(text.unwrap_or_else(|| panic!("{answer}"))).to_string();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
