//! The grader, run as a teacher runs it.

use std::fs;
use std::path::Path;
use std::process::Output;

use crate::{cargo_in_pack, exercises, pack, read};

#[test]
#[ignore = "builds the course; .ci/course runs it"]
fn a_class_gets_its_marks() {
    let class = Path::new(env!("CARGO_TARGET_TMPDIR")).join("class of 2ème");
    _ = fs::remove_dir_all(&class);
    let exercises = exercises();
    let first = &exercises[0];
    let starter = read(&first.file_in(&pack().join("exercises")));
    let solution = read(&first.file_in(&pack().join("solutions")));
    let hand_in = |folder: &str, answer: &[u8]| {
        let file = first.file_in(&class.join(folder));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, answer).unwrap();
    };
    let from_windows = format!("\u{feff}{}", solution.replace('\n', "\r\n"));
    hand_in("a, \"Zoë\"/course/exercises", from_windows.as_bytes());
    hand_in("b/exercises", starter.as_bytes());
    hand_in("c", starter.replace("checks::run();", "").as_bytes());
    hand_in("d", format!("{solution}\nfn").as_bytes());
    hand_in("e", b"\xff\xfe");
    fs::create_dir(class.join("=f")).unwrap();
    let chatty = r#"for line in 0..100_000 { println!("line {line}"); }"#;
    hand_in("g", solution_that_first(chatty).as_bytes());

    let output = grade(&class, "120");
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{messages}");
    let rest = ",missing".repeat(exercises.len() - 1);
    let rows = [
        r#""'=f",0,missing"#,
        r#""a, ""Zoë""",1,pass"#,
        r#""b",0,fail"#,
        r#""c",0,checks changed"#,
        r#""d",0,does not compile"#,
        r#""e",0,unreadable"#,
        r#""g",1,pass"#,
    ];
    let table = String::from_utf8(output.stdout).unwrap();
    let (header, marks) = table.split_once('\n').unwrap();
    assert!(header.starts_with(&format!("student,passed,{},", first.name)));
    assert_eq!(marks, rows.map(|row| format!("{row}{rest}\n")).concat());
    assert!(messages.contains(&format!("== b: {}\n", first.name)));
}

#[test]
#[ignore = "builds the course; .ci/course runs it"]
fn a_missing_class_is_named() {
    let output = grade(Path::new("no such class"), "120");
    assert!(!output.status.success());
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("cannot read no such class"), "{message}");
}

#[test]
#[ignore = "builds the course; .ci/course runs it"]
fn a_program_without_end_costs_little_time_and_little_feedback() {
    let class = Path::new(env!("CARGO_TARGET_TMPDIR")).join("endless class");
    let students = [
        ("a", r#"loop { println!("again"); }"#),
        (
            "b",
            "let _out = std::io::stdout().lock(); loop { std::thread::park(); }",
        ),
        (
            "c",
            "let _err = std::io::stderr().lock(); loop { std::thread::park(); }",
        ),
    ];
    for (student, code) in students {
        let file = exercises()[0].file_in(&class.join(student));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, solution_that_first(code)).unwrap();
    }
    let output = grade(&class, "2");
    let [table, feedback] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(feedback.len() < 20_000, "{} bytes", feedback.len());
    assert_eq!(table.matches(",0,fail,").count(), 3, "{table}{feedback}");
    let each: Vec<_> = feedback.split("== ").skip(1).collect();
    assert!(each[0].contains("bytes are left out"), "{feedback}");
    assert!(each[0].contains("hang: this check"), "{feedback}");
    assert!(each[1].contains("hang: this check"), "{feedback}");
    assert!(each[2].contains("stopped after 6s"), "{feedback}");
}

/// The first exercise's solution, with more code at the start of its function.
fn solution_that_first(code: &str) -> String {
    let mut solution = read(&exercises()[0].file_in(&pack().join("solutions")));
    let function = solution.find("async fn sign_up").unwrap();
    let body = function + solution[function..].find('{').unwrap();
    solution.insert_str(body + 1, &format!("(|| {{ {code} }})();"));
    solution
}

fn grade(class: &Path, patience: &str) -> Output {
    cargo_in_pack("run")
        .args(["--example", "grade", "--"])
        .arg(class)
        .env("COURSE_PATIENCE", patience)
        .output()
        .unwrap()
}
