//! The command destroys no file.

use std::fs;

use tempfile::TempDir;

use crate::{fail, tests, trace};

/// A folder that holds the stored trace as `saved.json`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("saved.json");
    fs::copy(tests().join("version-1.json"), saved).unwrap();
    folder
}

#[test]
fn neither_the_input_nor_a_source_file_is_overwritten() {
    let folder = folder();
    fs::write(folder.path().join("main.rs"), "fn main() {}").unwrap();
    for (output, why) in [("./saved.json", "the input"), ("main.rs", "a Rust source")] {
        let before = fs::read(folder.path().join(output)).unwrap();
        let arguments = ["--from", "saved.json", "--format", "chrome", "-o", output];
        let stderr = fail(trace(folder.path()).args(arguments));
        assert!(stderr.contains(&format!("cannot write {output}: it is {why}")));
        assert_eq!(fs::read(folder.path().join(output)).unwrap(), before);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let folder = folder();
    let page = folder.path().join("trace.html");
    fs::write(&page, "the old page").unwrap();
    // A limit on the size of files stands for a disk that fills up.
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" trace --from saved.json"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_cargo-unawait")]);
    let stderr = fail(shell.current_dir(&folder));
    assert!(stderr.contains("cannot write trace.html"), "{stderr}");
    assert_eq!(fs::read_to_string(page).unwrap(), "the old page");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder();
    let [link, page] = ["trace.html", "page.html"].map(|name| folder.path().join(name));
    fs::write(&page, "the old page").unwrap();
    fs::set_permissions(&page, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&page, &link).unwrap();
    crate::succeed(trace(folder.path()).args(["--from", "saved.json"]));
    assert!(link.is_symlink());
    assert!(fs::read_to_string(&page).unwrap().starts_with("<!doctype"));
    assert_eq!(page.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
