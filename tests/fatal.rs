//! Where going on would read what has been freed, the process ends or the function panics.
#![allow(clippy::needless_late_init, reason = "it sets the order of drops")]

use std::process::Command;

use unawait::{block_on, suspend, yield_now};

struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("bomb");
    }
}

struct Owner(String);

struct View<'a>(&'a str);

impl Drop for View<'_> {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

fn view<'a>(owner: &'a mut Owner, _: &mut Bomb) -> View<'a> {
    View(&owner.0)
}

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

#[suspend]
async fn temporary_panics() {
    let mut owner = Owner("text".to_string());
    let _seen;
    _seen = same!(view(&mut owner, &mut Bomb));
    yield_now().await;
}

#[suspend]
async fn younger_variable_panics() {
    let mut owner = Owner("text".to_string());
    let _seen;
    let mut bomb = Bomb;
    _seen = same!(view(&mut owner, &mut bomb));
    yield_now().await;
}

#[test]
fn a_borrowed_variable_is_not_dropped_by_a_panic() {
    match std::env::var("FATAL_CASE").as_deref() {
        Ok("temporary") => return block_on(temporary_panics()),
        Ok(_) => return block_on(younger_variable_panics()),
        Err(_) => {}
    }
    for case in ["temporary", "variable"] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg("--nocapture").env("FATAL_CASE", case).output();
        let errors = String::from_utf8(output.unwrap().stderr).unwrap();
        assert!(errors.contains("cannot unwind from this"), "{errors}");
    }
}

macro_rules! info {
    ($text:expr) => {
        if std::hint::black_box(true) {
            return std::task::Poll::Pending;
        }
    };
}

#[suspend]
async fn hides_a_return() -> std::task::Poll<u8> {
    info!("no log line");
    std::task::Poll::Ready(1)
}

#[test]
#[should_panic = "took a macro that returns for another"]
fn a_hidden_return_is_not_taken_for_a_suspension() {
    let _ = block_on(hides_a_return());
}
