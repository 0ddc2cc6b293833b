// Two values crossed an await unseen.
//
// The value that a `match` looks at lives until the `match` ends, so the `Box<dyn Error>` crossed
// the awaits of both arms. Now it is gone before the `match` begins. Returning
// `Box<dyn Error + Send + Sync>` from `parse` would do too, and is usual in async code.
//
// The guard was borrowed by `*guard += amount`, so rustc kept it to the end of its scope, even after
// `drop`. A block ends the scope.

use std::error::Error;
use std::sync::Mutex;

use course::wait;

fn parse(text: &str) -> Result<u32, Box<dyn Error>> {
    Ok(text.trim().parse()?)
}

async fn deposit(text: &str, balance: &Mutex<u32>) {
    let parsed = parse(text).map_err(|error| error.to_string());
    match parsed {
        Ok(amount) => {
            let total = {
                let mut guard = balance.lock().unwrap();
                *guard += amount;
                *guard
            };
            wait(format!("receipt({total})"), 1).await;
        }
        Err(complaint) => wait(format!("complain({complaint})"), 1).await,
    }
}

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/09_real_rust/real2_send.rs"]
mod checks;

fn main() {
    checks::run();
}
