//! E0521: a borrow escapes through a macro, in a function that awaits what never ends.
use unawait::suspend;

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

async fn forever() -> ! {
    loop {}
}

#[suspend]
async fn subject(kept: &mut Vec<&'static str>, line: &str) {
    kept.push(same!(line.trim()));
    forever().await
}

fn main() {}
