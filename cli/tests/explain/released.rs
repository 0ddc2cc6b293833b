//! JSON that release 0.1.0 wrote: each of its fields and values is still there.

use serde_json::Value;

use crate::Folder;

#[test]
fn version_1_only_gains_fields() {
    let folder = Folder::with(&[("a.rs", include_str!("samples/released.rs"))]);
    let mut released: Value = include_str!("samples/released.json").parse().unwrap();
    // That release stated a guess as a fact: it takes types to tell that a value has a destructor.
    let notes = released["functions"][1]["notes"].as_array_mut().unwrap();
    notes.retain(|note| note["kind"] != "destructor");
    let current = folder.text("explain a.rs --format json").parse().unwrap();
    assert_within(&released, &current, "");
}

fn assert_within(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), _) => {
            for (key, value) in old {
                match key.as_str() {
                    // Advice is prose, which may be corrected.
                    "help" => assert!(new[key].is_string(), "{path}.help"),
                    _ => assert_within(value, &new[key], &format!("{path}.{key}")),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert_eq!(old.len(), new.len(), "{path}");
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_within(old, new, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}
