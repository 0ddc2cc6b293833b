//! rustc's bytes, against `size_of_val`.

use serde_json::json;

use crate::{Folder, Functions, MANIFEST, items, line_of, names, stdout_of, text};

const SAMPLE: &str = include_str!("samples/sizes.rs");

fn sample() -> Folder {
    Folder::with(&[("a.rs", SAMPLE)])
}

#[test]
#[ignore = "runs rustc"]
fn the_bytes_are_those_of_size_of_val_in_either_profile() {
    let folder = Folder::with(&[MANIFEST, ("src/main.rs", SAMPLE)]);
    for profile in ["--profile=dev", "--release"] {
        let printed = stdout_of(folder.command("cargo").args(["run", profile]));
        folder
            .explain(&format!("--rustc {profile}"))
            .assert_sizes(&printed);
    }
}

#[test]
#[ignore = "runs rustc"]
fn each_await_has_types_and_bytes_and_the_reasons_for_a_difference() {
    let functions = sample().explain("a.rs --rustc");
    let point = |name: &str, at: usize| &functions.get(name)["rustc"]["points"][at];
    let sizes = |point: &serde_json::Value, name: &str| {
        let those = items(&point["kept"]).iter().filter(|it| it["name"] == name);
        json!(
            those
                .map(|it| [&it["type"], &it["bytes"]])
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(
        point("checksum", 0)["line"],
        line_of(SAMPLE, "// in checksum")
    );
    assert_eq!(
        sizes(point("checksum", 0), "buffer"),
        json!([["[u8; 16384]", 16384]])
    );
    let awaited = &point("handle", 1)["kept"][0];
    assert_eq!(awaited["role"], "awaited");
    assert_eq!(
        awaited["bytes"],
        functions.get("checksum")["rustc"]["bytes"]
    );
    assert_eq!(
        sizes(point("shadows", 1), "x"),
        json!([
            ["(u8, [u16; 50])", 102],
            ["std::string::String", 24],
            ["[u64; 3]", 24]
        ])
    );
    assert_eq!(point("in_macro", 0)["line"], line_of(SAMPLE, "// here"));

    assert!(text(&point("dropped", 0)["kept"][0]["difference"]).contains("it was borrowed"));
    assert_eq!(functions.get("dropped")["rustc"]["bytes"], 1002);
    assert_eq!(functions.get("scoped")["rustc"]["bytes"], 2);
    assert_eq!(names(&point("scoped", 0)["kept"]), ["(awaited)"]);

    let line = format!("across line {}", line_of(SAMPLE, "// in checksum"));
    sample().explain("a.rs handle --rustc").assert_note(
        "handle",
        "size",
        &["awaits `checksum`, which holds `buffer`", &line],
    );
    assert!(functions.notes("boxed", "size").is_empty());
}

#[test]
#[ignore = "runs rustc"]
fn a_variable_that_only_our_frame_keeps_gets_a_reason_and_no_note() {
    let source = "fn make() -> u8 { 1 }\nasync fn f() { let small = make(); async {}.await }";
    let folder = Folder::with(&[("a.rs", source)]);
    assert_eq!(folder.explain("a.rs").get("f")["guessed"], true);
    let functions = folder.explain("a.rs --rustc");
    assert_eq!(
        names(&functions.get("f")["rustc"]["points"][0]["not_kept"]),
        ["small"]
    );
    assert_eq!(functions.get("f")["notes"], json!([]));
}

#[test]
#[ignore = "runs rustc"]
fn a_difference_gets_the_reason_that_holds() {
    let source = "struct Job(String); impl Job { async fn run(self, _: &str, _: usize) {} }
        async fn f(maybe: Option<Job>) {
            let job = match maybe { Some(job) => job, None => return };
            let count = \"\".len();
            job.run(&format!(\"{}\", 1 + 1), std::convert::identity(count)).await
        }";
    let functions = Folder::with(&[("a.rs", source)]).explain("a.rs f --rustc");
    let point = &functions.get("f")["rustc"]["points"][0];
    let difference = |list: &str, key: &str, value: &str| {
        let found = items(&point[list]).iter().find(|it| it[key] == value);
        &found.unwrap_or_else(|| panic!("{point:#}"))["difference"]
    };
    assert!(text(difference("kept", "name", "maybe")).contains("only its parts were moved"));
    assert!(text(difference("not_kept", "name", "job")).contains("taken by value"));
    assert!(difference("kept", "type", "std::string::String").is_null());
    let dropped = &functions.get("f")["points"][0]["dropped_on_cancel"];
    assert_eq!(names(dropped), ["job", "temporary"]);
    assert_eq!(dropped[0]["moved_into_awaited"], true);
}

#[test]
#[ignore = "runs rustc"]
fn without_a_build_it_warns_of_what_rustc_does_keep() {
    let folder = sample();
    let (guessed, known) = (folder.explain("a.rs"), folder.explain("a.rs --rustc"));
    for (function, variable) in [
        ("checksum", "buffer"),
        ("dropped", "big"),
        ("inner::handle", "text"),
    ] {
        assert_eq!(
            guessed.get(function)["points"][0]["rustc_may_keep"],
            json!([variable])
        );
        assert!(names(&known.get(function)["rustc"]["points"][0]["kept"]).contains(&variable));
    }
    assert_eq!(
        guessed.get("scoped")["points"][0]["rustc_may_keep"],
        json!([])
    );
    guessed.assert_note("checksum", "size", &["`buffer`"]);
}

#[test]
#[ignore = "runs rustc"]
fn max_bytes_fails_a_build() {
    let folder = sample();
    let (ranking, error) = folder.failure("explain a.rs --max-bytes 2000");
    assert!(
        error.contains("--max-bytes 2000 rejects `checksum` and `handle`\n"),
        "{error}"
    );
    let first = ranking
        .split("The largest futures")
        .nth(1)
        .unwrap()
        .lines()
        .nth(1);
    assert!(first.unwrap().contains(" handle "), "{ranking}");
    folder.text("explain a.rs dropped --max-bytes 1002");
    folder.failure("explain a.rs dropped --max-bytes 1001");
}

#[test]
#[ignore = "runs rustc"]
fn the_layout_is_an_enum_that_names_its_instance() {
    let expanded = sample().text("expand a.rs --rustc");
    let file = syn::parse_file(&expanded).unwrap();
    let variants = file.items.iter().find_map(|item| match item {
        syn::Item::Enum(it) if it.ident == "ShadowsFuture" => Some(&it.variants),
        _ => None,
    });
    let variants: Vec<_> = variants
        .unwrap()
        .iter()
        .map(|it| it.ident.to_string())
        .collect();
    assert_eq!(
        variants,
        ["Unresumed", "Suspend0", "Suspend1", "Returned", "Panicked"]
    );
    for part in [
        "buffer: [u8; 16384], // 16,384 bytes",
        "`generic<u64, 9, char>`, the largest of 2 instances",
        "has no instance in this build, so it has no size.\nenum UnusedFuture",
    ] {
        assert!(expanded.contains(part), "{expanded}");
    }
}

#[test]
#[ignore = "runs rustc"]
fn a_file_saved_on_windows_gives_the_same_result() {
    let clean = SAMPLE.replace("\r\n", "\n");
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let [clean, saved] = [clean, saved].map(|text| Folder::with(&[("a.rs", &text)]));
    assert_eq!(
        saved.text("explain a.rs --rustc"),
        clean.text("explain a.rs --rustc")
    );
}

#[test]
#[ignore = "runs rustc"]
fn a_package_is_built_as_cargo_builds_it_and_stays_untouched() {
    let library =
        "mod a;\npub use a::wrap;\n#[doc = include_str!(\"../../notes.txt\")]\npub struct S;";
    let module = "include!(concat!(env!(\"OUT_DIR\"), \"/n.rs\"));\n\
        pub async fn wrap<T>(t: T) -> (T, [u8; N]) { let all = [0; N]; async {}.await; (t, all) }";
    let script = "fn main() { std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/n.rs\", \
        format!(\"const N: usize = {};\", if cfg!(feature = \"big\") { 900 } else { 9 })).unwrap() }";
    let program = "fn main() { println!(\"a::wrap {}\", size_of_val(&shop::wrap(1u64))) }";
    let folder = Folder::with(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['shop']\nresolver = '3'",
        ),
        ("notes.txt", "Notes"),
        (
            "shop/Cargo.toml",
            &format!("{}[features]\nbig = []", MANIFEST.1),
        ),
        ("shop/build.rs", script),
        ("shop/src/lib.rs", library),
        ("shop/src/a.rs", module),
        ("shop/src/main.rs", program),
    ]);
    // The third time cargo has nothing to do, and the answer must be the first one again.
    for features in ["--features=", "--features=big", "--features="] {
        let printed = stdout_of(folder.command("cargo").args(["run", features]));
        folder
            .explain(&format!("--rustc {features}"))
            .assert_sizes(&printed);
    }
    folder.write("shop/src/main.rs", &program.replace("1u64", "[1u64; 7]"));
    let printed = stdout_of(folder.command("cargo").arg("run"));
    folder
        .explain("shop/src/a.rs --rustc")
        .assert_sizes(&printed.replace("a::", ""));
    assert_eq!(
        std::fs::read_to_string(folder.path.join("shop/src/a.rs")).unwrap(),
        module
    );
    assert!(folder.path.join("target/unawait/debug").is_dir());
}

#[test]
#[ignore = "runs rustc"]
fn tests_and_examples_are_built_when_they_are_named() {
    let future = |name: &str| format!("async fn {name}(n: u64) -> u64 {{ async {{}}.await; n }}");
    let folder = Folder::with(&[
        MANIFEST,
        ("src/lib.rs", &format!("#[cfg(test)] {}", future("unit"))),
        (
            "examples/demo.rs",
            &format!("{} fn main() {{}}", future("demo")),
        ),
    ]);
    let sized = |functions: Functions, name| functions.get(name)["rustc"]["bytes"].is_u64();
    assert!(sized(folder.explain("examples/demo.rs --rustc"), "demo"));
    assert!(sized(folder.explain("--tests --rustc"), "unit"));
    assert!(!sized(folder.explain("src/lib.rs --rustc"), "unit"));
}

#[test]
#[ignore = "runs rustc"]
fn a_project_can_be_moved_with_its_target_folder() {
    let mut folder = Folder::with(&[MANIFEST, ("src/lib.rs", "pub async fn f(n: u8) {}")]);
    let before = folder.text("explain --rustc");
    let moved = folder.path.with_file_name("moved");
    std::fs::rename(&folder.path, &moved).unwrap();
    folder.path = moved;
    assert_eq!(folder.text("explain --rustc"), before);
}

#[test]
#[ignore = "runs rustc"]
fn a_future_of_many_small_values_is_one_note_with_its_callers() {
    let values: String = (0..20)
        .map(|n| format!("let v{n} = [0u8; 60]; v{n}.len();"))
        .collect();
    let source = format!(
        "async fn many() {{ {values} async {{}}.await }}
         async fn inner() {{ many().await }} async fn outer() {{ inner().await }}"
    );
    let functions = Folder::with(&[("a.rs", &source)]).explain("a.rs --rustc");
    let callers = &functions.notes("many", "size")[0]["callers"];
    assert_eq!(names(callers), ["inner", "outer"]);
}
