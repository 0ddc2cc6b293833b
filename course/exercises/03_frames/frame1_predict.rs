// Read the lesson first: exercises/03_frames/README.md
//
// Predict what the frame of `invoice` keeps at each of its three awaits, and why. The check reads
// the real machine's table. Leave `invoice` as it is.

use course::shop::{Stopwatch, fetch_user, load_prices, print_line};
use unawait::inspect::Reason::{self, *};
use unawait::suspend;

#[suspend]
async fn invoice(customer: u32) -> String {
    let prices = load_prices(customer).await;
    let total = add_up(prices);
    // A `Stopwatch` writes to the journal when it is dropped.
    let _timer: Stopwatch = Stopwatch::start();
    let name = fetch_user(customer).await;
    let line = wording(name, total);
    print_line(&line).await;
    line
}

fn add_up(prices: Vec<u32>) -> u32 {
    prices.iter().sum()
}

fn wording(name: String, total: u32) -> String {
    format!("{name} owes {total}")
}

// TODO: List the variables that cross each await, in any order. The reason is the first that
// applies of `Borrowed`, `Live` and `Destructor`. The first list is done.
const AT_LOAD_PRICES: &[(&str, Reason)] = &[("customer", Live)];
const AT_FETCH_USER: &[(&str, Reason)] = &[];
const AT_PRINT_LINE: &[(&str, Reason)] = &[];

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/03_frames/frame1_predict.rs"]
mod checks;

fn main() {
    checks::run();
}
