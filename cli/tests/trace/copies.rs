//! A program without the attribute is traced in a copy, which leaves nothing behind.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::programs::{run, write};
use crate::rounds::exits;
use crate::{events, fail, of_kind, succeed, tests, text, trace};

/// Traces a file of `lone/`, with its `async fn`s changed to `start`.
fn lone(name: &str, start: &str, options: &[&str]) -> (tempfile::TempDir, Value) {
    let folder = tempfile::tempdir().unwrap();
    let source = fs::read_to_string(tests().join("lone").join(name)).unwrap();
    let (helpers, main) = source.split_at(source.find("#[tokio::main").unwrap_or(0));
    let source = helpers.replace("async fn", start) + main;
    write(folder.path(), &[(name, &source)]);
    let (_, trace) = run(folder.path(), &[&[name], options].concat());
    assert_eq!(trace["files"][name], source);
    (folder, trace)
}

/// The name of each task, with how many slices it has in the Chrome format.
fn turns(folder: &Path) -> BTreeMap<String, usize> {
    succeed(trace(folder).args(["--from=trace.json", "--format=chrome", "-o", "chrome"]));
    let chrome: Value = serde_json::from_slice(&fs::read(folder.join("chrome")).unwrap()).unwrap();
    let (mut open, mut turns) = (0, BTreeMap::new());
    for event in chrome["traceEvents"].as_array().unwrap() {
        if event["ph"] == "B" && open == 0 {
            *turns.entry(text(&event["name"]).to_owned()).or_default() += 1;
        }
        open += i32::from(event["ph"] == "B") - i32::from(event["ph"] == "E");
    }
    turns
}

fn called(trace: &Value) -> Vec<&str> {
    Vec::from_iter(of_kind(trace, "call").map(|call| text(&call["function"])))
}

#[test]
fn a_first_program_has_its_rounds_and_its_result() {
    let (_, trace) = lone("scores.rs", "", &[]);
    let round = |score| ("round * 10", score);
    let expected = [round("10"), round("20"), round("30"), ("total", "60")];
    assert_eq!(exits(&trace), expected);
}

#[test]
fn an_exit_in_a_macro_has_its_line() {
    let (_, trace) = lone("macros.rs", "", &[]);
    let expected = [
        ("first?,", "None"),
        ("second?", "None"),
        ("assert!(third? > 0);", "None"),
        ("let _ = vec![fourth?; 2];", "None"),
        ("Some(())", "Some(())"),
    ];
    assert_eq!(exits(&trace), expected);
}

#[test]
fn a_task_of_tokio_is_one_task_and_a_poll_is_one_turn() {
    let annotated = "#[unawait::suspend] async fn";
    for (start, options, has_main) in [
        ("async fn", &[][..], true),
        (annotated, &[], false),
        (annotated, &["--all"], true),
    ] {
        let (folder, trace) = lone("two_tasks.rs", start, options);
        assert_eq!(called(&trace).contains(&"main"), has_main);
        assert_eq!(of_kind(&trace, "cancel").count(), 0);
        let polls = |task| {
            of_kind(&trace, "resume")
                .filter(|it| it["task"] == task)
                .count()
        };
        let turns = turns(folder.path());
        assert_eq!(turns.len(), 3, "{turns:?}");
        // The first poll, and one after each of three sleeps. A busy machine may add a full channel.
        assert!(polls(2) >= 4);
        assert_eq!(turns["task async block #2"], polls(2));
        assert_eq!(turns["task async block #3"], polls(3));
    }
}

#[test]
fn a_join_has_its_outputs_and_a_select_its_winner() {
    let (_, trace) = lone("combinators.rs", "", &[]);
    let outputs = of_kind(&trace, "enter").filter(|it| it["frame"] == 0);
    let outputs = outputs.filter_map(|it| Some((it["branch"].as_u64(), it["gave"].as_str()?)));
    let expected = [
        (None, "(1, 'a')"),
        (Some(12), "Some(1)"),
        (Some(11), "<Secret>"),
        (Some(13), "()"),
    ];
    assert_eq!(Vec::from_iter(outputs), expected);
}

/// Its clock is virtual, so the polls can be counted by hand.
#[test]
fn a_watched_task_has_its_name_and_as_many_turns_as_polls() {
    let (folder, trace) = lone("watched.rs", "", &[]);
    let turns = turns(folder.path());
    assert_eq!(
        (turns["task session"], turns["task async block #2"]),
        (3, 3)
    );
    assert!(events(&trace).iter().any(|it| it["namesake"] == 2));
}

/// A machine would drop `last` before the last block drops `pair.0`, so that block gets none.
#[test]
fn a_block_has_a_frame_and_drops_its_captures_as_it_did() {
    let (_, trace) = lone("blocks.rs", "", &[]);
    let printed = events(&trace)
        .iter()
        .filter_map(|it| it["printed"].as_str());
    assert_eq!(
        String::from_iter(printed),
        "b a b a taken first second end left "
    );
    assert_eq!(called(&trace), ["async_block"; 2]);
    assert_eq!(trace["functions"][0]["name"], "main::{async block}");
    assert!(text(&trace["plain"][0]["why"]).starts_with("`last` would be dropped before"));
}

#[test]
fn a_block_that_borrows_has_a_frame_and_does_what_it_did() {
    let (_, trace) = lone("borrows.rs", "", &[]);
    let printed = events(&trace)
        .iter()
        .filter_map(|it| it["printed"].as_str());
    assert_eq!(
        String::from_iter(printed),
        "Ada Till { sales: [2, 5, 2], total: 7 }\npaid 5 [2, 5] [2, 3]\n"
    );
    let blocks = called(&trace).into_iter().filter(|it| *it == "async_block");
    assert_eq!(blocks.count(), 8);
    let plain = trace["plain"].as_array().unwrap();
    assert_eq!(Vec::from_iter(plain.iter().map(|it| &it["line"])), [60]);
    assert!(exits(&trace).contains(&("digits.len() as u32", "1")));
    assert!(exits(&trace).contains(&("receipt", "\"paid\"")));
}

/// The package calls unawait by another name, and its library does not depend on it.
#[test]
fn what_a_program_writes_in_its_package_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().canonicalize().unwrap().join("my app");
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime");
    let manifest = format!(
        "package = {{ name = 'notes', edition = '2021' }}
        dependencies.rt = {{ package = 'unawait', path = {runtime:?} }}
        dependencies.shelf.path = 'shelf'
        [workspace]"
    );
    let main = r#"fn main() {
        let at_run = std::env::var("CARGO_MANIFEST_DIR").unwrap();
        rt::block_on(async { shelf::save(env!("CARGO_MANIFEST_DIR"), &at_run).await })
    }"#;
    let library = r#"pub async fn save(at_build: &str, at_run: &str) {
        std::fs::write(format!("{at_build}/built"), at_build).unwrap();
        std::fs::write(format!("{at_run}/src/run"), at_run).unwrap();
        std::fs::rename(format!("{at_run}/old"), concat!(env!("CARGO_MANIFEST_DIR"), "/new")).unwrap();
    }"#;
    let files = [
        ("Cargo.toml", &*manifest),
        ("old", "moved"),
        ("src/main.rs", main),
        (
            "shelf/Cargo.toml",
            "package = { name = 'shelf', edition = '2021' }",
        ),
        ("shelf/src/lib.rs", library),
    ];
    write(&home, &files);
    let (_, trace) = run(&home, &[]);
    assert_eq!(called(&trace), ["async_block", "save"]);
    let written =
        ["built", "src/run", "shelf/new"].map(|it| fs::read_to_string(home.join(it)).unwrap());
    let path = home.to_str().unwrap();
    assert_eq!(written, [path, path, "moved"]);
}

#[test]
fn a_workspace_is_copied_with_its_libraries_and_what_is_refused_stays_plain() {
    let folder = tempfile::tempdir().unwrap();
    let main = "fn main() { print!(\"{} {}\", shop::run(order()), include_str!(\"../note\")) }
        async fn order() -> u32 { shop::stock::count().await + shop::stock::mistaken().await }";
    let library = "pub mod stock;
        pub fn run<F: Future>(future: F) -> F::Output {
            let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
            let std::task::Poll::Ready(output) = std::pin::pin!(future).poll(context) else { panic!() };
            output
        }";
    // `String` is taken for std's, so rustc refuses the second function with the attribute.
    let stock = "pub async fn count() -> u32 { outside::FORTY }
        pub async fn mistaken() -> u32 {
            let loud: String = String;
            count().await - 38
        }
        struct String;
        impl Drop for String { fn drop(&mut self) {} }";
    let package = |name, rest| format!("package = {{ name = '{name}', edition = '2024' }}\n{rest}");
    let app = package("app", "dependencies.shop.path = 'shop'\n[workspace]");
    let shop = package("shop", "dependencies.outside.path = '../../outside'");
    let files = [
        ("app/Cargo.toml", &*app),
        ("app/note", "left"),
        ("app/src/main.rs", main),
        ("app/shop/Cargo.toml", &shop),
        ("app/shop/src/lib.rs", library),
        ("app/shop/src/stock.rs", stock),
        ("outside/Cargo.toml", &package("outside", "")),
        ("outside/src/lib.rs", "pub const FORTY: u32 = 40;"),
    ];
    write(folder.path(), &files);
    let (printed, trace) = run(&folder.path().join("app"), &[]);
    assert_eq!(printed, "42 left");
    assert_eq!(called(&trace), ["order", "count", "count"]);
    assert_eq!(trace["plain"][0]["name"], "stock::mistaken");
    assert_eq!(trace["files"]["shop/src/stock.rs"], stock);
    for (name, text) in files {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
}

#[test]
fn a_program_that_is_wrong_as_written_gets_rustcs_own_error() {
    let folder = tempfile::tempdir().unwrap();
    write(
        folder.path(),
        &[("a.rs", "async fn f() -> u32 { \"one\" }\nfn main() {}")],
    );
    let stderr = fail(crate::programs::command(folder.path()).arg("a.rs"));
    assert_eq!(stderr.matches("error[E0308]").count(), 1, "{stderr}");
    assert!(
        stderr.contains("a.rs:1:23") && !stderr.contains("stays plain"),
        "{stderr}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_copy_and_the_recording_are_private_and_go_with_the_program_at_a_signal() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::fs::PermissionsExt;
    use std::process::{Command, Stdio};

    let [folder, temporary] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let program =
        "fn main() { println!(\"{}\", std::process::id()); loop { std::thread::park() } }";
    write(folder.path(), &[("endless.rs", program)]);
    for signal in ["INT", "TERM"] {
        let mut command = crate::programs::command(folder.path());
        command.arg("endless.rs").env("TMPDIR", temporary.path());
        let mut command = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(command.stdout.take().unwrap()).lines();
        let process = Path::new("/proc").join(lines.next().unwrap().unwrap());
        let modes = || {
            let entries = fs::read_dir(&temporary).unwrap().flatten();
            Vec::from_iter(entries.map(|it| it.metadata().unwrap().permissions().mode() & 0o777))
        };
        assert_eq!((modes(), process.exists()), (vec![0o700; 2], true));
        succeed(Command::new("sh").args(["-c", &format!("kill -{signal} {}", command.id())]));
        assert!(!command.wait().unwrap().success());
        assert_eq!((modes(), process.exists()), (vec![], false));
    }
}
