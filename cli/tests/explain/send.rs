//! The notes on `Send` against rustc's own errors, and the guards that are found by type.

use serde_json::Value;

use crate::{Folder, Functions, items, text, texts};

const PRELUDE: &str = "#![allow(warnings)] use std::{cell::*, error::Error, pin::Pin, rc::Rc, sync::*}; \
    static M: Mutex<Vec<u8>> = Mutex::new(Vec::new()); static L: RwLock<u8> = RwLock::new(0); \
    async fn pause() {} fn spawn(_: impl Future + Send) {}\n";

/// A function `f` that is not `Send`, parts of its note, a part of its help, and the rewrite it advises.
const CASES: [(&str, &[&str], &str, &str); 10] = [
    (
        "async fn f() { let mut g = M.lock().unwrap(); g.push(1); drop(g); pause().await }",
        &["holds `g` (`MutexGuard<", "line 2"],
        "`drop` it is not enough",
        "async fn f() { { let mut g = M.lock().unwrap(); g.push(1); } pause().await }",
    ),
    (
        "async fn f() { let r = Rc::new(1); pause().await; drop(r) }",
        &["holds `r` (`Rc<"],
        "`Arc`",
        "async fn f() { let r = Arc::new(1); pause().await; drop(r) }",
    ),
    (
        "async fn f() { if let Some(x) = M.lock().unwrap().pop() { pause().await } }",
        &["the value of `M.lock().unwrap()`"],
        "a `let` of its own",
        "async fn f() { let x = M.lock().unwrap().pop(); if let Some(x) = x { pause().await } }",
    ),
    (
        "async fn h() { let r = Rc::new(1); pause().await }\nasync fn g() { h().await }\nasync fn f() { g().await }",
        &["awaits `g`, which awaits `h`, which holds `r`", "line 2"],
        "in a block",
        "async fn h() { { let r = Rc::new(1); } pause().await } async fn f() { h().await }",
    ),
    (
        "async fn g(r: Rc<u8>) { drop(r); pause().await } async fn f() { g(Rc::new(1)).await }",
        &["awaits `g`, which takes `r`"],
        "no block or `drop` in it helps",
        "async fn g(r: Arc<u8>) { drop(r); pause().await } async fn f() { g(Arc::new(1)).await }",
    ),
    (
        "async fn f() { let c = Cell::new(1); let r = &c; pause().await; r.set(2) }",
        &["holds `r` (`&Cell<"],
        "`Mutex`",
        "async fn f() { let c = Mutex::new(1); let r = &c; pause().await; *r.lock().unwrap() = 2 }",
    ),
    (
        "fn g() -> Pin<Box<dyn Future<Output = ()>>> { todo!() } async fn f() { g().await }",
        &["awaits `g()`"],
        "`dyn Future<Output = ()> + Send`",
        "fn g() -> Pin<Box<dyn Future<Output = ()> + Send>> { todo!() } async fn f() { g().await }",
    ),
    (
        "async fn f() { let e: Box<dyn Error> = \"\".into(); pause().await; drop(e) }",
        &["holds `e`"],
        "`dyn Error + Send`",
        "async fn f() { let e: Box<dyn Error + Send + Sync> = \"\".into(); pause().await; drop(e) }",
    ),
    (
        "async fn f() { let r = Rc::new(1);\nasync move { pause().await; drop(r) }.await }",
        &["the async block at line 3 is not `Send`: it captures `r`"],
        "`Arc`",
        "async fn f() { let r = Arc::new(1); async move { pause().await; drop(r) }.await }",
    ),
    (
        "struct S(*const u8); trait T { async fn go(self); } impl T for S { async fn go(self) {} }\n\
         async fn f() { S(&0).go().await }",
        &["awaits `S::go`, which takes `self`", "`*const u8`"],
        "in place of `*const u8`",
        "struct S(usize); impl S { async fn go(self) {} } async fn f() { S(0).go().await }",
    ),
];

/// rustc's own errors for a source in which `f` is spawned.
fn errors_of_spawning(folder: &Folder, source: &str) -> Vec<Value> {
    folder.write(
        "spawn.rs",
        &format!("{PRELUDE}{source}\nfn main() {{ spawn(f()) }}"),
    );
    let flags = [
        "spawn.rs",
        "--edition=2024",
        "--emit=metadata",
        "--error-format=json",
    ];
    let (_, _, stderr) = texts(folder.command("rustc").args(flags).output().unwrap());
    stderr.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
#[ignore = "runs rustc"]
fn each_note_agrees_with_rustc_and_its_rewrite_compiles() {
    for (source, parts, help, rewrite) in CASES {
        let folder = Folder::with(&[("a.rs", &format!("{PRELUDE}{source}"))]);
        let functions = folder.explain("a.rs f --rustc");
        let notes = functions.0.iter().flat_map(|it| items(&it["notes"]));
        let notes = Vec::from_iter(notes.filter(|it| it["kind"] == "send"));
        let is_expected =
            |note: &&&Value| parts.iter().all(|it| text(&note["message"]).contains(it));
        let note = notes
            .iter()
            .find(is_expected)
            .unwrap_or_else(|| panic!("{source}: {notes:#?}"));
        assert!(text(&note["help"]).contains(help), "{note:#}");
        assert_eq!(functions.get("f")["rustc"]["send"], false);

        // The value that rustc underlines is one that a note names.
        let errors = errors_of_spawning(&folder, source);
        let spans = items(&errors[0]["children"])
            .iter()
            .flat_map(|it| items(&it["spans"]));
        let mut underlined = spans.map(|span| {
            let column = |name: &str| span[name].as_u64().unwrap() as usize - 1;
            let line = text(&span["text"][0]["text"]);
            let value = &line[column("column_start")..column("column_end")];
            format!(
                "`{}`",
                value.trim_start_matches('&').trim_start_matches("mut ")
            )
        });
        let is_named = |value: String| notes.iter().any(|it| text(&it["message"]).contains(&value));
        assert!(underlined.any(is_named), "{source}: {errors:#?}");
        assert_eq!(errors_of_spawning(&folder, rewrite), [] as [Value; 0]);
    }
}

fn explain(source: &str) -> Functions {
    Folder::with(&[("a.rs", &format!("{PRELUDE}{source}"))]).explain("a.rs --rustc")
}

#[test]
#[ignore = "runs rustc"]
fn what_is_send_or_may_be_gets_no_note() {
    let functions = explain(
        "async fn moved() { let r = Rc::new(1); drop(r); pause().await }
         async fn bounded<T: Send>(t: T) { pause().await }
         async fn open<T>(t: &Vec<T>, i: impl Iterator) { pause().await }
         async fn item<T: Iterator + Send>(mut t: T) { let i = t.next(); pause().await }
         async fn never<T: Send>(t: Rc<T>) { pause().await }
         trait Flash { async fn erase(&self); }
         async fn wipe<F: Flash + Sync>(flash: &F) { flash.erase().await }
         async fn wipe_all<F: Flash + Sync>(flash: &F) { wipe(flash).await }
         trait Get { type Key; async fn get(&self, key: Self::Key); }
         impl<T: Sync> Get for Vec<T> { type Key = u8; async fn get(&self, key: Self::Key) {} }
         impl Get for u8 { type Key = Rc<u8>; async fn get(&self, key: Self::Key) {} }",
    );
    let send = |name| &functions.get(name)["rustc"]["send"];
    assert_eq!(
        [send("moved"), send("bounded"), send("never")],
        [true, true, false]
    );
    assert_eq!([send("Vec::get"), send("u8::get")], [true, false]);
    let undecided = ["open", "item", "wipe", "wipe_all"];
    assert_eq!(undecided.map(send), [&Value::Null; 4]);
    for name in undecided.into_iter().chain(["moved", "bounded"]) {
        assert_eq!(functions.notes(name, "send"), [] as [&Value; 0]);
    }
}

#[test]
#[ignore = "runs rustc"]
fn two_values_of_one_type_are_both_named() {
    let functions =
        explain("async fn f() { let a = Rc::new(1); let b = Rc::new(2); pause().await }");
    assert_eq!(functions.notes("f", "send").len(), 2);
}

#[test]
#[ignore = "runs rustc"]
fn a_crate_that_spawn_rejects_gets_rustcs_error_and_then_the_note() {
    let (source, parts, ..) = CASES[3];
    let source = format!("{PRELUDE}{source}\nfn main() {{ spawn(async {{ f().await }}) }}");
    let folder = Folder::with(&[crate::MANIFEST, ("src/main.rs", &source)]);
    let (stdout, stderr) = folder.failure("explain main --rustc --format json");
    assert!(stderr.contains("--> src/main.rs:5"), "{stderr}");
    let functions = Functions::parse(&stdout);
    functions.assert_note("main::{async block}", "send", parts);
    assert!(functions.get("main::{async block}").get("rustc").is_none());
}

#[test]
fn without_a_build_a_dropped_guard_gets_a_warning() {
    let (source, _, _, rewrite) = CASES[0];
    let folder = Folder::with(&[("a.rs", source), ("b.rs", rewrite)]);
    folder
        .explain("a.rs")
        .assert_note("f", "send", &["`g`", "rustc may keep it"]);
    assert!(folder.text("explain a.rs").contains("rustc may keep g"));
    assert!(
        folder
            .failure("explain a.rs --deny guard,send")
            .1
            .ends_with("--deny send rejects `f`\n")
    );
    folder.text("explain a.rs --deny guard");
    folder.text("explain b.rs --deny send");
}

#[test]
#[ignore = "runs rustc"]
fn guards_are_found_by_type_and_not_by_name() {
    let functions = explain(
        "fn take() -> MutexGuard<'static, Vec<u8>> { M.lock().unwrap() }
         struct File; impl File { fn read(&self) -> String { String::new() } }
         async fn helper() { let g = take(); pause().await }
         async fn matched() { let g = match L.read() { Ok(g) => g, Err(_) => return }; pause().await }
         async fn arm() { match M.lock() { Ok(g) => pause().await, Err(_) => {} } }
         async fn option() { let maybe = Some(take()); pause().await }
         async fn cell<T>(c: &RefCell<T>) { let b = c.borrow_mut(); pause().await }
         async fn handed() { let g = take(); g.len(); async move { drop(g) }.await }
         async fn named() { let text = File.read(); pause().await }
         async fn lent(g: &mut MutexGuard<'_, u8>) { pause().await; **g = 1 }
         async fn released() { let g = take(); g.len(); drop(g); pause().await }",
    );
    functions.assert_note("helper", "guard", &["`g` is a lock guard"]);
    functions.assert_note("matched", "guard", &["`g`", "RwLockReadGuard"]);
    functions.assert_note("arm", "guard", &["`g`"]);
    functions.assert_note("option", "guard", &["`maybe` can hold"]);
    functions.assert_note("cell", "guard", &["`b` is a `RefCell` guard"]);
    functions.assert_note("handed", "guard", &["`g`"]);
    for name in ["named", "lent", "released"] {
        assert_eq!(functions.notes(name, "guard"), [] as [&Value; 0]);
    }
}
