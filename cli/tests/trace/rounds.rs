//! A traced build reports each label, each await's output and each exit.

use serde_json::Value;

use crate::{of_kind, record, text};

/// Each `return` as the line that it left from, and its value.
pub fn exits(trace: &Value) -> Vec<(&str, &str)> {
    let source = |event: &Value| {
        let call = of_kind(trace, "call").find(|call| call["frame"] == event["frame"]);
        text(&trace["files"][text(&call.unwrap()["file"])])
    };
    let line = |event: &Value| {
        let line = event["line"].as_u64()?;
        Some(source(event).lines().nth(line as usize - 1).unwrap().trim())
    };
    let returns = of_kind(trace, "return");
    returns
        .map(|it| (line(it).unwrap_or(""), text(&it["value"])))
        .collect()
}

#[test]
fn a_return_has_its_value_and_the_line_that_left() {
    let failure = "Err(ParseIntError { kind: InvalidDigit })";
    let expected = [
        ("_ => Ok(700 / number),", "Ok(100)"),
        ("let number: u32 = text.parse()?;", failure),
        ("return Err(\"zero\".into());", "Err(\"zero\")"),
        ("", "()"),
    ];
    assert_eq!(exits(&record("exits", &[]).trace), expected);
}

#[test]
fn an_await_that_is_ready_at_once_has_its_label_and_its_output() {
    let trace = record("exits", &[]).trace;
    let events = Vec::from_iter(of_kind(&trace, "enter").filter(|it| it["frame"] == 1));
    assert_eq!(events[0]["reached"], true);
    assert_eq!(events[0]["views"][0]["label"], "Ready");
    assert_eq!(events[1]["gave"], "\"7\"");
}

#[test]
fn a_long_value_keeps_both_ends_and_a_cycle_does_not_overflow_the_stack() {
    let trace = record("long-values", &[]).trace;
    assert_eq!(of_kind(&trace, "end").next().unwrap()["success"], true);
    let values = |name: &'static str| {
        let views = of_kind(&trace, "enter").flat_map(|it| it["views"].as_array().unwrap());
        let variables = views.flat_map(|it| it["variables"].as_array().unwrap());
        variables
            .filter(move |it| it["name"] == name)
            .map(|it| text(&it["value"]))
    };
    let list = values("list").last().unwrap();
    assert!(
        list.starts_with("[0, 1, ") && list.ends_with("499, 4242]"),
        "{list}"
    );
    assert!(list.contains('…') && list.len() < 410, "{list}");
    assert!(
        values("ring")
            .next()
            .unwrap()
            .starts_with("Ring(OnceCell(Ring(")
    );
}

#[test]
fn a_debug_that_hangs_is_named_and_can_be_left_out() {
    let hung = record("locking-debug", &[]).stderr;
    assert!(
        hung.contains("the trace's own call of Debug on `account`"),
        "{hung}"
    );
    assert!(hung.contains("--hide account"), "{hung}");
    let run = record("locking-debug", &["--hide", "account"]);
    assert!(run.stdout.starts_with("0 in the account\n"));
}
