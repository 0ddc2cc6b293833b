//! A crate that does not compile, and a compiler whose output has changed.

use crate::{Folder, Functions, MANIFEST};

#[test]
#[ignore = "runs rustc"]
fn a_crate_that_does_not_compile_gets_rustcs_errors_and_what_needs_no_types() {
    let source = "async fn f() { let g = M.lock().unwrap(); missing().await }";
    let folder = Folder::with(&[MANIFEST, ("src/lib.rs", source)]);
    let (stdout, stderr) = folder.failure("explain --rustc --format json");
    assert!(
        stderr.contains("error[E0425]") && stderr.contains("the build failed"),
        "{stderr}"
    );
    let functions = Functions::parse(&stdout);
    functions.assert_note("f", "guard", &["`g` looks like"]);
    assert!(functions.get("f").get("rustc").is_none());
    assert_eq!(folder.failure("expand src/lib.rs f --rustc").0, "");
}

#[test]
#[ignore = "runs rustc"]
#[cfg(unix)]
fn output_that_is_not_understood_gives_no_figure() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::with(&[(
        "a.rs",
        "async fn f(n: u8) -> u8 { f2().await; n } async fn f2() {}",
    )]);
    let version = crate::stdout_of(folder.command("rustc").arg("--version"));
    for (index, change) in [
        r#"rustc "$@" | sed 's/ bytes/ octets/'"#,
        r#"rustc "$@" | sed 's/Suspend0/Waiting0/'"#,
        r#"rustc "$@" | sed '/local /d'"#,
        r#"rustc "$@" | sed 's/print-type-size/layout/'"#,
        r#"rustc "$@" -Zdump-mir=nothing"#,
        r#"rustc "$@" -Zmir-include-spans=off"#,
        r#"rustc "$@" -Zno-such-flag"#,
    ]
    .iter()
    .enumerate()
    {
        // A shell writes the script: a file that this process has just had open may not be run.
        let script =
            format!("#!/bin/sh\ncase \"$*\" in *-Zprint*) {change};; *) rustc \"$@\";; esac\n");
        let compiler = folder.path.join(format!("rustc-{index}"));
        let write = ["-c", r#"printf %s "$1" > "$2""#, "sh", &script];
        crate::stdout_of(folder.command("sh").args(write).arg(&compiler));
        std::fs::set_permissions(&compiler, PermissionsExt::from_mode(0o755)).unwrap();

        let mut command = folder.unawait("explain a.rs --rustc --format json");
        let (stdout, stderr) = crate::failure_of(command.env("RUSTC", compiler));
        let message = format!("the output of {} is not understood", version.trim());
        assert!(stderr.contains(&message), "{change}: {stderr}");
        assert!(!stdout.contains("\"bytes\""), "{stdout}");
    }
}
