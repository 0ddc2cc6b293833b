use course::check::{self, timed};
use course::socket::Socket;
use course::{ensure, journal, seconds};

use super::receive_all;

pub fn run() {
    check::all(&[
        ("a fast network", || receive([1, 1, 2, 2])),
        ("a slow network", || receive([1, 3, 4, 8])),
    ]);
}

/// Receives two messages, whose lines arrive at these seconds.
fn receive(times: [u64; 4]) {
    let socket = Socket::new(times.into_iter().zip(["ada", "hello", "bob", "bye"]));
    let (messages, _) = timed(receive_all(&socket));
    ensure!(
        messages == ["ada: hello", "bob: bye"],
        "The messages are {messages:?}, not [\"ada: hello\", \"bob: bye\"]. Each `x` below is a \
         call that `select!` dropped. What was in the frame of `read_message` at that moment?"
    );
    let pings = journal::entries().into_iter();
    let pings = pings.filter(|call| call.name == "ping");
    let mut signs: Vec<_> = pings.map(|ping| ping.start).collect();
    signs.extend(times.map(seconds));
    signs.sort();
    ensure!(
        signs.windows(2).all(|pair| pair[1] - pair[0] <= seconds(2)),
        "More than 2 s went by with no line and no ping. Ping in the middle of a message too."
    );
}
