// When the timer won, `select!` dropped the call of `read_message`. At its second await, that call
// keeps `from` in its frame, so the line went with it. The next call took a text for a name.
//
// Now the call is made outside the `select!`, which only borrows it. When the timer wins, the borrow
// is dropped and the frame lives on. A future that is finished may not be polled again, so a new
// call takes its place.

use std::pin::pin;

use course::seconds;
use course::socket::Socket;
use tokio::select;
use unawait::delay;

/// The next message, or `None` once the server has hung up.
async fn read_message(socket: &Socket) -> Option<String> {
    let from = socket.read_line().await?;
    let text = socket.read_line().await?;
    Some(format!("{from}: {text}"))
}

async fn receive_all(socket: &Socket) -> Vec<String> {
    let mut messages = Vec::new();
    let mut reading = pin!(read_message(socket));
    loop {
        select! {
            message = &mut reading => match message {
                Some(message) => {
                    messages.push(message);
                    reading.set(read_message(socket));
                }
                None => return messages,
            },
            () = delay(seconds(2)) => socket.ping(),
        }
    }
}

// Leave the rest as it is. It runs the checks.
#[path = "../../checks/09_real_rust/real3_select.rs"]
mod checks;

fn main() {
    checks::run();
}
