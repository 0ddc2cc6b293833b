//! An unknown macro in a loop could `continue`. Most do not, and some give a value or fill a `let`.
mod probe;
use probe::*;
use std::collections::BTreeMap;
use unawait::suspend;

macro_rules! say {
    ($($arguments:tt)*) => { println!($($arguments)*) };
}
macro_rules! field {
    ($key:ident = $value:expr) => { println!("{}={:?}", stringify!($key), $value) };
}
macro_rules! or_continue {
    ($value:expr) => {
        match $value {
            Some(value) => value,
            None => continue,
        }
    };
}
macro_rules! timed {
    ($($code:tt)*) => {{ println!("start"); $($code)* }};
}
macro_rules! send {
    ($($arguments:tt)*) => { later(format!($($arguments)*).as_str()) };
}

#[suspend]
async fn consumes(link: Noisy, lock: Noisy) {
    for round in 0..3 {
        if later(round).await == 1 {
            drop(lock);
            later(link.into_name()).await;
            say!("done");
            return;
        }
    }
}

#[suspend]
async fn reborrows(names: &mut BTreeMap<u8, String>) {
    for key in 0..3 {
        let name = or_continue!(names.get_mut(&key));
        name.push(later('!').await);
    }
    println!("{names:?}");
}

#[suspend]
async fn fills(key: String) {
    let handle;
    let _younger = Noisy::new("younger");
    timed! { handle = later(Noisy::new("handle")).await; }
    let short = key.trim();
    field!(key = key);
    let query: [(&str, &str); 2] = [("key", &key), ("short", later(short).await)];
    println!("{query:?} {handle:?}");
}

#[suspend]
async fn borrows_its_temporary() {
    send!("QUIT {}", 1).await;
}

#[suspend]
async fn in_inner_loop(mut rounds: u8) -> u8 {
    loop {
        match later(rounds).await {
            2 => return rounds,
            _ => {
                for step in 0..1 {
                    dbg!(step);
                    rounds += 1;
                }
            }
        }
    }
}

fn main() {
    show(in_inner_loop(0));
    cancel_at_each(|| consumes(Noisy::new("link"), Noisy::new("lock")));
    show(reborrows(&mut BTreeMap::from([(1, "one".to_owned())])));
    cancel_at_each(|| fills(" key".to_owned()));
    cancel_at_each(borrows_its_temporary);
}
