// Two things kept the list. `rows.len()` came after the wait, which made `rows` live. Moving that
// up is not enough, because `Rows` has a destructor, and Rust runs a destructor at the end of the
// scope. So the scope must end, or `drop(rows)` be called, before the wait.
//
// `drop` frees the rows, which are on the heap. rustc's own future would still have room for `rows`
// itself, as it was borrowed. For a large array, only a block would help.

use course::heavy::{approval, load_rows};
use unawait::*;

#[suspend]
async fn summarize(table: u64) -> String {
    let rows = load_rows(table).await;
    let total: u64 = rows.iter().sum();
    let count = rows.len();
    drop(rows);
    approval(total).await;
    format!("{count} rows add up to {total}")
}

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/03_frames/frame2_big_list.rs"]
mod checks;

fn main() {
    checks::run();
}
