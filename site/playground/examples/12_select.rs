// A select! that loses half a message
//
// When the timer wins, `read_message` is dropped
// with `from` in its frame. See the warning under
// Awaits, with the cursor in `receive`.

#[suspend]
async fn receive(lines: &mut Receiver<String>) {
    loop {
        tokio::select! {
            _ = read_message(lines) => break,
            _ = delay(TICK) => ping(),
        }
    }
}

#[suspend]
async fn read_message(lines: &mut Receiver<String>) {
    let from = lines.recv().await;
    let text = lines.recv().await;
    println!("{from:?}: {text:?}");
}
