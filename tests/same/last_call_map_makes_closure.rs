//! `map` on a `Copy` value in the frame, whose result holds a closure or a block that it makes.
mod probe;
use probe::*;
use unawait::suspend;

struct Query {
    limit: Option<usize>,
    text: Noisy,
}

#[suspend]
async fn subject() -> usize {
    let (least, keys) = later((Some(1), [3, 4])).await;
    let query = later(Query {
        limit: Some(2),
        text: Noisy::new("text"),
    })
    .await;
    let (rows, seen) = (vec![1, 2, 3], &least);
    later(&query.text).await.touch();
    let large = least.map(|least| rows.iter().filter(move |row| **row > least));
    let limit = query.limit.map(|limit| async move { later(limit).await });
    let mut total = limit.unwrap().await + large.unwrap().count() + seen.unwrap();
    for future in keys.map(|key| async move { later(key).await }) {
        total += future.await;
    }
    total
}

fn main() {
    cancel_at_each(subject);
}
