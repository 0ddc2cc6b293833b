//! The wording that each view of rustc's layouts shares.

use super::layout::Instance;
use super::types;

/// `16,384`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// `1 byte`, or `16,384 bytes`.
pub fn in_bytes(number: u64) -> String {
    format!(
        "{} byte{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

/// Which instance of a generic body is shown, given all of them with the largest first.
pub fn describe_instance(instances: &[Instance]) -> String {
    let Some(largest) = instances.first() else {
        return "It is generic and has no instance in this build, so it has no size.".to_owned();
    };
    let name = types::short(&largest.name);
    let name = name
        .strip_prefix("{async fn body of ")
        .and_then(|it| it.strip_suffix("()}"));
    let name = name.map_or_else(String::new, |name| format!(" `{name}`,"));
    match instances.len() {
        1 => format!("It is generic: this is{name} its only instance in this build."),
        count => {
            format!("It is generic: this is{name} the largest of {count} instances in this build.")
        }
    }
}
