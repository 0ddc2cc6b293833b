//! Counts heap bytes and allocations, and prints them as a JSON object.
//!
//! It is a program of its own, so that nothing is timed through the counting allocator.
//! Its arguments are the numbers of sleeping jobs to try.

use std::alloc::System;
use std::collections::BTreeMap;
use std::num::ParseIntError;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use unawait_benches::runtimes::{Runtime, Smol, Tokio, Unawait};
use unawait_benches::{Work, calls, groups, jobs};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() -> Result<(), ParseIntError> {
    let mut counts = BTreeMap::new();
    for work in groups().iter().flatten().filter(|work| !work.is_parallel) {
        counts.insert(format!("allocations {work}"), allocations(work));
    }
    counts.extend(calls::frame_bytes().map(|(name, bytes)| (name.to_owned(), bytes as f64)));
    for argument in std::env::args().skip(1) {
        let count = argument.parse()?;
        counts.extend([
            sleeper_bytes::<Unawait>(count),
            sleeper_bytes::<Tokio>(count),
            sleeper_bytes::<Smol>(count),
        ]);
    }
    println!("{:#}", serde_json::json!(counts));
    Ok(())
}

/// Calls of the allocator for each operation, in the second of two samples.
fn allocations(work: &Work) -> f64 {
    let mut sample = work.prepare();
    sample();
    let region = Region::new(HEAP);
    sample();
    let change = region.change();
    (change.allocations + change.reallocations) as f64 / work.operations as f64
}

/// How much the heap has grown for each job when all are asleep, spare capacity included.
fn sleeper_bytes<R: Runtime>(count: usize) -> (String, f64) {
    let bytes = jobs::rise_with_sleepers::<R>(count, || {
        let stats = HEAP.stats();
        stats.bytes_allocated - stats.bytes_deallocated
    });
    let name = format!("bytes {count}/{}", R::NAME);
    (name, bytes as f64 / count as f64)
}
