//! A `continue` or a `break` is the tail of an `else`, or stands on the right of a `+=`.
mod probe;
use probe::*;
use unawait::suspend;

async fn find(key: &str) -> Option<usize> {
    later(key.strip_suffix('1').map(str::len)).await
}

#[suspend]
async fn in_let_else() -> usize {
    let mut total = 0;
    for round in 0..3 {
        let Some(found) = find(&format!("key{round}")).await else {
            continue;
        };
        let Some(more) = later(found.checked_sub(round)).await else {
            continue;
        };
        total += more;
    }
    total
}

#[suspend]
async fn in_an_update() -> Vec<u32> {
    let mut counts = vec![0u32; 2];
    for round in 0..4 {
        counts[later(1).await] += if round == 1 { continue } else { 3 };
        counts[0] += if later(round).await == 2 { break } else { 1 };
    }
    counts
}

fn main() {
    cancel_at_each(in_let_else);
    cancel_at_each(in_an_update);
}
