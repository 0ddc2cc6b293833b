//! Forms that few programs have, each beside an await.
mod probe;
use probe::*;
use unawait::suspend;

struct Pair(Noisy, Noisy);

struct Row {
    id: Noisy,
    body: Noisy,
}

fn row() -> Row {
    let (id, body) = (Noisy::new("id"), Noisy::new("body"));
    Row { id, body }
}

macro_rules! both {
    ($first:ident, $second:ident) => {
        println!("{} {}", $first.name(), $second.name())
    };
}

#[suspend]
async fn assigns_through_structs() {
    let (mut first, mut second);
    Pair(first, second) = later(Pair(Noisy::new("a"), Noisy::new("b"))).await;
    first.touch();
    Row { id: first, .. } = later(row()).await;
    second.touch();
    Row {
        body: second,
        id: _,
    } = later(row()).await;
    later((&first, &second)).await;
}

#[suspend]
async fn awaits_only_in_heads() -> usize {
    let mut count = 0;
    for name in later([Noisy::new("x"), Noisy::new("y")]).await {
        count += name.name().len();
    }
    let size = if let Some(row) = later(Some(row())).await {
        row.id.name().len()
    } else {
        0
    };
    (later(count).await) + size
}

#[suspend]
async fn assigns_the_older_of_two() {
    let (mut older, mut younger) = (Noisy::new("older"), Noisy::new("younger"));
    younger.rename("young");
    both!(older, younger);
    older = later(Noisy::new("next")).await;
    older.touch();
}

#[suspend]
async fn takes_parts_in_closures(pair: (Option<Noisy>, Noisy), other: Row) {
    let takes = move || {
        let (Some(name), _) = pair else { return };
        name.touch();
    };
    let updates = move || Row {
        id: Noisy::new("new"),
        ..other
    };
    pause().await;
    takes();
    later(updates().body).await.touch();
}

fn main() {
    cancel_at_each(assigns_through_structs);
    cancel_at_each(awaits_only_in_heads);
    cancel_at_each(assigns_the_older_of_two);
    cancel_at_each(|| {
        takes_parts_in_closures((Some(Noisy::new("some")), Noisy::new("rest")), row())
    });
}
