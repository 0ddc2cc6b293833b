// A web framework or a thread pool asks that a future be `Send`. This one looks as if it were: the
// guard is dropped before the await, and the error is only turned into text.
//
// This does not compile yet. Each error names a value, and the await that it crosses.

use std::error::Error;
use std::sync::Mutex;

use course::wait;

fn parse(text: &str) -> Result<u32, Box<dyn Error>> {
    Ok(text.trim().parse()?)
}

// TODO: Make this function's future `Send`. It must do the same things in the same order.
async fn deposit(text: &str, balance: &Mutex<u32>) {
    match parse(text) {
        Ok(amount) => {
            let mut guard = balance.lock().unwrap();
            *guard += amount;
            let total = *guard;
            drop(guard);
            wait(format!("receipt({total})"), 1).await;
        }
        Err(error) => {
            let complaint = error.to_string();
            wait(format!("complain({complaint})"), 1).await;
        }
    }
}

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/09_real_rust/real2_send.rs"]
mod checks;

fn main() {
    checks::run();
}
