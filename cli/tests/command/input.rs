//! Files as people save them, names as they type them, and where the output goes.

use std::fs;
use std::process::Stdio;

use crate::{Scratch, stdout_of, unawait};

const NAMES: &str = "\
async fn run() {}
impl Client { async fn run(&self) {} async fn connect() {} }
impl<T> Serve for &Server<T> { async fn start(&self) {} }
trait Store { async fn get(&self); async fn put(&self) {} }
mod inner { async fn r#try() { async fn connect() {} } }
cfg_net! { async fn listen() {} }
";

#[test]
fn a_name_is_a_path_or_its_end_or_a_line() {
    let file = Scratch::new(NAMES);
    let found = |name: &str| {
        let json = file.json(&format!("explain a.rs {name}"));
        let functions = json["functions"].as_array().unwrap().iter();
        functions
            .map(|f| f["name"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(found("run"), "run");
    assert_eq!(found("Client::run"), "Client::run");
    assert_eq!(found("Serve::start"), "Server::start");
    assert_eq!(found("put"), "Store::put");
    assert_eq!(found("r#try"), "inner::try");
    assert_eq!(found("connect"), "Client::connect inner::try::connect");
    assert_eq!(found("6"), "listen");
}

#[test]
fn a_wrong_name_gets_the_near_ones() {
    let file = Scratch::new(NAMES);
    assert_eq!(
        file.error("expand a.rs strat"),
        "a.rs has no async fn named `strat`; did you mean:\n  Server::start (line 3)"
    );
    assert_eq!(
        file.error("graph a.rs connect"),
        "a.rs has several async fns named `connect`; give a longer name or a line number:\n  \
         Client::connect (line 2)\n  inner::try::connect (line 5)"
    );
    assert_eq!(
        Scratch::new("async fn f() {}").error("explain a.rs 9"),
        "a.rs has no async fn at line 9; it has:\n  f (line 1)"
    );
    assert_eq!(
        Scratch::new("fn f() {}").error("explain a.rs f"),
        "a.rs has no async fn named `f`, nor any other with a body"
    );
}

#[test]
fn a_bad_file_gets_one_message_with_the_place() {
    let error = |text: &[u8]| Scratch::new(text).error("explain a.rs");
    assert_eq!(
        error(b"fn f() {\n  let x = ;\n}"),
        "a.rs:2:11: expected an expression"
    );
    assert_eq!(error(b"\nfn f() {\n"), "a.rs:2:8: this `{` is never closed");
    assert_eq!(
        error(b"fn f() { ) }"),
        "a.rs:1:10: this `)` closes nothing that is open"
    );
    assert!(error(b"\nstruct").starts_with("a.rs:2: unexpected end of input"));
    assert!(error(b"\n// caf\xe9").starts_with("cannot read a.rs: line 2 is not UTF-8"));
    assert!(error(&vec![b' '; 9 << 20]).ends_with("larger than the limit of 8 MiB"));
    assert!(
        Scratch::new("")
            .error("explain b.rs")
            .starts_with("cannot read b.rs: ")
    );
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [
        ("(", ")"),
        ("{", "}"),
        ("!", ""),
        ("", ".f()"),
        ("", "+1"),
        ("||", ""),
    ] {
        let (open, close) = (open.repeat(100_000), close.repeat(100_000));
        let error = Scratch::new(format!("async fn f() {{ {open}g().await{close} }}"))
            .error("explain a.rs");
        assert!(error.starts_with("a.rs:1:"), "{error}");
    }
}

#[test]
fn a_function_that_cannot_be_compiled_does_not_hide_the_others() {
    let file = Scratch::new("#[suspend(nonsense)]\nasync fn bad() {}\nasync fn good() {}");
    assert!(file.error("explain a.rs").starts_with("a.rs:1:11: "));
    let output = unawait(file.path())
        .args(["explain", "a.rs"])
        .output()
        .unwrap();
    assert!(output.stdout.starts_with(b"good at a.rs:3"));
}

#[test]
fn a_file_saved_on_windows_gives_the_same_result() {
    let clean = include_str!("../samples/shop.rs").replace("\r\n", "\n");
    let saved = Scratch::new(format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    let clean = Scratch::new(clean);
    for view in ["expand a.rs", "explain a.rs", "graph a.rs retry"] {
        assert_eq!(saved.stdout(view), clean.stdout(view));
    }
}

#[test]
fn a_shebang_is_kept() {
    let text = "#!/usr/bin/env café\n#[suspend] async fn f() {} // end";
    let expanded = Scratch::new(text).stdout("expand a.rs");
    assert!(
        expanded.starts_with("#!/usr/bin/env café\n// This expansion")
            && expanded.ends_with("} // end")
    );
}

#[test]
fn the_edition_comes_from_the_manifest() {
    let folder = Scratch::new("");
    let member = folder.path().join("my café");
    fs::create_dir_all(member.join("src")).unwrap();
    let workspace = "[workspace]\nmembers = ['my café']\npackage.edition = '2018'";
    fs::write(folder.path().join("Cargo.toml"), workspace).unwrap();
    fs::write(
        member.join("Cargo.toml"),
        "[package]\nname = 'm'\nedition.workspace = true",
    )
    .unwrap();
    fs::write(member.join("src/lib.rs"), "").unwrap();
    let edition = |more: &[&str]| {
        let arguments = ["explain", "my café/src/lib.rs", "--format=json"];
        let json = stdout_of(unawait(folder.path()).args(arguments).args(more));
        json.parse::<serde_json::Value>().unwrap()["edition"].take()
    };
    assert_eq!(edition(&[]), 2018);
    assert_eq!(edition(&["--edition=2021"]), 2021);
    fs::write(member.join("Cargo.toml"), "[broken").unwrap();
    assert_eq!(edition(&[]), 2024);
}

#[test]
fn colour_needs_a_terminal_or_a_request_and_no_color_wins() {
    let file = Scratch::new("async fn f() { g().await }");
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = unawait(file.path());
        stdout_of(command.args(["explain", "a.rs"]).envs(variables.to_vec())).contains('\u{1b}')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let file = Scratch::new("#[suspend] async fn f() { g().await }");
    for view in [
        "expand a.rs",
        "explain a.rs",
        "explain a.rs --format=json",
        "graph a.rs f",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = unawait(file.path());
        let output = command
            .args(view.split(' '))
            .stdout(Stdio::from(writer))
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
}
