//! A macro that is called `ensure!` awaits, where the machine would poll it only once.
use unawait::suspend;

macro_rules! ensure {
    ($condition:expr, $action:expr) => {
        if !$condition {
            $action;
            unawait::yield_now().await;
            return;
        }
    };
}

#[suspend]
async fn subject(is_fine: bool) {
    let mut names = vec![String::from("on the heap")];
    let first = names[0].as_str();
    ensure!(is_fine, names.clear());
    println!("{first}");
}

fn main() {
    drop(subject(false));
}
