//! One side of a `+=` awaits, and the other consumes a variable or a field.
mod probe;
use probe::*;
use std::collections::BTreeMap;
use unawait::suspend;

fn key(name: Noisy) -> usize {
    name.name().len()
}

#[suspend]
async fn subject(job: (Noisy, Noisy, Noisy), more: (Noisy, Noisy)) -> String {
    let (mut counts, mut texts) = (BTreeMap::<_, usize>::new(), vec![String::new(); 9]);
    let name = mark("name", Noisy::new("name"));
    *counts.entry(key(name)).or_default() += later(1).await;
    *counts.entry(key(job.0)).or_default() += later(2).await;
    texts[key(job.2)] += later("text").await;
    *counts.entry(later(0).await).or_default() += key(more.1);
    format!("{counts:?} {texts:?}")
}

fn main() {
    cancel_at_each(|| subject((Noisy::new("a"), Noisy::new("bb"), Noisy::new("ccc")), (Noisy::new("d"), Noisy::new("e"))));
}
