//! A variable gets its type after an await, and a branch that the arms have earlier uses it.
#![allow(unreachable_code)]
mod probe;
use probe::*;
use unawait::suspend;

fn show(_: &str) {}

/// The `else` alone would make it an `Option<&str>`, and the `clone` a mere copy of the reference.
#[suspend]
async fn coerced(first: bool) -> String {
    let mut text = String::from("a text on the heap");
    let mut best = None;
    if first {
        pause().await;
        best = Some(&text);
    } else if let Some(best) = best {
        show(best);
    }
    let copy = best.unwrap().clone();
    text = String::new();
    format!("{copy}{text}")
}

#[suspend]
async fn after_a_join(mut rounds: std::ops::Range<u8>) -> String {
    let mut text: String = String::from("a text on the heap");
    let mut seen: Vec<_> = Vec::new();
    loop {
        if rounds.len() > 1 {
            pause().await;
            rounds.next();
        } else {
            pause().await;
            if rounds.next().is_none() {
                break;
            }
        }
        seen.push(&text);
    }
    show(seen[0]);
    let copy = seen[0].clone();
    drop(seen);
    pause().await;
    text = String::new();
    format!("{copy}{text}")
}

#[suspend]
async fn session(commands: &[&str]) -> Option<usize> {
    let (mut user, mut seen) = (None, std::collections::BTreeMap::new());
    let mut counts = vec![0];
    for &command in commands {
        match command {
            "login" => user = Some(later(Some(Noisy::new("ann"))).await?),
            "count" => counts[0] += later(1).await,
            "note" => _ = seen.insert(command, later(String::from("noted")).await),
            _ => {
                if let Some(user) = &user {
                    println!("{}", user.name());
                }
                println!("{:?}", seen.get("note").map(|text| text.len()));
            }
        }
    }
    Some(seen.len() + counts[0])
}

#[suspend]
async fn number_from_dead_code(is_first: bool) -> usize {
    let number = 1;
    let size = size_of_val(&number);
    if is_first {
        pause().await;
        return 0;
        u8::count_ones(number);
    }
    size
}

#[suspend]
async fn assigned_in_dead_code(first: bool) {
    let mut text = String::from("a text on the heap");
    let mut best = None;
    if first {
        pause().await;
        return;
        best = Some(&text);
    }
    if let Some(best) = best {
        show(best);
    }
    best = Some(&text);
    let copy = best.unwrap().clone();
    pause().await;
    text = String::new();
    println!("{copy}{text}");
}

#[suspend]
async fn beside_a_closure(first: bool) {
    let mut text = String::from("a text on the heap");
    let mut best = None;
    if first {
        pause().await;
        best = Some(&text);
        println!("{:?}", best.map(|it| it.len()));
    } else if let Some(best) = best {
        show(best);
    }
    let copy = best.unwrap().clone();
    text = String::new();
    println!("{copy}{text}");
}

fn main() {
    cancel_at_each(|| assigned_in_dead_code(false));
    cancel_at_each(|| beside_a_closure(true));
    cancel_at_each(|| coerced(true));
    cancel_at_each(|| after_a_join(0..2));
    cancel_at_each(|| session(&["who", "login", "note", "count", "who"]));
    cancel_at_each(|| number_from_dead_code(false));
}
