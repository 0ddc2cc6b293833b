//! As a gate: nothing passes unseen, the figures are those of the user's build, and a note can be allowed.

use cargo_metadata::Message;
use cargo_metadata::diagnostic::DiagnosticLevel;

use crate::{Folder, Functions, MANIFEST, stdout_of};

const HOLD: &str =
    "(m: &std::sync::Mutex<u8>) { let g = m.lock().unwrap(); async {}.await; drop(g) }";
const LARGE: &str =
    "{ let b = [1u8; N]; std::future::ready(()).await; std::hint::black_box(&b)[0] }";

fn library(source: &str) -> Folder {
    Folder::with(&[MANIFEST, ("src/lib.rs", source)])
}

#[test]
fn items_are_read_wherever_they_stand() {
    let folder = library(
        r#"cfg_if::cfg_if! {
            if #[cfg(test)] { async fn no() {} } else if #[cfg(unix)] { mod unix; } else { async fn other() {} }
        }
        cfg_select! { test => { async fn no() {} } _ => { async fn selected() {} } }
        impl S { when! { unix => { async fn method(&self) {} } } }
        #[cfg(false)] mod absent; #[cfg(all(true, not(true)))] async fn no() {}
        #[cfg_attr(unix, path = "u.rs")] #[cfg_attr(windows, path = "w.rs")] mod sys;
        use std::fs; include!("more/included.rs"); mod outer;"#,
    );
    for name in ["unix", "u", "w", "x/leaf"] {
        folder.write(&format!("src/{name}.rs"), "async fn f() {}");
    }
    folder.write(
        "src/more/included.rs",
        "async fn included() { fs::read(P); }",
    );
    folder.write("src/outer.rs", "#[path = \"x\"] mod inner { mod leaf; }");
    let functions = folder.explain("");
    assert_eq!(
        functions.names().join(" "),
        "other selected S::method unix::f sys::f sys::f included outer::inner::leaf::f"
    );
    functions.assert_note("included", "blocking", &["std::fs::read"]);
}

#[test]
#[cfg(unix)]
fn links_are_followed() {
    let folder = Folder::with(&[
        ("real.rs", "async fn a() {}"),
        ("code/b.rs", "async fn b() {}"),
    ]);
    for (target, name) in [("../real.rs", "code/a.rs"), (".", "code/again")] {
        std::os::unix::fs::symlink(target, folder.path.join(name)).unwrap();
    }
    assert_eq!(folder.explain("code").names(), ["a", "b"]);
    std::os::unix::fs::symlink("gone.rs", folder.path.join("code/c.rs")).unwrap();
    assert!(folder.failure("explain code").1.contains("c.rs"));
    folder.text("explain code --allow-unjudged");
}

#[test]
fn what_is_not_read_fails_a_gate_unless_it_is_allowed() {
    for unread in [
        "macro_rules! make { ($name:ident) => { async fn $name() {} } }",
        "include!(concat!(env!(\"OUT_DIR\"), \"/x.rs\"));",
        "macro_rules! hold { ($m:ident) => { let g = $m.lock(); pause().await } }",
        "async fn f() { include!(\"steps.rs\") }",
        "routes! { get / => |request| serve(request).await }",
    ] {
        let folder = library(unread);
        folder.text("explain");
        let (stdout, stderr) = folder.failure("explain --deny guard");
        assert!(stdout.contains("is not judged for guard"), "{stdout}");
        assert!(stderr.contains("cannot judge src"), "{stderr}");
        assert!(
            folder
                .text("explain --deny guard --allow-unjudged")
                .contains("not judged")
        );
        library(&format!("// unawait: allow(unjudged) read\n{unread}"))
            .text("explain --deny guard");
    }
}

#[test]
fn a_note_is_allowed_at_its_place_or_at_its_cause() {
    let gate = "explain --deny guard,blocking,allowance";
    let sleep = "std::thread::sleep(D);";
    for source in [
        format!("// unawait: allow(guard) one thread\n#[inline]\nasync fn f<A, B>\n{HOLD}"),
        format!("async fn f() {{\n{sleep} // unawait: allow(blocking) short\n}}"),
        format!("async fn f() {{ g() }}\nfn g() {{\n// unawait: allow(blocking) short\n{sleep} }}"),
        format!(
            "#[expect(clippy::await_holding_lock, reason = \"x\")]\nimpl S {{\nasync fn f{HOLD} }}"
        ),
        "#![allow(clippy::await_holding_lock)]\nmod inner;".to_owned(),
        "#[cfg(test)] async fn f() {\ng(); // unawait: allow(blocking) a test\n}".to_owned(),
    ] {
        let folder = library(&source);
        folder.write("src/inner.rs", &format!("async fn f{HOLD}"));
        folder.text(gate);
    }
    for (source, said) in [
        (
            format!("// unawait: allow(guard)\nasync fn f{HOLD}"),
            "gives no reason",
        ),
        (
            format!("// unawait: allow(gaurd) x\nasync fn f{HOLD}"),
            "names no kind",
        ),
        (
            "// unawait: allow(guard) x\nasync fn f() {}".to_owned(),
            "covers no note",
        ),
        (
            format!("async fn f() {{\n// unawait: allow(blocking) x\n{sleep}\n{sleep} }}"),
            "line 4",
        ),
        (
            format!("async fn f() {{ g(\"// unawait: allow(blocking) x\"); {sleep} }}"),
            "blocks",
        ),
        (
            format!("#[allow(clippy::await_holding_refcell_ref)] async fn f{HOLD}"),
            "lock guard",
        ),
        (
            format!("#[deny(clippy::await_holding_lock)] async fn f{HOLD}"),
            "lock guard",
        ),
    ] {
        let (stdout, _) = library(&source).failure(gate);
        assert!(stdout.contains(said), "{source}: {stdout}");
    }
}

#[test]
fn the_messages_are_cargos_and_point_to_the_bytes_on_the_disk() {
    let source = format!("\u{feff}// é\r\n\r\nasync fn größe{HOLD}");
    let (stdout, _) = library(&source).failure("explain --message-format json --deny guard");
    let messages = Vec::from_iter(Message::parse_stream(stdout.as_bytes()).flatten());
    let [Message::CompilerMessage(it), Message::BuildFinished(end)] = &messages[..] else {
        panic!("{stdout}")
    };
    let span = &it.message.spans[0];
    assert_eq!(
        &source[span.byte_start as usize..span.byte_end as usize],
        "g"
    );
    assert_eq!(
        std::path::Path::new(&span.file_name),
        std::path::Path::new("src/lib.rs")
    );
    assert_eq!((span.line_start, &*it.target.name), (3, "shop"));
    assert_eq!(
        (it.message.level, end.success),
        (DiagnosticLevel::Error, false)
    );
}

#[test]
fn patterns_choose_packages_and_a_sibling_switches_features_on() {
    let package = |name, rest| format!("[package]\nname = '{name}'\nedition = '2024'\n{rest}");
    let user = "[dependencies]\nutil.path = '../util'\n[features]\nall = ['util/big']";
    let folder = Folder::with(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['svc-a', 'util']\nresolver = '3'",
        ),
        ("svc-a/Cargo.toml", &package("svc-a", user)),
        ("svc-a/src/lib.rs", "async fn a() { util::nap() }"),
        ("util/Cargo.toml", &package("util", "[features]\nbig = []")),
        (
            "util/src/lib.rs",
            "pub fn nap() { std::thread::sleep(D) } async fn u() {} #[cfg(feature = \"big\")] async fn big() {}",
        ),
    ]);
    let found = |arguments| folder.explain(arguments).names().join(" ");
    assert_eq!(found("-p svc-*"), "a");
    assert_eq!(found("--workspace --exclude svc-?"), "u");
    assert_eq!(found("--workspace"), "a u");
    assert_eq!(found("--workspace -F all"), "a u big");
    (folder.explain("-p svc-a")).assert_note("a", "blocking", &["`nap`"]);
    let (_, error) = folder.failure("explain --workspace --exclude * --deny guard");
    assert!(error.contains("choose no target"), "{error}");
}

#[test]
fn a_glob_brings_only_what_its_module_has() {
    let folder =
        library("use std::{fs, thread::sleep}; mod near; mod far; fn load() { fs::read(P); }");
    folder.write(
        "src/near.rs",
        "use super::*; fn sleep() {} async fn own() { sleep() }
         async fn imported() { fs::write(P, B); } async fn declared() { load() }",
    );
    folder.write("src/far.rs", "use other::*; async fn f() { load() }");
    let functions = folder.explain("");
    let names = ["near::own", "near::imported", "near::declared", "far::f"];
    let counts = names.map(|it| functions.notes(it, "blocking").len());
    assert_eq!(counts, [0, 1, 1, 0]);
}

#[test]
#[ignore = "runs rustc"]
fn every_future_that_rustc_lists_is_judged_or_listed() {
    let folder = library(&format!(
        "const N: usize = 5000; pub struct Send; #[cfg(windows)] mod absent;
        macro_rules! make {{ ($a:ident $b:ident) => {{ pub async fn $a() -> u8 {LARGE} pub async fn $b{HOLD} }} }}
        make!(written held);
        pub async fn open<T>(t: T) -> u8 {LARGE}
        pub async fn small<T>(t: T) {{}}
        pub async fn shared() {{ let r = std::rc::Rc::new(1); small(1).await; }}
        pub async fn idle<T>(t: T) {{}}
        pub trait Job {{ async fn run() {{ let r = std::rc::Rc::new(1); small(1).await; }} }}
        macro_rules! one {{ ($item:item) => {{ $item }} }}
        one! {{ pub async fn alone() {{}} }}"
    ));
    let (stdout, _) = folder.failure("explain --max-bytes 4096 --deny send --format json");
    let functions = Functions::parse(&stdout);
    functions.assert_note("open", "size", &["at least 5,00"]);
    functions.assert_note("shared", "send", &["Rc<"]);
    functions.assert_note("Job::run", "send", &["Rc<"]);
    for part in [
        "written()}`, which a macro wrote, is 5,002 bytes",
        "held()}`, which a macro wrote, holds `MutexGuard",
        "`idle` is not judged for size",
        "`alone` is not judged for send",
    ] {
        assert!(stdout.contains(part), "{part}: {stdout}");
    }
    assert!(!stdout.contains("`small` is not judged"), "{stdout}");
}

#[test]
#[ignore = "runs rustc"]
fn the_build_is_the_users_own() {
    let script =
        "fn main() { println!(\"cargo::rustc-env=D={}\", std::env::var(\"DEBUG\").unwrap()) }";
    let source = format!(
        "const N: usize = env!(\"D\").len() + 10 * cfg!(local) as usize + 100 * cfg!(feature = \"big\") as usize;
         pub async fn fill() -> u8 {LARGE}"
    );
    let app = "[package]\nname = 'app'\nedition = '2024'\n[build-dependencies]\nshop.path = '../shop'\n\
               [dependencies]\nshop = { path = '../shop', features = ['big'] }";
    let folder = Folder::with(&[
        (
            "w/Cargo.toml",
            "[workspace]\nmembers = ['app', 'shop']\nresolver = '3'",
        ),
        ("w/.cargo/config.toml", "build.rustflags = ['--cfg=local']"),
        (
            "w/shop/Cargo.toml",
            &format!("{}[features]\nbig = []", MANIFEST.1),
        ),
        ("w/shop/build.rs", script),
        ("w/shop/src/lib.rs", &source),
        ("w/app/Cargo.toml", app),
        ("w/app/build.rs", "fn main() {}"),
        ("w/app/src/lib.rs", ""),
    ]);
    let mut command = folder.unawait("explain w --workspace --rustc --format json");
    command
        .env_remove("CARGO_PROFILE_DEV_DEBUG")
        .env_remove("RUSTFLAGS");
    Functions::parse(&stdout_of(&mut command)).assert_sizes("fill 116");
}

#[test]
#[cfg(unix)]
fn the_toolchain_is_that_of_the_named_folder() {
    let folder = Folder::with(&[
        ("shop/Cargo.toml", MANIFEST.1),
        ("shop/src/lib.rs", ""),
        ("shop/rust-toolchain.toml", "toolchain.channel = 'theirs'"),
        // Stands for rustup, which obeys this variable before any file.
        (
            "bin/script",
            "#!/bin/sh\necho \"${RUSTUP_TOOLCHAIN:-by file} in ${PWD##*/}\" >&2; exit 1",
        ),
    ]);
    stdout_of(folder.command("install").args(["bin/script", "bin/cargo"]));
    for (source, said) in [("default", "by file in shop"), ("cli", "ours in shop")] {
        let mut command = folder.unawait("explain shop");
        command.env("PATH", folder.path.join("bin"));
        command.envs([
            ("RUSTUP_TOOLCHAIN", "ours"),
            ("RUSTUP_TOOLCHAIN_SOURCE", source),
        ]);
        let (_, error) = crate::failure_of(&mut command);
        assert!(error.contains(said), "{error}");
    }
}

#[test]
#[ignore = "runs rustc"]
fn what_the_user_built_stays() {
    let mut folder = library("pub async fn f() {}");
    folder.write(".cargo/config.toml", "build.build-dir = 'parts'");
    stdout_of(folder.command("cargo").arg("build"));
    let built = |folder: &Folder| {
        let all = walkdir::WalkDir::new(&folder.path)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let paths = all.map(|it| it.path().strip_prefix(&folder.path).unwrap().to_owned());
        Vec::from_iter(paths.filter(|it| !it.starts_with("target/unawait")))
    };
    let before = built(&folder);
    folder.text("explain --rustc --target-dir target");
    // After a move, our own build has to be cleaned away.
    let moved = folder.path.with_file_name("moved");
    std::fs::rename(&folder.path, &moved).unwrap();
    folder.path = moved;
    folder.text("explain --rustc --target-dir target");
    assert_eq!(built(&folder), before);
}

#[test]
#[ignore = "runs rustc"]
fn a_forbidden_type_is_the_one_that_its_path_leads_to() {
    let folder = library(
        "mod inner { pub struct Token<T>(pub T); } pub use inner::Token as Ticket;
         pub async fn own(t: u8) { let t = Ticket(t); async {}.await; drop(t) }
         pub async fn core() { let d = std::time::Duration::ZERO; async {}.await; d.is_zero(); }
         pub async fn other() { let e = std::io::Error::other(\"\"); async {}.await; drop(e) }",
    );
    let list = "['shop::Ticket', { path = 'core::time::Duration' }, 'std::fmt::Error', 'no::Such']";
    folder.write(
        "lints/clippy.toml",
        &format!("await-holding-invalid-types = {list}"),
    );
    folder.write(".cargo/config.toml", "env.CLIPPY_CONF_DIR = 'lints'");
    let functions = folder.explain("--rustc");
    let counts = ["own", "core", "other"].map(|it| functions.notes(it, "guard").len());
    assert_eq!(counts, [1, 1, 0]);
}
