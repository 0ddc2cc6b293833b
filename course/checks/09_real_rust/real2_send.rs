use std::sync::Mutex;

use course::check::{self, timed};
use course::{ensure, journal};

use super::deposit;

pub fn run() {
    check::all(&[
        ("a deposit gets a receipt", receipt),
        ("a bad amount gets a complaint", complaint),
    ]);
}

/// Asks of a future what a thread pool would.
fn must_be_send<F: Future + Send>(future: F) -> F {
    future
}

/// The balance after `text` is deposited on top of 10.
fn balance_after(text: &str) -> u32 {
    let balance = Mutex::new(10);
    timed(must_be_send(deposit(text, &balance)));
    balance.into_inner().unwrap()
}

fn receipt() {
    let balance = balance_after("5");
    ensure!(
        balance == 15 && journal::names() == ["receipt(15)"],
        "10 and 5 should leave a balance of 15, and one receipt for that. The balance is {balance}."
    );
}

fn complaint() {
    let error = "five".parse::<u32>().unwrap_err();
    ensure!(
        balance_after("five") == 10 && journal::names() == [format!("complain({error})")],
        "A bad amount should leave the balance alone, and send one complaint with the error's text."
    );
}
