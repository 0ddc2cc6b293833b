//! An unknown macro consumes any of the variables that it names, or reads one that is borrowed.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! close_first {
    ($first:expr, $second:expr) => {
        ($first.into_name(), $second.name().len())
    };
}

macro_rules! length {
    ($rows:expr) => {
        $rows.len()
    };
}

#[suspend]
async fn subject(first: Noisy, second: Noisy, mut rows: Vec<u32>) -> usize {
    rows.push(1);
    let all = &rows;
    let (name, _) = close_first!(first, second);
    pause().await;
    length!(rows) + all.len() + name.len()
}

fn main() {
    cancel_at_each(|| subject(Noisy::new("first"), Noisy::new("second"), vec![2]));
}
