//! A macro's own code, or the value of a field that is filled again, needs the type that is expected of it.
mod probe;
use probe::*;
use std::any::type_name_of_val;
use std::cell::Cell;
use unawait::suspend;

macro_rules! must {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return error.to_string(),
        }
    };
}

fn note<T: Copy>(cell: &Cell<Option<T>>, value: T) -> T {
    cell.set(Some(value));
    value
}

#[suspend]
async fn parsed(text: &str, mut owned: String) -> String {
    let port: u16 = must!(text.parse());
    owned.push('1');
    let small: u8 = must!(owned.parse());
    pause().await;
    let names: Vec<u64> = must!(owned.split(' ').map(str::parse).collect::<Result<_, _>>());
    format!("{port} {small} {names:?} {owned}")
}

struct Job {
    run: Box<dyn Fn(&str) -> usize>,
    name: &'static str,
}

#[suspend]
async fn refilled(mut job: Job, names: Vec<&'static str>) -> (usize, &'static str) {
    let seen = Cell::new(None);
    let (old, name) = (job.run, job.name);
    pause().await;
    job.run = Box::new(|text| text.len());
    job.name = note(&seen, &names[0]);
    pause().await;
    (old(name) + (job.run)(job.name), type_name_of_val(&seen))
}

fn main() {
    for (text, owned) in [("80", "2"), ("x", "2"), ("80", "99")] {
        cancel_at_each(|| parsed(text, owned.into()));
    }
    let job = || Job { run: Box::new(|_| 1), name: "old" };
    cancel_at_each(|| refilled(job(), vec!["first"]));
}
