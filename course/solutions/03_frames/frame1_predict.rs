// - `customer` is read again after the first await, and never after the second.
// - `prices` has been moved into `add_up`, so there is nothing left to keep. Only its sum crosses.
// - `_timer` is never read, but its drop can be seen, so it waits for the end of its scope.
// - `line` is read again too, but `Borrowed` comes first: the awaited future points into it.
// - `total` and `name` were given to `wording`, and `line` owns its own text.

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

const AT_LOAD_PRICES: &[(&str, Reason)] = &[("customer", Live)];
const AT_FETCH_USER: &[(&str, Reason)] = &[("total", Live), ("_timer", Destructor)];
const AT_PRINT_LINE: &[(&str, Reason)] = &[("_timer", Destructor), ("line", Borrowed)];

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/03_frames/frame1_predict.rs"]
mod checks;

fn main() {
    checks::run();
}
