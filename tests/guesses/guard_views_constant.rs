//! A guard that waits would point into a constant on the stack.
mod probe;
use probe::*;
use unawait::suspend;

const LIMITS: (u64, String) = (111, String::new());

#[suspend]
async fn subject() {
    match LIMITS {
        (low, _)
            if {
                pause().await;
                println!("low = {low}");
                low == 111
            } =>
        {
            println!("first")
        }
        _ => println!("second"),
    }
}

fn main() {
    show(subject());
}
