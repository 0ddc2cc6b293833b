//! Bytes and allocations, which unlike times do not depend on how busy the machine is. `.ci/bench` runs this.

use std::collections::BTreeMap;
use std::process::Command;

use unawait_benches::calls::DEPTHS;

#[test]
fn a_sleeping_job_takes_less_heap_than_on_smol_however_many_there_are() {
    let counts = heap("1", &["100000", "1000000"]);
    for jobs in [100_000, 1_000_000] {
        let bytes = |runtime| counts[&format!("bytes {jobs}/{runtime}")];
        assert!(bytes("unawait") <= bytes("smol").min(175.0), "{counts:#?}");
    }
    let growth = counts["bytes 1000000/unawait"] / counts["bytes 100000/unawait"];
    assert!(growth < 1.05, "{counts:#?}");
}

#[test]
fn futures_that_are_awaited_in_turn_share_their_bytes() {
    let counts = heap("1", &[]);
    let extra = counts["frame awaits/unawait"] - counts["frame awaits/native"];
    assert!(extra <= 128.0, "{counts:#?}");
}

#[test]
fn resumes_calls_and_messages_do_not_reach_the_allocator() {
    let counts = heap("1", &[]);
    let allocations = |work: &str| counts[&format!("allocations {work}/unawait")];
    for depth in DEPTHS {
        assert_eq!(allocations(&format!("resume {depth}")), 0.0);
    }
    assert_eq!(allocations("call"), 0.0);
    // Each sample starts a runtime, and 1,000 jobs for the switches.
    for (work, most) in [("message 1", 0.01), ("spawn 1", 0.01), ("switch", 0.03)] {
        assert!(allocations(work) < most, "{work}: {counts:#?}");
    }
}

#[test]
fn without_recycling_a_call_is_one_allocation_and_a_job_one_more() {
    let counts = heap("0", &[]);
    for (work, expected) in [("call", 1.0), ("spawn 1", 2.0), ("spawn 1000", 2.0)] {
        let allocations = counts[&format!("allocations {work}/unawait")];
        assert!((allocations - expected).abs() < 0.02, "{work}: {counts:#?}");
    }
}

fn heap(recycle: &str, sleepers: &[&str]) -> BTreeMap<String, f64> {
    let mut heap = Command::new(env!("CARGO_BIN_EXE_heap"));
    let output = heap.env("UNAWAIT_RECYCLE", recycle).args(sleepers).output();
    let output = output.expect("the program starts");
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).expect("it prints a JSON object")
}
