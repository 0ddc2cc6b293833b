//! Runs `cargo unawait trace` on the programs in `scenes/`. `page/test/` drives the page itself.

mod copies;
mod files;
mod programs;
mod rounds;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

#[test]
fn a_run_is_recorded_event_by_event() {
    let trace = record("report", &[]).trace;
    assert_eq!(trace["version"], 1);
    insta::assert_snapshot!(listing(&trace));
}

#[test]
fn a_simulated_run_gives_the_same_trace_each_time() {
    assert_eq!(record("threads", &[]).trace, record("threads", &[]).trace);
}

#[test]
fn each_label_has_its_arm_in_the_machine() {
    let trace = record("report", &[]).trace;
    let functions = trace["functions"].as_array().unwrap();
    let names: Vec<_> = functions.iter().map(|each| &each["name"]).collect();
    assert_eq!(names, ["report", "load", "hog"]);
    let machine: Vec<_> = functions[1]["machine"].as_str().unwrap().lines().collect();
    let arms = functions[1]["arms"].as_object().unwrap();
    assert_eq!(Vec::from_iter(arms.keys()), ["Delay", "Start"]);
    let line = |number: &Value| machine[number.as_u64().unwrap() as usize - 1].trim();
    for (label, lines) in arms {
        assert!(line(&lines[0]).starts_with(&format!("Label::{label} =>")));
        assert!(line(&lines[1]).starts_with('}'));
    }
}

#[test]
fn the_arms_of_the_short_view_are_its_whole_match() {
    let trace = record("report", &[]).trace;
    let short = &trace["functions"][0]["short"];
    let lines = Vec::from_iter(text(&short["machine"]).lines());
    let opening = lines.iter().position(|line| line.starts_with("loop {"));
    let mut before = opening.unwrap() + 1;
    for label in ["Start", "Load", "Timeout"] {
        let [first, last] = [0, 1].map(|at| short["arms"][label][at].as_u64().unwrap() as usize);
        assert_eq!(
            (first, lines[first - 1].trim()),
            (before + 1, &*format!("{label} => {{"))
        );
        before = last;
    }
    assert_eq!(lines[before..], ["} }"]);
}

#[test]
fn the_users_own_labels_and_inner_functions_are_not_taken_for_the_machine() {
    let trace = record("namesakes", &[]).trace;
    let outer = &trace["functions"][0];
    assert_eq!(outer["name"], "namesakes");
    let arms = outer["arms"].as_object().unwrap();
    assert_eq!(Vec::from_iter(arms.keys()), ["Inner", "Start"]);
    let first = arms["Start"][0].as_u64().unwrap() as usize;
    let mut start = text(&outer["machine"]).lines().skip(first);
    assert!(start.next().unwrap().contains("let label"));
}

#[test]
fn a_job_on_a_pool_runs_on_that_pools_thread() {
    let trace = record("threads", &[]).trace;
    let threads: Vec<_> = of_kind(&trace, "call").map(|e| &e["thread"]).collect();
    assert_eq!(threads, ["main", "worker-1"]);
}

#[test]
fn a_panic_is_traced_with_its_message() {
    let run = record("panic", &[]);
    assert!(run.stderr.contains("scenes ended with exit code 101"));
    let unwound = of_kind(&run.trace, "drop").next().unwrap();
    assert_eq!(unwound["frames"], json!([1, 0]));
    assert_eq!(unwound["panicked"], true);
    assert!(text(&unwound["printed"]).contains("attempt to divide by zero"));
}

#[test]
fn a_panic_has_its_place_and_brings_its_file() {
    let trace = record("helper", &[]).trace;
    let panic = &of_kind(&trace, "drop").next().unwrap()["panic"];
    assert_eq!(panic["message"], "attempt to divide by zero");
    let mut lines = text(&trace["files"][text(&panic["file"])]).lines();
    let line = lines.nth(panic["line"].as_u64().unwrap() as usize - 1);
    assert!(line.unwrap().contains("/ marks.len()"));
}

#[test]
fn the_longest_duration_still_gives_a_trace() {
    let trace = record("forever-simulated", &[]).trace;
    let block = of_kind(&trace, "block").next().unwrap();
    assert_eq!(block["duration"], u64::MAX);
}

#[test]
fn a_deadlock_ends_the_trace_before_the_jobs_are_cleared_away() {
    for scene in ["deadlock", "real-deadlock"] {
        let trace = record(scene, &[]).trace;
        assert_eq!(last_kinds(&trace), ["suspend", "stuck", "end"]);
    }
}

#[test]
fn a_program_that_hangs_or_aborts_keeps_its_events() {
    let hung = record("hang", &["--timeout", "3"]);
    assert!(hung.stderr.contains("was stopped after 3 s"));
    assert!(hung.stdout.starts_with("about to hang\n"));
    assert_eq!(last_kinds(&hung.trace), ["resume", "call", "end"]);
    let [last, end] = events(&hung.trace).last_chunk().unwrap();
    let number = |value: &Value| value.as_u64().unwrap();
    assert_eq!(end["time"], number(&last["time"]) + number(&end["silence"]));
    let aborted = record("abort", &[]).trace;
    assert_eq!(last_kinds(&aborted), ["enter", "enter", "end"]);
}

#[test]
fn past_the_limit_the_trace_is_cut_and_the_program_goes_on() {
    let run = record("deep", &["--max-events", "2000"]);
    assert!(run.stderr.contains("cut after 2000 events"));
    assert_eq!(last_kinds(&run.trace)[1..], ["cut", "end"]);
    assert_eq!(events(&run.trace).len(), 2002);
    assert_eq!(events(&run.trace)[2001]["success"], true);
}

#[test]
fn frames_are_traced_without_a_runtime_and_keep_their_numbers() {
    insta::assert_snapshot!(listing(&record("by-hand", &[]).trace));
}

#[test]
fn a_program_without_coroutines_is_said_to_be_one() {
    let run = record("none", &[]);
    assert!(run.stderr.contains("ran no #[suspend] function"));
    assert_eq!(events(&run.trace)[0]["printed"], "no scene\n");
}

#[test]
fn a_source_with_a_byte_order_mark_and_crlf_in_an_odd_path_gives_the_same_trace() {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("meine Übung");
    fs::create_dir_all(scratch.join("src")).unwrap();
    for entry in fs::read_dir(tests().join("scenes/src")).unwrap() {
        let entry = entry.unwrap();
        let source = fs::read_to_string(entry.path()).unwrap();
        let lines: Vec<_> = source.lines().collect();
        let source = format!("\u{feff}{}\r\n", lines.join("\r\n"));
        fs::write(scratch.join("src").join(entry.file_name()), source).unwrap();
    }
    let root = tests().join("../../..").canonicalize().unwrap();
    let manifest = format!(
        "package = {{ name = 'übung', edition = '2024' }}\n\
         dependencies.unawait.path = {:?}\n[workspace]",
        root.join("runtime")
    );
    fs::write(scratch.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), scratch.join("Cargo.lock")).unwrap();

    let mut command = trace(&scratch);
    // The crates from the registry are built there already.
    command.env("CARGO_TARGET_DIR", scratch.join("../.."));
    succeed(command.args(["-o", "eine Spur.json", "--", "report"]));
    let odd = fs::read_to_string(scratch.join("eine Spur.json")).unwrap();
    let odd = odd.replace("\"src/main.rs", "\"cli/tests/trace/scenes/src/main.rs");
    let mut odd: Value = serde_json::from_str(&odd).unwrap();
    assert_eq!(odd["program"], "übung");
    odd["program"] = "scenes".into();
    assert_eq!(odd, record("report", &[]).trace);
}

/// The file was recorded from the scene `report`. It stands for what users have saved, so it does
/// not follow later changes of the expansion.
#[test]
fn a_stored_version_1_trace_is_read_whole() {
    let stored = fs::read_to_string(tests().join("version-1.json")).unwrap();
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(parse(&convert("json")), parse(&stored));
}

/// The command of commit 3ed9efd recorded these, from the scene `dine` and `lone/watched.rs`.
#[test]
fn the_traces_of_the_later_command_are_read_whole() {
    let folder = tempfile::tempdir().unwrap();
    let parse = |path: &Path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    for stored in ["version-1-locks.json", "version-1-tokio.json"].map(|it| tests().join(it)) {
        succeed(
            trace(folder.path())
                .args(["-o", "again.json", "--from"])
                .arg(&stored),
        );
        assert_eq!(parse(&folder.path().join("again.json")), parse(&stored));
    }
}

#[test]
fn the_chrome_format_has_a_slice_for_each_turn() {
    let chrome = convert("chrome");
    let parsed: Value = serde_json::from_str(&chrome).unwrap();
    let mut open = 0_u32;
    for event in parsed["traceEvents"].as_array().unwrap() {
        match text(&event["ph"]) {
            "B" => open += 1,
            "E" => open = open.checked_sub(1).unwrap(),
            _ => {}
        }
    }
    assert_eq!(open, 0);
    insta::assert_snapshot!(chrome);
}

#[test]
fn a_program_that_counts_its_allocations_prints_the_same_when_it_is_traced() {
    let folder = tempfile::tempdir().unwrap();
    let example = ["--package=unawait-examples", "--example=retention"];
    let mut traced = trace(&tests());
    traced
        .args(example)
        .arg("--output")
        .arg(folder.path().join("trace.json"));
    let (plain, _) = succeed(Command::new(env!("CARGO")).arg("run").args(example));
    assert!(plain.contains(" 0  only its sum"), "{plain}");
    assert!(succeed(&mut traced).0.starts_with(&plain));
}

#[test]
fn bad_input_gets_one_message_and_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name, text| fs::write(folder.path().join(name), text).unwrap();
    file("later.json", r#"{"version": 2, "events": "elsewhere"}"#);
    file("other.json", "[1, 2");
    file("broken.rs", "fn main() {\n    let = 1;\n}");
    let cases: [(&[&str], &str); 8] = [
        (&["--from", "later.json"], "has version 2"),
        (&["--from", "other.json"], "it is not a trace"),
        (&["--from", "none.json"], "cannot read none.json"),
        (&["none.rs"], "cannot read none.rs"),
        (&["broken.rs"], "broken.rs:2:"),
        (&["-o", "no/page.html"], "there is no folder no"),
        (&["--max-events", "0"], "0 is not in 1..=1000000"),
        (&["--example", "greet"], "could not find `Cargo.toml`"),
    ];
    for (arguments, message) in cases {
        let stderr = fail(trace(folder.path()).args(arguments));
        assert!(stderr.contains(message), "{stderr}");
        assert_eq!(stderr.matches("error:").count(), 1, "{stderr}");
    }
    assert!(!folder.path().join("trace.html").exists());
    let stderr = fail(trace(&tests().join("scenes")).args(["--bin", "scenez"]));
    assert!(stderr.contains("`scenes`"), "{stderr}");
}

struct Run {
    trace: Value,
    stdout: String,
    stderr: String,
}

fn record(scene: &str, options: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    let mut command = trace(&tests().join("scenes"));
    command.args(options).arg("--output").arg(&path);
    let (stdout, stderr) = succeed(command.args(["--", scene]));
    let trace = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    Run {
        trace,
        stdout,
        stderr,
    }
}

/// The stored trace in another format.
fn convert(format: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut command = trace(folder.path());
    command.arg("--from").arg(tests().join("version-1.json"));
    succeed(command.args(["--format", format, "--output", "converted"]));
    fs::read_to_string(folder.path().join("converted")).unwrap()
}

fn tests() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/trace")
}

fn trace(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-unawait"));
    command.args(["unawait", "trace"]).current_dir(folder);
    command.env("CARGO_TERM_COLOR", "never");
    command
}

#[track_caller]
fn succeed(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    (String::from_utf8(output.stdout).unwrap(), stderr)
}

#[track_caller]
fn fail(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success(), "{command:?} succeeded");
    String::from_utf8(output.stderr).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn events(trace: &Value) -> &[Value] {
    trace["events"].as_array().unwrap()
}

fn of_kind<'a>(trace: &'a Value, kind: &str) -> impl Iterator<Item = &'a Value> {
    events(trace).iter().filter(move |e| e["kind"] == kind)
}

fn last_kinds(trace: &Value) -> [&str; 3] {
    let last = events(trace).last_chunk::<3>().unwrap();
    last.each_ref().map(|event| text(&event["kind"]))
}

/// The events, without lines, sizes and what else depends on the compiler or the real clock.
fn listing(trace: &Value) -> String {
    let mut lines = Vec::new();
    for event in events(trace) {
        let mut line = text(&event["kind"]).to_owned();
        for (key, value) in event.as_object().unwrap() {
            let hidden = ["kind", "views", "run", "thread", "file", "line", "size"];
            if !hidden.contains(&key.as_str()) && (key != "time" || event["run"] != 0) {
                line += &format!(" {key}={value}");
            }
        }
        lines.push(line);
        for view in event["views"].as_array().into_iter().flatten() {
            let mut line = format!("    frame {} at {}", view["frame"], text(&view["label"]));
            for variable in view["variables"].as_array().unwrap() {
                let value = variable.get("value").unwrap_or(&variable["reason"]);
                line += &format!(", {}: {}", text(&variable["name"]), text(value));
            }
            lines.push(line);
        }
    }
    lines.join("\n")
}
