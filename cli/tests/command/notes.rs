//! What `explain` points out, and what it lets pass.

use crate::Scratch;

/// Checks the kinds of the notes on a function that has this `body` and then awaits.
#[track_caller]
fn check(imports: &str, body: &str, expected: &[&str]) {
    let file = Scratch::new(format!(
        "{imports}\nasync fn f() {{ {body}; pause().await; }}"
    ));
    let json = file.json("explain a.rs f");
    let functions = json["functions"].as_array().unwrap().iter();
    let notes = functions.flat_map(|it| it["notes"].as_array().unwrap());
    let kinds: Vec<_> = notes.map(|note| &note["kind"]).collect();
    assert_eq!(kinds, expected, "{body}");
}

#[test]
fn guards() {
    check("", "let g = M.lock().unwrap()", &["guard"]);
    check("", "let g = M.lock().await", &[]);
    check("", "let g = M.write()?", &["guard"]);
    check("", "let Ok(g) = M.try_lock() else { return }", &["guard"]);
    check("", "let g = CELL.borrow_mut()", &["guard"]);
    check("", "let g: MutexGuard<u8> = take()", &["guard"]);
    check("", "{ let g = M.lock().unwrap(); }", &[]);
    check("", "let g = M.lock().unwrap(); drop(g)", &[]);
    check("", "let n: u32 = *M.lock().unwrap()", &[]);
    check("", "let n: usize = FILE.read(BUFFER)?", &[]);
}

#[test]
fn a_guard_without_a_name() {
    check(
        "",
        "if let Some(x) = M.lock().unwrap().pop() { g(x).await }",
        &["guard"],
    );
    check(
        "",
        "for x in CELL.borrow().iter() { g(x).await }",
        &["guard"],
    );
    check(
        "",
        r#"println!("{} {}", M.lock()?.n, g().await)"#,
        &["guard"],
    );
    check(
        "",
        "select! { x = g() => { h(x, &M.lock()?).await } }",
        &["guard"],
    );
    check("", "if M.lock().unwrap().is_empty() { g().await }", &[]);
}

#[test]
fn a_guess_at_a_destructor_is_no_note() {
    check("", "let file = open()", &[]);
}

#[test]
fn blocking_calls() {
    let blocking = &["blocking"];
    check("", "std::thread::sleep(D)", blocking);
    check("use std::thread::sleep as nap;", "nap(D)", blocking);
    check("use std::{fs::{self}, io};", "fs::read(P)?", blocking);
    check("", "use std::fs::File; File::open(P)?", blocking);
    check(
        "",
        r#"println!("{}", std::fs::read_to_string(P)?)"#,
        blocking,
    );
    check("use std::io;", "io::stdin().lock().read_line(B)?", blocking);
    check("", "RX.recv().unwrap()", blocking);
    check("", "std::thread::spawn(work).join().unwrap()", blocking);
    check("", "spawn(async { std::thread::sleep(D) })", blocking);
}

#[test]
fn calls_that_only_look_blocking() {
    check("use tokio::fs;", "spawn(fs::read(P))", &[]);
    check(
        "use tokio::fs; mod m { use std::fs; }",
        "spawn(fs::read(P))",
        &[],
    );
    check("", "RX.recv().await.unwrap()", &[]);
    check("", "RX.recv_timeout(D).await", &[]);
    check("", "spawn_blocking(|| std::thread::sleep(D)).await", &[]);
    check("", "with_context(IO, async { block_for(D) }).await", &[]);
    check("", "fn helper() { std::thread::sleep(D) } let n = 1", &[]);
}
