//! Folders, packages and workspaces, and the blocks and closures in them.

use crate::{Folder, Functions, MANIFEST, names};

fn workspace() -> Folder {
    let features = "[features]\ndefault = ['fast']\nfast = []\nall = ['extra']\nextra = []";
    Folder::with(&[
        ("Cargo.toml", "[workspace]\nmembers = ['shop', 'till']\ndefault-members = ['shop']"),
        ("shop/Cargo.toml", &format!("{}{features}", MANIFEST.1)),
        (
            "shop/src/lib.rs",
            "mod a; mod b { mod c; } #[path = \"odd name.rs\"] mod d; #[cfg(windows)] mod absent;
             #[cfg(feature = \"extra\")] mod extra; #[cfg(not(feature = \"fast\"))] async fn slow() {}
             #[cfg(test)] mod tests { async fn unit() {} }",
        ),
        ("shop/src/a.rs", "mod deep;\nasync fn run() {}"),
        ("shop/src/a/deep/mod.rs", "impl Cart { async fn pay(&self) {} }"),
        ("shop/src/b/c.rs", "async fn run() {}"),
        ("shop/src/odd name.rs", "async fn größe() {}"),
        ("shop/src/extra.rs", "async fn more() {}"),
        ("shop/src/unused.rs", "async fn stray() {}"),
        ("shop/examples/demo.rs", "async fn demo() {}"),
        ("till/Cargo.toml", "[package]\nname = 'till'\nedition = '2018'"),
        ("till/src/main.rs", "async fn ring() {}"),
    ])
}

#[test]
fn modules_are_followed_and_cargos_flags_choose() {
    let folder = workspace();
    let found = |arguments| folder.explain(arguments).names().join(" ");
    let usual = "a::run a::deep::Cart::pay b::c::run d::größe";
    assert_eq!(found(""), usual);
    assert_eq!(found("shop/Cargo.toml"), usual);
    assert_eq!(found("--workspace"), format!("{usual} ring"));
    assert_eq!(found("--workspace --exclude shop"), "ring");
    assert_eq!(found("-p till"), "ring");
    assert_eq!(found("till"), "ring");
    assert_eq!(found("-F all"), format!("{usual} extra::more"));
    assert_eq!(found("--no-default-features"), format!("slow {usual}"));
    assert_eq!(found("--tests"), format!("tests::unit {usual}"));
    assert_eq!(found("--example demo"), "demo");
    assert_eq!(found("shop/examples"), "demo");
    assert_eq!(found("shop/src/b"), "b::c::run");
    assert_eq!(found("shop/src/a.rs"), "run");
}

#[test]
fn a_name_is_found_in_any_file() {
    let folder = workspace();
    let found = |arguments| folder.explain(arguments).names().join(" ");
    assert_eq!(found("run"), "a::run b::c::run");
    assert_eq!(found(". crate::a::run"), "a::run");
    assert_eq!(found("src/a.rs:2"), "a::run");
    let file = folder.explain("shop Cart::pay").0[0]["file"].clone();
    assert_eq!(
        std::path::Path::new(crate::text(&file)),
        std::path::Path::new("shop/src/a/deep/mod.rs")
    );
    let (_, error) = folder.failure("explain pya");
    assert!(
        error.contains("no async fn named `pya`; did you mean:\n  a::deep::Cart::pay (shop"),
        "{error}"
    );
}

#[test]
fn a_wrong_flag_gets_the_choices() {
    let folder = workspace();
    let error = |arguments| folder.failure(arguments).1;
    assert_eq!(
        error("explain -p til"),
        "error: there is no package `til`; choose from: shop, till\n"
    );
    assert_eq!(
        error("explain --bin x"),
        "error: there is no binary `x`, nor any other\n"
    );
    assert!(error("explain -F fsat").starts_with("error: there is no feature `fsat`"));
}

#[test]
fn a_bad_file_does_not_hide_the_others() {
    let folder = Folder::with(&[
        MANIFEST,
        (
            "src/lib.rs",
            "mod broken;\nmod missing;\n#[path = \"lib.rs\"] mod again;\nasync fn good() {}",
        ),
        ("src/broken.rs", "fn f( {"),
    ]);
    let (stdout, stderr) = folder.failure("explain --format json");
    assert_eq!(Functions::parse(&stdout).names(), ["good"]);
    assert!(
        stderr.contains("lib.rs:2:5: this module has no file") && stderr.contains("broken.rs:1:"),
        "{stderr}"
    );
}

#[test]
fn a_folder_without_a_package_is_read_file_by_file() {
    let folder = Folder::with(&[
        ("a.rs", "async fn a() {}"),
        ("x/b.rs", "async fn b() {}"),
        ("target/c.rs", "async fn c() {}"),
    ]);
    assert_eq!(folder.explain(".").names(), ["a", "b"]);
    assert!(
        folder
            .failure("explain --rustc")
            .1
            .contains("needs something to build")
    );
}

#[test]
fn a_large_crate_gets_a_ranked_summary() {
    let quiet: String = (0..200)
        .map(|n| format!("async fn f{n}() {{ g().await }}\n"))
        .collect();
    let source = quiet + "async fn busy() { let g = M.lock().unwrap(); h().await }";
    let folder = Folder::with(&[MANIFEST, ("src/lib.rs", &source)]);
    let summary = folder.text("explain");
    assert!(
        summary.lines().count() < 30 && summary.contains("`g` looks like a lock guard"),
        "{summary}"
    );
    assert!(
        summary.contains("across one await:\n  1  busy"),
        "{summary}"
    );
    assert_eq!(
        folder
            .text("explain --full")
            .matches("has 1 suspension point")
            .count(),
        201
    );
}

#[test]
fn blocks_and_closures_are_explained_with_their_captures() {
    let source = "fn main() {
        let (socket, unused, name) = open();
        spawn(async move { let unused = 1; pause().await; println!(\"{name}\"); socket.close(unused) });
        each(async |item| { pause().await; item.show(&name) });
    }
    impl S { fn start(self) { spawn(async move { pause().await; self.stop() }) } }";
    let folder = Folder::with(&[("a.rs", source)]);
    let functions = folder.explain("a.rs main");
    let kept = |functions: &Functions, name| {
        names(&functions.get(name)["points"][0]["variables"]).join(" ")
    };
    assert_eq!(
        kept(&functions, "main::{async block}"),
        "socket name unused"
    );
    assert_eq!(kept(&functions, "main::{async closure}"), "name item");
    assert_eq!(
        kept(&folder.explain("a.rs 6"), "S::start::{async block}"),
        "self"
    );
}
