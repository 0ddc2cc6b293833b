// A message comes as two lines: who it is from, and its text. While the client waits, it has to
// ping the server every 2 s. On a fast network this works. On a slow one, messages come out garbled.
//
// `read_line` is safe to cancel: it takes a line only as it returns it.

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
    loop {
        // TODO: Go on pinging, but lose no line.
        select! {
            message = read_message(socket) => match message {
                Some(message) => messages.push(message),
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
