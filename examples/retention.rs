//! What crosses a wait stays in memory for as long as the wait lasts.
//!
//! Each coroutine here loads a big list, needs only its sum, and then waits. The frame holds just
//! the list's three words, but they keep all its rows on the heap.
//! `cargo unawait explain examples/retention.rs` says why each variable crosses.

use std::pin::pin;
use std::task::{Context, Waker};

use unawait::{block_on, suspend, yield_now};

const ROWS: u64 = 100_000;

fn main() {
    // The first coroutine of a process may set something up, such as the recording of a trace.
    held(sum_before());
    println!("bytes held while waiting, when");
    for (case, bytes) in [
        ("the list is read after the wait", held(sum_after())),
        ("only its sum crosses the wait", held(sum_before())),
        ("  the same, as a plain `async fn`", held(sum_natively())),
        ("the list's drop may be seen", held(sum_of_table())),
        ("  the same, with `release_dead`", held(sum_and_release())),
    ] {
        println!("{bytes:9}  {case}");
    }
}

#[suspend]
async fn sum_after() -> u64 {
    let rows: Vec<u64> = (0..ROWS).collect();
    yield_now().await;
    rows.iter().sum()
}

/// Nobody can see a `Vec<u64>` being dropped, so a dead one does not cross the wait.
#[suspend]
async fn sum_before() -> u64 {
    let rows: Vec<u64> = (0..ROWS).collect();
    let total: u64 = rows.iter().sum();
    yield_now().await;
    total
}

/// rustc keeps it to the end of its scope.
async fn sum_natively() -> u64 {
    let rows: Vec<u64> = (0..ROWS).collect();
    let total: u64 = rows.iter().sum();
    yield_now().await;
    total
}

/// The attribute cannot see into this type. For all it knows, its drop releases a lock.
struct Table {
    rows: Vec<u64>,
}

fn load() -> Table {
    let rows = (0..ROWS).collect();
    Table { rows }
}

/// Rust's rule: `table` is never read again, but is dropped at the end of its scope.
#[suspend]
async fn sum_of_table() -> u64 {
    let table = load();
    let total: u64 = table.rows.iter().sum();
    yield_now().await;
    total
}

/// Kotlin's rule: `table` is dropped before the wait, as if `drop(table)` stood there.
#[suspend(release_dead)]
async fn sum_and_release() -> u64 {
    let table = load();
    let total: u64 = table.rows.iter().sum();
    yield_now().await;
    total
}

/// Runs a coroutine up to its wait, and gives what it has allocated by then and not freed.
fn held(coroutine: impl Future<Output = u64>) -> i64 {
    let mut coroutine = pin!(coroutine);
    let up_to_the_wait = allocation_counter::measure(|| {
        let context = &mut Context::from_waker(Waker::noop());
        assert!(coroutine.as_mut().poll(context).is_pending());
    });
    assert_eq!(block_on(coroutine), (0..ROWS).sum::<u64>());
    up_to_the_wait.bytes_current
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: i64 = ROWS as i64 * 8;

    #[test]
    fn a_list_that_is_read_later_stays_and_one_that_is_summed_first_goes() {
        assert_eq!(held(sum_after()), LIST);
        assert_eq!(held(sum_before()), 0);
        assert_eq!(held(sum_natively()), LIST);
    }

    #[test]
    fn a_drop_that_may_be_seen_waits_unless_the_dead_are_released() {
        assert_eq!(held(sum_of_table()), LIST);
        assert_eq!(held(sum_and_release()), 0);
    }
}
